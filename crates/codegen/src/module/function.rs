//! The module's side of compiling one function: what it tells the pipeline, and what it writes around the code.

use base::{Diagnostic, Result};
use ir::{Body, GlobalId, Traits};
use mc::{Directive, Part, Section, StackFact, Stream, Symbol, SymbolType};
use target::FeatureSet;

use super::Context;
use super::call_graph::Name;
use crate::debug::Description;
use crate::frame::{Frame, StackUsage};
use crate::function::hardening::EntryData;
use crate::function::{Exceptions, FunctionInfo, Outcome};
use crate::mir::Input;
use crate::pipeline::{self, Pipeline, Stage};
use crate::workshop::Workshop;
use crate::{build, emit};

/// `DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata4`, and `DW_EH_PE_absptr`.
const THROUGH_POINTER: u8 = 0x9b;
const ABSOLUTE: u8 = 0;

#[derive(Default)]
pub(super) struct Compiled {
    pub id: GlobalId,
    /// Nothing for a function that another module defines.
    pub part: Option<Part>,
    pub warnings: Vec<Diagnostic>,
    pub description: Option<Description>,
    pub stack: Option<StackUsage>,
    pub stack_facts: Vec<StackFact<Name>>,
    pub features: FeatureSet,
    /// The globals that its tables reach through [`Context::pointer_name`].
    pub pointed_to: Vec<GlobalId>,
}

/// Compiles one function after another, on one thread.
pub(super) struct Worker<'c, 's, 't> {
    context: &'c Context<'c, 's>,
    pub pipeline: Pipeline<'c, 's, 't>,
}

impl<'c, 's, 't> Worker<'c, 's, 't> {
    pub fn new(context: &'c Context<'c, 's>, workshop: &'c mut Workshop<'t>) -> Self {
        let Context { module, target, globals, options, reach, .. } = context;
        let unit = build::Unit {
            module,
            target,
            symbols: &globals.symbol,
            addresses: &globals.addresses,
            unnamed: reach.unnamed(),
        };
        let pipeline = Pipeline::new(
            workshop,
            unit,
            &globals.symbols,
            context.debug.as_ref(),
            context.stream(),
            options.checks,
            options.strict_masks,
        );
        Self { context, pipeline }
    }

    pub fn compile(&mut self, id: GlobalId) -> Result<Compiled> {
        self.compile_alone(0, Job::new(self.context, id))
    }

    /// Compiles the functions of `queue` in batches, and delivers each with the number that it came with.
    pub fn compile_all(
        &mut self,
        mut queue: impl Iterator<Item = (usize, GlobalId)>,
        mut deliver: impl FnMut(usize, Result<Compiled>),
    ) {
        let mut batch = Vec::new();
        loop {
            while self.pipeline.has_room(batch.len())
                && let Some((number, id)) = queue.next()
            {
                let mut job = Job::new(self.context, id);
                self.advance(Stage::Read, batch.len(), &mut job);
                batch.push((number, job));
            }
            if batch.is_empty() {
                return;
            }
            for &stage in &Stage::ALL[1..] {
                batch.iter_mut().enumerate().for_each(|(seat, (_, job))| self.advance(stage, seat, job));
            }
            batch.drain(..).enumerate().for_each(|(seat, (number, job))| deliver(number, self.conclude(seat, job)));
        }
    }

    fn compile_alone(&mut self, seat: usize, mut job: Job) -> Result<Compiled> {
        Stage::ALL.into_iter().for_each(|stage| self.advance(stage, seat, &mut job));
        self.conclude(seat, job)
    }

    fn advance(&mut self, stage: Stage, seat: usize, job: &mut Job) {
        let is_long = job.is_long;
        if job.failure.is_none()
            && let Err(error) = self.pipeline.run(stage, seat, job, is_long)
        {
            job.failure = Some((error, self.pipeline.was_long() && !is_long));
        }
    }

