//! The lines of a function's IR.

use base::Idx;
use ir::{Body, Module};

use super::Line;
use crate::function::Origin;

pub(crate) fn ir_lines(module: &Module<'_>, body: &Body<'_>) -> Vec<Line> {
    let (mut lines, mut masks) = (Vec::new(), Vec::new());
    let mut end = module.globals[body.function].span.start as usize;
    end = module.source.bytes[..end].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let text = |range: std::ops::Range<usize>| String::from_utf8_lossy(&module.source.bytes[range]).into_owned();
    for inst in body.blocks.iter().flat_map(|block| block.insts()) {
        let span = body.span(inst);
        let between = text(end.min(span.start as usize)..span.start as usize);
        let labels = between.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
        lines.extend(labels.filter(|label| label.ends_with([':', '{'])).map(Line::heading));
        let mask = body.mask(inst).map(|mask| {
            masks.extend((!masks.contains(&mask)).then_some(mask));
            masks.iter().position(|&known| known == mask).unwrap_or_default() as u32
        });
        end = span.end as usize;
        lines.push(Line { mask, ..Line::new(text(span.start as usize..end).trim(), Origin::new(inst.index())) });
    }
    lines
}
