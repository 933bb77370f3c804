//! Legalization: rewriting the DAG until patterns cover every node.
//!
//! One pass visits the blocks, each after its dominators, and lists every block anew. The legalizer is itself an
//! [`Emit`], and whatever is made through it is legalized on the spot, so an expansion may use any operation on any
//! type, and may branch.
//!
//! A node of a legal type is listed, or replaced by one that is. A node of any other type is never listed: it stays in
//! the arena as a *virtual* value, with a [`Form`] that says which other values hold its bits. Those may be virtual too.
//! What is computed and never used is left for selection to drop.

mod blocks;
mod branches;
mod combine;
mod constants;
mod described;
mod expand;
mod float;
mod forms;
mod lowering;
mod plans;
mod strict;
mod types;
mod vector;

use base::{Diagnostic, IdxVec};
use ops::{Flags, Op, Vt};
use smallvec::SmallVec;
use target::{FeatureSet, Target};

use self::forms::Form;
use self::plans::Plans;
pub use self::plans::store_cost;
use crate::abi;
use crate::dag::versions::Versions;
use crate::dag::{Dag, Emit, Jump, Payload, UseCounts, Value, fold};
use crate::function::{Block, Failure};
use crate::patterns::{Matcher, Rules};

/// Deeper than any expansion that ends, and shallow enough for the stack.
const DEEPEST: u32 = 200;

pub type Values = SmallVec<[Value; 8]>;

/// A target's patterns, with what has been learnt of legalizing for them. Keep one for each thread and set of features.
pub struct Legality<'t> {
    rules: Rules<'t>,
    plans: Plans,
    signatures: abi::KnownPlans,
}

impl<'t> Legality<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { rules: Rules::new(target, features), plans: Plans::default(), signatures: abi::KnownPlans::default() }
    }
}

impl<'t> std::ops::Deref for Legality<'t> {
    type Target = Rules<'t>;

    fn deref(&self) -> &Rules<'t> {
        &self.rules
    }
}

#[derive(Default)]
pub struct Scratch {
    uses: UseCounts,
    matcher: Matcher,
    forms: IdxVec<Value, Form>,
    /// The pieces of vectors.
    pieces: Vec<Value>,
    versions: Versions<Value>,
    blocks: blocks::Blocks,
    abi: abi::Progress,
}

pub struct Legalizer<'l, 't> {
    dag: &'l mut Dag,
    rules: &'l mut Legality<'t>,
    scratch: &'l mut Scratch,
    /// The narrowest legal integer, which holds truth values.
    truth: Vt,
    /// The widest.
    word: Vt,
    /// While an expansion is only being tried, its cost so far.
    trial: Option<u32>,
    failure: Option<Failure>,
    depth: u32,
    /// That of the node that is being visited, in the use counts.
    epoch: u32,
}

/// Afterwards, patterns cover every listed node, and blocks that cannot be reached are empty.
pub fn run(dag: &mut Dag, rules: &mut Legality<'_>, scratch: &mut Scratch) -> Result<(), Failure> {
    let order = scratch.blocks.start(dag);
    scratch.uses.count(dag, &order);
    dag.forget_recent();
    let mut legalizer = Legalizer::new(dag, rules, scratch);
    for &block in &order {
        legalizer.visit_block(Block(block));
        if let Some(failure) = legalizer.failure.take() {
            return Err(failure);
        }
    }
    scratch.blocks.recycle(order);
    Ok(())
}

