//! Aliases whose immediates are written differently from how the instruction holds them.

use smallvec::SmallVec;
use target::hooks::NoNodes;
use target::syntax::{Alias, Binding, Computation};
use target::{FeatureSet, HookId, Target};

use super::Operand;

type Operands = SmallVec<[Operand; 8]>;

pub struct Computed<'t> {
    target: &'t Target,
    features: FeatureSet,
    alias: &'t Alias,
    rules: &'t Computation,
}

impl<'t> Computed<'t> {
    pub fn of(target: &'t Target, features: FeatureSet, alias: &'t Alias) -> Option<Self> {
        alias.computation.as_deref().map(|rules| Self { target, features, alias, rules })
    }

    /// Nothing can be computed from a symbol.
    fn run(&self, hook: HookId, operands: &[Operand]) -> Option<i64> {
        let numbers = self.rules.variables.iter().map(|&position| operands[usize::from(position)].as_constant());
        let numbers = numbers.collect::<Option<SmallVec<[i64; 4]>>>()?;
        self.target.hooks.run(hook, &numbers, &NoNodes(self.features)).ok()
    }

    fn apply(&self, hooks: &[(u8, HookId)], operands: &[Operand]) -> Option<Operands> {
        let mut results = Operands::from_slice(operands);
        for &(position, hook) in hooks {
            results[usize::from(position)] = Operand::Imm(self.run(hook, operands)?);
        }
        Some(results)
    }

    /// The instruction's operands for those that are written, if it can hold them.
    pub fn assembled(&self, written: &[Operand]) -> Option<Operands> {
        self.rules.when.is_none_or(|hook| self.run(hook, written).is_some_and(|holds| holds != 0)).then_some(())?;
        let operands = self.apply(&self.rules.assembled, written)?;
        let fits = |&(position, _): &(u8, HookId)| {
            let kind = self.target.operand(self.alias.opcode, position.into());
            operands[usize::from(position)].as_constant().is_some_and(|value| kind.fits(value))
        };
        self.rules.assembled.iter().all(fits).then_some(operands)
    }

    /// What is written for the instruction's operands, if that gives them back.
    pub fn printed(&self, operands: &[Operand]) -> Option<Operands> {
        let mut written = self.apply(&self.rules.printed, operands)?;
        let again = self.assembled(&written)?;
        again.iter().zip(operands).all(|(one, other)| one.means(other)).then_some(())?;
        for (operand, binding) in written.iter_mut().zip(self.alias.bindings.of(&self.target.syntax.binding_pool)) {
            if let (Operand::Reg(reg), &Binding::Written(kind)) = (operand, binding) {
                *reg = self.target.registers.view(*reg, self.target.operands[kind].class()?)?;
            }
        }
        Some(written)
    }
}
