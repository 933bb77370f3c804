//! The enums of Rust that are not in memory.
//!
//! gdb 13 names the right variant of such a value, but reads the fields of the first. It would show `Err(1)` for
//! `Err(true)`, and it crashes if the first has too few. So the variant with the most fields is listed first, and an enum
//! that would still be misread is shown only while it is in memory.

use ir::{Metadata, Module, Node};
use rustc_hash::FxHashMap;

/// Types that hold each other more deeply must form a cycle.
const DEEPEST: u32 = 100;

fn elements(module: &Module<'_>, node: &Node<'_>) -> Vec<Metadata> {
    node.link("elements").map(|list| module.node(list).links().collect()).unwrap_or_default()
}

/// The name, the offset and the type of each field of a variant.
fn fields<'m>(module: &'m Module<'_>, variant: Metadata) -> Vec<impl PartialEq + use<'m>> {
    let contents = module.node(module.node(variant).link("baseType").unwrap_or_default());
    let members = elements(module, &contents).into_iter().map(|member| module.node(member));
    members.map(|it| (it.string("name"), it.integer("offset"), it.link("baseType"))).collect()
}

/// The members of a variant part, in the order for optimized code.
pub fn sorted_variants(module: &Module<'_>, part: &Node<'_>) -> Vec<Metadata> {
    let mut variants = elements(module, part);
    let largest = (0..variants.len()).rev().max_by_key(|&index| fields(module, variants[index]).len());
    largest.into_iter().for_each(|index| variants[..=index].rotate_right(1));
    variants
}

/// Whether a value of a type holds an enum that would be misread. `known` has earlier answers.
pub fn needs_memory(module: &Module<'_>, ty: Metadata, known: &mut FxHashMap<Metadata, bool>, depth: u32) -> bool {
    if let Some(&answer) = known.get(&ty) {
        return answer;
    }
    known.insert(ty, false);
    let node = module.node(ty);
    let parts = match node.word("tag") {
        _ if depth > DEEPEST => Vec::new(),
        Some(b"DW_TAG_structure_type" | b"DW_TAG_union_type") => elements(module, &node),
        Some(b"DW_TAG_variant_part") => sorted_variants(module, &node),
        Some(b"DW_TAG_member" | b"DW_TAG_array_type" | b"DW_TAG_typedef") => Vec::from_iter(node.link("baseType")),
        _ => Vec::new(),
    };
    let differs = |&other: &Metadata| !fields(module, parts[0]).starts_with(&fields(module, other));
    let answer = node.word("tag") == Some(b"DW_TAG_variant_part") && parts.iter().any(differs)
        || parts.iter().any(|&part| needs_memory(module, part, known, depth + 1));
    known.insert(ty, answer);
    answer
}
