//! What an instruction does if nothing states it: what a pattern matches whose result is that instruction alone.
//!
//! A pattern that does not tell all of it gives nothing. A value is a list of lanes, of which a scalar has one.

use std::cmp::Reverse;

use base::{IdxVec, Result};
use ops::{CondCode, Extension, Op, Vt};
use target::selection::{Make, MemoryTest, SelectorId};
use target::semantics::trees::{Attribute, PatternTree, Role, Shape, Tree};
use target::semantics::{BehaviourId, Event, Expr, FloatOp, MAX_BITS, NodeId, Operation, Place, Provenance, Space};
use target::{Opcode, Target};

use super::builder::Builder;
use super::places::Operands;
use crate::Compiler;

/// What a pattern passes as one flat operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passed {
    Node(u8),
    /// The frame of a selector, and which of its results.
    Result(u8, u8),
    Label,
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let trees = std::mem::take(&mut compiler.target.semantics.trees);
    let mut candidates: IdxVec<Opcode, Vec<_>> = vec![Vec::new(); compiler.opcodes.records.len()].into();
    let mut makers = Vec::new();
    for tree in &trees {
        match (tree.role, program(&compiler.target, tree).last()) {
            (Role::Own(_) | Role::Selection, Some(&Make::Inst(opcode, _))) => candidates[opcode].push(tree),
            (Role::Case(selector), _)
                if program(&compiler.target, tree).iter().any(|it| matches!(it, Make::Inst(..))) =>
            {
                makers.push(selector);
            }
            _ => {}
        }
    }
    for (opcode, candidates) in compiler.opcodes.records.ids().zip(candidates.iter_mut()) {
        if compiler.target.semantics.of(opcode).is_none() {
            candidates.sort_by_key(|tree| (tree.role == Role::Selection, Reverse(widest_value(&tree.root))));
            let code = compiler.opcodes.records[opcode].field("Semantics")?;
            let behaviour = candidates.iter().find_map(|tree| {
                let passed = passed(&compiler.target, tree, opcode)?;
                let operands = Operands::of(compiler, opcode);
                let (builder, is_own) = (Builder::new(compiler, operands, code), tree.role != Role::Selection);
                Reader { builder, root: &tree.root, passed, makers: &makers, is_own }.behaviour(tree, opcode)
            });
            compiler.target.semantics.instructions[opcode] = behaviour.unwrap_or_default();
        }
    }
    compiler.target.semantics.trees = trees;
    Ok(())
}

fn program<'t>(target: &'t Target, tree: &PatternTree) -> &'t [Make] {
    target.selection.program_of(tree.pattern)
}

/// A narrower typing of a pattern leaves the upper bits of the registers open.
fn widest_value(tree: &Tree) -> u32 {
    let values = match tree.shape {
        Shape::Access(Op::Store, _) => &tree.operands[..1],
        Shape::Access(..) => &[],
        _ => &tree.operands[..],
    };
    values.iter().map(widest_value).fold(tree.vt.total_bits(), u32::max)
}

/// The inputs of the instruction, if the pattern passes each as it is, and nothing twice.
fn passed(target: &Target, tree: &PatternTree, opcode: Opcode) -> Option<Vec<Passed>> {
    let (mut stack, mut saved) = (Vec::new(), [None; target::selection::MAX_LOCALS]);
    for &make in program(target, tree).split_last()?.1 {
        match make {
            Make::Node(slot) | Make::Frame(slot) => stack.push(Passed::Node(slot)),
            Make::Successor => stack.push(Passed::Label),
            Make::Save(local) => saved[usize::from(local)] = stack.pop(),
            Make::Restore(local) => stack.push(saved[usize::from(local)]?),
            Make::Results(wanted) => {
                let count = tree.root.nodes().into_iter().find_map(|node| match node.shape {
                    Shape::Selector { frame, results, .. } if frame == wanted => Some(results),
                    _ => None,
                });
                stack.extend((0..count?).map(|index| Passed::Result(wanted, index)));
            }
            _ => return None,
        }
    }
    let inputs = target.instructions.slots(opcode).iter().filter(|slot| !slot.is_def).count();
    let is_distinct = (0..stack.len()).all(|at| !stack[..at].contains(&stack[at]));
    (stack.len() == inputs && is_distinct).then_some(stack)
}

