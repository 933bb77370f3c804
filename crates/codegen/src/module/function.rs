//! The way of one function, from its text to its part of the output.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;

use base::{Diagnostic, Result};
use ir::{Body, GlobalId, Inst, Traits};
use mc::{Directive, Part, Section, Stream, Symbol, SymbolType};
use rustc_hash::FxHashMap;
use target::{FeatureSet, PatternId};

use super::explain::{Finals, ir_stage};
use super::lines::Lines;
use super::{Context, Pass, Timings};
use crate::analysis::Flow;
use crate::dag::{Dag, Printer};
use crate::explain::{Line, Stage, dag_lines, machine_lines};
use crate::finish::{self, Exceptions, Request};
use crate::rules::Rules;
use crate::tables::{Failure, Origin};
use crate::{build, induction, legalize, mir, select};

/// `DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata4`, and `DW_EH_PE_absptr`.
const THROUGH_POINTER: u8 = 0x9b;
const ABSOLUTE: u8 = 0;

pub(super) struct Compiled {
    pub id: GlobalId,
    /// Nothing for a function that another module defines.
    pub part: Option<Part>,
    pub warnings: Vec<Diagnostic>,
    pub has_lines: bool,
    pub stack: Option<finish::StackUsage>,
    pub features: FeatureSet,
    /// The globals that its tables reach through [`Context::pointer_name`].
    pub pointed_to: Vec<GlobalId>,
}

/// The arenas of every stage. They are lent to one function after another, so that nothing is allocated twice.
#[derive(Default)]
struct Scratch<'s> {
    body: Body<'s>,
    build: build::Scratch,
    dag: Dag,
    legalize: legalize::Scratch,
    select: select::Scratch,
    flow: Flow,
    machine: mir::Function,
    finish: finish::Scratch,
    lines: RefCell<Lines>,
}

/// What one thread needs.
pub(super) struct Worker<'c, 's> {
    context: &'c Context<'c, 's>,
    stream: Stream<'c>,
    scratch: Scratch<'s>,
    rules: FxHashMap<FeatureSet, Rules<'c>>,
    pub timings: Timings,
    /// The stages so far, while a function is being explained.
    stages: Option<Vec<Stage>>,
}

impl<'c, 's> Worker<'c, 's> {
    pub fn new(context: &'c Context<'c, 's>) -> Self {
        Self {
            context,
            stream: context.stream(),
            scratch: Scratch::default(),
            rules: FxHashMap::default(),
            timings: Timings::start(),
            stages: None,
        }
    }

    /// Like [`Self::compile`], but a fault of dagsmith's own becomes an error that says where it happened.
    pub fn compile_guarded(&mut self, id: GlobalId) -> Result<Compiled> {
        std::panic::catch_unwind(AssertUnwindSafe(|| self.compile(id))).unwrap_or_else(|_| {
            let (module, stage) = (self.context.module, self.timings.interrupted());
            *self = Self::new(self.context);
            let message =
                format!("internal error in `@{}`, at the stage \"{stage}\"", module.globals[id].display_name());
            Err(module.source.error(module.globals[id].span, message).with_call_to_report())
        })
    }

    pub fn compile(&mut self, id: GlobalId) -> Result<Compiled> {
        let (module, global) = (self.context.module, &self.context.module.globals[id]);
        self.timings.begin_function();
        self.scratch.body.read(module, id, self.context.options.strict_masks)?;
        self.timings.lap(Pass::Read);
        let warnings = std::mem::take(&mut self.scratch.body.warnings);
        let features = FeatureSet::default();
        let mut compiled =
            Compiled { id, part: None, warnings, has_lines: false, stack: None, features, pointed_to: Vec::new() };
        if let Some(function) = global.function().filter(|_| global.is_defined()) {
            if self.context.has_forbidden_functions {
                super::forbidden::check_calls(module, &self.scratch.body, &mut compiled.warnings)?;
            }
            let features = self.context.features.of(id).union(self.context.reach.model.features);
            let features = self.context.with_protections(features, function.attributes.traits);
            compiled.features = features.map_err(|error| error.at(module.source.locate(global.span)))?;
            let outcome = self.select(compiled.features).and_then(|()| self.finish(function, &mut compiled));
            outcome.map_err(|Failure { origin, diagnostic }| {
                match self.scratch.body.instructions.get(Inst(origin.0)) {
                    Some(instruction) => diagnostic.at(module.locate(instruction.at)),
                    None => diagnostic.at(module.source.locate(global.span)),
                }
            })?;
        }
        Ok(compiled)
    }

