//! Machine code as a listing, with addresses, bytes and symbols.

use std::io::{self, Write};

use target::{FeatureSet, Target};

use crate::{Contents, Decoder, Inst, Object, Operand, Place, Reloc, Symbol, SymbolType};

/// The bytes that fit before the text of an instruction.
const BYTES_SHOWN: usize = 8;

/// The named places of an object, for saying where an address is.
pub struct Landmarks<'o> {
    /// By section and offset.
    places: Vec<(u32, u64, &'o [u8])>,
    object: &'o Object,
}

impl<'o> Landmarks<'o> {
    pub fn new(object: &'o Object) -> Self {
        let mut places = Vec::new();
        for (symbol, name, info) in object.entries() {
            if let Place::At { section, offset } = info.place
                && !object.names.is_private(symbol)
            {
                places.push((section, offset, info.kind == SymbolType::Function, name));
            }
        }
        places.sort_unstable();
        Self { places: places.into_iter().map(|(section, offset, _, name)| (section, offset, name)).collect(), object }
    }

    /// The last name at or before an offset in a section, and the distance from it.
    fn before(&self, section: u32, offset: u64) -> Option<(&'o [u8], u64)> {
        let count = self.places.partition_point(|place| (place.0, place.1) <= (section, offset));
        self.places[..count].last().filter(|place| place.0 == section).map(|place| (place.2, offset - place.1))
    }

    /// The same for an address in the code of an executable.
    pub fn of_code(&self, address: u64) -> Option<(&'o [u8], u64)> {
        let holds = |it: &Contents| it.section.is_code() && address.wrapping_sub(it.address) < it.size;
        let section = self.object.sections.iter().position(holds)?;
        self.before(section as u32, address - self.object.sections[section].address)
    }
}

/// `name`, `name+8` or `name-8`.
fn displaced(name: &[u8], suffix: &str, distance: i64) -> String {
    let distance = if distance == 0 { String::new() } else { format!("{distance:+}") };
    format!("{}{suffix}{distance}", base::legible(name))
}

pub struct Disassembler<'a> {
    target: &'a Target,
    features: FeatureSet,
    /// For the CPU that was asked for, and then for any: a function may have features of its own.
    decoders: Vec<Decoder<'a>>,
    object: &'a Object,
    pub landmarks: Landmarks<'a>,
}

impl<'a> Disassembler<'a> {
    pub fn new(target: &'a Target, features: FeatureSet, object: &'a Object) -> Self {
        let wider = Some(target.features.of_any_processor()).filter(|&any| any != features);
        let decoders = [features].into_iter().chain(wider).map(|features| Decoder::new(target, features)).collect();
        let mut landmarks = Landmarks::new(object);
        landmarks.places.retain(|place| place.2 != target.object.code_mark.as_bytes());
        Self { target, features, decoders, object, landmarks }
    }

    /// The longest reading, since to an older CPU part of a newer instruction may look like a prefix.
    fn decode(&self, bytes: &[u8]) -> Option<(Inst, usize, target::encoding::Sites)> {
        let readings = self.decoders.iter().filter_map(|decoder| decoder.decode_with_sites(bytes));
        readings.min_by_key(|&(_, size, _)| std::cmp::Reverse(size))
    }

    /// Lists the code, and the other sections too if `with_data`.
    pub fn write(&self, with_data: bool, out: &mut dyn Write) -> io::Result<()> {
        let sections =
            (0..).zip(&self.object.sections).filter(|(_, it)| !it.bytes.is_empty() && !it.section.is_for_tools());
        sections.filter(|(_, it)| with_data || it.section.is_code()).try_for_each(|(index, contents)| {
            writeln!(out, "section {}", base::legible(&contents.section.name))?;
            self.write_section(index, contents, out)?;
            writeln!(out)
        })
    }

    fn write_section(&self, index: u32, contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
        let mut relocations = contents.relocations.clone();
        relocations.sort_by_key(|reloc| reloc.offset);
        let mut marks = self.landmarks.places.iter().filter(|place| place.0 == index).peekable();
        let word = contents.section.word(self.target);
        let stride = word.bytes() as usize;
        let step = self.target.object.nops.last().map_or(stride, |shortest| shortest.bytes.len());
        let row = (BYTES_SHOWN / stride).max(2) * stride;
        let mut at = 0;
        while at < contents.bytes.len() {
            while let Some((.., name)) = marks.next_if(|place| place.1 <= (at / stride) as u64) {
                writeln!(out, "\n{}:", base::legible(name))?;
            }
            let end = marks
                .peek()
                .map_or(u64::MAX, |place| place.1.saturating_mul(word.bytes()))
                .min(contents.bytes.len() as u64);
            let bytes = &contents.bytes[at..end as usize];
            let ahead = &relocations[relocations.partition_point(|reloc| reloc.offset < at as u64)..];
            let (text, size) = match contents.section.is_code() {
                true => self.instruction(index, at as u64, bytes, ahead).unwrap_or_else(|| ("<unknown>".into(), step)),
                false if !word.is_whole_bytes() => (String::new(), row),
                false => (bytes[..bytes.len().min(row)].escape_ascii().to_string(), row),
            };
            let shown = word.hexadecimal(&bytes[..size.min(bytes.len())], self.target.is_big_endian);
            writeln!(
                out,
                "{:8x}:  {shown:width$} {text}",
                contents.address.wrapping_add((at / stride) as u64),
                width = 3 * BYTES_SHOWN
            )?;
            at += size.min(bytes.len());
        }
        Ok(())
    }

