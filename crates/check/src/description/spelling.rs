//! Builds a shape as IR that should become that shape again.
//!
//! A trial is a function of a *row* of 8-byte fields: its result, the cell that it loads or stores, and its inputs.
//!
//! One trial goes into several modules. So a shape is first spelled in a module of its own, which shows that IR can say
//! it and records the choices that were made. Each later spelling repeats those choices.

use std::collections::BTreeMap;

use base::Result;
use ir::{
    Body, Cast, DataLayout, FunctionBuilder, GlobalId, Memory, Module, ModuleBuilder, Opcode, Operand, Printer, Type,
    Value,
};
use ops::{CondCode, Extension, Kind, Op, Vt};

use super::forms::{Form, form};
use super::instances::{Node, Shape};
use crate::building::{Shorthands, declare_nounwind};

pub(super) const RESULT: usize = 0;
pub(super) const CELL: usize = 1;
pub(super) const FIRST_INPUT: usize = 2;
pub(super) const FIELD_BYTES: usize = 8;

/// What a shape leaves open.
pub(super) struct Choices<'c> {
    /// Gives the constant for a slot and a type, and knows whether it is the amount of a shift.
    pub constant: &'c mut dyn FnMut(u8, Vt, bool) -> Option<i64>,
    /// A shift by half its width that each input goes through, so that some of its bits are known.
    pub shift: Option<Op>,
}

/// One way to say a shape: the choices that were made, and what its callers must know.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Spelled {
    /// It returns its input, whatever the shape.
    is_identity: bool,
    /// Missing if it applied to no input.
    shift: Option<Op>,
    pub constants: Vec<i64>,
    pub inputs: Vec<Vt>,
    /// The input that must be aimed, so that the address leads to the row's cell.
    pub base: Option<usize>,
    /// The field that tells the outcome, and its type.
    pub shown: (usize, Vt),
}

/// The functions of a row that a spelling gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Loads the inputs, and computes what the pattern is to match.
    Try,
    /// Prepares a row for that, by moving its base as far as the address is off.
    Aim,
}

fn ir_type(vt: Vt) -> Type {
    match vt.kind() {
        Kind::None => Type::VOID,
        Kind::Int => Type::int(vt.bits()),
        Kind::Float => Type::float(vt.bits()),
        Kind::BFloat => Type::BFLOAT,
    }
    .with_lanes(if vt.is_vector() { vt.lanes() } else { 0 })
}

pub(super) fn input_name(position: usize) -> String {
    format!("%{}", char::from(b'a' + position as u8 % 26).to_string().repeat(1 + position / 26))
}

/// Nothing if IR cannot say it after all.
pub(super) fn spell(shape: &Shape, layout: &DataLayout, choices: Choices<'_>) -> Option<Spelled> {
    let shown = match shape.node(0).op? {
        Op::Store => (CELL, Vt::I64),
        Op::BrCond => (RESULT, Vt::I8),
        _ => (RESULT, shape.vt),
    };
    let out = Spelled { shown, ..Spelled::default() };
    let mut module = ModuleBuilder::new("trial.ll", layout.clone());
    let id = declare_nounwind(&mut module, "try", out.result(), &[Type::PTR]);
    let mut speller = Speller::new(module.define(id), shape, choices, Purpose::Try, out);
    speller.root()?;
    speller.code.finish();
    let spelled = speller.out;
    module.finish().ok().map(|_| spelled)
}

impl Spelled {
    pub fn identity(vt: Vt) -> Self {
        Self { is_identity: true, inputs: vec![vt], shown: (RESULT, vt), ..Self::default() }
    }

    fn result(&self) -> Type {
        if self.shown.0 == RESULT { ir_type(self.shown.1) } else { Type::VOID }
    }

    /// Adds a function of a row to a module. `shape` is the one that was spelled.
    pub fn define(&self, module: &mut ModuleBuilder<'static>, name: &str, shape: &Shape, purpose: Purpose) -> GlobalId {
        let result = if purpose == Purpose::Try { self.result() } else { Type::VOID };
        let id = declare_nounwind(module, name, result, &[Type::PTR]);
        let mut constants = self.constants.iter().copied();
        let choices = Choices { constant: &mut |_, _, _| constants.next(), shift: self.shift };
        let mut speller = Speller::new(module.define(id), shape, choices, purpose, Self::default());
        if self.is_identity {
            let address = speller.field(FIRST_INPUT);
            let input = speller.code.plain_load(result, address);
            speller.code.ret(Some(input));
        } else {
            // All loads come first, so that none stands between the nodes of the pattern.
            self.inputs.iter().for_each(|&vt| speller.load_input(vt));
            speller.root();
        }
        speller.code.finish();
        id
    }