    /// Compiles a function, and tells each stage of it.
    pub fn explain(&mut self, id: GlobalId) -> Result<Vec<Stage>> {
        self.stages = Some(Vec::new());
        self.scratch.select.story = Some((Vec::new(), self.context.globals.symbols.clone()));
        self.compile(id)?;
        let ir = ir_stage(self.context.module, &self.scratch.body);
        Ok([ir].into_iter().chain(self.stages.take().unwrap_or_default()).collect())
    }

    /// Compiles a function, and gives the patterns and cases that were used, even if it then failed.
    pub fn matches(&mut self, id: GlobalId) -> (Vec<PatternId>, Result<()>) {
        self.scratch.select.used = Some(Vec::new());
        let outcome = self.compile_guarded(id).map(drop);
        (self.scratch.select.used.take().unwrap_or_default(), outcome)
    }

    /// From the verified body to instructions on virtual registers.
    fn select(&mut self, features: FeatureSet) -> std::result::Result<(), Failure> {
        let (Context { module, target, globals, .. }, scratch) = (self.context, &mut self.scratch);
        let rules = self.rules.entry(features).or_insert_with(|| Rules::new(target, features));
        let unit = build::Unit {
            module,
            target,
            symbols: &globals.symbol,
            addresses: &globals.addresses,
            unnamed: self.context.reach.unnamed(),
        };
        build::run(unit, &scratch.body, features, &mut scratch.build, &mut scratch.dag)?;
        self.timings.lap(Pass::Build);
        let mut tell = |title, lines: &mut dyn FnMut() -> Vec<Line>| {
            self.stages.iter_mut().for_each(|stages| stages.push(Stage { title, lines: lines() }));
        };
        let symbols = &globals.symbols;
        let printed = |dag: &Dag| dag_lines(Printer { dag, target, symbols: Some(symbols) });
        tell("Initial selection DAG", &mut || printed(&scratch.dag));
        if !features.has(target.features.opt_size) {
            induction::reduce(&mut scratch.dag, &mut scratch.flow);
        }
        legalize::run(&mut scratch.dag, rules, &mut scratch.legalize)?;
        self.timings.lap(Pass::Legalize);
        tell("Legalized selection DAG", &mut || printed(&scratch.dag));
        select::run(&mut scratch.dag, rules, &mut scratch.select, &mut scratch.flow, &mut scratch.machine)?;
        self.timings.lap(Pass::Select);
        tell("Matches", &mut || scratch.select.story.take().into_iter().flat_map(|story| story.0).rev().collect());
        tell("Before register allocation", &mut || machine_lines(target, symbols, &scratch.machine));
        Ok(())
    }

