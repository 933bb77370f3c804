//! The `target datalayout` string: sizes, alignments and byte order.

use std::sync::Arc;

use crate::{Kind, Type};

/// A width in bits, or an address space, and what goes with it. Sorted by the first. Every module of a builder gets a copy.
type Table<T> = Arc<[(u32, T)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pointer {
    bits: u32,
    align: u64,
}

/// Alignments are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pointers: Table<Pointer>,
    integers: Table<u64>,
    floats: Table<u64>,
    vectors: Table<u64>,
    pub aggregate_align: u64,
    /// The address space of functions.
    pub program_space: u32,
    /// The string that it was made from.
    pub(crate) spelling: Arc<str>,
}

impl Default for DataLayout {
    /// What the empty string stands for.
    fn default() -> Self {
        Self {
            big_endian: false,
            pointers: [(0, Pointer { bits: 64, align: 8 })].into(),
            integers: [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: Arc::default(),
            vectors: Arc::default(),
            aggregate_align: 1,
            program_space: 0,
            spelling: Arc::default(),
        }
    }
}

fn set<T: Copy>(table: &mut Table<T>, key: u32, value: T) {
    let (below, above) = (table.iter().filter(|entry| entry.0 < key), table.iter().filter(|entry| entry.0 > key));
    *table = below.chain(&[(key, value)]).chain(above).copied().collect();
}

fn get<T: Copy>(table: &Table<T>, key: u32) -> Option<T> {
    table.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

impl DataLayout {
    /// Fails with a message that names the part that is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self { spelling: text.into(), ..Self::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or_else(|| format!("`{part}` is not a valid part of a data layout"))?;
            // Offsets are counted, and printed, in `i8`.
            if layout.align(Type::I8) != 1 {
                return Err(format!("`{part}` is not a valid part of a data layout: `i8` must be aligned to 8 bits"));
            }
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        let mut fields = rest.split(':');
        let key = fields.next()?;
        let mut number = || fields.next()?.parse::<u32>().ok();
        let bytes = |bits: u32| (bits >= 8 && bits.is_power_of_two()).then_some(u64::from(bits / 8));
        match letter {
            "e" | "E" if rest.is_empty() => self.big_endian = letter == "E",
            "p" => {
                let bits = number().filter(|bits| (8..=64).contains(bits))?;
                let space = if key.is_empty() { 0 } else { key.parse().ok()? };
                set(&mut self.pointers, space, Pointer { bits, align: bytes(number()?)? });
            }
            "i" => set(&mut self.integers, key.parse().ok()?, bytes(number()?)?),
            "f" => set(&mut self.floats, key.parse().ok()?, bytes(number()?)?),
            "v" => set(&mut self.vectors, key.parse().ok()?, bytes(number()?)?),
            "a" => self.aggregate_align = bytes(number()?.max(8))?,
            "P" => self.program_space = key.parse().ok().filter(|&space| space < Type::MAX_BITS)?,
            "m" | "n" | "s" | "S" | "A" | "G" | "F" => {}
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn pointer(&self, space: u32) -> Pointer {
        get(&self.pointers, space).unwrap_or(self.pointers[0].1)
    }

    /// The width of a pointer in the default address space.
    pub fn pointer_bits(&self) -> u32 {
        self.pointers[0].1.bits
    }

    /// The width of one element of a primitive type.
    #[inline]
    pub fn element_bits(&self, ty: Type) -> u32 {
        if ty.is_pointer() { self.pointer(ty.address_space()).bits } else { ty.bits() }
    }

    /// The width of all lanes of a primitive type.
    #[inline]
    pub fn total_bits(&self, ty: Type) -> u32 {
        self.element_bits(ty) * ty.lanes().max(1)
    }

    /// How many bytes a store of a primitive type writes.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.total_bits(ty).div_ceil(8).into()
    }

    /// Of a primitive type.
    pub fn align(&self, ty: Type) -> u64 {
        let bits = self.total_bits(ty.at_scale(1));
        let natural = u64::from(bits.div_ceil(8).next_power_of_two());
        match ty.kind() {
            _ if ty.is_vector() => get(&self.vectors, bits).unwrap_or(natural),
            Kind::Pointer => self.pointer(ty.address_space()).align,
            Kind::Int => self.integers.iter().find(|it| it.0 >= bits).or(self.integers.last()).map_or(1, |it| it.1),
            _ => get(&self.floats, bits).unwrap_or(natural),
        }
    }
}
