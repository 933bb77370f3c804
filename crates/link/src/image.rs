//! The contents of a memory, in the formats that programmers, FPGA tools and simulators read.

use base::{Diagnostic, Result};
use mc::Contents;
use target::Word;

use crate::records;

/// A file without addresses that is larger is mostly padding, and a mistake.
const LARGEST_IMAGE: u64 = 1 << 28;
/// The narrowest gap that a file of records leaves out, and that one for Verilog does.
const GAP_IN_RECORDS: u64 = 16;
const GAP_IN_VERILOG: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Binary,
    IntelHex,
    /// As Quartus has it for a wide memory: a word in each record, at its index from the origin.
    IntelHexOfWords,
    SRecords,
    ReadMemH,
    ReadMemB,
    Mif,
    Coe,
    Logisim,
    CArray,
}

/// An address, and the bytes from there on.
pub(crate) type Run = (u64, Vec<u8>);

pub struct Image<'a> {
    /// Where a file without addresses starts.
    pub origin: u64,
    /// They have bytes, and do not overlap where they are loaded.
    pub sections: Vec<&'a Contents>,
    /// What a gap holds, where a file cannot leave it out.
    pub filler: u8,
    pub entry: u64,
    pub is_big_endian: bool,
    /// What an address holds. Formats that count bytes have those that store it.
    pub word: Word,
}

impl Image<'_> {
    /// The file. Formats that list words have `word_size` bytes in each, from 1 to 8.
    pub fn write(&self, format: ImageFormat, word_size: usize) -> Result<Vec<u8>> {
        let bits = if self.word.is_whole_bytes() { 8 * word_size } else { self.word.bits as usize };
        let digits = bits.div_ceil(4);
        let all = || Ok(self.words(&self.whole()?, word_size));
        let listed = |words: &[u64], item: &dyn Fn(usize, u64) -> String| {
            words.iter().enumerate().map(|(at, &it)| item(at, it)).collect::<String>()
        };
        let hex = |words: &[u64]| listed(words, &|_, word| format!("{word:0digits$x}\n"));
        Ok(match format {
            ImageFormat::Binary => return self.whole(),
            ImageFormat::IntelHex => records::intel_hex(&self.runs(GAP_IN_RECORDS, None)?)?,
            ImageFormat::SRecords => {
                records::motorola(&self.runs(GAP_IN_RECORDS, None)?, self.entry * self.word.bytes())?
            }
            ImageFormat::IntelHexOfWords => {
                let runs = self.indexed_words(GAP_IN_RECORDS, word_size)?.into_iter();
                records::intel_hex_of_words(runs.flat_map(|(first, words)| (first..).zip(words)), word_size)?
            }
            ImageFormat::ReadMemH => self.for_verilog(word_size, &hex)?,
            ImageFormat::ReadMemB => {
                self.for_verilog(word_size, &|words| listed(words, &|_, word| format!("{word:0bits$b}\n")))?
            }
            ImageFormat::Logisim => format!("v2.0 raw\n{}", hex(&all()?)),
            ImageFormat::Coe => format!(
                "memory_initialization_radix=16;\nmemory_initialization_vector=\n{};\n",
                hex(&all()?).trim_end().replace('\n', ",\n")
            ),
            ImageFormat::Mif => {
                let words: Vec<_> = all()?;
                format!(
                    "WIDTH={bits};\nDEPTH={};\nADDRESS_RADIX=HEX;\nDATA_RADIX=HEX;\nCONTENT BEGIN\n{}END;\n",
                    words.len(),
                    listed(&words, &|address, word| format!("  {address:x} : {word:0digits$x};\n")),
                )
            }
            ImageFormat::CArray => format!(
                "#include <stdint.h>\n\n/* From the address {:#x}. */\nconst uint{}_t image[] = {{{}\n}};\n",
                self.origin,
                bits.next_power_of_two(),
                listed(&all()?, &|at, word| format!("{} 0x{word:0digits$x},", if at % 8 == 0 { "\n " } else { "" })),
            ),
        }
        .into_bytes())
    }

    /// The bytes, with the gaps filled that are narrower than `gap`. With `unit`, addresses count from the origin, the
    /// gap after it counts too, and every run starts at a multiple of that.
    fn runs(&self, gap: u64, unit: Option<usize>) -> Result<Vec<Run>> {
        let (mut sections, mut runs) = (self.sections.clone(), Vec::from_iter(unit.map(|_| Run::default())));
        let filler = self.word.store(i64::from_ne_bytes([self.filler; 8]).into(), 1, self.is_big_endian);
        sections.sort_by_key(|contents| contents.load_address);
        for contents in sections {
            let address = contents.load_address.checked_sub(unit.map_or(0, |_| self.origin));
            let address =
                address.and_then(|it| it.checked_mul(self.word.bytes())).ok_or_else(|| self.out_of_reach(contents))?;
            if runs.last().is_none_or(|(start, bytes)| address.saturating_sub(start + bytes.len() as u64) >= gap) {
                runs.push((address - address % unit.unwrap_or(1) as u64, Vec::new()));
            }
            let (start, bytes) = runs.last_mut().expect("there is one by now");
            if address - *start > LARGEST_IMAGE {
                return Err(self.out_of_reach(contents));
            }
            let missing = ((address - *start) as usize).saturating_sub(bytes.len());
            bytes.extend(filler.iter().cycle().take(missing));
            bytes.extend(&contents.bytes);
        }
        Ok(runs)
    }

    fn out_of_reach(&self, contents: &Contents) -> Diagnostic {
        let (origin, name, address) =
            (self.origin, String::from_utf8_lossy(&contents.section.name), contents.load_address);
        Diagnostic::error(format!("an image that starts at {origin:#x} cannot hold `{name}`, at {address:#x}"))
            .note("`--only` writes one memory at a time, and the formats `ihex` and `srec` can have gaps")
    }

    fn whole(&self) -> Result<Vec<u8>> {
        Ok(self.runs(u64::MAX, Some(1))?.swap_remove(0).1)
    }

    /// The runs as words, each with the index of its first.
    fn indexed_words(&self, gap: u64, size: usize) -> Result<Vec<(u64, Vec<u64>)>> {
        let runs = self.runs(gap, Some(size))?.into_iter();
        Ok(runs.map(|(start, bytes)| (start / size as u64, self.words(&bytes, size))).collect())
    }

    fn for_verilog(&self, size: usize, lines: &dyn Fn(&[u64]) -> String) -> Result<String> {
        let jump = |index: u64| if index == 0 { String::new() } else { format!("@{index:x}\n") };
        Ok(self
            .indexed_words(GAP_IN_VERILOG, size)?
            .iter()
            .map(|(index, words)| jump(*index) + &lines(words))
            .collect())
    }

    fn words(&self, bytes: &[u8], size: usize) -> Vec<u64> {
        let shift = |index: usize| 8 * if self.is_big_endian { size - 1 - index } else { index };
        let word =
            |bytes: &[u8]| (0..size).map(|at| u64::from(*bytes.get(at).unwrap_or(&self.filler)) << shift(at)).sum();
        bytes.chunks(size).map(word).collect()
    }
}
