//! The way of one function, from its body to its part of the output. Every pass is in [`Pipeline::compile`].

use std::panic::AssertUnwindSafe;

use base::Result;
use ir::{Body, GlobalId, Inst};
use mc::{Stream, Symbols};
use regalloc::RegSet;

use crate::allocate::cleanup;
use crate::allocate::places::Places;
use crate::dag::Dag;
use crate::debug::{self, Follower, Remains, Trail};
use crate::emit::{self, Emitter};
use crate::explain::{self, Finals};
use crate::frame::{Frame, pointers};
use crate::function::{Failure, FunctionInfo, Origin, Outcome};
use crate::late::{accesses, copies, delay_slots, ending, modes, redundancy};
use crate::legalize::{self, Legality};
use crate::lir::writer::Writer;
use crate::loops::{
    counters, exchanges, increments, induction, invariants, lanes, lengths, records, selects, sinking, stepping,
    variables,
};
use crate::mir::Input;
use crate::watch::{Checks, Snapshot, Watch};
use crate::workshop::{BATCH_INSTRUCTIONS, MOST_SEATS, Tools, Work, Workshop};
use crate::{build, harden, mir, pairs, rewrite, select};

/// The name of each pass, in the order in which they run, with what it does.
pub const PASSES: [(&str, &str); 41] = [
    ("read", "Reads and verifies the function's IR"),
    ("build", "Makes one DAG of it, with any types"),
    ("records", "Finds the accesses to arrays of records that instructions can do"),
    ("lanes", "Finds the vectors that count, and frees loops of the mask for an array's end"),
    ("idioms", "Chooses the widths of lanes, and the idioms of the vector unit"),
    ("bytes", "Loads or stores a number at once, where that is done byte by byte"),
    ("counters", "Narrows loop counters, and gives arrays pointers of their own"),
    ("selects", "Gives the selects on one condition one branch"),
    ("variables", "Gives arrays pointers or one index, and drops the counters that are left idle"),
    ("induction", "Turns products of loop counters into sums"),
    ("edges", "Keeps narrow parameters extended, and passes tested values for constants"),
    ("legalize", "Combines, lowers calls, and expands what no pattern covers"),
    ("schedule", "Counts uses, and reorders vector loops that are short of registers"),
    ("sinking", "Moves what only one edge of a branch needs onto that edge"),
    ("stepping", "Lets loads and stores step their address"),
    ("increments", "Puts off the update of a loop variable until its old value is used"),
    ("invariants", "Hoists out of loops what legalization has added"),
    ("lengths", "Finds how many lanes of each scalable vector are needed"),
    ("exchanges", "Lets a conditional move overwrite the value that is no longer needed"),
    ("select", "Covers the nodes with patterns"),
    ("clusters", "Brings together two accesses that could be one"),
    ("pairs", "Makes the halves of register pairs in their place"),
    ("preserved", "Finds the registers that the function must preserve"),
    ("cleanup", "Finds where the description's `Cleanup` must run"),
    ("pointers", "Chooses the frame and base pointers"),
    ("allocate", "Gives each value a register or a spill slot"),
    ("frame", "Lays out the stack frame"),
    ("rewrite", "Writes instructions on real registers, with spills, prologue and epilogues"),
    ("shrink-wrap", "Moves the prologue past early exits"),
    ("harden", "Adds the protections that the function asks for"),
    ("modes", "Drops an instruction that sets a mode which is in force"),
    ("copies", "Drops a copy back into a register that still holds the value"),
    ("flags", "Drops a comparison whose result the flags still hold"),
    ("redundancy", "Drops an instruction whose result is already there, or is never read"),
    ("accesses", "Joins two accesses into one, and an access with the step of its base"),
    ("tail-merging", "Lets blocks that end alike share their end"),
    ("latches", "Copies the short end of a loop into the arms that jump to it"),
    ("layout", "Puts the blocks in order"),
    ("ending", "Ends a function that would be empty with a trap"),
    ("delay-slots", "Finds useful work for the delay slots"),
    ("emit", "Encodes or prints the instructions, and the function's tables"),
];

