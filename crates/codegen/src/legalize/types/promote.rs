//! Integers that are held in wider ones.

use ops::{Access, CondCode, Extension, Flags, Op, Vt, low_mask};

use crate::dag::{Emit, Payload, Value};
use crate::legalize::branches::Comparison;
use crate::legalize::{Legalizer, Values, expand};

/// What the bits above the operands of `op` must be for the low bits of its result to be right.
fn extension_for(op: Op) -> Option<Extension> {
    use Op::*;
    match op {
        Add | Sub | Mul | And | Or | Xor | Freeze | CttzZeroUndef => Some(Extension::Any),
        UDiv | URem | UMin | UMax | USubSat | Ctpop => Some(Extension::Zero),
        SDiv | SRem | SMin | SMax | Abs => Some(Extension::Sign),
        _ => None,
    }
}

impl Legalizer<'_, '_> {
    /// The carrier of a promoted value, with the bits above it as asked. Any other value is its own.
    pub(in crate::legalize) fn extended(&mut self, value: Value, extension: Extension) -> Value {
        let (bits, carrier) = (self.dag.vt(value).bits(), self.carrier(value));
        match extension {
            _ if self.dag.vt(carrier).bits() == bits => carrier,
            Extension::Sign if bits == 1 => self.negate(carrier),
            Extension::Sign => self.sign_extend_in_reg(carrier, bits),
            Extension::Zero if bits > 1 => self.low_bits(carrier, bits),
            _ => carrier,
        }
    }

    /// Clears all but the low `bits`.
    pub(in crate::legalize) fn low_bits(&mut self, value: Value, bits: u32) -> Value {
        let mask = self.ones(self.dag.vt(value), bits);
        self.binary(Op::And, value, mask)
    }

    /// The constant whose low `bits` are set.
    pub(in crate::legalize) fn ones(&mut self, vt: Vt, bits: u32) -> Value {
        if vt.bits() <= 64 {
            return self.int(vt, low_mask(bits) as i64);
        }
        let words: Vec<i64> = (0..bits.div_ceil(64)).map(|word| low_mask(bits - word * 64) as i64).collect();
        self.dag.wide_constant(vt, &words)
    }

    /// The value of type `vt` in the low bits of `wide`.
    fn narrowed(&mut self, vt: Vt, wide: Value) -> Value {
        let wide = if vt == Vt::I1 { self.with(Op::And, wide, 1) } else { wide };
        self.held(vt, wide)
    }

    pub(super) fn promote(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let (vt, wide) = (node.vt, self.promoted_type(node.vt));
        let result = match (node.op, &operands[..]) {
            (Op::SetCc, &[left, right]) if !self.is_legal(self.dag.vt(left)) => {
                let truth = self.promoted_comparison(Comparison { code: node.condition(), left, right });
                return Some(self.resize(truth, vt, Extension::Zero));
            }
            (op, &[left, right]) if op.is_test() && !self.is_legal(self.dag.vt(left)) => {
                return self.promoted_overflow(value, left, right);
            }
            (op, _) if op.is_test() => self.remake(value, wide, None),
            (Op::And | Op::Or | Op::Xor, &[left, right]) => {
                let operands = self.logic_operands(vt, left, right);
                self.op(node.op, wide, &operands)
            }
            (Op::Select, &[condition, chosen, otherwise]) => {
                let operands = [condition, self.carrier(chosen), self.carrier(otherwise)];
                self.remake(value, wide, Some(&operands))
            }
            (Op::Load, &[address]) => self.promoted_load(value, address),
            (Op::Store, &[stored, address]) => {
                return Some(self.promoted_store(stored, address, self.dag.access(value)));
            }
            (Op::ZeroExtend, &[input]) => self.resized(input, wide, Extension::Zero, node.flags),
            (Op::SignExtend, &[input]) => self.resized(input, wide, Extension::Sign, node.flags),
            (Op::AnyExtend, &[input]) => self.resized(input, wide, Extension::Any, node.flags),
            _ => {
                let result = self.promoted_result(value, &operands, wide)?;
                return Some(self.narrowed(vt, result));
            }
        };
        Some(self.held(vt, result))
    }