    /// The text of the instruction at an address of an executable.
    pub fn text_at(&self, address: u64, bytes: &[u8]) -> Option<String> {
        let (inst, size, sites) = self.decode(bytes)?;
        let names =
            sites.iter().filter_map(|site| Some((site.operand, destination(self.target, &inst, size, site, address)?)));
        Some(self.print(&inst, names.map(|(operand, address)| (operand, self.describe_address(address))).collect()))
    }

    fn describe_address(&self, address: u64) -> String {
        let near = self.landmarks.of_code(address);
        near.map_or_else(|| format!("{address:#x}"), |(name, distance)| displaced(name, "", distance as i64))
    }

    fn instruction(&self, section: u32, offset: u64, bytes: &[u8], ahead: &[Reloc]) -> Option<(String, usize)> {
        let (inst, size, sites) = self.decode(bytes)?;
        let word = self.target.addressing.code_word;
        if self.object.entry.is_some() {
            let address = self.object.sections[section as usize].address.wrapping_add(word.address_of(offset));
            return Some((self.text_at(address, bytes)?, size));
        }
        let mut open: Vec<_> = ahead.iter().take_while(|reloc| reloc.offset < offset + size as u64).collect();
        let mut names = Vec::new();
        for site in &sites {
            let field = offset + u64::from(site.offset);
            let is_inline = |reloc: &mut &Reloc| reloc.offset == field && self.is_shown(&inst, site.operand);
            if let Some(reloc) = open.extract_if(.., is_inline).next() {
                let rest =
                    if self.target.object.fixups[site.kind].is_from_end { offset + size as u64 - field } else { 0 };
                names.push((site.operand, self.describe_relocation(reloc, word.count(rest) as i64)));
            } else if let Some(there) = destination(self.target, &inst, size, site, word.address_of(offset)) {
                let near = self.landmarks.before(section, there);
                let text = near.map_or_else(|| format!("{there:#x}"), |(name, past)| displaced(name, "", past as i64));
                names.push((site.operand, text));
            }
        }
        let comment = &self.target.dialect.comment;
        let remarks: String =
            open.iter().map(|reloc| format!("  {comment} {}", self.describe_relocation(reloc, 0))).collect();
        Some((self.print(&inst, names) + &remarks, size))
    }

    /// Whether a symbol can stand for an operand: the empty field may make an alias fit that leaves it out.
    fn is_shown(&self, inst: &Inst, operand: u8) -> bool {
        let mnemonic = |names| self.print(inst, names).split(' ').next().map(str::to_owned);
        mnemonic(Vec::new()) == mnemonic(vec![(operand, String::new())])
    }

    fn describe_relocation(&self, reloc: &Reloc, adjustment: i64) -> String {
        let format = &self.target.object;
        let modifier = format.modifiers.get(format.relocations[reloc.kind].modifier);
        let (prefix, suffix) = modifier.map_or(("", ""), |info| (&info.prefix, &info.suffix));
        let addend = reloc.addend.wrapping_add(adjustment);
        let (name, addend) =
            match reloc.symbol.some().map(|it| (self.object.names.name(it), self.object.symbol(it).place)) {
                Some(([], Place::At { section, offset })) => {
                    (&*self.object.sections[section as usize].section.name, addend.wrapping_add_unsigned(offset))
                }
                named => (named.map_or(&b"0"[..], |(name, _)| name), addend),
            };
        format!("{prefix}{}{}", displaced(name, suffix, addend), modifier.map_or("", |info| info.closing()))
    }

    /// An instruction with text in the place of some operands.
    fn print(&self, inst: &Inst, names: Vec<(u8, String)>) -> String {
        let (mut operands, mut text) = (inst.operands.clone(), String::new());
        for (index, (operand, _)) in (0..).zip(&names) {
            operands[usize::from(*operand)] = Operand::Value(Symbol(index).into());
        }
        crate::print(self.target, self.features, inst.opcode, &operands, &mut text, &mut |value, out| {
            out.push_str(&names[value.symbol.0 as usize].1);
        });
        text.replace('\t', " ")
    }
}

/// Where a relative field points, in an instruction at `start`.
pub fn destination(
    target: &Target,
    inst: &Inst,
    size: usize,
    site: &target::encoding::Site,
    start: u64,
) -> Option<u64> {
    let fixup = Some(&target.object.fixups[site.kind]).filter(|fixup| fixup.is_relative)?;
    let offset = if fixup.is_from_end { size as u64 } else { site.offset.into() };
    let base = start.wrapping_add(target.addressing.code_word.address_of(offset));
    let distance = inst.operands[usize::from(site.operand)].as_constant()?.wrapping_sub(fixup.bias.into());
    Some((base & u64::MAX << fixup.page_bits).wrapping_add_signed(distance) & u64::MAX >> (64 - target.pointer_bits))
}
