//! The lines of a function's machine code.

use mc::{Decoder, Stream};
use target::{FeatureSet, PatternId, Target};

use super::Line;
use super::bits::fields;
use crate::emit::Observer;
use crate::function::Origin;
use crate::patterns::cite;

/// Describes the instructions of a function as they reach its stream.
pub struct Finals<'t> {
    target: &'t Target,
    features: FeatureSet,
    decoder: Decoder<'t>,
    pub lines: std::cell::RefCell<Vec<Line>>,
}

impl<'t> Finals<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, features, decoder: Decoder::new(target, features), lines: Default::default() }
    }
}

impl Observer for Finals<'_> {
    fn see(&self, inst: &mc::Inst, origin: Origin, pattern: PatternId, stream: &mut Stream<'_>) {
        let mut text = String::new();
        mc::print(self.target, self.features, inst.opcode, &inst.operands, &mut text, &mut |value, out| {
            stream.print_value(value, out)
        });
        let notes = pattern.some().map(|pattern| format!("from {}", cite(self.target, pattern))).into_iter().collect();
        let fields = fields(self.target, self.features, &self.decoder, inst);
        self.lines.borrow_mut().push(Line { notes, fields, ..Line::new(text.trim().replace('\t', " "), origin) });
    }
}
