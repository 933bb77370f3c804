//! Walks a decision tree over the DAG.

use base::{Diagnostic, Idx, Slice};
use ops::{Op, Vt, low_mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::selection::{Make, MemoryTest, NO_LANE, Selection, Step, StepId, Test, frame, may_stand_for, op_bit};
use target::{HookId, OperandInfo, PatternId, Target};

use super::View;
use super::trace::Event;
use crate::dag::{Dag, Node, Value};

/// A node that a match takes in.
#[derive(Clone, Copy, Default)]
pub struct Admitted {
    pub value: Value,
    /// Whether nothing but the match uses it, or any node on the way to it.
    pub is_exclusive: bool,
}

/// What a match may do besides looking.
pub trait Policy {
    /// Whether tests that depend on more than operations and types can hold.
    const TRUSTS_HOOKS: bool = true;
    /// Whether `observe` must be shown the steps that could be passed over.
    const SEES_EVERY_STEP: bool = false;

    /// The `op` that may be taken in for an operand. `is_exclusive` is what holds of its user.
    fn admit(&self, dag: &Dag, operand: Admitted, op: Op, in_selector: bool) -> Option<Admitted>;

    /// Hears of each test, for `explain`.
    #[inline]
    fn observe(&self, _event: impl FnOnce() -> Event) {}
}

pub struct Matcher {
    slots: [Admitted; 256],
    /// What [`row_for`] has said, by the start of the rows and the lanes in brief.
    known_rows: FxHashMap<(u32, u128), Option<usize>>,
    /// The first error of a hook.
    pub failure: Option<Diagnostic>,
}

impl Default for Matcher {
    fn default() -> Self {
        Self { slots: [Admitted::default(); 256], known_rows: FxHashMap::default(), failure: None }
    }
}

/// The condition, the width or the scale that a node holds.
#[inline]
pub fn attribute(dag: &Dag, value: Value) -> u32 {
    if dag[value].op.accesses_memory() { dag.access(value).scale.into() } else { dag[value].payload.number() }
}

impl Matcher {
    #[inline]
    pub fn slot(&self, base: u8, slot: u8) -> Value {
        self.slots[usize::from(base.wrapping_add(slot))].value
    }

    #[inline]
    fn at(&mut self, base: u8, slot: u8) -> &mut Admitted {
        &mut self.slots[usize::from(base.wrapping_add(slot))]
    }

    /// The case that the selector with this frame took.
    #[inline]
    pub fn case(&self, frame: u8) -> PatternId {
        PatternId(self.slot(frame, frame::CASE).0)
    }

    /// Whether the pattern that has just matched needs `value` in a register.
    pub fn passes_on(&self, target: &Target, pattern: PatternId, base: u8, value: Value) -> bool {
        target.selection.program_of(pattern).iter().any(|&make| match make {
            Make::Node(slot) => self.slot(base, slot) == value,
            Make::Results(frame) => self.passes_on(target, self.case(base + frame), base + frame, value),
            _ => false,
        })
    }

    /// The best pattern from `start` on that matches at `root`.
    #[inline]
    pub fn run(
        &mut self,
        target: &Target,
        view: &View<'_>,
        policy: &impl Policy,
        start: StepId,
        root: Value,
    ) -> Option<PatternId> {
        self.slots[0] = Admitted { value: root, is_exclusive: true };
        self.walk(target, view, policy, start, 0)
    }

    /// The next pattern that matches, from a step that the last match did not reach. The slots stay as they are.
    pub fn next(&self, target: &Target, view: &View<'_>, policy: &impl Policy, start: StepId) -> Option<PatternId> {
        Self { slots: self.slots, ..Self::default() }.walk(target, view, policy, start, 0)
    }

    fn walk<P: Policy>(
        &mut self,
        target: &Target,
        view: &View<'_>,
        policy: &P,
        start: StepId,
        base: u8,
    ) -> Option<PatternId> {
        let selection = &target.selection;
        let dag = view.dag;
        let (steps, first) = selection.steps.page(start.index());
        let mut position = start;
        // A constant that has given way to the load that computes it, its slot, and the step from which it is back.
        let mut pooled = (Value::NONE, 0);
        let mut back_at = StepId::NONE;
        loop {
            let step = steps.get(position.index() - first)?;
            if position == back_at {
                self.at(base, pooled.1).value = pooled.0;
            }
            if let Test::Open { slot, op, .. } = step.test
                && let subject = self.slot(base, slot)
                && !may_stand_for(dag[subject].op, op)
            {
                policy.observe(|| Event { step: position, base, subject, holds: false });
                position = if P::SEES_EVERY_STEP {
                    step.otherwise
                } else {
                    pass_over((steps, first), step, dag[subject].op, back_at)
                };
                continue;
            }
            let holds = match step.test {
                Test::Open { slot, op, count, to } => self.open(dag, policy, base, slot, op).is_some_and(|node| {
                    if op == Op::Load && node.value != self.slot(base, slot) {
                        (pooled, back_at) =
                            ((std::mem::replace(&mut self.at(base, slot).value, node.value), slot), step.otherwise);
                    }
                    count == 0 || self.take_operands(dag, node, base.wrapping_add(to), count)
                }),
                Test::Type { slot, vt } => dag.vt(self.slot(base, slot)) == vt,
                Test::Data { slot, data } => dag[self.slot(base, slot)].payload.number() == data,
                Test::Attribute { slot, allowed } => {
                    allowed.checked_shr(attribute(dag, self.slot(base, slot))).is_some_and(|bits| bits & 1 != 0)
                }
                Test::Memory { slot, test } => accesses(dag, self.slot(base, slot), test),
                Test::Number { slot, number } => P::TRUSTS_HOOKS && dag[self.slot(base, slot)].number() == number,
                Test::Fits { slot, kind } => {
                    P::TRUSTS_HOOKS && fits(&dag[self.slot(base, slot)], &target.operands[kind])
                }
                Test::Hook { slot, hook } => {
                    P::TRUSTS_HOOKS && self.holds(target, view, hook, &view.arguments(self.slot(base, slot)))
                }
                Test::Guard { hook, slots } => {
                    let nodes = slots.of(&selection.numbers).iter().map(|&slot| self.slot(base, slot as u8).0.into());
                    let nodes: SmallVec<[i64; 8]> = nodes.collect();
                    P::TRUSTS_HOOKS && self.holds(target, view, hook, &nodes)
                }
                Test::Same { slot, other } => P::TRUSTS_HOOKS && self.slot(base, slot) == self.slot(base, other),
                Test::NotRoot { slot } => self.slot(base, slot) != self.slots[0].value,
                Test::Lanes { slot, rows, to } => {
                    let row = P::TRUSTS_HOOKS.then(|| self.row(selection, dag, self.slot(base, slot), rows)).flatten();
                    row.inspect(|&row| self.at(base, to).value = Value::new(row)).is_some()
                }
                Test::Requires(requirement) => target.features.meets(view.features, requirement),
                Test::Select { slot, parent, selector, frame } => {
                    let frame = base.wrapping_add(frame);
                    *self.at(frame, 0) = *self.at(base, slot);
                    *self.at(frame, frame::PARENT) = *self.at(base, parent);
                    let case = self.walk(target, view, policy, selection.selectors[selector].start, frame);
                    case.inspect(|case| self.at(frame, frame::CASE).value = Value(case.0)).is_some()
                }
                Test::Accept(pattern) => {
                    policy.observe(|| Event { step: position, base, subject: self.slot(base, 0), holds: true });
                    return Some(pattern);
                }
            };
            policy.observe(|| Event { step: position, base, subject: self.slot(base, step.test.slot()), holds });
            position = if holds { StepId(position.0 + 1) } else { step.otherwise };
        }
    }

    #[inline]
    fn open(&mut self, dag: &Dag, policy: &impl Policy, base: u8, slot: u8, op: Op) -> Option<Admitted> {
        let found = *self.at(base, slot);
        if found.value == self.slots[0].value {
            return (dag[found.value].op == op).then_some(found);
        }
        policy.admit(dag, found, op, base != 0)
    }

    /// Fills `count` slots from `first` on, if the node has so many operands.
    #[inline]
    fn take_operands(&mut self, dag: &Dag, node: Admitted, first: u8, count: u8) -> bool {
        let mut take = |offset: u8, value| *self.at(first, offset) = Admitted { value, ..node };
        match dag.operands(node.value).get(..count.into()) {
            Some(&[only]) => take(0, only),
            Some(&[left, right]) => _ = (take(0, left), take(1, right)),
            Some(all) => (0..count).zip(all).for_each(|(offset, &value)| take(offset, value)),
            None => return false,
        }
        true
    }

    fn row(&mut self, selection: &Selection, dag: &Dag, shuffle: Value, rows: Slice) -> Option<usize> {
        const FEW_ROWS: usize = 16;
        const MOST_LANES: usize = 16;
        let lanes = dag.words(shuffle);
        let search = || row_for(dag, shuffle, rows.of(&selection.lanes));
        if lanes.len() > MOST_LANES || rows.len as usize <= FEW_ROWS * lanes.len() {
            return search();
        }
        let has_twins = dag.operand(shuffle, 0) == dag.operand(shuffle, 1);
        let brief =
            lanes.iter().fold(2 | u128::from(has_twins), |brief, &lane| brief << 7 | (lane + 1).min(127) as u128);
        *self.known_rows.entry((rows.start, brief)).or_insert_with(search)
    }

    #[inline]
    fn holds(&mut self, target: &Target, view: &View<'_>, hook: HookId, arguments: &[i64]) -> bool {
        target.hooks.holds(hook, arguments, view).unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            false
        })
    }
}

