//! Bitcode that no front end writes.

use base::Source;
use dagsmith_llvm::parse;
use ir::DataLayout;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bitstream::Field::{self, Array, Fixed, Literal, Variable};
use crate::bitstream::Writer;

#[test]
fn a_layout_cannot_pad_an_i8() {
    const DATA_LAYOUT: u64 = 3;
    let source = Source::new("test.bc", Writer::file(|module| module.record(DATA_LAYOUT, &b"e-i8:16".map(u64::from))));
    let error = parse(&source, &DataLayout::default()).err().unwrap();
    assert!(error.message().contains("`i8` must be aligned to 8 bits"), "{error}");
    assert_eq!(error.location().unwrap().file, "test.bc");
}

const SIXES: Field = Variable(6);
/// Fits any record, and is not read straight from the bits.
const UNUSUAL: &[Field] = &[SIXES, Array];

/// `i32`, `ptr`, `i64`, `void`, `i1`, `[4 x i32]`, `{ i64, [4 x i32] }`, `i32 (ptr, i32)`, `float` and `<4 x i32>`.
const TYPES: [&[u64]; 10] =
    [&[7, 32], &[25, 0], &[7, 64], &[2], &[7, 1], &[11, 4, 0], &[18, 0, 2, 5], &[21, 0, 0, 1, 0], &[3], &[12, 4, 0]];

/// A loop with each usual instruction: LLVM's abbreviation if it has one, and the record.
#[rustfmt::skip]
const USUAL: [(&[Field], &[u64]); 12] = [
    (&[Literal(11), SIXES], &[11, 1]),                                      // br
    (&[], &[16, 0, 2, 0, 7, 1]),                                            // phi
    (&[Literal(43), Fixed(3), Fixed(4), Array], &[43, 3, 6, 4, 2, 2, 1]),   // getelementptr
    (&[Literal(20), SIXES, Fixed(4), Variable(4), Fixed(1)], &[20, 1, 0, 3, 0]), // load
    (&[Literal(2), SIXES, SIXES, Fixed(4), Fixed(8)], &[2, 1, 3, 0, 2]),    // add
    (&[Literal(3), SIXES, Fixed(4), Fixed(4)], &[3, 1, 2, 1]),              // zext
    (&[Literal(44), SIXES, SIXES, Variable(4), Fixed(1)], &[44, 4, 2, 3, 1]), // store
    (&[], &[34, 0, 1 << 15, 7, 9, 8, 2]),                                   // call
    (&[], &[28, 1, 8, 32]),                                                 // icmp
    (&[Literal(28), SIXES, SIXES, Fixed(6)], &[28, 2, 9, 40]),              // icmp
    (&[Literal(11), SIXES, SIXES, SIXES], &[11, 1, 2, 1]),                  // br
    (&[], &[10, 3]),                                                        // ret
];

fn abbreviations() -> impl Iterator<Item = &'static [Field]> {
    USUAL.iter().map(|usual| usual.0).filter(|fields| !fields.is_empty())
}

/// A module whose one function has the constant 1, three blocks, and these instructions.
fn printed(instructions: impl FnOnce(&mut Writer)) -> Result<String, String> {
    let file = Writer::file(|module| {
        module.block(0, |shared| {
            shared.record(1, &[12]);
            [UNUSUAL].into_iter().chain(abbreviations()).for_each(|fields| shared.define(fields));
        });
        module.block(17, |types| TYPES.iter().for_each(|ty| types.record(ty[0], &ty[1..])));
        module.record(8, &[&[0, 0, 7][..], &[0; 16]].concat());
        module.block(12, |function| {
            function.record(1, &[3]);
            function.block(11, |constants| constants.record(4, &[2]));
            instructions(function);
            // The last bytes of a block are always left to the general reader.
            function.block(18, |_| {});
        });
    });
    let source = Source::new("test.bc", file);
    parse(&source, &DataLayout::default()).and_then(|module| ir::print(&module)).map_err(|error| error.to_string())
}

fn in_usual_forms(records: &[Vec<u64>]) -> Result<String, String> {
    let mut indices = 1..;
    printed(|function| {
        for (record, (abbreviation, _)) in records.iter().zip(USUAL) {
            match abbreviation {
                [] => function.record(record[0], &record[1..]),
                _ => function.abbreviated(indices.next().unwrap(), abbreviation, record),
            }
        }
    })
}

fn in_another_form(records: &[Vec<u64>]) -> Result<String, String> {
    printed(|function| records.iter().for_each(|record| function.abbreviated(0, UNUSUAL, record)))
}

#[test]
fn usual_forms_read_as_any_other() {
    let records = USUAL.map(|usual| usual.1.to_vec());
    assert_eq!(in_usual_forms(&records).unwrap(), in_another_form(&records).unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn damage_reads_alike_in_any_form(record in 0..USUAL.len(), field in 0..60usize, value in prop_oneof![4 => 0..16u64, 1 => 0..1u64 << 22]) {
        let mut records = USUAL.map(|usual| usual.1.to_vec());
        let field = 1 + field % (records[record].len() - 1);
        records[record][field] = match USUAL[record].0.get(field) {
            Some(Fixed(width)) => value % (1 << width),
            _ => value,
        };
        prop_assert_eq!(in_usual_forms(&records), in_another_form(&records));
    }
}
