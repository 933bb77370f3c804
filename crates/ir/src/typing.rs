//! The rules that one instruction, type or constant must keep by itself.
//!
//! Every reader and the builder ask here, so that they accept the same programs. An error has no place yet: the caller
//! knows it. Where one instruction has several rules, a reader of text asks each as soon as it has read enough.

use base::{Diagnostic, Result};
use ops::{Op, Ordering};

use crate::verify::check_intrinsic;
use crate::{Cast, Compound, Function, Intrinsic, Kind, Linkage, Marks, Opcode, Operand, Scope, Type, Update, Value};

#[inline]
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::error(message)) }
}

#[cold]
pub(crate) fn fail<T>(message: String) -> Result<T> {
    Err(Diagnostic::error(message))
}

/// A type that a value can have.
#[inline]
pub fn value(scope: Scope<'_>, ty: Type) -> Result<()> {
    if ty == Type::VOID || scope.is_signature(ty) {
        return fail(format!("no value has the type {}", scope.spell(ty)));
    }
    Ok(())
}

/// The type of a member of an array or a structure.
pub fn member(scope: Scope<'_>, ty: Type) -> Result<()> {
    value(scope, ty)?;
    if ty.is_primitive() || ty.is_compound() {
        return Ok(());
    }
    fail(format!("an aggregate cannot hold {}", scope.spell(ty)))
}

/// The type of a variable, or of other data whose size the linker must know.
pub fn fixed_size(scope: Scope<'_>, ty: Type) -> Result<()> {
    require(!scope.is_scalable(ty), "a global cannot hold a scalable vector")
}

pub fn result(scope: Scope<'_>, ty: Type) -> Result<()> {
    let is_result = !scope.is_signature(ty) && !matches!(ty.kind(), Kind::Label | Kind::Metadata);
    require(is_result, "a function cannot return this type")
}

pub fn function_linkage(linkage: Linkage, has_body: bool) -> Result<()> {
    let fits = match linkage {
        Linkage::External => true,
        Linkage::Common | Linkage::Appending => false,
        linkage => has_body != (linkage == Linkage::ExternWeak),
    };
    require(fits, "this function cannot have that linkage")
}

pub fn definition(function: &Function<'_>) -> Result<()> {
    require(function.intrinsic.is_none(), "an intrinsic cannot be defined")
}

pub fn global_name(name: &[u8]) -> Result<()> {
    require(!name.contains(&0), "a name cannot hold a zero byte")
}

/// What an alias or an `ifunc` refers to.
pub fn aliasee(scope: Scope<'_>, target: Operand) -> Result<()> {
    require(scope.base(target).is_some(), "this must be the address of a global")
}

#[inline]
pub fn marks(ty: Type, marks: Marks) -> Result<()> {
    // For the AVR, clang 14 asks that a structure of one byte be extended.
    let fits = (ty.is_int() || ty.is_compound() || !marks.has(Marks::ZERO_EXTEND | Marks::SIGN_EXTEND))
        && (ty.is_scalar_pointer() || !marks.has(Marks::BY_VAL | Marks::SRET));
    require(fits, "an attribute of this argument does not apply to its type")
}

/// One element of a constant vector, array or structure.
#[inline]
pub fn element(scope: Scope<'_>, whole: Type, index: u64, found: Type) -> Result<()> {
    let wanted = match scope.compound(whole) {
        Some(Compound::Array { element, .. }) => Some(*element),
        Some(_) => scope.member(whole, index).map(|member| member.0),
        None => whole.is_vector().then(|| whole.element()),
    };
    match wanted {
        Some(wanted) if wanted != found => fail(format!("this element must have the type {}", scope.spell(wanted))),
        _ => Ok(()),
    }
}

pub fn element_count(scope: Scope<'_>, whole: Type, found: usize) -> Result<()> {
    require(!whole.is_scalable(), "a scalable vector cannot list its lanes: write `splat (...)`")?;
    let count = if whole.is_vector() { whole.lanes().into() } else { scope.member_count(whole) };
    if found as u64 == count {
        Ok(())
    } else {
        fail(format!("{} has {count} elements, not {found}", scope.spell(whole)))
    }
}

pub fn same_type(first: Type, second: Type) -> Result<()> {
    require(first == second, "both operands must have one type")
}

