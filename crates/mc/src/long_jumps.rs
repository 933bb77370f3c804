//! Jumps that need the scratch register, in printed assembly.
//!
//! The assembler that reads the text cannot know which register is free, and nothing is laid out here. So if a part may
//! be longer than a jump reaches, all its branches are printed in their longest form.

use base::Result;
use smallvec::SmallVec;
use target::object::{ObjectFormat, Relaxation, RelaxedOperand};
use target::{FeatureSet, Opcode, Target};

use crate::draft::{ScratchUse, matches_rule, relaxed};
use crate::{Directive, Operand, Stream, Symbol};

/// No instruction that is not lengthened here is taken to have more bytes, even after relaxation.
const LONGEST_INSTRUCTION: u64 = 8;
/// The most forms of one instruction, and the most relaxations that follow one another.
const MOST_STEPS: u8 = 4;

/// What is known of the size of a printed part.
#[derive(Default)]
pub(crate) struct Extent {
    most_bytes: u64,
    has_branches: bool,
    pub scratch: ScratchUse,
}

impl Extent {
    /// Returns the rule that replaces the instruction, if the part has the scratch register and it may need that.
    pub fn add_inst<'t>(
        &mut self,
        format: &'t ObjectFormat,
        opcode: Opcode,
        operands: &[Operand],
        is_own: bool,
    ) -> Option<&'t Relaxation> {
        self.most_bytes = self.most_bytes.saturating_add(LONGEST_INSTRUCTION);
        let mut rules = format.relaxations_of(opcode).iter().filter(|_| is_own);
        let rule = rules.find(|rule| matches_rule(rule, operands) && leads_to_scratch(format, rule, MOST_STEPS))?;
        self.has_branches = true;
        (self.scratch == ScratchUse::Allowed).then_some(rule)
    }

    pub fn add_directive(&mut self, directive: Directive<'_>) {
        self.most_bytes = self.most_bytes.saturating_add(match directive {
            Directive::Bytes(bytes) => bytes.len() as u64,
            Directive::Data { size, .. } => size.into(),
            Directive::Word(_) => 1,
            Directive::Align { log2, .. } => 1 << log2.min(32),
            Directive::Fill { count, .. } | Directive::Nops { count, .. } => count.as_constant().unwrap_or(0) as u64,
            _ => 0,
        });
    }

    pub fn check(&mut self, target: &Target, features: FeatureSet) -> Result<()> {
        let mut rules = target.object.relaxations.iter().filter(|rule| rule.uses_scratch);
        if !self.has_branches
            || self.scratch == ScratchUse::Allowed
            || rules.all(|rule| self.is_within_reach(target, features, rule))
        {
            return Ok(());
        }
        self.scratch = ScratchUse::Missed;
        Err(base::Diagnostic::error(
            "this function is so long that its jumps need the scratch register, which is reserved",
        ))
    }

    fn is_within_reach(&self, target: &Target, features: FeatureSet, rule: &Relaxation) -> bool {
        let label = [Operand::Value(Symbol::FRAGMENT_END.into()); target::MAX_OPERANDS];
        let operands: Vec<_> = rule.operands.iter().map(|it| relaxed(it, &label, Symbol::FRAGMENT_END)).collect();
        let distance = self.most_bytes.min(1 << 48).next_multiple_of(LONGEST_INSTRUCTION) as i64;
        (0..MOST_STEPS).any(|skipped| {
            let mut fixups = Vec::new();
            crate::encode(target, features, rule.opcode, &operands, skipped, &mut Vec::new(), &mut fixups).is_ok()
                && fixups.iter().all(|fixup| target.object.fixups[fixup.kind].check(distance).is_ok())
        })
    }
}

/// The step that goes far: the last that takes over an operand. Only the filler of a delay slot can follow it.
fn far_step(rule: &Relaxation) -> usize {
    let takes_over = |step: &(Opcode, Vec<_>)| step.1.iter().any(|it| matches!(it, RelaxedOperand::Original(..)));
    rule.replacement.iter().rposition(takes_over).unwrap_or(rule.replacement.len() - 1)
}

fn leads_to_scratch(format: &ObjectFormat, rule: &Relaxation, steps: u8) -> bool {
    let mut next = format.relaxations_of(rule.replacement[far_step(rule)].0).iter();
    rule.uses_scratch || steps > 0 && next.any(|rule| leads_to_scratch(format, rule, steps - 1))
}

impl Stream<'_> {
    /// Only the step that goes far may be replaced in turn.
    #[cold]
    pub(crate) fn print_replacement(&mut self, rule: &Relaxation, original: &[Operand]) -> Result<()> {
        let end = self.label();
        for (index, (opcode, operands)) in rule.replacement.iter().enumerate() {
            let operands: SmallVec<[_; 4]> = operands.iter().map(|it| relaxed(it, original, end)).collect();
            if index != far_step(rule) || rule.uses_scratch {
                self.print_inst(*opcode, &operands);
            } else {
                self.inst(*opcode, &operands)?;
            }
        }
        self.directive(Directive::Label(end))
    }
}
