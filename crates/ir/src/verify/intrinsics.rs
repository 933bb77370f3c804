//! Checks a call of an intrinsic against the forms in the table of intrinsics, so that nobody later has to.

use crate::{Intrinsic, Limited, Operand, Scope, Type};

pub(crate) fn check_intrinsic(
    scope: Scope<'_>,
    intrinsic: Intrinsic,
    forms: &str,
    result: Type,
    arguments: &[Operand],
) -> bool {
    forms.split(' ').any(|form| has_form(scope, form.as_bytes(), result, arguments))
        && has_details(scope, intrinsic, result, arguments)
}

fn has_form(scope: Scope<'_>, form: &[u8], result: Type, arguments: &[Operand]) -> bool {
    let (letters, is_open) = form.strip_suffix(b"*").map_or((form, false), |letters| (letters, true));
    if letters.len() > arguments.len() + 1 || (!is_open && letters.len() <= arguments.len()) {
        return false;
    }
    let type_at = |position: usize| position.checked_sub(1).map_or(result, |index| arguments[index].ty);
    let main = letters.iter().position(u8::is_ascii_uppercase).map_or(Type::VOID, type_at);
    letters.iter().enumerate().all(|(position, letter)| {
        let ty = type_at(position);
        let has_shape = ty.has_lanes_of(main);
        match letter {
            b'I' => ty == main && ty.is_int(),
            b'F' => ty == main && ty.is_float(),
            b'P' => ty == main && ty.is_pointer(),
            b'V' => ty == main && ty.is_vector(),
            b'T' => ty == main && scope.is_sized(ty),
            b'e' => ty == main.element() && main.is_vector(),
            b'm' => has_shape && ty.element() == Type::I1,
            b'n' => has_shape && ty.is_int(),
            b'x' => has_shape && ty.is_float(),
            b'q' => has_shape && ty.is_pointer(),
            b'w' => ty.is_vector() && ty.element() == main.element(),
            b'i' => ty.is_scalar_int(),
            b'c' => ty.is_scalar_int() && scope.integer(arguments[position - 1]).is_some(),
            b'p' => ty.is_scalar_pointer(),
            b's' => scope.member_count(ty) == 2 && scope.leaves(ty) == 2,
            b'v' => ty == Type::VOID,
            _ => true,
        }
    })
}

/// What the letters cannot say.
fn has_details(scope: Scope<'_>, intrinsic: Intrinsic, result: Type, arguments: &[Operand]) -> bool {
    let first = arguments.first().map_or(Type::VOID, |argument| argument.ty);
    let last = arguments.last().and_then(|&argument| scope.integer(argument)).unwrap_or(0);
    let [left, right] = [0, 1].map(|index| scope.member(result, index).map_or(Type::VOID, |member| member.0));
    // Where a fixed part lies beyond the end of a scalable vector, only the running program can tell.
    let lies_within = |part: Type| match (part.is_scalable(), first.is_scalable()) {
        (true, false) => false,
        (false, true) => (0..1 << 32).contains(&last),
        (is_scalable, _) => {
            (last as u64).saturating_add(part.min_lanes().into()) <= first.min_lanes().into()
                && (!is_scalable || last % i64::from(part.min_lanes()) == 0)
        }
    };
    let is_times = |whole: Type, count: u8, part: Type| {
        part.is_vector()
            && whole.element() == part.element()
            && whole.is_scalable() == part.is_scalable()
            && whole.min_lanes() == u32::from(count) * part.min_lanes()
    };
    match intrinsic {
        Intrinsic::Plain(ops::Op::Bswap) => first.bits().is_multiple_of(16),
        Intrinsic::Plain(ops::Op::FpRound) => result.bits() < first.bits(),
        Intrinsic::Plain(ops::Op::FpExtend) => result.bits() > first.bits(),
        Intrinsic::WithOverflow(_) => left == first && right == first.with_element(Type::I1),
        Intrinsic::MathWithOutputs("frexp") => left == first && right.is_int() && right.has_lanes_of(first),
        Intrinsic::MathWithOutputs(_) => left == first && right == first,
        Intrinsic::ThreeWay { .. } => result.bits() >= 2,
        Intrinsic::HalfToFloat => first == Type::int(16),
        Intrinsic::FloatToHalf => result == Type::int(16),
        Intrinsic::Fill { .. } => arguments[1].ty == Type::I8,
        Intrinsic::Splice => {
            first.is_scalable() || (-i64::from(first.lanes())..i64::from(first.lanes())).contains(&last)
        }
        Intrinsic::ExtractVector => lies_within(result),
        Intrinsic::InsertVector => lies_within(arguments[1].ty),
        Intrinsic::Interleave(count) => is_times(result, count, first),
        Intrinsic::Deinterleave(count) => {
            let is_field = |index| scope.member(result, index).is_some_and(|member| member.0 == left);
            scope.member_count(result) == count.into()
                && (0..count.into()).all(is_field)
                && is_times(first, count, left)
        }
        Intrinsic::PartialReduce(_) => {
            let long = arguments[1].ty;
            first.is_vector()
                && long.is_scalable() == first.is_scalable()
                && long.min_lanes().is_multiple_of(first.min_lanes())
        }
        Intrinsic::VectorLength => scope.integer(arguments[1]).is_some_and(|lanes| (1..1 << 16).contains(&lanes)),
        Intrinsic::Histogram(_) => first.is_vector() && arguments[1].ty.bits().is_multiple_of(8),
        Intrinsic::Limited(
            Limited::Compare(_) | Limited::CountTrailingLanes | Limited::IsFpClass | Limited::Math(_),
        ) => first.is_vector(),
        Intrinsic::StepVector => result.is_vector(),
        Intrinsic::CountTrailingLanes => first.is_vector(),
        Intrinsic::ActiveLaneMask => result.element() == Type::I1 && first == arguments[1].ty,
        _ => true,
    }
}