#[inline]
pub fn arithmetic(scope: Scope<'_>, op: Op, ty: Type) -> Result<()> {
    match op {
        Op::Freeze => require(scope.is_sized(ty), "this type cannot be frozen"),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg => {
            require(ty.is_float(), "this instruction needs floating-point operands")
        }
        _ => require(ty.is_int(), "this instruction needs integer operands"),
    }
}

#[inline]
pub fn comparison(ty: Type, is_fcmp: bool) -> Result<Type> {
    let message = "`icmp` compares integers and pointers, and `fcmp` floating-point numbers";
    require(ty.is_primitive() && ty.is_float() == is_fcmp, message)?;
    Ok(ty.with_element(Type::I1))
}

#[inline]
pub fn select(scope: Scope<'_>, condition: Type, ty: Type, other: Type) -> Result<()> {
    require(ty == other && scope.is_sized(ty), "both values must have one sized type")?;
    let fits = condition == Type::I1 || condition == ty.with_element(Type::I1);
    require(fits, "the condition must be an i1, or one for each lane")
}

#[inline]
pub fn cast(scope: Scope<'_>, cast: Cast, from: Type, to: Type) -> Result<()> {
    let ints = from.is_int() && to.is_int();
    let floats = from.is_float() && to.is_float();
    let is_valid = match cast {
        Cast::Plain(Op::Bitcast) if from.is_pointer() || to.is_pointer() => {
            let shape = |ty: Type| (ty.element(), ty.min_lanes().max(1), ty.is_scalable());
            shape(from) == shape(to)
        }
        Cast::Plain(Op::Bitcast) => {
            let size = |ty: Type| (scope.layout.total_bits(ty.at_scale(1)), ty.is_scalable());
            from.is_primitive() && to.is_primitive() && size(from) == size(to)
        }
        _ if !from.has_lanes_of(to) => false,
        Cast::Plain(Op::Truncate) => ints && from.bits() > to.bits(),
        Cast::Plain(Op::ZeroExtend | Op::SignExtend) => ints && from.bits() < to.bits(),
        Cast::Plain(Op::FpRound) => floats && from.bits() > to.bits(),
        Cast::Plain(Op::FpExtend) => floats && from.bits() < to.bits(),
        Cast::Plain(Op::FpToSint | Op::FpToUint) => from.is_float() && to.is_int(),
        Cast::Plain(Op::SintToFp | Op::UintToFp) => from.is_int() && to.is_float(),
        Cast::Plain(_) => false,
        Cast::PointerToInt => from.is_pointer() && to.is_int(),
        Cast::IntToPointer => from.is_int() && to.is_pointer(),
        Cast::AddressSpace => from.is_pointer() && to.is_pointer() && from != to,
    };
    if is_valid {
        Ok(())
    } else {
        fail(format!("this cast cannot turn {} into {}", scope.spell(from), scope.spell(to)))
    }
}

/// What one index of `extractvalue` or `insertvalue` leads to.
pub fn member_at(scope: Scope<'_>, whole: Type, index: u64) -> Result<Type> {
    match scope.member(whole, index) {
        Some((member, _)) => Ok(member),
        None => fail(format!("{} has no member {index}", scope.spell(whole))),
    }
}

pub fn inserted_member(member: Type, value: Type) -> Result<()> {
    require(member == value, "the value does not have the member's type")
}

/// The first operand of `extractelement`, `insertelement` and `shufflevector`.
pub fn vector(ty: Type) -> Result<()> {
    require(ty.is_vector(), "the first operand must be a vector")
}

/// The second operand of `insertelement` and `shufflevector`.
pub fn second_of_lanes(scope: Scope<'_>, opcode: Opcode, vector: Type, second: Type) -> Result<()> {
    let wanted = if opcode == Opcode::Shuffle { vector } else { vector.element() };
    if second == wanted { Ok(()) } else { fail(format!("the second operand must be {}", scope.spell(wanted))) }
}

