//! Images, read back.

use dagsmith_link::{Image, ImageFormat};
use proptest::prelude::*;

use crate::{Executable, input, start};

fn text(image: &Image, format: ImageFormat, word_size: usize) -> String {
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
fn an_image_has_zeros_in_its_gaps_and_nothing_below_its_origin() {
    let program =
        Executable::new([start("value"), input("a.o", ".data | .p2align 3 | .globl value | value: .short 7")]);
    let executable = program.unwrap().0;
    assert_eq!(Image::of(&executable, 0, false, |_| true).unwrap().bytes, [8, 0, 0, 0, 0, 0, 0, 0, 7, 0]);
    assert!(Image::of(&executable, 2, false, |_| true).is_err());
}

#[test]
fn words_are_listed_in_the_order_of_the_target() {
    let image = |is_big_endian| Image { origin: 0, bytes: vec![1, 2, 3], is_big_endian };
    assert_eq!(text(&image(false), ImageFormat::ReadMemH, 2), "0201\n0003\n");
    assert_eq!(text(&image(true), ImageFormat::ReadMemH, 2), "0102\n0300\n");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn intel_hex_holds_every_byte_across_a_segment(segment in 1..0xffffu64, before in 0..60u64, bytes: Vec<u8>) {
        let image = Image { origin: (segment << 16) - before, bytes, is_big_endian: false };
        let wanted: Vec<_> = (image.origin..).zip(image.bytes.iter().copied()).collect();
        prop_assert_eq!(read_intel_hex(&text(&image, ImageFormat::IntelHex, 1)), wanted);
    }
}