/// The first step after `failed` that `found` might pass, or that is outside its row, or is `limit`.
#[inline(always)]
fn pass_over((steps, first): (&[Step], usize), failed: &Step, found: Op, limit: StepId) -> StepId {
    if failed.hopeful & op_bit(found) == 0 && limit == StepId::NONE {
        return failed.past_row;
    }
    let mut position = failed.otherwise;
    while position < failed.past_row.min(limit)
        && let Step { test: Test::Open { op, .. }, otherwise, .. } = steps[position.index() - first]
        && !may_stand_for(found, op)
    {
        position = otherwise;
    }
    position
}

#[inline]
fn fits(constant: &Node, operand: &OperandInfo) -> bool {
    operand.fits(constant.number()) || operand.fits(constant.number() & low_mask(constant.vt.bits()) as i64)
}

/// Whether a constant passes a test, as far as that is about its value.
pub fn admits_constant(target: &Target, view: &View<'_>, test: Test, constant: Value) -> bool {
    match test {
        Test::Number { number, .. } => view.dag[constant].number() == number,
        Test::Fits { kind, .. } => fits(&view.dag[constant], &target.operands[kind]),
        Test::Hook { hook, .. } => target.hooks.holds(hook, &view.arguments(constant), view).unwrap_or(true),
        _ => true,
    }
}

