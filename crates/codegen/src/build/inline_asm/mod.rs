//! The constraints of inline assembly. Values are brought to the types of their registers here, so that the node
//! needs no legalization.

mod branches;
mod choices;
mod memory;
mod places;
mod register_stack;
mod template;

use base::{Diagnostic, Result};
use ir::{Asm, Attributes, Call, Inst, Operand, Type};
use ops::{Access, Extension, Flags, Op, Vt};
use smallvec::SmallVec;
use target::Reg;

use self::choices::{Choices, MEMORY, register_name};
use self::places::{Holder, Place};
use self::register_stack::StackUse;
use self::template::{Reference, Spelling, Template};
use super::Builder;
use crate::dag::{Emit, Payload, Value, Values};
use crate::function::assembly::{Assembly, Input, Output};

/// What a constraint is for.
#[derive(Clone, Copy)]
enum Subject {
    Result(Vt),
    Value(Value),
    /// `address` counts from the start of its address space, and `pointer` does not.
    Pointee {
        address: Value,
        pointer: Operand,
        vt: Vt,
    },
    Label,
}

/// An operand that the text can refer to.
struct Entry<'a> {
    choices: Choices<'a>,
    subject: Subject,
}

/// Where the assembly leaves an output.
enum Product {
    /// Each with the number of its output. A flag has only its lowest bit.
    Registers {
        parts: SmallVec<[(Holder, usize); 1]>,
        is_flag: bool,
    },
    Stacked(usize),
    Slot(Value, Access),
}

#[derive(Default)]
struct Statement {
    assembly: Assembly,
    values: Values,
    is_intel: bool,
    /// By the number of their operand.
    products: Vec<(usize, Product)>,
    /// The operands that an input is tied to.
    tied: Vec<usize>,
    stack: StackUse,
}

/// What a statement leaves behind, before it is stored or made into results.
pub(super) struct Outputs {
    products: Vec<(Subject, Product)>,
    /// For each output in a register.
    held: Values,
    /// How many values are on the stack of registers.
    stacked: usize,
}

impl Statement {
    /// The position of an input among the machine operands of all inputs.
    fn position(&self, input: usize) -> usize {
        self.assembly.inputs[..input].iter().map(Input::operand_count).sum()
    }

    fn add_input(&mut self, input: Input, value: Value) -> usize {
        self.assembly.inputs.push(input);
        self.values.push(value);
        self.position(self.values.len() - 1)
    }

    fn fixed_register(&self, input: Input) -> Reg {
        match input {
            Input::Register(constraint) => constraint.fixed,
            Input::Tied(output) => self.assembly.outputs[output].constraint.fixed,
            Input::Memory { .. } => Reg::NONE,
        }
    }
}

fn mismatch() -> Diagnostic {
    Diagnostic::error("the constraints of this assembly do not match its operands and results")
}

impl Builder<'_, '_> {
    /// Returns the leaves of the result.
    pub(super) fn assembly(&mut self, inst: Inst, call: &Call<'_>, asm: &Asm<'_>) -> Result<Values> {
        let outputs = self.begin_assembly(inst, call, asm, 0)?;
        self.assembly_results(&outputs)
    }

