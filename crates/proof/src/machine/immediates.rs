//! The numbers that instructions find in their immediates, once the assembler and the linker have put them there.
//!
//! A constant must be shown to fit. A symbol is assumed to, since the linker says if it does not.

use logic::{Term, Terms};
use target::encoding::{Fields, Site};
use target::object::{FixupInfo, ModifierInfo, Range as FieldRange, Referent};
use target::{Immediate, Opcode, Range, Shape};

use super::{Base, Machine, Operand, Symbol};
use crate::attempt::{Step, Stop, beyond};

/// What the linker has decided.
#[derive(Default)]
pub(super) struct Linker {
    /// The address of each slot of the global offset table, with what it holds.
    slots: Vec<(Term, Term)>,
    /// The address of each instruction with a relocation, with the whole value of that.
    relocations: Vec<(Term, Term)>,
    symbols: Vec<(String, Term)>,
}

fn extend(t: &Terms, value: Term, bits: u8, is_signed: bool) -> Term {
    let low = t.low(value, bits.into());
    if is_signed { t.sext(low, 64) } else { t.zext(low, 64) }
}

fn is_within(t: &Terms, value: Term, bits: u8, is_signed: bool) -> Term {
    t.eq(extend(t, value, bits, is_signed), value)
}

/// Whether an immediate takes a number of 64 bits.
pub(crate) fn fits(t: &Terms, immediate: &Immediate, value: Term) -> Term {
    let is = |number: i64| t.eq(value, t.number(64, number));
    if !immediate.values.is_empty() {
        return t.any(immediate.values.iter().copied().map(is));
    }
    if !immediate.names.is_empty() {
        return t.any((0..immediate.names.len() as i64).filter(|&number| immediate.fits(number)).map(is));
    }
    let Range { bits, shift, is_signed, is_nonzero } = immediate.range;
    let signs = [is_signed].into_iter().chain(immediate.is_wrapping.then_some(!is_signed));
    let is_aligned = if shift == 0 { t.truth(true) } else { t.is_zero(t.low(value, shift.into())) };
    let is_in_range = t.any(signs.map(|is_signed| is_within(t, value, bits, is_signed)));
    t.all([is_in_range, is_aligned, t.implies(t.truth(is_nonzero), t.not(is(0)))])
}

/// The part of a number that a modifier takes, and whether the number is within its reach.
pub(crate) fn part_of(t: &Terms, modifier: &ModifierInfo, value: Term) -> (Term, Term) {
    let half = if modifier.is_rounded && modifier.shift > 0 { 1 << (modifier.shift - 1) } else { 0 };
    let rounded = t.offset(if modifier.is_negated { t.neg(value) } else { value }, half);
    let or_all = |bits: u8| if bits == 0 { 64 } else { bits.min(64) };
    let part = t.sra(rounded, t.constant(8, modifier.shift.into()));
    (extend(t, part, or_all(modifier.width), modifier.is_signed), is_within(t, rounded, or_all(modifier.reach), true))
}

