//! Writes a shape as IR that should become that shape again.
//!
//! A trial is a function of a *row* of 8-byte fields: its result, the cell that it loads or stores, and its inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};

use ops::{CondCode, Extension, Op, Vt};

use super::shapes::{Node, Shape};
use crate::differential::Ty;

pub(super) const RESULT: usize = 0;
pub(super) const CELL: usize = 1;
pub(super) const FIRST_INPUT: usize = 2;
pub(super) const FIELD_BYTES: usize = 8;

/// How IR says an operation.
#[derive(Clone, Copy)]
enum Form {
    Instruction(&'static str),
    Cast(&'static str),
    /// With what follows the operands.
    Intrinsic(&'static str, &'static str),
    Overflow(&'static str),
    /// [`Speller::special`] knows.
    Special,
}

fn form(op: Op) -> Option<Form> {
    use Form::{Cast, Instruction, Intrinsic, Overflow, Special};
    let plain = |name| Intrinsic(name, "");
    Some(match op {
        Op::Srl => Instruction("lshr"),
        Op::Sra => Instruction("ashr"),
        Op::Add | Op::Sub | Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem => Instruction(op.name()),
        Op::And | Op::Or | Op::Xor | Op::Shl => Instruction(op.name()),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg => Instruction(op.name()),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Fshl | Op::Fshr => plain(op.name()),
        Op::Ctpop | Op::Bswap | Op::BitReverse | Op::Fma | Op::FAbs => plain(op.name()),
        Op::FSqrt | Op::FCopySign | Op::FMinNum | Op::FMaxNum | Op::FMinimum | Op::FMaximum => plain(&op.name()[1..]),
        Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint | Op::FNearbyInt => plain(&op.name()[1..]),
        Op::FRound | Op::FRoundEven | Op::FMinimumNum | Op::FMaximumNum => plain(&op.name()[1..]),
        Op::SAddSat => plain("sadd.sat"),
        Op::UAddSat => plain("uadd.sat"),
        Op::SSubSat => plain("ssub.sat"),
        Op::USubSat => plain("usub.sat"),
        Op::Abs | Op::Ctlz | Op::Cttz => Intrinsic(op.name(), ", i1 false"),
        Op::CtlzZeroUndef | Op::CttzZeroUndef => Intrinsic(&op.name()[..4], ", i1 true"),
        Op::SAddO | Op::UAddO | Op::SSubO | Op::USubO | Op::SMulO | Op::UMulO => Overflow(&op.name()[..4]),
        Op::Truncate => Cast("trunc"),
        Op::ZeroExtend => Cast("zext"),
        Op::SignExtend => Cast("sext"),
        Op::Bitcast => Cast("bitcast"),
        Op::FpExtend => Cast("fpext"),
        Op::FpRound => Cast("fptrunc"),
        Op::FpToSint => Cast("fptosi"),
        Op::FpToUint => Cast("fptoui"),
        Op::SintToFp => Cast("sitofp"),
        Op::UintToFp => Cast("uitofp"),
        Op::Constant | Op::ConstantFp | Op::MulHs | Op::MulHu | Op::Rotl | Op::Rotr | Op::SignExtendInReg => Special,
        Op::SetCc | Op::Select | Op::Load | Op::Store | Op::BrCond => Special,
        _ => return None,
    })
}

pub(super) fn has_operation(op: Op) -> bool {
    form(op).is_some()
}

pub(super) fn has_type(vt: Vt) -> bool {
    vt.is_scalar_int() && vt.bits() <= 64 || [Vt::F32, Vt::F64].contains(&vt)
}

/// What a shape leaves open.
pub(super) struct Choices<'c> {
    /// Gives the constant for a slot and a type, and knows whether it is the amount of a shift.
    pub constant: &'c mut dyn FnMut(u8, Vt, bool) -> Option<i64>,
    /// A shift by half its width that each input goes through, so that some of its bits are known.
    pub shift: Option<&'static str>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Spelled {
    /// From the row to the inputs.
    pub loads: String,
    /// What the pattern is to match.
    pub subject: String,
    /// From there to the return.
    pub end: String,
    /// The body of a function that prepares a row, so that every address leads to its cell.
    pub aim: String,
    pub declarations: BTreeSet<String>,
    pub inputs: Vec<Vt>,
    /// The input that `aim` sets.
    pub base: Option<usize>,
    pub constants: Vec<i64>,
    /// The field that tells the outcome, and its type.
    pub shown: (usize, Vt),
}

impl Spelled {
    pub fn identity(vt: Vt) -> Self {
        let loads = format!("{}%a = load {}, ptr %a.at\n", field("%a", FIRST_INPUT), Ty(vt));
        Self { loads, end: format!("ret {} %a\n", Ty(vt)), inputs: vec![vt], shown: (RESULT, vt), ..Self::default() }
    }
}

/// A value of the IR, which prints with its type.
#[derive(Clone)]
struct Named {
    vt: Vt,
    name: String,
}

impl Display for Named {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", Ty(self.vt), self.name)
    }
}

pub(super) fn input_name(position: usize) -> String {
    format!("%{}", char::from(b'a' + position as u8 % 26).to_string().repeat(1 + position / 26))
}

fn field(name: &str, position: usize) -> String {
    format!("{name}.at = getelementptr i8, ptr %row, i16 {}\n", position * FIELD_BYTES)
}

struct Speller<'s, 'c> {
    shape: &'s Shape,
    pointer: Vt,
    choices: Choices<'c>,
    values: BTreeMap<u8, Named>,
    names: usize,
    out: Spelled,
}

/// Nothing if IR cannot say it after all.
pub(super) fn spell(shape: &Shape, pointer: Vt, choices: Choices<'_>) -> Option<Spelled> {
    let mut speller = Speller { shape, pointer, choices, values: BTreeMap::new(), names: 0, out: Spelled::default() };
    speller.root()?;
    Some(speller.out)
}

impl Speller<'_, '_> {
    fn root(&mut self) -> Option<()> {
        let (root, vt) = (self.shape.node(0), self.shape.vt);
        (self.out.shown, self.out.end) = match root.op? {
            Op::Store => {
                let memory = Some(root.memory.memory).filter(|&it| it != Vt::NONE).unwrap_or(vt);
                // Only arithmetic in the narrow type leaves the upper bits of a load open.
                let value =
                    self.value(*root.operands.first()?, if self.shape.loads_loosely() { memory } else { vt })?;
                let value = self.cast("trunc", value, memory);
                let address = self.address(*root.operands.get(1)?)?;
                _ = writeln!(self.out.subject, "store {value}, ptr {address}");
                ((CELL, Vt::I64), "ret void\n".into())
            }
            Op::BrCond => {
                let truth = self.truth(*root.operands.first()?)?;
                _ = writeln!(self.out.subject, "br {truth}, label %yes, label %no");
                // The store keeps the branch from becoming a select.
                ((RESULT, Vt::I8), "yes:\nstore volatile i8 0, ptr %row\nret i8 1\nno:\nret i8 0\n".into())
            }
            // It is returned, since a store could take it in.
            _ => ((RESULT, vt), format!("ret {}\n", self.value(0, vt)?)),
        };
        Some(())
    }

