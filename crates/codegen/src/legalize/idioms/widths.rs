//! Chooses the width of the lanes in which each node of a block is computed.
//!
//! Going forwards, it finds the cheapest recipe for the low bits of each node at each width, from those of its
//! operands. A node with several users charges each its share. Going backwards, it marks what the other nodes need,
//! and then it makes that, each where its node stood.

use ops::{Extension, Flags, Op, Vt};
use rustc_hash::FxHashMap;

use super::is_regular;
use super::prices::{Known, Question, has_instruction, price, registers};
use super::ranges::Ranges;
use super::recipes::{Application, Recipes, Term, WIDTHS, apply, extension_op, has_recipes};
use crate::analysis::Flow;
use crate::dag::rewrite::{Rewriter, rewrite};
use crate::dag::{Dag, Emit, Payload, UseCounts, Value, Values};
use crate::function::Block;
use crate::legalize::Legality;

/// How much cheaper a recipe must be than an earlier one. Shares are not exact.
const MARGIN: f32 = 0.05;

#[derive(Clone)]
struct Choice {
    term: Term,
    cost: f32,
    is_wanted: bool,
    made: Value,
}

#[derive(Default)]
struct Entry {
    /// By width. Truth values and scalars have only the first.
    choices: [Option<Choice>; WIDTHS.len()],
    /// How many nodes with recipes use it.
    users: u32,
    /// Whether any other does, and so needs it as it is.
    is_root: bool,
}

fn slot(bits: u32) -> usize {
    bits.max(8).ilog2() as usize - 3
}

fn own_slot(vt: Vt) -> usize {
    if vt.is_vector() { slot(vt.bits()) } else { 0 }
}

struct Chooser<'c, 't> {
    dag: &'c Dag,
    rules: &'c mut Legality<'t>,
    flow: &'c Flow,
    uses: &'c UseCounts,
    ranges: &'c Ranges,
    block: Block,
    has_mask_registers: bool,
    entries: FxHashMap<Value, Entry>,
}

pub fn choose(
    dag: &mut Dag,
    rules: &mut Legality<'_>,
    flow: &Flow,
    uses: &UseCounts,
    ranges: &mut Ranges,
    block: Block,
) {
    let is_flexible = |&value: &Value| uses.of(value).count > 0 && has_recipes(dag, value);
    let nodes: Vec<Value> = dag.listed(block).iter().copied().filter(is_flexible).collect();
    let mut entries: FxHashMap<Value, Entry> = nodes.iter().map(|&node| (node, Entry::default())).collect();
    for &node in &nodes {
        if is_regular(dag.vt(node)) {
            ranges.add(dag, node);
        }
        dag.operands(node).iter().for_each(|&operand| entries.entry(operand).or_default().users += 1);
    }
    let has_mask_registers = dag.has_scalable || rules.legal_types().any(|vt| vt.is_vector() && vt.bits() == 1);
    let mut chooser = Chooser { dag, rules, flow, uses, ranges, block, has_mask_registers, entries };
    nodes.iter().for_each(|&node| chooser.consider(node));
    let mut entries = chooser.entries;
    for &node in nodes.iter().rev() {
        let own = own_slot(dag.vt(node));
        let is_wanted = |&at: &usize| {
            at == own && entries[&node].is_root || entries[&node].choices[at].as_ref().is_some_and(|it| it.is_wanted)
        };
        for at in (0..WIDTHS.len()).filter(is_wanted).collect::<Vec<_>>() {
            want(&mut entries, node, at);
        }
    }
    let mut nodes = nodes.into_iter().peekable();
    rewrite(dag, block, |out, value| {
        nodes.next_if_eq(&value)?;
        let is_wanted = |&at: &usize| entries[&value].choices[at].as_ref().is_some_and(|choice| choice.is_wanted);
        for at in (0..WIDTHS.len()).filter(is_wanted).collect::<Vec<_>>() {
            make(out, &mut entries, value, at);
        }
        let own = entries[&value].choices[own_slot(out.dag.vt(value))].as_ref().and_then(|own| own.made.some());
        own.or_else(|| Some(out.dag.undef(out.dag.vt(value))).filter(|_| out.dag[value].op == Op::PartialSum))
    });
}

/// Calls `found` with each node that a term is made from, and the slot of its choice.
fn each_input(term: &Term, found: &mut impl FnMut(Value, usize)) {
    match term {
        &Term::At(value, bits) => found(value, slot(bits)),
        &Term::Mask(value, _) => found(value, 0),
        Term::Apply(application) => application.operands.iter().for_each(|operand| each_input(operand, found)),
        Term::Whole(_) | Term::Number(..) => {}
    }
}