    /// Makes the nodes up to the assembly's own. The labels must become the first edges of the block.
    pub(super) fn begin_assembly(
        &mut self,
        inst: Inst,
        call: &Call<'_>,
        asm: &Asm<'_>,
        labels: usize,
    ) -> Result<Outputs> {
        let constraints = String::from_utf8_lossy(&asm.constraints);
        let texts = constraints.split(',').filter(|_| !constraints.is_empty());
        let (clobbers, texts): (Vec<_>, Vec<_>) = texts.partition(|text| text.starts_with('~'));
        let clobbers = clobbers.iter().filter_map(|text| self.target.registers.named(register_name(&text[1..])?));
        let assembly = Assembly { clobbers: clobbers.collect(), may_unwind: asm.may_unwind, ..Assembly::default() };
        let is_intel = asm.intel_syntax && self.target.inline_asm.intel.is_some();
        let mut statement = Statement { assembly, is_intel, ..Statement::default() };

        let subjects = self.subjects(inst, call, &texts)?;
        let (entries, mut places) = self.alternative(&texts, &subjects, &statement.assembly.clobbers)?;
        statement.stack = StackUse::new(&entries, &mut places);
        let mut references = Vec::new();
        for (entry, place) in entries.iter().zip(&places) {
            let spelling = self.asm_operand(&mut statement, entry, place, &references)?;
            references.push(Reference { spelling, bytes: self.type_of(&entry.subject).min_bytes() });
        }
        if statement.assembly.labels as usize > labels {
            return Err(mismatch());
        }

        let unique = format!("{}_{}", self.body.function.0, self.dag.info.assembly.len());
        let mut template =
            Template { target: self.target, assembly: &mut statement.assembly, unique: &unique, is_intel };
        let flags = places.iter().zip(&references).filter_map(|(place, &reference)| match place {
            Place::Flag(_, text) => Some((text.as_str(), reference)),
            _ => None,
        });
        template.write(&String::from_utf8_lossy(&asm.template), &references, &flags.collect::<Vec<_>>())?;
        self.finish_statement(statement, &subjects)
    }

    fn subjects(&mut self, inst: Inst, call: &Call<'_>, texts: &[&str]) -> Result<Vec<Subject>> {
        let body = self.body;
        let mut arguments =
            body.arguments(inst, call).iter().copied().zip(body.argument_attributes(call).iter().copied());
        let mut results = self.leaf_types(body.instructions[inst].ty).into_iter().map(|leaf| leaf.0);
        let subject = |text: &&str| match Choices::parse(text, 0) {
            _ if text.starts_with('!') => Ok(Subject::Label),
            Choices { is_output: true, is_indirect: false, .. } => {
                Ok(Subject::Result(self.vt(results.next().ok_or_else(mismatch)?)))
            }
            choices => self.asm_argument(&choices, arguments.next().ok_or_else(mismatch)?),
        };
        let subjects = texts.iter().map(subject).collect::<Result<_>>()?;
        if arguments.next().is_some() || results.next().is_some() { Err(mismatch()) } else { Ok(subjects) }
    }

    fn asm_argument(&mut self, choices: &Choices<'_>, (pointer, attributes): (Operand, Attributes)) -> Result<Subject> {
        if pointer.ty.is_compound() || (choices.is_indirect && !pointer.ty.is_scalar_pointer()) {
            return Err(mismatch());
        }
        if !choices.is_indirect {
            return self.value(pointer).map(Subject::Value);
        }
        let has_prefix = !self.address_space(pointer.ty)?.asm_prefix.is_empty();
        let address = if has_prefix { self.offset_in_space(pointer)? } else { self.pointer(pointer)? };
        let bits = self.scope.min_size(attributes.pointee).saturating_mul(8).clamp(8, 1024) as u32;
        let ty = if attributes.pointee.is_primitive() { attributes.pointee } else { Type::int(bits) };
        Ok(Subject::Pointee { address, pointer, vt: self.vt(ty) })
    }

    fn type_of(&self, subject: &Subject) -> Vt {
        match *subject {
            Subject::Result(vt) | Subject::Pointee { vt, .. } => vt,
            Subject::Value(value) => self.dag.vt(value),
            Subject::Label => self.dag.pointer,
        }
    }