    fn conclude(&mut self, seat: usize, Job { mut compiled, failure, .. }: Job) -> Result<Compiled> {
        match failure {
            Some((_, true)) => {
                return self.compile_alone(seat, Job { is_long: true, ..Job::new(self.context, compiled.id) });
            }
            Some((error, false)) => return Err(error),
            None => {}
        }
        compiled.warnings.splice(..0, self.pipeline.bodies[seat].warnings.drain(..));
        if self.context.tells_stack_use() {
            compiled.stack_facts =
                self.context.stack_facts(&compiled, &self.pipeline.bodies[seat], self.pipeline.code(seat));
        }
        Ok(compiled)
    }
}

struct Job<'j, 's> {
    context: &'j Context<'j, 's>,
    function: &'j ir::Function<'s>,
    /// Whether it is known to need the scratch register for its far jumps.
    is_long: bool,
    compiled: Compiled,
    /// With whether another attempt should take it for long.
    failure: Option<(Diagnostic, bool)>,
}

impl<'j, 's> Job<'j, 's> {
    fn new(context: &'j Context<'j, 's>, id: GlobalId) -> Self {
        let function = context.module.globals[id].function().expect("only functions have bodies");
        Self { context, function, is_long: false, compiled: Compiled { id, ..Compiled::default() }, failure: None }
    }
}

impl pipeline::Client for Job<'_, '_> {
    fn function(&self) -> GlobalId {
        self.compiled.id
    }

    fn describe(&mut self, body: &Body<'_>, info: &mut FunctionInfo) -> Result<()> {
        let context = self.context;
        let id = self.compiled.id;
        let traits = self.function.attributes.traits;
        if context.has_forbidden_functions {
            super::forbidden::check_calls(context.module, body, &mut self.compiled.warnings)?;
        }
        let features = context.features.of(id).union(context.reach.model.features);
        info.features = context.with_protections(features, &self.function.attributes)?;
        info.symbol = context.globals.symbol[id];
        info.section = context.section(id, Section::TEXT, context.options.function_sections);
        info.align = context.module.globals[id].align;
        info.has_lines = context.debug.is_some() && self.function.subprogram.some().is_some();
        info.has_unwind_table = traits.has(Traits::UNWIND_TABLE)
            || !traits.has(Traits::NO_UNWIND)
            || info.has_lines
            || context.options.unwinds_all;
        info.hardening = context.hardening(self.function, body, info.features)?;
        context.plan_static_frame(id, traits, info);
        self.compiled.features = info.features;
        Ok(())
    }

    fn open(&mut self, info: &mut FunctionInfo, stream: &mut Stream) -> Result<()> {
        stream.begin(self.compiled.id.0, info.features);
        stream.directive(Directive::Section(&info.section))?;
        // Nothing can jump to a label that was left out, but data may still hold its address.
        info.lost_symbols.iter().try_for_each(|&label| stream.directive(Directive::Label(label)))?;
        self.context.declare(stream, self.compiled.id, Some(SymbolType::Function))?;
        self.name_exceptions(&mut info.exceptions, stream)?;
        info.has_unwind_table |= info.exceptions.personality != Symbol::NONE;
        Ok(())
    }

    fn emit(
        &mut self,
        body: &Body<'_>,
        input: Input,
        frame: &Frame,
        stream: &mut Stream,
        write: &mut pipeline::Write,
    ) -> Outcome {
        let info = input.info;
        let id = self.compiled.id;
        self.compiled.stack = Some(frame.stack_usage());
        self.compiled.warnings.extend(self.context.check_stack_size(id, frame.stack_usage()));
        let trail = write(&mut Surroundings { context: self.context, function: self.function, body }, stream)?;
        if let Some(trail) = &trail {
            let start = super::debug::start_of(stream, id);
            stream.directive(Directive::Assign(start, trail.start().into()))?;
        }
        self.context.write_static_frame(stream, info, frame.static_size)?;
        self.interrupt_vector(stream)?;
        self.list_variadic_floats(info, stream)?;
        let part = self.compiled.part.insert(stream.finish()?);
        self.compiled.description =
            trail.zip(self.context.debug.as_ref()).map(|(it, shared)| it.describe(id, part, shared));
        Ok(())
    }
}

