//! The names that a behaviour is given: operands, registers, states and the program counter.

use std::ops::Range;

use base::{Idx, Result};
use ops::Op;
use target::semantics::{Expr, Field, MAX_BITS, Place, VariableId};
use target::{Opcode, OperandKind, Reg, RegClass, Shape};

use super::builder::{Builder, Typed};
use super::types::Type;
use crate::Compiler;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Operand<'r> {
    pub name: &'r str,
    /// `NONE` for a number that is no instruction's operand.
    pub kind: OperandKind,
    pub flat: Range<usize>,
    pub is_output: bool,
}

/// All that a behaviour depends on, besides its text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Operands<'r> {
    pub named: Vec<Operand<'r>>,
    /// For each flat one, `NONE` if it is a number.
    pub classes: Vec<RegClass>,
}

impl<'r> Operands<'r> {
    pub fn of(compiler: &Compiler<'r>, opcode: Opcode) -> Self {
        let named = compiler.named_operands[opcode].iter();
        let named =
            named.map(|it| Operand { name: it.name, kind: it.kind, flat: it.flat.clone(), is_output: it.is_def });
        let classes = compiler.target.instructions.slots(opcode).iter().map(|slot| slot.class);
        Self { named: named.collect(), classes: classes.collect() }
    }

    /// Those of a hook that is given numbers.
    pub fn numbers(names: &[&'r str]) -> Self {
        let operand = |(at, &name)| Operand { name, kind: OperandKind::NONE, flat: at..at + 1, is_output: false };
        Self { named: names.iter().enumerate().map(operand).collect(), classes: vec![RegClass::NONE; names.len()] }
    }

    pub fn is_output(&self, flat: u8) -> bool {
        self.named.iter().any(|operand| operand.is_output && operand.flat.contains(&flat.into()))
    }

    fn whole(&self, name: &str) -> Option<&Operand<'r>> {
        self.named.iter().find(|operand| operand.name == name)
    }

    /// The flat operand that is written `name_N`.
    fn part(&self, name: &str) -> Option<usize> {
        let (whole, index) = name.rsplit_once('_')?;
        self.whole(whole)?.flat.clone().nth(index.parse().ok()?)
    }

    pub fn has(&self, name: &str) -> bool {
        self.whole(name).is_some() || self.part(name).is_some()
    }
}

/// What a name means wherever it stands.
#[derive(Clone, Copy)]
pub enum Global {
    Place(Place),
    /// With an offset and a width.
    Bits(Reg, u32, u32),
}

impl Compiler<'_> {
    pub(super) fn global(&self, name: &str) -> Option<Global> {
        if let Some(variables) = &self.semantics.device {
            return variables.iter().find(|(known, _)| *known == name).map(|&(_, it)| Global::Place(Place::State(it)));
        }
        self.semantics.globals.get(name).copied().or_else(|| {
            let reg = self.regs.find(self.records.def(name)?)?;
            Some(Global::Place(Place::Register(reg)))
        })
    }
}

