//! A CPU whose state is terms.
//!
//! Beside the real registers it has *virtual* ones, each of which stands for whichever register the allocator gives.
//! Whatever nobody has written is a variable, so a proof holds for any bits above a value and for any flags.

mod code;
mod cpu;
mod immediates;
mod sequences;

use logic::{Long, Term};
use rustc_hash::FxHashMap;
use target::{Modifier, Opcode, Reg, RegClass};

pub(crate) use self::immediates::{fits, part_of};
pub(crate) use self::sequences::Line;
use crate::attempt::{Attempt, Step, Stop};
use crate::memory::Memory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Virtual(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// From this bit of it up.
    Virtual(Virtual, u32),
    /// `NONE` if it is absent.
    Real(Reg),
    /// It has 64 bits.
    Number(Term),
    Symbol(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symbol {
    pub base: Base,
    pub addend: i64,
    /// The label whose address is subtracted.
    pub minus: Option<usize>,
    pub modifier: Modifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Address(Term),
    Label(usize),
}

impl Operand {
    pub fn symbol(base: Base, modifier: Modifier) -> Self {
        Self::Symbol(Symbol { base, addend: 0, minus: None, modifier })
    }
}

impl From<Virtual> for Operand {
    fn from(register: Virtual) -> Self {
        Self::Virtual(register, 0)
    }
}

#[derive(Clone, Default)]
struct Register {
    /// As far up as anyone has looked.
    contents: Long,
    /// The bits from here up belong to other registers.
    owned_bits: u32,
    /// The instructions that have written to the whole around it, with what that was before and after.
    wide_writes: Vec<(Opcode, Long, Long)>,
}

pub(crate) struct Machine<'a> {
    t: &'a Attempt<'a>,
    registers: Vec<Register>,
    /// The cells that anyone has looked at, as they were at first and as they are.
    initial: FxHashMap<usize, Long>,
    cells: FxHashMap<usize, Long>,
    /// Cells that the compiler may have overwritten, for all that the present instruction declares.
    unreliable: Vec<usize>,
    pub memory: Memory,
    /// The addresses that the other side accesses. One that can be shown to be among them is replaced by it.
    pub expected_addresses: Vec<Term>,
    /// Where the next instruction lies.
    pub address: Term,
    /// Where it has jumped to, once it has left its own instructions.
    pub exit: Option<Term>,
    /// Whether the next instruction is to be passed over.
    pub skips: bool,
    /// Whether an instruction has trapped.
    pub has_trapped: Term,
    labels: Vec<Term>,
    /// The undefined bits that instructions have made, and how many of them have been used since [`Self::aside`].
    undefined: (Vec<Long>, usize),
    linker: immediates::Linker,
    /// Something that has happened within a behaviour, where no error can be returned.
    stop: Option<Stop>,
}

impl<'a> Machine<'a> {
    pub fn new(t: &'a Attempt<'a>) -> Self {
        let mut machine = Self {
            t,
            registers: Vec::new(),
            initial: FxHashMap::default(),
            cells: FxHashMap::default(),
            unreliable: Vec::new(),
            memory: Memory::default(),
            expected_addresses: Vec::new(),
            address: t.hidden_input("its own address", t.target.pointer_bits),
            exit: None,
            has_trapped: t.truth(false),
            labels: Vec::new(),
            undefined: (Vec::new(), 0),
            linker: immediates::Linker::default(),
            stop: None,
            skips: false,
        };
        for &(reg, number) in &t.facts.kept_constants {
            machine.write_real(reg, 0, machine.constant_in(reg, number));
        }
        machine.initial.extend(std::mem::take(&mut machine.cells));
        machine
    }

    fn constant_in(&self, reg: Reg, number: i64) -> Long {
        Long::constant(self.t, &base::Wide::from_i64(self.t.target.register_bits(reg), number))
    }

    /// Claims that the registers which stand for constants still do.
    pub fn claim_constants_kept(&mut self) {
        let t = self.t;
        for &(reg, number) in &t.facts.kept_constants {
            let is_kept = self.read_real(reg, 0, t.target.register_bits(reg)).equals(t, &self.constant_in(reg, number));
            t.claim(is_kept, &[], || {
                format!("changes `{}`, which compiled code takes for {number}", t.target.registers[reg].name)
            });
        }
    }

    /// Whether an address lies below all that is in use on the stack, when the stack pointer is `top`.
    pub fn is_below_stack(t: &Attempt, address: Term, top: Term) -> bool {
        let distance = t.value(t.sub(address, top)).map(|distance| logic::signed(distance, t.bits(top)));
        distance.is_some_and(|distance| distance < t.addresses(t.target.frame.layout.stack_bias).into())
    }

    /// A virtual register that starts with these bits.
    pub fn holding(&mut self, contents: Long, class: RegClass) -> Virtual {
        let owned_bits = self.t.facts.owned_bits(class);
        self.registers.push(Register { contents, owned_bits, wide_writes: Vec::new() });
        Virtual(self.registers.len() - 1)
    }

    /// Notes that the allocator gives it a register of this class, if not a wider one.
    pub fn widen(&mut self, register: Virtual, class: RegClass) {
        let owned = &mut self.registers[register.0].owned_bits;
        *owned = self.t.facts.owned_bits(class).max(*owned);
    }

    /// A new virtual register with what an operand's register holds.
    pub fn copy(&mut self, operand: Operand, class: RegClass) -> Step<Virtual> {
        let contents = match operand {
            Operand::Virtual(register, _) => self.registers[register.0].contents.clone(),
            Operand::Real(reg) if reg != Reg::NONE => {
                let owner = self.t.facts.owner(reg);
                self.read_real(owner, 0, self.t.target.register_bits(owner))
            }
            _ => return Err(Stop::Mistake("has no value where a register is needed".into())),
        };
        Ok(self.holding(contents, class))
    }

    pub fn read_virtual(&mut self, register: Virtual, start: u32, bits: u32) -> Long {
        let (t, contents) = (self.t, &mut self.registers[register.0].contents);
        if let Some(more @ 1..) = (start + bits).checked_sub(contents.bits(t)) {
            let above = match more {
                ..=64 => t.hidden_input("what is left in a register", more).into(),
                _ => Long::variable(t, more),
            };
            *contents = contents.then(t, &above);
        }
        contents.slice(t, start, bits)
    }

    /// The low bits of an operand's register.
    pub fn read(&mut self, operand: Operand, bits: u32) -> Step<Long> {
        let register = self.copy(operand, RegClass::NONE)?;
        Ok(self.read_virtual(register, 0, bits))
    }

    /// Runs something, and then puts all back as it was. What runs next may make the same undefined bits, since an
    /// instruction is as good as another if it agrees with any one choice of them.
    pub fn aside<T>(&mut self, run: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let state = (self.registers.clone(), self.cells.clone(), self.memory.clone());
        let course = (self.address, self.exit, self.has_trapped, self.undefined.1, self.skips);
        let result = run(self);
        (self.registers, self.cells, self.memory) = state;
        (self.address, self.exit, self.has_trapped, self.undefined.1, self.skips) = course;
        result
    }

    pub fn cells(&self) -> FxHashMap<usize, Long> {
        self.cells.clone()
    }

    pub fn claim_cells_are(&mut self, wanted: &FxHashMap<usize, Long>) {
        for &cell in wanted.keys() {
            self.cells.entry(cell).or_insert_with(|| self.initial[&cell].clone());
        }
        for (cell, is_same) in self.changes(wanted) {
            self.t
                .claim(is_same, &[], || format!("leaves another value in `{}`", self.t.facts.layout.cells[cell].name));
        }
    }

    fn write_virtual(&mut self, register: Virtual, start: u32, value: &Long) {
        self.read_virtual(register, start, value.bits(self.t));
        let contents = &mut self.registers[register.0].contents;
        *contents = contents.with(self.t, start, value);
    }

    pub fn read_real(&mut self, reg: Reg, start: u32, bits: u32) -> Long {
        self.t.facts.layout.read(self, reg, start, bits)
    }

    pub fn write_real(&mut self, reg: Reg, start: u32, value: Long) {
        let bits = value.bits(self.t);
        self.t.facts.layout.write(self, reg, start, value, bits);
    }

    /// The stack pointer, if there is one.
    pub fn stack_pointer(&mut self) -> Option<Term> {
        let reg = self.t.target.frame.layout.stack_pointer.some()?;
        self.read_real(reg, 0, self.t.target.pointer_bits).term()
    }

    /// Where execution goes on.
    pub fn next(&self) -> Term {
        self.exit.unwrap_or(self.address)
    }

    pub fn claim_stack_pointer(&mut self, wanted: Option<Term>) {
        if let (Some(found), Some(wanted)) = (self.stack_pointer(), wanted) {
            let complaint = || "leaves the stack pointer at {} in place of {}".into();
            self.t.claim(self.t.eq(found, wanted), &[found, wanted], complaint);
        }
    }

    pub fn claim_no_trap(&self) {
        self.t.claim(self.t.not(self.has_trapped), &[], || "traps".into());
    }

    /// Claims that no instruction has written beyond the register that it was given, into those next to it.
    pub fn claim_neighbours_intact(&self) {
        let t = self.t;
        for Register { owned_bits, wide_writes, .. } in &self.registers {
            for (opcode, before, after) in wide_writes.iter().filter(|write| write.1.bits(t) > *owned_bits) {
                let [before, after] = [before, after].map(|all| all.slice(t, *owned_bits, all.bits(t) - owned_bits));
                t.claim(before.equals(t, &after), &[], || {
                    let name = t.target.opcode_name(*opcode);
                    format!("gives `{name}` a register of {owned_bits} bits, and that writes more")
                });
            }
        }
    }

    /// The cells that are no longer as in `before`, each with a truth value that says that it is the same after all.
    fn changes(&self, before: &FxHashMap<usize, Long>) -> Vec<(usize, Term)> {
        let change = |(&cell, now): (&usize, &Long)| {
            let then = before.get(&cell).unwrap_or(&self.initial[&cell]);
            (now != then).then(|| (cell, now.equals(self.t, then)))
        };
        let mut changes: Vec<_> = self.cells.iter().filter_map(change).collect();
        changes.sort_unstable();
        changes
    }

    /// Claims that the registers which `matter` are as they were at first, but for those `spared`.
    pub fn claim_cells_intact(&self, matter: impl Fn(usize) -> bool, spared: &[Reg]) {
        for (cell, is_same) in self.changes(&self.initial) {
            if matter(cell) && !self.is_among(cell, spared) {
                self.t.claim(is_same, &[], || format!("destroys `{}`", self.t.facts.layout.cells[cell].name));
            }
        }
    }

    fn is_among(&self, cell: usize, registers: &[Reg]) -> bool {
        let tracker = self.t.facts.trackers[cell];
        let overlaps = |&reg: &Reg| reg != Reg::NONE && self.t.target.registers.overlap(reg, tracker);
        tracker != Reg::NONE && registers.iter().any(overlaps)
    }
}