impl Job<'_, '_> {
    /// Puts the address of an interrupt handler where its convention says.
    fn interrupt_vector(&self, stream: &mut Stream) -> Result<()> {
        let Context { target, globals, .. } = self.context;
        let convention = self.function.convention.and_then(|keyword| target.calling.named(keyword));
        let prefix = convention.map(|id| target.calling.conventions[id].vector_section.as_bytes());
        let Some((prefix, number)) =
            prefix.filter(|it| !it.is_empty()).zip(self.function.attributes.string("interrupt"))
        else {
            return Ok(());
        };
        stream.directive(Directive::Section(
            &Section::named(&[prefix, number.as_bytes()].concat(), &Section::TEXT).retained(),
        ))?;
        stream.directive(Directive::Data {
            size: (target.pointer_bits / 8) as u8,
            value: globals.symbol[self.compiled.id].into(),
        })
    }

    /// Tells the linker for bare machines that `printf` may meet floating-point numbers.
    fn list_variadic_floats(&self, info: &FunctionInfo, stream: &mut Stream) -> Result<()> {
        let Context { target, globals, .. } = self.context;
        let passed = if target.object.is_hosted { &[][..] } else { &info.abi.passed };
        let floats = passed.iter().filter(|it| it.is_unnamed && it.vt.is_float() && !it.vt.is_vector());
        let Some(bits) = floats.map(|it| it.vt.bits()).max() else { return Ok(()) };
        let address =
            Directive::Data { size: (target.pointer_bits / 8) as u8, value: globals.symbol[self.compiled.id].into() };
        [Directive::Section(&Section::variadic_floats(bits)), address]
            .into_iter()
            .try_for_each(|it| stream.directive(it))
    }

    /// Finds the symbols by which the exception table names the personality and the types.
    fn name_exceptions(&mut self, exceptions: &mut Exceptions, stream: &mut Stream) -> Result<()> {
        let context = self.context;
        // Without a routine, nothing can land on the pads.
        let is_routine = |it: &ir::Operand| !matches!(it.value, ir::Value::Int(0) | ir::Value::Undef);
        let Some(personality) = self.function.personality.filter(|it| is_routine(it) && !exceptions.pads.is_empty())
        else {
            return Ok(());
        };
        let personality =
            personality.global().ok_or_else(|| Diagnostic::error("the personality must be a function"))?;
        let mut symbol = |id: GlobalId| {
            if !context.options.is_pic {
                return context.globals.symbol[id];
            }
            self.compiled.pointed_to.push(id);
            stream.named(&context.pointer_name(id))
        };
        exceptions.pads.sort_by_key(|pad| pad.block);
        exceptions.personality = symbol(personality);
        exceptions.encoding = if context.options.is_pic { THROUGH_POINTER } else { ABSOLUTE };
        exceptions.type_symbols = exceptions.types.iter().map(|info| info.map_or(Symbol::NONE, &mut symbol)).collect();
        Ok(())
    }
}

struct Surroundings<'a, 's> {
    context: &'a Context<'a, 's>,
    function: &'a ir::Function<'s>,
    body: &'a Body<'s>,
}

impl emit::Surroundings for Surroundings<'_, '_> {
    fn name(&self) -> &[u8] {
        let globals = &self.context.globals;
        globals.symbols.name(globals.symbol[self.body.function])
    }

    fn entry_data(&self, which: EntryData, stream: &mut Stream) -> Result<()> {
        self.context.entry_data(self.body.function, self.function, which, stream)
    }
}