struct Reader<'a, 'c, 'r> {
    builder: Builder<'c, 'r>,
    root: &'a Tree,
    passed: Vec<Passed>,
    /// The selectors that make instructions.
    makers: &'a [SelectorId],
    /// Whether bits that the pattern leaves open may be taken as zeros.
    is_own: bool,
}

impl Reader<'_, '_, '_> {
    fn behaviour(mut self, tree: &PatternTree, opcode: Opcode) -> Option<BehaviourId> {
        let body = match (self.builder.compiler.target.instructions[opcode].def_count, self.root.vt) {
            (outputs, Vt::NONE) if outputs == 0 || self.is_own => self.effect(self.root)?,
            (outputs @ 1.., vt) if vt != Vt::NONE && (outputs == 1 || self.is_own) => {
                let (output, value) = (self.builder.flat(0).id, self.value(self.root)?);
                let value = self.builder.resize(value, self.builder.bits(output), false);
                self.builder.set(output, value)
            }
            _ => return None,
        };
        Some(self.builder.finish(body, Provenance::Pattern(tree.pattern)))
    }

    fn position(&self, wanted: Passed) -> Option<usize> {
        let outputs = self.builder.operands.classes.len() - self.passed.len();
        Some(outputs + self.passed.iter().position(|&passed| passed == wanted)?)
    }

    /// The value of the flat operands that something is passed as.
    fn inputs(&mut self, passed: &[Passed], is_address: bool) -> Option<(NodeId, bool)> {
        let flat = passed.iter().map(|&passed| self.position(passed)).collect::<Option<Vec<_>>>()?;
        let named = self.builder.operands.named.iter().find(|it| it.flat.clone().eq(flat.iter().copied())).cloned();
        let value = match (named, &flat[..]) {
            (Some(operand), [_, ..]) => self.builder.operand(&operand).ok()?,
            (_, &[only]) => self.builder.flat(only),
            (_, &[base, offset]) if is_address => {
                let parts = [base, offset].map(|flat| self.builder.flat(flat));
                self.builder.sum(&parts)
            }
            _ => return None,
        };
        Some((value.id, flat.len() == 1 && self.builder.operands.classes[flat[0]].some().is_none()))
    }

    fn leaf(&mut self, tree: &Tree, is_address: bool) -> Option<Vec<NodeId>> {
        let (value, is_number) = match tree.shape {
            Shape::Same(slot) => {
                return self.lanes_as(self.root.nodes().into_iter().find(|node| node.slot == slot)?, is_address);
            }
            Shape::Selector { selector, .. } if !is_address && self.makers.contains(&selector) => return None,
            Shape::Selector { frame, results, .. } => {
                self.inputs(&(0..results).map(|index| Passed::Result(frame, index)).collect::<Vec<_>>(), is_address)?
            }
            Shape::Number(number) if self.position(Passed::Node(tree.slot)).is_none() => {
                (self.builder.number(64, number), true)
            }
            _ => self.inputs(&[Passed::Node(tree.slot)], is_address)?,
        };
        Some(match is_number {
            true => vec![self.builder.resize(value, tree.vt.bits(), true); tree.vt.lanes() as usize],
            false => self.split(value, tree.vt),
        })
    }

    fn split(&mut self, value: NodeId, vt: Vt) -> Vec<NodeId> {
        let value = self.builder.resize(value, vt.total_bits(), false);
        let lane = |index| self.builder.apply(Operation::Extract(index * vt.bits()), vt.bits(), &[value]);
        if vt.lanes() == 1 { vec![value] } else { (0..vt.lanes()).map(lane).collect() }
    }

    fn join(&mut self, lanes: &[NodeId]) -> NodeId {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        if low.is_empty() {
            return high[0];
        }
        let (low, high) = (self.join(low), self.join(high));
        self.builder.concat(low, high)
    }

    fn value(&mut self, tree: &Tree) -> Option<NodeId> {
        self.lanes_as(tree, false).map(|lanes| self.join(&lanes))
    }

    fn address(&mut self, tree: &Tree) -> Option<NodeId> {
        let address = *self.lanes_as(tree, true)?.first()?;
        Some(self.builder.resize(address, self.builder.compiler.target.pointer_bits, false))
    }

    fn lanes_as(&mut self, tree: &Tree, is_address: bool) -> Option<Vec<NodeId>> {
        let vt = Some(tree.vt).filter(|vt| (1..=MAX_BITS).contains(&vt.total_bits()))?;
        let (Some(op), [first, ..]) = (tree.op(), &tree.operands[..]) else { return self.leaf(tree, is_address) };
        if !tree.hooks.is_empty() || self.position(Passed::Node(tree.slot)).is_some() {
            return None;
        }
        match (op, tree.shape) {
            (Op::Load, Shape::Access(_, test)) => return self.load(vt, first, test),
            (Op::Bitcast, _) if !self.swaps_lanes(vt) && !self.swaps_lanes(first.vt) => {
                return self.value(first).map(|value| self.split(value, vt));
            }
            (Op::Splat, _) => {
                return self
                    .value(first)
                    .map(|it| vec![self.builder.resize(it, vt.bits(), false); vt.lanes() as usize]);
            }
            _ if !op.is_lanewise() && op != Op::Select => return None,
            _ => {}
        }
        let operands = tree.operands.iter().map(|it| self.lanes_as(it, false)).collect::<Option<Vec<_>>>()?;
        let lane = |index: usize| operands.iter().map(|lanes| lanes[index % lanes.len()]).collect::<Vec<_>>();
        (0..vt.lanes() as usize).map(|index| self.operation(tree, op, &lane(index))).collect()
    }

    /// Whether the order of its lanes in memory is not that of its bits.
    fn swaps_lanes(&self, vt: Vt) -> bool {
        vt.is_vector() && self.builder.compiler.target.is_big_endian
    }

    fn in_memory(&self, vt: Vt, test: MemoryTest) -> Option<Vt> {
        let memory = if test.memory == Vt::NONE { vt } else { test.memory };
        let word = self.builder.word_in(Space::Data);
        let is_plain = memory.lanes() == vt.lanes()
            && (memory == vt || memory.is_int() && vt.is_int())
            && word.is_whole_bytes()
            && (8 * memory.bytes()).is_multiple_of(word.bits);
        (is_plain && (!vt.is_vector() || memory.bits().is_multiple_of(8))).then_some(memory)
    }

    fn load(&mut self, vt: Vt, address: &Tree, test: MemoryTest) -> Option<Vec<NodeId>> {
        let (memory, address) = (self.in_memory(vt, test)?, self.address(address)?);
        if test.extensions == 1 << Extension::Any as u8 && !self.is_own {
            return None;
        }
        let loaded = self.builder.add(Expr::Load(Space::Data, address), 8 * memory.bytes());
        let (keep, loaded) = self.builder.temporary(loaded);
        self.builder.prologue.push(keep);
        let mut lanes = self.split(loaded, memory);
        if self.swaps_lanes(vt) {
            lanes.reverse();
        }
        let is_signed = test.extensions & 1 << Extension::Sign as u8 != 0;
        Some(lanes.into_iter().map(|lane| self.builder.resize(lane, vt.bits(), is_signed)).collect())
    }

    /// One lane.
    fn operation(&mut self, tree: &Tree, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        let (from, to, builder) = (tree.operands[0].vt.element(), tree.vt.element(), &mut self.builder);
        let only =
            if let Attribute::OneOf(set) = tree.attribute { set.is_power_of_two().then(|| set.ilog2()) } else { None };
        let value = match (op, operands) {
            (Op::SetCc, &[left, right]) => match CondCode::from_number(only?)? {
                code if from.is_float() => builder.float(op, [from, Vt::I1], Some(code), operands),
                code => CondCode::INTEGER.contains(&code).then(|| builder.compare(code, left, right))?,
            },
            (Op::Select | Op::VSelect, &[condition, yes, no]) => {
                let condition = builder.compare_with_zero(CondCode::Ne, condition);
                builder.choose(condition, yes, no, to.bits())
            }
            (Op::AnyExtend, _) if !self.is_own => return None,
            (Op::Truncate | Op::ZeroExtend | Op::AnyExtend | Op::SignExtend, &[value]) => value,
            (Op::SignExtendInReg, &[value]) => builder.resize(value, only?, false),
            (Op::SDiv | Op::UDiv | Op::SRem | Op::URem, &[left, right]) => builder.divide(op, left, right),
            // The pattern says nothing of larger amounts. Most CPUs ignore their upper bits.
            (Op::Shl | Op::Srl | Op::Sra, &[value, amount]) => {
                let amount = builder.with(Op::And, amount, i64::from(to.bits().next_power_of_two()) - 1);
                builder.int(op, value, amount)
            }
            _ if FloatOp::arity(op).is_some() || (Op::FpExtend..=Op::UintToFp).contains(&op) && to.bits() <= 128 => {
                builder.float(op, [from, to], None, operands)
            }
            _ => {
                let op = match op {
                    Op::CtlzZeroUndef => Op::Ctlz,
                    Op::CttzZeroUndef => Op::Cttz,
                    _ => op,
                };
                Operation::integer_arity(op).filter(|_| from.bits() <= 64 || Operation::is_wide(op))?;
                builder.apply(Operation::Int(op), if op.is_test() { 1 } else { to.bits() }, operands)
            }
        };
        let is_signed = matches!(op, Op::SignExtend | Op::SignExtendInReg) || op.is_test() && tree.vt.is_vector();
        Some(builder.resize(value, to.bits(), is_signed))
    }

    /// A pattern without a value.
    fn effect(&mut self, tree: &Tree) -> Option<NodeId> {
        let op = tree.op().filter(|_| tree.hooks.is_empty())?;
        match (op, &tree.operands[..], tree.shape) {
            (Op::Store, [value, address], Shape::Access(_, test)) => {
                let memory = self.in_memory(value.vt, test)?;
                let (mut lanes, address) = (self.lanes_as(value, false)?, self.address(address)?);
                lanes
                    .iter_mut()
                    .for_each(|lane| *lane = self.builder.resize(*lane, memory.bits().next_multiple_of(8), false));
                if self.swaps_lanes(memory) {
                    lanes.reverse();
                }
                let value = self.join(&lanes);
                Some(self.builder.add(Expr::Store(address, value), 0))
            }
            (Op::Trap | Op::DebugTrap, ..) => {
                let number = self.builder.number(64, 0);
                Some(self.builder.add(Expr::Signal(Event::Trap, number), 0))
            }
            (Op::Br, ..) => self.label().map(|label| self.jump(label)),
            (Op::BrCond, [condition], _) => {
                let (condition, label) = (self.value(condition)?, self.label()?);
                let holds = self.builder.compare_with_zero(CondCode::Ne, condition);
                let (jump, nothing) = (self.jump(label), self.builder.nothing());
                Some(self.builder.choose(holds, jump, nothing, 0))
            }
            (Op::BrInd | Op::TailCall, [to], _) => self.address(to).map(|to| self.jump(to)),
            (Op::Call, [callee], _) => {
                let (callee, link) = (self.address(callee)?, self.link(true)?);
                let jump = self.jump(callee);
                Some(self.builder.sequence(vec![link, jump]))
            }
            (Op::Return, ..) => self.link(false),
            _ => None,
        }
    }

    fn label(&mut self) -> Option<NodeId> {
        self.inputs(&[Passed::Label], true).map(|(label, _)| label)
    }

    fn jump(&mut self, to: NodeId) -> NodeId {
        let next = self.builder.place(Place::NextPc).id;
        self.assign(next, to)
    }

    fn assign(&mut self, place: NodeId, value: NodeId) -> NodeId {
        let value = self.builder.resize(value, self.builder.bits(place), false);
        self.builder.set(place, value)
    }

    /// Leaves the address to return to where the frame's layout says, or else returns there.
    fn link(&mut self, is_call: bool) -> Option<NodeId> {
        let target = &self.builder.compiler.target;
        let (layout, bits) = (&target.frame.layout, target.pointer_bits);
        let (link, stack, pushed) = (layout.link_register.some(), layout.stack_pointer.some(), layout.pushed_by_call);
        let next = self.builder.place(Place::NextPc).id;
        if let Some(link) = link {
            let link = self.builder.place(Place::Register(link)).id;
            return Some(if is_call { self.assign(link, next) } else { self.jump(link) });
        }
        let word = self.builder.word_in(Space::Data);
        let stack = self.builder.place(Place::Register(stack.filter(|_| pushed > 0 && word.is_whole_bytes())?)).id;
        let moved = self.builder.with(if is_call { Op::Sub } else { Op::Add }, stack, word.count(pushed.into()) as i64);
        let (moves, top) = (self.builder.set(stack, moved), self.builder.resize(stack, bits, false));
        let size = bits.min(8 * pushed);
        let steps = if is_call {
            let stored = self.builder.resize(next, size, false);
            vec![moves, self.builder.add(Expr::Store(top, stored), 0)]
        } else {
            let loaded = self.builder.add(Expr::Load(Space::Data, top), size);
            vec![self.jump(loaded), moves]
        };
        Some(self.builder.sequence(steps))
    }
}
