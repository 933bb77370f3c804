//! The formats in which each line has an address and a checksum: Intel HEX and Motorola's S-records.

use base::{Diagnostic, Result};

use crate::image::Run;

const BYTES_A_RECORD: u64 = 16;

/// No record crosses a multiple of its size, and so none crosses one of 64 KiB.
fn cut(runs: &[Run]) -> impl Iterator<Item = (u64, &[u8])> {
    runs.iter().flat_map(|(start, bytes)| {
        let (first, rest) = bytes.split_at(bytes.len().min((start.wrapping_neg() % BYTES_A_RECORD) as usize));
        let later = (start + first.len() as u64..).step_by(BYTES_A_RECORD as usize);
        [(*start, first)]
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .chain(later.zip(rest.chunks(BYTES_A_RECORD as usize)))
    })
}

/// The bytes, and one more that makes the sum of all come to `total`.
fn line(mark: &str, bytes: &[u8], total: u8) -> String {
    let checksum = bytes.iter().fold(total, |rest, &byte| rest.wrapping_sub(byte));
    let digits = bytes.iter().chain([&checksum]).map(|byte| format!("{byte:02X}"));
    [mark.into()].into_iter().chain(digits).chain(["\n".into()]).collect()
}

fn too_high(format: &str) -> Diagnostic {
    Diagnostic::error(format!("{format} has no addresses above 4 GiB"))
}

pub(crate) fn intel_hex(runs: &[Run]) -> Result<String> {
    intel(cut(runs))
}

/// Each word has its index for an address, and its highest byte first.
pub(crate) fn intel_hex_of_words(words: impl Iterator<Item = (u64, u64)>, size: usize) -> Result<String> {
    intel(words.map(|(index, word)| (index, word.to_be_bytes()[8 - size..].to_vec())))
}

fn intel(records: impl Iterator<Item = (u64, impl AsRef<[u8]>)>) -> Result<String> {
    const DATA: u8 = 0;
    const END: u8 = 1;
    const UPPER_ADDRESS: u8 = 4;
    let record = |kind: u8, address: u16, data: &[u8]| {
        line(":", &[&[data.len() as u8], &address.to_be_bytes()[..], &[kind], data].concat(), 0)
    };
    let (mut text, mut upper) = (String::new(), 0);
    for (address, data) in records {
        let wanted = u16::try_from(address >> 16).map_err(|_| too_high("Intel HEX"))?;
        if std::mem::replace(&mut upper, wanted) != wanted {
            text += &record(UPPER_ADDRESS, 0, &upper.to_be_bytes());
        }
        text += &record(DATA, address as u16, data.as_ref());
    }
    Ok(text + &record(END, 0, &[]))
}

/// A header, the data with the shortest addresses that will do, and the entry.
pub(crate) fn motorola(runs: &[Run], entry: u64) -> Result<String> {
    let highest = cut(runs).map(|(address, _)| address).fold(entry, u64::max);
    let width = (2..=4).find(|bytes| highest >> (8 * bytes) == 0).ok_or_else(|| too_high("an S-record"))?;
    let record = |kind: usize, address: u64, width: usize, data: &[u8]| {
        let bytes = [&[(width + data.len() + 1) as u8], &address.to_be_bytes()[8 - width..], data].concat();
        line(&format!("S{kind}"), &bytes, 0xff)
    };
    let data = cut(runs).map(|(address, data)| record(width - 1, address, width, data));
    Ok([record(0, 0, 2, &[])].into_iter().chain(data).chain([record(11 - width, entry, width, &[])]).collect())
}