    /// The instructions that the pattern is to match, from a module with just the function that tries it. The inputs
    /// are `%a`, `%b` and so on, the address is `%p`, and other values count from `%t1`.
    pub fn quote(&self, module: &Module<'_>) -> Result<Vec<String>> {
        let mut body = Body::default();
        module.bodies().try_for_each(|id| body.read(module, id, false))?;
        let opcode = |inst| body.instructions[inst].opcode;
        let entry = || body.blocks.iter().take(1).flat_map(|block| block.insts());
        let inputs: Vec<_> = entry().filter(|&inst| opcode(inst) == Opcode::Arithmetic(Op::Freeze)).collect();
        let matched: Vec<_> =
            entry().filter(|&inst| Some(&inst) > inputs.last() && opcode(inst) != Opcode::Return).collect();
        let (addresses, others): (Vec<_>, Vec<_>) =
            matched.iter().copied().partition(|&inst| body.instructions[inst].ty == Type::PTR);
        let name = |value| {
            let position = |insts: &[_]| insts.iter().position(|&inst| value == Value::Local(inst));
            let temporary = position(&others).map(|position| format!("%t{}", position + 1));
            temporary.or(position(&inputs).map(input_name)).or(position(&addresses).map(|_| "%p".into()))
        };
        let printer = Printer::new(module, Some(&body)).with_spelling(&name);
        Ok(matched.iter().map(|&inst| printer.instruction(inst)).collect())
    }
}

struct Speller<'a, 'c> {
    code: FunctionBuilder<'a, 'static>,
    shape: &'a Shape,
    choices: Choices<'c>,
    purpose: Purpose,
    /// The integer that is as wide as an address.
    word: Vt,
    /// The inputs that have been loaded, which may be more than have been used.
    loaded: Vec<Operand>,
    values: BTreeMap<u8, Operand>,
    /// The slot of the one address that a trial may have, and that address.
    pointer: Option<(u8, Operand)>,
    out: Spelled,
}

impl<'a, 'c> Speller<'a, 'c> {
    fn new(
        code: FunctionBuilder<'a, 'static>,
        shape: &'a Shape,
        choices: Choices<'c>,
        purpose: Purpose,
        out: Spelled,
    ) -> Self {
        let word = Vt::int(code.scope().layout.pointer_bits());
        Self { code, shape, choices, purpose, word, loaded: Vec::new(), values: BTreeMap::new(), pointer: None, out }
    }

    fn root(&mut self) -> Option<()> {
        let root = self.shape.node(0);
        match root.op? {
            Op::Store => self.store(root)?,
            Op::BrCond => self.branch(root)?,
            // It is returned, since a store could take it in.
            _ => {
                let result = self.value(0, self.shape.vt)?;
                self.code.ret(Some(result));
            }
        }
        Some(())
    }

    fn store(&mut self, node: &Node) -> Option<()> {
        let memory = Some(node.memory.memory).filter(|&it| it != Vt::NONE).unwrap_or(self.shape.vt);
        // Only arithmetic in the narrow type leaves the upper bits of a load open.
        let computed = if self.shape.loads_loosely() { memory } else { self.shape.vt };
        let value = self.value(*node.operands.first()?, computed)?;
        let value = self.code.convert(Op::Truncate, value, ir_type(memory));
        let address = self.address(*node.operands.get(1)?)?;
        self.code.plain_store(value, address);
        self.code.ret(None);
        Some(())
    }

    fn branch(&mut self, node: &Node) -> Option<()> {
        let truth = self.truth(*node.operands.first()?)?;
        let [yes, no] = [(); 2].map(|()| self.code.new_block());
        let [zero, one] = [0, 1].map(|number| self.code.int(Type::I8, number));
        self.code.branch(truth, yes, no);
        self.code.switch_to(yes);
        // The store keeps the branch from becoming a select.
        let row = self.code.argument(0);
        self.code.volatile_store(zero, row);
        self.code.ret(Some(one));
        self.code.switch_to(no);
        self.code.ret(Some(zero));
        Some(())
    }