/// The last operand of the same three. Gives the type of the result.
pub fn lane_index(scope: Scope<'_>, opcode: Opcode, vector: Type, index: Operand) -> Result<Type> {
    if opcode != Opcode::Shuffle {
        require(index.ty.is_scalar_int(), "the index must be an integer")?;
        return Ok(if opcode == Opcode::InsertElement { vector } else { vector.element() });
    }
    if vector.is_scalable() || index.ty.is_scalable() {
        let is_splat = index.value == Value::Undef || scope.uniform_integer(index) == Some(0);
        let is_valid = is_splat && vector.is_scalable() && index.ty.is_scalable() && index.ty.element() == Type::I32;
        require(
            is_valid,
            "a shuffle of scalable vectors takes `zeroinitializer` or `poison`, as a scalable vector of i32",
        )?;
        return Ok(index.ty.with_element(vector));
    }
    let is_lane = |lane: Operand| {
        lane.value == Value::Undef || scope.integer(lane).is_some_and(|it| (it as u64) < 2 * u64::from(vector.lanes()))
    };
    let is_valid = index.ty.is_vector()
        && index.ty.element() == Type::I32
        && (0..index.ty.lanes()).all(|at| scope.element(index, at.into()).is_some_and(is_lane));
    require(is_valid, "the third operand must be a constant vector of lane numbers, as i32")?;
    Ok(vector.with_lanes(index.ty.lanes()))
}

pub fn maskable(scope: Scope<'_>, ty: Type) -> Result<()> {
    require(scope.is_sized(ty), "a value of this type cannot be masked")
}

pub fn apply_mask(scope: Scope<'_>, ty: Type, mask: Type) -> Result<()> {
    maskable(scope, ty)?;
    require(mask.element() == Type::I1, "a mask must be an i1, or a vector of them")?;
    if mask.is_vector() && !mask.has_lanes_of(ty) {
        return fail(format!(
            "a mask of {0}{1} lanes needs a vector of {0}{1} lanes, not {2}",
            if mask.is_scalable() { "vscale x " } else { "" },
            mask.min_lanes(),
            scope.spell(ty)
        ));
    }
    Ok(())
}

pub fn fill(ty: Type, fill: Type) -> Result<()> {
    require(fill == ty, "the fill must have the type of the value")
}

#[inline]
pub fn gep_base(ty: Type) -> Result<()> {
    require(ty.is_pointer(), "the base of `getelementptr` must be a pointer, or a vector of them")
}

/// Gives the type of an address that had the type `address` before this index.
#[inline]
pub fn gep_index(index: Type, address: Type) -> Result<Type> {
    require(index.is_int(), "an index must be an integer, or a vector of them")?;
    if !index.is_vector() {
        return Ok(address);
    }
    require(!address.is_vector() || address.has_lanes_of(index), "the lane counts must agree")?;
    Ok(index.with_element(address))
}

/// What an index of `getelementptr` adds to the address.
pub enum Step {
    Bytes(i64),
    /// The index, times this.
    Stride(i64),
    /// The index, times the size of this operand's type, which is scalable.
    Scaled(Operand),
}

/// The type that an index leads to, and how far. The first index has no `outer` type, and steps over `source`.
#[inline]
pub fn gep_step(scope: Scope<'_>, source: Type, outer: Option<Type>, index: Operand) -> Result<(Type, Step)> {
    let element = match outer {
        None => source,
        Some(outer) if outer.is_vector() => outer.element(),
        Some(outer) if let Some(&Compound::Array { element, .. }) = scope.compound(outer) => element,
        Some(outer) => {
            require(!scope.is_scalable(outer), "an address cannot lead into a structure of scalable vectors")?;
            let field = scope.uniform_integer(index).filter(|_| index.ty.element() == Type::I32);
            return match field.and_then(|field| scope.member(outer, field as u64)) {
                Some((field, offset)) => Ok((field, Step::Bytes(offset as i64))),
                None => fail(format!("{} has no such member", scope.spell(outer))),
            };
        }
    };
    let stride = scope.min_size(element) as i64;
    let constant = scope.uniform_integer(index);
    if scope.is_scalable(element) && stride != 0 && constant != Some(0) {
        if stride > Type::MAX_LANES.into() {
            return fail(format!("an address can step over at most vscale x {} bytes", Type::MAX_LANES));
        }
        return Ok((element, Step::Scaled(Operand::new(Type::I8.scalable(stride as u32), Value::Undef))));
    }
    Ok((element, constant.map_or(Step::Stride(stride), |count| Step::Bytes(count.wrapping_mul(stride)))))
}

