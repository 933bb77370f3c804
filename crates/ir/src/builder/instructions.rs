//! Every instruction but calls. Each method has LLVM's operands, in LLVM's order.

use base::Result;
use ops::{CondCode, Flags, Op, Ordering};

use super::function::label;
use super::globals::check_alignment;
use super::{FunctionBuilder, PLACEHOLDER};
use crate::typing::{self, Step, require};
use crate::{Block, Cast, Memory, Opcode, Operand, Type, Update, keywords};

impl FunctionBuilder<'_, '_> {
    /// One of LLVM's binary operators. Other operations are intrinsics.
    pub fn binary(&mut self, op: Op, left: Operand, right: Operand) -> Operand {
        self.arithmetic(op, &[left, right])
    }

    /// `fneg` or `freeze`.
    pub fn unary(&mut self, op: Op, value: Operand) -> Operand {
        self.arithmetic(op, &[value])
    }

    fn arithmetic(&mut self, op: Op, operands: &[Operand]) -> Operand {
        let opcode = Opcode::Arithmetic(op);
        let ty = operands[0].ty;
        self.emit(opcode, operands, |this| {
            let is_unary = matches!(op, Op::FNeg | Op::Freeze);
            let exists = keywords::of_computation(opcode).is_some() && is_unary == (operands.len() == 1);
            require(exists, "no instruction has this operation and so many operands")?;
            typing::same_type(ty, operands[operands.len() - 1].ty)?;
            typing::arithmetic(this.scope(), op, ty).map(|()| ty)
        })
    }

    /// `icmp` or `fcmp`, as the operands' type says.
    pub fn compare(&mut self, code: CondCode, left: Operand, right: Operand) -> Operand {
        let opcode = Opcode::Compare(code);
        self.emit(opcode, &[left, right], |_| {
            typing::same_type(left.ty, right.ty)?;
            let is_fcmp = match (keywords::of_integer_predicate(opcode), keywords::of_float_predicate(opcode)) {
                (Some(_), Some(_)) => left.ty.is_float(),
                (integer, _) => integer.is_none(),
            };
            typing::comparison(left.ty, is_fcmp)
        })
    }

    /// `fcmp true` or `fcmp false`.
    pub fn compare_always(&mut self, truth: bool, left: Operand, right: Operand) -> Operand {
        self.emit(Opcode::Always(truth), &[left, right], |_| {
            typing::same_type(left.ty, right.ty)?;
            typing::comparison(left.ty, true)
        })
    }

    pub fn cast(&mut self, cast: Cast, value: Operand, to: Type) -> Operand {
        self.emit(Opcode::Cast(cast), &[value], |this| {
            this.check_type(to)?;
            typing::cast(this.scope(), cast, value.ty, to).map(|()| to)
        })
    }