    /// A constant is extended with zeros where that leaves more known about the result.
    fn logic_operands(&mut self, vt: Vt, left: Value, right: Value) -> [Value; 2] {
        let extension = if self.dag.signed(right).is_some_and(|bits| bits != -1) && vt.bits() < 32 {
            Extension::Zero
        } else {
            Extension::Any
        };
        [self.carrier(left), self.extended(right, extension)]
    }

    fn resized(&mut self, input: Value, wide: Vt, mut extension: Extension, flags: Flags) -> Value {
        let (bits, carrier) = (self.dag.vt(input).bits(), self.carrier(input));
        if flags.has(Flags::NON_NEGATIVE)
            && !self.dag.fits_unsigned(carrier, bits)
            && self.dag.fits_signed(carrier, bits)
        {
            extension = Extension::Sign;
        }
        let is_narrower = self.dag.vt(carrier) < wide && self.is_legal(wide);
        if extension == Extension::Sign && is_narrower && !self.dag.fits_signed(carrier, bits) && bits > 1 {
            let widened = self.resize(carrier, wide, Extension::Any);
            return self.sign_extend_in_reg(widened, bits);
        }
        let extended = self.extended(input, extension);
        self.resize(extended, wide, extension)
    }

    /// The result in the low bits of `wide`.
    fn promoted_result(&mut self, value: Value, operands: &[Value], wide: Vt) -> Option<Value> {
        let node = self.dag[value];
        let spare = i64::from(wide.bits().saturating_sub(node.vt.bits()));
        Some(match (node.op, operands) {
            (op, _) if let Some(extension) = extension_for(op) => {
                let operands: Values = operands.iter().map(|&operand| self.extended(operand, extension)).collect();
                self.op(op, wide, &operands)
            }
            (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) => {
                let extension = match node.op {
                    Op::Shl => Extension::Any,
                    Op::Srl => Extension::Zero,
                    _ => Extension::Sign,
                };
                let operands = [self.extended(shifted, extension), self.extended(amount, Extension::Zero)];
                self.op(node.op, wide, &operands)
            }
            (Op::Truncate, &[input]) => {
                let carrier = self.carrier(input);
                self.resize(carrier, wide, Extension::Any)
            }
            (Op::SignExtendInReg | Op::AssertZext | Op::AssertSext, &[input]) => {
                let carrier = self.carrier(input);
                if node.op == Op::SignExtendInReg { self.remake(value, wide, Some(&[carrier])) } else { carrier }
            }
            (Op::Ctlz | Op::CtlzZeroUndef, &[input]) => {
                let input = self.extended(input, Extension::Zero);
                let count = self.unary(node.op, input);
                self.with(Op::Sub, count, spare)
            }
            (Op::Cttz, &[input]) => {
                let (input, below) = (self.carrier(input), self.ones(wide, node.vt.bits()));
                let above = self.not(below);
                let stopped = self.binary(Op::Or, input, above);
                self.unary(Op::CttzZeroUndef, stopped)
            }
            (Op::Bswap | Op::BitReverse, &[input]) => {
                let input = self.carrier(input);
                let turned = self.unary(node.op, input);
                self.with(Op::Srl, turned, spare)
            }
            (Op::SintToFp | Op::UintToFp, &[input]) => {
                let input =
                    self.extended(input, if node.op == Op::SintToFp { Extension::Sign } else { Extension::Zero });
                let op = if self.is_legal(self.dag.vt(input)) { Op::SintToFp } else { node.op };
                self.op(op, wide, &[input])
            }
            (Op::FpToSint | Op::FpToUint, &[input]) => self.op(Op::FpToSint, wide, &[input]),
            (Op::Bitcast, &[input]) => {
                let moved = expand::through_memory(self, input, node.vt);
                self.carrier(moved)
            }
            (op, _)
                if op.accesses_memory()
                    || matches!(op, Op::Target | Op::TargetEffect | Op::Prefetch | Op::WriteRegister) =>
            {
                let extension = match op {
                    Op::AtomicMin | Op::AtomicMax => Extension::Sign,
                    Op::AtomicUMin | Op::AtomicUMax => Extension::Zero,
                    _ => Extension::Any,
                };
                let operands: Values = operands.iter().map(|&operand| self.extended(operand, extension)).collect();
                self.remake(value, wide, Some(&operands))
            }
            _ => {
                let expanded = expand::for_any_type(self, value)?;
                self.carrier(expanded)
            }
        })
    }

