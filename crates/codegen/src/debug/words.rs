//! The words and flags of debug metadata.

use std::sync::LazyLock;

use gimli::{DwAte, DwCc, DwLang, DwOp, DwTag, DwVirtuality};
use ir::{Item, Metadata, Module, Node};
use rustc_hash::FxHashMap;

/// More qualifiers and aliases around one type than this must form a cycle.
const MOST_WRAPPERS: usize = 256;

static NUMBERS: LazyLock<FxHashMap<&'static [u8], u16>> = LazyLock::new(|| {
    let small = (0..=u8::MAX).flat_map(|number| {
        let names = [
            DwAte(number).static_string(),
            DwCc(number).static_string(),
            DwOp(number).static_string(),
            DwVirtuality(number).static_string(),
        ];
        names.map(|name| (name, number.into()))
    });
    let tags = (0..0x100).chain(0x4100..0x4110).map(|number| (DwTag(number).static_string(), number));
    let languages = (0..0x100).chain([0x8001]).map(|number| (DwLang(number).static_string(), number));
    small.chain(tags).chain(languages).filter_map(|(name, number)| Some((name?.as_bytes(), number))).collect()
});

/// The number of a word such as `DW_TAG_member`.
pub fn constant(item: &Item<'_>) -> Option<u16> {
    match *item {
        Item::Word(word) => NUMBERS.get(word).copied(),
        Item::Int(number) => number.try_into().ok(),
        _ => None,
    }
}

/// Whether a field such as `flags` or `isLocal` has a word.
pub fn has_flag(node: &Node<'_>, field: &str, word: &str) -> bool {
    let word = Item::Word(word.as_bytes());
    node.field(field).is_some_and(|item| if let Item::Flags(all) = item { all.contains(&word) } else { *item == word })
}

/// A type, and those that it qualifies or is another name for.
fn unwrapped<'m>(module: &'m Module<'_>, ty: Metadata) -> impl Iterator<Item = Node<'m>> {
    let inner = |node: &Node<'_>| node.link("baseType").filter(|_| node.kind == b"DIDerivedType");
    std::iter::successors(Some(module.node(ty)), move |node| Some(module.node(inner(node)?))).take(MOST_WRAPPERS)
}

/// The size of a type, or 0 if it is not known.
pub fn type_bits(module: &Module<'_>, ty: Metadata) -> u64 {
    unwrapped(module, ty).find_map(|node| node.integer("size")).unwrap_or(0) as u64
}

/// Whether a type has no bits, and not merely an unknown size.
pub fn is_empty(module: &Module<'_>, ty: Metadata) -> bool {
    let is_complete = |node: Node<'_>| match node.word("tag") {
        Some(b"DW_TAG_array_type") => array_lengths(module, ty).is_empty(),
        Some(b"DW_TAG_structure_type" | b"DW_TAG_union_type") => !has_flag(&node, "flags", "DIFlagFwdDecl"),
        _ => node.kind == b"DIBasicType",
    };
    type_bits(module, ty) == 0 && unwrapped(module, ty).last().is_some_and(is_complete)
}

/// The variables that have the lengths of an array type.
pub fn array_lengths(module: &Module<'_>, ty: Metadata) -> Vec<Metadata> {
    let ranges = module.node(unwrapped(module, ty).find_map(|node| node.link("elements")).unwrap_or_default());
    ranges.links().filter_map(|range| module.node(range).link("count")).collect()
}

pub fn language(unit: &Node<'_>) -> DwLang {
    let by_name = || match unit.word("sourceLanguageName")? {
        b"DW_LNAME_C_plus_plus" => Some(gimli::DW_LANG_C_plus_plus_14),
        b"DW_LNAME_Rust" => Some(gimli::DW_LANG_Rust),
        _ => None,
    };
    unit.field("language").and_then(constant).map(DwLang).or_else(by_name).unwrap_or(gimli::DW_LANG_C11)
}
