//! The lines of a function's IR.

use base::Idx;
use ir::{Body, ListingLine, Module};

use super::Line;
use crate::function::Origin;

pub(crate) fn ir_lines(module: &Module<'_>, body: &Body<'_>) -> Vec<Line> {
    let line = |ListingLine { inst, text, mask }| match inst {
        Some(inst) => Line { mask, ..Line::new(text, Origin::new(inst.index())) },
        None => Line::heading(text),
    };
    module.bodies.listing(module, body).into_iter().map(line).collect()
}
