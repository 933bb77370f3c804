//! Gives the instructions of a pattern their operands.

use ops::Op;
use target::hooks::Yield;
use target::{HookId, Modifier, Opcode, Slot};

use super::{Item, Program, mistake};
use crate::attempt::{Step, Stop, beyond};
use crate::machine::{Base, Operand, fits, part_of};
use crate::source::{Control, NodeId};

impl Program<'_> {
    pub(super) fn transform(&mut self, id: NodeId, hook: HookId) -> Step<Item> {
        let (t, arguments) = (self.t, self.source.arguments(id));
        let (result, has_returned) = self.source.run_hook(hook, &arguments)?;
        t.claim(has_returned, &[], || "has a transform that fails".into());
        match (t.target.hooks.yields(hook), t.value(result)) {
            (Yield::Number, _) => Ok(Item::Ready(Operand::Number(result))),
            (_, Some(id)) if self.source.nodes.get(id as usize).is_some_and(|it| !it.lanes.is_empty()) => {
                Ok(Item::Node(id as usize))
            }
            _ => beyond("has a hook that asks about nodes outside it"),
        }
    }

    pub(super) fn immediate(&self, id: NodeId, modifier: Modifier) -> Step<Operand> {
        let (t, node) = (self.t, &self.source.nodes[id]);
        match t.target.object.modifiers.get(modifier) {
            // Only a jump or a call takes the address of code as it is.
            _ if node.is_code && modifier == Modifier::NONE && matches!(self.source.control, Control::Next) => {
                Err(Stop::Impossible)
            }
            _ if node.is_code => {
                let modifier = modifier.some().map_or(modifier, |own| t.target.object.for_code(own, 0).0);
                Ok(Operand::symbol(Base::Address(t.code_at(node.lanes[0].bits)), modifier))
            }
            _ if node.op == Some(Op::GlobalAddress) => Ok(Operand::symbol(Base::Address(node.lanes[0].bits), modifier)),
            _ if !node.is_constant() => mistake("has no constant where an immediate is needed"),
            None => Ok(Operand::Number(node.number(t))),
            Some(modifier) => {
                let (part, is_in_reach) = part_of(t, modifier, node.number(t));
                t.claim(is_in_reach, &[], || "takes part of a constant that is out of its modifier's reach".into());
                Ok(Operand::Number(part))
            }
        }
    }

    fn input(&mut self, item: Item, slot: &Slot) -> Step<Operand> {
        let t = self.t;
        match (item, t.target.operands[slot.kind].immediate()) {
            (Item::Ready(operand), _) => Ok(operand),
            (Item::Fixed(register, _), _) => Ok(register.into()),
            (Item::Node(id), Some(immediate)) => Ok(match self.immediate(id, Modifier::NONE)? {
                // A negative constant that does not fit is taken without its sign.
                Operand::Number(number) if !t.follows(fits(t, immediate, number)) => {
                    let unsigned = t.zext(self.source.nodes[id].lanes[0].bits, 64);
                    Operand::Number(t.choose(fits(t, immediate, number), number, unsigned))
                }
                operand => operand,
            }),
            _ => Ok(self.in_register(item)?.into()),
        }
    }

    pub(super) fn instruction(&mut self, opcode: Opcode, count: usize) -> Step<Item> {
        let (instructions, opcode) = (&self.t.target.instructions, self.machine.preferred(opcode));
        let first = self.stack.len() - count;
        self.defer_cases(opcode, first);
        self.generals.retain(|general| general.start < first);
        let mut items = self.stack.split_off(first);
        let slots = &instructions.slots(opcode)[instructions[opcode].def_count.into()..];
        self.place_objects(&mut items, slots);
        let inputs: Vec<_> =
            items.iter().zip(slots).map(|(&item, slot)| self.input(item, slot)).collect::<Step<_>>()?;
        let fixed = |item: &Item| if let Item::Fixed(register, reg) = *item { Some((register, reg)) } else { None };
        self.outputs = self.machine.select(opcode, &inputs, &items.iter().filter_map(fixed).collect::<Vec<_>>())?;
        Ok(self.outputs.first().map_or(Item::Nothing, |&output| Item::Ready(output.into())))
    }

    /// The compiler adds an object's place in the frame to the offset after it, and finds a base from which that fits.
    fn place_objects(&mut self, items: &mut [Item], slots: &[Slot]) {
        let (t, bits) = (self.t, self.t.target.pointer_bits);
        for at in 1..items.len().min(slots.len()) {
            let offset = match items[at] {
                Item::Node(id) if self.source.nodes[id].is_constant() => self.source.nodes[id].number(t),
                Item::Ready(Operand::Number(number)) => number,
                _ => continue,
            };
            if let (Item::Node(id), Some(operand)) = (items[at - 1], t.target.operands[slots[at].kind].immediate())
                && self.source.nodes[id].op == Some(Op::FrameIndex)
                && !t.follows(fits(t, operand, offset))
            {
                let fitting = t.hidden_input("the offset that is left", 64);
                t.assume(fits(t, operand, fitting));
                let base = t.add(self.source.nodes[id].lanes[0].bits, t.low(t.sub(offset, fitting), bits));
                items[at - 1] = Item::Ready(self.machine.holding(base.into(), slots[at - 1].class).into());
                items[at] = Item::Ready(Operand::Number(fitting));
            }
        }
    }

    /// Where an instruction takes a selector's results as one whole, it is enough to prove it for any value of that
    /// whole, and to prove once that each case gives the right value.
    fn defer_cases(&self, opcode: Opcode, first: usize) {
        let (t, target) = (self.t, self.t.target);
        for general in self.generals.iter().filter(|general| general.start >= first) {
            let position = usize::from(target.instructions[opcode].def_count) + general.start - first;
            let kind = target.instructions.slots(opcode).get(position).and_then(|slot| slot.starts.some());
            let is_whole = |&kind: &target::OperandKind| matches!(&target.operands[kind].shape, target::Shape::Compound { parts, .. } if parts.len() == general.count);
            let parts = ((1 << general.count) - 1) << position;
            let sees_parts = target.semantics.of(opcode).is_some_and(|it| u32::from(it.named_parts) & parts != 0);
            let is_opaque = !sees_parts && !target.instructions.is(opcode, target::InstFlags::PSEUDO);
            let usage = kind.filter(|kind| is_opaque && is_whole(kind)).map(|kind| (general.selector, kind));
            if let Some(usage) = usage.filter(|_| usage != self.thorough) {
                t.settle_pick(general.pick);
                t.notes.borrow_mut().deferred.push(usage);
            }
        }
    }
}