/// Marks a choice, the node's other choices that it rests on, and those of its operands.
fn want(entries: &mut FxHashMap<Value, Entry>, value: Value, at: usize) {
    let choice = choice_of(entries, value, at);
    choice.is_wanted = true;
    each_input(&choice.term.clone(), &mut |input, at| match input == value {
        true => want(entries, input, at),
        false => choice_of(entries, input, at).is_wanted = true,
    });
}

fn choice_of(entries: &mut FxHashMap<Value, Entry>, value: Value, at: usize) -> &mut Choice {
    entries.get_mut(&value).and_then(|entry| entry.choices[at].as_mut()).expect("a recipe rests on what has one")
}

fn make(out: &mut Rewriter<'_>, entries: &mut FxHashMap<Value, Entry>, value: Value, at: usize) -> Value {
    let Choice { term, made, .. } = choice_of(entries, value, at).clone();
    let made = made.some().unwrap_or_else(|| make_term(out, entries, &term));
    choice_of(entries, value, at).made = made;
    made
}

fn make_term(out: &mut Rewriter<'_>, entries: &mut FxHashMap<Value, Entry>, term: &Term) -> Value {
    let Application { op, vt, payload, flags, operands } = match term {
        &Term::At(value, bits) => return make(out, entries, value, slot(bits)),
        &Term::Mask(value, _) => return make(out, entries, value, 0),
        &Term::Whole(value) => return out.latest(value),
        &Term::Number(vt, number) => return out.dag.int(vt, number),
        Term::Apply(application) => &**application,
    };
    let operands: Values = operands.iter().map(|operand| make_term(out, entries, operand)).collect();
    match (op, &operands[..]) {
        (Op::PartialSum, &[sums, terms]) => add_anywhere(out.dag, sums, terms),
        _ => out.dag.node(*op, *vt, &operands, *payload, *flags),
    }
}

/// Adds all the lanes of `terms`, which may be longer or shorter, to those of `sums`.
fn add_anywhere(dag: &mut Dag, sums: Value, terms: Value) -> Value {
    if dag.vt(sums) == dag.vt(terms) {
        return dag.binary(Op::Add, sums, terms);
    }
    let (count, length) = (i64::from(dag.vt(sums).lanes()), i64::from(dag.vt(terms).lanes()));
    let zeros = dag.int(dag.vt(terms), 0);
    let part = |first: i64| {
        let lanes: Vec<i64> =
            (first..first + count).map(|lane| if lane < length { lane } else { length + lane % length }).collect();
        dag.shuffle(terms, zeros, &lanes)
    };
    let parts: Values = (0..length).step_by(count as usize).map(part).collect();
    // The sums are added last, since a loop waits for them.
    let all = parts.into_iter().reduce(|left, right| dag.binary(Op::Add, left, right));
    dag.binary(Op::Add, sums, all.expect("a vector has lanes"))
}

impl Chooser<'_, '_> {
    fn consider(&mut self, value: Value) {
        let (dag, vt) = (self.dag, self.dag.vt(value));
        dag.operands(value).iter().for_each(|&operand| self.consider_leaf(operand));
        let is_root = self.uses.of(value).count > self.entries[&value].users;
        self.entry(value).is_root = is_root;
        let recipes = Recipes { dag, ranges: self.ranges, value };
        let as_built = recipes.as_built();
        let cost = self.cost(&as_built, true).unwrap_or(f32::from(u16::MAX));
        self.record(value, own_slot(vt), as_built, cost);
        if !is_regular(vt) {
            return recipes.for_other_type().into_iter().for_each(|term| self.offer(value, 0, term));
        }
        for bits in WIDTHS.into_iter().filter(|&bits| bits <= vt.bits()) {
            recipes.at(bits).into_iter().for_each(|term| self.offer(value, slot(bits), term));
        }
        self.convert(value);
    }

    fn entry(&mut self, value: Value) -> &mut Entry {
        self.entries.entry(value).or_default()
    }

    /// An operand that has no recipes can only be taken as it is, or truncated.
    fn consider_leaf(&mut self, value: Value) {
        let (dag, vt) = (self.dag, self.dag.vt(value));
        if self.entry(value).choices[own_slot(vt)].is_some() {
            return;
        }
        let [block, own] =
            [self.block, dag[value].block].map(|it| it.some().and_then(|it| self.flow.loops.innermost(it.0 as usize)));
        let is_made_here = block == own && !dag[value].op.floats() && dag[value].op != Op::Splat;
        let is_private = self.uses.of(value).count == self.entry(value).users;
        let source = dag.as_op(value, Op::Shuffle).filter(|_| is_private && is_made_here);
        let cost = source.map_or(0, |[source]| 2 * registers(self.rules, dag.vt(source)));
        self.record(value, own_slot(vt), Term::Whole(value), cost as f32);
        for bits in WIDTHS.into_iter().filter(|&bits| bits < vt.bits()) {
            let narrow = vt.with_bits(bits);
            let term = match dag.as_op(value, Op::Splat) {
                Some([scalar]) => {
                    apply(Op::Splat, narrow, &[apply(Op::Truncate, narrow.element(), &[Term::Whole(scalar)])])
                }
                None => self.truncation(value, vt.bits(), bits),
            };
            if is_made_here { self.offer(value, slot(bits), term) } else { self.record(value, slot(bits), term, 0.0) }
        }
    }

