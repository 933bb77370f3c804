//! How code reaches what it names: code models and address spaces.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{FeatureSet, Word};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Addressing {
    pub models: Vec<CodeModel>,
    pub spaces: Vec<AddressSpace>,
    /// The flag of the sections for what is far, or 0 if there are none.
    pub far_section_flag: u32,
    /// What an address holds. The two differ only if code has a memory of its own.
    pub data_word: Word,
    pub code_word: Word,
}

/// A `CodeModelInfo` record. The default is the small model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CodeModel {
    pub name: String,
    pub features: FeatureSet,
    pub far_data_threshold: Option<u64>,
    pub has_far_code: bool,
    pub is_relative: bool,
    pub is_indirect: bool,
}

/// An `AddressSpaceInfo` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AddressSpace {
    pub numbers: RangeInclusive<u32>,
    /// 0 for that of any pointer.
    pub bits: u32,
    pub is_signed: bool,
    pub asm_prefix: String,
    /// If it is a memory of its own, the section of its variables.
    pub section: String,
}

static FLAT: AddressSpace =
    AddressSpace { numbers: 0..=0, bits: 0, is_signed: false, asm_prefix: String::new(), section: String::new() };

impl AddressSpace {
    pub fn is_separate(&self) -> bool {
        !self.section.is_empty()
    }
}

impl Addressing {
    pub fn model(&self, name: &str) -> Option<CodeModel> {
        let found = self.models.iter().find(|model| model.name == name).cloned();
        found.or_else(|| (name == "small").then(CodeModel::default))
    }

    /// `None` if the target has no such address space.
    pub fn space(&self, number: u32) -> Option<&AddressSpace> {
        let found = self.spaces.iter().find(|space| space.numbers.contains(&number));
        found.or((number == 0 || self.spaces.is_empty()).then_some(&FLAT))
    }
}
