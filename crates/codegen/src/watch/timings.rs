//! Where the time goes.

use std::fmt;
use std::time::{Duration, Instant};

/// The time of each pass, summed over all threads, in the order in which they first ran.
#[derive(Clone, Debug)]
pub struct Timings {
    spent: Vec<(&'static str, Duration)>,
    /// `None` if nobody has asked.
    since: Option<Instant>,
}

impl Timings {
    /// What comes before the first function. The caller adds the time that it took to make the module.
    pub const MODULE: &str = "(read the module)";

    pub(crate) fn start(is_wanted: bool) -> Self {
        Self { spent: Vec::new(), since: is_wanted.then(Instant::now) }
    }

    /// Books the time since the last lap to `pass`.
    #[inline]
    pub(crate) fn lap(&mut self, pass: &'static str) {
        if let Some(since) = self.since {
            self.add(pass, since.elapsed());
            self.skip();
        }
    }

    /// Books the time since the last lap to nothing.
    pub(crate) fn skip(&mut self) {
        self.since = self.since.map(|_| Instant::now());
    }

    pub fn add(&mut self, pass: &'static str, time: Duration) {
        match self.spent.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => self.spent.push((pass, time)),
        }
    }

    /// Adds another thread's times, in place of the time since the last lap.
    pub(crate) fn absorb(&mut self, other: &Self) {
        other.spent.iter().for_each(|&(pass, time)| self.add(pass, time));
        self.skip();
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.spent.iter().map(|entry| entry.1).sum();
        for (name, spent) in self.spent.iter().copied().chain([("total", total)]) {
            let share = 100.0 * spent.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:9.1} ms {share:5.1}%  {name}", 1e3 * spent.as_secs_f64())?;
        }
        Ok(())
    }
}
