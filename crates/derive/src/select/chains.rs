//! Code that builds a constant from pieces, in one register.

use ops::{Op, Vt};

use super::constants::is_simple;
use super::forms::{Choices, Form, Use, reads_flags};
use super::rules::Rule;
use crate::model::code::{Argument, Code, Piece, Run, Step};
use crate::model::domain::{Domain, Unknown};
use crate::model::machine::Machine;
use crate::model::shape::{Head, Source};
use crate::model::view::{Finish, View};

/// An instruction with one free number, in the operand `at`.
#[derive(Clone)]
pub struct Holder {
    pub step: Step,
    pub at: usize,
    pub view: View,
}

impl Holder {
    pub fn new(step: &Step, view: View) -> Option<Self> {
        let at = step.arguments.iter().position(|it| matches!(it, Argument::Leaf(leaf) if leaf.view().is_some()))?;
        Some(Self { step: step.clone(), at, view })
    }

    /// The bits from `shift` up, as this operand can hold them.
    pub fn piece(&self, bias: i64, shift: u32, bits: u32) -> Option<Piece> {
        let is_signed = self.view.range.is_signed && bits == self.view.bits;
        (bits <= self.view.bits && self.view.range.shift == 0 && !self.view.range.is_nonzero).then_some(Piece {
            bias,
            shift,
            bits,
            is_signed,
        })
    }

    /// It works on the value of the last step of `code`, if there is one.
    fn append(&self, code: &mut Code, piece: Piece) {
        let mut step = self.step.clone();
        step.arguments[self.at] = Argument::Piece(piece);
        let last = Argument::Step(code.0.len().wrapping_sub(1));
        step.replace(|argument| if matches!(argument, Argument::Leaf(_)) { last } else { argument });
        code.0.push(step);
    }
}

/// Code for the constants of so many bits.
#[derive(Clone)]
pub struct Chain {
    pub code: Code,
    pub bits: u32,
    pub is_signed: bool,
}

/// Each list ends in a chain for all constants, after its shorter forms.
pub fn chains(machine: &Machine<'_>, rules: &[Rule], loaders: &[Holder], vt: Vt) -> Vec<Vec<Chain>> {
    let forms =
        Choices::new(vt, Use::Pattern).all(machine, |it| it.is_pure() && !it.is_slow() && !reads_flags(machine, it));
    let inserter = |form: &Form| {
        let view = form.leaves.iter().find_map(|leaf| leaf.view())?;
        let is_fit = form.leaves.len() == 2 && form.vt == Some(vt) && is_simple(machine, &form.step);
        Holder::new(&form.step, view).filter(|_| is_fit && view.bits > 1)
    };
    let mut all = Vec::new();
    for inserter in forms.iter().filter_map(inserter) {
        for loader in loaders.iter().filter(|it| it.view.finish == Finish::Same) {
            all.extend([false, true].map(|rounds| two_pieces(loader, &inserter, rounds).map(|chain| vec![chain])));
            let shifters = (1..=inserter.view.bits).rev().filter_map(|by| Some((by, shifter(machine, rules, vt, by)?)));
            for (by, shifter) in shifters.take(3).chain([(inserter.view.bits, Code::default())]) {
                all.push(by_shifts(loader, &inserter, &shifter, by));
            }
        }
    }
    let is_likely = |list: &Vec<Chain>| {
        let same = list.last().and_then(|chain| claim(machine, &machine.samples, vt, chain));
        same.is_some_and(|same| same.truths() == u32::MAX)
    };
    all.into_iter().flatten().filter(is_likely).collect()
}

/// Whether a chain gives its constant.
pub fn claim<D: Domain>(machine: &Machine<'_>, domain: &D, vt: Vt, chain: &Chain) -> Option<D::Value> {
    let value = domain.extend(&domain.unknown(Unknown::Variable(0), vt.bits()), chain.bits, vt.bits(), chain.is_signed);
    let run = Run::of(machine, domain, vec![value.clone()], &chain.code);
    Some(domain.compare(ops::CondCode::Eq, run.value().filter(|_| run.faults.is_none())?, &value))
}

