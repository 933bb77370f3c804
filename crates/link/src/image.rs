//! The contents of a memory, in the formats that programmers, FPGA tools and simulators read.

use base::{Diagnostic, Result};
use mc::Object;

/// An image has no holes, so one that is larger is mostly padding, and a mistake.
const LARGEST_IMAGE: u64 = 1 << 28;
const BYTES_A_RECORD: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Binary,
    IntelHex,
    ReadMemH,
    ReadMemB,
    Mif,
    Coe,
    Logisim,
    CArray,
}

/// Consecutive bytes, with zeros where a program has nothing.
pub struct Image {
    pub origin: u64,
    pub bytes: Vec<u8>,
    pub is_big_endian: bool,
}

impl Image {
    /// What an executable loads from `origin` up, in the sections that are `wanted`.
    pub fn of(
        executable: &Object,
        origin: u64,
        is_big_endian: bool,
        wanted: impl Fn(&mc::Contents) -> bool,
    ) -> Result<Self> {
        let mut bytes = Vec::new();
        for contents in executable.sections.iter().filter(|it| !it.bytes.is_empty() && wanted(it)) {
            let start =
                contents.load_address.checked_sub(origin).filter(|start| start + contents.size <= LARGEST_IMAGE);
            let start = start.ok_or_else(|| {
                let (name, address) = (String::from_utf8_lossy(&contents.section.name), contents.load_address);
                Diagnostic::error(format!("an image that starts at {origin:#x} cannot hold `{name}`, at {address:#x}"))
                    .note("`--only` writes one memory at a time")
            })? as usize;
            bytes.resize(bytes.len().max(start + contents.bytes.len()), 0);
            bytes[start..][..contents.bytes.len()].copy_from_slice(&contents.bytes);
        }
        Ok(Self { origin, bytes, is_big_endian })
    }

    /// The file. Formats that list words have `word_size` bytes in each, from 1 to 8.
    pub fn write(&self, format: ImageFormat, word_size: usize) -> Result<Vec<u8>> {
        let (words, bits, digits) = (self.words(word_size), 8 * word_size, 2 * word_size);
        let listed = |item: &dyn Fn(usize, u64) -> String| {
            words.iter().enumerate().map(|(at, &it)| item(at, it)).collect::<String>()
        };
        let hex = listed(&|_, word| format!("{word:0digits$x}\n"));
        Ok(match format {
            ImageFormat::Binary => return Ok(self.bytes.clone()),
            ImageFormat::IntelHex => self.intel_hex()?,
            ImageFormat::ReadMemH => hex,
            ImageFormat::ReadMemB => listed(&|_, word| format!("{word:0bits$b}\n")),
            ImageFormat::Logisim => format!("v2.0 raw\n{hex}"),
            ImageFormat::Coe => {
                format!(
                    "memory_initialization_radix=16;\nmemory_initialization_vector=\n{};\n",
                    hex.trim_end().replace('\n', ",\n")
                )
            }
            ImageFormat::Mif => format!(
                "WIDTH={bits};\nDEPTH={};\nADDRESS_RADIX=HEX;\nDATA_RADIX=HEX;\nCONTENT BEGIN\n{}END;\n",
                words.len(),
                listed(&|address, word| format!("  {address:x} : {word:0digits$x};\n")),
            ),
            ImageFormat::CArray => format!(
                "#include <stdint.h>\n\n/* From the address {:#x}. */\nconst uint{}_t image[] = {{{}\n}};\n",
                self.origin,
                bits.next_power_of_two(),
                listed(&|at, word| format!("{} 0x{word:0digits$x},", if at % 8 == 0 { "\n " } else { "" })),
            ),
        }
        .into_bytes())
    }

    fn words(&self, size: usize) -> Vec<u64> {
        let shift = |index: usize| 8 * if self.is_big_endian { size - 1 - index } else { index };
        let word = |bytes: &[u8]| bytes.iter().enumerate().map(|(index, &byte)| u64::from(byte) << shift(index)).sum();
        self.bytes.chunks(size).map(word).collect()
    }

    fn intel_hex(&self) -> Result<String> {
        const DATA: u8 = 0;
        const END: u8 = 1;
        const UPPER_ADDRESS: u8 = 4;
        let record = |kind: u8, address: u16, data: &[u8]| {
            let mut bytes = [&[data.len() as u8], &address.to_be_bytes()[..], &[kind], data].concat();
            bytes.push(bytes.iter().fold(0u8, |sum, &byte| sum.wrapping_sub(byte)));
            format!(":{}\n", bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>())
        };
        if self.origin.saturating_add(self.bytes.len() as u64) > 1 << 32 {
            return Err(Diagnostic::error("Intel HEX has no addresses above 4 GiB"));
        }
        let (mut text, mut address, mut upper, mut rest) = (String::new(), self.origin, 0, &self.bytes[..]);
        while !rest.is_empty() {
            if std::mem::replace(&mut upper, address >> 16) != upper {
                text += &record(UPPER_ADDRESS, 0, &(upper as u16).to_be_bytes());
            }
            let (data, after) = rest.split_at(rest.len().min((BYTES_A_RECORD - address % BYTES_A_RECORD) as usize));
            text += &record(DATA, address as u16, data);
            (address, rest) = (address + data.len() as u64, after);
        }
        Ok(text + &record(END, 0, &[]))
    }
}