    pub(in crate::legalize) fn promoted_comparison(&mut self, Comparison { code, left, right }: Comparison) -> Value {
        let bits = self.dag.vt(left).bits();
        let carriers = [self.carrier(left), self.carrier(right)];
        let count = |fits: &dyn Fn(Value) -> bool| {
            carriers.iter().filter(|&&it| !self.dag.is_constant(it) && !fits(it)).count()
        };
        let unsigned_work = count(&|it| self.dag.fits_unsigned(it, bits));
        // Extending with the sign keeps the unsigned order too.
        let prefers_sign = bits > 1
            && unsigned_work > 0
            && count(&|it| self.dag.fits_signed(it, bits)) < unsigned_work + usize::from(bits >= 32);
        let extension = if code.is_signed() || prefers_sign { Extension::Sign } else { Extension::Zero };
        let (left, right) = (self.extended(left, extension), self.extended(right, extension));
        self.compare(code, left, right)
    }

    /// It overflows if the exact result does not fit.
    fn promoted_overflow(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        let (op, vt) = (self.dag[value].op, self.dag.vt(left));
        let (exact, extension) = expand::exact_operation(op)?;
        if exact == Op::Mul && self.is_long(vt) {
            // There may be no type twice as wide. With one factor at the top of the next, that overflows just as well.
            let wide = self.promoted_type(vt);
            let [left, right] = [left, right].map(|operand| self.resize(operand, wide, extension));
            let raised = self.with(Op::Shl, left, (wide.bits() - vt.bits()).into());
            return Some(self.op(op, self.dag.vt(value), &[raised, right]));
        }
        let wide = self.promoted_type(Vt::int(if exact == Op::Mul { 2 * vt.bits() } else { vt.bits() + 1 }));
        let [left, right] = [left, right].map(|operand| self.resize(operand, wide, extension));
        let result = self.binary(exact, left, right);
        let narrow = self.resize(result, vt, extension);
        let again = self.resize(narrow, wide, extension);
        Some(self.compare_as(self.dag.vt(value), CondCode::Ne, result, again))
    }

    fn promoted_load(&mut self, value: Value, address: Value) -> Value {
        let (access, wide) = (self.dag.access(value), self.promoted_type(self.dag.vt(value)));
        let is_signed = self.scratch.uses.of(value).is_signed || access.memory.bits() >= 32;
        let extension = match access.extension {
            Extension::Any if is_signed && access.memory.bits().is_multiple_of(8) => Extension::Sign,
            Extension::Any => Extension::Zero,
            stated => stated,
        };
        // A zero-extending load serves as well where nobody minds, and a poor CPU has no other.
        let payload = self.dag.add_access(access.extended(extension));
        let is_free_choice = access.extension == Extension::Any && extension == Extension::Sign;
        let extension = if is_free_choice && !self.would_cover(Op::Load, wide, &[address], payload) {
            Extension::Zero
        } else {
            extension
        };
        let loaded = self.load(
            wide,
            address,
            Access { memory: Vt::int(access.memory.bytes() * 8), ..access.extended(extension) },
        );
        if access.memory == Vt::I1 {
            self.node(Op::AssertZext, wide, &[loaded], Payload::width(1), Flags::NONE)
        } else {
            loaded
        }
    }

    fn promoted_store(&mut self, stored: Value, address: Value, access: Access) -> Value {
        let is_whole = access.memory.bits().is_multiple_of(8);
        let carrier = self.extended(stored, if is_whole { Extension::Any } else { Extension::Zero });
        self.store(carrier, address, Access { memory: Vt::int(access.memory.bytes() * 8), ..access })
    }
}
