//! How to compile.

use std::num::NonZeroUsize;

use base::Result;
use codegen::module::{Outcome, Workshop};

use crate::host::Observers;
use crate::targets;

/// How to compile. The default is what the command line does without flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) cpu: Option<String>,
    pub(super) jobs: Option<NonZeroUsize>,
    is_pic: Option<bool>,
    optimizes: bool,
    debugger: Option<bool>,
    profiler: Option<bool>,
}

impl Options {
    /// The CPU for functions that name none of their own. `native` is this machine's.
    #[must_use]
    pub fn cpu(self, name: impl Into<String>) -> Self {
        Self { cpu: Some(name.into()), ..self }
    }

    /// How many functions are compiled at once. The output does not depend on it.
    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Whether the code is position-independent. By default it is, if the target has an operating system.
    #[must_use]
    pub fn position_independent(self, is_pic: bool) -> Self {
        Self { is_pic: Some(is_pic), ..self }
    }

    /// Whether the IR is optimized first, as by `--optimize`. By default it is not.
    #[must_use]
    pub fn optimize(self, optimizes: bool) -> Self {
        Self { optimizes, ..self }
    }

    /// Whether gdb is told of loaded code. By default it is if the process is being debugged already.
    #[must_use]
    pub fn debugger(self, is_told: bool) -> Self {
        Self { debugger: Some(is_told), ..self }
    }

    /// Whether loaded functions are listed in `/tmp/perf-PID.map`. By default they are if perf has started the process.
    #[must_use]
    pub fn profiler(self, is_told: bool) -> Self {
        Self { profiler: Some(is_told), ..self }
    }

    pub(super) fn observers(&self) -> Observers {
        let present = Observers::present();
        Observers {
            debugger: self.debugger.unwrap_or(present.debugger),
            profiler: self.profiler.unwrap_or(present.profiler),
        }
    }

    pub(super) fn settled(&self, target: &target::Target) -> Result<Settled> {
        let defaults = codegen::module::Options::new(target);
        let code = codegen::module::Options {
            features: targets::features(target, self.cpu.as_deref())?,
            is_pic: self.is_pic.unwrap_or(defaults.is_pic),
            jobs: self.jobs.unwrap_or(defaults.jobs),
            ..defaults
        };
        Ok(Settled { code, optimizes: self.optimizes })
    }
}

/// Options with all that is left open filled in for a target.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    pub code: codegen::module::Options<'static>,
    optimizes: bool,
}

impl Settled {
    /// For code that goes into this process.
    pub fn loaded(mut self, observers: Observers) -> Self {
        (self.code.is_loaded, self.code.is_pic, self.code.unwinds_all) = (true, true, observers.debugger);
        self
    }

    pub fn compile(&self, workshop: &mut Workshop<'_>, module: &ir::Module<'_>) -> Result<Outcome> {
        crate::text::compile_in(workshop, module, self.code, self.optimizes)
    }
}
