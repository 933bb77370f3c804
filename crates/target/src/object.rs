//! How symbols get into bits: modifiers, fixups, relocations and the long forms of instructions.
//!
//! The assembler, the linker and the loader all compute a field the same way:
//!
//! 1. take the address that the [`Referent`] stands for, and add the addend;
//! 2. subtract the field's own address, if the fixup or the modifier is relative to it ([`ObjectFormat::distance`]);
//! 3. take the part that the modifier names ([`ModifierInfo::part_of`]);
//! 4. check the range and scatter the bits ([`FixupInfo::write`]).

use base::{IdxVec, index};
use serde::{Deserialize, Serialize};

use crate::{FeatureSet, Modifier, Opcode, Reg};

index!(
    /// A `Fixup` record: a field that can hold an address.
    pub struct FixupKind(u16);
);

index!(
    /// A `Relocation` record: a modifier in a fixup, which is left to the linker.
    pub struct RelocationKind(u32);
);

/// Everything that a description says about object files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ObjectFormat {
    /// The OS/ABI byte of the ELF header.
    pub os_abi: u8,
    /// Whether programs run under an operating system, whose dynamic linker may replace a global symbol.
    pub is_hosted: bool,
    /// The size of `.word`, in bytes.
    pub word_size: u8,
    /// Whether `.align` takes a number of bytes rather than a power of two.
    pub aligns_in_bytes: bool,
    /// Assembly that jumps to `CALLEE` through its slot.
    pub stub: String,
    /// Whether other assemblers refuse a distance between labels in `.uleb128`.
    pub wants_distances_in_words: bool,
    /// Each directive, with its bits.
    pub symbol_marks: Vec<(String, u8)>,
    /// The bits of the one that functions with scalable vectors in their signature get, or 0.
    pub scalable_call_mark: u8,
    pub ignored_directives: Vec<String>,
    /// The symbol at the start of each section of code, or nothing.
    pub code_mark: String,
    pub ignored_relocations: Vec<u32>,
    /// What data holds of the address of code, or `NONE` for all of it.
    pub code_pointer: Modifier,
    /// `@bytes`, which makes a byte pointer of an address of data, or `NONE` if that is one already.
    pub byte_pointer: Modifier,
    /// The fixups of one word of data and of code, where those are no bytes.
    pub word_fixups: [FixupKind; 2],
    /// What every compiled object refers to, and what one with `.ctors` or `.dtors` does.
    pub required_symbols: Vec<String>,
    pub ctors_runners: Vec<String>,
    pub modifiers: IdxVec<Modifier, ModifierInfo>,
    pub fixups: IdxVec<FixupKind, FixupInfo>,
    /// Sorted by fixup; those that are limited to some instructions come first.
    pub relocations: IdxVec<RelocationKind, Relocation>,
    /// The fixups of data of 1, 2, 4 and 8 bytes: absolute, then relative to its own address.
    pub data_fixups: [[FixupKind; 2]; 4],
    /// The longest first.
    pub nops: Vec<Nop>,
    /// Sorted by opcode.
    pub relaxations: Vec<Relaxation>,
    pub unwind: Option<UnwindFormat>,
    pub attributes: Option<AttributeSection>,
    /// Bits of `e_flags`, each with when it is set.
    pub flags: Vec<(crate::Condition, u32)>,
}

/// What an ELF file says that it was built for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeSection {
    pub name: String,
    pub elf_type: u32,
    pub vendor: String,
    /// Sorted by tag.
    pub entries: Vec<BuildAttribute>,
    /// What gives an entry in assembly, or nothing.
    pub directive: String,
    pub extension_list: Option<ExtensionList>,
}

/// The attribute that lists the extensions, as in `base1p0_one2p0_other1p1`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtensionList {
    pub tag: u32,
    /// What assembly may call the tag.
    pub tag_name: String,
    pub prefix: String,
    pub module_flag: String,
    /// The extensions that assembly does not name.
    pub implied: Vec<String>,
}