impl<'r> Builder<'_, 'r> {
    pub fn given(&mut self, name: &str) -> Result<Option<Typed>> {
        if self.frame.sees_operands {
            if let Some(operand) = self.operands.whole(name).cloned() {
                return self.operand(&operand).map(Some);
            }
            if let Some(flat) = self.operands.part(name) {
                return Ok(Some(self.flat(flat)));
            }
        }
        Ok(self.compiler.global(name).filter(|_| self.frame.macro_call.is_none()).map(|global| match global {
            Global::Place(place) => self.place(place),
            Global::Bits(reg, offset, bits) => {
                let whole = self.place(Place::Register(reg)).id;
                let [offset, width] = [offset, bits].map(|number| self.number(64, number.into()));
                let id = self.add(Expr::Field(Field { whole, offset, width }, false), bits);
                Typed { id, ty: Type::of_storage(bits), is_place: true }
            }
        }))
    }

    /// One that is not a single flat one is the sum of its parts, unless the description says what it means.
    pub fn operand(&mut self, operand: &Operand<'r>) -> Result<Typed> {
        let function = self.compiler.semantics.operands.get(&operand.kind).cloned();
        if function.is_none() && operand.flat.len() == 1 {
            return Ok(self.flat(operand.flat.start));
        }
        if let Some(&(_, known)) = self.meanings.iter().find(|(first, _)| *first == operand.flat.start) {
            return Ok(known);
        }
        let parts: Vec<_> = operand.flat.clone().map(|flat| self.place(Place::Operand(flat as u8))).collect();
        let value = match function {
            Some(function) => self.inline(&function, &parts)?,
            None => self.sum(&parts),
        };
        let variable = self.variable(value.ty, None);
        let start = self.set(variable.id, value.id);
        self.prologue.push(start);
        self.meanings.push((operand.flat.start, variable));
        Ok(variable)
    }

    /// As an address.
    pub fn sum(&mut self, parts: &[Typed]) -> Typed {
        let bits = self.compiler.target.pointer_bits;
        let parts: Vec<_> = parts.iter().map(|part| self.resize(part.id, bits, false)).collect();
        let sum = parts.into_iter().reduce(|sum, part| self.int(Op::Add, sum, part));
        Typed::new(sum.unwrap_or_else(|| self.number(bits, 0)), Type::unsigned(bits))
    }

    pub fn flat(&mut self, flat: usize) -> Typed {
        self.named_parts |= 1 << flat;
        self.place(Place::Operand(flat as u8))
    }

    fn members(&self, flat: u8) -> &[Reg] {
        let class = self.operands.classes[usize::from(flat)].some();
        class.map_or(&[], |class| &self.compiler.target.registers[class].members)
    }

    pub fn place(&mut self, place: Place) -> Typed {
        let target = &self.compiler.target;
        let register = |reg| Type::of_storage(target.register_bits(reg).min(MAX_BITS));
        let ty = match place {
            Place::Operand(flat) | Place::Whole(flat) => {
                self.members(flat).first().map_or(Type::I64, |&it| register(it))
            }
            Place::Register(reg) => register(reg),
            Place::State(index) => Type::of_storage(target.semantics.states[usize::from(index)].bits),
            Place::ThisPc | Place::NextPc => Type::unsigned(target.pointer_bits),
        };
        let is_it = |own| own == place || matches!((own, place), (Place::Whole(a), Place::Operand(b)) if a == b);
        match self.variables.iter().position(|variable| variable.place.is_some_and(is_it)) {
            Some(known) => Typed { id: self.add(Expr::Get(VariableId::new(known)), ty.bits()), ty, is_place: true },
            None => self.variable(ty, Some(place)),
        }
    }

    /// The variable and the flat operand that a value is, if it is a register operand.
    pub fn register_operand(&self, value: Typed) -> Result<(VariableId, u8)> {
        if let Expr::Get(variable) = self.node(value.id).expr
            && let Some(Place::Operand(flat) | Place::Whole(flat)) = self.variables[variable].place
            && !self.members(flat).is_empty()
        {
            return Ok((variable, flat));
        }
        Err(self.error("expected an operand that is a register").note("a function must take it by reference"))
    }

    /// From now on, the operand is the low bits of a wider variable.
    pub fn whole(&mut self, value: Typed) -> Result<Typed> {
        let ((variable, flat), target) = (self.register_operand(value)?, &self.compiler.target);
        let widest = self.members(flat).iter().map(|&reg| target.registers.widest(reg));
        let bits = widest.map(|whole| target.register_bits(whole)).max();
        let bits = bits.unwrap_or(0).clamp(self.variables[variable].bits, MAX_BITS);
        (self.variables[variable].bits, self.variables[variable].place) = (bits, Some(Place::Whole(flat)));
        Ok(Typed { id: self.add(Expr::Get(variable), bits), ty: Type::unsigned(bits), is_place: true })
    }

    /// To assign to a number changes only the variable.
    pub fn note_write(&mut self, variable: VariableId) {
        if self.writes.iter().any(|&(known, _)| known == variable) {
            return;
        }
        let target = &self.compiler.target;
        let name = match self.variables[variable].place {
            Some(Place::Operand(flat) | Place::Whole(flat)) if !self.members(flat).is_empty() => {
                self.operands.named.iter().find(|it| it.flat.contains(&flat.into())).map_or("", |it| it.name)
            }
            Some(Place::Register(reg)) => &target.registers[reg].name,
            Some(Place::State(index)) => &target.semantics.states[usize::from(index)].name,
            Some(Place::NextPc) => "NextPC",
            _ => return,
        };
        self.writes.push((variable, name.to_owned()));
    }

    /// The names that a message may suggest.
    pub fn visible_names(&self) -> Vec<&str> {
        let operands = self.operands.named.iter().filter(|_| self.frame.sees_operands).map(|operand| operand.name);
        let mut globals: Vec<_> = match &self.compiler.semantics.device {
            Some(variables) => variables.iter().map(|&(name, _)| name).collect(),
            None => self.compiler.semantics.globals.keys().copied().collect(),
        };
        globals.sort_unstable();
        self.frame.names.iter().map(|&(name, _)| name).chain(operands).chain(globals).collect()
    }
}

/// The names of the parts of an operand, as its `OperandSemantics` sees them.
pub fn part_names<'r>(compiler: &Compiler<'r>, kind: OperandKind) -> Result<Vec<&'r str>> {
    let Shape::Compound { parts, .. } = &compiler.target.operands[kind].shape else { return Ok(vec!["Value"]) };
    let written = compiler.operands.records[kind].field("MIOperandInfo")?;
    let names = written.dag()?.args().map(|part| part.name).collect::<Option<Vec<_>>>();
    names.filter(|names| names.len() == parts.len()).ok_or_else(|| written.error("give each sub-operand a name"))
}
