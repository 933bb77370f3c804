//! Tells a debugger how to find a value at one point of the code.
//!
//! A value that no register or slot holds may still be a constant, an address in the frame, an argument as it arrived,
//! or a short computation on others.

use std::cell::OnceCell;
use std::ops::Range;

use gimli::constants as dw;
use ir::{Inst, Operand};
use ops::{CondCode, Op, Vt};
use regalloc::Location;
use target::{Reg, Target};

use super::expression::{Meaning, Step, Steps};
use super::holdings::Holdings;
use super::scopes::Size;
use super::timeline::ALWAYS;
use super::variables::{Binding, Variable, Variables};
use super::{Remains, Shared};
use crate::dag::Value;
use crate::function::{BoundaryId, FrameObject, Origin, Placement, Referent};
use crate::legalize::Fate;
use crate::lir::Point;

/// How many operations deep a value is computed from others.
const DEEPEST: u32 = 3;
const MOST_HEIRS: usize = 4;
const IS_VALUE: Step = Step::Plain(dw::DW_OP_stack_value);

/// The IR instructions and the times of the allocation for which an answer holds.
#[derive(Clone, PartialEq)]
pub struct Lasting {
    pub origins: Range<u32>,
    pub times: Range<u32>,
}

impl Lasting {
    pub const ALWAYS: Self = Self { origins: ALWAYS, times: ALWAYS };
    pub const NEVER: Self = Self { origins: 0..0, times: 0..0 };

    pub fn covers(&self, origin: u32, time: u32) -> bool {
        self.origins.contains(&origin) && self.times.contains(&time)
    }

    pub fn narrow(&mut self, other: &Self) {
        for (own, other) in [(&mut self.origins, &other.origins), (&mut self.times, &other.times)] {
            *own = own.start.max(other.start)..own.end.min(other.end);
        }
    }
}

/// What is known of the values of one function.
pub struct Values<'a> {
    pub remains: Remains<'a>,
    shared: &'a Shared,
    /// The bits of an address, and so of the debugger's stack.
    pub width: u32,
    /// The `LiveIn` of the arguments.
    entry: Value,
    /// Code that keeps all its variables in the frame never needs them.
    holdings: OnceCell<Holdings>,
    /// Sorted by their source.
    heirs: OnceCell<Vec<Heir>>,
}

/// A node in a register, whose low bits are those of an earlier value plus a constant.
#[derive(Clone, Copy)]
struct Heir {
    source: Value,
    node: Value,
    bits: u32,
    added: i64,
}

/// One question, about one point.
pub struct Finder<'f, 'a> {
    values: &'f Values<'a>,
    remains: Remains<'a>,
    point: Point,
    pub lasting: Lasting,
    pub steps: Steps,
}

/// The number of each register. A description that numbers none has them known by their encodings.
pub fn dwarf_numbers(target: &Target) -> Vec<Option<u16>> {
    let registers = &target.registers;
    let is_unnumbered = registers.list.iter().all(|register| register.dwarf.is_none());
    let number = |(reg, own): (Reg, &target::Register)| {
        let number = own.dwarf.or(is_unnumbered.then_some(own.encoding))?;
        let is_low = registers.parts(registers.widest(reg)).iter().all(|part| part.reg != reg || part.offset == 0);
        let is_single = registers.parts(reg).iter().all(|part| registers[part.reg].dwarf == own.dwarf);
        (is_low && is_single).then_some(number)
    };
    registers.list.entries().map(number).collect()
}

impl<'a> Values<'a> {
    pub fn new(remains: Remains<'a>, shared: &'a Shared) -> Self {
        let dag = remains.dag;
        let entry = dag.listed(crate::function::Block(0)).iter().copied().find(|&node| dag[node].op == Op::LiveIn);
        let width = u32::from(shared.encoding.address_size) * 8;
        Self {
            remains,
            shared,
            width,
            entry: entry.unwrap_or_default(),
            holdings: OnceCell::new(),
            heirs: OnceCell::new(),
        }
    }

    pub fn at(&self, point: Point) -> Finder<'_, 'a> {
        Finder { values: self, remains: self.remains, point, lasting: Lasting::ALWAYS, steps: Steps::default() }
    }