fn without_version(name: &str) -> &str {
    let is_digit = |it: char| it.is_ascii_digit();
    let major = name.trim_end_matches(is_digit).strip_suffix('p').filter(|it| it.ends_with(is_digit));
    major.unwrap_or(name).trim_end_matches(is_digit)
}

impl ExtensionList {
    /// The list as assembly gives it.
    pub fn without_implied(&self, list: &str) -> String {
        let is_stated = |word: &&str| !self.implied.iter().any(|name| name == without_version(word));
        list.split('_').filter(is_stated).collect::<Vec<_>>().join("_")
    }

    /// What a list such as `+one2p0, -other` does.
    pub fn changes(&self, features: &crate::Features, list: &str) -> base::Result<crate::Changes> {
        features.changes(&list.split(',').map(|item| without_version(item.trim())).collect::<Vec<_>>().join(","))
    }

    /// The features that a list names.
    pub fn features(&self, features: &crate::Features, list: &str) -> base::Result<crate::FeatureSet> {
        let wrong_start =
            || base::Diagnostic::error(format!("the extensions `{list}` must start with `{}`", self.prefix));
        let mut words = list.strip_prefix(&self.prefix).ok_or_else(wrong_start)?.split('_');
        let (mut letters, mut names) = (without_version(words.next().unwrap_or_default()), Vec::new());
        while let Some((at, _)) = letters.char_indices().next_back() {
            names.push(&letters[at..]);
            letters = without_version(&letters[..at]);
        }
        names.extend(words.map(without_version));
        Ok(features.changes(&names.join(","))?.applied_to(features.baseline))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildAttribute {
    pub tag: u32,
    /// Empty if the value is the number.
    pub text: String,
    pub number: u32,
    pub needs: crate::FeatureSet,
}

impl ObjectFormat {
    /// The relocation that changes no bits, and says that code makes a byte pointer of its symbol.
    pub const BYTE_POINTER_CHECK: &str = "R_BYTE_POINTER";

    /// The size in bytes of the shortest no-op that a CPU has, or 1.
    pub fn shortest_nop(&self, features: crate::FeatureSet) -> u32 {
        self.nops.iter().rfind(|nop| features.has_all(nop.needs)).map_or(1, |nop| nop.bytes.len() as u32)
    }

    pub fn extension_list(&self) -> Option<&ExtensionList> {
        self.attributes.as_ref()?.extension_list.as_ref()
    }

    /// The bits of `e_flags` that follow from the features of a file's code.
    pub fn header_flags(&self, features: crate::FeatureSet) -> u32 {
        self.flags.iter().filter(|(condition, _)| condition.holds(features)).fold(0, |all, (_, bits)| all | bits)
    }

    /// The fixup of a data word of `size` bytes.
    pub fn data_fixup(&self, size: u8, is_relative: bool) -> Option<FixupKind> {
        let kinds = self.data_fixups.get(size.trailing_zeros() as usize).filter(|_| size.is_power_of_two())?;
        kinds[usize::from(is_relative)].some()
    }

    /// The relocation that leaves a field of `opcode` (`NONE` for data) to the linker.
    pub fn relocation(&self, fixup: FixupKind, modifier: Modifier, opcode: Opcode) -> Option<RelocationKind> {
        let first = self.relocations.partition_point(|relocation| relocation.fixup < fixup);
        let mut candidates = self.relocations.iter().skip(first).take_while(|relocation| relocation.fixup == fixup);
        let found = candidates.find(|relocation| {
            (relocation.modifier, relocation.accumulates) == (modifier, 0)
                && (relocation.only_in.is_empty() || relocation.only_in.contains(&opcode))
        })?;
        // The linker learns only the type, so an object means the same in memory as in a file.
        self.relocation_of_type(found.elf_type)
    }

    /// The relocations that add one address to a field and subtract another.
    pub fn difference_relocations(&self, fixup: FixupKind) -> Option<[RelocationKind; 2]> {
        let find = |sign| self.relocations.entries().find(|(_, it)| (it.fixup, it.accumulates) == (fixup, sign));
        Some([find(1)?.0, find(-1)?.0])
    }

    /// The relocation that `.reloc` means. Every ABI has one whose name ends in `_NONE`, and which changes no bits.
    pub fn relocation_named(&self, name: &str) -> Option<RelocationKind> {
        let size = name.strip_prefix("BFD_RELOC_").and_then(|bits| bits.parse::<u8>().ok());
        match size {
            Some(bits) => self.relocation(self.data_fixup(bits / 8, false)?, Modifier::NONE, Opcode::NONE),
            None if name.ends_with("_NONE") => self.relocation_of_type(0),
            None => self.relocations.entries().find(|(_, it)| it.name == name).map(|(kind, _)| kind),
        }
    }

    /// What an ELF type means. Relocations that share a type are computed alike.
    pub fn relocation_of_type(&self, elf_type: u32) -> Option<RelocationKind> {
        let alike = || self.relocations.entries().filter(|(_, relocation)| relocation.elf_type == elf_type);
        let named = alike().find(|(_, relocation)| !relocation.name.is_empty());
        named.or_else(|| alike().next()).map(|(kind, _)| kind)
    }

    /// The ways to lengthen `opcode`.
    #[inline]
    pub fn relaxations_of(&self, opcode: Opcode) -> &[Relaxation] {
        let rest = &self.relaxations[self.relaxations.partition_point(|rule| rule.opcode < opcode)..];
        &rest[..rest.partition_point(|rule| rule.opcode == opcode)]
    }

    /// How code that asks for `modifier`, or data if that is `NONE`, refers to `offset` steps after some code.
    pub fn for_code(&self, modifier: Modifier, offset: i64) -> (Modifier, i64) {
        let own = self.modifiers.get(modifier).map_or(self.code_pointer, |info| info.for_code);
        let shift = self.modifiers.get(self.code_pointer).map_or(0, |info| info.shift);
        own.some().map_or((modifier, offset), |own| (own, offset << shift))
    }

    pub fn referent(&self, modifier: Modifier) -> Referent {
        self.modifiers.get(modifier).map_or(Referent::Address, |info| info.referent)
    }

    /// Whether the field holds a distance from its own address.
    pub fn is_relative(&self, fixup: FixupKind, modifier: Modifier) -> bool {
        self.fixups[fixup].is_relative || self.modifiers.get(modifier).is_some_and(|info| info.is_relative)
    }

    /// Step 2: what a field at the address `field` says of the address `to`.
    pub fn distance(&self, fixup: FixupKind, modifier: Modifier, field: u64, to: u64) -> i64 {
        let page = u64::MAX << self.fixups[fixup].page_bits;
        (if self.is_relative(fixup, modifier) { (to & page).wrapping_sub(field & page) } else { to }) as i64
    }

    /// Steps 3 and 4: stores `value` at the start of `bytes`, which must hold the whole field.
    pub fn place(&self, fixup: FixupKind, modifier: Modifier, value: i64, bytes: &mut [u8]) -> Result<(), FieldError> {
        self.fixups[fixup].write(self.part(modifier, value)?, bytes)
    }

    /// Whether [`Self::place`] would succeed.
    #[inline]
    pub fn holds(&self, fixup: FixupKind, modifier: Modifier, value: i64) -> bool {
        self.part(modifier, value).and_then(|part| self.fixups[fixup].check(part)).is_ok()
    }

    #[inline]
    fn part(&self, modifier: Modifier, value: i64) -> Result<i64, FieldError> {
        self.modifiers.get(modifier).map_or(Ok(value), |info| info.part_of(value))
    }
}

/// What a modified symbol stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Referent {
    #[default]
    Address,
    /// The address times the bytes of a word. The addend counts bytes too.
    BytePointer,
    /// The function, or a stub that jumps to it.
    Callee,
    /// The slot of the global offset table that holds the address.
    AddressSlot,
    SlotOffset,
    /// The distance from the global offset table.
    TableOffset,
    /// The distance from the thread pointer.
    ThreadOffset,
    /// The slot that holds the distance from the thread pointer.
    ThreadOffsetSlot,
    /// The two slots that hold the module's number and the offset in its thread-local block.
    ThreadIndexSlots,
    /// The same two slots, for the start of the block.
    ModuleIndexSlots,
    /// The offset in the module's thread-local block.
    ModuleOffset,
    /// The two slots that hold a function and its argument. The function gives the distance from the thread pointer.
    ThreadDescriptor,
    /// The symbol labels another instruction, and stands for what that one's relocation computed.
    Partner,
}

impl Referent {
    pub fn is_thread_local(self) -> bool {
        !matches!(
            self,
            Self::Address
                | Self::BytePointer
                | Self::Callee
                | Self::AddressSlot
                | Self::SlotOffset
                | Self::TableOffset
                | Self::Partner
        )
    }
}

/// A `Modifier` record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModifierInfo {
    /// The text before the whole expression and its closing parenthesis (`%hi(`), or nothing.
    pub prefix: String,
    /// The text after the symbol's name (`@PLT`), or nothing.
    pub suffix: String,
    pub referent: Referent,
    pub is_relative: bool,
    /// The part that is taken starts at this bit and is `width` bits wide; 0 means all the rest.
    pub shift: u8,
    pub width: u8,
    /// Whether the part is sign-extended.
    pub is_signed: bool,
    /// Whether the part makes up for the bits below it being sign-extended.
    pub is_rounded: bool,
    /// The whole value must fit in this many signed bits; 0 means any.
    pub reach: u8,
    /// Whether the part is taken of the value's negative.
    pub is_negated: bool,
    /// What stands in for this one on the address of code, or `NONE`.
    pub for_code: Modifier,
}

