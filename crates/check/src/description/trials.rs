//! Small functions that each hold one pattern, the values to call them with, and programs of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use base::{Result, Source};
use ops::{Vt, low_mask};
use target::{FeatureSet, PatternId, Target};

use super::shapes::Shape;
use super::spelling::{Choices, FIELD_BYTES, RESULT, Spelled, spell};
use super::values;
use crate::differential::{Ty, expected};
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
    /// By type and by the tests, in print.
    constants: HashMap<(Vt, String), Vec<i64>>,
    random: Random,
}

impl<'t> Maker<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, features, constants: HashMap::default(), random: Random(0) }
    }

    pub fn trials<'s>(&mut self, shape: &'s Shape) -> Vec<Trial<'s>> {
        let Some(first) = self.spell(shape, 0, None) else { return Vec::new() };
        let choices = match (first.constants.is_empty(), first.inputs.is_empty()) {
            (true, _) => 1,
            (false, true) => CALLS,
            (false, false) => CONSTANTS,
        };
        let shifts = [None, Some("lshr"), Some("ashr"), Some("shl")];
        let (mut seen, mut trials) = (HashSet::new(), Vec::new());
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

    fn spell(&mut self, shape: &Shape, choice: usize, shift: Option<&'static str>) -> Option<Spelled> {
        let mut constant = |slot: u8, vt: Vt, is_amount: bool| {
            let tests = &shape.node(slot).tests;
            let known = self.constants.entry((vt, format!("{tests:?}")));
            let all = known.or_insert_with(|| values::constants(self.target, self.features, vt, tests));
            let defined = all.iter().filter(|&&number| !is_amount || (0..vt.bits().into()).contains(&number));
            defined.cycle().nth(choice).copied()
        };
        spell(shape, Vt::int(self.target.pointer_bits), Choices { constant: &mut constant, shift })
    }

    fn row(&mut self, code: &Spelled, call: usize) -> Vec<i64> {
        let (mut met, mut row) = (code.constants.clone(), vec![0, self.random.next() as i64]);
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
    pub fn function(&self, number: usize) -> String {
        let Spelled { loads, subject, end, .. } = &self.code;
        let result = self.result().map_or("void".into(), |ty| ty.to_string());
        format!("define {result} @try{number}(ptr %row) nounwind {{\n{loads}{subject}{end}}}\n")
    }

    fn result(&self) -> Option<Ty> {
        (self.code.shown.0 == RESULT).then_some(Ty(self.code.shown.1))
    }

    /// A function that tries one row, and prints the outcome.
    fn driver(&self, number: usize) -> String {
        let (mut text, mut body) = (String::new(), String::new());
        if !self.code.aim.is_empty() {
            _ = writeln!(text, "define void @aim{number}(ptr %row) nounwind {{\n{}}}", self.code.aim);
            _ = writeln!(body, "call void @aim{number}(ptr %row)");
        }
        _ = match self.result() {
            Some(ty) => writeln!(body, "%result = call {ty} @try{number}(ptr %row)\nstore {ty} %result, ptr %row"),
            None => writeln!(body, "call void @try{number}(ptr %row)"),
        };
        _ = writeln!(body, "%shown = getelementptr i8, ptr %row, i16 {}", self.code.shown.0 * FIELD_BYTES);
        _ = writeln!(body, "call void @show{}(ptr %shown)", self.shown_bytes());
        format!("{text}define void @call{number}(ptr %row) nounwind {{\n{body}ret void\n}}\n")
    }

    /// How many bytes each call prints.
    pub fn shown_bytes(&self) -> usize {
        self.code.shown.1.bytes() as usize
    }

    fn write(&self, target: &Target, number: usize, text: &mut String, main: &mut String) {
        let types = [Vt::I64; 2].into_iter().chain(self.code.inputs.iter().copied());
        let field = |(&value, vt): (&i64, Vt)| {
            let unused = if target.is_big_endian { 64 - 8 * vt.bytes() } else { 0 };
            format!("i64 {}", (value & low_mask(vt.bits()) as i64) << unused)
        };
        let fields: Vec<_> = self.rows.iter().flat_map(|row| row.iter().zip(types.clone()).map(field)).collect();
        _ = writeln!(text, "@rows{number} = internal global [{} x i64] [{}], align 8", fields.len(), fields.join(", "));
        *text += &(self.function(number) + &self.driver(number));
        for offset in (0..fields.len()).step_by(types.count()).map(|field| field * FIELD_BYTES) {
            _ = writeln!(main, "call void @call{number}(ptr getelementptr (i8, ptr @rows{number}, i32 {offset}))");
        }
    }

    /// Drops the calls whose behaviour is undefined, and finds what the others must print.
    pub fn interpret(&mut self, target: &Target) -> Result<()> {
        let interpret = |trial: &Self| expected(&program(target, &[trial]), target);
        self.expected = interpret(self).or_else(|_| {
            let alone = |row: &Vec<i64>| Self { rows: vec![row.clone()], ..self.clone() };
            self.rows = self.rows.iter().filter(|row| interpret(&alone(row)).is_ok()).cloned().collect();
            interpret(self)
        })?;
        Ok(())
    }
}

pub(super) fn declarations(trials: &[&Trial<'_>]) -> String {
    let all: BTreeSet<_> = trials.iter().flat_map(|trial| &trial.code.declarations).map(String::as_str).collect();
    all.into_iter().collect()
}

/// It has no comparison, no branch and no loop of its own, so a wrong one in a trial cannot hide itself.
pub(super) fn program(target: &Target, trials: &[&Trial<'_>]) -> Source {
    let (mut text, mut main) = (declarations(trials), String::new());
    let int = Ty(if target.pointer_bits < 32 { Vt::I16 } else { Vt::I32 });
    trials.iter().enumerate().for_each(|(number, trial)| trial.write(target, number, &mut text, &mut main));
    for bytes in trials.iter().map(|trial| trial.shown_bytes()).collect::<BTreeSet<_>>() {
        _ = writeln!(text, "define void @show{bytes}(ptr %at) nounwind {{");
        for n in 0..bytes {
            _ = writeln!(text, "%at{n} = getelementptr i8, ptr %at, i16 {n}\n%byte{n} = load i8, ptr %at{n}");
            _ = writeln!(text, "%wide{n} = zext i8 %byte{n} to {int}\ncall {int} @putchar({int} %wide{n})");
        }
        text += "ret void\n}\n";
    }
    _ = writeln!(text, "declare {int} @putchar({int})\ndefine {int} @main() nounwind {{\n{main}ret {int} 0\n}}");
    Source::new("trials.ll", text)
}
