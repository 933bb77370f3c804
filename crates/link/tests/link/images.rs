//! Images, read back.

use dagsmith_link::{Image, ImageFormat};
use mc::{Contents, Section};
use proptest::prelude::*;

fn at(load_address: u64, bytes: &[u8]) -> Contents {
    Contents { load_address, bytes: bytes.into(), ..Contents::new(Section::DATA) }
}

fn image(sections: &[Contents]) -> Image<'_> {
    Image {
        origin: 0,
        sections: sections.iter().collect(),
        filler: 0,
        entry: 2,
        is_big_endian: false,
        word: target::Word::BYTE,
    }
}

fn text(image: &Image<'_>, format: ImageFormat, word_size: usize) -> String {
    String::from_utf8(image.write(format, word_size).unwrap()).unwrap()
}

/// The address and the value of each byte.
fn read_intel_hex(text: &str) -> Vec<(u64, u8)> {
    let (mut upper, mut found) = (0, Vec::new());
    for line in text.lines() {
        let bytes: Vec<_> =
            (1..line.len()).step_by(2).map(|at| u8::from_str_radix(&line[at..at + 2], 16).unwrap()).collect();
        assert_eq!(bytes.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte)), 0, "the checksum of {line}");
        let (offset, data) = (u16::from_be_bytes([bytes[1], bytes[2]]), &bytes[4..bytes.len() - 1]);
        assert_eq!(data.len(), usize::from(bytes[0]));
        match bytes[3] {
            0 => found.extend((0..).zip(data).map(|(at, &byte)| (upper | u64::from(offset.wrapping_add(at)), byte))),
            1 => return found,
            4 => upper = u64::from(u16::from_be_bytes([data[0], data[1]])) << 16,
            kind => panic!("a record of type {kind}"),
        }
    }
    panic!("there is no end record")
}

#[test]
fn an_image_without_addresses_fills_its_gaps_and_has_nothing_below_its_origin() {
    let sections = [at(4, &[7]), at(1, &[8, 9])];
    assert_eq!(Image { filler: 0xff, ..image(&sections) }.write(ImageFormat::Binary, 1).unwrap(), [255, 8, 9, 255, 7]);
    assert!(Image { origin: 2, ..image(&sections) }.write(ImageFormat::Binary, 1).is_err());
    assert!(image(&[at(1 << 31, &[1])]).write(ImageFormat::Binary, 1).is_err());
}

#[test]
fn words_are_listed_in_the_order_of_the_target() {
    let sections = [at(0, &[1, 2, 3])];
    assert_eq!(text(&image(&sections), ImageFormat::ReadMemH, 2), "0201\n0003\n");
    assert_eq!(text(&Image { is_big_endian: true, ..image(&sections) }, ImageFormat::ReadMemH, 2), "0102\n0300\n");
}

#[test]
fn formats_with_addresses_leave_gaps_out() {
    let sections = [at(0, &[1, 2]), at(0x20_0001, &[3])];
    let written = |format| text(&image(&sections), format, 2);
    assert_eq!(written(ImageFormat::ReadMemH), "0201\n@100000\n0300\n");
    assert_eq!(written(ImageFormat::SRecords), "S0030000FC\nS2060000000102F6\nS20520000103D6\nS804000002F9\n");
    assert_eq!(
        written(ImageFormat::IntelHexOfWords),
        ":020000000201FB\n:020000040010EA\n:020000000300FB\n:00000001FF\n"
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn intel_hex_holds_every_byte_across_a_segment(segment in 1..0xffffu64, before in 0..60u64, bytes: Vec<u8>) {
        let origin = (segment << 16) - before;
        let wanted: Vec<_> = [(5, 9)].into_iter().chain((origin..).zip(bytes.iter().copied())).collect();
        prop_assert_eq!(read_intel_hex(&text(&image(&[at(origin, &bytes), at(5, &[9])]), ImageFormat::IntelHex, 1)), wanted);
    }
}
