//! From selected instructions to a stream of machine code: registers, the frame, the order of blocks, and the tables
//! that go with a function.

mod allocate;
mod cleanup;
mod emit;
mod ending;
mod exceptions;
mod flags;
mod frame;
mod harden;
mod latches;
mod layout;
mod lifetimes;
mod listing;
mod modes;
mod places;
mod pointers;
mod probes;
mod prologue;
mod rewrite;
mod tails;
mod thunk;
mod wrap;
mod writer;

use mc::{Line, Section, Stream, Symbol};
use target::{FeatureSet, PatternId, Reg, Target};

use crate::analysis::Flow;
use crate::mir::Function;
use crate::tables::{Block, Failure, Origin};
pub use exceptions::{Exceptions, LandingPad};
pub use harden::{CallNote, Clearing, Entry, EntryData, Plan, Profiling};
pub use thunk::thunk;

type Outcome<T = ()> = Result<T, Failure>;

/// Writes the inline assembly of a number, given its operands.
pub type InlineAsm<'a> = dyn Fn(u32, &[mc::Operand], &mut Stream) -> base::Result<()> + 'a;
/// Sees each instruction just before the stream does, with where it comes from. Either id may be `NONE`.
pub type Observer<'a> = dyn Fn(&mc::Inst, Origin, PatternId, &mut Stream) + 'a;

/// What the IR says about a function as a whole.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub features: FeatureSet,
    pub symbol: Symbol,
    /// The section that the stream is in. The function's tables join its group.
    pub section: &'a Section,
    /// In bytes, if the IR gives one.
    pub align: Option<u64>,
    /// What the function's convention has it preserve, in the order of saving.
    pub preserved: &'a [Reg],
    pub has_unwind_table: bool,
    /// Symbols to define at blocks whose addresses are taken, even at those that cannot be reached.
    pub block_symbols: &'a [(Block, Symbol)],
    pub exceptions: Option<&'a Exceptions>,
    pub hardening: &'a Plan<'a>,
    /// The source line of an origin, if there is a line table. [`Origin::NONE`] is the function's own.
    pub lines: Option<&'a dyn Fn(Origin) -> Option<Line>>,
    pub inline_asm: &'a InlineAsm<'a>,
    pub observer: Option<&'a Observer<'a>>,
    /// Whether to run the register allocator's checker, which is slow.
    pub checks_allocation: bool,
}

/// What every stage reads.
#[derive(Clone, Copy)]
struct Input<'a> {
    target: &'a Target,
    function: &'a Function,
    flow: &'a Flow,
    request: &'a Request<'a>,
}

/// Working memory, for one target. Reuse it from function to function.
#[derive(Default)]
pub struct Scratch {
    places: Vec<places::Places>,
    allocated: allocate::Allocated,
    preserved: Vec<Reg>,
    frame: frame::Frame,
    listing: listing::Listing,
    wrap: wrap::Wrap,
    flags: flags::Flags,
    tails: tails::Tails,
    latches: latches::Latches,
    layout: layout::Layout,
    emitter: emit::Scratch,
}

/// What a function takes of the stack, with what its caller's call pushes.
#[derive(Clone, Copy)]
pub struct StackUsage {
    pub bytes: u64,
    /// Whether it takes more as it runs.
    pub is_dynamic: bool,
}

impl Scratch {
    /// Of the function that [`allocate`] has just finished.
    pub fn stack_usage(&self) -> StackUsage {
        let frame = &self.frame;
        StackUsage { bytes: frame.size as u64 + frame.realignment.unwrap_or(0), is_dynamic: frame.is_dynamic }
    }
}

/// Gives `function` its registers, its frame and its order of blocks.
pub fn allocate(
    scratch: &mut Scratch,
    target: &Target,
    function: &Function,
    flow: &Flow,
    request: &Request,
) -> Outcome {
    let Scratch { places, allocated, preserved, frame, listing, wrap, flags, tails, latches, layout, .. } = scratch;
    let input = Input { target, function, flow, request };
    let known = places.iter().position(|places| places.features == request.features);
    let places = match known {
        Some(index) => &mut places[index],
        None => places.push_mut(places::Places::new(target, request.features)),
    };
    let is_overruled = pointers::overruled_saves(input, places, preserved);
    let request = &Request { preserved: if is_overruled { preserved } else { request.preserved }, ..*request };
    let input = Input { request, ..input };
    cleanup::find(input, places, &mut allocated.cleanups);
    let pointers = frame.choose_pointers(input, places)?;
    // Few functions need the scratch register, and only their frame tells which: those are done twice.
    let spare = places.touched(frame.scratch);
    for reserved in [regalloc::RegSet::EMPTY, spare] {
        allocated.run(input, places, pointers | reserved)?;
        frame.lay_out(input, places, allocated, allocated.written | reserved)?;
        let mut uses_scratch = rewrite::run(input, places, allocated, frame, listing, wrap)?;
        if harden::run(input, places, listing)? {
            places.require(target, target.frame.layout.scratch_register, "a protection", Origin::NONE)?;
            uses_scratch = true;
        }
        if !uses_scratch || !spare.meets(allocated.allocation.used | allocated.function.preserved) {
            break;
        }
    }
    modes::run(target, request.features, listing)?;
    flags.run(target, listing);
    tails.merge(listing, request.hardening);
    let is_small = request.features.has(target.features.opt_size);
    if !is_small {
        latches.copy(listing);
    }
    layout.run(target, listing, is_small);
    ending::fill(input, layout, &mut writer::Writer::new(target, request.features, listing))
}

/// Writes the function that [`allocate`] has just finished, from its alignment to its size, and then its tables.
pub fn emit(
    scratch: &mut Scratch,
    target: &Target,
    function: &Function,
    request: &Request,
    stream: &mut Stream,
) -> Outcome {
    let Scratch { frame, listing, layout, emitter, .. } = scratch;
    let writer = writer::Writer::new(target, request.features, listing);
    emit::Emitter::new(function, request, frame, layout, writer, emitter, stream).run()
}

/// Both [`allocate`] and [`emit`].
pub fn run(
    scratch: &mut Scratch,
    target: &Target,
    function: &Function,
    flow: &Flow,
    request: &Request,
    stream: &mut Stream,
) -> Outcome {
    allocate(scratch, target, function, flow, request)?;
    emit(scratch, target, function, request, stream)
}
