//! What must be true of a pattern.

use std::cell::RefCell;

use logic::{Prover, Term};
use ops::Op;
use target::semantics::trees::{PatternTree, Role};

use crate::attempt::{Attempt, Step, Stop, Usage};
use crate::explore::{Run, explore};
use crate::facts::Facts;
use crate::floats;
use crate::machine::Machine;
use crate::program::{Item, Program};
use crate::source::{Control, Filling, Lane, Match, Node, NodeId, Source};

/// Every way through a pattern or an `Expand`. A return is only tried after a call, which says where it must go.
pub(crate) fn runs(facts: &Facts, prover: &RefCell<Prover>, tree: &PatternTree, thorough: Option<Usage>) -> Vec<Run> {
    let with = |filling| explore(facts, prover, |t| attempt(t, tree, filling, thorough));
    let first = with(Filling::Own);
    if !first.iter().any(|run| run.is_wrong() && run.has_filled) {
        return first;
    }
    [Filling::Zeros, Filling::Signs].into_iter().map(with).find(|runs| !runs.iter().any(Run::is_wrong)).unwrap_or(first)
}

fn attempt<'a>(t: &'a Attempt<'a>, tree: &'a PatternTree, filling: Filling, thorough: Option<Usage>) -> Step {
    if tree.root.op() == Some(Op::GlobalTlsAddress) {
        return thread_local(t, tree);
    }
    let mut source = Source::new(t, filling);
    let found = source.matching(tree, false)?;
    let (root, mut program) = (found.slots[&0], Program::new(t, source));
    program.thorough = thorough;
    let stack = program.machine.stack_pointer();
    for link in std::mem::take(&mut program.source.earlier_links) {
        program.run(&link)?;
    }
    let result = program.run(&found)?;
    if tree.role == Role::Expansion {
        let Item::Node(made) = result else { return Err(Stop::Mistake("has no value".into())) };
        claim_lanes(t, &program.source, root, &program.source.nodes[made].lanes);
        return Ok(());
    }
    if let Some(wanted) = program.source.stepped {
        let register = program.last_output()?;
        let found = program.machine.read_virtual(register, 0, t.bits(wanted)).chunks()[0];
        t.claim(t.eq(found, wanted), &[found, wanted], || "steps its address to {} in place of {}".into());
    }
    assume_ports_are_memory(t, &program, root);
    claim_control(t, &mut program)?;
    claim_result(t, &mut program, root, result)?;
    claim_rest(t, &mut program, stack);
    Ok(())
}

/// At some fixed addresses a port may be a register of the CPU. That is then what the program asks for.
fn assume_ports_are_memory(t: &Attempt, program: &Program, root: NodeId) {
    let (nodes, instructions) = (&program.source.nodes, t.notes.borrow().instructions.clone());
    let is_fixed = matches!(nodes[root].op, Some(Op::Load | Op::Store))
        && nodes[root].operands.last().is_some_and(|&address| nodes[address].is_constant());
    let touches = program.machine.memory.touches();
    if is_fixed
        && !touches.is_empty()
        && instructions.iter().any(|&it| t.target.instructions.is(it, target::InstFlags::SIDE_EFFECTS))
    {
        t.assume(t.any(touches.iter().map(|touch| touch.guard)));
    }
}

fn claim_control<'a>(t: &'a Attempt<'a>, program: &mut Program<'a>) -> Step {
    let (machine, end) = (&program.machine, program.machine.address);
    let (next, wanted) = (
        machine.next(),
        match program.source.control {
            Control::Next => end,
            Control::Jump(holds, address) => t.choose(holds, address, end),
            Control::Call(address) => address,
            Control::Trap => {
                t.claim(t.or(machine.has_trapped, t.truth(machine.exit.is_some())), &[], || "does not trap".into());
                return Err(Stop::Enough);
            }
        },
    );
    t.claim(t.truth(!machine.skips), &[], || "skips the instruction after it".into());
    match (program.source.control, machine.exit) {
        (Control::Jump(holds, _), None) => t.claim(t.not(holds), &[], || "does not jump".into()),
        (Control::Jump(holds, address), Some(exit)) if exit == address => t.claim(holds, &[], || "jumps".into()),
        _ => t.claim(t.eq(next, wanted), &[next, wanted], || "goes to {} in place of {}".into()),
    }
    if let Control::Call(callee) = program.source.control {
        (program.machine.address, program.machine.exit) = (callee, None);
        return_from_call(t, program, end)?;
    }
    Ok(())
}