impl<'l, 't> Legalizer<'l, 't> {
    fn new(dag: &'l mut Dag, rules: &'l mut Legality<'t>, scratch: &'l mut Scratch) -> Self {
        scratch.forms.reset(dag.nodes.len(), Form::Unseen);
        scratch.pieces.clear();
        scratch.versions.clear();
        scratch.abi = abi::Progress::default();
        let mut integers = rules.legal_types().filter(|vt| vt.is_scalar_int());
        let (truth, word) = (integers.next().unwrap_or_default(), integers.next_back());
        drop(integers);
        let mut legalizer = Self {
            dag,
            rules,
            scratch,
            truth,
            word: word.unwrap_or(truth),
            trial: None,
            failure: None,
            depth: 0,
            epoch: 0,
        };
        if !legalizer.rules.is_legal(legalizer.dag.pointer) {
            let (name, pointer) = (&legalizer.rules.target.name, legalizer.dag.pointer);
            legalizer
                .fail(Diagnostic::error(format!("target `{name}` has no register class for an address, `{pointer}`")));
        }
        legalizer
    }

    pub fn target(&self) -> &'t Target {
        self.rules.target
    }

    pub fn features(&self) -> FeatureSet {
        self.rules.features
    }

    pub fn is_legal(&self, vt: Vt) -> bool {
        self.rules.is_legal(vt)
    }

    /// The class of the registers that hold a legal type.
    pub fn class_of(&self, vt: Vt) -> target::RegClass {
        self.rules.class_of(vt)
    }

    fn optimizes_size(&self) -> bool {
        self.features().has(self.target().features.opt_size)
    }

    /// Ends the compilation of the function. What is made from here on is thrown away.
    pub fn fail(&mut self, diagnostic: Diagnostic) {
        self.failure.get_or_insert(Failure { origin: self.dag.origin, diagnostic });
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// What stands for a value that is neither held in parts nor constant. Only an `Undef` is so, until something fails.
    fn undefined_part(&mut self, whole: Value, vt: Vt) -> Value {
        assert!(self.dag[whole].op == Op::Undef || self.has_failed(), "a value of an illegal type has no parts");
        self.undef(vt)
    }

    /// Fails, and gives something to go on with.
    fn unsupported(&mut self, value: Value) -> Value {
        self.fail(crate::patterns::cannot_select(self.dag, self.rules, value));
        self.undef(self.dag.vt(value))
    }

    fn visit_block(&mut self, block: Block) {
        let nodes = self.scratch.blocks.original(block).nodes.range();
        self.enter(block);
        for position in nodes.clone() {
            let value = self.dag.order[position];
            let node = self.dag[value];
            if node.op == Op::Result || self.scratch.uses.of(value).count == 0 && !self.dag.has_effect(value) {
                continue;
            }
            if self.failure.is_some() {
                return;
            }
            (self.dag.origin, self.epoch) = (node.origin, self.scratch.uses.of(value).epoch);
            if !node.op.has_effect() || matches!(node.op, Op::Store) {
                self.visit(value);
                continue;
            }
            let rest = self.dag.order[position + 1..nodes.end].iter().copied();
            let results: Values = rest.take_while(|&result| self.dag[result].op == Op::Result).collect();
            self.visit_effect(block, value, &results);
        }
    }

    fn visit_effect(&mut self, block: Block, value: Value, results: &[Value]) {
        match self.dag[value].op {
            Op::Arguments => abi::arguments(self, value, results),
            Op::AbstractCall => abi::call(self, value, results),
            Op::AbstractReturn => abi::ret(self, value),
            Op::Constrained => {
                let result = self.lower_constrained(value);
                self.replace(value, result);
            }
            op if op.ends_block() => self.visit_terminator(block, value),
            _ => {
                self.visit(value);
                results.iter().for_each(|&result| self.visit(result));
            }
        }
    }

    /// Legalizes a node that the builder made, in place if it can.
    #[inline]
    fn visit(&mut self, value: Value) {
        if let Some(simpler) = self.lower_as_built(value) {
            return self.replace(value, simpler);
        }
        let (mut is_plain, mut may_fold) = (true, false);
        for position in 0..self.dag.operands(value).len() {
            let old = self.dag.operand(value, position);
            let (operand, form) = self.resolve(old);
            is_plain &= form == Form::Itself;
            if operand != old {
                self.dag.operands_mut(value)[position] = operand;
                may_fold |= self.dag[operand].op.floats();
            }
        }
        self.dag[value].block = self.dag.current;
        let result =
            if may_fold { self.remake(value, self.dag.vt(value), None) } else { self.legalize(value, is_plain) };
        if result != value {
            self.replace(value, result);
        }
    }

    /// Takes the nodes whose operands would be hard to recognize once they have been legalized.
    #[inline]
    fn lower_as_built(&mut self, value: Value) -> Option<Value> {
        match self.dag[value].op {
            Op::FMulAdd => self.combine_negation(value),
            Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum => self.combine_extreme(value),
            Op::Abs if self.dag.vt(value).is_vector() => self.narrow_distance(value),
            Op::MaskedStore | Op::Gather | Op::Scatter => self.lower_masked(value, true),
            _ => None,
        }
    }

    /// The node again, with this type and, if any are given, these operands.
    fn remake(&mut self, value: Value, vt: Vt, operands: Option<&[Value]>) -> Value {
        let node = self.dag[value];
        let operands = Values::from_slice(operands.unwrap_or_else(|| self.dag.operands(value)));
        self.node(node.op, vt, &operands, node.payload, node.flags)
    }

    /// Gives the node a form, and returns what its users should refer to. `is_plain`: its operands are all listed.
    #[inline]
    fn legalize(&mut self, value: Value, is_plain: bool) -> Value {
        if self.depth == DEEPEST && self.failure.is_none() {
            self.unsupported(value);
        }
        if self.failure.is_some() {
            return self.undef(self.dag.vt(value));
        }
        self.depth += 1;
        let result = if let Some(simpler) = self.combine(value) {
            self.replace(value, simpler);
            simpler
        } else if self.defers(value) {
            self.set_form(value, Form::Deferred(Value::NONE));
            value
        } else if is_plain && self.rules.is_legal(self.dag.vt(value)) {
            self.lower_operation(value)
        } else {
            let result = self.lower_types(value);
            self.adopt(value, result)
        };
        self.depth -= 1;
        result
    }

    #[inline]
    fn keep(&mut self, value: Value) -> Value {
        debug_assert!(!self.dag[value].op.floats());
        self.dag[value].block = self.dag.current;
        self.dag.list(value);
        self.set_form(value, Form::Itself);
        value
    }

    /// Calls a routine of the runtime by the name that libgcc or the C library gives it.
    fn call(&mut self, name: &str, arguments: &[Value], extension: ops::Extension, result: Vt) -> Value {
        const COST: u32 = 60;
        if self.trial.is_some() {
            self.charge(COST);
            return self.opaque(result);
        }
        let arguments: SmallVec<[_; 4]> = arguments.iter().map(|&argument| (argument, extension)).collect();
        abi::runtime_call(self, name, &arguments, result)
    }
}

impl Emit for Legalizer<'_, '_> {
    #[inline]
    fn dag(&self) -> &Dag {
        self.dag
    }

    #[inline]
    fn dag_mut(&mut self) -> &mut Dag {
        self.dag
    }

    fn node(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload, flags: Flags) -> Value {
        let (mut resolved, mut is_plain) = (Values::new(), true);
        for &operand in operands {
            let (operand, form) = self.resolve(operand);
            resolved.push(operand);
            is_plain &= form == Form::Itself;
        }
        if self.failure.is_some() {
            return self.undef(vt);
        }
        if let Some(simpler) = fold(self, op, vt, &resolved, payload, flags) {
            return simpler;
        }
        match self.dag.find_or_make(op, vt, &resolved, payload, flags) {
            (value, false) if self.form(value) != Form::Unseen => self.resolve(value).0,
            (value, _) => self.legalize(value, is_plain),
        }
    }

    fn enter(&mut self, block: Block) {
        self.prepare_parameters(block, &[]);
        self.dag.open(block);
    }

    fn end(&mut self, op: Op, operands: &[Value], payload: Payload, jumps: &[Jump<'_>]) {
        self.terminate(op, operands, payload, jumps, Flags::NONE);
    }
}