/// The module's side of compiling one function.
pub trait Client {
    fn function(&self) -> GlobalId;
    /// Fills in what the module and the attributes say of a function that is to be built.
    fn describe(&mut self, body: &Body<'_>, info: &mut FunctionInfo) -> Result<()>;
    /// Starts the function's part of the output, and gives its exceptions their symbols.
    fn open(&mut self, info: &mut FunctionInfo, stream: &mut Stream) -> Result<()>;
    /// Runs `write` with what emission asks of the module, and then ends the part.
    fn emit(&mut self, body: &Body<'_>, input: Input, frame: &Frame, stream: &mut Stream, write: &mut Write)
    -> Outcome;
}

pub type Write<'a> = dyn FnMut(&mut dyn emit::Surroundings, &mut Stream) -> Outcome<Option<Trail>> + 'a;

/// Some passes in a row, which a [batch](crate::workshop) of functions goes through together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Read,
    Build,
    Legalize,
    Select,
    Allocate,
    Emit,
}

impl Stage {
    pub const ALL: [Self; 6] = [Self::Read, Self::Build, Self::Legalize, Self::Select, Self::Allocate, Self::Emit];
}

/// What one thread needs.
pub struct Pipeline<'c, 's, 't> {
    unit: build::Unit<'c, 's>,
    debug: Option<&'c debug::Shared>,
    known: debug::Known,
    strict_masks: bool,
    pub workshop: &'c mut Workshop<'t>,
    stream: Stream<'c>,
    /// One for each seat that has been used.
    pub bodies: Vec<Body<'c>>,
    pub watch: Watch<'c>,
}

/// Runs a pass under its name, so that it is timed, and its result is verified and printed.
macro_rules! pass {
    ($watch:ident, $name:literal, $run:expr => $snapshot:expr) => {
        pass!($watch, $name, let () = $run => $snapshot)
    };
    ($watch:ident, $name:literal, let $result:pat = $run:expr => $snapshot:expr) => {
        debug_assert!(PASSES.iter().any(|pass| pass.0 == $name));
        $watch.pass = $name;
        let $result = $run;
        $watch.timings.lap($name);
        if $watch.is_looking() {
            let snapshot = $snapshot;
            $watch.look(snapshot)?;
        }
    };
}

