//! Keeps a stack from running into other data.
//!
//! The machine stops whenever the stack pointer leaves the room that its stack has. That is an overflow if the stack has
//! grown, and otherwise a change of stacks, as at the start of a program or between two tasks. The room of a stack is
//! found from where it lies: a variable, a part of the heap, or the free memory between two sections.
//!
//! The heap shares the free memory. Only once the stack has come within its reach is its end watched.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use mc::{Contents, Section, StackFact};
use sim::{Call, Departure, Machine, Watch};
use target::Target;
use target::system::Memory;

use crate::symbols::Symbols;

/// Setting the stack pointer may take so many instructions, with any values in between.
const SETTLING: u64 = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// With what it lies in.
    Within(String),
    Free,
    /// In free memory that the heap grows into.
    AboveHeap,
}

#[derive(Clone, Copy)]
struct Heap {
    start: u64,
    /// The variable that holds its end.
    variable: u64,
    /// The furthest that it can go.
    reach: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Stack {
    floor: u64,
    kind: Kind,
}

pub(crate) struct Guard<'a> {
    target: &'a Target,
    /// What the sections take of the addresses of data.
    taken: Vec<Range<u64>>,
    /// The most that each compiled function takes of the stack, by its address.
    frames: BTreeMap<u64, u64>,
    heap: Option<Heap>,
    pub heap_watch: Option<Watch>,
    /// Nothing until the program has one.
    stack: Option<Stack>,
    ceiling: u64,
    /// The count of instructions when it changed.
    changed: u64,
    /// The calls on the other stacks.
    parked: BTreeMap<Option<Stack>, Vec<Call>>,
}

/// What the stack has run into, and the lowest address that it may use.
pub(crate) struct Overflow(pub String, pub u64);

impl<'a> Guard<'a> {
    pub fn new(target: &'a Target, memories: &[Memory], symbols: &Symbols<'_>, machine: &mut Machine<'_>) -> Self {
        let has_word = |name: &[u8], word: &[u8]| name.windows(word.len()).any(|part| part == word);
        let is_data = |it: &&Contents| {
            let is_apart =
                memories.iter().any(|memory| memory.holds(it.address) && memory.has_code && !memory.has_data);
            let is_room =
                it.bytes.is_empty() && [&b"stack"[..], b"heap"].iter().any(|word| has_word(&it.section.name, word));
            it.size > 0 && !is_room && !(is_apart && it.section.is_code())
        };
        let sections = symbols.image.sections.iter().filter(is_data);
        let taken = sections.map(|it| it.address..it.address.saturating_add(it.size)).collect();
        let [start, variable, reach] = ["__heap_start", "__heap_break", "__heap_end"].map(|it| symbols.address(it));
        let heap =
            start.zip(variable).map(|(start, variable)| Heap { start, variable, reach: reach.unwrap_or(u64::MAX) });
        // A narrower one is no address.
        if target.frame.layout.stack_pointer.some().is_some_and(|it| target.register_bits(it) >= target.pointer_bits) {
            machine.set_stack(0..=0);
        }
        let (frames, parked) = (frames(target, symbols), BTreeMap::new());
        Self { target, taken, frames, heap, heap_watch: None, stack: None, ceiling: 0, changed: 0, parked }
    }

    /// After the stack pointer has left its room. The guard goes on from there, even if that is an overflow.
    pub fn follow(
        &mut self,
        departure: Departure,
        machine: &mut Machine<'_>,
        symbols: &Symbols<'_>,
    ) -> Option<Overflow> {
        let pointer = machine.stack_pointer();
        let has_grown = machine.executed() > self.changed + SETTLING && self.has_grown(departure, pointer, symbols);
        let Some(Stack { floor, kind }) = self.stack.clone().filter(|_| has_grown) else {
            self.change_stacks(pointer, machine, symbols);
            return None;
        };
        if let (Kind::AboveHeap, Some(Heap { variable, .. })) = (&kind, self.heap) {
            let range = variable..variable + u64::from(self.target.pointer_words());
            self.heap_watch = Some(Watch { range, reads: false, writes: true });
        }
        let heap_end =
            self.heap_end(machine).filter(|&end| kind == Kind::AboveHeap && (floor + 1..=self.ceiling).contains(&end));
        let room = heap_end.unwrap_or(floor)..=self.ceiling;
        let overflow = (!room.contains(&pointer)).then(|| match (heap_end, kind) {
            (Some(end), _) => Overflow("into the heap".into(), end),
            (_, Kind::Within(name)) => Overflow(format!("out of {name}"), floor),
            _ => Overflow(format!("into {}", self.below(floor, symbols)), floor),
        });
        machine.set_stack(room);
        overflow
    }

