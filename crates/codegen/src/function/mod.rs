//! What is known of a function besides its code. Every pass reads the one [`FunctionInfo`], and some add to it.
//!
//! The DAG holds it until selection, and the machine function from then on.

pub mod assembly;
mod exceptions;
pub mod frame;
pub mod hardening;
mod signatures;

use base::{IdxVec, Slice, index};
use mc::{Section, Symbol};
use rustc_hash::FxHashMap;
use target::{FeatureSet, Reg};

pub use self::exceptions::{Exceptions, LandingPad};
pub use self::signatures::{Arrival, Continuation, Signature, SignatureId, Signatures};

index!(
    /// A node of the DAG, and the value that it gives.
    pub struct Value(u32);
);
index!(
    /// A basic block. The DAG and the machine code number them alike, and 0 is the entry.
    pub struct Block(u32);
);
index!(
    /// The IR instruction that a node or a machine instruction stems from. Only the DAG's builder can read it.
    pub struct Origin(u32);
);
index!(
    pub struct AddressId(u32);
);
index!(
    pub struct FrameObject(u32);
);
index!(
    pub struct PoolEntry(u32);
);
index!(
    pub struct JumpTable(u32);
);
index!(
    pub struct BoundaryId(u32);
);

/// What an address is the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Symbol(Symbol),
    /// A routine that the module need not declare. It indexes [`FunctionInfo::names`].
    Named(u32),
    Pool(PoolEntry),
    JumpTable(JumpTable),
    Block(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A link-time constant, with what patterns may ask about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub referent: Referent,
    /// Whether it lies at a fixed distance from the code.
    pub is_local: bool,
    pub is_function: bool,
    /// Whether the code model puts it out of the usual reach.
    pub is_far: bool,
    /// Whether it is called through its slot. For a thread-local variable, whether the routine that finds it is.
    pub avoids_stub: bool,
    pub tls: Option<TlsModel>,
    pub align_log2: u8,
    pub extent: Extent,
}

/// The object that every access through an address lies in, counted from the symbol. The size is 0 if it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    pub start: u16,
    pub size: u16,
}

impl Address {
    pub fn is_code(&self) -> bool {
        self.is_function || matches!(self.referent, Referent::Block(_))
    }
}

/// How code reaches what is no global of the module: its own constants and tables, and the runtime.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unnamed {
    pub is_far: bool,
    pub are_externals_local: bool,
    pub avoids_stubs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Wherever the frame has room.
    Local,
    /// Among the scalable vectors of the frame. The size counts `vscale` times.
    Scalable,
    /// This many bytes into the arguments that the caller put on the stack.
    Incoming(i64),
    /// This many bytes into the arguments that this function puts on the stack.
    Outgoing(i64),
}

/// Sizes and alignments are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct StackObject {
    pub size: u64,
    pub align: u64,
    pub placement: Placement,
}

/// Bytes for a read-only section, in the target's byte order.
#[derive(Clone, Copy, Debug)]
pub struct PooledConstant {
    /// In [`FunctionInfo::bytes`].
    pub bytes: Slice,
    pub align: u32,
}

/// Where values cross into or out of the function: at its entry, a landing pad, a call or a return.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boundary {
    /// The registers of the node's last operands, in [`FunctionInfo::registers`].
    pub arguments: Slice,
    /// The registers of its `Result`s.
    pub results: Slice,
    /// The registers that a call leaves as they were.
    pub preserved: Slice,
    /// Those that it leaves as they were, although it may change the rest of the registers that they are a part of.
    pub preserved_parts: Slice,
    /// The size of a call's arguments on the stack.
    pub stack_bytes: u32,
    /// For an exit, how much higher it leaves the stack pointer than the entry found it.
    pub rise: i32,
    pub may_unwind: bool,
    pub returns_twice: bool,
}

