//! Jump threading: an edge on which a block's branch is already decided goes to a copy of the block without it.
//!
//! This is what makes branches of `&&`, of the front end's cleanup switches, and of the results of inlined functions.

use ops::{CondCode, Op};
use rustc_hash::FxHashMap;

use crate::graph::{Block, Clones, Edge, EdgeId, Flow, Function, Kind, Value};
use crate::simplify::{fold, implies, taken_edge};

/// What a copy may cost, and the same where size counts.
const LARGEST: [u32; 2] = [6, 2];
/// The edges into a block times those out of it.
const MOST_PAIRS: usize = 1 << 14;
const DEEPEST: u32 = 4;

/// Returns whether it has changed anything.
pub fn thread(function: &mut Function<'_>, flow: &mut Flow) -> bool {
    flow.update(function);
    let mut clones = Clones::default();
    // The latest first, so that a copy has the edges that threading gives to its original.
    for &block in flow.order.iter().rev() {
        let pairs = flow.incoming(block).len() * function.blocks[block].edges.len();
        let has_test = matches!(function[function.terminator(block)].kind, Kind::Branch | Kind::Switch);
        if has_test && flow.incoming(block).len() > 1 && pairs <= MOST_PAIRS && !flow.is_loop_header(block) {
            thread_through(function, flow, block, &mut clones);
        }
    }
    let has_changed = !clones.is_empty();
    if has_changed {
        clones.finish(function, flow);
    }
    has_changed
}

fn thread_through(function: &mut Function<'_>, flow: &Flow, block: Block, clones: &mut Clones) {
    let limit = LARGEST[usize::from(function.is(ir::Traits::SMALL))];
    let Some(cost) = function.cost_of_clone(block, limit) else { return };
    let last = function.terminator(block);
    let mut copies: FxHashMap<usize, Block> = FxHashMap::default();
    let mut has_repeated_notes = false;
    for &edge in flow.incoming(block) {
        let way = Way { function, flow, block, edge };
        let taken = way.number(function.operand(last, 0), 0).and_then(|number| taken_edge(function, last, number));
        if !function.is_redirectable(edge) || taken.is_none() && !(cost <= 1 && way.passes_a_test()) {
            continue;
        }
        if !std::mem::replace(&mut has_repeated_notes, true) {
            Clones::repeat_notes(function, flow, block);
        }
        let copy = match taken {
            None => clones.block(function, block),
            Some(taken) => {
                pass_on_weight(function, edge, block, taken);
                *copies.entry(taken).or_insert_with(|| {
                    let copy = clones.block(function, block);
                    function.keep_only_edge(copy, taken);
                    copy
                })
            }
        };
        function.edge_mut(edge).to = copy;
    }
}

/// An edge that is sure to lead on along an unlikely one is unlikely too.
fn pass_on_weight(function: &mut Function<'_>, edge: EdgeId, block: Block, taken: usize) {
    let weights = function.blocks[block].edges.iter().map(|edge| u64::from(edge.weight));
    let is_rare = u64::from(function.blocks[block].edges[taken].weight) * 100 < weights.sum();
    if let [first, second] = &mut function.blocks[edge.from].edges[..]
        && is_rare
        && first.weight == 0
    {
        let (rare, usual) = if edge.position == 0 { (first, second) } else { (second, first) };
        (rare.weight, usual.weight) = (Edge::UNLIKELY, Edge::LIKELY);
    }
}

/// A block, as it is entered along one edge.
struct Way<'a, 'm> {
    function: &'a Function<'m>,
    flow: &'a Flow,
    block: Block,
    edge: EdgeId,
}

impl Way<'_, '_> {
    /// For a parameter, its argument.
    fn given(&self, value: Value) -> Value {
        let node = &self.function[value];
        match node.kind {
            Kind::Parameter(position) if node.block == self.block => {
                self.function.resolved(self.function.edge(self.edge).arguments[position as usize])
            }
            _ => value,
        }
    }

