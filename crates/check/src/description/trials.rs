//! Small functions that each hold one pattern, and the values to call them with.

use std::collections::{HashMap, HashSet};

use base::Result;
use codegen::module::default_layout;
use ir::DataLayout;
use ops::{Op, Vt};
use target::{FeatureSet, PatternId, Target};

use super::instances::Shape;
use super::programs::program;
use super::spelling::{Choices, Spelled, spell};
use super::values;
use crate::random::Random;

/// About how often a shape is evaluated.
const CALLS: usize = 48;
/// With how many choices of constants, if it has inputs too.
const CONSTANTS: usize = 6;

#[derive(Clone)]
pub(super) struct Trial<'s> {
    pub shape: &'s Shape,
    pub code: Spelled,
    /// The fields of each call, as [`super::spelling`] lays them out.
    pub rows: Vec<Vec<i64>>,
    /// What the calls must print, and the patterns that it compiles with, once they are known.
    pub expected: Vec<Option<u8>>,
    pub used: Vec<PatternId>,
}

pub(super) struct Maker<'t> {
    target: &'t Target,
    features: FeatureSet,
    layout: DataLayout,
    /// By type and by the tests, in print.
    constants: HashMap<(Vt, String), Vec<i64>>,
    random: Random,
}

impl<'t> Maker<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, features, layout: default_layout(target), constants: HashMap::default(), random: Random(0) }
    }

    pub fn trials<'s>(&mut self, shape: &'s Shape) -> Vec<Trial<'s>> {
        let Some(first) = self.spell(shape, 0, None) else { return Vec::new() };
        let choices = match (first.constants.is_empty(), first.inputs.is_empty()) {
            (true, _) => 1,
            (false, true) => CALLS,
            (false, false) => CONSTANTS,
        };
        let shifts = [None, Some(Op::Srl), Some(Op::Sra), Some(Op::Shl)];
        let mut seen = HashSet::new();
        let mut trials = Vec::new();
        for &shift in &shifts[..if shape.is_inquisitive() { shifts.len() } else { 1 }] {
            for choice in 0..choices {
                if let Some(code) = self.spell(shape, choice, shift).filter(|code| seen.insert(code.clone())) {
                    trials.push(self.trial(shape, code, CALLS / choices));
                }
            }
        }
        trials
    }

    /// A trial of nothing but what all trials need. Its shape does not matter.
    pub fn control<'s>(&mut self, shape: &'s Shape) -> Trial<'s> {
        self.trial(shape, Spelled::identity(Vt::int(self.target.pointer_bits)), CALLS)
    }

    fn trial<'s>(&mut self, shape: &'s Shape, code: Spelled, calls: usize) -> Trial<'s> {
        let rows = (0..calls).map(|call| self.row(&code, call)).collect();
        Trial { shape, code, rows, expected: Vec::new(), used: Vec::new() }
    }

    fn spell(&mut self, shape: &Shape, choice: usize, shift: Option<Op>) -> Option<Spelled> {
        let mut constant = |slot: u8, vt: Vt, is_amount: bool| {
            let tests = &shape.node(slot).tests;
            let known = self.constants.entry((vt, format!("{tests:?}")));
            let all = known.or_insert_with(|| values::constants(self.target, self.features, vt, tests));
            let defined = all.iter().filter(|&&number| !is_amount || (0..vt.bits().into()).contains(&number));
            defined.cycle().nth(choice).copied()
        };
        spell(shape, &self.layout, Choices { constant: &mut constant, shift })
    }

    fn row(&mut self, code: &Spelled, call: usize) -> Vec<i64> {
        let mut met = code.constants.clone();
        let mut row = vec![0, self.random.next() as i64];
        for &vt in &code.inputs {
            // A comparison goes wrong at its constant, or just beside it.
            let beside = met.last().filter(|_| call < 3).map(|other| other.wrapping_add(call as i64 - 1));
            let value = beside.unwrap_or_else(|| values::operand(vt, &met, &mut self.random));
            row.push(ops::sign_extend(value, vt.bits()));
            met.push(value);
        }
        row
    }
}

impl Trial<'_> {
    /// How many bytes each call prints.
    pub fn shown_bytes(&self) -> usize {
        self.code.shown.1.bytes() as usize
    }

    /// Drops the calls whose behaviour is undefined, and finds what the others must print.
    pub fn interpret(&mut self, target: &Target) -> Result<()> {
        let interpret = |trial: &Self| crate::interpret(&program(target, &[trial])?);
        self.expected = interpret(self).or_else(|_| {
            let alone = |row: &Vec<i64>| Self { rows: vec![row.clone()], ..self.clone() };
            self.rows = self.rows.iter().filter(|row| interpret(&alone(row)).is_ok()).cloned().collect();
            interpret(self)
        })?;
        Ok(())
    }
}
