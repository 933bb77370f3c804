//! The map of a linked program: where each section, piece and symbol went.

use mc::{Object, Place};
use target::system::Memory;

use crate::layout::{Layout, Part, Plan};

/// `parts` are those of the executable's sections.
pub(crate) fn write<'a>(
    plan: &Plan<'_>,
    layout: &Layout,
    parts: impl Iterator<Item = &'a Part>,
    executable: &Object,
    memories: &[(Memory, u64)],
) -> String {
    let (program, mut lines) = (&plan.kept.program, Vec::new());
    for (index, part) in parts.enumerate() {
        let copy = if part.is_copied() { format!(", loaded at {:x}", part.load_address) } else { String::new() };
        lines.push((index, part.address, 0, part.size, plan.output(part).name.text.clone() + &copy));
        for &piece in &part.pieces {
            let name = String::from_utf8_lossy(&program.contents(piece).section.name);
            let text = format!("  {name} of {}", program.inputs[piece.input].name);
            lines.push((index, layout.homes[&piece].1, 1, plan.size_of(piece, layout), text));
        }
    }
    for (_, name, info) in executable.entries() {
        if let Place::At { section, offset } = info.place {
            let address = executable.sections[section as usize].address.wrapping_add(offset);
            lines.push((section as usize, address, 2, info.size, format!("    {}", String::from_utf8_lossy(name))));
        }
    }
    lines.sort();
    let rows = lines.into_iter().map(|(_, address, _, size, text)| format!("{address:8x} {size:8}  {text}\n"));
    let unit = |memory| plan.kept.target.word_in(memory).plural();
    let totals = memories.iter().map(|(it, used)| format!("\n{}: {used} of {} {} used", it.name, it.size, unit(it)));
    [" address     size\n".into()].into_iter().chain(rows).chain(totals).chain(["\n".into()]).collect()
}