    pub fn number_of(&self, reg: Reg) -> Option<u16> {
        *self.shared.register_numbers.get(usize::from(reg.0))?
    }

    /// The time of a point, if any answer depends on it.
    pub fn time(&self, point: Point) -> u32 {
        self.holdings.get().map_or(0, |holdings| holdings.time(point))
    }

    fn holdings(&self) -> &Holdings {
        let entry = || self.entry.some().map_or(BoundaryId::NONE, |entry| self.remains.dag[entry].boundary());
        self.holdings.get_or_init(|| Holdings::find(self.remains, entry()))
    }

    /// Wherever an heir is held, it stems from the latest value, since that dominates it.
    fn heirs(&self, value: Value) -> impl Iterator<Item = Heir> {
        let heirs = self.heirs.get_or_init(|| find_heirs(self.remains));
        let own = heirs[heirs.partition_point(|heir| heir.source < value)..].iter().copied();
        own.take_while(move |heir| heir.source == value).take(MOST_HEIRS)
    }

    /// The stack pointer before the call. Only where programs keep their unwind tables can those tell it.
    pub fn frame_base(&self) -> Steps {
        let target = self.remains.input.target;
        let (base, offset) = self.remains.frame.top(target);
        let step = match target.object.is_hosted && target.object.unwind.is_some() {
            true => Some(Step::Plain(dw::DW_OP_call_frame_cfa)),
            false => self.number_of(base).map(|number| Step::Register(number, offset)),
        };
        Steps(step.into_iter().collect())
    }
}

impl Finder<'_, '_> {
    /// Where all of a variable is, at the IR instruction `origin`.
    pub fn variable(&mut self, variables: &Variables, variable: &Variable, origin: Origin) {
        // A debugger would show an array of unknown length as its address.
        for bound in &variable.bounds {
            let Some(&bound) = bound.as_ref() else { return };
            self.pieces(variables, &variables.list[bound], origin);
            if std::mem::take(&mut self.steps).0.is_empty() {
                return;
            }
        }
        self.pieces(variables, variable, origin);
        if variable.needs_memory && !self.steps.is_address() {
            self.steps.0.clear();
        }
    }

    fn pieces(&mut self, variables: &Variables, variable: &Variable, origin: Origin) {
        let mut start = 0;
        let mut bindings = smallvec::SmallVec::<[_; 8]>::new();
        for atom in 0..variable.cuts.len() as u32 - 1 {
            bindings.push(variables.timelines.at(variable.first_atom + atom, origin.0, &mut self.lasting.origins));
        }
        for run in bindings.chunk_by(|a, b| a == b) {
            let bits = variable.cuts[start]..variable.cuts[start + run.len()];
            let binding = run[0].map(|id| &variables.bindings[id]);
            // A variable without any bits may have no room, and any address will do.
            if variable.size == Size::Empty && binding.is_some_and(|binding| self.is_in_frame(binding)) {
                return self.steps.push(Step::Frame(0));
            }
            if binding.and_then(|binding| self.attempt(|this| this.bound(binding, bits.clone()))).is_none() {
                self.steps.push(Step::Piece(bits.end - bits.start));
            }
            start += run.len();
        }
        if self.steps.is_nowhere() {
            self.steps.0.clear();
        } else if self.steps.0.iter().filter(|step| matches!(step, Step::Piece(_))).count() == 1 {
            self.steps.0.pop();
        }
    }

    /// Takes back the steps of a way that fails.
    fn attempt(&mut self, way: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let length = self.steps.0.len();
        let outcome = way(self);
        if outcome.is_none() {
            self.steps.0.truncate(length);
        }
        outcome
    }

    /// Adds the pieces for some bits of a variable.
    fn bound(&mut self, binding: &Binding, range: Range<u64>) -> Option<()> {
        let (skipped, bits) = ((range.start as i64).wrapping_sub(binding.start), range.end - range.start);
        match binding.expression.meaning {
            Meaning::Address if skipped % 8 == 0 => {
                self.compute(binding)?;
                self.steps.add(skipped / 8);
            }
            Meaning::Itself if skipped == 0 => return self.place_operand(*binding.values.first()?, bits),
            Meaning::Value if skipped == 0 && bits <= self.values.width.into() => {
                self.compute(binding)?;
                self.steps.push(IS_VALUE);
            }
            _ => return None,
        }
        self.steps.push(Step::Piece(bits));
        Some(())
    }

