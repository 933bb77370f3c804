//! Choosing where each operand of a statement will be, before any node is made.

use base::{Diagnostic, Result};
use ops::{Op, Vt};
use smallvec::{SmallVec, smallvec};
use target::{Reg, RegClass};

use super::choices::{Choices, MEMORY, NUMBER, SYMBOL, register_name};
use super::{Entry, Subject};
use crate::build::Builder;
use crate::dag::Value;
use crate::function::Referent;
use crate::function::assembly::Constraint;

/// The most registers that one integer takes.
const MOST_PARTS: u32 = 4;
/// The frame may need this many registers of a class for itself.
const FRAME_POINTERS: usize = 2;

/// A register for a value: what may hold it, as which type, and the class that names it in the text.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub constraint: Constraint,
    pub vt: Vt,
    pub view: RegClass,
    /// If the value is in an upper part of the register: that part, and its lowest bit.
    pub upper: Option<(Reg, u32)>,
}

/// An integer that is wider than a register takes several. The text names the first, which has the low bits.
pub(super) type Holders = SmallVec<[Holder; 1]>;

pub(super) enum Place {
    Registers(Holders),
    /// A condition of the flags, which this text puts into the register.
    Flag(Holders, String),
    /// That of another operand.
    Tied(usize),
    /// At this depth in the stack of registers, or at any.
    Stacked(Option<usize>),
    Constant(mc::Value),
    /// Where the operand points, with or without an offset.
    Memory {
        has_offset: bool,
    },
    /// A copy in the frame.
    Slot,
    Label,
}

