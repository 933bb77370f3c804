//! Code models and address spaces.

use base::Result;
use tablegen::Record;
use target::Word;
use target::addressing::{AddressSpace, Addressing, CodeModel};

use crate::{Compiler, bounded};

const MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let flag = compiler.only("FarSections")?.map(|record| bounded(record.field("Flag")?, 1, u32::MAX));
    let words = compiler.only("WordAddressing")?;
    let word = |field| words.map_or(Ok(Word::BYTE), |it| bounded(it.field(field)?, 8, 64).map(|bits| Word { bits }));
    compiler.target.addressing = Addressing {
        data_word: word("DataWidth")?,
        code_word: word("CodeWidth")?,
        models: compiler.records.derived_from("CodeModelInfo").map(|it| model(compiler, it)).collect::<Result<_>>()?,
        spaces: compiler.records.derived_from("AddressSpaceInfo").map(space).collect::<Result<_>>()?,
        far_section_flag: flag.transpose()?.unwrap_or(0),
    };
    let unaligned = compiler.records.derived_from("UnalignedAccess").next();
    if let Some(record) = unaligned.filter(|_| !compiler.target.addressing.data_word.is_byte()) {
        return Err(record.error("where memory counts words, no access can start within one"));
    }
    let Addressing { data_word, code_word, spaces, .. } = &compiler.target.addressing;
    match words
        .filter(|_| (!data_word.is_byte() || !code_word.is_byte()) && spaces.iter().any(AddressSpace::is_separate))
    {
        Some(record) => Err(record.error("where memory counts words, no address space can have a `ProgramSection`")),
        None => Ok(()),
    }
}

fn model(compiler: &Compiler<'_>, record: Record<'_>) -> Result<CodeModel> {
    let (name, threshold) = (record.field("Name")?, record.field("FarDataThreshold")?.if_set());
    if !MODELS.contains(&name.str()?) {
        return Err(name.mismatch(&format!("one of {}", MODELS.join(", "))));
    }
    Ok(CodeModel {
        name: name.str()?.into(),
        features: compiler.feature_set(record.field("Features")?)?,
        far_data_threshold: threshold.map(|it| bounded(it, 0, u32::MAX).map(u64::from)).transpose()?,
        has_far_code: record.field("hasFarCode")?.bool()?,
        is_relative: record.field("isRelative")?.bool()?,
        is_indirect: record.field("isIndirect")?.bool()?,
    })
}

fn space(record: Record<'_>) -> Result<AddressSpace> {
    let first = bounded(record.field("First")?, 1, u16::MAX.into())?;
    Ok(AddressSpace {
        numbers: first..=bounded(record.field("Last")?, first, u16::MAX.into())?,
        bits: bounded(record.field("Width")?, 0, 64)?,
        is_signed: record.field("isSigned")?.bool()?,
        asm_prefix: record.field("AsmPrefix")?.str()?.into(),
        section: record.field("ProgramSection")?.str()?.into(),
    })
}