    fn is_in_frame(&self, binding: &Binding) -> bool {
        let node = binding.values.first().and_then(|&address| self.node_of(address));
        binding.is_home() && node.is_some_and(|node| self.remains.dag[node].op == Op::FrameIndex)
    }

    fn compute(&mut self, binding: &Binding) -> Option<()> {
        for &step in &binding.expression.steps.0 {
            let Step::Argument(position) = step else {
                self.steps.push(step);
                continue;
            };
            let operand = *binding.values.get(position as usize)?;
            self.push_operand(operand)?;
            let bits = self.remains.module.layout.element_bits(operand.ty);
            self.steps.extend(bits, binding.expression.is_signed && bits > 1, self.values.width);
        }
        Some(())
    }

    fn node_of(&self, operand: Operand) -> Option<Value> {
        let inst: Inst = operand.local().filter(|_| operand.ty.is_primitive())?;
        self.remains.built.node_of(inst).some()
    }

    fn push_operand(&mut self, operand: Operand) -> Option<()> {
        if let Some(home) = operand.local().and_then(|inst| self.remains.built.home_of(inst)) {
            return self.push_object(home).map(|()| self.steps.push(Step::Load((self.values.width / 8) as u8)));
        }
        if operand.local().is_some() {
            return self.push(self.node_of(operand)?, 0);
        }
        let scope = self.remains.body.scope(self.remains.module);
        if let Some((global, offset)) = scope.address(operand) {
            return self.push_address(self.remains.symbols[global.0 as usize], offset);
        }
        let number = scope.bits(operand).filter(|number| number.bits() <= self.values.width)?;
        self.steps.push(Step::Signed(number.to_i64()?));
        Some(())
    }

    fn push_address(&mut self, symbol: mc::Symbol, offset: i64) -> Option<()> {
        self.values
            .shared
            .addressable
            .contains(symbol.0 as usize)
            .then(|| self.steps.push(Step::Address(symbol, offset)))
    }

    fn place_operand(&mut self, operand: Operand, bits: u64) -> Option<()> {
        if operand.local().is_some() {
            return self.place(self.node_of(operand)?, bits, 0);
        }
        let scope = self.remains.body.scope(self.remains.module);
        if scope.address(operand).is_some() {
            return self.push_operand(operand).map(|()| self.steps.0.extend([IS_VALUE, Step::Piece(bits)]));
        }
        let lanes = (!operand.ty.is_scalable()).then(|| operand.ty.lanes().max(1))?;
        let mut bytes = Vec::new();
        for lane in 0..lanes {
            let number = match operand.ty.is_vector() {
                true => scope.bits(scope.element(operand, lane.into())?).filter(|it| it.bits() % 8 == 0)?,
                false => scope.bits(operand)?.zero_extended(bits.try_into().ok().filter(|&it| it < u32::MAX)?),
            };
            let start = bytes.len();
            bytes.extend(number.bytes());
            if self.remains.dag.is_big_endian {
                bytes[start..].reverse();
            }
        }
        self.bytes(&bytes, bits)
    }

    /// Adds the pieces of a constant.
    fn bytes(&mut self, bytes: &[u8], mut bits: u64) -> Option<()> {
        for chunk in bytes.chunks(8).take(bits.div_ceil(64) as usize) {
            let (mut word, taken) = ([0; 8], bits.min(8 * chunk.len() as u64));
            word[..chunk.len()].copy_from_slice(chunk);
            let number = u64::from_le_bytes(word);
            if number < 1 << 14 && taken <= self.values.width.into() && !self.remains.dag.is_big_endian {
                self.steps.0.extend([Step::Unsigned(number), IS_VALUE]);
            } else {
                self.steps.push(Step::Bytes(word, chunk.len() as u8));
            }
            self.steps.push(Step::Piece(taken));
            bits -= taken;
        }
        self.pad(bits)
    }

    fn pad(&mut self, bits: u64) -> Option<()> {
        self.steps.0.extend((bits > 0).then_some(Step::Piece(bits)));
        Some(())
    }