impl ModifierInfo {
    /// What closes the parentheses of the prefix.
    pub fn closing(&self) -> &'static str {
        &"))"[..self.prefix.matches('(').count().min(2)]
    }

    pub fn part_of(&self, value: i64) -> Result<i64, FieldError> {
        let value = if self.is_negated { value.wrapping_neg() } else { value };
        let half = if self.is_rounded && self.shift > 0 { 1 << (self.shift - 1) } else { 0 };
        let rounded = value.wrapping_add(half);
        if self.reach != 0 {
            Range::Signed.check(rounded, self.reach)?;
        }
        let (part, unused) = (rounded >> self.shift, (64 - u32::from(self.width)) % 64);
        Ok(if self.is_signed { part << unused >> unused } else { ((part as u64) << unused >> unused) as i64 })
    }
}

/// The values that a field takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Range {
    Signed,
    Unsigned,
    /// Signed or unsigned.
    #[default]
    Either,
    /// Any: the bits above the field are dropped.
    Wrapping,
}

impl Range {
    fn check(self, value: i64, bits: u8) -> Result<(), FieldError> {
        if bits >= 64 || bits == 0 {
            return Ok(());
        }
        let half = 1i64 << (bits - 1);
        let (min, max) = match self {
            Self::Signed => (-half, half - 1),
            Self::Unsigned => (0, half - 1 + half),
            Self::Either => (-half, half - 1 + half),
            Self::Wrapping => return Ok(()),
        };
        if (min..=max).contains(&value) { Ok(()) } else { Err(FieldError::OutOfRange { value, min, max }) }
    }
}

