//! The legalizer as calling conventions see it.

use base::Diagnostic;
use ops::Vt;
use smallvec::SmallVec;
use target::calling::Machine;
use target::{FeatureSet, Reg, Target};

use super::Legalizer;
use crate::abi::{KnownPlans, Lowering, Progress};
use crate::dag::{Value, Values};

impl Machine for Legalizer<'_, '_> {
    fn features(&self) -> FeatureSet {
        self.rules.features
    }

    #[inline]
    fn part_types(&mut self, vt: Vt) -> SmallVec<[Vt; 4]> {
        Legalizer::part_types(self, vt)
    }
}

impl<'t> Lowering<'t> for Legalizer<'_, 't> {
    fn target(&self) -> &'t Target {
        self.rules.target
    }

    fn parts(&mut self, value: Value) -> Values {
        Values::from_slice(&Legalizer::parts(self, value))
    }

    fn assemble(&mut self, vt: Vt, parts: &[Value]) -> Value {
        Legalizer::assemble(self, vt, parts)
    }

    fn carrier(&self, vt: Vt, reg: Reg) -> Option<Vt> {
        let holds = |&carrier: &Vt| {
            self.rules.target.registers[self.rules.class_of(carrier)].contains(reg)
                && carrier.total_bits() >= vt.total_bits()
                && (carrier.bits() > 1 || vt.bits() == 1)
        };
        let unlikeness = |carrier: &Vt| (carrier.element() != vt.element(), carrier.total_bits(), !carrier.is_int());
        if self.is_legal(vt) { Some(vt) } else { self.legal_types().filter(holds).min_by_key(unlikeness) }
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.scratch.abi
    }

    fn known_plans(&mut self) -> &mut KnownPlans {
        &mut self.rules.signatures
    }

    fn replace(&mut self, old: Value, new: Value) {
        Legalizer::replace(self, old, new);
    }

    fn has_failed(&self) -> bool {
        Legalizer::has_failed(self)
    }

    fn fail(&mut self, diagnostic: Diagnostic) {
        Legalizer::fail(self, diagnostic);
    }
}
