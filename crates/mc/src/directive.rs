//! Everything in a stream that is not an instruction.

use target::object::RelocationKind;

use crate::{Attribute, Section, Symbol, Value};

/// One statement. The comment on each is how it is printed.
///
/// Where memory counts words, so do the sizes, counts and alignments here, and a filler is a word. `Bytes` and `Data`
/// are then packed if a word is a whole number of bytes, and anything else starts a new word.
#[derive(Clone, Copy, Debug)]
pub enum Directive<'a> {
    /// `.section`. A stream starts in `.text`.
    Section(&'a Section),
    /// `name:`
    Label(Symbol),
    /// `.globl`, `.hidden`, `.type` and their like.
    Attribute(Symbol, Attribute),
    /// `.size`
    Size(Symbol, Value),
    /// `.set`: an alias, or a name for a number.
    Assign(Symbol, Value),
    /// `.symver` or `.weakref`
    Rename(Symbol, Rename),
    /// `.reloc`: a relocation that no field asked for.
    Relocation { place: Value, kind: RelocationKind, value: Value },
    /// `.comm`, with the alignment in bytes.
    Common { symbol: Symbol, size: u64, alignment: u64 },
    /// `.p2align`. With no `fill`, code is padded with no-ops and data with zeros. Nothing is added if it would
    /// take more than `max_skip` bytes.
    Align { log2: u8, fill: Option<Filler>, max_skip: Option<u32> },
    /// `.ascii`
    Bytes(&'a [u8]),
    /// `.byte`, `.short`, `.long` or `.quad`, in the target's byte order.
    Data { size: u8, value: Value },
    /// `.word`, where memory counts words.
    Word(Value),
    /// `.uleb128` or `.sleb128`, of a number or of the distance between two labels of this stream.
    Leb128 { is_signed: bool, value: Value },
    /// `.zero`
    Fill { count: Value, byte: u8 },
    /// `.nops`: this many bytes of instructions that do nothing, of at most `longest` bytes each.
    Nops { count: Value, longest: u8 },
    /// `.org`: pads up to an offset in this stream's part of the section.
    Origin { offset: Value, byte: u8 },
    /// `.cfi_*`
    Cfi(Cfi<'a>),
    /// `.file "name"`
    SourceName(&'a [u8]),
    /// `.file 1 "directory" "name"`. Files are numbered for the whole module, and must be declared before a `Line`
    /// uses them: in this stream or in one that is joined earlier. A file 0 makes the line table one of DWARF 5.
    File { number: u32, directory: &'a [u8], name: &'a [u8] },
    /// `.loc`: where the next instruction comes from.
    Line(Line),
    /// Only printed, on a line of its own.
    Comment(&'a str),
    /// Only printed, as it is.
    Verbatim(&'a str),
}

/// A number of 1, 2 or 4 bytes, which is repeated up to an alignment.
#[derive(Clone, Copy, Debug)]
pub struct Filler {
    pub value: u32,
    pub size: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Whether a debugger should stop here when it steps.
    pub is_statement: bool,
    /// Whether a breakpoint on the function goes here.
    pub ends_prologue: bool,
    /// Which of the tables from [`Stream::line_table`](crate::Stream::line_table) gets it, if there are any.
    pub table: u16,
}

/// A rule for unwinding, in force from the next instruction on. Registers have their DWARF numbers, and the frame
/// address is the stack pointer's value before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi<'a> {
    /// Where the rules of the functions that follow go.
    Sections(FrameSections),
    StartProc,
    /// The same, without the rules that usually hold at the first instruction.
    StartSimple,
    EndProc,
    /// With a `DW_EH_PE_` encoding.
    Personality(u8, Symbol),
    Lsda(u8, Symbol),
    SignalFrame,
    ReturnColumn(u16),
    /// The frame address is this register plus this offset.
    DefCfa(u16, i64),
    DefCfaRegister(u16),
    DefCfaOffset(i64),
    AdjustCfaOffset(i64),
    /// The register is saved at this offset from the frame address.
    Offset(u16, i64),
    /// The register is saved at this offset from the register that defines the frame address.
    RelOffset(u16, i64),
    /// The register's value is the frame address plus this offset.
    ValOffset(u16, i64),
    /// The first register is saved in the second.
    Register(u16, u16),
    Restore(u16),
    SameValue(u16),
    Undefined(u16),
    RememberState,
    RestoreState,
    /// The return address gets a signature, or loses it.
    NegateReturnState,
    /// Encoded call-frame instructions.
    Escape(&'a [u8]),
}

/// What `.cfi_sections` says. By default the rules go into `.eh_frame`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameSections {
    pub omits_eh_frame: bool,
    pub has_debug_frame: bool,
}

/// Another name under which the linker sees a symbol.
#[derive(Clone, Copy, Debug)]
pub enum Rename {
    /// The name has an `@` and a version in it. The symbol itself may be removed, or get an attribute afterwards.
    Version { name: Symbol, removes: bool, attribute: Option<Attribute> },
    /// The symbol stands for this one, which is weak unless something else refers to it.
    WeakReference(Symbol),
}
