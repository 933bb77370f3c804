//! The places of a signature's arguments and results.

use std::sync::Arc;

use base::{Diagnostic, Result};
use ops::{Access, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::Reg;
use target::calling::{Assignment, ConventionId, Passed, Piece, Place};

use super::Lowering;
use crate::function::Signature;

pub(super) type PassedList = SmallVec<[Passed; 8]>;

pub(super) struct Plan {
    /// With the hidden argument first, if there is one.
    pub passed: PassedList,
    pub arguments: Assignment,
    pub returned: PassedList,
    /// `None` if they are returned in memory, through a hidden argument.
    pub results: Option<Assignment>,
    /// Where the address of the results is returned, if the convention returns it in their place.
    pub returned_address: Option<Assignment>,
    /// The bytes that the callee takes off the stack, if its convention has it do so.
    pub popped: Option<u32>,
    /// The registers that the convention preserves, but that this signature needs for values.
    pub exempt: SmallVec<[Reg; 2]>,
    /// The positions of the arguments that are in registers which the convention preserves.
    pub in_preserved: SmallVec<[usize; 2]>,
    /// Whether an argument is in the description's scratch register.
    pub takes_scratch: bool,
}

/// The plans that have been made for one set of features. A module has few different signatures.
#[derive(Default)]
pub struct KnownPlans(FxHashMap<(ConventionId, bool, usize, PassedList), Arc<Plan>>);

pub(super) fn plan<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Result<Arc<Plan>> {
    let pool = &l.dag().info.abi.passed;
    let mut all = PassedList::from_slice(signature.arguments.of(pool));
    all.extend_from_slice(signature.results.of(pool));
    let key = (signature.convention, signature.is_variadic, signature.results.len as usize, all);
    if let Some(known) = l.known_plans().0.get(&key) {
        return Ok(Arc::clone(known));
    }
    let made = Arc::new(make_plan(l, signature)?);
    l.known_plans().0.insert(key, Arc::clone(&made));
    Ok(made)
}

fn make_plan<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Result<Plan> {
    const MOST_STACK_BYTES: u32 = 1 << 30;
    let pool = &l.dag().info.abi.passed;
    let address = result_pointer(l.dag().pointer);
    let [mut passed, returned] = [signature.arguments, signature.results].map(|it| PassedList::from_slice(it.of(pool)));
    let results = assign(l, signature, true, &returned)?.ok().filter(|results| !results.has_addresses());
    if let Some(long) = returned.iter().find(|it| it.vt.is_scalable() && results.is_none()) {
        return Err(Diagnostic::error(format!("a result with the scalable vector {} must fit registers", long.vt)));
    }
    if results.is_none() {
        passed.insert(0, address);
    }
    let arguments = assign(l, signature, false, &passed)?.map_err(|vt| {
        Diagnostic::error(format!("the calling convention has no place for an argument of type {vt}"))
            .note("its actions can end with `CCAssignToStack<0, 0>`, which takes anything")
    })?;
    if arguments.stack_bytes > MOST_STACK_BYTES {
        return Err(Diagnostic::error("these arguments take more than 1 GiB of the stack"));
    }
    let returns_address = l.target().calling.conventions[signature.convention].returns_sret
        && passed.iter().any(|it| it.is_sret)
        && (returned.is_empty() || results.is_none());
    let returned_address = if returns_address { assign(l, signature, true, &[address])?.ok() } else { None };
    let target = l.target();
    let layout = &l.target().frame.layout;
    let convention = &target.calling.conventions[signature.convention];
    let popped = (convention.callee_pops && !signature.is_variadic).then(|| {
        (arguments.stack_bytes + layout.pushed_by_call).next_multiple_of(layout.stack_alignment) - layout.pushed_by_call
    });
    let changed = [returned_address.as_ref().or(results.as_ref()), convention.changes_arguments.then_some(&arguments)];
    let is_changed = |&reg: &Reg| changed.iter().flatten().any(|it| !it.is_free(target, reg));
    let exempt = convention.callee_saved(l.features()).iter().copied().filter(is_changed).collect();
    let is_preserved = |piece: &Piece| {
        let mut saved = convention.callee_saved(l.features()).iter().filter(|reg| !is_changed(reg));
        matches!(piece.place, Place::Register(reg) if saved.any(|&it| target.registers.overlap(it, reg)))
    };
    let in_preserved =
        (0..passed.len()).filter(|&at| arguments.pieces_of(arguments.values[at]).iter().any(is_preserved)).collect();
    let takes_scratch = layout.scratch_register.some().is_some_and(|reg| !arguments.is_free(target, reg));
    Ok(Plan { passed, arguments, returned, results, returned_address, popped, exempt, in_preserved, takes_scratch })
}

pub(super) fn result_pointer(vt: Vt) -> Passed {
    Passed { vt, is_pointer: true, is_sret: true, ..Passed::default() }
}

/// The places of some values, or the type of the first that has none. It is an error if the convention refuses one.
fn assign<'t>(
    l: &mut impl Lowering<'t>,
    signature: Signature,
    are_results: bool,
    values: &[Passed],
) -> Result<std::result::Result<Assignment, Vt>> {
    let target = l.target();
    let convention = &l.target().calling.conventions[signature.convention];
    let (actions, reserved) =
        if are_results { (convention.results, 0) } else { (convention.arguments, convention.reserved_stack) };
    let mut assignment = Assignment::new(reserved);
    let refused = |vt: Vt, why: &str| {
        let verb = if are_results { "returned" } else { "passed" };
        Diagnostic::error(format!("a value of type {vt} cannot be {verb}: {why}"))
    };
    for (position, &value) in values.iter().enumerate() {
        if value.vt.is_scalable() && !value.vt.min_lanes().is_power_of_two() {
            return Err(refused(value.vt, "its number of lanes is no power of two"));
        }
        if value.is_member && value.offset == 0 {
            let last =
                values[position + 1..].iter().take_while(|it| it.is_member && it.offset > 0).last().unwrap_or(&value);
            assignment.aggregate_bytes = last.offset + last.vt.min_bytes();
        }
        if !assignment.add(target, l, actions, signature.is_variadic, value)
            || (are_results && assignment.stack_bytes != 0)
        {
            return assignment.refusal.map_or(Ok(Err(value.vt)), |why| Err(refused(value.vt, &why)));
        }
    }
    for piece in &mut assignment.pieces {
        if let Place::Register(reg) = piece.place {
            let lacking = || refused(piece.part, "its register cannot be used with these features");
            piece.carrier = l.carrier(piece.placed, reg).ok_or_else(lacking)?;
        }
    }
    Ok(Ok(assignment))
}

/// The accesses to results that lie in memory, each with its offset.
pub(super) fn in_memory(results: &[Passed], most_align: u32) -> impl Iterator<Item = (Access, i64)> {
    results.iter().map(move |result| {
        let align = (1 << result.align_log2).min(most_align.into());
        (Access::new(result.vt, align).piece(result.vt, result.offset.into()), result.offset.into())
    })
}
