//! Runs the program that makes a pattern's result, as selection does, but on a [`Machine`].

mod expansions;
mod instructions;

use logic::{Long, Term};
use rustc_hash::FxHashMap;
use target::selection::{Make, SelectorId};
use target::{Modifier, Reg, RegClass};

use crate::attempt::{Attempt, Step, Stop, Usage};
use crate::machine::{Base, Machine, Operand, Virtual};
use crate::source::{Match, NodeId, Selected, Source};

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
                _ => self.rare(make)?,
            };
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

    fn rare(&mut self, make: Make) -> Step<Item> {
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
                return Ok(Item::Ready(Operand::symbol(Base::Address(label), Modifier::NONE)));
            }
            Make::Modify(modifier) => {
                let Item::Node(id) = self.pop() else { return mistake("applies a modifier to what is not an address") };
                return self.immediate(id, modifier).map(Item::Ready);
            }
            Make::InReg(reg) => return Ok(Item::Fixed(self.pop_register()?, reg)),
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
            _ => unreachable!("`execute` makes the other moves"),
        };
        Ok(Item::Ready(register.into()))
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

    /// The last output of the last instruction.
    pub fn last_output(&self) -> Step<Virtual> {
        self.outputs.last().copied().map_or_else(|| mistake("steps an address, but has no output for the new one"), Ok)
    }
}
