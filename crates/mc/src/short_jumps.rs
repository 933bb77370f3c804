//! Branches that other assemblers do not relax, in printed assembly.
//!
//! The part is assembled on the side. When it is complete, the text of each such branch that has been replaced there
//! is replaced too, so the text assembles to the same object as the compiler would have written.

use std::ops::Range;

use base::Result;
use smallvec::SmallVec;
use target::{FeatureSet, Opcode, Target};

use crate::asm::Operator;
use crate::draft::{Draft, FragmentId};
use crate::origin::Origin;
use crate::{Directive, Operand, Stream, Symbol, Value};

/// What cannot be assembled here is left out. The assembler that reads the text is the one to judge it.
pub(crate) struct Shadow<'a> {
    target: &'a Target,
    draft: Draft<'a>,
    /// Each with its place in the text.
    branches: Vec<(FragmentId, Range<usize>)>,
}

impl<'a> Shadow<'a> {
    pub fn if_needed(target: &'a Target) -> Option<Box<Self>> {
        let is_needed = target.object.relaxations.iter().any(|rule| rule.is_written_out);
        is_needed.then(|| Box::new(Self { target, draft: Draft::new(target), branches: Vec::new() }))
    }

    pub fn inst(&mut self, features: FeatureSet, opcode: Opcode, operands: &[Operand], text: Range<usize>) {
        let before = self.draft.last_fragment();
        let is_assembled = self.draft.inst(features, opcode, operands, Origin::default()).is_ok();
        if is_assembled && self.target.object.relaxations_of(opcode).iter().any(|rule| rule.is_written_out) {
            self.branches.extend(self.draft.last_fragment().filter(|&it| Some(it) != before).map(|it| (it, text)));
        }
    }

    pub fn compute(&mut self, result: Symbol, operator: Operator, operands: [Value; 2]) {
        self.draft.computations.push((result, operator, operands, Origin::default()));
    }

    pub fn directive(&mut self, features: FeatureSet, directive: Directive<'_>) {
        self.draft.directive(features, directive, Origin::default()).ok();
    }
}

impl Stream<'_> {
    /// Prints `text` anew.
    pub(crate) fn lengthen(&mut self, shadow: &mut Shadow<'_>, text: &str) -> Result<()> {
        shadow.draft.relax().ok();
        let mut copied = 0;
        for (fragment, place) in &shadow.branches {
            let Some(steps) = shadow.draft.replacement(*fragment) else { continue };
            self.print_text(&text[std::mem::replace(&mut copied, place.end)..place.start]);
            let end = self.label();
            let with_end = |&operand: &Operand| match operand {
                Operand::Value(value) if value.symbol == Symbol::FRAGMENT_END => {
                    Operand::Value(Value { symbol: end, ..value })
                }
                other => other,
            };
            for (opcode, operands) in steps {
                self.print_inst(opcode, &operands.iter().map(with_end).collect::<SmallVec<[_; 4]>>());
            }
            self.directive(Directive::Label(end))?;
        }
        self.print_text(&text[copied..]);
        Ok(())
    }
}
