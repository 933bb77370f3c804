//! The lines of a function's IR.

use base::Idx;
use ir::{Body, ListingLine, Module};

use super::Line;
use crate::function::Origin;

pub(crate) fn ir_lines(module: &Module<'_>, body: &Body<'_>) -> Vec<Line> {
    let mut masks = Vec::new();
    let line = |ListingLine { inst, text }| {
        let Some(inst) = inst else { return Line::heading(&text) };
        let mask = body.mask(inst).map(|mask| {
            masks.extend((!masks.contains(&mask)).then_some(mask));
            masks.iter().position(|&known| known == mask).unwrap_or_default() as u32
        });
        Line { mask, ..Line::new(&text, Origin::new(inst.index())) }
    };
    module.bodies.listing(module, body).into_iter().map(line).collect()
}
