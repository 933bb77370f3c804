//! Shares functions out among threads.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use base::Result;
use ir::{GlobalId, Module};

pub struct Threads<'m> {
    pub module: &'m Module<'m>,
    pub jobs: NonZeroUsize,
}

impl Threads<'_> {
    /// The results in the order of `functions`, or else the first error in that order. They are started in that order
    /// too, unless they are independent. Each thread has a state of its own.
    pub fn map<State: Default, T: Send>(
        &self,
        functions: Vec<GlobalId>,
        are_independent: bool,
        work: impl Fn(&mut State, GlobalId) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut queue: Vec<(usize, GlobalId)> = functions.into_iter().enumerate().collect();
        let helpers = self.jobs.get().min(queue.len()).saturating_sub(1);
        if are_independent && helpers > 0 {
            queue.sort_by_cached_key(|&(_, id)| std::cmp::Reverse(self.module.bodies.size(id)));
        }
        let next = AtomicUsize::new(0);
        let run = || {
            let (mut state, mut done) = (State::default(), Vec::new());
            while let Some(&(position, id)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut state, id))).unwrap_or_else(|_| {
                    state = State::default();
                    let global = &self.module.globals[id];
                    let error = self
                        .module
                        .error(global.at, format!("internal error while optimizing `@{}`", global.display_name()));
                    Err(error.note("this is a fault in dagsmith; without `--optimize`, it may compile"))
                });
                done.push((position, outcome));
            }
            done
        };
        let mut all = std::thread::scope(|scope| {
            let others: Vec<_> =
                (0..helpers).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, run).ok()).collect();
            let mut all = run();
            all.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_else(|it| resume_unwind(it))));
            all
        });
        all.sort_unstable_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }
}
