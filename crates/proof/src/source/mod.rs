//! The side of a pattern that matches, as nodes whose values are terms.
//!
//! Whatever the IR leaves undefined is of one of two kinds. A division by zero or a branch on poison is assumed not to
//! happen. A shift that goes too far gives a lane of *poison*, for which any bits will do.

mod accesses;
mod chains;
mod hooks;
mod operations;
mod queries;
mod vectors;

use logic::{Long, Term};
use ops::{CondCode, Op, Vt};
use rustc_hash::FxHashMap;
use target::selection::{NO_LANE, SelectorId, frame};
use target::semantics::trees::{Attribute, PatternTree, Shape, Tree};

use crate::attempt::{Attempt, Step, Stop};
use crate::machine::fits;
use crate::masks;
use crate::memory::Memory;

#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub bits: Term,
    pub poison: Term,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    /// Nothing for a value about which the pattern does not ask.
    pub op: Option<Op>,
    pub vt: Vt,
    pub lanes: Vec<Lane>,
    /// If only some low bits of each lane are defined, how many. The others are as the [`Filling`] says.
    pub defined_bits: Option<u32>,
    pub operands: Vec<NodeId>,
    /// Its condition, its width, its scale, or what it joins with.
    pub attribute: u32,
    /// The lanes that a shuffle takes.
    pub order: Vec<i64>,
    /// Whether it is the address of code, on a CPU whose pointers to code count words.
    pub is_code: bool,
    access: Option<accesses::Access>,
    carry: Option<chains::Carry>,
    /// What a register holds when it holds this.
    contents: Option<Long>,
    /// What hooks have been told about it.
    answers: Vec<(target::hooks::Query, Term)>,
}

pub(crate) type NodeId = usize;

/// What is put in the bits that may be anything. A pattern is right if it agrees with any one of the first three.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filling {
    /// What the register has there already.
    Own,
    Zeros,
    Signs,
    Unknown,
}

/// Where execution must go on.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Next,
    /// A truth value, and the address to go to if it holds.
    Jump(Term, Term),
    Call(Term),
    Trap,
}

/// The nodes that a pattern or a case has matched.
pub(crate) struct Match<'a> {
    pub tree: &'a PatternTree,
    pub slots: FxHashMap<u8, NodeId>,
    pub rows: FxHashMap<u8, usize>,
    /// By the start of the selector's frame.
    pub selected: FxHashMap<u8, Selected<'a>>,
}

pub(crate) enum Selected<'a> {
    /// With the position of the pick.
    Case(SelectorId, usize, Match<'a>),
    /// Any case, of a selector that is known to give the signs of this node's lanes, and perhaps zeros above.
    Signs(NodeId, bool),
}

pub(crate) struct Source<'a> {
    t: &'a Attempt<'a>,
    pub filling: Filling,
    pub nodes: Vec<Node>,
    pub memory: Memory,
    /// Those of the accesses that have just one.
    pub addresses: Vec<Term>,
    pub control: Control,
    /// The address of the block that a branch names.
    pub successor: Option<Term>,
    /// The new address, if the root is an access that steps its own.
    pub stepped: Option<Term>,
    /// The links of a chain that come before the pattern's own, in order.
    pub earlier_links: Vec<Match<'a>>,
    is_within_chain: bool,
}

impl Node {
    pub fn new(t: &Attempt, op: Option<Op>, vt: Vt, lanes: impl IntoIterator<Item = Term>) -> Self {
        let lanes = lanes.into_iter().map(|bits| Lane { bits, poison: t.truth(false) }).collect();
        Self { op, vt, lanes, ..Self::default() }
    }

    pub fn splat(t: &Attempt, op: Op, vt: Vt, bits: Term) -> Self {
        Self::new(t, Some(op), vt, vec![bits; vt.lanes() as usize])
    }

    pub fn undefined(t: &Attempt, vt: Vt) -> Self {
        let lanes = vec![Lane { bits: t.zero(vt.bits()), poison: t.truth(true) }; vt.lanes() as usize];
        Self { op: Some(Op::Undef), vt, lanes, ..Self::default() }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.op, Some(Op::Constant | Op::ConstantSplat | Op::ConstantFp))
    }

    /// The number that a constant holds, in 64 bits.
    pub fn number(&self, t: &Attempt) -> Term {
        t.sext(self.lanes[0].bits, 64)
    }
}

/// The operation that a constant of this type has.
pub(crate) fn constant_op(vt: Vt) -> Op {
    match (vt.is_vector(), vt.is_float()) {
        (true, _) => Op::ConstantSplat,
        (false, true) => Op::ConstantFp,
        (false, false) => Op::Constant,
    }
}