    /// Adds the pieces for the low `bits` of a value.
    fn place(&mut self, value: Value, bits: u64, depth: u32) -> Option<()> {
        let (dag, vt) = (self.remains.dag, self.remains.dag.vt(value));
        if vt.is_scalable() || vt.is_vector() && vt.bits() % 8 != 0 {
            return None;
        }
        if dag.is_constant(value) && vt.bits() % 8 == 0 && !dag.is_big_endian {
            return self.bytes(&dag.constant_bytes(value), bits);
        }
        let has_spare_bits = vt.is_scalar_int() && u64::from(vt.bits()) < bits;
        match self.remains.legalized.fate(dag, value) {
            Fate::Whole(held) if !has_spare_bits && self.attempt(|this| this.home(held, bits, depth)).is_some() => {}
            Fate::Parts(parts) if !dag.is_big_endian || bits == u64::from(vt.total_bits()) => {
                return self.parts(&parts, bits, depth);
            }
            Fate::Stored(address) if !dag.is_big_endian => self.push(address, depth)?,
            _ if bits <= self.values.width.into() => {
                self.push_extended(value, false, has_spare_bits, depth)?;
                self.steps.push(IS_VALUE);
            }
            _ => return None,
        }
        self.steps.push(Step::Piece(bits));
        Some(())
    }

    fn parts(&mut self, parts: &[Value], mut bits: u64, depth: u32) -> Option<()> {
        for &part in parts {
            let taken = bits.min(self.remains.dag.vt(part).total_bits().into());
            if taken > 0 && self.attempt(|this| this.place(part, taken, depth)).is_none() {
                self.pad(taken);
            }
            bits -= taken;
        }
        self.pad(bits)
    }

    /// The register or the memory that has the low `bits` of a legal value.
    fn home(&mut self, value: Value, bits: u64, depth: u32) -> Option<()> {
        let Remains { dag, input, places, frame, .. } = self.remains;
        let low_end = |size: u32| if dag.is_big_endian { i64::from(size) - bits.div_ceil(8) as i64 } else { 0 };
        let values = self.values;
        let extended = || values.heirs(value).filter(|it| it.added == 0 && bits <= it.bits.into()).map(|it| it.node);
        let mut holders = [value].into_iter().chain(std::iter::once_with(extended).flatten());
        match holders.find_map(|holder| self.held(holder)) {
            Some((Location::Reg(place), _)) => {
                self.steps.push(Step::In(self.values.number_of(places.register(place))?));
            }
            Some((Location::Slot(slot), size)) => {
                frame.scalable_slot(slot).is_none().then_some(())?;
                match input.info.static_frame.zip(frame.static_slot(slot)) {
                    Some((fixed, offset)) => self.push_address(fixed.symbol, offset)?,
                    None => self.push_in_frame(frame.slot(input.target, slot))?,
                }
                self.steps.add(low_end(size));
            }
            _ if dag[value].op == Op::Load && dag.access(value).invariant && depth < DEEPEST => {
                let (address, stored) = (dag.operand(value, 0), dag.access(value).memory);
                // The size of a floating-point type may include padding.
                let is_enough = bits <= u64::from(stored.total_bits()) || stored.is_float() && stored == dag.vt(value);
                (dag[address].op == Op::FrameIndex && is_enough).then_some(())?;
                self.push(address, depth)?;
                self.steps.add(low_end(stored.bytes()));
            }
            _ => {
                let source = self.same_low_bits(value).filter(|_| depth < 2 * DEEPEST)?;
                let Fate::Whole(held) = self.remains.legalized.fate(dag, source) else { return None };
                (bits <= u64::from(dag.vt(source).at_scale(1).total_bits())).then_some(())?;
                self.home(held, bits, depth + 1)?;
            }
        }
        Some(())
    }

    /// The operand whose low bits are those of a node, as far as both go.
    fn same_low_bits(&self, value: Value) -> Option<Value> {
        let dag = self.remains.dag;
        let is_same = match dag[value].op {
            Op::AssertZext | Op::AssertSext | Op::Freeze | Op::Pin => true,
            Op::Truncate | Op::AnyExtend => !dag.vt(value).is_vector(),
            Op::Bitcast => !dag.is_big_endian,
            _ => false,
        };
        is_same.then(|| dag.operand(value, 0))
    }

