//! An instruction's stated behaviour, executed once on unknown operands.

use std::cell::RefCell;

use base::Wide;
use ops::Op;
use target::semantics::cells::{Layout, Storage};
use target::semantics::{Algebra, Behaviour, Cpu, Effects, Event, Operation, Place, Space, execute};
use target::{Feature, InstFlags, Opcode, Reg, Target};

use super::address::Address;
use super::formula::{Formula, Input, Node, NodeId};

/// Far more than any instruction has that a pattern could use.
const MOST_NODES: usize = 3000;

pub struct Access {
    pub address: NodeId,
    pub bits: u32,
    /// `None` for a load.
    pub stored: Option<NodeId>,
    /// How the operands make up the address, if that is a way that the compiler knows.
    pub mode: Option<Address>,
}

#[derive(Default)]
pub struct Instruction {
    pub opcode: Opcode,
    pub formula: Formula,
    /// The flat operands that it writes, which may be inputs.
    pub results: Vec<(usize, NodeId)>,
    /// The cells that it writes.
    pub changes: Vec<(usize, NodeId)>,
    pub accesses: Vec<Access>,
    /// Where it goes, if it may jump.
    pub next: Option<NodeId>,
    /// When it is abandoned, if ever.
    pub faults: Option<NodeId>,
    pub always_traps: bool,
    /// The operands and registers for which it does something else than the formula says.
    pub exceptions: Vec<(usize, Reg)>,
    /// Why no pattern or sequence can use it, if none can.
    pub obstacle: Option<&'static str>,
    /// Whether the formula must not be evaluated.
    pub is_opaque: bool,
}

impl Instruction {
    pub fn record(target: &Target, layout: &Layout, opcode: Opcode, behaviour: &Behaviour) -> Self {
        let made = Self { opcode, ..Self::default() };
        let mut recorder = Recorder { target, layout, made, named: RefCell::default(), asked: RefCell::default() };
        let is_whole = execute(target, behaviour, opcode, &mut recorder).is_ok();
        let Recorder { mut made, named, asked, .. } = recorder;
        made.exceptions = named.into_inner();
        let nodes = &made.formula.nodes;
        made.is_opaque = !is_whole || nodes.len() > MOST_NODES || nodes.iter().any(|node| node.1 > logic::MAX_BITS);
        let is_kept_apart = |&(_, reg): &(usize, Reg)| {
            reg.some().is_none_or(|reg| target.registers[reg].is_constant || reg == target.system.program_counter)
        };
        let obstacles = [
            (made.is_opaque, "its semantics are too long, or have values of more than 128 bits"),
            (
                asked.into_inner(),
                "its semantics depend on a feature; give each meaning an instruction with `Predicates`",
            ),
            (!made.exceptions.iter().all(is_kept_apart), "it does something else for one of its operand's registers"),
            (target.instructions.is(opcode, InstFlags::PREFIX), "it is a prefix"),
        ];
        made.obstacle = made.obstacle.or(obstacles.into_iter().find(|it| it.0).map(|it| it.1));
        made
    }

    pub fn store(&self) -> Option<&Access> {
        self.accesses.iter().find(|access| access.stored.is_some())
    }

    pub fn result(&self, operand: usize) -> Option<NodeId> {
        self.results.iter().rfind(|result| result.0 == operand).map(|result| result.1)
    }

    pub fn change(&self, cell: usize) -> Option<NodeId> {
        self.changes.iter().find(|change| change.0 == cell).map(|change| change.1)
    }

    /// All that it computes, but for addresses and faults.
    pub fn values(&self) -> impl Iterator<Item = NodeId> {
        let written = self.results.iter().chain(&self.changes).map(|entry| entry.1);
        written.chain(self.accesses.iter().filter_map(|access| access.stored)).chain(self.next)
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.values().chain(self.accesses.iter().map(|access| access.address)).chain(self.faults)
    }

    /// Whether it multiplies or divides. That may take long whatever its `Cost`, so it serves for nothing else.
    pub fn is_slow(&self) -> bool {
        let is_slow = |node: &Node| match node {
            Node::Apply(Operation::Int(Op::Mul), operands) => {
                operands.iter().all(|&it| self.formula.constant(it).is_none())
            }
            Node::Apply(Operation::Int(op), _) => is_product_or_quotient(*op),
            _ => false,
        };
        self.formula.cone(self.values()).into_iter().any(is_slow)
    }

    /// Whether it neither jumps nor touches memory.
    pub fn is_pure(&self) -> bool {
        self.accesses.is_empty() && self.next.is_none()
    }
}

pub fn is_product_or_quotient(op: Op) -> bool {
    matches!(op, Op::Mul | Op::MulHs | Op::MulHu | Op::SDiv | Op::UDiv | Op::SRem | Op::URem)
}

struct Recorder<'a> {
    target: &'a Target,
    layout: &'a Layout,
    made: Instruction,
    named: RefCell<Vec<(usize, Reg)>>,
    /// Whether it has asked for a feature that a CPU may lack.
    asked: RefCell<bool>,
}

