//! Chains of nodes that pass a carry on, and the halves of pairs.
//!
//! A carry lives only between glued instructions. So the last link that is needed brings all earlier ones with it, and
//! a comparison is made again for each branch or select that takes its last link in.

use base::Result;
use ops::Op;
use smallvec::SmallVec;

use super::Selector;
use crate::dag::Value;
use crate::mir::{Half, InstKind, Operand, Role, VReg, Virtual};

impl Selector<'_, '_> {
    /// Selects a link of a chain, or a node whose first operand is the last link of a comparison.
    pub(super) fn select_with_carries(&mut self, value: Value, vreg: VReg) -> Result<()> {
        if self.scratch.chain.contains(&value) {
            return Ok(());
        }
        let dag = self.dag;
        self.select_by_pattern(value, vreg)?;
        let last = if dag[value].op.is_link() { value } else { dag.operand(value, 0) };
        if last != value && self.scratch.matcher.passes_on(self.rules.target, self.pattern, 0, last) {
            return Ok(());
        }
        let before =
            |&link: &Value| dag[link].op.takes_carry().then(|| dag.operands(link)[dag.operands(link).len() - 1]);
        let earlier: SmallVec<[Value; 8]> = std::iter::successors(before(&last), before).collect();
        let own: SmallVec<[_; 4]> = self.scratch.group.drain(..).collect();
        let usage = self.uses.of(last);
        self.may_load = last == value || usage.count == 1 && usage.epoch == self.uses.of(value).epoch;
        for &link in earlier.iter().rev() {
            self.select_by_pattern(link, self.scratch.vregs[link])?;
        }
        self.may_load = true;
        self.scratch.group.extend(own);
        self.scratch.group.iter_mut().skip(1).for_each(|inst| inst.is_glued |= !earlier.is_empty());
        self.scratch.chain = earlier;
        Ok(())
    }

    /// Whether the node takes a pair apart or puts one together, which needs no pattern. If so, it is selected.
    pub(super) fn select_halves(&mut self, value: Value, vreg: VReg) -> bool {
        let dag = self.dag;
        match (dag[value].op, dag.operands(value)) {
            (Op::BuildPair, &[low, high]) => {
                let halves = [low, high].map(|half| self.fresh_use(half));
                if self.scratch.firm.contains(&vreg) {
                    self.scratch.firm.extend(halves);
                }
                let [low, high] = halves.map(|half| Operand::Virtual(Virtual::new(half, Role::Use)));
                self.push(InstKind::Pair, [self.definition(vreg), low, high]);
            }
            (op @ (Op::Truncate | Op::HighHalf), &[pair]) if dag.vt(pair) == self.rules.paired => {
                let half = if op == Op::Truncate { Half::Low } else { Half::High };
                let source = Virtual { half, ..Virtual::new(self.register_use(pair), Role::Use) };
                self.push(InstKind::Copy, [self.definition(vreg), Operand::Virtual(source)]);
            }
            _ => return false,
        }
        true
    }

    /// Selects an access that steps its address. The new address is the last output of the instruction that has it.
    pub(super) fn select_stepping(&mut self, value: Value, vreg: VReg) -> Result<()> {
        let stepped = self.scratch.results.pop();
        self.select_by_pattern(value, vreg)?;
        let address_class = self.rules.class_of(self.dag.pointer);
        let operands = self.scratch.group.iter().flat_map(|inst| inst.operands.of(&self.out.operands));
        let outputs = operands.filter_map(|operand| match operand {
            Operand::Virtual(output) if output.role != Role::Use && output.vreg != vreg => Some(output.vreg),
            _ => None,
        });
        let address = outputs.rev().find(|&output| self.out.classes[output] == address_class);
        let address = address.ok_or_else(|| self.mistake("steps an address, but has no output for the new one"))?;
        stepped.into_iter().for_each(|(_, stepped)| self.identify(stepped, address));
        Ok(())
    }
}