/// One instruction has the high part in its place, and the other the low part.
fn two_pieces(loader: &Holder, inserter: &Holder, rounds: bool) -> Option<Chain> {
    let (width, starts_high) = (loader.view.width, loader.view.scale > 0);
    let split =
        if starts_high { loader.view.scale } else { width.checked_sub(inserter.view.bits).filter(|&it| it > 0)? };
    let (high, low) = if starts_high { (loader, inserter) } else { (inserter, loader) };
    let mut pieces = [high.piece(i64::from(rounds) << (split - 1), split, width - split)?, low.piece(0, 0, split)?];
    if !starts_high {
        pieces.reverse();
    }
    let mut code = Code::default();
    loader.append(&mut code, pieces[0]);
    inserter.append(&mut code, pieces[1]);
    Some(Chain { code, bits: width, is_signed: true })
}

/// A shift to the left that needs no other register.
fn shifter(machine: &Machine<'_>, rules: &[Rule], vt: Vt, by: u32) -> Option<Code> {
    let fixed = |rule: &Rule| {
        let [value, amount] = &rule.shape.operands[..] else { return None };
        let mut rule = rule.clone();
        match (value.leaf()?.source, amount.head) {
            (Source::Register, Head::Number(number)) if number == i64::from(by) => {}
            (Source::Register, Head::Leaf(leaf)) => rule.fix(machine, leaf, leaf.view()?.number_for(by.into())?),
            _ => return None,
        }
        let follows = |(at, step): (usize, &Step)| {
            let is_last = |argument| match argument {
                Argument::Leaf(_) => at == 0,
                Argument::Step(earlier) => earlier + 1 == at,
                _ => true,
            };
            step.inputs().all(is_last) && is_simple(machine, step) && step.output.is_some()
        };
        rule.code.0.iter().enumerate().all(follows).then_some(rule)
    };
    let shifts = rules.iter().filter(|rule| (rule.shape.head, rule.shape.vt) == (Head::Op(Op::Shl), vt));
    shifts.filter_map(fixed).min_by_key(|rule| rule.price).map(|rule| rule.code)
}

/// From the top down, `by` bits at a time.
fn by_shifts(loader: &Holder, inserter: &Holder, shifter: &Code, by: u32) -> Option<Vec<Chain>> {
    let (width, first) = (loader.view.width, loader.view.bits);
    let count = width.checked_sub(first).filter(|_| loader.view.scale == 0 && by < width)?.div_ceil(by);
    let is_signed = inserter.piece(0, 0, by)?.is_signed;
    let bias = |pieces: u32| (1..=pieces).filter(|_| is_signed).map(|piece| 1i64 << (piece * by - 1)).sum();
    let chain = |pieces: u32| {
        let (mut code, top) = (Code::default(), first.min(width.checked_sub(pieces * by).filter(|&it| it > 0)?));
        loader.append(&mut code, loader.piece(bias(pieces), pieces * by, top)?);
        for piece in (0..pieces).rev() {
            let last = Argument::Step(code.0.len() - 1);
            if !shifter.0.is_empty() {
                code.append(shifter, &[last; 2]);
            }
            inserter.append(&mut code, inserter.piece(bias(piece), piece * by, by)?);
        }
        let bits = if pieces == count { width } else { pieces * by + top - u32::from(is_signed) };
        Some(Chain { code, bits, is_signed: loader.view.is_signed || pieces == count })
    };
    (1..=count).map(chain).collect()
}

pub fn pieces(chain: &Chain) -> impl Iterator<Item = (&Step, usize, Piece)> {
    let piece = |(at, argument): (usize, &Argument)| {
        if let Argument::Piece(piece) = *argument { Some((at, piece)) } else { None }
    };
    chain
        .code
        .0
        .iter()
        .filter_map(move |step| step.arguments.iter().enumerate().find_map(piece).map(|(at, piece)| (step, at, piece)))
}