/// Why a value cannot be stored in a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldError {
    OutOfRange { value: i64, min: i64, max: i64 },
    Misaligned { value: i64, multiple: u64 },
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::OutOfRange { value, min, max } => write!(f, "{value} is outside the field's range, {min} to {max}"),
            Self::Misaligned { value, multiple } => write!(f, "{value} is not a multiple of {multiple}"),
        }
    }
}

/// Consecutive bits of a value, and where they go in a field's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BitRun {
    pub value_bit: u8,
    pub word_bit: u8,
    pub len: u8,
}

/// A `Fixup` record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixupInfo {
    /// The size in bytes of the word that holds the field.
    pub size: u8,
    pub is_big_endian: bool,
    pub runs: Vec<BitRun>,
    pub range: Range,
    pub is_relative: bool,
    /// The low bits that are cleared in both ends of the distance.
    pub page_bits: u8,
    /// Whether the distance counts from the end of the instruction. The assembler puts that in the addend.
    pub is_from_end: bool,
    /// Whether the instruction takes a longer form unless the assembler knows that the value fits.
    pub is_short: bool,
    /// Added to the value before anything else.
    pub bias: i32,
    /// The bits from here up make up for those below being sign-extended; 0 for a field in one part.
    pub carry_bit: u8,
}

