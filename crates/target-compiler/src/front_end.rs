//! Picks the triple for which clang compiles, where a description names none.

use base::Result;
use ops::Vt;
use smallvec::{SmallVec, smallvec};
use target::calling::{Assignment, Convention, Machine, Passed, Place};
use target::front_end::FrontEnd;
use target::{FeatureSet, Target};

use crate::{Compiler, strings};

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let target = &mut compiler.target;
    if let Some(record) = compiler.records.derived_from("Target").next() {
        record.field("ArchitecturePrefix")?.str()?.clone_into(&mut target.front_end.architecture_prefix);
        target.front_end.defined = strings(record.field("FrontEndMacros")?)?;
    }
    if let Some(triple) = target.triples.first() {
        target.front_end.triple = triple.clone();
        return Ok(());
    }
    for record in compiler.records.derived_from("StandInTriple") {
        let fits = record.field("PointerWidth")?.int()? == i64::from(target.pointer_bits)
            && record.field("isBigEndian")?.bool()? == target.is_big_endian
            && (!record.field("alignsDoublewords")?.bool()? || aligns_doublewords(target));
        if fits {
            target.front_end = FrontEnd {
                triple: record.field("Triple")?.str()?.to_owned(),
                is_stand_in: true,
                undefined: strings(record.field("Macros")?)?,
                reads_structures_by_address: record.field("readsStructuresByAddress")?.bool()?,
                ..std::mem::take(&mut target.front_end)
            };
            break;
        }
    }
    Ok(())
}

/// A machine that splits every value into words.
struct Words<'t>(&'t Target);

impl Machine for Words<'_> {
    fn features(&self) -> FeatureSet {
        self.0.features.default
    }

    fn part_types(&mut self, vt: Vt) -> SmallVec<[Vt; 4]> {
        smallvec![Vt::int(self.0.pointer_bits); vt.total_bits().div_ceil(self.0.pointer_bits) as usize]
    }
}

/// Whether the variable arguments form a row of words, in which a doubleword is aligned and a larger value is an address.
fn aligns_doublewords(target: &Target) -> bool {
    /// More than any convention has registers for.
    const MOST_WORDS: usize = 34;
    let Some(convention) = target.calling.default_convention().map(|id| &target.calling.conventions[id]) else {
        return false;
    };
    let (bits, word) = (target.pointer_bits, i64::from(target.pointer_bits / 8));
    let is_aligned = |words: usize, vt: Vt| {
        let after_word = last_offsets(target, convention, words, Vt::int(bits))?;
        let next = (after_word[0] + 2 * word - 1) & -(2 * word);
        Some(last_offsets(target, convention, words, vt)? == [next, next + word])
    };
    let doublewords = [Some(Vt::int(2 * bits)), Some(Vt::float(64)).filter(|_| bits == 32)];
    let is_one_word = |vt| last_offsets(target, convention, 1, vt).is_some_and(|offsets| offsets.len() == 1);
    i64::from(target.frame.layout.stack_alignment) >= 2 * word
        && (1..MOST_WORDS).all(|words| doublewords.iter().flatten().all(|&vt| is_aligned(words, vt) == Some(true)))
        && is_one_word(Vt::float(128)) == (bits == 32)
}

/// Where a variadic function finds the parts of a variable argument that follows so many words.
fn last_offsets(target: &Target, convention: &Convention, words: usize, vt: Vt) -> Option<Vec<i64>> {
    let variadic = convention.variadic.as_ref().filter(|it| it.save_area.is_none())?;
    let mut assignment = Assignment::new(convention.reserved_stack);
    let types = std::iter::repeat_n(Vt::int(target.pointer_bits), words).chain([vt]);
    for (position, vt) in types.enumerate() {
        let passed = Passed { vt, is_unnamed: position > 0, align_log2: vt.bytes().ilog2() as u8, ..Passed::default() };
        assignment.add(target, &mut Words(target), convention.arguments, true, passed).then_some(())?;
    }
    let offset = |place| match place {
        Place::Stack(offset) => Some(i64::from(offset)),
        Place::Register(reg) => {
            let from_end = variadic.registers.iter().rev().position(|&it| it == reg)? as i64 + 1;
            Some(i64::from(convention.reserved_stack) - from_end * i64::from(variadic.slot_size))
        }
        _ => None,
    };
    assignment.pieces_of(*assignment.values.last()?).iter().map(|piece| offset(piece.place)).collect()
}
