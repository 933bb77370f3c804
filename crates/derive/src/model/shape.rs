//! What a pattern matches, and what that computes.

use base::index;
use ops::{CondCode, Op, Vt};
use target::semantics::{FloatOp, NEAREST_EVEN, Operation, ROUNDING_BITS};

use super::domain::{Domain, Unknown};
use super::machine::Machine;
use super::view::View;

index!(
    /// An addressing mode. `NONE` is an address that is simply in a register.
    pub struct ModeId(u16);
);

/// Some low bits, and how they are extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub bits: u32,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Register,
    /// A register, of which only a part counts.
    Low(Part),
    /// A register with the address of some code.
    Code,
    Constant(View),
    Memory(Part, ModeId),
}

/// Something that a pattern binds. The variable of a load names its address too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub variable: u8,
    pub vt: Vt,
    pub source: Source,
}

impl Leaf {
    pub fn register(variable: u8, vt: Vt) -> Self {
        Self { variable, vt, source: Source::Register }
    }

    pub fn view(&self) -> Option<View> {
        if let Source::Constant(view) = self.source { Some(view) } else { None }
    }

    /// What an instruction gets for it.
    pub fn passed<D: Domain>(&self, machine: &Machine<'_>, domain: &D) -> D::Value {
        let variable = domain.unknown(Unknown::Variable(self.variable), self.vt.bits());
        match self.source {
            Source::Register | Source::Low(_) | Source::Memory(..) => variable,
            Source::Code => machine.code_address(domain, Unknown::Variable(self.variable)),
            Source::Constant(view) => view.operand(domain, &variable),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Leaf(Leaf),
    Number(i64),
    Op(Op),
    Compare(CondCode),
    /// `sext_inreg` from so many bits.
    SignExtend(u32),
    /// Its value is where execution goes on.
    Branch,
    /// Its value is what is stored, in so many bits, at the address that the variable names.
    Store {
        bits: u32,
        variable: u8,
        mode: ModeId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub head: Head,
    pub vt: Vt,
    pub operands: Vec<Shape>,
}

impl From<Leaf> for Shape {
    fn from(leaf: Leaf) -> Self {
        Self { head: Head::Leaf(leaf), vt: leaf.vt, operands: Vec::new() }
    }
}

impl Shape {
    pub fn number(vt: Vt, number: i64) -> Self {
        Self { head: Head::Number(ops::sign_extend(number, vt.bits())), vt, operands: Vec::new() }
    }

    /// It has the type of its last operand.
    pub fn new(head: Head, operands: &[&Self]) -> Self {
        Self { head, vt: operands[operands.len() - 1].vt, operands: operands.iter().map(|&it| it.clone()).collect() }
    }

    pub fn op(op: Op, operands: &[&Self]) -> Self {
        Self::new(Head::Op(op), operands)
    }

    pub fn with(&self, op: Op, number: i64) -> Self {
        Self::op(op, &[self, &Self::number(self.vt, number)])
    }

    pub fn leaf(&self) -> Option<Leaf> {
        if let Head::Leaf(leaf) = self.head { Some(leaf) } else { None }
    }

    /// Itself and all below it, in the order in which they are written.
    pub fn nodes(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.operands.iter().flat_map(Self::nodes)).collect()
    }

    pub fn leaves(&self) -> impl Iterator<Item = Leaf> {
        self.nodes().into_iter().filter_map(Self::leaf)
    }

    pub fn change(&mut self, change: &impl Fn(&mut Self)) {
        change(self);
        self.operands.iter_mut().for_each(|operand| operand.change(change));
    }

    /// Its value, and whether it promises nothing for these inputs.
    pub fn evaluate<D: Domain>(&self, machine: &Machine<'_>, domain: &D) -> (D::Value, D::Value) {
        let (values, undefined): (Vec<_>, Vec<_>) = self.operands.iter().map(|it| it.evaluate(machine, domain)).unzip();
        let (values, bits): (Vec<_>, _) = (values.iter().collect(), self.vt.bits());
        let is_true = |value| domain.compare_with(CondCode::Ne, value, 0);
        let mut own = None;
        let value = match self.head {
            Head::Leaf(leaf) => {
                let passed = leaf.passed(machine, domain);
                match leaf.source {
                    Source::Register | Source::Code => passed,
                    Source::Low(part) | Source::Memory(part, _) => {
                        domain.extend(&passed, part.bits, bits, part.is_signed)
                    }
                    Source::Constant(view) => {
                        let (constant, is_left_out) = view.constant(domain, &passed);
                        own = Some(is_left_out);
                        constant
                    }
                }
            }
            Head::Number(number) => domain.number(bits, number),
            Head::Op(Op::Select) => domain.select(&is_true(values[0]), values[1], values[2]),
            Head::Op(Op::ZeroExtend | Op::AnyExtend | Op::Truncate | Op::Bitcast) => {
                domain.resize(values[0], bits, false)
            }
            Head::Op(Op::SignExtend) => domain.resize(values[0], bits, true),
            Head::Op(op) if self.vt.is_float() || self.operands[0].vt.is_float() => {
                self.float(domain, op, None, &values)
            }
            Head::Op(op) => {
                own = undefined_for(domain, op, &values);
                let total =
                    [(Op::CtlzZeroUndef, Op::Ctlz), (Op::CttzZeroUndef, Op::Cttz)].into_iter().find(|it| it.0 == op);
                domain.apply(Operation::Int(total.map_or(op, |it| it.1)), bits, &values)
            }
            Head::Compare(code) if self.operands[0].vt.is_float() => self.float(domain, Op::SetCc, Some(code), &values),
            Head::Compare(code) => domain.resize(&domain.compare(code, values[0], values[1]), bits, false),
            Head::SignExtend(from) => domain.extend(values[0], from, bits, true),
            Head::Branch => domain.select(
                &is_true(values[0]),
                &machine.code_address(domain, Unknown::Label),
                &machine.next_pc(domain),
            ),
            Head::Store { bits, .. } => domain.resize(values[0], bits, false),
        };
        let undefined = undefined.into_iter().chain(own).reduce(|any, one| domain.int(Op::Or, &any, &one));
        (value, undefined.unwrap_or_else(|| domain.number(1, 0)))
    }

    fn float<D: Domain>(&self, domain: &D, op: Op, condition: Option<CondCode>, values: &[&D::Value]) -> D::Value {
        let to = if condition.is_some() { Vt::I1 } else { self.vt };
        // C's conversions to an integer drop the fraction.
        let mode = domain.number(ROUNDING_BITS, if to.is_int() { 0 } else { NEAREST_EVEN });
        let operands: Vec<_> = values.iter().copied().chain([&mode]).collect();
        // What a conversion leaves undefined may as well saturate.
        let saturating = [(Op::FpToSint, Op::FpToSintSat), (Op::FpToUint, Op::FpToUintSat)];
        let op = saturating.into_iter().find(|pair| pair.0 == op).map_or(op, |pair| pair.1);
        let operation = Operation::Float(FloatOp { op, from: self.operands[0].vt, to, condition });
        domain.resize(&domain.apply(operation, to.bits(), &operands), self.vt.bits(), false)
    }
}

fn undefined_for<D: Domain>(domain: &D, op: Op, values: &[&D::Value]) -> Option<D::Value> {
    let (last, bits) = (values[values.len() - 1], domain.bits(values[0]));
    let equals = |value, number| domain.compare_with(CondCode::Eq, value, number);
    Some(match op {
        Op::CtlzZeroUndef | Op::CttzZeroUndef | Op::UDiv | Op::URem => equals(last, 0),
        Op::SDiv | Op::SRem => {
            let overflows = domain.int(Op::And, &equals(values[0], -1 << (bits - 1)), &equals(last, -1));
            domain.int(Op::Or, &equals(last, 0), &overflows)
        }
        Op::Shl | Op::Srl | Op::Sra => domain.compare_with(CondCode::Uge, last, bits.into()),
        _ => return None,
    })
}
