//! The object format, modifiers and fixups. Encodings come next, and may add fixups of their own.

use base::Result;
use tablegen::{Bit, Record, Value};
use target::Word;
use target::object::{
    AttributeSection, BitRun, BuildAttribute, ExtensionList, FixupInfo, ModifierInfo, Nop, Range, Referent,
};

use crate::{Compiler, Numbered, bounded};

const REFERENTS: [(&str, Referent); 12] = [
    ("RefAddress", Referent::Address),
    ("RefCallee", Referent::Callee),
    ("RefAddressSlot", Referent::AddressSlot),
    ("RefSlotOffset", Referent::SlotOffset),
    ("RefTableOffset", Referent::TableOffset),
    ("RefThreadOffset", Referent::ThreadOffset),
    ("RefThreadOffsetSlot", Referent::ThreadOffsetSlot),
    ("RefThreadIndexSlots", Referent::ThreadIndexSlots),
    ("RefModuleIndexSlots", Referent::ModuleIndexSlots),
    ("RefModuleOffset", Referent::ModuleOffset),
    ("RefThreadDescriptor", Referent::ThreadDescriptor),
    ("RefPartner", Referent::Partner),
];

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    compiler.modifiers = Numbered::of_class(compiler.records, "Modifier", "a modifier", u8::MAX.into())?;
    format(compiler)?;
    compiler.fixups = Numbered::of_class(compiler.records, "Fixup", "a fixup", u8::MAX.into())?;
    let is_big_endian = compiler.target.is_big_endian;
    let modifiers =
        compiler.modifiers.records.iter().map(|&record| modifier(compiler, record)).collect::<Result<_>>()?;
    let (word, has_byte_pointers) =
        (compiler.target.addressing.code_word, compiler.target.byte_pointer_limit().is_some());
    let object = &mut compiler.target.object;
    object.modifiers = modifiers;
    if has_byte_pointers {
        let info = ModifierInfo { suffix: "@bytes".into(), referent: Referent::BytePointer, ..ModifierInfo::default() };
        object.byte_pointer = object.modifiers.push(info);
    }
    for &record in compiler.fixups.records.iter() {
        let info = fixup(record, word, is_big_endian)?;
        let (size, is_relative) = (info.size, info.is_relative);
        let kind = object.fixups.push(info);
        if record.field("isData")?.bool()? {
            if !size.is_power_of_two() {
                return Err(record.field("Size")?.mismatch("1, 2, 4 or 8, as the size of data"));
            }
            object.data_fixups[size.ilog2() as usize][usize::from(is_relative)] = kind;
        }
    }
    compiler.target.object.nops = nops(compiler)?;
    compiler.target.object.attributes = attributes(compiler)?;
    Ok(())
}

fn format(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("ELFHeaderFlags") {
        let flags = (compiler.condition(record.field("Predicates")?)?, bounded(record.field("Bits")?, 0, u32::MAX)?);
        compiler.target.object.flags.push(flags);
    }
    let (record, natural_word) = (compiler.only("ObjectFormat")?, compiler.target.pointer_bytes().min(4));
    let object = &mut compiler.target.object;
    object.word_size = natural_word;
    let Some(record) = record else { return Ok(()) };
    object.is_hosted = record.field("isHosted")?.bool()?;
    object.wants_distances_in_words = !record.field("TakesDistancesInLEB128")?.bool()?;
    for mark in record.field("SymbolMarks")?.list()?.iter() {
        let mark = mark.def()?;
        let bits = bounded(mark.field("Bits")?, 4, u8::MAX)?;
        object.symbol_marks.push((mark.field("Directive")?.str()?.into(), bits));
        if mark.field("MarksScalableCalls")?.bool()? {
            object.scalable_call_mark = bits;
        }
    }
    object.ignored_directives = crate::strings(record.field("IgnoredDirectives")?)?;
    object.required_symbols = crate::strings(record.field("RequiredSymbols")?)?;
    object.ctors_runners = crate::strings(record.field("CtorsRunners")?)?;
    let code_pointer = record.field("CodePointer")?.if_set().map(|it| compiler.modifiers.get(it));
    object.code_pointer = code_pointer.transpose()?.unwrap_or_default();
    object.code_mark = record.field("CodeMark")?.str()?.into();
    object.stub = record.field("Stub")?.str()?.into();
    let hints = record.field("IgnoredRelocations")?.list()?;
    object.ignored_relocations = hints.iter().map(|hint| bounded(hint, 0, u32::MAX)).collect::<Result<_>>()?;
    object.os_abi = bounded(record.field("OSABI")?, 0, u8::MAX)?;
    object.aligns_in_bytes = record.field("AlignsInBytes")?.bool()?;
    object.word_size = match record.field("WordSize")?.int()? {
        0 => natural_word,
        size @ (1 | 2 | 4 | 8) => size as u8,
        _ => return Err(record.field("WordSize")?.mismatch("1, 2, 4 or 8")),
    };
    Ok(())
}