impl Machine<'_> {
    /// What lies at an address, if that is a slot which the linker has filled.
    pub(super) fn linked_value(&self, address: Term) -> Option<Term> {
        self.linker.slots.iter().find(|(slot, _)| *slot == address).map(|&(_, value)| value)
    }

    pub(super) fn named_symbol(&mut self, name: &str) -> Term {
        let known = self.linker.symbols.iter().find(|(known, _)| known == name).map(|&(_, address)| address);
        known.unwrap_or_else(|| {
            let address = self.t.hidden_input(name, self.t.target.pointer_bits);
            self.linker.symbols.push((name.to_owned(), address));
            address
        })
    }

    /// The operands as the instruction at `address` sees them: each is a register or a number.
    pub(super) fn decoded(&mut self, opcode: Opcode, operands: &[Operand], place: [Term; 2]) -> Step<Vec<Operand>> {
        let t = self.t;
        let name = || t.target.opcode_name(opcode);
        let decode = |(position, &operand): (usize, &Operand)| {
            let kind = t.target.operand(opcode, position);
            Ok(match (operand, kind.immediate()) {
                (Operand::Number(value), Some(immediate)) => {
                    let complaint = || format!("gives `{}` the number {{}}, which is no `{}`", name(), kind.name);
                    t.claim(fits(t, immediate, value), &[value], complaint);
                    let Range { bits, is_signed, .. } = immediate.range;
                    Operand::Number(match immediate.is_wrapping {
                        _ if immediate.is_pc_relative => t.add(value, t.zext(place[0], 64)),
                        true if immediate.values.is_empty() => extend(t, value, bits, is_signed),
                        _ => value,
                    })
                }
                (Operand::Symbol(symbol), Some(immediate)) => {
                    let site = self.site(opcode, operands, position);
                    Operand::Number(self.relocated(symbol, immediate, site, place)?)
                }
                (Operand::Virtual(..) | Operand::Real(_), None) => operand,
                _ => return Err(Stop::Mistake(format!("gives `{}` an operand of the wrong kind", name()))),
            })
        };
        operands.iter().enumerate().map(decode).collect()
    }

    /// Where the longest form of an instruction holds a symbol.
    fn site(&self, opcode: Opcode, operands: &[Operand], position: usize) -> Option<Site> {
        let (t, target, mut fields) = (self.t, self.t.target, Fields::default());
        for (at, (operand, slot)) in operands.iter().zip(target.instructions.slots(opcode)).enumerate() {
            let examples = match (*operand, &target.operands[slot.kind].shape) {
                (Operand::Symbol(_), _) => {
                    fields.symbolic |= 1 << at;
                    continue;
                }
                (Operand::Real(reg), _) => vec![reg.0.into()],
                (Operand::Number(number), Shape::Immediate(it)) => {
                    t.value(number).map(|known| known as i64).into_iter().chain([it.default, it.range.max()]).collect()
                }
                _ => target.registers[slot.class.some()?].members.iter().map(|reg| reg.0.into()).collect(),
            };
            fields.values[at] = examples.into_iter().find_map(|example| target.field(slot.kind, example))?;
        }
        let sites = target.encode(opcode, &fields, t.features(), u8::MAX, &mut Vec::new())?;
        sites.into_iter().find(|site| usize::from(site.operand) == position)
    }

    /// The address that a symbol stands for under its modifier.
    fn referent(&mut self, symbol: Symbol) -> Step<Term> {
        let t = self.t;
        let base = match symbol.base {
            Base::Address(address) => address,
            Base::Label(label) => self.labels[label],
        };
        let address = t.offset(base, symbol.addend);
        let referent = t.target.object.referent(symbol.modifier);
        let table = |machine: &mut Self| t.zext(machine.named_symbol("_GLOBAL_OFFSET_TABLE_"), 64);
        let value = match referent {
            Referent::Address | Referent::Callee => t.zext(address, 64),
            Referent::AddressSlot => t.zext(self.slot_holding(address), 64),
            Referent::SlotOffset => t.sub(t.zext(self.slot_holding(address), 64), table(self)),
            Referent::TableOffset => t.sub(t.zext(address, 64), table(self)),
            Referent::ThreadOffset => t.sext(address, 64),
            Referent::ThreadOffsetSlot => t.zext(self.slot_holding(address), 64),
            Referent::Partner => match self.linker.relocations.iter().find(|(place, _)| *place == address) {
                Some(&(_, value)) => value,
                None => return Err(Stop::Mistake("names a partner that has no relocation".into())),
            },
            _ => return beyond("has the dynamic linker find a thread-local variable"),
        };
        Ok(symbol.minus.map_or(value, |label| t.sub(value, t.zext(self.labels[label], 64))))
    }

    fn slot_holding(&mut self, value: Term) -> Term {
        let known = self.linker.slots.iter().find(|(_, held)| *held == value).map(|&(slot, _)| slot);
        known.unwrap_or_else(|| {
            let slot = self.t.hidden_input("the address of its slot", self.t.target.pointer_bits);
            self.t.assume_aligned(slot, self.t.target.pointer_words().into());
            self.linker.slots.push((slot, value));
            self.expected_addresses.push(slot);
            slot
        })
    }

    /// `place` is the address of the instruction, and the address after it.
    fn relocated(&mut self, symbol: Symbol, operand: &Immediate, site: Option<Site>, place: [Term; 2]) -> Step<Term> {
        let (t, object) = (self.t, &self.t.target.object);
        let (mut value, modifier) = (self.referent(symbol)?, object.modifiers.get(symbol.modifier));
        let fixup = site.map(|site| &object.fixups[site.kind]);
        // A field in two parts is not decoded as one number, so the instruction can only mean the address.
        let is_label = operand.is_pc_relative || fixup.is_some_and(|it| it.is_relative && it.carry_bit != 0);
        if is_label && modifier.is_none_or(|it| it.shift == 0 && it.width == 0) {
            return Ok(value);
        }
        if fixup.is_some_and(|it| it.is_relative) || modifier.is_some_and(|it| it.is_relative) {
            let field = t.offset(place[0], site.map_or(0, |site| site.offset.into()));
            value = t.sub(value, t.zext(if fixup.is_some_and(|it| it.is_from_end) { place[1] } else { field }, 64));
        }
        self.linker.relocations.push((place[0], value));
        if let Some(modifier) = modifier {
            let (part, is_in_reach) = part_of(t, modifier, value);
            t.assume(is_in_reach);
            value = part;
        }
        let Some(fixup) = fixup else {
            t.assume(fits(t, operand, value));
            return Ok(extend(t, value, operand.range.bits, operand.range.is_signed));
        };
        Ok(self.placed(fixup, operand.range, t.offset(value, fixup.bias.into())))
    }

    /// What an operand of some range is, if a fixup has taken `value`.
    fn placed(&self, fixup: &FixupInfo, range: Range, value: Term) -> Term {
        let t = self.t;
        let bits = fixup.runs.iter().map(|run| run.value_bit + run.len).max().unwrap_or(64);
        let signs: &[bool] = match fixup.range {
            FieldRange::Signed => &[true],
            FieldRange::Unsigned => &[false],
            FieldRange::Either => &[false, true],
            FieldRange::Wrapping => &[],
        };
        t.assume_aligned(value, 1 << fixup.runs.iter().map(|run| run.value_bit).min().unwrap_or(0));
        if !signs.is_empty() {
            t.assume(t.any(signs.iter().map(|&is_signed| is_within(t, value, bits, is_signed))));
        }
        let is_kept = signs == [range.is_signed] && bits == range.bits;
        if is_kept { value } else { extend(t, value, bits.min(range.bits), range.is_signed) }
    }
}