    fn emit(&mut self, vt: Vt, instruction: impl Display) -> Named {
        self.names += 1;
        let name = format!("%t{}", self.names);
        _ = writeln!(self.out.subject, "{name} = {instruction}");
        Named { vt, name }
    }

    fn cast(&mut self, cast: &str, value: Named, vt: Vt) -> Named {
        if value.vt == vt { value } else { self.emit(vt, format_args!("{cast} {value} to {}", Ty(vt))) }
    }

    fn input(&mut self, vt: Vt) -> Named {
        let (name, position) = (input_name(self.out.inputs.len()), FIRST_INPUT + self.out.inputs.len());
        self.out.inputs.push(vt);
        // Frozen, it cannot merge with an extension.
        let (address, ty) = (field(&name, position), Ty(vt));
        _ = writeln!(
            self.out.loads,
            "{address}{name}.in = load volatile {ty}, ptr {name}.at\n{name} = freeze {ty} {name}.in"
        );
        Named { vt, name }
    }

    /// `implied`, unless the shape says otherwise.
    fn type_of(&self, node: &Node, implied: Vt) -> Vt {
        let is_narrowed = self.shape.loads_loosely() && implied == self.shape.node(0).memory.memory;
        if node.vt == Vt::NONE || is_narrowed { implied } else { node.vt }
    }