fn attributes(compiler: &Compiler<'_>) -> Result<Option<AttributeSection>> {
    let Some(section) = compiler.only("AttributeSection")? else { return Ok(None) };
    let entry = |record: Record<'_>| {
        Ok(BuildAttribute {
            tag: bounded(record.field("Tag")?, 0, u32::MAX)?,
            text: record.field("Text")?.str()?.into(),
            number: bounded(record.field("Number")?, 0, u32::MAX)?,
            needs: compiler.condition(record.field("Predicates")?)?.on,
        })
    };
    let mut entries: Vec<_> = compiler.records.derived_from("BuildAttribute").map(entry).collect::<Result<_>>()?;
    entries.sort_by_key(|entry| entry.tag);
    let extension_list = |record: Record<'_>| -> Result<_> {
        Ok(ExtensionList {
            tag: bounded(record.field("Tag")?, 0, u32::MAX)?,
            tag_name: record.field("TagName")?.str()?.into(),
            prefix: record.field("Prefix")?.str()?.into(),
            module_flag: record.field("ModuleFlag")?.str()?.into(),
            implied: crate::strings(record.field("Implied")?)?,
        })
    };
    Ok(Some(AttributeSection {
        directive: section.field("Directive")?.str()?.into(),
        extension_list: compiler.only("ExtensionListAttribute")?.map(extension_list).transpose()?,
        name: section.field("Name")?.str()?.into(),
        elf_type: bounded(section.field("Type")?, 0, u32::MAX)?,
        vendor: section.field("Vendor")?.str()?.into(),
        entries,
    }))
}

fn nops(compiler: &Compiler<'_>) -> Result<Vec<Nop>> {
    let mut nops = Vec::new();
    for record in compiler.records.derived_from("Nop") {
        let list = record.field("Bytes")?;
        let (word, mut bytes) = (compiler.target.addressing.code_word, Vec::new());
        let largest = ops::low_mask(word.bits) as i64;
        for item in list.list()?.iter() {
            let number = if word.bits == 64 { item.int()? } else { bounded(item, 0, largest)? };
            bytes.extend(word.store(number.into(), 1, compiler.target.is_big_endian));
        }
        if bytes.is_empty() {
            return Err(list.mismatch("at least one byte"));
        }
        nops.push(Nop { bytes, needs: compiler.condition(record.field("Predicates")?)?.on });
    }
    nops.sort_by_key(|nop| std::cmp::Reverse(nop.bytes.len()));
    Ok(nops)
}