    /// The first alternative that has a place for every operand.
    fn alternative<'t>(
        &self,
        texts: &[&'t str],
        subjects: &[Subject],
        clobbers: &[Reg],
    ) -> Result<(Vec<Entry<'t>>, Vec<Place>)> {
        let attempt = |alternative| {
            let entry = |(text, &subject): (&&'t str, _)| Entry { choices: Choices::parse(text, alternative), subject };
            let entries: Vec<_> = texts.iter().zip(subjects).map(entry).collect();
            self.places(&entries, clobbers).map(|places| (entries, places))
        };
        let count = texts.iter().map(|text| text.split('|').count()).max().unwrap_or(1);
        attempt(0).or_else(|error| (1..count).find_map(|later| attempt(later).ok()).ok_or(error))
    }

    /// Makes the inputs and outputs of one operand. `earlier` has those before it.
    fn asm_operand(
        &mut self,
        statement: &mut Statement,
        entry: &Entry<'_>,
        place: &Place,
        earlier: &[Reference],
    ) -> Result<Spelling> {
        let (number, is_output) = (earlier.len(), entry.choices.is_output);
        let takes_scalable = matches!(
            (place, entry.subject),
            (Place::Registers(_) | Place::Tied(_), _) | (Place::Memory { .. }, Subject::Pointee { .. })
        );
        if self.type_of(&entry.subject).is_scalable() && !takes_scalable {
            return super::unsupported("this constraint for a scalable vector");
        }
        Ok(match (place, entry.subject) {
            (Place::Label, _) => {
                statement.assembly.labels += 1;
                Spelling::Label(statement.assembly.labels as usize - 1)
            }
            (&Place::Constant(value), _) => Spelling::Constant(value),
            (&Place::Memory { has_offset }, Subject::Pointee { address, pointer, .. }) => {
                self.memory_operand(statement, address, pointer.ty.address_space(), has_offset)
            }
            (Place::Memory { .. }, Subject::Value(address)) => match self.dag.signed(address) {
                Some(number) => Spelling::AtNumber(number),
                None => {
                    let address = self.reinterpret(address, self.dag.pointer);
                    self.memory_operand(statement, address, 0, true)
                }
            },
            (Place::Registers(holders) | Place::Flag(holders, _), _) if is_output => {
                let parts: SmallVec<_> =
                    holders.iter().map(|&it| (it, self.add_output(statement, it, entry.choices.is_early))).collect();
                let (first, output) = parts[0];
                statement
                    .products
                    .push((number, Product::Registers { parts, is_flag: matches!(place, Place::Flag(..)) }));
                first.upper.map_or(Spelling::Output(output, first.view), |(part, _)| Spelling::Named(part))
            }
            (Place::Registers(holders), _) => {
                let value = self.given(entry)?;
                let position =
                    self.add_parts(statement, holders.iter().map(|&it| (it, Input::Register(it.constraint))), value);
                holders[0].upper.map_or(Spelling::Input(position, holders[0].view), |(part, _)| Spelling::Named(part))
            }
            (&Place::Stacked(Some(depth)), _) => {
                if is_output {
                    statement.stack.outputs.push((depth, self.type_of(&entry.subject)));
                    statement.products.push((number, Product::Stacked(depth)));
                } else {
                    let value = self.given(entry)?;
                    statement.stack.push(depth, value, false);
                }
                Spelling::Named(*self.target.inline_asm.register_stack.get(depth).ok_or_else(mismatch)?)
            }
            (Place::Slot, _) => {
                let (slot, access) = self.asm_slot(self.type_of(&entry.subject));
                if is_output {
                    statement.products.push((number, Product::Slot(slot, access)));
                } else {
                    let value = self.given(entry)?;
                    self.dag.store(value, slot, access);
                }
                self.memory_operand(statement, slot, 0, entry.choices.allows(&MEMORY))
            }
            (&Place::Tied(output), _) => {
                let value = self.given(entry)?;
                self.tied_input(statement, output, value)?;
                earlier[output].spelling
            }
            _ => return Err(mismatch()),
        })
    }

    /// The value of an input.
    fn given(&mut self, entry: &Entry<'_>) -> Result<Value> {
        match entry.subject {
            Subject::Value(value) => Ok(value),
            Subject::Pointee { pointer, vt, .. } => {
                let address = self.pointer(pointer)?;
                Ok(self.dag.load(vt, address, Access::new(vt, 1)))
            }
            _ => Err(mismatch()),
        }
    }

    /// Two parts of one register are one output.
    fn add_output(&self, statement: &mut Statement, Holder { constraint, .. }: Holder, is_early: bool) -> usize {
        let outputs = &mut statement.assembly.outputs;
        let shared = outputs.iter().position(|it| it.constraint == constraint && constraint.fixed != Reg::NONE);
        let output = shared.unwrap_or_else(|| {
            outputs.push(Output { constraint, is_early });
            outputs.len() - 1
        });
        outputs[output].is_early |= is_early;
        output
    }

    /// An input that is where operand `number` will be.
    fn tied_input(&mut self, statement: &mut Statement, number: usize, value: Value) -> Result<()> {
        let untied = || Diagnostic::error("an input can only be tied to an earlier output, and only one to each");
        if statement.tied.contains(&number) {
            return Err(untied());
        }
        statement.tied.push(number);
        match &statement.products.iter().find(|product| product.0 == number).ok_or_else(untied)?.1 {
            Product::Registers { parts, .. } => {
                let parts = parts.clone().into_iter().map(|(holder, output)| (holder, Input::Tied(output)));
                self.add_parts(statement, parts, value);
            }
            &Product::Stacked(depth) => statement.stack.push(depth, value, true),
            &Product::Slot(slot, access) => {
                let value = self.reinterpret(value, access.memory);
                self.dag.store(value, slot, access);
            }
        }
        Ok(())
    }

    /// One input for each register that the value takes, from its low bits up. Returns the position of the first.
    fn add_parts(
        &mut self,
        statement: &mut Statement,
        parts: impl Iterator<Item = (Holder, Input)>,
        value: Value,
    ) -> usize {
        let mut first = None;
        for (part, (holder, input)) in (0..).zip(parts) {
            let below = part * holder.vt.bits();
            let bits = if part == 0 { value } else { self.as_integer(value) };
            let is_low = below == 0 || below >= self.dag.vt(bits).bits();
            let bits = if is_low { bits } else { self.dag.with(Op::Srl, bits, below.into()) };
            let position = self.add_in_register(statement, holder, input, bits);
            first.get_or_insert(position);
        }
        first.unwrap_or_default()
    }

    /// Two parts of one register are one input.
    fn add_in_register(&mut self, statement: &mut Statement, holder: Holder, input: Input, value: Value) -> usize {
        let (mut held, shift) = (self.reinterpret(value, holder.vt), holder.upper.map_or(0, |upper| upper.1));
        if shift > 0 {
            held = self.dag.with(Op::Shl, held, shift.into());
        }
        let (fixed, width) = (holder.constraint.fixed, self.dag.vt(value).at_scale(1).total_bits());
        let is_part = fixed != Reg::NONE && holder.vt.is_scalar_int() && width < holder.vt.bits().min(64);
        let shared =
            statement.assembly.inputs.iter().position(|&other| is_part && statement.fixed_register(other) == fixed);
        let Some(shared) = shared else { return statement.add_input(input, held) };
        let mask = ((1i64 << width) - 1) << shift;
        let (others, own) =
            (self.dag.with(Op::And, statement.values[shared], !mask), self.dag.with(Op::And, held, mask));
        statement.values[shared] = self.dag.binary(Op::Or, others, own);
        statement.position(shared)
    }

    /// `whole`, with the bits of `part` in place of all from `below` up.
    fn with_part(&mut self, whole: Value, part: Value, below: u32) -> Value {
        let (vt, bits) = (self.dag.vt(whole), self.as_integer(whole));
        let low = self.dag.resize(bits, Vt::int(below), Extension::Any);
        let (low, high) =
            (self.dag.resize(low, vt.as_int(), Extension::Zero), self.dag.resize(part, vt.as_int(), Extension::Any));
        let high = self.dag.with(Op::Shl, high, below.into());
        let joined = self.dag.binary(Op::Or, low, high);
        self.dag.bitcast(joined, vt)
    }

    /// The type of what assembly leaves in a register. A description may keep a narrower integer extended there, and
    /// the assembly knows nothing of that.
    fn written(&self, holder: Holder) -> Vt {
        let types = self.target.registers[holder.constraint.class].types.iter().copied();
        let integers = types.filter(|vt| vt.is_scalar_int() && holder.vt.is_scalar_int());
        integers.max_by_key(|vt| vt.bits()).unwrap_or(holder.vt)
    }

    /// The low bits of a value as another type.
    fn reinterpret(&mut self, value: Value, to: Vt) -> Value {
        if self.dag.vt(value) == to {
            return value;
        }
        if self.dag.vt(value).has_size_of(to) {
            return self.dag.bitcast(value, to);
        }
        let bits = self.as_integer(value);
        let resized = self.dag.resize(bits, Vt::int(to.total_bits()), Extension::Any);
        self.dag.bitcast(resized, to)
    }

    /// The value that some outputs hold, from its low bits up.
    fn gathered(&mut self, parts: &[(Holder, usize)], held: &[Value], vt: Vt) -> Value {
        let (first, output) = parts[0];
        let low = first.upper.map_or(held[output], |(_, shift)| self.dag.with(Op::Srl, held[output], shift.into()));
        let low = self.reinterpret(low, vt);
        let upper = (1..).zip(&parts[1..]);
        upper.fold(low, |whole, (part, &(holder, output))| self.with_part(whole, held[output], part * holder.vt.bits()))
    }

    fn finish_statement(&mut self, statement: Statement, subjects: &[Subject]) -> Result<Outputs> {
        let Statement { assembly, values, products, mut stack, .. } = statement;
        self.push_inputs(&mut stack)?;
        let payload = Payload::assembly(self.dag.info.assembly.len() as u32);
        let (node, mut held) = (self.dag.node(Op::InlineAsm, Vt::NONE, &values, payload, Flags::NONE), Values::new());
        for (_, product) in &products {
            let Product::Registers { parts, .. } = product else { continue };
            for &(holder, output) in parts {
                if output == held.len() {
                    held.push(self.dag.result(node, output, self.written(holder)));
                }
            }
        }
        let stacked = stack.height_after(&self.target.inline_asm.register_stack, &assembly.clobbers);
        self.dag.info.assembly.push(assembly);
        Ok(Outputs {
            products: products.into_iter().map(|(number, it)| (subjects[number], it)).collect(),
            held,
            stacked,
        })
    }

    /// Whether each result is exactly what a register holds.
    fn are_results_ready(&self, outputs: &Outputs) -> bool {
        outputs.products.iter().all(|product| match product {
            (Subject::Result(vt), Product::Registers { parts, is_flag: false }) => {
                matches!(parts[..], [(Holder { upper: None, .. }, output)] if self.dag.vt(outputs.held[output]) == *vt)
            }
            (subject, _) => !matches!(subject, Subject::Result(_)),
        })
    }

    /// Stores the indirect outputs, and returns the leaves of the result.
    pub(super) fn assembly_results(&mut self, Outputs { products, held, stacked }: &Outputs) -> Result<Values> {
        let (popped, mut leaves) = (self.pop_values(*stacked)?, Values::new());
        for &(subject, ref product) in products {
            let vt = self.type_of(&subject);
            let value = match *product {
                Product::Registers { ref parts, is_flag: false } => self.gathered(parts, held, vt),
                Product::Registers { ref parts, is_flag: true } => {
                    let bit = self.dag.with(Op::And, held[parts[0].1], 1);
                    self.reinterpret(bit, vt)
                }
                Product::Stacked(depth) => self.convert(popped[depth], vt),
                Product::Slot(slot, access) => self.dag.load(vt, slot, access),
            };
            if let Subject::Pointee { pointer, .. } = subject {
                let address = self.pointer(pointer)?;
                self.dag.store(value, address, Access::new(vt, 1));
            } else {
                leaves.push(value);
            }
        }
        Ok(leaves)
    }
}