    fn field(&mut self, position: usize) -> Operand {
        let row = self.code.argument(0);
        self.code.offset(row, position * FIELD_BYTES)
    }

    fn load_input(&mut self, vt: Vt) {
        let address = self.field(FIRST_INPUT + self.loaded.len());
        let memory = Memory { volatile: true, ..self.code.aligned(ir_type(vt)) };
        let loaded = self.code.load(ir_type(vt), address, memory);
        // Frozen, it cannot merge with an extension.
        self.loaded.push(self.code.unary(Op::Freeze, loaded));
    }

    fn input(&mut self, vt: Vt) -> Operand {
        let position = self.out.inputs.len();
        self.out.inputs.push(vt);
        if position == self.loaded.len() {
            self.load_input(vt);
        }
        self.loaded[position]
    }

    /// `implied`, unless the shape says otherwise.
    fn type_of(&self, node: &Node, implied: Vt) -> Vt {
        let is_narrowed = self.shape.loads_loosely() && implied == self.shape.node(0).memory.memory;
        if node.vt == Vt::NONE || is_narrowed { implied } else { node.vt }
    }

    fn value(&mut self, slot: u8, implied: Vt) -> Option<Operand> {
        let slot = self.shape.node(slot).twin.unwrap_or(slot);
        if let Some(&known) = self.values.get(&slot) {
            return Some(known);
        }
        let node = self.shape.node(slot);
        let vt = Some(self.type_of(node, implied)).filter(|&vt| vt != Vt::NONE)?;
        let value = match (node.op, self.choices.shift) {
            (None, Some(shift)) if vt.is_int() => {
                self.out.shift = Some(shift);
                let input = self.input(vt);
                self.code.binary_with(shift, input, (vt.bits() / 2 + 1).into())
            }
            (None, _) => self.input(vt),
            (Some(op), _) if op.is_test() => {
                let truth = self.truth(slot)?;
                self.code.convert(Op::ZeroExtend, truth, ir_type(vt))
            }
            (Some(Op::Constant | Op::ConstantFp), _) => self.constant(slot, vt)?,
            (Some(op), _) => self.operation(op, node, vt).filter(|result| result.ty == ir_type(vt))?,
        };
        self.values.insert(slot, value);
        Some(value)
    }

    fn constant(&mut self, slot: u8, vt: Vt) -> Option<Operand> {
        let number = (self.choices.constant)(slot, vt, self.shape.is_amount(slot))?;
        self.out.constants.push(number);
        let bits = self.code.int(ir_type(vt.as_int()), number);
        Some(self.code.convert(Op::Bitcast, bits, ir_type(vt)))
    }

    /// The operands of a node, which all have one type.
    fn operands(&mut self, slots: &[u8], implied: Vt) -> Option<Vec<Operand>> {
        let stated = slots.iter().map(|&slot| self.type_of(self.shape.node(slot), implied)).find(|&vt| vt != implied);
        let values: Vec<_> =
            slots.iter().map(|&slot| self.value(slot, stated.unwrap_or(implied))).collect::<Option<_>>()?;
        let first = values.first()?.ty;
        values.iter().all(|value| value.ty == first).then_some(values)
    }

    fn pair(&mut self, slots: &[u8], implied: Vt) -> Option<[Operand; 2]> {
        self.operands(slots, implied)?.try_into().ok()
    }

    fn operation(&mut self, op: Op, node: &Node, vt: Vt) -> Option<Operand> {
        Some(match form(op)? {
            Form::Instruction => match self.operands(&node.operands, vt)?[..] {
                [operand] => self.code.unary(op, operand),
                [left, right] => self.code.binary(op, left, right),
                _ => return None,
            },
            Form::Cast => {
                let operand = self.value(*node.operands.first()?, self.word)?;
                self.code.convert(op, operand, ir_type(vt))
            }
            Form::Intrinsic(name, promise) => {
                let mut operands = self.operands(&node.operands, vt)?;
                operands.extend(promise.map(|promise| self.code.int(Type::I1, promise.into())));
                self.code.overloaded(&name.to_lowercase(), operands[0].ty, &operands)
            }
            Form::Overflow(_) | Form::Special => self.special(op, node, vt)?,
        })
    }

