//! Which operations patterns cover, and how the rest are best expanded.
//!
//! Nobody declares either. An operation is *native* if a pattern matches it whatever its operands are. For any other,
//! each generic expansion is tried on a scratch DAG, and the cheapest that succeeds is remembered. While one is being
//! tried its own operation counts as impossible, and each expansion adds to the cost, so the chosen ones cannot cycle.
//! An answer that leaned on such an impossibility is not remembered, so none depends on what was compiled before.

use ops::{Access, Flags, Op, Vt};
use rustc_hash::FxHashMap;

use super::forms::Form;
use super::{Legality, Legalizer, Scratch};
use crate::dag::{Dag, Emit, Payload, Value};
use crate::legalize::Values;
use crate::legalize::expand::{Expansion, expansions, shortcut, split_unaligned};
use crate::legalize::masked::lower_masked;
use crate::legalize::narrow::pairs::by_halves;
use crate::legalize::vector::widths::as_known_as;
use crate::patterns::{Admitted, Policy, View};

/// How many expansions may be under trial within each other.
const MOST_NESTED: usize = 10;

/// All that a pattern without guards can tell about a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64, u64, u64);

#[derive(Clone, Copy)]
struct Plan {
    expansion: Expansion,
    cost: u32,
}

#[derive(Default)]
pub struct Plans {
    native: FxHashMap<Key, Option<u16>>,
    best: FxHashMap<Key, Option<Plan>>,
    costs: FxHashMap<(Op, Vt, Vt), Option<u32>>,
    on_trial: Vec<Key>,
    /// Answers that hold only while just so many keys are on trial, each with the position that it leans on.
    provisional: Vec<(usize, Key, Option<Plan>, usize)>,
    /// The outermost position in `on_trial` that the current answer leans on.
    leans_on: usize,
}

/// Takes in constants and splats if it trusts hooks, and the test beneath a branch or a select.
struct Shallow<const GUARDED: bool> {
    condition: Value,
}

impl<const GUARDED: bool> Policy for Shallow<GUARDED> {
    const TRUSTS_HOOKS: bool = GUARDED;

    fn admit(&self, dag: &Dag, operand: Admitted, op: Op, _in_selector: bool) -> Option<Admitted> {
        (dag[operand.value].op == op
            && (GUARDED && (op.floats() || op == Op::Splat) || operand.value == self.condition))
            .then_some(operand)
    }
}

#[inline(always)]
fn fused_condition(dag: &Dag, value: Value) -> Option<Value> {
    let condition = matches!(dag[value].op, Op::BrCond | Op::Select).then(|| dag.operands(value).first())??;
    (dag[*condition].op.is_test() || dag[*condition].op == Op::SetCcE).then_some(*condition)
}

#[inline(always)]
fn key(dag: &Dag, value: Value) -> Key {
    let node = &dag[value];
    let operands = dag.operands(value);
    let input = |position: usize| operands.get(position).map_or(0, |&operand| u64::from(dag.vt(operand).0));
    let mut second = input(1);
    let mut small = 0;
    let detail = match node.op {
        op if op.accesses_memory() => {
            let Access { memory, extension, align_log2, ordering, scale, is_separate, address_space, .. } =
                dag.access(value);
            let align_log2 = align_log2.min(memory.min_bytes().next_power_of_two().ilog2() as u8);
            small = u64::from(extension as u8 | (ordering as u8) << 2)
                | u64::from(align_log2) << 8
                | u64::from(scale) << 16;
            match op {
                Op::Gather => second |= input(2) << 32,
                Op::Scatter => second = input(2) | input(3) << 32,
                Op::MaskedStore => second = input(2),
                _ if is_separate => second |= u64::from(address_space) << 32,
                _ => {}
            }
            memory.0
        }
        Op::SetCc
        | Op::SetCcE
        | Op::SignExtendInReg
        | Op::Reduce
        | Op::ReduceInOrder
        | Op::Target
        | Op::TargetEffect => node.payload.number(),
        _ => fused_condition(dag, value).map_or(0, |condition| {
            small = dag[condition].op as u64 | u64::from(dag[condition].payload.number()) << 8;
            dag.vt(dag.operand(condition, 0)).0
        }),
    };
    Key(node.op as u64 | small << 8 | u64::from(node.vt.0) << 32, input(0) | u64::from(detail) << 32, second)
}

