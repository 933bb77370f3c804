//! Runs the program that makes a pattern's result, as selection does, but on a [`Machine`].

use logic::{Long, Term};
use ops::Op;
use rustc_hash::FxHashMap;
use target::hooks::Yield;
use target::selection::{Make, SelectorId};
use target::{HookId, Modifier, Opcode, Reg, RegClass, Slot};

use crate::attempt::{Attempt, Step, Stop, Usage, beyond};
use crate::machine::{Base, Machine, Operand, Virtual, fits, part_of};
use crate::source::{Control, Filling, Match, Node, NodeId, Selected, Source, constant_op};

#[derive(Clone, Copy)]
pub(crate) enum Item {
    /// Whether it is a register or an immediate depends on where it goes.
    Node(NodeId),
    Fixed(Virtual, Reg),
    Ready(Operand),
    Nothing,
}

/// The results of a selector's most general case, as long as they lie on the stack untouched.
#[derive(Clone, Copy)]
struct General {
    selector: SelectorId,
    pick: usize,
    start: usize,
    count: usize,
}

pub(crate) struct Program<'a> {
    t: &'a Attempt<'a>,
    pub source: Source<'a>,
    pub machine: Machine<'a>,
    /// The usage for which every case is to be tried.
    pub thorough: Option<Usage>,
    pub scratch_slot: Option<Term>,
    stack: Vec<Item>,
    generals: Vec<General>,
    registers: FxHashMap<NodeId, Virtual>,
    outputs: Vec<Virtual>,
}

fn mistake<T>(what: &str) -> Step<T> {
    Err(Stop::Mistake(what.into()))
}

impl<'a> Program<'a> {
    pub fn new(t: &'a Attempt<'a>, source: Source<'a>) -> Self {
        let mut machine = Machine::new(t);
        machine.expected_addresses.clone_from(&source.addresses);
        let (stack, generals, registers, outputs) = Default::default();
        Self { t, source, machine, thorough: None, scratch_slot: None, stack, generals, registers, outputs }
    }

    /// Gives the pattern's value.
    pub fn run(&mut self, found: &Match<'a>) -> Step<Item> {
        self.execute(found)?;
        Ok(self.pop())
    }

    fn pop(&mut self) -> Item {
        let item = self.stack.pop().unwrap_or(Item::Nothing);
        self.generals.retain(|general| general.start + general.count <= self.stack.len());
        item
    }

    fn execute(&mut self, found: &Match<'a>) -> Step {
        let (t, mut locals) = (self.t, Vec::new());
        let numbers = &t.target.selection.numbers;
        let number = |number: i64| Item::Ready(Operand::Number(t.number(64, number)));
        for &make in t.facts.program(found.tree.pattern) {
            let item = match make {
                Make::Node(slot) | Make::Frame(slot) => Item::Node(found.slots[&slot]),
                Make::Transform(slot, hook) => self.transform(found.slots[&slot], hook)?,
                Make::Attribute(slot, table) => {
                    let own = self.source.nodes[found.slots[&slot]].attribute;
                    number(table.of(numbers).get(own as usize).copied().unwrap_or(own.into()))
                }
                Make::Row(slot) => number(found.rows[&slot] as i64),
                Make::Number(value) => number(value),
                Make::Reg(reg) => Item::Ready(Operand::Real(reg)),
                Make::Restore(local) => locals[usize::from(local)],
                Make::Inst(opcode, count) => self.instruction(opcode, count.into())?,
                Make::Results(frame) => {
                    self.results(found, frame)?;
                    continue;
                }
                Make::Save(_) | Make::Drop => {
                    locals.extend(Some(self.pop()).filter(|_| make != Make::Drop));
                    continue;
                }
                Make::Generic { .. } | Make::Constant(_) | Make::Vector(..) => Item::Node(self.generic(make)?),
                _ => Item::Ready(Operand::Real(Reg::NONE)),
            };
            let item = self.rare(make)?.unwrap_or(item);
            self.stack.push(item);
        }
        Ok(())
    }