pub fn alloca_count(ty: Type) -> Result<()> {
    require(ty.is_scalar_int(), "the number of elements must be an integer")
}

/// The address of a load or a store.
#[inline]
pub fn address(ty: Type) -> Result<()> {
    require(ty.is_pointer(), "the address must be a pointer, or a vector of them")
}

/// A load or a store of `ty`.
#[inline]
pub fn access(scope: Scope<'_>, ty: Type, address: Type, is_atomic: bool) -> Result<()> {
    if address.is_vector() {
        gather_or_scatter(scope, ty, address, is_atomic)
    } else if is_atomic {
        atomic(scope, ty)
    } else {
        Ok(())
    }
}

fn gather_or_scatter(scope: Scope<'_>, ty: Type, address: Type, is_atomic: bool) -> Result<()> {
    if !ty.has_lanes_of(address) {
        return fail(format!("the lane counts of {} and {} must agree", scope.spell(ty), scope.spell(address)));
    }
    require(!is_atomic, "a gather or a scatter cannot be atomic")?;
    let whole_bytes = scope.layout.element_bits(ty).is_multiple_of(8);
    require(whole_bytes, "the elements of a gather or a scatter must be whole bytes wide")
}

fn atomic(scope: Scope<'_>, ty: Type) -> Result<()> {
    let bits = if ty.is_primitive() && !ty.is_scalable() { scope.layout.total_bits(ty) } else { 0 };
    require(bits >= 8 && bits.is_power_of_two(), "an atomic access takes 1, 2, 4, 8, ... bytes")
}

#[inline]
pub fn load_ordering(ordering: Ordering) -> Result<()> {
    require(!matches!(ordering, Ordering::Release | Ordering::AcquireRelease), "a load cannot release")
}

#[inline]
pub fn store_ordering(ordering: Ordering) -> Result<()> {
    require(!matches!(ordering, Ordering::Acquire | Ordering::AcquireRelease), "a store cannot acquire")
}

pub fn fence(ordering: Ordering) -> Result<()> {
    require(ordering >= Ordering::Acquire, "a fence must acquire or release")
}

/// What `cmpxchg` and `atomicrmw` share.
pub fn exchange(scope: Scope<'_>, ty: Type, address: Type, ordering: Ordering) -> Result<()> {
    require(address.is_scalar_pointer(), "the address of an atomic instruction must be one pointer")?;
    require(ordering > Ordering::Unordered, "this instruction cannot be unordered")?;
    atomic(scope, ty)
}

/// The one ordering that serves a `cmpxchg` whether it succeeds or fails.
pub fn exchange_ordering(success: Ordering, failure: Ordering) -> Result<Ordering> {
    match (success, failure) {
        (_, Ordering::Unordered | Ordering::Release | Ordering::AcquireRelease) => {
            fail("a failed `cmpxchg` cannot have this ordering".into())
        }
        (Ordering::Release, Ordering::Acquire) => Ok(Ordering::AcquireRelease),
        _ => Ok(success.max(failure)),
    }
}

pub fn compare_exchange(old: Type, new: Type) -> Result<()> {
    let fits = old == new && (old.is_scalar_int() || old.is_scalar_pointer());
    require(fits, "`cmpxchg` takes two integers or two pointers of one type")
}

/// The type that each atomic access of an `atomicrmw` has, and that of its address.
pub fn atomic_lanes(scope: Scope<'_>, ty: Type, address: Type) -> Result<[Type; 2]> {
    match address.is_vector() {
        true => gather_or_scatter(scope, ty, address, false).map(|()| [ty.element(), address.element()]),
        false => Ok([ty, address]),
    }
}

pub fn atomic_update(update: Update, ty: Type) -> Result<()> {
    use Op::{FAdd, FMaxNum, FMaximum, FMaximumNum, FMinNum, FMinimum, FMinimumNum, FSub};
    let fits = match update {
        Update::Exchange => true,
        Update::Apply(FAdd | FSub | FMaxNum | FMinNum | FMaximum | FMinimum | FMaximumNum | FMinimumNum) => {
            ty.is_float()
        }
        _ => ty.is_scalar_int(),
    };
    require(fits, "this operation does not apply to the type")
}