#[derive(Default)]
pub struct FunctionInfo {
    pub features: FeatureSet,
    pub symbol: Symbol,
    /// The function's tables join its group.
    pub section: Section,
    /// In bytes, if the IR gives one.
    pub align: Option<u64>,
    pub has_unwind_table: bool,
    /// Whether it has a part in the line table.
    pub has_lines: bool,
    pub hardening: hardening::Plan,
    pub exceptions: Exceptions,
    /// The blocks that `blockaddress` names.
    pub block_symbols: Vec<(Block, Symbol)>,
    /// The symbols of such blocks that cannot be reached.
    pub lost_symbols: Vec<Symbol>,
    /// Where memory counts words, the variables that its code makes byte pointers to.
    pub byte_pointers: Vec<Symbol>,
    /// What it must preserve, in the order of saving. It is known once the frame's pointers are chosen.
    pub preserved: Vec<Reg>,
    pub addresses: IdxVec<AddressId, Address>,
    pub objects: IdxVec<FrameObject, StackObject>,
    pub pool: IdxVec<PoolEntry, PooledConstant>,
    /// Each lists, in [`Self::positions`], an edge of the block that ends in its `BrJt` for every index.
    pub jump_tables: IdxVec<JumpTable, Slice>,
    pub boundaries: IdxVec<BoundaryId, Boundary>,
    pub names: Vec<String>,
    pub bytes: Vec<u8>,
    pub positions: Vec<u32>,
    pub registers: Vec<Reg>,
    /// Whether the stack pointer moves after the prologue.
    pub has_dynamic_stack: bool,
    /// Whether jump tables hold 32-bit distances from their start, and not addresses.
    pub has_relative_jump_tables: bool,
    pub is_pic: bool,
    pub unnamed: Unnamed,
    /// The stack protector's slot, if there is one. It belongs above every other local object.
    pub guard: FrameObject,
    pub frame: frame::FramePolicy,
    pub static_frame: Option<frame::StaticFrame>,
    /// Whether it is an interrupt handler that may reach the static frames of other modules.
    pub saves_static_frames: bool,
    /// Whether it makes a pointer of an integer, which may be a sum that has left its object.
    pub forges_pointers: bool,
    /// Indexed by the data of an `InlineAsm`.
    pub assembly: Vec<assembly::Assembly>,
    pub abi: Signatures,
    known_addresses: FxHashMap<Address, AddressId>,
}

impl FunctionInfo {
    pub fn clear(&mut self) {
        self.exceptions = Exceptions::default();
        self.block_symbols.clear();
        self.lost_symbols.clear();
        self.byte_pointers.clear();
        self.addresses.clear();
        self.objects.clear();
        self.pool.clear();
        self.jump_tables.clear();
        self.boundaries.clear();
        self.names.clear();
        self.bytes.clear();
        self.positions.clear();
        self.registers.clear();
        (self.has_dynamic_stack, self.forges_pointers) = (false, false);
        self.guard = FrameObject::NONE;
        self.assembly.clear();
        self.abi.clear();
        self.known_addresses.clear();
    }

    /// Equal addresses get one number.
    pub fn address(&mut self, address: Address) -> AddressId {
        *self.known_addresses.entry(address).or_insert_with(|| self.addresses.push(address))
    }

    pub fn named(&mut self, name: &str) -> Referent {
        let position = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        Referent::Named(position as u32)
    }

    /// The address of something that the module need not declare.
    pub fn external(&mut self, name: &str) -> Address {
        let referent = self.named(name);
        let Unnamed { are_externals_local, avoids_stubs, .. } = self.unnamed;
        Address { is_local: are_externals_local, avoids_stub: avoids_stubs, ..self.local(referent, 0) }
    }

    /// The address of data that goes with the function.
    pub fn local(&self, referent: Referent, align_log2: u8) -> Address {
        let is_far = self.unnamed.is_far;
        Address {
            referent,
            is_local: true,
            is_function: false,
            is_far,
            avoids_stub: false,
            tls: None,
            align_log2,
            extent: Extent::default(),
        }
    }

    pub fn local_object(&mut self, size: u64, align: u64) -> FrameObject {
        self.objects.push(StackObject { size, align, placement: Placement::Local })
    }

    /// The address of a read-only copy of `bytes`.
    pub fn pooled(&mut self, bytes: &[u8], align: u32) -> AddressId {
        let bytes = Slice::append(&mut self.bytes, bytes.iter().copied());
        let entry = self.pool.push(PooledConstant { bytes, align });
        self.addresses.push(self.local(Referent::Pool(entry), align.trailing_zeros() as u8))
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a function cannot be compiled. Whoever knows the IR turns `origin` into a place.
#[derive(Debug)]
pub struct Failure {
    pub origin: Origin,
    pub diagnostic: base::Diagnostic,
}

impl From<base::Diagnostic> for Failure {
    /// A failure of the function as a whole.
    fn from(diagnostic: base::Diagnostic) -> Self {
        Self { origin: Origin::NONE, diagnostic }
    }
}