    fn special(&mut self, op: Op, node: &Node, vt: Vt) -> Option<Operand> {
        let (&first, rest) = node.operands.split_first()?;
        let ty = ir_type(vt);
        Some(match op {
            Op::Select => {
                let truth = self.truth(first)?;
                let [chosen, otherwise] = self.pair(rest, vt)?;
                self.code.select(truth, chosen, otherwise)
            }
            Op::Load => self.load(node, first, vt)?,
            Op::SignExtendInReg => {
                let operand = self.value(first, vt)?;
                let narrow = self.code.convert(Op::Truncate, operand, Type::int(node.attribute.clamp(1, vt.bits())));
                self.code.convert(Op::SignExtend, narrow, ty)
            }
            Op::Rotl | Op::Rotr => {
                let [rotated, amount] = self.pair(&node.operands, vt)?;
                self.code.overloaded(if op == Op::Rotl { "fshl" } else { "fshr" }, ty, &[rotated, rotated, amount])
            }
            _ => {
                let wide = Type::int(2 * vt.bits());
                let extension = if op == Op::MulHs { Op::SignExtend } else { Op::ZeroExtend };
                let [left, right] = self.pair(&node.operands, vt)?.map(|it| self.code.convert(extension, it, wide));
                let product = self.code.binary(Op::Mul, left, right);
                let upper = self.code.binary_with(Op::Srl, product, vt.bits().into());
                self.code.convert(Op::Truncate, upper, ty)
            }
        })
    }

    fn load(&mut self, node: &Node, address: u8, vt: Vt) -> Option<Operand> {
        let address = self.address(address)?;
        let test = node.memory;
        let loaded = self.code.plain_load(ir_type(if test.memory == Vt::NONE { vt } else { test.memory }), address);
        let is_signed = test.extensions != 0 && test.extensions >> Extension::Zero as u8 & 1 == 0;
        let extension = match (vt.is_float(), is_signed) {
            (true, _) => Op::FpExtend,
            (false, true) => Op::SignExtend,
            (false, false) => Op::ZeroExtend,
        };
        Some(self.code.convert(extension, loaded, ir_type(vt)))
    }

    /// A node as an `i1`.
    fn truth(&mut self, slot: u8) -> Option<Operand> {
        let node = self.shape.node(slot);
        let Some(op) = node.op.filter(|op| op.is_test()) else {
            let value = self.value(slot, self.word)?;
            return Some(self.code.convert(Op::Truncate, value, Type::I1));
        };
        let [left, right] = self.pair(&node.operands, self.word)?;
        if let Some(Form::Overflow(name)) = form(op) {
            let both = self.code.with_overflow(&name.to_lowercase(), left, right);
            return Some(self.code.extract_value(both, &[1]));
        }
        // The builder refuses a predicate that the type lacks.
        Some(self.code.compare(CondCode::from_number(node.attribute)?, left, right))
    }

    /// The first term of an address that may be anything.
    fn base(&self, slot: u8) -> Option<u8> {
        let node = self.shape.node(slot);
        match node.op {
            None => Some(slot).filter(|slot| node.twin.is_none() && !self.values.contains_key(slot)),
            Some(Op::Add) => node.operands.iter().find_map(|&operand| self.base(operand)),
            _ => None,
        }
    }

    /// A pointer that leads to the cell once the row has been aimed. The function that aims ends here.
    fn address(&mut self, slot: u8) -> Option<Operand> {
        let slot = self.shape.node(slot).twin.unwrap_or(slot);
        if self.values.contains_key(&slot) {
            return self.pointer.filter(|&(known, _)| known == slot).map(|(_, pointer)| pointer);
        }
        let base = self.base(slot).filter(|_| self.out.base.is_none())?;
        let position = self.out.inputs.len();
        self.out.base = Some(position);
        let input = self.input(self.word);
        self.values.insert(base, input);
        let address = self.value(slot, self.word)?;
        if self.purpose == Purpose::Aim {
            self.aim(position, address);
            return None;
        }
        let pointer = self.code.cast(Cast::IntToPointer, address, Type::PTR);
        self.pointer = Some((slot, pointer));
        Some(pointer)
    }

    fn aim(&mut self, base: usize, address: Operand) {
        let cell = self.field(CELL);
        let cell = self.code.cast(Cast::PointerToInt, cell, ir_type(self.word));
        let distance = self.code.binary(Op::Sub, cell, address);
        let moved = self.code.binary(Op::Add, self.loaded[base], distance);
        let field = self.field(FIRST_INPUT + base);
        self.code.plain_store(moved, field);
        self.code.ret(None);
    }
}
