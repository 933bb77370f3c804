//! Virtual registers: giving them to nodes, joining those that turn out to be one, and numbering them at the end.

use ops::Op;
use target::RegClass;

use super::{Scratch, Selector};
use crate::dag::Value;
use crate::function::Block;
use crate::mir::{Operand, Role, VReg, Virtual};

/// How many nodes apart two users of a constant may be, to share its register.
const NEAR: usize = 10;

impl Scratch {
    /// The register that a node has in the function that has just been selected, if it has one.
    pub fn register_of(&self, value: Value) -> Option<VReg> {
        Some(self.numbers[self.vregs.get(value)?.some()?])
    }
}

impl Selector<'_, '_> {
    #[inline]
    pub(super) fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.scratch.aliases.push(VReg::NONE);
        self.out.classes.push(class)
    }

    pub(super) fn definition(&self, vreg: VReg) -> Operand {
        Operand::Virtual(Virtual::new(vreg, Role::Def))
    }

    /// The register of a node that is in a block. Asking for it is what gets the node selected.
    #[inline]
    pub(super) fn vreg_of(&mut self, value: Value) -> VReg {
        if self.scratch.vregs[value] == VReg::NONE {
            self.scratch.vregs[value] = self.new_vreg(self.rules.class_of(self.dag.vt(value)));
        }
        self.scratch.vregs[value]
    }

    /// A register with the value, for a use that would only copy it: a constant is made right there.
    #[inline]
    pub(super) fn fresh_use(&mut self, value: Value) -> VReg {
        if self.dag[value].block != Block::NONE {
            return self.vreg_of(value);
        }
        let vreg = self.new_vreg(self.rules.class_of(self.dag.vt(value)));
        self.scratch.pending.push((value, vreg));
        vreg
    }

    /// A register with the value, for an instruction that reads it.
    #[inline]
    pub(super) fn register_use(&mut self, value: Value) -> VReg {
        let home = self.scratch.homes.of(self.block);
        if self.dag[value].block != Block::NONE || self.dag[value].op == Op::Undef {
            return self.fresh_use(value);
        }
        if home == self.block {
            return self.shared_use(value);
        }
        if let Some(&vreg) = self.scratch.hoisted.get(&(home, value)) {
            return vreg;
        }
        let vreg = self.new_vreg(self.rules.class_of(self.dag.vt(value)));
        self.scratch.hoisted.insert((home, value), vreg);
        self.scratch.homes.add(home, value, vreg);
        vreg
    }

    /// A register with a constant, which the nodes nearby use too unless it is small.
    fn shared_use(&mut self, value: Value) -> VReg {
        let node = &self.dag[value];
        if node.op == Op::FrameIndex || node.op == Op::Constant && i8::try_from(node.number()).is_ok() {
            return self.fresh_use(value);
        }
        if let Some(&(_, vreg)) = self.scratch.shared.iter().find(|known| known.0 == value) {
            return vreg;
        }
        let vreg = self.new_vreg(self.rules.class_of(node.vt));
        self.scratch.shared.push((value, vreg));
        vreg
    }

    /// Takes a shared constant that none of the last nodes of `before` has as an operand.
    #[inline]
    pub(super) fn unshared(&mut self, before: &[Value]) -> Option<(Value, VReg)> {
        let dag = self.dag;
        let uses = &self.uses;
        let may_pass =
            |&&node: &&Value| dag[node].op == Op::Store || dag[node].op != Op::Result && !dag.has_effect(node);
        let near = before.iter().rev().take(NEAR).take_while(may_pass);
        let is_wanted =
            |value| uses.of(value).count > 1 && near.clone().any(|&node| dag.operands(node).contains(&value));
        let position = self.scratch.shared.iter().position(|&(value, _)| !is_wanted(value))?;
        Some(self.scratch.shared.swap_remove(position))
    }

    /// Makes the register's class wide enough for `class` to be all of it or a part.
    #[inline]
    pub(super) fn widen(&mut self, vreg: VReg, class: RegClass) {
        let own = &mut self.out.classes[vreg];
        let registers = &self.rules.target.registers;
        if *own != class && (*own == RegClass::NONE || registers[class].size() > registers[*own].size()) {
            *own = class;
        }
    }

    /// `vreg`, which nothing defines, is another name for `source`.
    pub(super) fn identify(&mut self, vreg: VReg, source: VReg) {
        if vreg != VReg::NONE && vreg != source {
            self.scratch.aliases[vreg] = source;
        }
    }

    /// The register that `vreg` is another name for, if any. It shortens the way there for the next time.
    fn resolve(&mut self, vreg: VReg) -> VReg {
        let aliases = &mut self.scratch.aliases;
        let root = std::iter::successors(Some(vreg), |&alias| aliases[alias].some()).last().unwrap_or(vreg);
        let mut alias = vreg;
        while alias != root {
            alias = std::mem::replace(&mut aliases[alias], root);
        }
        root
    }

    /// Leaves one number for each register, without gaps.
    pub(super) fn renumber(&mut self) {
        for vreg in self.out.classes.ids() {
            if self.scratch.aliases[vreg] != VReg::NONE {
                let root = self.resolve(vreg);
                self.widen(root, self.out.classes[vreg]);
            }
        }
        let aliases = &self.scratch.aliases;
        let numbers = &mut self.scratch.numbers;
        let out = &mut *self.out;
        numbers.clear();
        let mut count = 0;
        for vreg in aliases.ids() {
            numbers.push(VReg(count));
            out.classes[VReg(count)] = out.classes[vreg];
            count += u32::from(aliases[vreg] == VReg::NONE);
        }
        out.classes.truncate(count as usize);
        for (vreg, &root) in aliases.entries() {
            numbers[vreg] = numbers[root.some().unwrap_or(vreg)];
        }
        let number = |vreg: VReg| numbers[vreg];
        // A branch on the kind of each operand would be mispredicted too often.
        for operand in out.operands.iter_mut().filter(|_| count > 0) {
            let mut none = VReg(0);
            let vreg = if let Operand::Virtual(mention) = operand { &mut mention.vreg } else { &mut none };
            *vreg = number(*vreg);
        }
        out.vregs.iter_mut().filter(|vreg| **vreg != VReg::NONE).for_each(|vreg| *vreg = number(*vreg));
    }
}