    fn value(&mut self, slot: u8, implied: Vt) -> Option<Named> {
        let slot = self.shape.node(slot).twin.unwrap_or(slot);
        if let Some(known) = self.values.get(&slot) {
            return Some(known.clone());
        }
        let node = self.shape.node(slot);
        let vt = self.type_of(node, implied);
        let value = match (node.op, self.choices.shift) {
            (None, Some(shift)) if vt.is_int() => {
                let input = self.input(vt);
                self.emit(vt, format_args!("{shift} {input}, {}", vt.bits() / 2 + 1))
            }
            (None, _) => self.input(vt),
            (Some(op), _) if op.is_test() => {
                let truth = self.truth(slot)?;
                self.cast("zext", truth, vt)
            }
            (Some(Op::Constant | Op::ConstantFp), _) => self.constant(slot, vt)?,
            (Some(op), _) => self.operation(op, node, vt)?,
        };
        self.values.insert(slot, value.clone());
        Some(value)
    }

    fn constant(&mut self, slot: u8, vt: Vt) -> Option<Named> {
        let number = (self.choices.constant)(slot, vt, self.shape.is_amount(slot))?;
        self.out.constants.push(number);
        Some(self.cast("bitcast", Named { vt: vt.as_int(), name: number.to_string() }, vt))
    }

    /// The operands of a node, which all have one type.
    fn operands(&mut self, slots: &[u8], implied: Vt) -> Option<Vec<Named>> {
        let stated = slots.iter().map(|&slot| self.type_of(self.shape.node(slot), implied)).find(|&vt| vt != implied);
        let values: Vec<_> =
            slots.iter().map(|&slot| self.value(slot, stated.unwrap_or(implied))).collect::<Option<_>>()?;
        values.iter().all(|value| value.vt == values[0].vt).then_some(values)
    }

    fn call(&mut self, name: &str, result: &str, operands: &[Named], rest: &str) -> String {
        let vt = operands[0].vt;
        let name =
            format!("{result} @llvm.{}.{}{}", name.to_lowercase(), if vt.is_float() { 'f' } else { 'i' }, vt.bits());
        let types = vec![Ty(vt).to_string(); operands.len()].join(", ");
        self.out.declarations.insert(format!("declare {name}({types}{})\n", if rest.is_empty() { "" } else { ", i1" }));
        format!("call {name}({}{rest})", operands.iter().map(Named::to_string).collect::<Vec<_>>().join(", "))
    }

    fn operation(&mut self, op: Op, node: &Node, vt: Vt) -> Option<Named> {
        let text = match form(op)? {
            Form::Instruction(name) => {
                let names: Vec<_> = self.operands(&node.operands, vt)?.into_iter().map(|value| value.name).collect();
                format!("{} {} {}", name.to_lowercase(), Ty(vt), names.join(", "))
            }
            Form::Cast(name) => {
                let operand = self.value(*node.operands.first()?, self.pointer)?;
                return Some(self.cast(name, operand, vt));
            }
            Form::Intrinsic(name, rest) => {
                let operands = self.operands(&node.operands, vt).filter(|all| all.iter().all(|it| it.vt == vt))?;
                self.call(name, &Ty(vt).to_string(), &operands, rest)
            }
            Form::Overflow(_) | Form::Special => return self.special(op, node, vt),
        };
        Some(self.emit(vt, text))
    }