impl Recorder<'_> {
    fn input(&mut self, input: Input, bits: u32) -> NodeId {
        self.made.formula.add(Node::Input(input), bits)
    }

    fn hinder(&mut self, is_so: bool, why: &'static str) {
        self.made.obstacle = self.made.obstacle.or(is_so.then_some(why));
    }

    fn access(&mut self, guard: NodeId, address: NodeId, bits: u32, stored: Option<NodeId>) {
        self.hinder(self.made.formula.constant(guard).is_none(), "it touches memory only under a condition");
        self.hinder(self.made.store().is_some(), "it touches memory again after a store");
        self.made.accesses.push(Access { address, bits, stored, mode: None });
    }

    /// Makes a store a part of the one that it follows in memory, as on a narrow bus.
    fn extend_store(&mut self, address: NodeId, value: NodeId, bits: u32) -> Option<()> {
        let &Access { address: start, bits: so_far, stored: Some(earlier), .. } = self.made.accesses.last()? else {
            return None;
        };
        let Node::Apply(Operation::Int(Op::Add), sum) = &self.made.formula.nodes[address].0 else { return None };
        let follows = sum[0] == start
            && self.made.formula.constant(sum[1]) == Some((so_far / self.target.addressing.data_word.bits).into());
        (follows && so_far + bits <= logic::MAX_BITS).then_some(())?;
        let parts = if self.target.is_big_endian {
            [(value, bits), (earlier, so_far)]
        } else {
            [(earlier, so_far), (value, bits)]
        };
        let whole = self.apply(Operation::Concat, so_far + bits, &parts);
        self.made.accesses.last_mut().map(|last| (last.bits, last.stored) = (so_far + bits, Some(whole)))
    }

    fn is_counter(&self, reg: Reg) -> bool {
        reg == self.target.system.program_counter
    }
}

impl Algebra for Recorder<'_> {
    type Value = NodeId;

    fn constant(&mut self, number: &Wide) -> NodeId {
        match number.bits() {
            bits @ ..=logic::MAX_BITS => self.made.formula.add(Node::Constant(number.low_u128()), bits),
            bits => self.undefined(bits),
        }
    }

    fn known(&self, &value: &NodeId) -> Option<Wide> {
        Some(Wide::from_u128(self.made.formula.bits(value), self.made.formula.constant(value)?))
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(NodeId, u32)]) -> NodeId {
        self.made.formula.add(Node::Apply(operation, operands.iter().map(|operand| operand.0).collect()), bits)
    }

    fn undefined(&mut self, bits: u32) -> NodeId {
        self.input(Input::Undefined(self.made.formula.nodes.len()), bits)
    }
}

impl Effects for Recorder<'_> {
    fn load(&mut self, guard: NodeId, space: Space, address: NodeId, bits: u32) -> NodeId {
        self.hinder(space != Space::Data, "it reads the memory for code, or asks the simulator");
        self.access(guard, address, bits, None);
        self.input(Input::Loaded(self.made.accesses.len() - 1), bits)
    }

    fn store(&mut self, guard: NodeId, address: NodeId, value: NodeId, bits: u32) {
        if self.made.formula.constant(guard) != Some(1) || self.extend_store(address, value, bits).is_none() {
            self.access(guard, address, bits, Some(value));
        }
    }

    fn signal(&mut self, guard: NodeId, event: Event, _: NodeId) {
        self.hinder(!event.abandons() && event != Event::Delay, "it waits for an interrupt, or prints");
        let truth = self.made.formula.constant(guard);
        if event.abandons() && truth != Some(0) {
            self.made.always_traps |= event == Event::Trap && truth == Some(1);
            let joined = self.made.faults.map(|known| self.apply(Operation::Int(Op::Or), 1, &[(known, 1), (guard, 1)]));
            self.made.faults = joined.or(Some(guard));
        }
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.asked.replace(true);
        self.target.features.default.has(feature)
    }
}

impl Storage for Recorder<'_> {
    fn cell(&mut self, cell: usize) -> NodeId {
        self.made.change(cell).unwrap_or_else(|| self.input(Input::Cell(cell), self.layout.cells[cell].bits))
    }

    fn set_cell(&mut self, cell: usize, value: NodeId) {
        self.made.changes.retain(|change| change.0 != cell);
        if self.made.formula.nodes[value].0 != Node::Input(Input::Cell(cell)) {
            self.made.changes.push((cell, value));
        }
    }
}

impl Cpu for Recorder<'_> {
    fn read(&mut self, place: Place, bits: u32) -> NodeId {
        let has_slot = self.target.instructions.is(self.made.opcode, InstFlags::DELAY_SLOT);
        match place {
            Place::Operand(at) => self.input(Input::Operand(at.into()), bits),
            Place::Register(reg) if self.is_counter(reg) && !has_slot => self.input(Input::NextPc, bits),
            Place::Register(reg) if !self.is_counter(reg) => self.layout.read(self, reg, 0, bits),
            Place::State(index) => self.cell(index.into()),
            Place::ThisPc => self.input(Input::ThisPc, bits),
            Place::NextPc => self.input(Input::NextPc, bits),
            Place::Register(_) | Place::Whole(_) => self.undefined(bits),
        }
    }

    fn write(&mut self, place: Place, value: NodeId, bits: u32) {
        match place {
            Place::Operand(at) => self.made.results.push((at.into(), value)),
            Place::Register(reg) if !self.is_counter(reg) => self.layout.write(self, reg, 0, value, bits),
            Place::State(index) => self.set_cell(index.into(), value),
            Place::Register(_) | Place::NextPc => self.made.next = Some(value),
            Place::Whole(_) | Place::ThisPc => self.hinder(true, "it writes more than its operand's register"),
        }
    }

    fn names(&self, operand: u8, reg: Reg) -> bool {
        self.named.borrow_mut().push((operand.into(), reg));
        false
    }
}