impl<'c, 's, 't> Pipeline<'c, 's, 't> {
    #[rustfmt::skip]
    fn compile(&mut self, stage: Stage, seat: usize, client: &mut dyn Client, is_long: bool) -> Outcome {
        use Snapshot::{Allocation, Code, Dag, LegalDag, Lir, Mir};
        let Self { unit, workshop, stream, bodies, watch, .. } = self;
        let Workshop { target, cpus, tools, seats, select, .. } = workshop;
        let Tools { build, legalize, schedule, threads, allocator, memo, wrap, flags, tails, latches, layout, emit } = tools;
        let Work { features, dag, flow, uses, machine, allocated, frame, listing } = &mut seats[seat];
        let (module, target, id, body) = (unit.module, *target, client.function(), &mut bodies[seat]);
        if stage == Stage::Read {
            pass!(watch, "read", body.read(module, id, self.strict_masks)? => Snapshot::Body(module, body));
            return Ok(());
        } else if !module.globals[id].is_defined() {
            return Ok(());
        } else if stage == Stage::Build {
            dag.reset(target);
            client.describe(body, &mut dag.info)?;
            *features = dag.info.features;
        }
        let features = *features;
        let is_small = features.has(target.features.opt_size);
        let (rules, places) = cpus.entry(features).or_insert_with(|| (Legality::new(target, features), Places::new(target, features)));

        match stage {
            Stage::Read | Stage::Build => {
                pass!(watch, "build",      build::run(*unit, rules, body, build, dag)?           => Dag(dag));
                pass!(watch, "records",    records::run(dag, rules, flow, uses)                  => Dag(dag));
                pass!(watch, "lanes",      lanes::run(dag, rules, flow, uses, !is_small)         => Dag(dag));
                pass!(watch, "idioms",     legalize::idioms::run(dag, rules, flow, uses)         => Dag(dag));
                pass!(watch, "bytes",      legalize::bytes::run(dag, rules, flow, uses)          => Dag(dag));
                pass!(watch, "counters",   counters::run(dag, rules, flow, uses)                 => Dag(dag));
                pass!(watch, "selects",    selects::run(dag, rules, flow, uses)                  => Dag(dag));
                pass!(watch, "variables",  if !is_small { variables::run(dag, rules, flow, uses) } => Dag(dag));
                pass!(watch, "induction",  if !is_small { induction::reduce(dag, flow) }         => Dag(dag));
                pass!(watch, "edges",      legalize::edges::run(dag, rules)                      => Dag(dag));
            }
            Stage::Legalize => {
                pass!(watch, "legalize",   legalize::run(dag, rules, legalize)?                  => LegalDag(dag, rules));
                pass!(watch, "schedule",   schedule.run(dag, rules, flow, uses)                  => LegalDag(dag, rules));
                pass!(watch, "sinking",    sinking::run(dag, rules, flow, uses)                  => LegalDag(dag, rules));
                pass!(watch, "stepping",   stepping::run(dag, rules, flow, uses)                 => LegalDag(dag, rules));
                // What these two move is pure and takes no load in, so the use counts stay true.
                pass!(watch, "increments", increments::delay(dag, rules, flow, uses)             => LegalDag(dag, rules));
                pass!(watch, "invariants", invariants::hoist(dag, flow)                          => LegalDag(dag, rules));
                pass!(watch, "lengths",    lengths::run(dag, flow, uses)                         => LegalDag(dag, rules));
                pass!(watch, "exchanges",  exchanges::run(dag, rules, flow, uses)                => LegalDag(dag, rules));
            }
            Stage::Select => {
                pass!(watch, "select", select::run(dag, rules, flow, uses, select, machine)? => {
                    watch.tell("Matches", explain::match_lines(select));
                    Mir(Input::new(target, machine, flow))
                });
                pass!(watch, "clusters",  select::clusters::run(target, machine)            => Mir(Input::new(target, machine, flow)));
                pass!(watch, "pairs",     pairs::run(rules, flow, machine, threads)         => Mir(Input::new(target, machine, flow)));
                pass!(watch, "preserved", pointers::find_preserved(target, machine, places) => Mir(Input::new(target, machine, flow)));
            }
            Stage::Allocate => {
                let input = Input::new(target, machine, flow);
                pass!(watch, "cleanup",  cleanup::find(input, places, &mut allocated.cleanups) => Mir(input));
                pass!(watch, "pointers", let pointers = frame.choose_pointers(input, places)?  => Mir(input));
                std::mem::swap(memo, &mut listing.memo);
                // Few functions need the scratch register, and only their frame tells which: those go round twice.
                let scratch = places.touched(frame.scratch);
                for reserved in [if is_long { scratch } else { RegSet::EMPTY }, scratch] {
                    pass!(watch, "allocate",    frame.allocate(input, places, allocator, allocated, pointers | reserved)?       => Allocation(input, allocated, places));
                    pass!(watch, "frame",       frame.lay_out(input, places, allocated, allocated.written | reserved)?          => Snapshot::Frame(input, frame));
                    pass!(watch, "rewrite",     let mut writer = rewrite::run(input, places, allocated, frame, listing, wrap)?  => Lir(input, writer.listing, &writer.listing.order));
                    pass!(watch, "shrink-wrap", if !is_small && !is_long { wrap.shrink(input, frame, &mut writer)? }            => Lir(input, writer.listing, &writer.listing.order));
                    let frame_uses_scratch = writer.used_scratch;
                    pass!(watch, "harden",      let protection_uses_scratch = harden::run(input, places, listing)?              => Lir(input, listing, &listing.order));
                    if !(frame_uses_scratch || protection_uses_scratch) || !scratch.meets(allocated.allocation.used | allocated.function.preserved) {
                        break;
                    }
                }
                std::mem::swap(memo, &mut listing.memo);
            }
            Stage::Emit => {
                client.open(&mut machine.info, stream)?;
                if is_long && frame.scratch == target.frame.layout.scratch_register {
                    stream.lend_scratch_register();
                }
                let input = Input::new(target, machine, flow);
                pass!(watch, "modes",        modes::run(target, features, listing)?      => Lir(input, listing, &listing.order));
                pass!(watch, "copies",       copies::run(target, listing)                => Lir(input, listing, &listing.order));
                pass!(watch, "flags",        flags.run(target, listing)                  => Lir(input, listing, &listing.order));
                pass!(watch, "redundancy",   redundancy::run(input, rules, places, allocated, listing)? => Lir(input, listing, &listing.order));
                pass!(watch, "accesses",     accesses::join(input, listing)              => Lir(input, listing, &listing.order));
                pass!(watch, "tail-merging", tails.merge(listing, &input.info.hardening) => Lir(input, listing, &listing.order));
                pass!(watch, "latches",      if !is_small { latches.copy(listing) }      => Lir(input, listing, &listing.order));
                pass!(watch, "layout",       layout.run(target, listing, is_small)       => Lir(input, listing, &layout.order));
                pass!(watch, "ending",       ending::fill(input, layout, listing)?       => Lir(input, listing, &layout.order));
                pass!(watch, "delay-slots",  delay_slots::fill(input, places, allocated, layout, listing) => Lir(input, listing, &layout.order));
                let finals = watch.wants_code().then(|| Finals::new(target, features));
                let write = &mut |surroundings: &mut dyn emit::Surroundings, stream: &mut Stream| {
                    let remains = Remains { module, symbols: unit.symbols, body, built: build, dag, legalized: legalize, selected: select, input, places, allocated, frame };
                    let follower = self.debug.filter(|_| input.info.has_lines).map(|shared| Follower::new(remains, shared, &mut self.known));
                    let output = emit::Output { stream, surroundings, observer: finals.as_ref().map(|it| it as &dyn emit::Observer), follower };
                    let mut emitter = Emitter::new(machine, frame, layout, Writer::new(target, features, listing), emit, output);
                    emitter.run().map(|()| emitter.into_trail())
                };
                pass!(watch, "emit", client.emit(body, input, frame, stream, write)? => Code(input, finals.as_ref()));
            }
        }
        Ok(())
    }

