//! Whether a callee's code keeps its meaning and its protections among the attributes of a caller.

use ir::{Callee, FunctionAttributes, Marks, Traits};

use crate::ImpliesFeatures;
use crate::graph::{ENTRY, Function, Value};

/// From the weakest to the strongest.
const PROTECTORS: [Traits; 3] = [Traits::PROTECT, Traits::PROTECT_STRONG, Traits::PROTECT_ALWAYS];
/// What a caller must ask of its code if the callee does.
const INHERITED: [Traits; 4] =
    [Traits::NO_IMPLICIT_FLOAT, Traits::NO_RED_ZONE, Traits::NULL_IS_VALID, Traits::RETURN_THUNK];
/// The strings in which the two may differ. Any other must be equal, so that a new one is safe.
const FREE: [&[u8]; 6] = [
    b"frame-pointer",
    b"min-legal-vector-width",
    b"prefer-vector-width",
    b"target-features",
    b"tune-cpu",
    b"warn-stack-size",
];
/// What an inlined function hands to a caller that lacks it.
const HANDED_ON: [&str; 4] = ["probe-stack", "stack-probe-size", "no-jump-tables", "no-builtins"];
const VECTOR_WIDTH: &str = "min-legal-vector-width";

fn protection(attributes: &FunctionAttributes<'_>) -> Option<usize> {
    PROTECTORS.iter().rposition(|&level| attributes.traits.has(level))
}

/// What must hold even for `alwaysinline`.
pub fn can_inline(caller: &Function<'_>, call: Value, callee: &Function<'_>) -> bool {
    let (Some(site), declared) = (caller.call(call), callee.declaration()) else { return false };
    let (arguments, parameters) = (&caller.operands(call)[1..], &callee.blocks[ENTRY].parameters);
    let has_signature = caller[call].ty == declared.result
        && site.convention == declared.convention
        && (arguments.len() == parameters.len() || declared.variadic && arguments.len() > parameters.len())
        && arguments.iter().zip(&declared.parameters).all(|(&argument, parameter)| caller[argument].ty == parameter.ty);
    let passing = site.arguments.of(&caller.passing).iter().zip(&declared.parameters);
    let is_copied = |attributes: &ir::Attributes| attributes.marks.has(Marks::BY_VAL);
    // These ask for something at each call of it.
    let is_watched = |key: &[u8]| {
        key.starts_with(b"dontcall-") || matches!(key, b"instrument-function-entry" | b"instrument-function-exit")
    };
    has_signature
        && passing.into_iter().all(|(passed, parameter)| is_copied(passed) == is_copied(&parameter.attributes))
        && site.tail != ir::Tail::Must
        && !site.traits.has(Traits::NO_INLINE)
        && (caller.is(Traits::STRICT_FP) || !callee.is(Traits::STRICT_FP))
        && caller.personality.zip(callee.personality).is_none_or(|(one, other)| one == other)
        && !callee.attributes.strings.keys().any(is_watched)
}

/// What must hold besides, unless the programmer has asked for inlining.
pub fn is_alike(caller: &Function<'_>, callee: &Function<'_>, implies: ImpliesFeatures<'_>) -> bool {
    let (outer, inner) = (&caller.attributes, &callee.attributes);
    let [own_section, section] = [callee.id, caller.id].map(|id| &caller.module.globals[id].section);
    protection(outer) >= protection(inner)
        && INHERITED.iter().all(|&it| caller.is(it) || !callee.is(it))
        && caller.is(Traits::STRICT_FP) == callee.is(Traits::STRICT_FP)
        && outer.stack_align >= inner.stack_align
        && !callee.is(Traits::NO_OPTIMIZE)
        && (own_section.is_none() || own_section == section)
        && (outer.strings == inner.strings
            || binding(outer).eq(binding(inner)) && has_features_of(caller, callee, implies))
}

fn binding<'a>(attributes: &'a FunctionAttributes<'_>) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    attributes.strings.entries().filter(|(key, _)| !FREE.contains(key))
}

/// For two functions with the same `target-cpu`, or with none.
fn has_features_of(caller: &Function<'_>, callee: &Function<'_>, implies: ImpliesFeatures<'_>) -> bool {
    let cpu = caller.attributes.string("target-cpu");
    let [outer, inner] =
        [&caller.attributes, &callee.attributes].map(|it| it.string("target-features").or(cpu.map(|_| "")));
    let Some((outer, inner)) = outer.zip(inner).filter(|(outer, inner)| outer != inner) else { return outer == inner };
    let is_implied = |feature: &str| {
        !outer.contains(",-") && !outer.starts_with('-') && cpu.is_some_and(|cpu| implies(cpu, feature))
    };
    let lacks = |list: &str, feature: &str| !list.split(',').any(|it| it == feature);
    // The features decide how a call passes vectors.
    let passes_vectors = |value: Value| {
        callee.call(value).is_some_and(|call| !matches!(call.callee, Callee::Intrinsic(..)))
            && callee
                .operands(value)
                .iter()
                .chain([&value])
                .any(|&it| callee[it].ty.is_vector() || callee[it].ty.is_compound())
    };
    // What one of them turns off may be a matter of convention or of safety, so both must do so.
    !inner.split(',').any(|feature| lacks(outer, feature) && !is_implied(feature))
        && !outer.split(',').any(|feature| feature.starts_with('-') && lacks(inner, feature))
        && !callee.listed().any(passes_vectors)
}

/// Gives the caller what the inlined code needs. One without a stack protector has asked for none.
pub fn inherit<'m>(caller: &mut Function<'m>, callee: &Function<'m>) {
    caller.personality = caller.personality.or(callee.personality);
    let (outer, inner) = (&mut caller.attributes, &callee.attributes);
    if let Some((_, level)) = protection(outer).zip(protection(inner)) {
        outer.traits |= PROTECTORS[level];
    }
    [Traits::NO_IMPLICIT_FLOAT, Traits::NO_RED_ZONE, Traits::NULL_IS_VALID]
        .into_iter()
        .filter(|&it| callee.is(it))
        .for_each(|it| outer.traits |= it);
    if outer.strings == inner.strings {
        return;
    }
    let width =
        |attributes: &FunctionAttributes<'_>| attributes.string(VECTOR_WIDTH).and_then(|it| it.parse::<u32>().ok());
    let needs_width = width(outer).zip(width(inner)).is_some_and(|(own, needed)| own < needed);
    for key in HANDED_ON.into_iter().chain([VECTOR_WIDTH]) {
        let is_lacking = if key == VECTOR_WIDTH { needs_width } else { outer.strings.bytes(key).is_none() };
        if let Some(value) = inner.strings.bytes(key).filter(|_| is_lacking) {
            outer.strings.push(key.as_bytes().into(), value.to_vec().into());
        }
    }
}