/// What it costs to store a value of type `vt` at an aligned address, or `None` if it cannot be done.
pub fn store_cost(rules: &mut Legality<'_>, vt: Vt) -> Option<u32> {
    attempt(rules, |trial| {
        let [value, address] = [vt, trial.dag.pointer].map(|vt| trial.opaque(vt));
        Some(trial.store(value, address, Access::new(vt, vt.bytes().into())))
    })
}

fn cost_of_binary(rules: &mut Legality<'_>, op: Op, vt: Vt) -> Option<u32> {
    attempt(rules, |trial| {
        trial.dag.has_scalable = vt.is_scalable();
        let operands = [vt; 2].map(|vt| trial.opaque(vt));
        Some(trial.op(op, vt, &operands))
    })
}

/// The cost of what `make` makes on a DAG of its own.
pub fn attempt(rules: &mut Legality<'_>, make: impl FnOnce(&mut Legalizer<'_, '_>) -> Option<Value>) -> Option<u32> {
    let mut dag = Box::<Dag>::default();
    let mut scratch = Box::<Scratch>::default();
    dag.reset(rules.target);
    let mut trial = Legalizer { trial: Some(0), ..Legalizer::new(&mut dag, rules, &mut scratch) };
    make(&mut trial)?;
    trial.trial.filter(|_| trial.failure.is_none())
}

impl Legalizer<'_, '_> {
    /// Adds to the cost of the expansion on trial, if one is.
    #[inline]
    pub fn charge(&mut self, cost: u32) {
        if let Some(total) = &mut self.trial {
            *total = total.saturating_add(cost);
        }
    }

