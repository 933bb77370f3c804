//! Addressing modes, and the selectors that find them.
//!
//! A selector has no case for an address that is simply in a register. That gets patterns of its own, so that the
//! shortest instruction can have it.

use base::IdxVec;
use rustc_hash::FxHashSet;
use target::Reg;

use super::constants::Constants;
use super::rules::Rule;
use crate::model::address::Address;
use crate::model::code::{Argument, Step};
use crate::model::machine::{InstId, Machine};
use crate::model::shape::{Head, Leaf, ModeId, Source};
use crate::model::view::View;
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// With what stands for no base, if anything does.
    Offset {
        view: View,
        no_base: Option<Reg>,
    },
    Indexed {
        scale: u32,
    },
    Absolute {
        view: View,
    },
}

pub struct Entry {
    pub mode: Mode,
    /// An instruction with the mode, and its operand for the offset if the selector's result goes there as it is.
    offset: Option<(InstId, usize)>,
    /// The widths of the accesses that have it, and whether each is a store.
    accesses: FxHashSet<(u32, bool)>,
}

#[derive(Default)]
pub struct Modes(pub IdxVec<ModeId, Entry>);

/// Whether frames can be reached by a mode. Its selector then gives the offset in bytes, which the compiler adds to.
pub fn counts_bytes(mode: Mode) -> bool {
    matches!(mode, Mode::Offset { view, .. } if view.factor().is_some_and(|factor| factor > 0))
}

/// Whether an operand takes just the numbers that its view has, and means by each that number.
pub fn is_exact(machine: &Machine<'_>, id: InstId, operand: usize, view: View) -> bool {
    let wraps = machine.immediate(id, operand).is_some_and(|immediate| immediate.is_wrapping);
    view.bits == u32::from(view.range.bits) && (!wraps || view.top() == view.width)
}

/// The operands that a selector gives, in its order.
pub fn selected(step: &Step, address: &Address) -> Vec<usize> {
    address.operands().into_iter().filter(|&at| step.arguments[at] == Argument::Other).collect()
}

/// Whether an instruction takes a selector's results as they are.
pub fn is_direct(machine: &Machine<'_>, step: &Step, address: &Address, mode: Mode) -> bool {
    let is_plain = |(at, view): (usize, View)| view.factor() == Some(1) && is_exact(machine, step.id, at, view);
    selected(step, address).windows(2).all(|pair| pair[0] + 1 == pair[1])
        && (!counts_bytes(mode) || address.offset.is_some_and(is_plain))
}

/// The step with only these parts of its address, if the others can be zero.
pub fn reduced(machine: &Machine<'_>, step: &Step, address: &Address, index: bool, offset: bool) -> Option<Step> {
    let mut step = step.clone();
    match address.index {
        Some((at, _)) if !index => step.arguments[at] = Argument::Register(machine.zero_for(step.id, at)?),
        None if index => return None,
        _ => {}
    }
    match address.offset {
        Some((at, view)) if !offset => step.arguments[at] = Argument::Number(view.number_for(0)?),
        None if offset => return None,
        _ => {}
    }
    Some(step)
}

impl Modes {
    /// A rule once for each way to find each of its addresses.
    pub fn spellings(&mut self, machine: &Machine<'_>, rule: Rule) -> Vec<Rule> {
        let accesses = &machine.instructions[rule.code.0[0].id].accesses;
        let accessed = rule.code.0[0].accessed.clone();
        let mut rules = vec![rule];
        for (position, (access, leaf)) in accesses.iter().zip(&accessed).enumerate() {
            if let Some(address) = access.mode.filter(|_| !accessed[..position].contains(leaf)) {
                let kind = (access.bits, access.stored.is_some());
                rules =
                    rules.iter().flat_map(|rule| self.spell(machine, rule, &address, leaf.variable, kind)).collect();
            }
        }
        rules
    }

    fn spell(
        &mut self,
        machine: &Machine<'_>,
        rule: &Rule,
        address: &Address,
        variable: u8,
        kind: (u32, bool),
    ) -> Vec<Rule> {
        let step = &rule.code.0[0];
        let mut rules = Vec::new();
        for (index, offset) in [(false, false), (false, true), (true, false)] {
            let Some(mut step) = reduced(machine, step, address, index, offset) else { continue };
            let mode = match (address.base, address.index.filter(|_| index), address.offset.filter(|_| offset)) {
                (Some(base), None, None) => {
                    step.arguments[base] = Argument::Leaf(Leaf::register(variable, machine.pointer()));
                    None
                }
                (Some(base), None, Some((_, view))) => {
                    Some(Mode::Offset { view, no_base: machine.zero_for(step.id, base) })
                }
                (Some(_), Some((_, scale)), _) => Some(Mode::Indexed { scale }),
                (None, _, Some((_, view))) => Some(Mode::Absolute { view }),
                (None, ..) => continue,
            };
            let id = mode.map_or(ModeId::NONE, |mode| self.add(machine, &step, address, mode, kind));
            let (mut shape, mut code) = (rule.shape.clone(), rule.code.clone());
            code.0[0] = step;
            shape.change(&|shape| match &mut shape.head {
                Head::Leaf(Leaf { variable: own, source: Source::Memory(_, mode), .. })
                | Head::Store { variable: own, mode, .. }
                    if *own == variable =>
                {
                    *mode = id
                }
                _ => {}
            });
            rules.push(Rule::new(machine, shape, code));
        }
        rules
    }

