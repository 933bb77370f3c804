//! What each instruction that has to do with masks becomes.
//!
//! New instructions are appended to the body, outside its blocks, and the edits say where they go. No block is added,
//! so no PHI changes.

use base::Wide;
use ir::{
    Body, Callee, Cast, Inst, Instruction, Intrinsic, Module, Opcode, Operand, Position, Traits, Type, Value,
    float_from_double,
};
use ops::{Flags, Op};

pub(super) enum Change {
    /// This instruction takes its place and its name.
    Replace(Inst),
    /// It stays, with other operands at these indices, which ascend.
    SetOperands(Vec<(usize, Operand)>),
}

pub(super) struct Edit {
    pub inst: Inst,
    pub before: Vec<Inst>,
    pub change: Change,
}

pub(super) struct Rewriter<'a, 'm> {
    pub module: &'m Module<'m>,
    pub body: &'a mut Body<'m>,
    /// Whether the name of an intrinsic cannot be used.
    pub is_taken: &'a dyn Fn(&str) -> bool,
    /// The new instructions before the one at hand.
    pub before: Vec<Inst>,
    /// The new instructions at the start of the function.
    pub slots: Vec<Inst>,
}

impl<'a, 'm> Rewriter<'a, 'm> {
    /// What goes at the start of the function, and the edits in order.
    pub fn run(
        module: &'m Module<'m>,
        body: &'a mut Body<'m>,
        is_taken: &'a dyn Fn(&str) -> bool,
    ) -> (Vec<Inst>, Vec<Edit>) {
        let insts = body.instructions.ids();
        let mut rewriter = Self { module, body, is_taken, before: Vec::new(), slots: Vec::new() };
        let edits = insts.filter_map(|inst| {
            let change = rewriter.change(inst)?;
            Some(Edit { inst, before: std::mem::take(&mut rewriter.before), change })
        });
        let edits = edits.collect();
        (rewriter.slots, edits)
    }

    /// A new instruction that has no place yet.
    pub fn make(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Inst {
        self.body.append(opcode, Flags::NONE, ty, operands, Position::NONE)
    }

    /// Puts a new instruction before the one at hand.
    pub fn place(&mut self, inst: Inst) -> Operand {
        self.before.push(inst);
        Operand::new(self.body.instructions[inst].ty, Value::Local(inst))
    }

    pub fn emit(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Operand {
        let inst = self.make(opcode, ty, operands);
        self.place(inst)
    }

    pub fn select(&mut self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand {
        self.emit(Opcode::Select, chosen.ty, &[condition, chosen, otherwise])
    }

    /// An integer in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Operand {
        self.body.interner(self.module).uniform(ty, &Wide::from_i64(ty.bits(), value))
    }

    fn change(&mut self, inst: Inst) -> Option<Change> {
        let Instruction { opcode, flags, ty, .. } = self.body.instructions[inst];
        let mask = self.body.mask(inst);
        let has_lanes = mask.is_some_and(|mask| mask.ty.is_vector());
        Some(match (opcode, mask, self.body.operands(inst)) {
            (Opcode::Unmask, Some(mask), &[value, fill]) if fill.value != Value::Undef => {
                Change::Replace(self.make(Opcode::Select, ty, &[mask, value, fill]))
            }
            (Opcode::ApplyMask | Opcode::Unmask, _, &[value, _]) => Change::Replace(self.copy(value)),
            (Opcode::Load(memory) | Opcode::Store(memory), _, &[.., address])
                if mask.is_some() || address.ty.is_vector() =>
            {
                self.access(inst, memory, mask)
            }
            (Opcode::Arithmetic(op), Some(mask), &[_, divisor]) if !op.is_pure() => {
                let one = self.int(ty, 1);
                Change::SetOperands(vec![(1, self.select(mask, divisor, one))])
            }
            (Opcode::ExtractElement | Opcode::Shuffle, ..) if has_lanes => self.freeze_masked_operands(inst),
            (Opcode::Call(call), Some(mask), _) if self.body.calls[call].traits.has(Traits::CONSTRAINED) => {
                self.constrained(inst, mask)
            }
            (Opcode::Call(call), Some(mask), operands @ &[.., vector]) if has_lanes => {
                let Callee::Intrinsic(Intrinsic::Reduce(join), _) = self.body.calls[call].callee else { return None };
                let last = operands.len() - 1;
                let identity =
                    self.body.interner(self.module).uniform(vector.ty, &identity(join, flags, vector.ty.element()));
                Change::SetOperands(vec![(last, self.select(mask, vector, identity))])
            }
            _ => return None,
        })
    }

    /// The inactive lanes of a masked value may be poison, and must be no worse than `undef` once they can be seen.
    fn copy(&mut self, value: Operand) -> Inst {
        let freezes = self.body.is_masked(value) || value.ty.is_compound();
        let opcode = if freezes { Opcode::Arithmetic(Op::Freeze) } else { Opcode::Cast(Cast::Plain(Op::Bitcast)) };
        self.make(opcode, value.ty, &[value])
    }

    fn freeze_masked_operands(&mut self, inst: Inst) -> Change {
        let operands = self.body.operands(inst).iter().copied().enumerate();
        let mut masked: Vec<_> = operands.filter(|&(_, operand)| self.body.is_masked(operand)).collect();
        for (_, operand) in &mut masked {
            *operand = self.emit(Opcode::Arithmetic(Op::Freeze), operand.ty, &[*operand]);
        }
        Change::SetOperands(masked)
    }

    /// Inactive lanes get operands that raise no exception: a quiet NaN, or zero beside integers.
    fn constrained(&mut self, inst: Inst, mask: Operand) -> Change {
        let gives_integers = self.body.instructions[inst].ty.is_int();
        let arguments = self.body.operands(inst).iter().copied().enumerate().skip(1);
        let mut arguments: Vec<_> = arguments.filter(|(_, it)| it.ty.is_vector() || !mask.ty.is_vector()).collect();
        for (_, argument) in &mut arguments {
            let ty = argument.ty;
            let calm = if ty.is_int() || gives_integers {
                ir::pool::zero(ty)
            } else {
                self.body.interner(self.module).uniform(ty, &float(ty.element(), f64::NAN))
            };
            *argument = self.select(mask, *argument, calm);
        }
        Change::SetOperands(arguments)
    }
}

/// The element that changes nothing in a reduction.
fn identity(join: Op, flags: Flags, ty: Type) -> Wide {
    if let Some(number) = join.float_identity(flags) {
        return float(ty, number);
    }
    let integer = |value| Wide::from_i64(ty.bits(), value);
    match join {
        Op::SMax => integer(1).shifted_left(ty.bits() - 1),
        Op::SMin => integer(1).shifted_left(ty.bits() - 1).not(),
        Op::And | Op::UMin => integer(-1),
        _ => integer((join == Op::Mul).into()),
    }
}

fn float(ty: Type, number: f64) -> Wide {
    Wide::from_u128(ty.bits(), float_from_double(ty, number.to_bits()).unwrap_or(0))
}
