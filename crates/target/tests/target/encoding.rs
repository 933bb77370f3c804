//! The encoder and the decoder, which read one grammar.

use std::sync::LazyLock;

use dagsmith_target::encoding::{Decoder, Fields};
use dagsmith_target::{Opcode, Target};
use proptest::prelude::*;

static M16: LazyLock<Target> = LazyLock::new(|| crate::compile(crate::M16));
static DECODER: LazyLock<Decoder<'_>> = LazyLock::new(|| Decoder::new(&M16, M16.features.default));

/// Each operand is a number or the index of a register.
fn encode(target: &Target, opcode: Opcode, operands: &[i64]) -> Option<Vec<u8>> {
    let (mut fields, mut bytes) = (Fields::default(), Vec::new());
    for (position, slot) in target.instructions.slots(opcode).iter().enumerate() {
        fields.values[position] = target.field(slot.kind, operands[position])?;
    }
    target.encode(opcode, &fields, target.features.default, 0, &mut bytes).map(|_| bytes)
}

/// `ldr r1, [r2, #offset]`
fn load(target: &Target, offset: i64) -> Option<Vec<u8>> {
    let [to, base] = ["r1", "r2"].map(|name| target.registers.named(name).unwrap().0.into());
    encode(target, target.opcode_named("LDR").unwrap(), &[to, base, offset])
}

#[test]
fn an_operand_is_encoded_only_if_its_field_holds_it() {
    for offset in -70..70i16 {
        let word = 0b0110 << 12 | 1 << 9 | 2 << 6 | (offset >> 1) & 0b11_1111;
        let fits = (-64..64).contains(&offset) && offset % 2 == 0;
        assert_eq!(load(&M16, offset.into()), fits.then(|| word.to_le_bytes().to_vec()), "{offset}");
    }
}

#[test]
fn an_instruction_that_is_cut_short_is_not_decoded() {
    let far_jump = encode(&M16, M16.opcode_named("JMPF").unwrap(), &[0x1234]).unwrap();
    assert_eq!(DECODER.decode(&far_jump).map(|it| (it.size, it.values[0])), Some((4, 0x1234)));
    assert!((0..4).all(|size| DECODER.decode(&far_jump[..size]).is_none()));
}

#[test]
fn a_stored_target_is_the_same_target() {
    let bytes = M16.to_bytes().unwrap();
    let stored = Target::from_bytes(&bytes).unwrap();
    assert_eq!(load(&stored, 6), load(&M16, 6));
    assert_eq!(stored.to_bytes().unwrap(), bytes);
    assert!(Target::from_bytes(&bytes[..bytes.len() / 2]).is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_decoded_encodes_to_the_same_bytes(bytes: [u8; 4]) {
        let decoded = DECODER.decode(&bytes);
        prop_assume!(decoded.is_some());
        let decoded = decoded.unwrap();
        prop_assert_eq!(encode(&M16, decoded.opcode, &decoded.values), Some(bytes[..decoded.size].to_vec()));
    }
}
