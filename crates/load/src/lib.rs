//! Loading objects into this process. On any system but Linux the crate is empty.
//!
//! One mapping holds, on pages of their own, the code, the constants with the global offset table and the first values
//! of thread-local variables, and the variables. So everything in it reaches everything else, and what is outside is
//! reached through the table, or through a stub that reads the table. Loading runs none of the loaded code.
//!
//! Internal to dagsmith: nothing here is stable.

#![cfg(target_os = "linux")]

mod layout;
mod process;

use base::{Diagnostic, Result, Source};
use link::{Input, Inputs, Meaning, Placed, Program, undefined};
use mc::SymbolType;
use memmap2::MmapMut;
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;

use layout::{Layout, WORD};
pub use process::Loaded;
use process::{Libraries, ThreadBlocks};

/// What follows the name of a function in the name of its stub.
const STUB: &str = "@stub";

impl Loaded {
    /// Links `inputs`, which must be for this machine. What they lack comes from `host`, or else from the C library
    /// and its companions.
    pub fn load(target: &Target, given: Vec<Input>, host: &dyn Fn(&[u8]) -> Option<usize>) -> Result<Self> {
        let mut inputs = Inputs::new(target);
        inputs.require(b"main");
        given.into_iter().for_each(|input| inputs.add(input));
        inputs.add(stubs(target, &Program::new(inputs.linked())?)?);
        let program = Program::new(inputs.linked())?;
        program.fragments().next().map_or(Ok(()), |fragment| Err(program.never_runs(fragment)))?;
        let layout = Layout::new(target, &program, process::page_size());
        let failed = |why| Diagnostic::error(format!("cannot map memory for the program: {why}"));
        let mut memory = MmapMut::map_anon(layout.size + layout.alignment).map_err(failed)?;
        let skipped = memory.as_ptr().align_offset(layout.alignment);
        let image = &mut memory[skipped..];
        let base = image.as_ptr().expose_provenance();
        let blocks = ThreadBlocks::new(base + layout.thread_local.start, layout.thread_local.len(), layout.alignment)?;
        let loader =
            Loader { program: &program, layout: &layout, base, host, libraries: Libraries::default(), blocks: &blocks };
        loader.fill(target, image)?;

        let defined = program
            .globals
            .keys()
            .filter_map(|&name| Some((name.to_vec(), loader.address(program.named(name)?).ok()?)));
        let symbols = defined.collect();
        let tables = layout.tables(&program, image, base);
        let protections = [
            (skipped + layout.code.start, layout.code.len(), true),
            (skipped + layout.constants.start, layout.constants.len(), false),
        ];
        Self::seal(memory, protections, symbols, tables, blocks)
    }
}

/// An object with a stub for each function that is called and that no input defines.
fn stubs(target: &Target, program: &Program<'_>) -> Result<Input> {
    let mut callees = std::collections::BTreeMap::new();
    for piece in program.pieces() {
        for reloc in &program.contents(piece).relocations {
            let referent = target.object.referent(target.object.relocations[reloc.kind].modifier);
            if let (Referent::Callee, Meaning::Missing { name, .. }) =
                (referent, program.meaning(piece.input, reloc.symbol))
            {
                callees
                    .insert(name, format!("\"{}", name.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>()));
            }
        }
    }
    let is_indirect = |input: &Input| input.object.symbols.iter().any(|info| info.kind == SymbolType::Indirect);
    if let Some(input) = program.inputs.iter().find(|input| is_indirect(input)) {
        return Err(Diagnostic::error(format!("{} has an `ifunc`, which needs the system's linker", input.name)));
    }
    if target.object.stub.is_empty() {
        return Err(Diagnostic::error("the description's `ObjectFormat` has no `Stub`, so its code cannot run here"));
    }
    // A stub's own reference is weak: whether the function may be missing is up to its callers.
    let stub = |name: &String| {
        let jump = target.object.stub.replace("CALLEE", &format!("{name}\""));
        format!(".weak {name}\"\n.globl {name}{STUB}\"\n.p2align 3\n{name}{STUB}\":\n{jump}\n")
    };
    let text: String = callees.values().map(stub).collect();
    Ok(Input::new("the stubs", mc::assemble(Source::new("<stubs>", text), target, target.features.default, &[])?))
}