    /// From there to bits or text.
    fn finish(&mut self, function: &ir::Function<'s>, compiled: &mut Compiled) -> std::result::Result<(), Failure> {
        let (context, id, features) = (self.context, compiled.id, compiled.features);
        let Context { module, target, globals, files, .. } = context;
        let section = context.section(id, Section::TEXT, context.options.function_sections);
        self.open(id, features, &section)?;
        let exceptions = self.exceptions(function, &mut compiled.pointed_to)?;
        let Scratch { body, build, flow, machine, finish, lines, .. } = &mut self.scratch;
        lines.get_mut().clear();
        let line = |origin: Origin| {
            let location = origin.some().map_or(function.subprogram, |it| body.instructions[Inst(it.0)].location);
            lines.borrow_mut().of(module, files, location)
        };
        let (traits, has_lines) =
            (function.attributes.traits, !files.is_empty() && function.subprogram.some().is_some());
        let finals = self.stages.is_some().then(|| Finals::new(target, features));
        let observer = finals.as_ref().map(|finals| {
            |inst: &mc::Inst, origin, pattern, stream: &mut Stream<'_>| finals.see(inst, origin, pattern, stream)
        });
        let hardening = context.hardening(function, body, features)?;
        if features.has_any(target.frame.hardening.thunked_jumps) && !build.block_symbols.is_empty() {
            // A jump through a thunk is a call, which overwrites the red zone.
            machine.tables.frame.red_zone = 0;
        }
        let request = Request {
            features,
            symbol: globals.symbol[id],
            section: &section,
            align: module.globals[id].align,
            preserved: machine.tables.abi.callee_saved.of(&machine.tables.registers),
            has_unwind_table: traits.has(Traits::UNWIND_TABLE)
                || !traits.has(Traits::NO_UNWIND)
                || exceptions.is_some()
                || has_lines,
            block_symbols: &build.block_symbols,
            exceptions: exceptions.as_ref(),
            hardening: &hardening,
            lines: if has_lines { Some(&line) } else { None },
            inline_asm: &|number, operands, stream| {
                machine.tables.assembly[number as usize].write(target, operands, stream)
            },
            observer: observer.as_ref().map(|observer| observer as &finish::Observer<'_>),
            checks_allocation: context.options.checks_allocation,
        };
        finish::allocate(finish, target, machine, flow, &request)?;
        compiled.warnings.extend(context.check_stack_size(id, *compiled.stack.insert(finish.stack_usage())));
        self.timings.lap(Pass::Allocate);
        finish::emit(finish, target, machine, &request, &mut self.stream)?;
        if has_lines {
            let [start, end] = super::debug::bounds(&mut self.stream, id);
            let marks =
                [Directive::Section(&section), Directive::Label(end), Directive::Assign(start, request.symbol.into())];
            marks.into_iter().try_for_each(|mark| self.stream.directive(mark))?;
        }
        self.interrupt_vector(function, id)?;
        self.list_variadic_floats(id)?;
        compiled.has_lines = has_lines;
        compiled.part = Some(self.stream.finish()?);
        self.timings.lap(Pass::Emit);
        if let (Some(stages), Some(finals)) = (&mut self.stages, &finals) {
            stages.push(Stage { title: "Machine code", lines: finals.lines.take() });
        }
        Ok(())
    }

    /// Puts the address of an interrupt handler where its convention says.
    fn interrupt_vector(&mut self, function: &ir::Function<'s>, id: GlobalId) -> Result<()> {
        let Context { target, globals, .. } = self.context;
        let convention = function.convention.and_then(|keyword| target.calling.named(keyword));
        let prefix = convention.map(|id| target.calling.conventions[id].vector_section.as_bytes());
        let Some((prefix, number)) = prefix.filter(|it| !it.is_empty()).zip(function.attributes.string("interrupt"))
        else {
            return Ok(());
        };
        self.stream.directive(Directive::Section(
            &Section::named(&[prefix, number.as_bytes()].concat(), &Section::TEXT).retained(),
        ))?;
        self.stream
            .directive(Directive::Data { size: (target.pointer_bits / 8) as u8, value: globals.symbol[id].into() })
    }

    /// Tells the linker for bare machines that `printf` may meet floating-point numbers.
    fn list_variadic_floats(&mut self, id: GlobalId) -> Result<()> {
        let Context { target, globals, .. } = self.context;
        let passed = if target.object.is_hosted { &[][..] } else { &self.scratch.machine.tables.abi.passed };
        let floats = passed.iter().filter(|it| it.is_unnamed && it.vt.is_float() && !it.vt.is_vector());
        let Some(bits) = floats.map(|it| it.vt.bits()).max() else { return Ok(()) };
        let address = Directive::Data { size: (target.pointer_bits / 8) as u8, value: globals.symbol[id].into() };
        [Directive::Section(&Section::variadic_floats(bits)), address]
            .into_iter()
            .try_for_each(|it| self.stream.directive(it))
    }

    fn open(&mut self, id: GlobalId, features: FeatureSet, section: &Section) -> Result<()> {
        self.stream.begin(id.0, features);
        self.stream.directive(Directive::Section(section))?;
        // Nothing can jump to a label that was left out, but data may still hold its address.
        self.scratch.build.lost_symbols.iter().try_for_each(|&label| self.stream.directive(Directive::Label(label)))?;
        self.context.declare(&mut self.stream, id, Some(SymbolType::Function))
    }

    fn exceptions(
        &mut self,
        function: &ir::Function<'s>,
        pointed_to: &mut Vec<GlobalId>,
    ) -> Result<Option<Exceptions>> {
        let (context, found) = (self.context, &mut self.scratch.build.exceptions);
        let Some(personality) = function.personality.filter(|_| !found.pads.is_empty()) else { return Ok(None) };
        let personality =
            personality.global().ok_or_else(|| Diagnostic::error("the personality must be a function"))?;
        let mut symbol = |id: GlobalId| {
            if !context.options.is_pic {
                return context.globals.symbol[id];
            }
            pointed_to.push(id);
            self.stream.named(&context.pointer_name(id))
        };
        found.pads.sort_by_key(|pad| pad.block);
        Ok(Some(Exceptions {
            personality: symbol(personality),
            encoding: if context.options.is_pic { THROUGH_POINTER } else { ABSOLUTE },
            types: found.types.iter().map(|info| info.map_or(Symbol::NONE, &mut symbol)).collect(),
            filters: std::mem::take(&mut found.filters),
            pads: std::mem::take(&mut found.pads),
        }))
    }
}