    /// For a result of a call or of the entry, the index of its register in the function's pool.
    fn arrival(&self, value: Value) -> Option<usize> {
        let dag = self.remains.dag;
        let [source] = dag.as_op(value, Op::Result).filter(|&[it]| matches!(dag[it].op, Op::LiveIn | Op::Call))?;
        let results = self.remains.input.info.boundaries[dag[source].boundary()].results;
        results.range().nth(dag[value].position() as usize)
    }

    fn held(&mut self, value: Value) -> Option<(Location, u32)> {
        let vreg = self.remains.selected.register_of(value).map(|vreg| vreg.0);
        let key = vreg.or_else(|| Some(Holdings::result(self.remains, self.arrival(value)?)))?;
        let holdings = self.values.holdings();
        holdings.at(key, holdings.time(self.point), &mut self.lasting.times)
    }

    /// An address that the code forms from a register and an offset.
    fn push_in_frame(&mut self, (base, offset): (Reg, i64)) -> Option<()> {
        let Remains { frame, input, .. } = self.remains;
        let (pointer, top) = frame.top(input.target);
        self.steps.push(match () {
            () if base == pointer => Step::Frame(offset - top),
            () if frame.realignment.is_none() => Step::Frame(offset + frame.overhang - frame.size),
            () => Step::Register(self.values.number_of(base)?, offset),
        });
        Some(())
    }

    fn push_object(&mut self, object: FrameObject) -> Option<()> {
        let Remains { frame, input, .. } = self.remains;
        match input.info.objects[object].placement {
            Placement::Incoming(offset) => self.steps.push(Step::Frame(offset)),
            Placement::Local if frame.has_room_for(object) => self.push_in_frame(frame.object(input, object))?,
            _ => return None,
        }
        Some(())
    }

    fn push_extended(&mut self, value: Value, is_signed: bool, is_needed: bool, depth: u32) -> Option<()> {
        self.push(value, depth)?;
        if is_needed {
            self.steps.extend(self.remains.dag.vt(value).bits(), is_signed, self.values.width);
        }
        Some(())
    }

    /// Puts a scalar on the debugger's stack.
    pub fn push(&mut self, value: Value, depth: u32) -> Option<()> {
        let (dag, vt) = (self.remains.dag, self.remains.dag.vt(value));
        if vt.is_vector() || vt.bits() > self.values.width {
            return None;
        }
        let fate = self.remains.legalized.fate(dag, value);
        let (Fate::Whole(held), false) = (fate, dag[value].op.floats()) else { return self.formula(value, depth) };
        self.attempt(|this| this.push_held(held, vt))
            .or_else(|| self.attempt(|this| this.formula(value, depth)))
            .or_else(|| {
                let is_other = dag[held].op != dag[value].op || dag[held].op == Op::Result;
                (held != value && is_other).then(|| self.attempt(|this| this.formula(held, depth)))?
            })
            .or_else(|| self.push_from_sum(held, vt))
    }

    fn push_held(&mut self, value: Value, vt: Vt) -> Option<()> {
        let bytes = vt.bits().div_ceil(8);
        self.home(value, u64::from(bytes * 8).min(self.remains.dag.vt(value).total_bits().into()), DEEPEST - 1)?;
        match self.steps.0.last_mut()? {
            // Debuggers compute with the general registers only.
            Step::In(_) if !vt.is_int() || !self.remains.dag.vt(value).is_scalar_int() => return None,
            last @ &mut Step::In(number) => *last = Step::Register(number, 0),
            _ => self.steps.push(Step::Load(bytes as u8)),
        }
        Some(())
    }

    /// Computes a value from a sum of it and a constant.
    fn push_from_sum(&mut self, value: Value, vt: Vt) -> Option<()> {
        self.values.heirs(value).filter(|heir| heir.added != 0 && vt.bits() <= heir.bits).find_map(|sum| {
            self.attempt(|this| this.push_held(sum.node, vt)).map(|()| self.steps.add(sum.added.wrapping_neg()))
        })
    }