    fn add(&mut self, machine: &Machine<'_>, step: &Step, address: &Address, mode: Mode, kind: (u32, bool)) -> ModeId {
        let is_kept = |&(_, view): &(usize, View)| view.factor() == Some(1) && is_direct(machine, step, address, mode);
        let offset = address
            .offset
            .filter(is_kept)
            .filter(|_| !matches!(mode, Mode::Indexed { .. }))
            .map(|(at, _)| (step.id, at));
        // Instructions share a selector if it may put the same symbols in them.
        let links = |offset: Option<(InstId, usize)>| {
            let (id, at) = offset?;
            let modifiers = machine.target.object.modifiers.ids().chain([target::Modifier::NONE]);
            Some((machine.reach(id, at), modifiers.map(|it| machine.is_linked(id, at, it)).collect::<Vec<_>>()))
        };
        let known = self
            .0
            .entries()
            .find(|(_, it)| it.mode == mode && (it.offset == offset || links(it.offset) == links(offset)));
        let id = known.map(|(id, _)| id);
        let id = id.unwrap_or_else(|| self.0.push(Entry { mode, offset, accesses: FxHashSet::default() }));
        self.0[id].accesses.insert(kind);
        id
    }

    /// The offset of a stack object is not known when its instruction is chosen, so the longest mode gets it.
    fn is_for_frames(&self, entry: &Entry) -> bool {
        let reach = |entry: &Entry| match entry.mode {
            Mode::Offset { view, .. } if counts_bytes(entry.mode) => view.top() - u32::from(view.is_signed),
            _ => 0,
        };
        counts_bytes(entry.mode)
            && !self.0.iter().any(|it| reach(it) > reach(entry) && it.accesses.is_superset(&entry.accesses))
    }

    /// Defines the `ComplexPattern` of a mode, and returns its name. With `is_total`, it takes any address.
    pub fn selector(&self, text: &mut Text<'_>, constants: &Constants, id: ModeId, is_total: bool) -> String {
        let (entry, vt) = (&self.0[id], text.machine.pointer());
        let (name, count, mut cases) = match entry.mode {
            Mode::Offset { view, no_base } => {
                (view.name(), 2, self.offset_cases(text, constants, entry, view, no_base))
            }
            Mode::Indexed { scale } => {
                let index = if scale == 0 { format!("{vt}:$index") } else { format!("(shl {vt}:$index, {scale})") };
                (format!("index{}", 1 << scale), 2, vec![format!("(add {vt}:$base, {index}), (ops $base, $index)")])
            }
            Mode::Absolute { view } => {
                let mut cases = vec![format!("({vt} {}:$address), (ops $address)", text.constant(view, true))];
                let has_symbol = entry.offset.is_some_and(|(id, at)| text.machine.reaches_all(id, at, false));
                cases.extend(
                    (has_symbol && constants.has_symbols).then(|| "(globaladdr:$symbol), (ops $symbol)".into()),
                );
                ("absolute".into(), 1, cases)
            }
        };
        cases.extend(is_total.then(|| format!("({vt} {vt}:$base), (ops $base, 0)")));
        let cases: Vec<_> = cases.iter().map(|case| format!("\n  Case<{case}>")).collect();
        let selector = text.define(&format!("select_{name}"), &format!("Selector<[{}]>;", cases.join(",")));
        let complexity = if matches!(entry.mode, Mode::Indexed { scale: 0 }) { 1 } else { 2 };
        text.define(
            &format!("address_{name}"),
            &format!("ComplexPattern<iPTR, {count}, \"{selector}\", [], [], {complexity}>;"),
        )
    }

    fn offset_cases(
        &self,
        text: &mut Text<'_>,
        constants: &Constants,
        entry: &Entry,
        view: View,
        no_base: Option<Reg>,
    ) -> Vec<String> {
        let (machine, mut cases) = (text.machine, Vec::new());
        let (vt, offset) = (machine.pointer(), text.constant(view, !counts_bytes(entry.mode)));
        if self.is_for_frames(entry) && view.number_for(0).is_some() {
            cases.push(format!("(add frameindex:$object, {offset}:$offset), (ops $object, $offset)"));
            cases.push("(frameindex:$object), (ops $object, 0)".into());
        }
        cases.push(format!("(add {vt}:$base, {offset}:$offset), (ops $base, $offset)"));
        let no_base = no_base.map(|reg| text.register(reg));
        cases.extend(no_base.iter().map(|none| format!("({vt} {offset}:$address), (ops {none}, $address)")));
        match entry.offset.filter(|_| constants.has_symbols) {
            Some((id, at))
                if view.is_total() && machine.reach(id, at) == Some(u64::MAX) && machine.reaches_all(id, at, false) =>
            {
                cases.push(format!("(add {vt}:$base, globaladdr:$symbol), (ops $base, $symbol)"));
                cases.extend(no_base.map(|none| format!("(globaladdr:$symbol), (ops {none}, $symbol)")));
            }
            Some((id, at)) => cases.extend(
                constants.split(text, id, at, view).map(|parts| format!("(globaladdr:$symbol), (ops {parts})")),
            ),
            None => {}
        }
        cases
    }

    /// The mode for the memory operands of inline assembly, which are a base and an offset.
    pub fn for_assembly(&self) -> Option<ModeId> {
        let is_fit = |entry: &Entry| {
            let has_zero = matches!(entry.mode, Mode::Offset { view, .. } if view.number_for(0).is_some());
            has_zero && entry.offset.is_some() && self.is_for_frames(entry)
        };
        self.0
            .entries()
            .filter(|(_, entry)| is_fit(entry))
            .max_by_key(|(_, it)| it.accesses.iter().max().copied())
            .map(|it| it.0)
    }
}