    pub fn select(&mut self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand {
        self.emit(Opcode::Select, &[condition, chosen, otherwise], |this| {
            typing::select(this.scope(), condition.ty, chosen.ty, otherwise.ty).map(|()| chosen.ty)
        })
    }

    /// Gives the instruction that made `value` flags such as `nsw` or `nnan`.
    pub fn set_flags(&mut self, value: Operand, flags: Flags) {
        self.step((), |this| {
            let inst = this.inst_of(value)?;
            let draft = &mut this.own.drafts[inst];
            let mut allowed = typing::integer_flags(draft.opcode) | Flags::UNPREDICTABLE;
            let is_fcmp = matches!(draft.opcode, Opcode::Compare(_)) && draft.operands[0].ty.is_float();
            if is_fcmp || draft.opcode.call().is_some() || typing::takes_fast_math(draft.opcode) {
                allowed = allowed
                    | Flags::NO_NANS
                    | Flags::NO_SIGNED_ZEROS
                    | Flags::REASSOCIATE
                    | Flags::CONTRACT
                    | Flags::APPROXIMATE;
            }
            require(allowed.has(flags), "this instruction cannot have these flags").map(|()| draft.flags = flags)
        });
    }

    /// A PHI that [`Self::add_incoming`] fills.
    pub fn phi(&mut self, ty: Type) -> Operand {
        self.emit(Opcode::Phi, &[], |this| this.check_sized(ty).map(|()| ty))
    }

    pub fn add_incoming(&mut self, phi: Operand, value: Operand, from: Block) {
        self.step((), |this| {
            let inst = this.inst_of(phi)?;
            require(this.own.drafts[inst].opcode == Opcode::Phi, "only a PHI has incoming values")?;
            this.check_operand(value)?;
            this.check_operand(label(from))?;
            typing::same_type(phi.ty, value.ty).map(|()| this.own.drafts[inst].operands.extend([value, label(from)]))
        });
    }

    pub fn extract_element(&mut self, vector: Operand, index: Operand) -> Operand {
        self.lane_access(Opcode::ExtractElement, &[vector, index])
    }

    pub fn insert_element(&mut self, vector: Operand, element: Operand, index: Operand) -> Operand {
        self.lane_access(Opcode::InsertElement, &[vector, element, index])
    }

    /// `lanes` is a constant vector of `i32`.
    pub fn shuffle(&mut self, first: Operand, second: Operand, lanes: Operand) -> Operand {
        self.lane_access(Opcode::Shuffle, &[first, second, lanes])
    }

    fn lane_access(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        let vector = operands[0].ty;
        self.emit(opcode, operands, |this| {
            typing::vector(vector)?;
            if let [_, second, _] = operands {
                typing::second_of_lanes(this.scope(), opcode, vector, second.ty)?;
            }
            typing::lane_index(this.scope(), opcode, vector, operands[operands.len() - 1])
        })
    }

    pub fn extract_value(&mut self, whole: Operand, path: &[u64]) -> Operand {
        let operands = self.with_indices(&[whole], path);
        self.emit(Opcode::ExtractValue, &operands, |this| this.member_at(whole.ty, path))
    }

    pub fn insert_value(&mut self, whole: Operand, member: Operand, path: &[u64]) -> Operand {
        let operands = self.with_indices(&[whole, member], path);
        self.emit(Opcode::InsertValue, &operands, |this| {
            typing::inserted_member(this.member_at(whole.ty, path)?, member.ty).map(|()| whole.ty)
        })
    }

    fn with_indices(&mut self, first: &[Operand], path: &[u64]) -> Vec<Operand> {
        first.iter().copied().chain(path.iter().map(|&index| self.int(Type::I64, index as i64))).collect()
    }

    fn member_at(&self, whole: Type, path: &[u64]) -> Result<Type> {
        require(!path.is_empty(), "this instruction needs an index")?;
        path.iter().try_fold(whole, |outer, &index| typing::member_at(self.scope(), outer, index))
    }

    pub fn apply_mask(&mut self, value: Operand, mask: Operand) -> Operand {
        self.emit(Opcode::ApplyMask, &[value, mask], |this| {
            typing::apply_mask(this.scope(), value.ty, mask.ty).map(|()| value.ty)
        })
    }

    /// Without a fill, the inactive lanes are undefined.
    pub fn unmask(&mut self, value: Operand, fill: Option<Operand>) -> Operand {
        let fill = fill.unwrap_or_else(|| self.undef(value.ty));
        self.emit(Opcode::Unmask, &[value, fill], |this| {
            typing::maskable(this.scope(), value.ty)?;
            typing::fill(value.ty, fill.ty).map(|()| value.ty)
        })
    }

    pub fn alloca(&mut self, element: Type, count: Operand, align_log2: u8) -> Operand {
        self.emit(Opcode::Alloca { element, align_log2 }, &[count], |this| {
            this.check_sized(element)?;
            check_alignment(align_log2)?;
            typing::alloca_count(count.ty).map(|()| Type::PTR)
        })
    }

    /// `getelementptr`.
    pub fn gep(&mut self, source: Type, base: Operand, indices: &[Operand]) -> Operand {
        let (operands, ty) = self.step((Vec::new(), base.ty), |this| this.reduce_gep(source, base, indices));
        self.emit(Opcode::Address, &operands, |this| {
            this.own.addresses.insert(this.own.drafts.next_id(), (source, indices.into()));
            Ok(ty)
        })
    }

    /// The operands of an [`Opcode::Address`], and its type.
    fn reduce_gep(&mut self, source: Type, base: Operand, indices: &[Operand]) -> Result<(Vec<Operand>, Type)> {
        self.check_sized(source)?;
        typing::gep_base(base.ty)?;
        let mut operands = vec![base, PLACEHOLDER];
        let mut ty = base.ty;
        let mut offset = 0i64;
        let mut outer = None;
        for &index in indices {
            self.check_operand(index)?;
            ty = typing::gep_index(index.ty, ty)?;
            let (inner, step) = typing::gep_step(self.scope(), source, outer, index)?;
            match step {
                Step::Bytes(bytes) => offset = offset.wrapping_add(bytes),
                Step::Stride(stride) => operands.extend([index, self.int(Type::I64, stride)]),
                Step::Scaled(stride) => operands.extend([index, stride]),
            }
            outer = Some(inner);
        }
        operands[1] = self.int(Type::I64, offset);
        Ok((operands, ty))
    }

    /// A plain access with the alignment of this type. A gather or a scatter wants that of its element.
    pub fn aligned(&self, ty: Type) -> Memory {
        Memory { align_log2: self.scope().align(ty).trailing_zeros() as u8, ..Memory::default() }
    }

    /// With a vector of addresses, a gather.
    pub fn load(&mut self, ty: Type, address: Operand, memory: Memory) -> Operand {
        self.emit(Opcode::Load(memory), &[address], |this| {
            this.check_access(ty, address.ty, memory)?;
            typing::load_ordering(memory.ordering).map(|()| ty)
        })
    }

    /// With a vector of addresses, a scatter.
    pub fn store(&mut self, value: Operand, address: Operand, memory: Memory) {
        self.effect(Opcode::Store(memory), &[value, address], |this| {
            this.check_access(value.ty, address.ty, memory)?;
            typing::store_ordering(memory.ordering)
        });
    }

    fn check_access(&mut self, ty: Type, address: Type, memory: Memory) -> Result<()> {
        self.check_sized(ty)?;
        check_alignment(memory.align_log2)?;
        typing::address(address)?;
        typing::access(self.scope(), ty, address, memory.ordering != Ordering::NotAtomic)
    }

    /// `cmpxchg`, with one ordering for success and failure.
    pub fn compare_exchange(&mut self, address: Operand, old: Operand, new: Operand, memory: Memory) -> Operand {
        self.emit(Opcode::CompareExchange(memory), &[address, old, new], |this| {
            check_alignment(memory.align_log2)?;
            typing::compare_exchange(old.ty, new.ty)?;
            typing::exchange(this.scope(), old.ty, address.ty, memory.ordering)?;
            Ok(this.interner().exchange_result(old.ty))
        })
    }

    /// `atomicrmw`.
    pub fn atomic_update(&mut self, update: Update, address: Operand, value: Operand, memory: Memory) -> Operand {
        self.emit(Opcode::AtomicUpdate(update, memory), &[address, value], |this| {
            require(keywords::of_update(update).is_some(), "`atomicrmw` has no such operation")?;
            check_alignment(memory.align_log2)?;
            let [lane, pointer] = typing::atomic_lanes(this.scope(), value.ty, address.ty)?;
            typing::atomic_update(update, lane)?;
            typing::exchange(this.scope(), lane, pointer, memory.ordering).map(|()| value.ty)
        })
    }

    pub fn fence(&mut self, memory: Memory) {
        self.effect(Opcode::Fence(memory), &[], |_| typing::fence(memory.ordering));
    }

    pub fn va_arg(&mut self, list: Operand, ty: Type) -> Operand {
        self.emit(Opcode::VaArg, &[list], |this| {
            typing::pointer(list.ty)?;
            this.check_sized(ty).map(|()| ty)
        })
    }

    /// A clause is a pointer to catch, or an array as a filter.
    pub fn landing_pad(&mut self, ty: Type, cleanup: bool, clauses: &[Operand]) -> Operand {
        self.emit(Opcode::LandingPad { cleanup }, clauses, |this| {
            this.check_sized(ty)?;
            for &clause in clauses {
                this.check_constant(clause)?;
                typing::clause(this.scope(), clause.ty.is_pointer(), clause.ty)?;
            }
            typing::landing_pad(cleanup, clauses.len()).map(|()| ty)
        })
    }

    pub fn ret(&mut self, value: Option<Operand>) {
        self.effect(Opcode::Return, value.as_slice(), |_| Ok(()));
    }

    pub fn jump(&mut self, to: Block) {
        self.effect(Opcode::Jump, &[label(to)], |_| Ok(()));
    }

    pub fn branch(&mut self, condition: Operand, then: Block, otherwise: Block) {
        self.effect(Opcode::Branch, &[condition, label(then), label(otherwise)], |_| typing::condition(condition.ty));
    }

    pub fn switch(&mut self, value: Operand, default: Block, cases: &[(Operand, Block)]) {
        let pairs = [(value, default)].into_iter().chain(cases.iter().copied());
        let operands: Vec<Operand> = pairs.flat_map(|(value, block)| [value, label(block)]).collect();
        self.effect(Opcode::Switch, &operands, |this| {
            typing::switch(value.ty)?;
            cases.iter().try_for_each(|&(case, _)| typing::case(this.scope(), value.ty, case))
        });
    }

    /// `indirectbr`.
    pub fn indirect_jump(&mut self, address: Operand, targets: &[Block]) {
        let operands: Vec<Operand> = [address].into_iter().chain(targets.iter().copied().map(label)).collect();
        self.effect(Opcode::IndirectJump, &operands, |_| typing::pointer(address.ty));
    }

    pub fn resume(&mut self, exception: Operand) {
        self.effect(Opcode::Resume, &[exception], |this| this.check_sized(exception.ty));
    }

    pub fn unreachable(&mut self) {
        self.effect(Opcode::Unreachable, &[], |_| Ok(()));
    }

    fn effect(&mut self, opcode: Opcode, operands: &[Operand], check: impl FnOnce(&mut Self) -> Result<()>) {
        self.emit(opcode, operands, |this| check(this).map(|()| Type::VOID));
    }
}