    /// Computes a node as its operation says.
    fn formula(&mut self, value: Value, depth: u32) -> Option<()> {
        let Remains { dag, input, .. } = self.remains;
        let node = &dag[value];
        match node.op {
            _ if dag.is_constant(value) && !node.vt.is_vector() => self.steps.push(Step::Signed(node.number())),
            Op::FrameIndex | Op::GlobalAddress if node.flags.has(ops::Flags::COUNTS_WORDS) => return None,
            Op::FrameIndex => self.push_object(node.frame_object()).map(|()| self.steps.add(node.number()))?,
            Op::GlobalAddress => {
                let Referent::Symbol(symbol) = input.info.addresses[node.address()].referent else { return None };
                self.push_address(symbol, node.number())?;
            }
            Op::Result if dag.operand(value, 0) == self.values.entry => {
                let register = input.info.registers[self.arrival(value)?];
                self.steps.push(Step::OnEntry(self.values.number_of(register)?));
            }
            _ if depth > DEEPEST => return None,
            _ if let Some(source) = self.same_low_bits(value) => {
                self.push(source, depth + u32::from(node.op == Op::Bitcast))?
            }
            Op::ZeroExtend | Op::SignExtend => {
                self.push_extended(dag.operand(value, 0), node.op == Op::SignExtend, true, depth + 1)?;
            }
            _ => self.operation(value, depth + 1)?,
        }
        Some(())
    }

    fn operation(&mut self, value: Value, depth: u32) -> Option<()> {
        let dag = self.remains.dag;
        let &[left, right] = dag.operands(value) else { return None };
        // Whether the spare bits matter, and if so whether they repeat the sign.
        let (op, extension) = match dag[value].op {
            _ if !dag.vt(left).is_scalar_int() => return None,
            Op::Add if let Some(number) = dag.signed(right) => {
                return self.push(left, depth).map(|()| self.steps.add(number));
            }
            Op::Add => (dw::DW_OP_plus, None),
            Op::Sub => (dw::DW_OP_minus, None),
            Op::Mul => (dw::DW_OP_mul, None),
            Op::And => (dw::DW_OP_and, None),
            Op::Or => (dw::DW_OP_or, None),
            Op::Xor => (dw::DW_OP_xor, None),
            Op::Shl => (dw::DW_OP_shl, Some(false)),
            Op::Srl => (dw::DW_OP_shr, Some(false)),
            Op::Sra => (dw::DW_OP_shra, Some(true)),
            Op::SetCc if dag[value].condition() == CondCode::Eq && dag.vt(value) == Vt::I1 => {
                (dw::DW_OP_eq, Some(false))
            }
            Op::SetCc if dag[value].condition() == CondCode::Ne && dag.vt(value) == Vt::I1 => {
                (dw::DW_OP_ne, Some(false))
            }
            _ => return None,
        };
        for operand in [left, right] {
            self.push_extended(operand, extension == Some(true), extension.is_some(), depth)?;
        }
        self.steps.push(Step::Plain(op));
        Some(())
    }
}

fn find_heirs(Remains { dag, selected, .. }: Remains<'_>) -> Vec<Heir> {
    let earlier = |&Heir { source, node, bits, added }: &Heir| {
        let constant = || dag.signed(dag.operand(source, 1));
        let (kept, more) = match dag[source].op {
            Op::ZeroExtend | Op::SignExtend | Op::AnyExtend | Op::Freeze | Op::AssertZext | Op::AssertSext => (bits, 0),
            Op::SignExtendInReg => (dag[source].width(), 0),
            Op::And => (constant()?.trailing_ones(), 0),
            Op::Add => (bits, constant()?),
            _ => return None,
        };
        let source = dag.operand(source, 0);
        let bits = bits.min(kept).min(dag.vt(source).bits());
        (bits > 0).then_some(Heir { source, node, bits, added: added.wrapping_add(more) })
    };
    let nodes = dag.blocks.ids().flat_map(|block| dag.listed(block));
    let held = nodes.filter(|&&node| dag.vt(node).is_scalar_int() && selected.register_of(node).is_some());
    let chains = held.flat_map(|&node| {
        let itself = Heir { source: node, node, bits: dag.vt(node).bits(), added: 0 };
        std::iter::successors(Some(itself), earlier).skip(1).take(DEEPEST as usize)
    });
    let mut heirs: Vec<_> = chains.collect();
    heirs.sort_by_key(|heir| heir.source);
    heirs
}