fn modifier(compiler: &Compiler<'_>, record: Record<'_>) -> Result<ModifierInfo> {
    let syntax = record.field("Syntax")?;
    let (prefix, suffix) = match syntax.str()?.split_once('$') {
        Some((prefix, closing @ (")" | "))")))
            if prefix.len() > 1 && prefix.ends_with('(') && prefix.matches('(').count() == closing.len() =>
        {
            (prefix, "")
        }
        Some((sign @ ("<" | ">" | "^"), "")) => (sign, ""),
        Some((word, "")) if word.len() > 2 && word.starts_with(':') && word.ends_with(':') => (word, ""),
        Some(("", suffix)) if suffix.len() > 1 && suffix.starts_with('@') => ("", suffix),
        _ => {
            return Err(syntax.mismatch(
                "a function such as `%hi($)`, a prefix such as `<$` or `:lo12:$`, or a suffix such as `$@PLT`",
            ));
        }
    };
    let referent = record.field("Referent")?;
    let name = referent.def()?.name();
    let known = REFERENTS.iter().find(|known| known.0 == name);
    Ok(ModifierInfo {
        prefix: prefix.into(),
        suffix: suffix.into(),
        referent: known.ok_or_else(|| referent.mismatch("one of the prelude's referents"))?.1,
        is_relative: record.field("isPCRel")?.bool()?,
        shift: bounded(record.field("Shift")?, 0, 63)?,
        width: bounded(record.field("Width")?, 0, 64)?,
        is_signed: record.field("isSigned")?.bool()?,
        is_rounded: record.field("isRounded")?.bool()?,
        reach: bounded(record.field("Reach")?, 0, 64)?,
        is_negated: record.field("isNegated")?.bool()?,
        for_code: record
            .field("ForCode")?
            .if_set()
            .map(|it| compiler.modifiers.get(it))
            .transpose()?
            .unwrap_or_default(),
    })
}

fn fixup(record: Record<'_>, word: Word, is_big_endian: bool) -> Result<FixupInfo> {
    let bytes = word.bytes() as u8;
    let (size, range) = (bounded(record.field("Size")?, 0, 8 / bytes)?, record.field("Range")?);
    Ok(FixupInfo {
        size: size * bytes,
        is_big_endian,
        runs: runs(record.field("Word")?, size, word)?,
        range: match range.str()? {
            "signed" => Range::Signed,
            "unsigned" => Range::Unsigned,
            "either" => Range::Either,
            "wrapping" => Range::Wrapping,
            _ => return Err(range.mismatch(r#""signed", "unsigned", "either" or "wrapping""#)),
        },
        is_relative: record.field("isPCRel")?.bool()?,
        page_bits: bounded(record.field("PageBits")?, 0, 63)?,
        is_from_end: record.field("isFromEnd")?.bool()?,
        is_short: record.field("isShort")?.bool()?,
        bias: bounded(record.field("Bias")?, i32::MIN, i32::MAX)?,
        carry_bit: bounded(record.field("CarryBit")?, 0, 62)?,
    })
}

/// Where the bits of `Value` lie in a field that takes `size` addresses.
fn runs(field: Value<'_>, size: u8, word: Word) -> Result<Vec<BitRun>> {
    let (mut runs, bits) = (Vec::<BitRun>::new(), field.bits()?);
    let (is_whole, width) = (bits.iter().all(|bit| matches!(bit, Bit::Unset)), u32::from(size) * word.bits);
    for (position, bit) in (0..).zip(bits.iter()) {
        let value_bit = match bit {
            Bit::Unset if is_whole && position < width => position as u8,
            Bit::Unset => continue,
            Bit::Of { field: "Value", index } if position < width => index as u8,
            _ => {
                let unit = word.plural();
                return Err(field.error(format!("`Word` may hold only bits of `Value`, in its low {size} {unit}")));
            }
        };
        let word_bit = word.stored_bit(position) as u8;
        match runs.last_mut() {
            Some(run) if (run.word_bit + run.len, run.value_bit + run.len) == (word_bit, value_bit) => run.len += 1,
            _ => runs.push(BitRun { value_bit, word_bit, len: 1 }),
        }
    }
    Ok(runs)
}