    fn special(&mut self, op: Op, node: &Node, vt: Vt) -> Option<Named> {
        let (&first, rest) = node.operands.split_first()?;
        Some(match op {
            Op::Select => {
                let (truth, arms) = (self.truth(first)?, self.operands(rest, vt)?);
                self.emit(vt, format_args!("select {truth}, {}, {}", arms.first()?, arms.get(1)?))
            }
            Op::Load => {
                let (address, test) = (self.address(first)?, node.memory);
                let memory = if test.memory == Vt::NONE { vt } else { test.memory };
                let loaded = self.emit(memory, format_args!("load {}, ptr {address}", Ty(memory)));
                let is_signed = test.extensions != 0 && test.extensions >> Extension::Zero as u8 & 1 == 0;
                self.cast(
                    if vt.is_float() {
                        "fpext"
                    } else if is_signed {
                        "sext"
                    } else {
                        "zext"
                    },
                    loaded,
                    vt,
                )
            }
            Op::SignExtendInReg => {
                let operand = self.value(first, vt)?;
                let narrow = self.cast("trunc", operand, Vt::int(node.attribute.clamp(1, vt.bits())));
                self.cast("sext", narrow, vt)
            }
            Op::Rotl | Op::Rotr => {
                let mut operands = self.operands(&node.operands, vt)?;
                operands.insert(0, operands[0].clone());
                let call = self.call(if op == Op::Rotl { "fshl" } else { "fshr" }, &Ty(vt).to_string(), &operands, "");
                self.emit(vt, call)
            }
            _ => {
                let (wide, extension) = (Vt::int(2 * vt.bits()), if op == Op::MulHs { "sext" } else { "zext" });
                let operands: [Named; 2] = self.operands(&node.operands, vt)?.try_into().ok()?;
                let [left, right] = operands.map(|operand| self.cast(extension, operand, wide));
                let product = self.emit(wide, format_args!("mul {left}, {}", right.name));
                let upper = self.emit(wide, format_args!("lshr {product}, {}", vt.bits()));
                self.cast("trunc", upper, vt)
            }
        })
    }

    /// A node as an `i1`.
    fn truth(&mut self, slot: u8) -> Option<Named> {
        let node = self.shape.node(slot);
        let Some(op) = node.op.filter(|op| op.is_test()) else {
            let value = self.value(slot, self.pointer)?;
            return Some(self.cast("trunc", value, Vt::I1));
        };
        let operands = self.operands(&node.operands, self.pointer)?;
        let [left, right] = &operands[..] else { return None };
        if let Some(Form::Overflow(name)) = form(op) {
            let pair = format!("{{{}, i1}}", Ty(left.vt));
            let call = self.call(&format!("{name}.with.overflow"), &pair, &operands, "");
            let both = self.emit(left.vt, call);
            return Some(self.emit(Vt::I1, format_args!("extractvalue {pair} {}, 1", both.name)));
        }
        let test = comparison(CondCode::from_number(node.attribute)?, left.vt)?;
        Some(self.emit(Vt::I1, format_args!("{test} {left}, {}", right.name)))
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

    /// A pointer that `aim` makes lead to the cell, by moving its base as far as it is off.
    fn address(&mut self, slot: u8) -> Option<String> {
        let slot = self.shape.node(slot).twin.unwrap_or(slot);
        let (name, integer) = (format!("%p{slot}"), Ty(self.pointer));
        if self.values.contains_key(&slot) {
            return self.out.subject.contains(&format!("{name} =")).then_some(name);
        }
        let (base, position) = (self.base(slot).filter(|_| self.out.aim.is_empty())?, self.out.inputs.len());
        let input = self.input(self.pointer);
        self.values.insert(base, input.clone());
        let address = self.value(slot, self.pointer)?;
        self.out.base = Some(position);
        self.out.aim = format!(
            "{}{}{}%cell = ptrtoint ptr %cell.at to {integer}\n%off = sub {integer} %cell, {}\n\
             %moved = add {input}, %off\nstore {integer} %moved, ptr {}.at\nret void\n",
            self.out.loads,
            self.out.subject,
            field("%cell", CELL),
            address.name,
            input.name
        );
        _ = writeln!(self.out.subject, "{name} = inttoptr {address} to ptr");
        Some(name)
    }
}

fn comparison(code: CondCode, vt: Vt) -> Option<String> {
    let name = code.name()["SET".len()..].to_lowercase();
    Some(match code {
        _ if vt.is_int() && !CondCode::INTEGER.contains(&code) => return None,
        _ if vt.is_int() => format!("icmp {}{name}", if code.is_signed() { "s" } else { "" }),
        CondCode::Ord => "fcmp ord".into(),
        CondCode::Uno => "fcmp uno".into(),
        _ if code.is_signed() || code.is_equality() => return None,
        _ => format!("fcmp {name}"),
    })
}
