//! How much of each memory a program uses, and how much stack it may need.

mod depth;
pub(crate) mod graph;

use mc::{Object, Place};

pub use self::depth::Deepest;
use crate::Linked;

/// A table and a few sentences.
pub fn report(linked: &Linked) -> String {
    let width = linked.memories.iter().map(|(memory, _)| memory.name.len()).fold("memory".len(), usize::max);
    let mut text = format!("{:width$} {:>10} {:>10}\n", "memory", "used", "size");
    for &(ref memory, used) in &linked.memories {
        let share = 100.0 * used as f64 / memory.size.max(1) as f64;
        text += &format!("{:width$} {used:10} {:10} {share:5.1}%\n", memory.name, memory.size);
    }
    text + &linked.stack.describe(room_for_stack(&linked.executable).map(|room| room * linked.word.bytes()))
}

/// What the stack shares with the heap.
fn room_for_stack(executable: &Object) -> Option<u64> {
    let value = |name: &str| {
        executable.entries().find(|it| it.1 == name.as_bytes()).and_then(|it| match it.2.place {
            Place::Absolute(number) => Some(number as u64),
            Place::At { section, offset } => Some(executable.sections[section as usize].address.wrapping_add(offset)),
            _ => None,
        })
    };
    value("__stack_top")?.checked_sub(value("__heap_start")?)
}