impl<'a> Source<'a> {
    pub fn new(t: &'a Attempt<'a>, filling: Filling) -> Self {
        let (nodes, memory, addresses, successor, stepped, earlier_links, is_within_chain) = Default::default();
        Self {
            t,
            filling,
            nodes,
            memory,
            addresses,
            control: Control::Next,
            successor,
            stepped,
            earlier_links,
            is_within_chain,
        }
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Makes nodes that a pattern matches, and assumes all that it asks of them.
    pub fn matching(&mut self, tree: &'a PatternTree, is_truth: bool) -> Step<Match<'a>> {
        self.t.require(tree.requires)?;
        let (slots, rows, selected) = Default::default();
        let mut found = Match { tree, slots, rows, selected };
        self.node(&tree.root, is_truth, &mut found)?;
        if let Some((hook, slots)) = tree.guard {
            let parent = self.add(Node::default());
            let node = |&slot: &i64| if slot == frame::PARENT.into() { parent } else { found.slots[&(slot as u8)] };
            let nodes = slots.of(&self.t.target.selection.numbers).iter().map(node);
            let arguments: Vec<_> = nodes.map(|node| self.t.number(64, node as i64)).collect();
            let holds = self.predicate(hook, &arguments)?;
            self.t.assume(holds);
        }
        Ok(found)
    }

    fn node(&mut self, tree: &'a Tree, is_truth: bool, found: &mut Match<'a>) -> Step<NodeId> {
        let (t, vt) = (self.t, tree.vt);
        if vt.bits() > logic::MAX_BITS {
            return crate::attempt::beyond("has a value of more than 128 bits");
        }
        let id = match tree.shape {
            Shape::Same(slot) => found.slots[&slot],
            Shape::Any => self.input(&tree.name, vt, is_truth),
            Shape::Number(number) => self.add(Node::splat(t, constant_op(vt), vt, t.number(vt.bits(), number))),
            Shape::Selector { selector, frame, .. } => self.selected(tree, selector, frame, is_truth, found)?,
            Shape::Operation(op, _) if op.floats() => self.leaf(op, tree)?,
            Shape::Operation(op, _) | Shape::Access(op, _) => self.operation(op, tree, found)?,
        };
        found.slots.insert(tree.slot, id);
        if is_truth {
            self.assume_truth(id);
        }
        for &kind in &tree.fits {
            let (node, operand) = (&self.nodes[id], t.target.operands[kind].immediate().ok_or(Stop::Impossible)?);
            t.assume(t.any([node.number(t), t.zext(node.lanes[0].bits, 64)].map(|it| fits(t, operand, it))));
        }
        for &hook in &tree.hooks {
            let holds = self.holds_of(hook, id)?;
            t.assume(holds);
        }
        Ok(id)
    }

    /// Any value of a type.
    pub fn input(&mut self, name: &str, vt: Vt, is_truth: bool) -> NodeId {
        let t = self.t;
        let lane = |_| match (is_truth, vt.is_vector()) {
            (true, true) => t.fill(t.variable(1), vt.bits()),
            (true, false) => t.zext(t.variable(1), vt.bits()),
            (false, _) => t.variable(vt.bits()),
        };
        let id = self.add(Node::new(t, None, vt, (0..vt.lanes()).map(lane)));
        self.show(name, id);
        id
    }

    fn show(&self, name: &str, id: NodeId) {
        let name = if name.is_empty() { "an operand".into() } else { format!("${name}") };
        let node = &self.nodes[id];
        let lanes = node.lanes.iter().take(if node.is_constant() { 1 } else { usize::MAX });
        self.t.notes.borrow_mut().inputs.push((name, lanes.map(|lane| lane.bits).collect()));
    }

    fn assume_truth(&self, id: NodeId) {
        let (t, Node { vt, lanes, .. }) = (self.t, &self.nodes[id]);
        for &Lane { bits, .. } in lanes {
            let truth =
                if vt.is_vector() { t.fill(t.sign(bits), vt.bits()) } else { t.zext(t.bit(bits, 0), vt.bits()) };
            t.assume(t.eq(bits, truth));
        }
    }

    /// A constant, a symbol, a stack object or an undefined value.
    fn leaf(&mut self, op: Op, tree: &Tree) -> Step<NodeId> {
        let (t, bits) = (self.t, tree.vt.bits());
        if op == Op::Undef {
            return Ok(self.add(Node::undefined(t, tree.vt)));
        }
        let id = self.add(Node::splat(t, op, tree.vt, t.sext(t.variable(bits.min(64)), bits)));
        self.nodes[id].is_code = op == Op::GlobalAddress && t.facts.code_shift > 0 && t.pick(2)? == 1;
        self.show(&tree.name, id);
        Ok(id)
    }

    fn selected(
        &mut self,
        tree: &Tree,
        selector: SelectorId,
        frame: u8,
        is_truth: bool,
        found: &mut Match<'a>,
    ) -> Step<NodeId> {
        let t = self.t;
        if let Some(summary) = masks::for_use(t.facts, selector, is_truth) {
            let id = self.input(&tree.name, tree.vt, is_truth);
            found.selected.insert(frame, Selected::Signs(id, summary.is_clean));
            return Ok(id);
        }
        // The last case is the most general, so it is tried first.
        let (cases, position) = (&t.facts.cases[selector], t.next_pick());
        let case = cases[cases.len().saturating_sub(1 + t.pick(cases.len())?)];
        let is_root = tree.slot == 0 && !matches!(found.tree.role, target::semantics::trees::Role::Case(_));
        let is_tried = |op| t.facts.is_tried_on(found.tree.pattern, op);
        if is_root && (case.root.shape == Shape::Any || !case.root.op().is_none_or(is_tried)) {
            return Err(Stop::Impossible);
        }
        t.notes.borrow_mut().helpers.push(case.pattern);
        if case.root.shape == Shape::Any && t.facts.has_many_plain_cases(selector) {
            t.notes.borrow_mut().general_picks.push(position);
        }
        let inner = self.matching(case, is_truth)?;
        let id = inner.slots[&0];
        found.selected.insert(frame, Selected::Case(selector, position, inner));
        Ok(id)
    }

    fn operation(&mut self, op: Op, tree: &'a Tree, found: &mut Match<'a>) -> Step<NodeId> {
        let t = self.t;
        let mut node = Node { op: Some(op), vt: tree.vt, ..Node::default() };
        if let Shape::Operation(_, Some(data)) = tree.shape {
            node.attribute = data;
        }
        for (position, operand) in tree.operands.iter().enumerate() {
            node.operands.push(self.node(operand, truth_operand(op) == Some(position), found)?);
        }
        match tree.attribute {
            Attribute::None => {}
            Attribute::Block => self.successor = Some(t.hidden_input("the label", t.target.pointer_bits)),
            Attribute::OneOf(allowed) => node.attribute = self.pick_attribute(&node, allowed)?,
            Attribute::Lanes { rows, to } => {
                let rows: Vec<_> = rows.of(&t.target.selection.lanes).chunks(tree.vt.lanes() as usize).collect();
                let row = t.pick(rows.len())?;
                node.order = rows[row].iter().map(|&lane| if lane == NO_LANE { -1 } else { lane.into() }).collect();
                found.rows.insert(to, row);
            }
        }
        match tree.shape {
            Shape::Access(_, test) => self.access(node, test),
            _ if op.is_link() => self.link(op, node),
            _ => self.evaluate(node),
        }
    }

    fn pick_attribute(&self, node: &Node, allowed: u64) -> Step<u32> {
        let compares = matches!(node.op, Some(Op::SetCc | Op::SetCcE));
        let compares_integers = compares && self.nodes[node.operands[0]].vt.is_int();
        let exists = |&attribute: &u32| match CondCode::from_number(attribute) {
            Some(code) if compares_integers => CondCode::INTEGER.contains(&code),
            code => code.is_some() || !compares,
        };
        let attributes: Vec<_> = (0..u64::BITS).filter(|bit| allowed >> bit & 1 != 0).filter(exists).collect();
        let attribute = self.t.pick_from(&attributes)?;
        if let (true, Some(code), 2..) = (compares, CondCode::from_number(attribute), attributes.len()) {
            self.t.notes.borrow_mut().inputs.push((format!("the condition `{}`", code.name()), Vec::new()));
        }
        Ok(attribute)
    }

    /// What a register holds when it holds a node's value, as far as anything is known.
    pub fn contents(&mut self, id: NodeId) -> Step<Long> {
        if let Some(known) = &self.nodes[id].contents {
            return Ok(known.clone());
        }
        let (t, vt) = (self.t, self.nodes[id].vt);
        let lane = |lane: &Lane| t.choose(lane.poison, t.variable(vt.bits()), lane.bits);
        let mut parts: Vec<_> = self.nodes[id].lanes.iter().map(lane).collect();
        let room = t.facts.owned_bits(t.facts.class_of(vt)).min(logic::MAX_BITS);
        if vt.is_scalar_int() && room > vt.bits() {
            let above = t.hidden_input("the bits above a value in its register", room - vt.bits());
            let mut whole = t.concat(&[parts[0], above]);
            for promise in t.facts.promises.iter().filter(|promise| promise.from == vt) {
                let (applies, extended) = self.promised(promise, id, parts[0])?;
                let kept = Long::from(whole).with(t, 0, &t.low(extended, room.min(t.bits(extended))).into());
                whole = t.choose(applies, kept.chunks()[0], whole);
            }
            parts = vec![whole];
        }
        Ok(self.nodes[id].contents.insert(Long::of(t, &parts)).clone())
    }

    /// Whether a promise is made of a node, and what its register must then start with if its value is `bits`.
    pub fn promised(&mut self, promise: &crate::facts::Promise, id: NodeId, bits: Term) -> Step<(Term, Term)> {
        let t = self.t;
        let was_approximate = t.notes.borrow().is_approximate;
        let hooks: Vec<_> = promise.hooks.iter().map(|&hook| self.holds_of(hook, id)).collect::<Step<_>>()?;
        t.notes.borrow_mut().is_approximate = was_approximate;
        let extend = if promise.is_signed { logic::Terms::sext } else { logic::Terms::zext };
        Ok((t.all(hooks), extend(t, bits, promise.to.bits())))
    }
}

/// The operand that is a truth value.
fn truth_operand(op: Op) -> Option<usize> {
    match op {
        Op::Select | Op::VSelect | Op::BrCond | Op::MaskBits => Some(0),
        Op::MaskedLoad => Some(1),
        Op::MaskedStore | Op::Gather => Some(2),
        Op::Scatter => Some(3),
        _ => None,
    }
}