impl FixupInfo {
    /// The value with its bias, and the same with the carry into its upper part.
    #[inline]
    fn parts(&self, value: i64) -> (i64, i64) {
        let value = value.wrapping_add(self.bias.into());
        (value, value.wrapping_add(1 << self.carry_bit >> 1))
    }

    pub fn check(&self, value: i64) -> Result<(), FieldError> {
        let (value, carried) = self.parts(value);
        let multiple = 1u64 << self.runs.iter().map(|run| run.value_bit).min().unwrap_or(0);
        if value as u64 & (multiple - 1) != 0 {
            return Err(FieldError::Misaligned { value, multiple });
        }
        self.range.check(carried, self.runs.iter().map(|run| run.value_bit + run.len).max().unwrap_or(0))
    }

    /// Stores `value` in the word at the start of `bytes`, keeping its other bits.
    pub fn write(&self, value: i64, bytes: &mut [u8]) -> Result<(), FieldError> {
        self.check(value)?;
        let (value, carried) = self.parts(value);
        let (mut mask, mut bits) = (0u64, 0u64);
        for run in &self.runs {
            let ones = u64::MAX >> (64 - run.len);
            let source = if run.value_bit >= self.carry_bit { carried } else { value };
            mask |= ones << run.word_bit;
            bits |= ((source >> run.value_bit) as u64 & ones) << run.word_bit;
        }
        let size = usize::from(self.size);
        for (index, byte) in bytes[..size].iter_mut().enumerate() {
            let shift = 8 * if self.is_big_endian { size - 1 - index } else { index };
            *byte = *byte & !(mask >> shift) as u8 | (bits >> shift) as u8;
        }
        Ok(())
    }
}

/// A `Relocation` record: the ELF type for a modifier in a fixup.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relocation {
    pub name: String,
    pub elf_type: u32,
    pub fixup: FixupKind,
    pub modifier: Modifier,
    /// The instructions that it is used in; empty for all.
    pub only_in: Vec<Opcode>,
    /// 1 or -1 if the value is added to the field or subtracted from it, and 0 if it replaces the field.
    pub accumulates: i8,
}

/// An instruction that pads code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nop {
    pub bytes: Vec<u8>,
    pub needs: FeatureSet,
}

/// What replaces an instruction whose longest encoding does not reach.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relaxation {
    pub opcode: Opcode,
    /// One for each operand: a register or number that it must be, or else `Original`.
    pub operands: Vec<RelaxedOperand>,
    pub replacement: Vec<(Opcode, Vec<RelaxedOperand>)>,
    /// Whether it is also used when only the linker will know the distance.
    pub when_unknown: bool,
    /// Whether it overwrites the frame's scratch register.
    pub uses_scratch: bool,
    /// Whether printed assembly has the replacement too.
    pub is_written_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RelaxedOperand {
    Reg(Reg),
    Imm(i64),
    /// That operand of the instruction that is replaced, under a modifier unless that is `NONE`.
    Original(u8, Modifier),
    /// The address after the replacement.
    End,
}

/// The state of the stack at a function's first instruction, in DWARF's register numbers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct UnwindFormat {
    pub stack_pointer: u16,
    pub return_column: u16,
    /// How many addresses a call pushes. If any, they hold the return address.
    pub pushed: u8,
    /// What the offsets of saved registers are multiples of.
    pub slot_size: u8,
}
