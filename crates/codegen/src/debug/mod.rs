//! Debug information for one function: its lines, scopes and calls, and where its variables are.
//!
//! Nothing here is seen by any pass, so it cannot change the code. All is worked out while the function is emitted, from
//! what the passes have left behind. The place of a variable at an instruction follows from three questions:
//!
//! 1. Which IR value does the variable have? The debug records say, for the IR instruction that the machine
//!    instruction stems from ([`variables`]). So the variables agree with the line, wherever the code has been moved.
//! 2. What has become of that value? The builder, the legalizer and the selector still know which node, which parts
//!    and which virtual register stand for it. A value that has none is computed from its operands ([`values`]).
//! 3. Where is that virtual register? A data flow over the allocation says, for the [`Point`](crate::lir::Point) that
//!    the instruction carries ([`holdings`]).
//!
//! Both data flows keep only what holds on every path. A copy of an instruction keeps its point, and stays right. An
//! instruction that tail merging shares has several, and gets only what they agree on.

mod calls;
mod description;
mod encoded;
mod enums;
mod expression;
mod files;
mod follower;
mod holdings;
mod lists;
mod scopes;
mod timeline;
mod values;
mod variables;
mod words;

use base::BitSet;
use ir::{Body, Definition, Metadata, Module};
use rustc_hash::FxHashMap;
use target::Target;

pub use self::description::{CallSite, Description, Extent, Tables, Whereabouts};
pub use self::encoded::{Encoded, Encoding, Filling, INDEX_BYTES, Referent};
pub use self::enums::sorted_variants;
pub use self::expression::{Expression, Meaning, Step, Steps};
pub use self::files::Files;
pub use self::follower::{Follower, Trail};
pub use self::lists::Stretch;
pub use self::scopes::Known;
pub use self::words::{constant, has_flag, language, type_bits};
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::dag::Dag;
use crate::frame::Frame;
use crate::mir::Input;
use crate::{build, legalize, select};

/// How the debug information is to be written.
#[derive(Clone, Copy)]
pub struct Form {
    /// In place of the module's own.
    pub version: Option<u16>,
    pub is_split: bool,
    pub is_assembly: bool,
}

/// What all functions of a module with debug information share.
pub struct Shared {
    pub encoding: Encoding,
    /// The `DICompileUnit`s that each unit of DWARF stands for, and the other way round.
    pub units: Vec<Vec<Metadata>>,
    unit_numbers: FxHashMap<Metadata, u16>,
    pub has_rust: bool,
    pub files: Files,
    register_numbers: Vec<Option<u16>>,
    /// The symbols whose address the debug information may hold, without making the linker look for anything.
    pub addressable: BitSet,
}

impl Shared {
    /// Nothing for a module without debug information. `symbols` are those of its globals.
    pub fn new(module: &Module<'_>, target: &Target, symbols: &[mc::Symbol], form: Form) -> Option<Self> {
        let units = units(module);
        let main = module.node(*units.first()?).link("file")?;
        let has_rust = units.iter().any(|&unit| language(&module.node(unit)) == gimli::DW_LANG_Rust);
        let version = form.version.map(i64::from).or(module.flag("Dwarf Version"));
        let encoding = Encoding {
            address_size: target.pointer_bits.div_ceil(8) as u8,
            is_big_endian: target.is_big_endian,
            is_split: form.is_split,
            version: if version >= Some(5) { 5 } else { 4 },
        };
        let is_addressable = |global: &ir::Global<'_>| {
            matches!(global.definition, Definition::Variable(_) | Definition::Function(_))
                && global.is_defined()
                && global.thread_local.is_none()
                && global.linkage != ir::Linkage::Appending
                && global.section.as_deref() != Some(b"llvm.metadata")
        };
        let addressable = module.globals.iter().zip(symbols).filter(|it| is_addressable(it.0));
        let addressable = addressable.map(|(_, symbol)| symbol.0 as usize).collect();
        let files = Files::new(module, main, encoding.version);
        // A `.dwo` file has room for one unit, and `.loc` feeds one line table, which units must not share.
        let most = if encoding.is_split || form.is_assembly { 1 } else { u16::MAX.into() };
        let units: Vec<_> = units.chunks(units.len().div_ceil(most)).map(Vec::from).collect();
        let numbered = units.iter().zip(0..).flat_map(|(nodes, number)| nodes.iter().map(move |&it| (it, number)));
        let (unit_numbers, register_numbers) = (numbered.collect(), values::dwarf_numbers(target));
        Some(Self { encoding, unit_numbers, register_numbers, units, has_rust, files, addressable })
    }
}

/// The compilation units that ask for debug information. A front end also keeps some for remarks and coverage alone.
pub fn units(module: &Module<'_>) -> Vec<Metadata> {
    let mut units = module.listed_in("llvm.dbg.cu");
    units.retain(|&unit| module.node(unit).word("emissionKind") != Some(b"NoDebug"));
    units
}

/// What the passes have left of a function that is about to be emitted.
#[derive(Clone, Copy)]
pub struct Remains<'a> {
    pub module: &'a Module<'a>,
    pub symbols: &'a [mc::Symbol],
    pub body: &'a Body<'a>,
    pub built: &'a build::Scratch,
    pub dag: &'a Dag,
    pub legalized: &'a legalize::Scratch,
    pub selected: &'a select::Scratch,
    pub input: Input<'a>,
    pub places: &'a Places,
    pub allocated: &'a Allocated,
    pub frame: &'a Frame,
}
