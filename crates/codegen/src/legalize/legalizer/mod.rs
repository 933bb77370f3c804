//! The walk over the function, and the interface that it gives to combines, expansions and type actions.
//!
//! Only this folder sees the legalizer's state. The others have emission ([`Emit`]), use counts ([`Legalizer::uses`]),
//! costs ([`plans`]) and forms ([`forms`] and [`pieces`]).

mod blocks;
mod described;
pub mod fates;
pub mod forms;
mod lowering;
mod pieces;
pub mod plans;

use base::{Diagnostic, IdxVec};
use ops::{Flags, Op, Vt};
use smallvec::SmallVec;
use target::{FeatureSet, Target};

use self::forms::Form;
use self::plans::Plans;
use crate::abi;
use crate::dag::versions::Versions;
use crate::dag::{Dag, Emit, Jump, Payload, Usage, UseCounts, Value, fold};
use crate::function::{Block, Failure};
use crate::legalize::Values;
use crate::legalize::combine::{combine, combine_as_built};
use crate::legalize::expand::strict::lower_constrained;
use crate::legalize::idioms::KnownPrices;
use crate::legalize::masked::lower_masked;
use crate::legalize::scalable;
use crate::legalize::types::lower_types;
use crate::legalize::vector::search::Findings;
use crate::patterns::{Matcher, Rules};

/// Deeper than any expansion that ends, and shallow enough for the stack.
const DEEPEST: u32 = 200;

/// A target's patterns, with what has been learnt of legalizing for them. Keep one for each thread and set of features.
pub struct Legality<'t> {
    rules: Rules<'t>,
    plans: Plans,
    signatures: abi::KnownPlans,
    shuffles: Findings,
    pub(super) prices: KnownPrices,
}

impl<'t> Legality<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        let (plans, signatures, shuffles, prices) = Default::default();
        Self { rules: Rules::new(target, features), plans, signatures, shuffles, prices }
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
    /// The last division by a routine that gives the remainder too.
    division: Option<Division>,
}

/// A block, whether the division is signed, its operands, and then both its results in one integer.
type Division = ((Block, bool, [Value; 2]), Value);

/// What a combine, an expansion or a type action works through.
pub struct Legalizer<'l, 't> {
    /// Read it freely, but make nodes through [`Emit`], so that they are legalized.
    pub dag: &'l mut Dag,
    /// The narrowest legal integer, which holds truth values.
    pub truth: Vt,
    /// The widest legal integer.
    pub word: Vt,
    /// The widest integer that the CPU computes with. If that is not `word`, then `word` is `paired`; else that is `NONE`.
    pub alu: Vt,
    pub paired: Vt,
    rules: &'l mut Legality<'t>,
    scratch: &'l mut Scratch,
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
    if legalizer.dag.has_scalable {
        legalizer.require_scalable_registers(&order)?;
    }
    for &block in &order {
        legalizer.visit_block(Block(block));
        if let Some(failure) = legalizer.failure.take() {
            return Err(failure);
        }
    }
    if dag.word_shift != 0 {
        super::words::finish(dag, &mut scratch.uses)?;
    }
    scratch.blocks.recycle(order);
    Ok(())
}

impl<'l, 't> Legalizer<'l, 't> {
    fn new(dag: &'l mut Dag, rules: &'l mut Legality<'t>, scratch: &'l mut Scratch) -> Self {
        scratch.forms.reset(dag.nodes.len(), Form::Unseen);
        scratch.pieces.clear();
        scratch.versions.clear();
        scratch.division = None;
        scratch.abi = abi::Progress::default();
        let mut integers = rules.legal_types().filter(|vt| vt.is_scalar_int());
        // Without an integer, no address is legal either, which is reported below.
        let truth = integers.next().unwrap_or(Vt::NONE);
        let word = integers.next_back();
        drop(integers);
        let mut legalizer = Self {
            alu: rules.alu,
            paired: rules.paired,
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
            let name = &legalizer.rules.target.name;
            let pointer = legalizer.dag.pointer;
            legalizer
                .fail(Diagnostic::error(format!("target `{name}` has no register class for an address, `{pointer}`")));
        }
        legalizer
    }

