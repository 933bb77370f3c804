//! Bitcode that no front end writes.

use base::Source;
use dagsmith_llvm::parse;
use ir::DataLayout;

use crate::bitstream::Writer;

#[test]
fn a_layout_cannot_pad_an_i8() {
    const DATA_LAYOUT: u64 = 3;
    let source = Source::new("test.bc", Writer::file(|module| module.record(DATA_LAYOUT, &b"e-i8:16".map(u64::from))));
    let error = parse(&source, &DataLayout::default()).err().unwrap();
    assert!(error.message().contains("`i8` must be aligned to 8 bits"), "{error}");
    assert_eq!(error.location().unwrap().file, "test.bc");
}
