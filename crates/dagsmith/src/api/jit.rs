//! Code in this process.

use std::num::NonZeroUsize;

use codegen::module::{Outcome, Workshop};
use link::Input;

use super::options::Settled;
use super::{Error, Module, Options, Report, Target};
use crate::host::{self, Loaded};

/// A thread has to learn the target anew, which pays off only for so many functions.
const FUNCTIONS_FOR_THREADS: usize = 64;

/// Code and data in this process. Its addresses are valid until it is dropped.
pub struct Program(pub(super) Loaded);

impl Program {
    /// The address of a function or a variable that is neither `internal` nor `private`. To call a function,
    /// [transmute](std::mem::transmute) it to the `extern "C" fn` of its signature.
    pub fn address(&self, name: &str) -> Option<*const ()> {
        self.0.address(name.as_bytes()).map(std::ptr::with_exposed_provenance)
    }

    /// The bytes that such a function or variable takes.
    pub fn size(&self, name: &str) -> Option<usize> {
        self.0.size(name.as_bytes())
    }

    /// Runs the global constructors that have not run yet. Dropping the program then runs the destructors. Modules that
    /// have neither need no call of this.
    ///
    /// # Safety
    ///
    /// The constructors and destructors must be sound to run, and compiled for a CPU that this machine is.
    #[allow(unsafe_code)]
    pub unsafe fn start(&mut self) {
        // SAFETY: the caller promises the same.
        unsafe { self.0.start() }
    }
}

type Resolver<'t> = Box<dyn Fn(&str) -> Option<*const ()> + Send + 't>;

/// A [`Program`] to which modules can be added, even while other threads run its code.
///
/// ```
/// # #[cfg(all(target_arch = "x86_64", target_os = "linux"))] {
/// use dagsmith::{Jit, Module, Options, Target};
///
/// let target = Target::host()?;
/// let mut jit = Jit::new(&target, &Options::default())?;
/// jit.add(&Module::new("a", "define i32 @seven() { ret i32 7 }"))?;
/// jit.add(&Module::new("b", "declare i32 @seven() define i32 @f() { %n = call i32 @seven() ret i32 %n }"))?;
/// // SAFETY: that is its signature.
/// let f: extern "C" fn() -> i32 = unsafe { std::mem::transmute(jit.address("f").unwrap()) };
/// assert_eq!(f(), 7);
/// # }
/// # Ok::<(), dagsmith::Error>(())
/// ```
pub struct Jit<'t> {
    program: Program,
    target: &'t Target,
    options: Settled,
    has_own_jobs: bool,
    workshop: Workshop<'t>,
    resolver: Resolver<'t>,
}

impl<'t> Jit<'t> {
    /// The target must be for this machine, and the system must be Linux. The CPU is `native`, unless one is named.
    pub fn new(target: &'t Target, options: &Options) -> Result<Self, Error> {
        host::require(&target.tables).map_err(Error)?;
        let (observers, cpu) = (options.observers(), options.cpu.as_deref().unwrap_or("native"));
        Ok(Self {
            program: Program(Loaded::growing(observers)),
            target,
            options: options.clone().cpu(cpu).settled(&target.tables).map_err(Error)?.loaded(observers),
            has_own_jobs: options.jobs.is_some(),
            workshop: Workshop::new(&target.tables),
            resolver: Box::new(|_| None),
        })
    }

    /// Sets what is asked for the address of a name that no module has defined. If it has none, the C library is searched.
    pub fn resolve_with(&mut self, resolver: impl Fn(&str) -> Option<*const ()> + Send + 't) {
        self.resolver = Box::new(resolver);
    }

    /// Compiles and links a module, which can use what earlier ones define. It cannot define a name again, except weakly,
    /// and then the first definition counts. After an error the program is as it was.
    pub fn add(&mut self, module: &Module) -> Result<Report, Error> {
        self.add_all(std::slice::from_ref(module))
    }

    /// The same for modules that use one another.
    pub fn add_all(&mut self, modules: &[Module]) -> Result<Report, Error> {
        let mut report = Report::default();
        let inputs: base::Result<_> = modules.iter().map(|module| self.compile(module, &mut report)).collect();
        let host = |name: &[u8]| Some((self.resolver)(str::from_utf8(name).ok()?)?.expose_provenance());
        inputs.and_then(|inputs| self.program.0.add(&self.target.tables, inputs, &host)).map(|()| report).map_err(Error)
    }

    fn compile(&mut self, module: &Module, report: &mut Report) -> base::Result<Input> {
        let Outcome { output, warnings, .. } = module.open(&self.target.layout, |module| {
            let mut options = self.options;
            if !self.has_own_jobs && module.bodies().nth(FUNCTIONS_FOR_THREADS).is_none() {
                options.code.jobs = NonZeroUsize::MIN;
            }
            options.compile(&mut self.workshop, module)
        })?;
        let object = output.into_object()?;
        report.add(warnings, &object);
        Ok(Input::new(module.name(), object))
    }
}

impl std::ops::Deref for Jit<'_> {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl std::ops::DerefMut for Jit<'_> {
    fn deref_mut(&mut self) -> &mut Program {
        &mut self.program
    }
}
