//! Loading objects into this process. On any system but Linux the crate is empty.
//!
//! A program grows by *loads*. All parts of one load reach one another, and what is outside is reached through a slot,
//! or through a stub that reads a slot. Loading runs none of the loaded code, and a load that fails leaves no trace.
//!
//! Internal to dagsmith: nothing here is stable.

#![cfg(target_os = "linux")]

mod layout;
mod memory;
mod observers;
mod process;
mod relocate;
mod stubs;

use base::{Diagnostic, Result};
use link::{Input, Inputs, Meaning, Piece, Program, Role};
use mc::{Binding, Place, SectionFlags, SymbolType};
use rustc_hash::FxHashMap;
use target::Target;

use layout::Layout;
use memory::Memory;
pub use observers::Observers;
use observers::Registered;
use process::{Libraries, Lifetime, ThreadBlocks};
use relocate::Loader;
use stubs::Stubs;

/// The bytes of addresses that each region of a growing program reserves at a time.
const GROWTH: usize = 256 << 20;

/// Finds what no load defines.
pub type Host<'h> = &'h dyn Fn(&[u8]) -> Option<usize>;

/// A function or a variable that is not local.
#[derive(Clone, Copy)]
struct Defined {
    address: usize,
    size: usize,
    /// For a thread-local variable, its pair of slots.
    thread_index: Option<[usize; 2]>,
}

/// A program in this process. Dropping it runs its destructors, if it was started, and unmaps it.
pub struct Loaded {
    // The fields are dropped in this order.
    lifetime: Lifetime,
    registered: Vec<Registered>,
    blocks: Vec<ThreadBlocks>,
    memory: Memory,
    symbols: FxHashMap<Box<[u8]>, Defined>,
    stubs: Stubs,
    observers: Observers,
}

impl Loaded {
    /// An empty program, with room for many loads.
    pub fn growing(observers: Observers) -> Self {
        let (lifetime, registered, blocks, symbols, stubs) = Default::default();
        Self { lifetime, registered, blocks, memory: Memory::new(GROWTH), symbols, stubs, observers }
    }

    /// A program of one load.
    pub fn load(target: &Target, given: Vec<Input>, host: Host<'_>, observers: Observers) -> Result<Self> {
        let mut loaded = Self { memory: Memory::new(0), ..Self::growing(observers) };
        loaded.add(target, given, host).map(|()| loaded)
    }

    /// Links inputs for this machine. What they lack comes from earlier loads, or else from `host`, or else from the C
    /// library and its companions.
    pub fn add(&mut self, target: &Target, given: Vec<Input>, host: Host<'_>) -> Result<()> {
        let mut inputs = Inputs::new(target);
        // Only an archive needs to be asked.
        if given.iter().any(|input| input.role == Role::Member) {
            inputs.require(b"main");
        }
        for mut input in given {
            self.admit(&mut input)?;
            inputs.add(input);
        }
        let (own, mut program) = (inputs.linked().len(), Program::new(inputs.linked())?);
        let stubs = self.stubs.of(target, &program)?;
        if !stubs.is_empty() {
            drop(program);
            stubs.into_iter().for_each(|stub| inputs.add(stub));
            program = Program::new(inputs.linked())?;
        }
        program.fragments().next().map_or(Ok(()), |fragment| Err(program.never_runs(fragment)))?;
        let mut layout = Layout::new(target, &program);
        let mut room = self.memory.take(layout.sizes, layout.alignment)?;
        layout.move_to(&program, &room);
        let blocks = ThreadBlocks::new(layout.thread_local.start, layout.thread_local.len(), layout.alignment)?;
        let handle = *self.lifetime.handle.get_or_insert(room.near.start);
        let (earlier, near, libraries) = (&self.symbols, room.near.clone(), Libraries::default());
        Loader { program: &program, layout: &layout, earlier, handle, near, host, libraries, blocks: &blocks }
            .fill(target, &mut room)?;
        let tables = layout.tables(&program, &mut room);
        room.seal()?;
        self.announce(target, &program, &layout, own)?;
        self.publish(&program, &layout, &blocks, own);
        self.blocks.extend(Some(blocks).filter(ThreadBlocks::is_needed));
        self.lifetime.add(tables);
        Ok(())
    }

    /// A weak definition gives way to that of an earlier load, and no other can replace one.
    fn admit(&self, input: &mut Input) -> Result<()> {
        for (symbol, info) in (0..).map(mc::Symbol).zip(&mut input.object.symbols) {
            let name = input.object.names.name(symbol);
            if info.kind == SymbolType::Indirect {
                return Err(Diagnostic::error(format!(
                    "{} has an `ifunc`, which needs the system's linker",
                    input.name
                )));
            }
            if info.is_global() && info.place != Place::Undefined && self.symbols.contains_key(name) {
                if info.binding != Some(Binding::Weak) && !matches!(info.place, Place::Common { .. }) {
                    let name = base::legible(name);
                    return Err(Diagnostic::error(format!(
                        "{} defines `{name}`, which the program has already",
                        input.name
                    )));
                }
                info.place = Place::Undefined;
            }
        }
        Ok(())
    }

    /// The inputs from `own` on are stubs.
    fn publish(&mut self, program: &Program<'_>, layout: &Layout<'_>, blocks: &ThreadBlocks, own: usize) {
        for (&name, &(input, symbol)) in program.globals.iter().filter(|(_, (input, _))| *input < own) {
            let (address, is_thread_local) = match program.meaning(input, symbol) {
                Meaning::At(piece, offset) if let Some(start) = layout.addresses.get(&piece) => {
                    (start.wrapping_add(offset as usize), program.section(piece).has(SectionFlags::THREAD_LOCAL))
                }
                Meaning::Absolute(number) => (number as usize, false),
                _ => continue,
            };
            let thread_index = is_thread_local.then(|| [blocks.handle(), address - layout.thread_local.start]);
            let size = program.inputs[input].object.symbol(symbol).size as usize;
            self.symbols.insert(name.into(), Defined { address, size, thread_index });
        }
    }

    fn announce(&mut self, target: &Target, program: &Program<'_>, layout: &Layout<'_>, own: usize) -> Result<()> {
        for (input, Input { object, .. }) in program.inputs[..own].iter().enumerate() {
            let address = |section| layout.addresses.get(&Piece { input, section }).copied();
            if self.observers.profiler {
                observers::tell_profiler(object.entries().filter_map(|(_, name, info)| {
                    match (info.place, info.kind) {
                        (Place::At { section, offset }, SymbolType::Function) => {
                            Some((name, address(section as usize)? + offset as usize, info.size as usize))
                        }
                        _ => None,
                    }
                }))?;
            }
            if self.observers.debugger {
                let mut placed = object.clone();
                placed
                    .sections
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, it)| it.address = address(at).unwrap_or(0) as u64);
                self.registered.push(Registered::new(placed.to_elf(target)?));
            }
        }
        Ok(())
    }

    /// The address of a function or a variable that is not local.
    pub fn address(&self, name: &[u8]) -> Option<usize> {
        self.symbols.get(name).map(|defined| defined.address)
    }

    /// Its bytes.
    pub fn size(&self, name: &[u8]) -> Option<usize> {
        self.symbols.get(name).map(|defined| defined.size)
    }
}