struct Loader<'l, 'a> {
    program: &'l Program<'a>,
    layout: &'l Layout<'a>,
    base: usize,
    host: &'l dyn Fn(&[u8]) -> Option<usize>,
    libraries: Libraries,
    blocks: &'l ThreadBlocks,
}

type Found = std::result::Result<usize, String>;

impl<'a> Loader<'_, 'a> {
    fn fill(&self, target: &Target, image: &mut [u8]) -> Result<()> {
        let mut slots = FxHashMap::default();
        for piece in self.program.pieces() {
            let contents = self.program.contents(piece);
            let offset = self.layout.offsets[&piece];
            let bytes = &mut image[offset..][..contents.bytes.len()];
            bytes.copy_from_slice(&contents.bytes);
            let placed = Placed { target, program: self.program, piece, address: (self.base + offset) as u64 };
            placed.relocate(bytes, |meaning, referent| {
                let Some(&slot) = self.layout.slots.get(&(meaning, referent)) else {
                    return self.direct(meaning, referent).map(|address| address as u64);
                };
                if let std::collections::hash_map::Entry::Vacant(entry) = slots.entry(slot) {
                    entry.insert(self.slot_contents(meaning, referent)?);
                }
                Ok((self.base + slot) as u64)
            })?;
        }
        for (slot, words) in slots {
            for (bytes, word) in image[slot..].chunks_exact_mut(WORD).zip(words) {
                bytes.copy_from_slice(&word.to_ne_bytes());
            }
        }
        Ok(())
    }

    fn address(&self, meaning: Meaning<'a>) -> Found {
        match meaning {
            Meaning::At(piece, offset) => {
                let start = self.layout.offsets.get(&piece).ok_or("a symbol is in a section that is not loaded")?;
                Ok((self.base + start).wrapping_add(offset as usize))
            }
            Meaning::Absolute(number) => Ok(number as usize),
            Meaning::Missing { name: b"__dso_handle", .. } => Ok(self.base),
            Meaning::Missing { name, is_weak } => (self.host)(name)
                .or_else(|| self.libraries.find(name))
                .or(is_weak.then_some(0))
                .ok_or_else(|| undefined(name)),
        }
    }

    fn thread_offset(&self, meaning: Meaning<'a>) -> Found {
        if let Meaning::Missing { name, .. } = meaning {
            return Err(format!("the thread-local variable {}", undefined(name)));
        }
        Ok(self.address(meaning)?.wrapping_sub(self.base + self.layout.thread_local.start))
    }

    fn direct(&self, meaning: Meaning<'a>, referent: Referent) -> Found {
        match (referent, meaning) {
            (Referent::Callee, Meaning::Missing { name, .. }) => {
                self.address(meaning)?;
                self.address(self.program.named(&[name, STUB.as_bytes()].concat()).unwrap_or(meaning))
            }
            (Referent::Address | Referent::Callee, _) => self.address(meaning),
            (Referent::ModuleOffset, _) => self.thread_offset(meaning),
            _ => {
                Err("code that is loaded into a running process must be position-independent, with dynamic TLS".into())
            }
        }
    }

    fn slot_contents(&self, meaning: Meaning<'a>, referent: Referent) -> std::result::Result<Vec<usize>, String> {
        Ok(match referent {
            Referent::ThreadIndexSlots if let Meaning::Missing { name, .. } = meaning => {
                self.libraries.find(name).map(|_| self.blocks.foreign(name).into()).ok_or_else(|| undefined(name))?
            }
            Referent::ThreadIndexSlots => vec![self.blocks.handle(), self.thread_offset(meaning)?],
            Referent::ModuleIndexSlots => vec![self.blocks.handle(), 0],
            _ => vec![self.address(meaning)?],
        })
    }
}