    fn results(&mut self, found: &Match<'a>, frame: u8) -> Step {
        let (t, start) = (self.t, self.stack.len());
        match found.selected[&frame] {
            Selected::Signs(id, is_clean) => {
                let mut signs: Vec<_> = self.source.nodes[id].lanes.iter().map(|lane| t.sign(lane.bits)).collect();
                if is_clean {
                    signs.resize(signs.len().max(crate::masks::CLEAN_BITS as usize), t.truth(false));
                }
                let register = self.machine.holding(Long::of(t, &signs), RegClass::NONE);
                self.stack.push(Item::Ready(register.into()));
            }
            Selected::Case(selector, pick, ref case) => {
                self.execute(case)?;
                let uses = t.facts.program(found.tree.pattern).iter().filter(|&&make| make == Make::Results(frame));
                if uses.count() == 1 && t.notes.borrow().general_picks.contains(&pick) {
                    self.generals.push(General { selector, pick, start, count: self.stack.len() - start });
                }
            }
        }
        Ok(())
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

    fn rare(&mut self, make: Make) -> Step<Option<Item>> {
        let t = self.t;
        let register = match make {
            Make::Undefined => self.machine.holding(Long::default(), RegClass::NONE),
            Make::ScratchSlot => {
                let slot = *self.scratch_slot.get_or_insert_with(|| t.variable(t.target.pointer_bits));
                t.assume_aligned(slot, 16);
                self.machine.holding(slot.into(), RegClass::NONE)
            }
            Make::Successor => {
                let Some(label) = self.source.successor else { return mistake("names a block that it does not have") };
                return Ok(Some(Item::Ready(Operand::symbol(Base::Address(label), Modifier::NONE))));
            }
            Make::Modify(modifier) => {
                let Item::Node(id) = self.pop() else { return mistake("applies a modifier to what is not an address") };
                return Ok(Some(Item::Ready(self.immediate(id, modifier)?)));
            }
            Make::InReg(reg) => return Ok(Some(Item::Fixed(self.pop_register()?, reg))),
            Make::OutReg(reg) => {
                self.pop();
                self.machine.copy(Operand::Real(reg), RegClass::NONE)?
            }
            Make::Output(position) => {
                self.pop();
                let output = self.outputs.get(usize::from(position)).copied();
                output.map_or_else(|| mistake("asks for an output that its instruction does not have"), Ok)?
            }
            Make::Hold(class) => self.pop_register().inspect(|&register| self.machine.widen(register, class))?,
            Make::Copy(class) => self.pop_register().and_then(|register| self.machine.copy(register.into(), class))?,
            _ => return Ok(None),
        };
        Ok(Some(Item::Ready(register.into())))
    }

    fn pop_register(&mut self) -> Step<Virtual> {
        let item = self.pop();
        self.in_register(item)
    }

    pub fn in_register(&mut self, item: Item) -> Step<Virtual> {
        match item {
            Item::Node(id) if let Some(&known) = self.registers.get(&id) => Ok(known),
            Item::Node(id) => {
                let class = self.t.facts.class_of(self.source.nodes[id].vt);
                let register = self.machine.holding(self.source.contents(id)?, class);
                self.registers.insert(id, register);
                Ok(register)
            }
            Item::Ready(Operand::Virtual(register, _)) => Ok(register),
            Item::Ready(operand) => self.machine.copy(operand, RegClass::NONE),
            _ => mistake("has no value where a register is needed"),
        }
    }

    fn transform(&mut self, id: NodeId, hook: HookId) -> Step<Item> {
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

    fn immediate(&self, id: NodeId, modifier: Modifier) -> Step<Operand> {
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

    fn instruction(&mut self, opcode: Opcode, count: usize) -> Step<Item> {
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

    /// The last output of the last instruction.
    pub fn last_output(&self) -> Step<Virtual> {
        self.outputs.last().copied().map_or_else(|| mistake("steps an address, but has no output for the new one"), Ok)
    }

    /// A node that an `Expand` makes.
    fn generic(&mut self, make: Make) -> Step<NodeId> {
        let (t, numbers) = (self.t, &self.t.target.selection.numbers);
        let lanes_at = |start: u32, vt: ops::Vt| &numbers[start as usize..][..vt.lanes() as usize];
        let node = match (make, self.stack.last()) {
            (Make::Vector(vt, start), _) => Node::new(
                t,
                Some(Op::ConstantVector),
                vt,
                lanes_at(start, vt).iter().map(|&it| t.number(vt.bits(), it)),
            ),
            (Make::Constant(vt), Some(&Item::Ready(Operand::Number(number)))) => {
                self.pop();
                Node::splat(t, constant_op(vt), vt, t.sext(number, vt.bits()))
            }
            (Make::Generic { op: Op::Undef, vt, .. }, _) => Node::undefined(t, vt),
            (Make::Generic { op, vt, count, data }, _) => {
                let operand = |item| if let Item::Node(id) = item { Ok(id) } else { mistake("gives a node no value") };
                let operands = self.stack.split_off(self.stack.len() - usize::from(count));
                let mut node = Node::new(t, Some(op), vt, []);
                (node.operands, node.attribute) = (operands.into_iter().map(operand).collect::<Step<_>>()?, data);
                node.order = if op == Op::Shuffle { lanes_at(data, vt).to_vec() } else { Vec::new() };
                self.source.filling = Filling::Unknown;
                return self.source.evaluate(node);
            }
            _ => return mistake("makes a constant of what is no number"),
        };
        Ok(self.source.add(node))
    }
}