    /// After the end of the heap has moved.
    pub fn follow_heap(&mut self, machine: &mut Machine<'_>) -> Option<Overflow> {
        let floor = self.stack.as_ref().filter(|stack| stack.kind == Kind::AboveHeap)?.floor;
        let end = self.heap_end(machine).filter(|end| (floor..=self.ceiling).contains(end))?;
        machine.set_stack(end..=self.ceiling);
        (machine.stack_pointer() < end).then(|| Overflow("into the heap".into(), end))
    }

    fn has_grown(
        &self,
        Departure { site, before, is_relative, .. }: Departure,
        now: u64,
        symbols: &Symbols<'_>,
    ) -> bool {
        let mask = ops::low_mask(self.target.pointer_bits);
        let descent = before.wrapping_sub(now) & mask;
        let frame = symbols.of_code(site).and_then(|(_, distance)| self.frames.get(&(site - distance)));
        is_relative && descent <= mask / 2 || frame.is_some_and(|&most| descent <= most)
    }

    fn heap_end(&self, machine: &Machine<'_>) -> Option<u64> {
        let word = machine.peek(self.heap?.variable, self.target.pointer_bytes().into())?;
        Some(mc::read_word(word, self.target.is_big_endian).div_ceil(1 << self.target.byte_pointer_shift()))
    }

    fn change_stacks(&mut self, pointer: u64, machine: &mut Machine<'_>, symbols: &Symbols<'_>) {
        // A stack that ends with the address space starts at 0.
        let (stack, room) = (pointer != 0).then(|| self.around(pointer, machine, symbols)).unzip();
        if stack != self.stack {
            let calls = machine.replace_calls(self.parked.remove(&stack).unwrap_or_default());
            self.parked.insert(std::mem::replace(&mut self.stack, stack), calls);
        }
        let room = room.unwrap_or(0..=0);
        (self.ceiling, self.changed) = (*room.end(), machine.executed());
        machine.set_stack(room);
    }

    /// The stack that a pointer is at the top of or in, and how far that can move before anything must be checked.
    fn around(&self, pointer: u64, machine: &Machine<'_>, symbols: &Symbols<'_>) -> (Stack, RangeInclusive<u64>) {
        let within = |room: RangeInclusive<u64>, name| (Stack { floor: *room.start(), kind: Kind::Within(name) }, room);
        if let Some(section) = self.taken.iter().find(|it| it.start < pointer && pointer <= it.end) {
            return match symbols.variable_below(pointer).filter(|it| it.0.start >= section.start) {
                Some((range, name)) if pointer <= range.end => within(range.start..=range.end, format!("`{name}`")),
                before => within(before.map_or(section.start, |it| it.0.end)..=section.end, "its room".into()),
            };
        }
        let floor = self.taken.iter().map(|it| it.end).filter(|&end| end < pointer).max().unwrap_or(0);
        let ceiling = self.taken.iter().map(|it| it.start).filter(|&start| start >= pointer).min().unwrap_or(u64::MAX);
        match (self.heap.filter(|heap| (floor..pointer).contains(&heap.start)), self.heap_end(machine)) {
            (Some(heap), Some(end)) if pointer <= end => within(heap.start..=end, "the heap".into()),
            (Some(heap), _) => (Stack { floor, kind: Kind::AboveHeap }, heap.reach.clamp(floor, pointer)..=ceiling),
            (None, _) => (Stack { floor, kind: Kind::Free }, floor..=ceiling),
        }
    }

    /// What lies just below an address.
    fn below(&self, floor: u64, symbols: &Symbols<'_>) -> String {
        let Some(section) = symbols.image.sections.iter().find(|it| it.size > 0 && it.address + it.size == floor)
        else {
            return "the start of the memory".into();
        };
        let variable = symbols.variable_below(floor).filter(|it| it.0.start >= section.address);
        format!("`{}`", variable.map_or_else(|| base::legible(&section.section.name).into_owned(), |it| it.1))
    }
}

fn frames(target: &Target, symbols: &Symbols<'_>) -> BTreeMap<u64, u64> {
    let (mut frames, mut current) = (BTreeMap::new(), None);
    let lists = symbols.image.unloaded.iter().filter(|it| it.section.name == Section::STACK_USE.name);
    let address = |_, bytes: &[u8]| Some(mc::read_word(bytes, target.is_big_endian));
    for fact in lists.flat_map(|list| StackFact::read(list, target, address)) {
        let bytes = match fact {
            StackFact::Function(start, bytes) => {
                current = Some(start);
                target.addressing.data_word.count(bytes.into())
            }
            StackFact::Grows => u64::MAX,
            _ => continue,
        };
        frames.extend(current.map(|start| (start, bytes)));
    }
    frames
}
