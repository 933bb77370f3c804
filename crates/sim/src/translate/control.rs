//! What instructions do to the stack pointer and to the calls.

use target::InstFlags;
use target::semantics::Place;
use target::semantics::cells::Argument;

use super::Translator;
use crate::block::Kind;
use crate::calls::Transfer;
use crate::decode::{Group, Instruction};
use crate::graph::{Node, Value, ZERO};
use crate::stack::{CEILING, FLOOR};

impl Translator<'_> {
    pub(super) fn stack_pointer(&mut self) -> Value {
        let (layout, Some(pointer)) = (self.layout, self.target.frame.layout.stack_pointer.some()) else { return ZERO };
        layout.read(self, pointer, 0, self.target.register_bits(pointer).min(u64::BITS)).0
    }

    /// Gives up if a group has moved the stack pointer from `before` to outside its bounds. Gives where it is now.
    pub(super) fn check_stack(&mut self, before: Value) -> Value {
        let now = self.stack_pointer();
        let sign = 1 << (self.target.pointer_bits - 1);
        let falls = match self.graph.node(now) {
            _ if now == before => return now,
            Some(Node { kind: kind @ (Kind::Add | Kind::Sub), from: [old, Value::Constant(step), _], .. })
                if old == before =>
            {
                Some((step & sign != 0) == (kind == Kind::Add))
            }
            _ => None,
        };
        let [floor, ceiling] = [FLOOR, CEILING].map(|slot| Value::Initial(slot, u64::BITS));
        for (is_needed, low, high) in [(falls != Some(false), now, floor), (falls.is_none(), ceiling, now)] {
            if is_needed {
                let is_outside = self.graph.binary(Kind::UnsignedLess, low, high, 1);
                self.effect(Kind::GiveUp, [ZERO, ZERO, is_outside], 0);
            }
        }
        now
    }

    /// Whether a group computes the stack pointer from its old value.
    pub fn adjusts_stack(mut self, group: &Group) -> bool {
        let before = self.stack_pointer();
        self.execute(group);
        let now = self.stack_pointer();
        let mut depends = vec![false; self.graph.nodes.len()];
        let does = |value: Value, depends: &[bool]| {
            value == before || matches!(value, Value::Computed(at) if depends[at as usize])
        };
        for (index, (node, ..)) in self.graph.nodes.iter().enumerate() {
            depends[index] = !node.kind.has_effect() && node.from.iter().any(|&value| does(value, &depends));
        }
        does(now, &depends)
    }

    /// `end` is the address after the instruction and its delay slot.
    pub fn transfer(mut self, instruction: &Instruction, end: u64) -> Transfer {
        let (target, layout, decoded) = (self.target, self.layout, instruction.decoded());
        let (Some(behaviour), counter) = (instruction.behaviours(target).last(), target.system.program_counter.some())
        else {
            return Transfer::None;
        };
        let jumps = behaviour.writes.iter().any(|&variable| match behaviour.variables[variable].place {
            Some(Place::Register(reg)) => Some(reg) == counter,
            Some(Place::Operand(at) | Place::Whole(at)) => {
                Some(decoded.arguments[usize::from(at)]) == counter.map(Argument::Register)
            }
            place => place == Some(Place::NextPc),
        });
        let after = Value::Constant(end);
        let outcome =
            jumps.then(|| decoded.execute(target, layout, behaviour, &mut self, (after, target.pointer_bits)));
        let Some(Ok((next, _))) = outcome else { return Transfer::None };
        let stores = self.graph.nodes.iter().filter(|(node, ..)| matches!(node.kind, Kind::Store(_)));
        let written: Vec<_> = stores.map(|(node, ..)| node.from[1]).chain(self.state.values().copied()).collect();
        // Some CPUs leave the address in parts, or count it in words.
        let links = written.contains(&after)
            || !written.is_empty() && target.instructions.is(instruction.opcode, InstFlags::CALL);
        let choices = self
            .graph
            .node(next)
            .filter(|node| node.kind == Kind::Select)
            .map_or([next; 2], |it| [it.from[0], it.from[1]]);
        match links {
            true if choices[0] != choices[1] && choices.contains(&after) => Transfer::ConditionalCall,
            true => Transfer::Call,
            false if choices.iter().all(|choice| matches!(choice, Value::Constant(_))) => Transfer::None,
            false => Transfer::ComputedJump,
        }
    }
}