impl Builder<'_, '_> {
    pub(super) fn places(&self, entries: &[Entry<'_>], clobbers: &[Reg]) -> Result<Vec<Place>> {
        let is_tied_to = |number| entries.iter().any(|entry| entry.choices.tie() == Some(number));
        let places = entries.iter().enumerate().map(|(number, entry)| self.place(entry, is_tied_to(number)));
        let mut places = places.collect::<Result<Vec<_>>>()?;
        // What may be in memory goes there if registers are short.
        for (number, entry) in entries.iter().enumerate().rev() {
            if let Place::Registers(holders) = &places[number]
                && entry.choices.allows(&MEMORY)
                && self.is_crowded(holders[0].constraint.class, entries, &places, clobbers)
            {
                places[number] = Place::Slot;
            }
        }
        Ok(places)
    }

    fn place(&self, Entry { choices, subject }: &Entry<'_>, is_tied_to: bool) -> Result<Place> {
        let syntax = &self.target.inline_asm;
        let (may_be_memory, is_base_only) = (choices.allows(&MEMORY), choices.allows(&syntax.memory_letters));
        let vt = match *subject {
            Subject::Label => return Ok(Place::Label),
            Subject::Pointee { .. } if (may_be_memory || is_base_only) && !is_tied_to => {
                return Ok(Place::Memory { has_offset: may_be_memory });
            }
            Subject::Value(value) if let Some(constant) = self.immediate(choices, value) => {
                return Ok(Place::Constant(constant));
            }
            Subject::Value(_) if choices.codes == ["p"] => return Ok(Place::Memory { has_offset: true }),
            _ => self.type_of(subject),
        };
        let name = choices.codes.iter().find_map(|code| register_name(code));
        if let Some(number) = choices.tie().filter(|_| !choices.is_output) {
            return Ok(Place::Tied(number));
        }
        if let Some(depth) = self.stack_depth(choices) {
            return Ok(Place::Stacked(depth));
        }
        if let Some((_, text)) = syntax.flag_outputs.iter().find(|flag| choices.is_output && Some(&*flag.0) == name) {
            return Ok(Place::Flag(self.holders(&["r"], vt, false)?, text.clone()));
        }
        let holders = self.holders(&choices.codes, vt, !may_be_memory || choices.is_output);
        holders.map(Place::Registers).or_else(|error| if may_be_memory { Ok(Place::Slot) } else { Err(error) })
    }

    /// Whether the statement may want more of the registers that `class` is among than there are.
    fn is_crowded(&self, class: RegClass, entries: &[Entry<'_>], places: &[Place], clobbers: &[Reg]) -> bool {
        let registers = &self.target.registers;
        let is_rival = |reg: Reg| registers[class].order.iter().any(|&own| registers.overlap(own, reg));
        let holds_addresses = registers[class].types.iter().any(|vt| vt.is_scalar_int());
        let (mut wanted, mut bases) = (clobbers.iter().filter(|&&reg| is_rival(reg)).count(), Vec::new());
        for (entry, place) in entries.iter().zip(places) {
            match (place, &entry.subject) {
                (Place::Registers(holders) | Place::Flag(holders, _), _) => {
                    let members = |holder: &Holder| match holder.constraint.fixed.some() {
                        Some(reg) => is_rival(reg),
                        None => registers[holder.constraint.class].order.iter().copied().any(is_rival),
                    };
                    wanted += holders.iter().filter(|holder| members(holder)).count();
                }
                (Place::Memory { .. }, &(Subject::Pointee { address, .. } | Subject::Value(address)))
                    if holds_addresses =>
                {
                    let (base, _) = self.base_and_offset(address);
                    if self.dag[base].op != Op::FrameIndex && !bases.contains(&base) {
                        bases.push(base);
                    }
                }
                _ => {}
            }
        }
        let order = registers[class].order.iter();
        let available =
            order.filter(|&&reg| self.target.features.meets(self.dag.info.features, registers[reg].requires));
        wanted + bases.len() + FRAME_POINTERS > available.count()
    }

    fn immediate(&self, choices: &Choices<'_>, value: Value) -> Option<mc::Value> {
        let (node, syntax, is_pic) = (&self.dag[value], &self.target.inline_asm, self.dag.info.is_pic);
        let (base, offset) = self.base_and_offset(value);
        if self.dag[base].op == Op::GlobalAddress {
            let Referent::Symbol(symbol) = self.dag.info.addresses[self.dag[base].address()].referent else {
                return None;
            };
            let is_allowed = choices.allows(&syntax.symbol_letters)
                || choices.allows(&SYMBOL) && (!is_pic || choices.codes.len() == 1);
            let modifier =
                if self.dag.needs_scaling(base) { self.target.object.byte_pointer } else { target::Modifier::NONE };
            let value = mc::Value::from(symbol).plus(self.dag[base].number()).plus(offset);
            return is_allowed.then_some(value.modified(modifier));
        }
        let (signed, unsigned) = (self.dag.signed(value).filter(|_| !node.vt.is_vector())?, self.dag.unsigned(value));
        let ranges = syntax.immediates.iter().filter(|range| choices.codes.contains(&&*range.letter));
        let mut numbers = ranges.flat_map(|range| {
            [signed, unsigned.map_or(signed, |it| it as i64)]
                .into_iter()
                .filter(|it| (range.min..=range.max).contains(it))
        });
        let is_held = |(letter, kind): &(String, _)| {
            choices.codes.contains(&&**letter) && self.target.field(*kind, signed).is_some()
        };
        let is_any = syntax.operand_letters.iter().any(is_held)
            || choices.allows(&NUMBER) && (choices.codes.len() == 1 || i32::try_from(signed).is_ok());
        numbers.next().or(is_any.then_some(if node.vt == Vt::I1 { -signed } else { signed })).map(mc::Value::constant)
    }

    /// The registers for a value, by the first code that has any.
    fn holders(&self, codes: &[&str], vt: Vt, may_split: bool) -> Result<Holders> {
        let whole = codes.iter().find_map(|code| self.holder(&self.candidates(code), vt));
        let split = || codes.iter().filter(|_| may_split && !vt.is_vector()).find_map(|code| self.parts(code, vt));
        whole
            .map(|holder| smallvec![holder])
            .or_else(split)
            .ok_or_else(|| Diagnostic::error(format!("the constraint `{}` has no place for this {vt}", codes.concat())))
    }

    fn parts(&self, code: &str, vt: Vt) -> Option<Holders> {
        let (word, count) = (self.dag.pointer, vt.bits().div_ceil(self.dag.pointer.bits()));
        match self.target.inline_asm.fixed_registers.iter().find(|entry| entry.0 == code) {
            Some((_, list)) => {
                list.get(..count as usize)?.iter().map(|&reg| self.holder(&self.views(reg), word)).collect()
            }
            None if code == "r" && count <= MOST_PARTS => {
                (0..count).map(|_| self.holder(&self.candidates(code), word)).collect()
            }
            None => None,
        }
    }

    /// Each class that has a name for the register.
    fn views(&self, reg: Reg) -> Vec<Constraint> {
        let registers = &self.target.registers;
        registers
            .classes
            .ids()
            .filter_map(|class| Some(Constraint { class, fixed: registers.view(reg, class)? }))
            .collect()
    }

    /// The classes that a code allows, each with the one register that it names there, if it names one.
    fn candidates(&self, code: &str) -> Vec<Constraint> {
        let (registers, syntax) = (&self.target.registers, &self.target.inline_asm);
        let any = |class| Constraint { class, fixed: Reg::NONE };
        let code = if matches!(code, "g" | "X") { "r" } else { code };
        let listed = || syntax.fixed_registers.iter().find(|entry| entry.0 == code)?.1.first().copied();
        if let Some(reg) = register_name(code).and_then(|name| registers.named(name)).or_else(listed) {
            self.views(reg)
        } else if let Some((_, classes)) = syntax.registers.iter().find(|entry| entry.0 == code) {
            let classes_with = |is_usable| classes.iter().filter(move |&&class| self.is_usable(class) == is_usable);
            classes_with(true).chain(classes_with(false)).copied().map(any).collect()
        } else {
            let holds_integers =
                |&class: &RegClass| code == "r" && registers[class].types.iter().any(|vt| vt.is_scalar_int());
            registers.classes.ids().filter(holds_integers).map(any).collect()
        }
    }

    /// Whether the function's features let a class hold values. A class that is only a view holds none anyway.
    fn is_usable(&self, class: RegClass) -> bool {
        let holders = self.target.selection.types.iter().flat_map(|(_, classes)| classes);
        let mut needs = holders.filter(|(holder, _)| *holder == class).peekable();
        needs.peek().is_none() || needs.any(|&(_, needs)| self.target.features.meets(self.dag.info.features, needs))
    }

    /// The narrowest of the candidates that is wide enough.
    fn holder(&self, candidates: &[Constraint], vt: Vt) -> Option<Holder> {
        let registers = &self.target.registers;
        if vt.is_scalable() {
            let &constraint = candidates.iter().find(|candidate| registers[candidate.class].types.contains(&vt))?;
            return Some(Holder { constraint, vt, view: constraint.class, upper: None });
        }
        let is_wide_enough = |class: &target::Class| !class.is_scalable && class.spill_size >= vt.bytes();
        let fitting = || candidates.iter().filter(|candidate| is_wide_enough(&registers[candidate.class]));
        let size = |candidate: &&Constraint| registers[candidate.class].spill_size;
        let view = fitting().min_by_key(size)?;
        let Some(&constraint) = fitting().filter(|it| !registers[it.class].types.is_empty()).min_by_key(size) else {
            return self.upper_part(view.fixed.some()?, vt);
        };
        let types = &registers[constraint.class].types;
        let as_wide = || types.iter().filter(|it| it.total_bits() >= vt.total_bits()).min_by_key(|it| it.total_bits());
        let held =
            types.iter().find(|&&it| it == vt).or(types.first().filter(|it| !it.is_vector())).or_else(as_wide)?;
        Some(Holder { constraint, vt: *held, view: view.class, upper: None })
    }

    /// The allocator knows a register only by its low parts, so a value in another part is shifted there.
    fn upper_part(&self, reg: Reg, vt: Vt) -> Option<Holder> {
        let (registers, whole) = (&self.target.registers, self.target.registers.widest(reg));
        let offset = registers.parts(whole).iter().find(|part| part.reg == reg && part.offset > 0)?.offset.into();
        let holder = self.holder(&self.views(whole), Vt::int(offset + vt.total_bits()))?;
        Some(Holder { upper: Some((reg, offset)), ..holder })
    }
}