    fn truncation(&self, value: Value, from: u32, bits: u32) -> Term {
        let promise =
            |extension, flag| if self.ranges.fits(self.dag, value, extension, bits) { flag } else { Flags::NONE };
        let flags = promise(Extension::Sign, Flags::NO_SIGNED_WRAP) | promise(Extension::Zero, Flags::NO_UNSIGNED_WRAP);
        let (vt, operands) = (self.dag.vt(value).with_bits(bits), vec![Term::At(value, from)]);
        Term::Apply(Box::new(Application { op: Op::Truncate, vt, payload: Payload::NONE, flags, operands }))
    }

    /// Each width may also be had from another: by an extension if no bits are lost, or by a truncation.
    fn convert(&mut self, value: Value) {
        let vt = self.dag.vt(value);
        let widths = || WIDTHS.into_iter().filter(|&bits| bits <= vt.bits());
        // Only from choices that do not themselves come from another width, so that none can rest on itself.
        let sources: Vec<u32> = widths().filter(|&bits| self.entries[&value].choices[slot(bits)].is_some()).collect();
        for bits in widths().rev() {
            for &from in sources.iter().filter(|&&from| from != bits) {
                let extension = [Extension::Zero, Extension::Sign]
                    .into_iter()
                    .find(|&it| self.ranges.fits(self.dag, value, it, from));
                let term = match extension {
                    _ if self.rests_on(value, from, bits) => continue,
                    _ if from > bits => self.truncation(value, from, bits),
                    Some(extension) => apply(extension_op(extension), vt.with_bits(bits), &[Term::At(value, from)]),
                    None => continue,
                };
                let entry = &self.entries[&value];
                let source = entry.choices[slot(from)].as_ref().filter(|_| !entry.is_root || from != vt.bits());
                let cost = source.map_or(0.0, |source| source.cost);
                let own = self.cost_of_operations(&term, false);
                own.into_iter().for_each(|own| self.keep_if_cheaper(value, slot(bits), term.clone(), cost + own));
            }
        }
    }

    /// Whether the node's choice at one width is made from its choice at another.
    fn rests_on(&self, value: Value, bits: u32, other: u32) -> bool {
        let mut rests = false;
        if let Some(choice) = &self.entries[&value].choices[slot(bits)] {
            each_input(&choice.term, &mut |input, at| {
                rests |= input == value && (at == slot(other) || self.rests_on(value, WIDTHS[at], other))
            });
        }
        rests
    }

    fn record(&mut self, value: Value, at: usize, term: Term, cost: f32) {
        self.entry(value).choices[at] = Some(Choice { term, cost, is_wanted: false, made: Value::NONE });
    }

    fn keep_if_cheaper(&mut self, value: Value, at: usize, term: Term, cost: f32) {
        if self.entry(value).choices[at].as_ref().is_none_or(|known| cost + MARGIN < known.cost) {
            self.record(value, at, term, cost);
        }
    }

    fn offer(&mut self, value: Value, at: usize, term: Term) {
        if let Some(cost) = self.cost(&term, false) {
            self.keep_if_cheaper(value, at, term, cost);
        }
    }

    fn cost(&mut self, term: &Term, is_as_built: bool) -> Option<f32> {
        let mut inputs = Vec::new();
        each_input(term, &mut |value, at| inputs.push((value, at)));
        inputs.sort_unstable();
        inputs.dedup();
        let share = |&(value, at): &(Value, usize)| {
            self.consider_leaf(value);
            let entry = &self.entries[&value];
            let is_there_anyway = entry.is_root && at == own_slot(self.dag.vt(value));
            entry.choices[at].as_ref().map(|it| if is_there_anyway { 0.0 } else { it.cost / entry.users.max(1) as f32 })
        };
        let shares: f32 = inputs.iter().map(share).sum::<Option<f32>>()?;
        Some(shares + self.cost_of_operations(term, is_as_built)?)
    }