/// Returns at once from the function that has been called.
fn return_from_call<'a>(t: &'a Attempt<'a>, program: &mut Program<'a>, end: Term) -> Step {
    if t.facts.returns.is_empty() {
        return Err(Stop::Enough);
    }
    let tree = t.pick_from(&t.facts.returns)?;
    t.require(tree.requires)?;
    t.notes.borrow_mut().helpers.push(tree.pattern);
    let (slots, rows, selected) = Default::default();
    let earlier = program.machine.memory.reads.len();
    program.run(&Match { tree, slots, rows, selected })?;
    let layout = &t.target.frame.layout;
    if layout.pushed_by_call == 0 && layout.link_register.some().is_none() {
        // Return addresses have a stack of their own, which is where the return finds this one.
        let read = program.machine.memory.reads[earlier..].to_vec();
        let is_there = |address| read.iter().any(|touch| t.follows(t.eq(touch.address, address)));
        program.machine.memory.forget(t, is_there, &program.source.memory);
    }
    let next = program.machine.next();
    t.claim(t.eq(next, end), &[next, end], || "has its callee return to {} in place of {}".into());
    Ok(())
}

fn claim_result<'a>(t: &'a Attempt<'a>, program: &mut Program<'a>, root: NodeId, result: Item) -> Step {
    let Node { vt, ref lanes, .. } = program.source.nodes[root];
    let Some(poison) = lanes.first().map(|lane| lane.poison) else { return Ok(()) };
    let register = program.in_register(result)?;
    program.machine.widen(register, t.facts.class_of(vt));
    let contents = program.machine.read_virtual(register, 0, vt.total_bits());
    let lane = |at| Lane { bits: contents.field(t, at * vt.bits(), vt.bits()), poison: t.truth(false) };
    let lanes: Vec<_> = (0..vt.lanes()).map(lane).collect();
    claim_lanes(t, &program.source, root, &lanes);
    for promise in t.facts.promises.iter().filter(|promise| promise.from == vt) {
        let (applies, wanted) = program.source.promised(promise, root, lanes[0].bits)?;
        let found = program.machine.read_virtual(register, 0, t.bits(wanted)).chunks()[0];
        let holds = t.implies(t.and(applies, t.not(poison)), t.eq(found, wanted));
        t.claim_for(promise.pattern.pattern, holds, &[found, wanted], "leaves {} in its register in place of {}");
    }
    Ok(())
}

pub(crate) fn claim_lanes(t: &Attempt, source: &Source, root: NodeId, found: &[Lane]) {
    let node = &source.nodes[root];
    let computes_floats = node.vt.is_float() && source.nodes.iter().any(|it| it.op.is_some_and(Op::may_raise));
    for (at, (wanted, found)) in node.lanes.iter().zip(found).enumerate() {
        let [ours, theirs] = [found, wanted].map(|lane| t.low(lane.bits, node.defined_bits.unwrap_or(node.vt.bits())));
        let mut is_same = t.eq(ours, theirs);
        if computes_floats {
            is_same = t.or(is_same, t.all([ours, theirs].map(|bits| floats::is_nan(t, node.vt, bits))));
        }
        let lane = || if node.vt.is_vector() { format!(" in lane {at}") } else { String::new() };
        t.claim(t.implies(found.poison, wanted.poison), &[], || format!("gives an undefined value{}", lane()));
        t.claim(t.or(wanted.poison, is_same), &[ours, theirs], || format!("gives {{}} in place of {{}}{}", lane()));
    }
}

/// Claims that it does nothing else. `stack` is what the stack pointer was.
pub(crate) fn claim_rest(t: &Attempt, program: &mut Program, stack: Option<Term>) {
    let Program { machine, source, scratch_slot, .. } = program;
    machine.claim_no_trap();
    machine.claim_neighbours_intact();
    machine.claim_stack_pointer(stack);
    machine.claim_constants_kept();
    let is_private = |address| {
        let distance = |from: Term| t.value(t.sub(address, from)).map(|it| logic::signed(it, t.bits(address)));
        stack.is_some_and(|top| Machine::is_below_stack(t, address, top))
            || scratch_slot.and_then(distance).is_some_and(|it| (0..16).contains(&it))
    };
    machine.memory.forget(t, is_private, &source.memory);
    machine.memory.claim_same_as(t, &source.memory);
    machine.memory.claim_within(t, &source.memory);
}

/// Nothing says where a thread's variables are, but it is where the pattern finds one whose offset is zero.
fn thread_local<'a>(t: &'a Attempt<'a>, tree: &'a PatternTree) -> Step {
    let (mut source, bits) = (Source::new(t, Filling::Own), t.target.pointer_bits);
    let found = source.matching(tree, false)?;
    let symbol = found.slots[&tree.root.operands[0].slot];
    let offset = source.nodes[symbol].lanes[0].bits;
    let mut program = Program::new(t, source);
    let mut address_at = |offset| {
        program.source.nodes[symbol].lanes[0].bits = offset;
        let result = program.run(&found)?;
        let register = program.in_register(result)?;
        Ok(program.machine.read_virtual(register, 0, bits).chunks()[0])
    };
    let (found, wanted) = (address_at(offset)?, t.add(address_at(t.zero(bits))?, offset));
    t.claim(t.eq(found, wanted), &[found, wanted], || "gives {} in place of {}".into());
    Ok(())
}
