//! Where the time goes.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    Module,
    Read,
    Build,
    Legalize,
    Select,
    Allocate,
    Emit,
    Data,
    Join,
}

const NAMES: [&str; 9] = [
    "parse the module",
    "parse and verify bodies",
    "build DAGs",
    "combine and legalize",
    "select",
    "allocate and lay out",
    "encode",
    "write data",
    "join",
];

/// The time of each pass, summed over all threads.
#[derive(Clone, Debug)]
pub struct Timings {
    spent: [Duration; NAMES.len()],
    since: Instant,
    /// The pass after that of the last lap.
    next: usize,
}

impl Timings {
    pub(super) fn start() -> Self {
        Self { spent: Default::default(), since: Instant::now(), next: 0 }
    }

    /// Books the time since the last lap to `pass`.
    pub(super) fn lap(&mut self, pass: Pass) {
        let now = Instant::now();
        self.next = pass as usize + 1;
        self.spent[pass as usize] += now - std::mem::replace(&mut self.since, now);
    }

    pub(super) fn begin_function(&mut self) {
        self.next = Pass::Read as usize;
    }

    /// The name of the pass that has not had its lap.
    pub(super) fn interrupted(&self) -> &'static str {
        NAMES[self.next % NAMES.len()]
    }

    /// Adds another thread's times, in place of the time since the last lap.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.spent.iter_mut().zip(other.spent).for_each(|(own, other)| *own += other);
        self.since = Instant::now();
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.spent.iter().sum();
        for (name, spent) in NAMES.into_iter().zip(self.spent).chain([("total", total)]) {
            let share = 100.0 * spent.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:9.1} ms {share:5.1}%  {name}", 1e3 * spent.as_secs_f64())?;
        }
        Ok(())
    }
}
