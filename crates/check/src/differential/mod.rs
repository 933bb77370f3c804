//! Differential testing: seeded random programs, run by the reference interpreter and as compiled code.

mod bench;
mod control;
mod generator;
mod masked;
mod program;
mod statements;

use ir::Type;

pub use self::bench::{Report, Transformation, test};
use self::statements::Theme;
use crate::Subject;
use crate::building::I16;
use crate::random::Random;

const STATEMENTS: u64 = 12;

/// One random function: what its seed gives, with only some of the statements.
#[derive(Clone)]
struct Case {
    pub seed: u64,
    kept: Vec<u64>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        Self { seed, kept: (0..STATEMENTS).collect() }
    }

    /// Drops statements for as long as the case still `fails`.
    pub fn shrunk(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let without = |case: &Self, position: usize| Self {
            kept: [&case.kept[..position], &case.kept[position + 1..]].concat(),
            ..*case
        };
        let alone = self.kept.iter().map(|&statement| Self { kept: vec![statement], ..self }).find(&mut fails);
        self = alone.unwrap_or(self);
        while let Some(smaller) = (0..self.kept.len()).rev().map(|position| without(&self, position)).find(&mut fails) {
            self = smaller;
        }
        self
    }

    fn theme(&self, subject: &Subject<'_>) -> Theme {
        let target = subject.target;
        let mut random = Random(self.seed);
        let is_large = target.pointer_bits > 32;
        let odd: &[u32] =
            if is_large { &[1, 3, 7, 17, 24, 33, 48, 63, 65, 96, 128, 200] } else { &[1, 3, 7, 12, 17, 24, 33] };
        let widths = [random.pick(&[8, 16, 32, 64]), random.pick(&[8, 16, 32]), random.pick(odd)];
        let integers = widths[..2 + random.below(2) as usize].iter().map(|&bits| Type::int(bits)).collect();
        // Another machine's C library may lack the routines for `half`.
        let formats: &[u32] = match target.object.is_hosted {
            true if subject.runner.is_host() => &[32, 32, 32, 64, 64, 64, 16, 128],
            true => &[32, 32, 32, 64, 64, 64, 32, 128],
            false => &[32, 32, 64],
        };
        let counts: &[u32] = if is_large { &[1, 2, 3, 4, 4, 7, 8, 8, 16, 32] } else { &[1, 2, 3] };
        let lanes = match random.below(if is_large { 3 } else { 6 }) {
            0 => vec![random.pick(counts)],
            1 if is_large => vec![random.pick(counts), random.pick(counts), 0],
            _ => vec![0],
        };
        // Wide lanes take long to compile and tell nothing new.
        let integers =
            if lanes.iter().any(|&lanes| lanes > 4) && widths[2] > 64 { vec![Type::int(widths[0])] } else { integers };
        let floats = if is_large || random.one_in(4) {
            (0..2).map(|_| Type::float(random.pick(formats))).collect()
        } else {
            vec![I16]
        };
        Theme { integers, floats, lanes, has_libm: target.object.is_hosted }
    }
}