#[inline]
fn accesses(dag: &Dag, value: Value, test: MemoryTest) -> bool {
    let access = dag.access(value);
    let whole = || match dag.vt(value) {
        Vt::NONE => dag.operands(value).first().map_or(access.memory, |&stored| dag.vt(stored)),
        vt => vt,
    };
    let has_type = match test.memory {
        Vt::NONE => access.memory == whole(),
        narrow => access.memory == narrow || access.memory.element() == narrow && access.memory != whole(),
    };
    has_type
        && (test.extensions == 0 || test.extensions >> access.extension as u8 & 1 != 0)
        && access.align_log2 >= test.min_align_log2
        && test.space == if access.is_separate { access.address_space } else { 0 }
        && test.max_ordering.is_none_or(|most| access.ordering <= most)
}

/// The first row that gives a shuffle's lanes. If its operands are one vector, either's lane will do.
fn row_for(dag: &Dag, shuffle: Value, rows: &[u8]) -> Option<usize> {
    let lanes = dag.words(shuffle);
    let operands = dag.operands(shuffle);
    let twin = if operands[0] == operands[1] { lanes.len() as u64 } else { 0 };
    let gives = |(&given, &wanted): (&u8, &i64)| {
        let distance = i64::from(given).abs_diff(wanted);
        wanted < 0 || given != NO_LANE && (distance == 0 || distance == twin)
    };
    rows.chunks_exact(lanes.len()).position(|row| row.iter().zip(lanes).all(gives))
}