    /// Runs `make` without adding to the cost of the expansion on trial.
    pub fn free_of_charge<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let cost = self.trial;
        let made = make(self);
        self.trial = cost;
        made
    }

    /// Whether one of the description's own expansions matches the node.
    pub fn has_described_expansion(&mut self, value: Value) -> bool {
        self.probe::<true>(value, 1).is_some()
    }

    pub(super) fn probe<const GUARDED: bool>(&mut self, value: Value, list: usize) -> Option<target::PatternId> {
        let start = self.rules.starts(self.dag, value)[list].some()?;
        let view = View { dag: self.dag, features: self.rules.features, uses: None };
        let condition = fused_condition(self.dag, value).unwrap_or(Value::NONE);
        let policy = Shallow::<GUARDED> { condition };
        let found = self.scratch.matcher.run(self.rules.target, &view, &policy, start, value);
        if let Some(error) = self.scratch.matcher.failure.take() {
            self.fail(error);
        }
        // A test that is not listed has no register, so the pattern must have taken it in.
        let has_no_register = condition.some().is_some_and(|condition| self.form(condition) != Form::Itself);
        found.filter(|&pattern| {
            !has_no_register || !self.scratch.matcher.passes_on(self.rules.target, pattern, 0, condition)
        })
    }

    /// The cost of a pattern that matches the node whatever else is selected.
    #[inline]
    pub fn pattern_cost(&mut self, value: Value) -> Option<u32> {
        let mut key = key(self.dag, value);
        let patterns = &self.rules.target.selection.patterns;
        if fused_condition(self.dag, value).is_some_and(|condition| self.form(condition) != Form::Itself) {
            key.2 = u64::MAX;
        }
        let native = self.rules.plans.native.get(&key).copied().unwrap_or_else(|| {
            let cost = self.probe::<false>(value, 0).map(|pattern| patterns[pattern].cost);
            self.rules.plans.native.insert(key, cost);
            cost
        });
        native.or_else(|| self.probe::<true>(value, 0).map(|pattern| patterns[pattern].cost)).map(u32::from)
    }

    #[inline]
    pub fn covers(&mut self, value: Value) -> bool {
        self.pattern_cost(value).is_some()
    }

    /// Whether the best pattern for the node is one that depends on its constants.
    pub fn has_particular_pattern(&mut self, value: Value) -> bool {
        self.probe::<true>(value, 0) != self.probe::<false>(value, 0)
    }

    /// The cost of the best pattern for an operation on a value and a constant, both legal.
    pub fn cost_with(&mut self, op: Op, left: Value, right: i64) -> Option<u32> {
        let vt = self.dag.vt(left);
        let right = self.dag.int(vt, right);
        let value = self.dag.make(op, vt, &[left, right], Payload::NONE, Flags::NONE);
        self.probe::<true>(value, 0).map(|pattern| self.rules.target.selection.patterns[pattern].cost.into())
    }

    /// Whether a pattern or the description's own expansion would match this node.
    pub fn would_cover(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload) -> bool {
        let operands: Values = operands.iter().map(|&operand| self.resolve(operand).0).collect();
        let value = self.dag.make(op, vt, &operands, payload, Flags::NONE);
        operands.iter().all(|&operand| self.is_legal(self.dag.vt(operand)))
            && (self.covers(value) || self.has_described_expansion(value))
    }

    /// The same for any operands of these types.
    pub fn has(&mut self, op: Op, vt: Vt, operands: &[Vt]) -> bool {
        let operands: Values = operands.iter().map(|&operand| self.placeholder(operand, Form::Itself)).collect();
        self.would_cover(op, vt, &operands, Payload::NONE)
    }

    /// The cost of a pattern for any operands of these types.
    pub fn native_cost(&mut self, op: Op, vt: Vt, operands: &[Vt]) -> Option<u32> {
        operands.iter().chain([&vt]).all(|&vt| self.is_legal(vt)).then_some(())?;
        let operands: Values = operands.iter().map(|&operand| self.placeholder(operand, Form::Itself)).collect();
        let value = self.dag.make(op, vt, &operands, Payload::NONE, Flags::NONE);
        self.pattern_cost(value)
    }

    /// What a binary operation costs, however it has to be done.
    pub fn binary_cost(&mut self, op: Op, vt: Vt) -> u32 {
        let known = self.rules.plans.costs.get(&(op, vt, vt)).copied();
        let cost = known.unwrap_or_else(|| {
            let (cost, is_final) = self.framed(|legalizer| cost_of_binary(legalizer.rules, op, vt));
            if is_final {
                self.rules.plans.costs.insert((op, vt, vt), cost);
            }
            cost
        });
        cost.unwrap_or(u32::MAX)
    }

    /// Legalizes a node whose type and operands are legal.
    #[inline]
    pub fn lower_operation(&mut self, value: Value) -> Value {
        use Op::{
            AssertSext, AssertZext, Call, Freeze, InlineAsm, LifetimeEnd, LifetimeStart, LiveIn, Pin, ReadRegister,
            Result, WriteRegister,
        };
        let op = self.dag[value].op;
        if matches!(
            op,
            AssertZext
                | AssertSext
                | Freeze
                | Pin
                | Result
                | LiveIn
                | Call
                | InlineAsm
                | LifetimeStart
                | LifetimeEnd
                | ReadRegister
                | WriteRegister
        ) {
            return self.keep(value);
        }
        if self.dag.word_shift != 0
            && let Some(result) = crate::legalize::words::lower(self, value)
        {
            return result;
        }
        if matches!(op, Op::MaskedLoad | Op::MaskedStore | Op::Gather | Op::Scatter) {
            let result = lower_masked(self, value, false).unwrap_or_else(|| self.unsupported(value));
            self.replace(value, result);
            return result;
        }
        if matches!(op, Op::Load | Op::Store)
            && !self.allows_unaligned()
            && let Some(result) = split_unaligned(self, value)
        {
            self.replace(value, result);
            return result;
        }
        if let Some(cost) = self.pattern_cost(value) {
            self.charge(cost);
            return self.keep(value);
        }
        let result = self.described_expansion(value);
        let result = result.or_else(|| if self.paired == Vt::NONE { None } else { by_halves(self, value) });
        if result == Some(value) {
            return value;
        }
        let result = result.or_else(|| shortcut(self, value)).or_else(|| self.planned(value));
        let mut result = result.unwrap_or_else(|| self.unsupported(value));
        let vt = self.dag.vt(value);
        if matches!(op, Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Abs) && vt.is_vector() && !vt.is_scalable() {
            result = as_known_as(self, result, value);
        }
        self.replace(value, result);
        result
    }

    fn planned(&mut self, value: Value) -> Option<Value> {
        let plan = self.plan(value)?;
        if self.trial.is_none() {
            return (plan.expansion)(self, value);
        }
        self.charge(plan.cost);
        Some(self.opaque(self.dag.vt(value)))
    }

    /// Runs `find`, and says whether its answer holds whatever is on trial around it.
    fn framed<T>(&mut self, find: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::replace(&mut self.rules.plans.leans_on, usize::MAX);
        let answer = find(self);
        let plans = &mut self.rules.plans;
        let is_final = plans.leans_on >= plans.on_trial.len();
        plans.leans_on = plans.leans_on.min(outer);
        (answer, is_final)
    }

    fn plan(&mut self, value: Value) -> Option<Plan> {
        let key = key(self.dag, value);
        let plans = &mut self.rules.plans;
        if let Some(&known) = plans.best.get(&key) {
            return known;
        }
        let repeated = plans.on_trial.iter().position(|&other| other == key);
        if let Some(position) = repeated.or((plans.on_trial.len() == MOST_NESTED).then_some(0)) {
            plans.leans_on = plans.leans_on.min(position);
            return None;
        }
        let depth = plans.on_trial.len();
        let mut siblings = plans.provisional.iter().rev().take_while(|known| known.0 == depth);
        if let Some(&(.., known, leans_on)) = siblings.find(|known| known.1 == key) {
            plans.leans_on = plans.leans_on.min(leans_on);
            return known;
        }
        let (best, is_final) = self.framed(|legalizer| {
            legalizer.rules.plans.on_trial.push(key);
            let candidates = expansions(legalizer.dag[value].op, legalizer.dag.vt(value));
            let tried = candidates
                .filter_map(|expansion| Some(Plan { expansion, cost: legalizer.try_out(value, expansion)? + 1 }));
            let best = tried.min_by_key(|plan| plan.cost);
            legalizer.rules.plans.on_trial.pop();
            best
        });
        let plans = &mut self.rules.plans;
        while plans.provisional.pop_if(|known| known.0 > depth).is_some() {}
        if is_final {
            plans.best.insert(key, best);
        } else {
            plans.provisional.push((depth, key, best, plans.leans_on));
        }
        best
    }

    fn try_out(&mut self, value: Value, expansion: Expansion) -> Option<u32> {
        let dag = &*self.dag;
        let node = self.dag[value];
        attempt(self.rules, |trial| {
            trial.dag.has_scalable = dag.has_scalable;
            let operands: Values = dag.operands(value).iter().map(|&operand| trial.opaque(dag.vt(operand))).collect();
            let payload =
                if node.op.accesses_memory() { trial.dag.add_access(dag.access(value)) } else { node.payload };
            let copy = trial.dag.make(node.op, node.vt, &operands, payload, Flags::NONE);
            expansion(trial, copy)
        })
    }
}