    fn cost_of_operations(&mut self, term: &Term, is_as_built: bool) -> Option<f32> {
        let application = match term {
            // What goes into a splat is usually the same in every turn of a loop.
            Term::Apply(application) if application.op != Op::Splat => &**application,
            &Term::Mask(mask, bits) => return self.cost_of_fitting(mask, bits),
            _ => return Some(0.0),
        };
        let Application { op, vt, payload, flags, ref operands } = *application;
        let below: f32 =
            operands.iter().map(|operand| self.cost_of_operations(operand, is_as_built)).sum::<Option<f32>>()?;
        let needs_instruction =
            matches!(op, Op::MulRound | Op::MulHs | Op::MulHu | Op::GroupDotU | Op::GroupDotS | Op::GroupDotUS);
        if needs_instruction && !is_as_built && !has_instruction(self.rules, op, vt) {
            return None;
        }
        let mut question =
            Question { op, vt, payload, flags, operands: operands.iter().map(|it| self.shape(op, it)).collect() };
        let own = match (op, &operands[..]) {
            (Op::PartialSum, _) => registers(self.rules, question.operands[1].0),
            (Op::SignExtend, [Term::Mask(..)]) if !self.has_mask_registers => 0,
            (Op::ZeroExtend, [Term::Mask(..)]) if !self.has_mask_registers => registers(self.rules, vt),
            (Op::ZeroExtend | Op::SignExtend, &[Term::At(input, _)]) if self.is_loaded(input) => {
                registers(self.rules, vt).min(price(self.rules, question)?)
            }
            _ => {
                // Truth values are priced at the width of the lanes that they are about.
                if op == Op::VSelect && !self.has_mask_registers {
                    question.operands[0].0 = vt;
                }
                price(self.rules, question)?
            }
        };
        Some(below + own as f32)
    }

    /// Whether an extension can take the value from memory.
    fn is_loaded(&self, value: Value) -> bool {
        let value =
            self.dag.as_op(value, Op::ZeroExtend).or(self.dag.as_op(value, Op::SignExtend)).map_or(value, |[it]| it);
        self.dag[value].op == Op::Load && self.uses.of(value).count == 1
    }

    /// Of bringing truth values that are held in lanes from the width of their comparison to another.
    fn cost_of_fitting(&mut self, mask: Value, bits: u32) -> Option<f32> {
        let from = self.compared_width(mask, 3).filter(|&from| from != bits && !self.has_mask_registers);
        let Some(from) = from else { return Some(0.0) };
        let (vt, op) = (self.dag.vt(mask), if from > bits { Op::Truncate } else { Op::SignExtend });
        let operands = [(vt.with_bits(from), Known::Signed(1))].into_iter().collect();
        let question = Question { op, vt: vt.with_bits(bits), payload: Payload::NONE, flags: Flags::NONE, operands };
        Some(price(self.rules, question)? as f32 / self.uses.of(mask).count.max(1) as f32)
    }

    fn compared_width(&self, mask: Value, depth: u32) -> Option<u32> {
        let chosen = self.entries.get(&mask).and_then(|entry| entry.choices[0].as_ref());
        match (self.dag[mask].op, chosen.map(|choice| &choice.term)) {
            (Op::SetCc, Some(Term::Apply(comparison))) => Some(self.shape(Op::SetCc, &comparison.operands[0]).0.bits()),
            (Op::SetCc, _) => Some(self.dag.vt(self.dag.operand(mask, 0)).bits()),
            (Op::And | Op::Or | Op::Xor, _) => self.compared_width(self.dag.operand(mask, 0), depth.checked_sub(1)?),
            _ => None,
        }
    }

    /// What the price of `op` can depend on, of one of its operands.
    fn shape(&self, op: Op, term: &Term) -> (Vt, Known) {
        let (value, bits) = match term {
            &Term::At(value, bits) => (value, bits),
            &(Term::Mask(value, _) | Term::Whole(value)) => return (self.dag.vt(value), Known::Nothing),
            &Term::Number(vt, number) => return (vt, Known::Number(number)),
            Term::Apply(application) => return (application.vt, Known::Nothing),
        };
        let fits = |extension, bits| op == Op::Mul && self.ranges.fits(self.dag, value, extension, bits);
        let known = match self.dag.signed(value) {
            Some(number) => Known::Number(number),
            None if self.dag[value].op == Op::Splat => Known::Uniform,
            None if fits(Extension::Zero, bits / 2 - 1) => Known::Unsigned(bits / 2 - 1),
            None if fits(Extension::Zero, bits / 2) => Known::Unsigned(bits / 2),
            None if fits(Extension::Sign, bits / 2) => Known::Signed(bits / 2),
            None => Known::Nothing,
        };
        (self.dag.vt(value).with_bits(bits), known)
    }
}
