//! The ordered sets of registers that classes are made of.

use base::{BitSet, Idx, Result};
use tablegen::{Dag, Kind, Value};
use target::Reg;

use crate::{Compiler, bounded};

const OPERATORS: &str = "`add`, `sub`, `and`, `sequence`, `shl`, `trunc`, `rotl` or `decimate`";

impl Compiler<'_> {
    /// The registers of a set such as `(add R0, GPR)`, in order and without repeats.
    pub fn register_set(&self, value: Value<'_>) -> Result<Vec<Reg>> {
        match value.kind() {
            Kind::List(list) => self.union(list.iter()),
            Kind::Dag(dag) => self.set_operation(dag),
            Kind::Def(def) => match self.classes.find(def).and_then(|class| self.target.registers.classes.get(class)) {
                Some(class) => Ok(class.members.clone()),
                None => Ok(vec![self.regs.get(value)?]),
            },
            _ => Err(value.mismatch("a set of registers")),
        }
    }

    fn union<'v>(&self, sets: impl Iterator<Item = Value<'v>>) -> Result<Vec<Reg>> {
        let (mut all, mut seen) = (Vec::new(), BitSet::default());
        for set in sets {
            all.extend(self.register_set(set)?.into_iter().filter(|reg| seen.insert(reg.index())));
        }
        Ok(all)
    }

    fn set_operation(&self, dag: Dag<'_>) -> Result<Vec<Reg>> {
        let operator = dag.operator().def()?.name();
        match operator {
            "add" => return self.union(dag.args().map(|arg| arg.value)),
            "sequence" => return self.sequence(dag),
            "sub" | "and" | "shl" | "trunc" | "rotl" | "decimate" => {}
            _ => return Err(dag.operator().mismatch(OPERATORS)),
        }
        let mut set = self.register_set(argument(dag, 0)?)?;
        if matches!(operator, "sub" | "and") {
            let others = self.union(dag.args().skip(1).map(|arg| arg.value))?;
            set.retain(|reg| others.contains(reg) == (operator == "and"));
            return Ok(set);
        }
        let count = usize::from(bounded(argument(dag, 1)?, u16::from(operator == "decimate"), u16::MAX)?);
        let len = set.len();
        match operator {
            "shl" => set = set.split_off(count.min(len)),
            "trunc" => set.truncate(count),
            "rotl" => set.rotate_left(count % len.max(1)),
            _ => set = set.into_iter().step_by(count).collect(),
        }
        Ok(set)
    }

    fn sequence(&self, dag: Dag<'_>) -> Result<Vec<Reg>> {
        let format = argument(dag, 0)?;
        let (first, last) = (bounded(argument(dag, 1)?, 0, u16::MAX)?, bounded(argument(dag, 2)?, 0, u16::MAX)?);
        let step = dag.arg(3).map_or(Ok(1), |step| bounded(step.value, 1, u16::MAX))?;
        let numbers = (0..=first.abs_diff(last)).step_by(step.into());
        let named = |distance: u16| {
            let number = if first <= last { first + distance } else { first - distance };
            let name = format.str()?.replace("%u", &number.to_string()).replace("%d", &number.to_string());
            let reg = self.records.def(&name).and_then(|def| self.regs.find(def));
            reg.ok_or_else(|| format.error(format!("there is no register `{name}`")))
        };
        numbers.map(named).collect()
    }
}

/// An argument that a dag must have.
pub fn argument(dag: Dag<'_>, index: usize) -> Result<Value<'_>> {
    let missing = || dag.value().error(format!("`{}` needs at least {} arguments", dag.operator(), index + 1));
    dag.arg(index).map(|arg| arg.value).ok_or_else(missing)
}