    fn target(&self) -> &'t Target {
        self.rules.target
    }

    fn features(&self) -> FeatureSet {
        self.rules.features
    }

    pub fn patterns(&self) -> &Rules<'t> {
        self.rules
    }

    pub fn findings(&mut self) -> &mut Findings {
        &mut self.rules.shuffles
    }

    pub fn is_legal(&self, vt: Vt) -> bool {
        self.rules.is_legal(vt)
    }

    /// Those of a fixed size. Scalars come before vectors, and narrow ones before wide ones.
    pub fn legal_types(&self) -> impl DoubleEndedIterator<Item = Vt> + Clone {
        self.rules.legal_types()
    }

    pub fn has_scalable_types(&self) -> bool {
        self.rules.scalable_types().next().is_some()
    }

    #[inline]
    pub fn allows_unaligned(&self) -> bool {
        self.rules.allows_unaligned
    }

    /// How the builder's nodes use a value. Nothing is known of one that was made later.
    #[inline]
    pub fn uses(&self, value: Value) -> Usage {
        self.scratch.uses.of(value)
    }

    /// Whether nothing with an effect runs between one of the builder's nodes and the one that is being visited.
    pub fn is_in_same_epoch(&self, value: Value) -> bool {
        self.uses(value).count > 0 && self.uses(value).epoch == self.epoch
    }

    pub fn longest_chain(&self) -> u32 {
        self.rules.longest_chain
    }

    pub fn dividing_routine(&self, is_signed: bool, vt: Vt) -> Option<&'static str> {
        abi::dividing_routine(self.target(), is_signed, vt)
    }

    /// What the runtime's comparisons of floating-point numbers return.
    pub fn order_type(&self) -> Vt {
        let calling = &self.target().calling;
        let stated = calling.default_convention().map(|id| calling.conventions[id].order_type);
        stated.filter(|&vt| vt != Vt::NONE).unwrap_or(self.dag.pointer.clamp(Vt::I16, Vt::I32))
    }

    /// Calls a routine that gives a quotient and a remainder, unless the block has just done so.
    pub fn divide_by_call(&mut self, name: &str, is_signed: bool, operands: [Value; 2]) -> Value {
        let key = (self.dag.current, is_signed, operands.map(|operand| self.resolve(operand).0));
        let known = self.scratch.division.filter(|known| known.0 == key).map(|known| known.1);
        let wide = Vt::int(2 * self.dag.vt(operands[0]).bits());
        let both = known.unwrap_or_else(|| self.call(name, &operands, ops::Extension::Any, wide));
        self.scratch.division = Some((key, both));
        both
    }

    pub fn optimizes_size(&self) -> bool {
        self.features().has(self.target().features.opt_size)
    }

    /// Ends the compilation of the function. What is made from here on is thrown away.
    fn fail(&mut self, diagnostic: Diagnostic) {
        self.failure.get_or_insert(Failure { origin: self.dag.origin, diagnostic });
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// What stands for a value that has no parts and no bits. Until something fails, only an `Undef` has neither.
    fn undefined_part(&mut self, whole: Value, vt: Vt) -> Value {
        assert!(self.dag[whole].op == Op::Undef || self.has_failed(), "a value of an illegal type has no parts");
        self.undef(vt)
    }

    /// Fails, and gives something to go on with.
    pub fn unsupported(&mut self, value: Value) -> Value {
        // Nobody reads why a trial has failed, and finding out takes long.
        let explain = || crate::patterns::cannot_select(self.dag, self.rules, value);
        self.fail(if self.trial.is_some() { Diagnostic::error("") } else { explain() });
        self.undef(self.dag.vt(value))
    }

    /// Fails at the first node that has a type which nothing can hold, before anyone asks for the parts of that.
    fn require_scalable_registers(&self, order: &[u32]) -> Result<(), Failure> {
        let blocks = order.iter().map(|&block| self.scratch.blocks.original(Block(block)));
        let nodes = blocks
            .flat_map(|block| block.nodes.of(&self.dag.order).iter().chain(block.parameters.of(&self.dag.values)));
        let mut live = nodes.filter(|&&value| {
            self.uses(value).count > 0
                || self.dag.has_effect(value)
                || matches!(self.dag[value].op, Op::Result | Op::Parameter)
        });
        let failure = live.find_map(|&value| {
            Some(Failure { origin: self.dag[value].origin, diagnostic: scalable::lack_of_registers(self, value)? })
        });
        failure.map_or(Ok(()), Err)
    }

    fn visit_block(&mut self, block: Block) {
        let nodes = self.scratch.blocks.original(block).nodes.range();
        self.enter(block);
        for position in nodes.clone() {
            let value = self.dag.order[position];
            let node = self.dag[value];
            if node.op == Op::Result || self.uses(value).count == 0 && !self.dag.has_effect(value) {
                continue;
            }
            if self.has_failed() {
                return;
            }
            self.dag.origin = node.origin;
            self.epoch = self.uses(value).epoch;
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
                let result = lower_constrained(self, value);
                self.replace(value, result);
            }
            Op::SegmentLoad => {
                let fields = scalable::load_segments(self, value);
                self.replace(value, fields[0]);
                results.iter().for_each(|&result| self.replace(result, fields[self.dag[result].position() as usize]));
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
        // A masked store or a gather may read its operands again from where the builder loaded them.
        let early = match self.dag[value].op {
            _ if self.is_for_scalable(value) => None,
            Op::MaskedStore | Op::Gather | Op::Scatter => lower_masked(self, value, true),
            _ => combine_as_built(self, value),
        };
        if let Some(simpler) = early {
            return self.replace(value, simpler);
        }
        let mut is_plain = true;
        let mut may_fold = false;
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

    /// The node again, with this type and, if any are given, these operands.
    pub fn remake(&mut self, value: Value, vt: Vt, operands: Option<&[Value]>) -> Value {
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
        if self.has_failed() {
            return self.undef(self.dag.vt(value));
        }
        self.depth += 1;
        let result = if self.is_for_scalable(value) {
            self.lower_scalable(value)
        } else if let Some(simpler) = combine(self, value) {
            self.replace(value, simpler);
            simpler
        } else if self.defers(value) {
            self.set_form(value, Form::Deferred(Value::NONE));
            value
        } else if is_plain && self.rules.is_legal(self.dag.vt(value)) {
            self.lower_operation(value)
        } else {
            let result = lower_types(self, value);
            self.adopt(value, result)
        };
        self.depth -= 1;
        result
    }

    #[inline]
    fn is_for_scalable(&self, value: Value) -> bool {
        self.dag.has_scalable && scalable::is_own(self.dag, value)
    }

    #[inline(never)]
    fn lower_scalable(&mut self, value: Value) -> Value {
        if let Some(diagnostic) = scalable::lack_of_registers(self, value) {
            self.fail(diagnostic);
            return self.undef(self.dag.vt(value));
        }
        let result = scalable::lower(self, value);
        if result == value { value } else { self.adopt(value, result) }
    }

    #[inline]
    pub fn keep(&mut self, value: Value) -> Value {
        debug_assert!(!self.dag[value].op.floats());
        self.dag[value].block = self.dag.current;
        self.dag.list(value);
        self.set_form(value, Form::Itself);
        value
    }

    /// Calls a routine of the runtime by the name that libgcc or the C library gives it.
    pub fn call(&mut self, name: &str, arguments: &[Value], extension: ops::Extension, result: Vt) -> Value {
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
        let mut resolved = Values::new();
        let mut is_plain = true;
        for &operand in operands {
            let (operand, form) = self.resolve(operand);
            resolved.push(operand);
            is_plain &= form == Form::Itself;
        }
        if self.has_failed() {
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