    pub fn new(
        workshop: &'c mut Workshop<'t>,
        unit: build::Unit<'c, 's>,
        symbols: &'c Symbols,
        debug: Option<&'c debug::Shared>,
        stream: Stream<'c>,
        checks: Checks,
        strict_masks: bool,
    ) -> Self {
        Self {
            unit,
            debug,
            known: debug::Known::default(),
            strict_masks,
            workshop,
            stream,
            bodies: vec![Body::default()],
            watch: Watch::new(unit.target, symbols, checks),
        }
    }

    /// The function in a seat, before and after selection.
    pub fn code(&self, seat: usize) -> (&Dag, &mir::Function) {
        (&self.workshop.seats[seat].dag, &self.workshop.seats[seat].machine)
    }

    /// Whether another function may join those that have been read into the first `seats`. It is expected to be about
    /// as long as they are.
    pub fn has_room(&self, seats: usize) -> bool {
        let instructions: usize = self.bodies[..seats].iter().map(|body| body.instructions.len()).sum();
        let goes_alone = self.debug.is_some() || self.watch.wants_code();
        seats == 0 || !goes_alone && seats < MOST_SEATS && instructions + instructions / seats < BATCH_INSTRUCTIONS
    }

    /// Whether the last function failed because it is long. Only its finished code can tell.
    pub fn was_long(&mut self) -> bool {
        self.stream.take_need_of_scratch_register()
    }

    /// Takes a function through a stage. An error gets its place in the IR, and a panic becomes an error that names
    /// the pass.
    pub fn run(&mut self, stage: Stage, seat: usize, client: &mut dyn Client, is_long: bool) -> Result<()> {
        let (module, id) = (self.unit.module, client.function());
        self.watch.function = &module.globals[id].name;
        if stage == Stage::Read {
            self.bodies.resize_with(self.bodies.len().max(seat + 1), Body::default);
            self.workshop.seats.resize_with(self.workshop.seats.len().max(seat + 1), Work::default);
        } else if (stage, seat) == (Stage::Build, 0) {
            self.workshop.fit(self.bodies[0].instructions.len());
        }
        let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| self.compile(stage, seat, client, is_long)));
        let outcome = outcome.unwrap_or_else(|_| {
            // Whatever was under way is in no state to be used again.
            self.workshop.start_afresh(seat);
            self.bodies[seat] = Body::default();
            Err(Failure { origin: Origin::NONE, diagnostic: self.watch.internal_error("") })
        });
        outcome.map_err(|Failure { origin, diagnostic }| match self.bodies[seat].instructions.get(Inst(origin.0)) {
            Some(instruction) => diagnostic.at(module.locate(instruction.at)),
            None => diagnostic.at(module.locate(module.globals[id].at)),
        })
    }
}