/// The first operand of `va_arg` and `indirectbr`.
pub fn pointer(ty: Type) -> Result<()> {
    require(ty.is_scalar_pointer(), "the first operand must be a pointer")
}

#[inline]
pub fn condition(ty: Type) -> Result<()> {
    require(ty == Type::I1, "the condition of a branch must be an i1")
}

pub fn switch(ty: Type) -> Result<()> {
    require(ty.is_scalar_int(), "a switch needs an integer")
}

pub fn case(scope: Scope<'_>, ty: Type, case: Operand) -> Result<()> {
    require(case.ty == ty && scope.bits(case).is_some(), "a case must be a number of the type that is switched on")
}

#[inline]
pub fn arguments(parameters: &[Type], variadic: bool, arguments: &[Operand]) -> Result<()> {
    let count_fits = arguments.len() == parameters.len() || (variadic && arguments.len() > parameters.len());
    let fits = count_fits && arguments.iter().zip(parameters).all(|(argument, &ty)| argument.ty == ty);
    require(fits, "the arguments do not match the type of the function")
}

/// A call of anything but an intrinsic.
#[inline]
pub fn call(scope: Scope<'_>, result: Type, arguments: &[Operand]) -> Result<()> {
    let are_data = (result == Type::VOID || scope.is_sized(result)) && arguments.iter().all(|it| scope.is_sized(it.ty));
    require(are_data, "the arguments and the result of a call must have sizes")
}

/// A call of `name`, which [`Intrinsic::named`] has looked up.
pub fn intrinsic(
    scope: Scope<'_>,
    name: &str,
    (intrinsic, forms): (Intrinsic, &str),
    result: Type,
    arguments: &[Operand],
) -> Result<()> {
    if check_intrinsic(scope, intrinsic, forms, result, arguments) {
        return Ok(());
    }
    fail(format!("`{name}` does not have these arguments and this result"))
}

/// The operand of the bundle `kcfi`.
pub fn type_hash(scope: Scope<'_>, hash: Operand) -> Result<u32> {
    let hash = scope.integer(hash).filter(|_| hash.ty == Type::I32);
    hash.map(|hash| hash as u32).ok_or_else(|| Diagnostic::error("`kcfi` takes a constant `i32`"))
}

pub fn clause(scope: Scope<'_>, is_catch: bool, ty: Type) -> Result<()> {
    let is_array = matches!(scope.compound(ty), Some(Compound::Array { .. }));
    let fits = if is_catch { ty.is_scalar_pointer() } else { is_array };
    require(fits, "`catch` takes a pointer, and `filter` an array of them")
}

pub fn landing_pad(cleanup: bool, clauses: usize) -> Result<()> {
    require(cleanup || clauses > 0, "a landing pad needs `cleanup` or a clause")
}

/// Whether an instruction may have the flags of fast math.
#[inline]
pub fn takes_fast_math(opcode: Opcode) -> bool {
    use Op::{FAdd, FDiv, FMul, FNeg, FRem, FSub};
    matches!(opcode, Opcode::Always(_) | Opcode::Select | Opcode::Phi)
        || matches!(opcode, Opcode::Arithmetic(FAdd | FSub | FMul | FDiv | FRem | FNeg))
        || matches!(opcode, Opcode::Cast(Cast::Plain(Op::FpExtend | Op::FpRound)))
}

/// The other flags that it may have.
#[inline]
pub fn integer_flags(opcode: Opcode) -> ops::Flags {
    use Op::{Add, Mul, Or, SDiv, Shl, Sra, Srl, Sub, UDiv};
    use ops::Flags;
    match opcode {
        Opcode::Arithmetic(Add | Sub | Mul | Shl) | Opcode::Cast(Cast::Plain(Op::Truncate)) => {
            Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP
        }
        Opcode::Arithmetic(SDiv | UDiv | Sra | Srl) => Flags::EXACT,
        Opcode::Arithmetic(Or) => Flags::DISJOINT,
        Opcode::Cast(Cast::Plain(Op::ZeroExtend | Op::UintToFp)) => Flags::NON_NEGATIVE,
        _ => Flags::NONE,
    }
}