    fn number(&self, value: Value, depth: u32) -> Option<i64> {
        let (function, value) = (self.function, self.given(value));
        match function[value].kind {
            Kind::Int(number) => Some(number),
            _ if function[value].block != self.block => self.tested_before(value),
            _ if depth == DEEPEST => None,
            Kind::Apply(Op::Truncate)
                if let Some(low) = self.low_bits(function.operand(value, 0), function[value].ty) =>
            {
                Some(low)
            }
            _ => fold(function, value, |operand| self.number(operand, depth + 1)).or_else(|| self.comparison(value)),
        }
    }

    /// The tag in a word that is otherwise unknown, as promotion makes it of an enumeration.
    fn low_bits(&self, word: Value, ty: ir::Type) -> Option<i64> {
        let (function, word) = (self.function, self.given(word));
        let with_constant = |value: Value, op: Op| {
            let number =
                (function[value].kind == Kind::Apply(op)).then(|| function.int(function.operand(value, 1)))??;
            Some((function.operand(value, 0), number))
        };
        let (rest, tag) = with_constant(word, Op::Or).unwrap_or((word, 0));
        let is_clear = with_constant(rest, Op::And).is_some_and(|(_, mask)| mask.trailing_zeros() >= ty.bits())
            || with_constant(rest, Op::Shl).is_some_and(|(_, amount)| amount >= ty.bits().into());
        (is_clear && ty.bits() < 64).then(|| ops::sign_extend(tag, ty.bits()))
    }

    /// The conditions that hold on the edge, each with whether it is true.
    fn conditions(&self) -> impl Iterator<Item = (Value, bool)> {
        let edges = std::iter::successors(Some(self.edge), |edge| self.flow.only_incoming(edge.from));
        edges.take(DEEPEST as usize).filter_map(|edge| {
            let last = self.function.terminator(edge.from);
            (self.function[last].kind == Kind::Branch).then(|| (self.function.operand(last, 0), edge.position == 0))
        })
    }

    fn tested_before(&self, value: Value) -> Option<i64> {
        let tested = self.conditions().find(|condition| condition.0 == value).map(|(_, holds)| -i64::from(holds));
        tested.or_else(|| self.comparison(value))
    }

    fn comparison(&self, value: Value) -> Option<i64> {
        let function = self.function;
        let Kind::Compare(code) = function[value].kind else { return None };
        let [left, right] = [0, 1].map(|position| self.given(function.operand(value, position)));
        if code.is_equality() && function.int(right) == Some(0) && function.is_never_null(left) {
            return Some(-i64::from(code == CondCode::Ne));
        }
        let outcome = self.conditions().filter(|_| !function[left].ty.is_float()).find_map(|(condition, holds)| {
            let Kind::Compare(known) = function[condition].kind else { return None };
            let known = (if holds { known } else { known.inverted(false) }, function.operand(condition, 1));
            (function.operand(condition, 0) == left).then(|| implies(function, known, (code, right)))?
        });
        outcome.map(|holds| -i64::from(holds))
    }

    /// Whether the block only tests a truth value that its predecessor has computed, and could branch on itself.
    fn passes_a_test(&self) -> bool {
        let function = self.function;
        let mut tested = function.operand(function.terminator(self.block), 0);
        if function[tested].block == self.block
            && matches!(function[tested].kind, Kind::Compare(_) | Kind::Apply(Op::Truncate))
        {
            tested = function.operand(tested, 0);
        }
        let mut given = self.given(tested);
        let is_passed = given != tested && function[function.terminator(self.edge.from)].kind == Kind::Jump;
        if function[given].kind == Kind::Apply(Op::ZeroExtend) {
            given = function.operand(given, 0);
        }
        is_passed
            && function[given].ty == ir::Type::I1
            && function[function.terminator(self.block)].kind == Kind::Branch
    }
}
