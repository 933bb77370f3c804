//! The constraints of inline assembly. Values are brought to the types of their registers here, so that the node
//! needs no legalization.

mod register_stack;
mod template;

use base::{Diagnostic, Result};
use ir::{Asm, Attributes, Call, Inst, Operand, Type};
use ops::{Access, Extension, Flags, Op, Vt};
use target::{Reg, RegClass};

use self::register_stack::StackUse;
use self::template::{Spelling, Template};
use super::Builder;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};
use crate::function::Referent;
use crate::function::assembly::{Assembly, Constraint, Input, Output};

/// The letters that allow memory, a number, and the address of a symbol, on every target.
const MEMORY: [&str; 5] = ["m", "o", "V", "g", "X"];
const NUMBER: [&str; 4] = ["i", "n", "g", "X"];
const SYMBOL: [&str; 4] = ["i", "s", "g", "X"];

/// One entry of the constraint string, without its prefixes.
struct Choices<'a> {
    is_output: bool,
    /// The operand is the address of the value.
    is_indirect: bool,
    is_early: bool,
    /// Letters, `{registers}` and the numbers of outputs.
    codes: Vec<&'a str>,
}

impl<'a> Choices<'a> {
    /// Of several alternatives, the first counts.
    fn parse(text: &'a str) -> Self {
        let mut rest = text.trim_start_matches(['=', '*', '&', '%']);
        let (prefix, mut codes) = (&text[..text.len() - rest.len()], Vec::new());
        while let Some(first) = rest.chars().next().filter(|&first| first != '|') {
            let length = match first {
                '{' => rest.find('}').map(|close| close + 1),
                '0'..='9' => rest.find(|next: char| !next.is_ascii_digit()),
                '^' => Some(3),
                _ => Some(first.len_utf8()),
            };
            let (code, after) = length.and_then(|length| rest.split_at_checked(length)).unwrap_or((rest, ""));
            codes.push(code.trim_start_matches('^'));
            rest = after;
        }
        Self {
            is_output: prefix.contains('='),
            is_indirect: prefix.contains('*'),
            is_early: prefix.contains('&'),
            codes,
        }
    }

    fn allows(&self, letters: &[&str]) -> bool {
        self.codes.iter().any(|code| letters.contains(code))
    }
}

fn register_name(code: &str) -> Option<&str> {
    code.strip_prefix('{')?.strip_suffix('}')
}

/// A register for a value: what may hold it, as which type, and the class that names it in the text.
#[derive(Clone, Copy)]
struct Holder {
    constraint: Constraint,
    vt: Vt,
    view: RegClass,
}

/// What becomes of an output in a register.
struct Product {
    holder: Holder,
    ty: Type,
    /// Where it is stored, if it is not a result.
    address: Option<Value>,
    /// It is a condition, set by this text.
    flag: Option<String>,
    /// An integer that is wider than a register takes several. The text names the first, which has the low bits.
    part: u32,
}

#[derive(Default)]
struct Statement {
    assembly: Assembly,
    values: Values,
    products: Vec<Product>,
    stack: StackUse,
    /// For each `$N`.
    spellings: Vec<Spelling>,
}

impl Statement {
    fn add_input(&mut self, input: Input, value: Value, view: RegClass) {
        let before =
            self.assembly.inputs.iter().map(|input| if matches!(input, Input::Memory(_)) { 2 } else { 1 }).sum();
        self.spellings.push(if let Input::Memory(space) = input {
            Spelling::Memory(before, space)
        } else {
            Spelling::Input(before, view)
        });
        self.assembly.inputs.push(input);
        self.values.push(value);
    }
}

fn mismatch() -> Diagnostic {
    Diagnostic::error("the constraints of this assembly do not match its operands and results")
}

impl Builder<'_, '_> {
    /// Returns the leaves of the result. The labels must become the first edges of the block.
    pub(super) fn assembly(&mut self, inst: Inst, call: &Call<'_>, asm: &Asm<'_>, labels: usize) -> Result<Values> {
        let (body, constraints) = (self.body, String::from_utf8_lossy(&asm.constraints));
        let mut arguments =
            body.arguments(inst, call).iter().copied().zip(body.argument_attributes(call).iter().copied());
        let mut results = self.leaf_types(body.instructions[inst].ty).into_iter().map(|leaf| leaf.0);
        let mut statement = Statement::default();
        for text in constraints.split(',').filter(|_| !constraints.is_empty()) {
            let mut choices = Choices::parse(text);
            // An output that an input is tied to must be in a register.
            let number = statement.spellings.len().to_string();
            if constraints.split(',').any(|other| other.trim_start_matches(['*', '%']) == number) {
                choices.codes.retain(|code| !["m", "o", "V"].contains(code));
                choices.codes.iter_mut().filter(|code| MEMORY.contains(code)).for_each(|code| *code = "r");
            }
            if let Some(name) = text.strip_prefix('~') {
                statement
                    .assembly
                    .clobbers
                    .extend(register_name(name).and_then(|name| self.target.registers.named(name)));
            } else if text.starts_with('!') {
                statement.spellings.push(Spelling::Label(statement.assembly.labels as usize));
                statement.assembly.labels += 1;
            } else if choices.is_output && !choices.is_indirect {
                self.output(&mut statement, &choices, results.next().ok_or_else(mismatch)?, None)?;
            } else {
                self.asm_argument(&mut statement, &choices, arguments.next().ok_or_else(mismatch)?)?;
            }
        }
        if arguments.next().is_some() || results.next().is_some() || statement.assembly.labels as usize > labels {
            return Err(mismatch());
        }
        self.finish_statement(statement, asm)
    }

    fn asm_argument(
        &mut self,
        statement: &mut Statement,
        choices: &Choices<'_>,
        (operand, attributes): (Operand, Attributes),
    ) -> Result<()> {
        if operand.ty.is_compound() || (choices.is_indirect && !operand.ty.is_scalar_pointer()) {
            return Err(mismatch());
        }
        let mut value = self.value(operand)?;
        if choices.is_indirect {
            let has_prefix = !self.address_space(operand.ty)?.asm_prefix.is_empty();
            if choices.allows(&MEMORY) {
                let address = if has_prefix { self.offset_in_space(operand)? } else { self.pointer(operand)? };
                statement.add_input(Input::Memory(operand.ty.address_space()), address, RegClass::NONE);
                return Ok(());
            }
            value = self.pointer(operand)?;
            let bits = (self.scope.size(attributes.pointee) * 8).clamp(8, 1024) as u32;
            let ty = if attributes.pointee.is_primitive() { attributes.pointee } else { Type::int(bits) };
            if choices.is_output {
                return self.output(statement, choices, ty, Some(value));
            }
            value = self.dag.load(self.vt(ty), value, Access::new(self.vt(ty), 1));
        }
        self.input(statement, choices, value)
    }

    fn output(
        &mut self,
        statement: &mut Statement,
        choices: &Choices<'_>,
        ty: Type,
        address: Option<Value>,
    ) -> Result<()> {
        let name = choices.codes.first().and_then(|code| register_name(code));
        if let Some(depth) = name.and_then(|name| self.stack_depth(name)).filter(|_| address.is_none()) {
            let earlier =
                statement.products.iter().filter(|product| product.address.is_none() && product.part == 0).count();
            statement.stack.outputs.push((depth, earlier + statement.stack.outputs.len(), self.vt(ty)));
            statement.spellings.push(Spelling::Stacked(depth));
            return Ok(());
        }
        let flag =
            self.target.inline_asm.flag_outputs.iter().find(|flag| Some(&*flag.0) == name).map(|flag| flag.1.clone());
        let codes = if flag.is_some() { &["r"] } else { &choices.codes[..] };
        let (holder, parts) = self.holders(codes, self.vt(ty), address.is_none())?;
        statement.spellings.push(Spelling::Output(statement.products.len(), holder.view));
        for part in 0..parts {
            statement.assembly.outputs.push(Output { constraint: holder.constraint, is_early: choices.is_early });
            statement.products.push(Product { holder, ty, address, flag: flag.clone(), part });
        }
        Ok(())
    }

    fn input(&mut self, statement: &mut Statement, choices: &Choices<'_>, value: Value) -> Result<()> {
        let vt = self.dag.vt(value);
        if let Some(constant) = self.immediate(choices, value) {
            statement.spellings.push(Spelling::Constant(constant));
            return Ok(());
        }
        if let Some(number) = choices.codes.iter().find_map(|code| code.parse::<usize>().ok()) {
            return self.tied_input(statement, number, value);
        }
        if let Some(depth) = choices.codes.iter().find_map(|code| self.stack_depth(register_name(code)?)) {
            statement.stack.inputs.push((depth, value, false));
            statement.spellings.push(Spelling::Stacked(depth));
            return Ok(());
        }
        match self.holders(&choices.codes, vt, !choices.allows(&MEMORY)) {
            Ok((holder, parts)) => {
                let inputs = (0..parts).map(|_| Input::Register(holder.constraint));
                self.add_parts(statement, inputs, value, holder);
            }
            Err(_) if choices.allows(&MEMORY) => {
                let size = u64::from(vt.bytes().next_power_of_two());
                let slot = self.dag.info.local_object(size, size);
                let slot = self.dag.frame_address(slot);
                self.dag.store(value, slot, Access::new(vt, size));
                statement.add_input(Input::Memory(0), slot, RegClass::NONE);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// One input for each register that the value takes, from its low bits up.
    fn add_parts(
        &mut self,
        statement: &mut Statement,
        inputs: impl Iterator<Item = Input>,
        value: Value,
        holder: Holder,
    ) {
        let spellings = statement.spellings.len() + 1;
        for (part, input) in (0..).zip(inputs) {
            let below = part * holder.vt.bits();
            let bits = if part == 0 { value } else { self.as_integer(value) };
            let bits = if below == 0 || below >= self.dag.vt(bits).bits() {
                bits
            } else {
                self.dag.with(Op::Srl, bits, below.into())
            };
            statement.add_input(input, self.reinterpret(bits, holder.vt), holder.view);
        }
        statement.spellings.truncate(spellings);
    }

    /// An input that is where operand `number` will be.
    fn tied_input(&mut self, statement: &mut Statement, number: usize, value: Value) -> Result<()> {
        let spelling = *statement.spellings.get(number).ok_or_else(mismatch)?;
        match spelling {
            Spelling::Output(output, view) if !statement.assembly.inputs.contains(&Input::Tied(output)) => {
                let parts = 1 + statement.products[output + 1..].iter().take_while(|it| it.part > 0).count();
                let holder = Holder { view, ..statement.products[output].holder };
                self.add_parts(statement, (output..output + parts).map(Input::Tied), value, holder);
                return Ok(());
            }
            Spelling::Stacked(depth) => statement.stack.inputs.push((depth, value, true)),
            _ => {
                return Err(Diagnostic::error(
                    "an input can only be tied to an output in a register, and only one to each",
                ));
            }
        }
        statement.spellings.push(spelling);
        Ok(())
    }

    fn immediate(&self, choices: &Choices<'_>, value: Value) -> Option<mc::Value> {
        let node = &self.dag[value];
        if node.op == Op::GlobalAddress && choices.allows(&SYMBOL) {
            let Referent::Symbol(symbol) = self.dag.info.addresses[node.address()].referent else {
                return None;
            };
            return (!self.dag.info.is_pic || choices.codes.len() == 1)
                .then(|| mc::Value::from(symbol).plus(node.number()));
        }
        let (signed, unsigned) = (self.dag.signed(value).filter(|_| !node.vt.is_vector())?, self.dag.unsigned(value));
        let ranges = self.target.inline_asm.immediates.iter().filter(|range| choices.codes.contains(&&*range.letter));
        let mut numbers = ranges.flat_map(|range| {
            [signed, unsigned.map_or(signed, |it| it as i64)]
                .into_iter()
                .filter(|it| (range.min..=range.max).contains(it))
        });
        let is_any = choices.allows(&NUMBER) && (choices.codes.len() == 1 || i32::try_from(signed).is_ok());
        numbers.next().or(is_any.then_some(if node.vt == Vt::I1 { -signed } else { signed })).map(mc::Value::constant)
    }

    /// The classes that a code allows, each with the one register that it names there, if it names one.
    fn candidates(&self, code: &str) -> Vec<Constraint> {
        let (registers, listed) = (&self.target.registers, &self.target.inline_asm.registers);
        let any = |class| Constraint { class, fixed: Reg::NONE };
        let code = if matches!(code, "g" | "X" | "p") { "r" } else { code };
        if let Some(reg) = register_name(code).and_then(|name| registers.named(name)) {
            registers
                .classes
                .ids()
                .filter_map(|class| Some(Constraint { class, fixed: registers.view(reg, class)? }))
                .collect()
        } else if let Some((_, classes)) = listed.iter().find(|entry| entry.0 == code) {
            classes.iter().copied().map(any).collect()
        } else {
            let holds_integers =
                |&class: &RegClass| code == "r" && registers[class].types.iter().any(|vt| vt.is_scalar_int());
            registers.classes.ids().filter(holds_integers).map(any).collect()
        }
    }

    /// The register for a value, and how many it takes.
    fn holders(&self, codes: &[&str], vt: Vt, may_split: bool) -> Result<(Holder, u32)> {
        const MOST_PARTS: u32 = 4;
        self.holder(codes, vt).map(|holder| (holder, 1)).or_else(|error| {
            let parts = vt.bits().div_ceil(self.dag.pointer.bits());
            let splits = may_split && codes.contains(&"r") && !vt.is_vector() && parts <= MOST_PARTS;
            if splits { Ok((self.holder(&["r"], self.dag.pointer)?, parts)) } else { Err(error) }
        })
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

    fn holder(&self, codes: &[&str], vt: Vt) -> Result<Holder> {
        let registers = &self.target.registers;
        let found = codes.iter().find_map(|code| {
            let mut fitting = self.candidates(code);
            fitting.retain(|candidate| registers[candidate.class].spill_size >= vt.bytes());
            fitting.sort_by_key(|candidate| registers[candidate.class].spill_size);
            let constraint = *fitting.iter().find(|candidate| !registers[candidate.class].types.is_empty())?;
            let types = &registers[constraint.class].types;
            Some(Holder { constraint, vt: if types.contains(&vt) { vt } else { types[0] }, view: fitting[0].class })
        });
        found
            .ok_or_else(|| Diagnostic::error(format!("the constraint `{}` has no place for this {vt}", codes.concat())))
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
        if self.dag.vt(value).total_bits() == to.total_bits() {
            return self.dag.bitcast(value, to);
        }
        let bits = self.as_integer(value);
        let resized = self.dag.resize(bits, Vt::int(to.total_bits()), Extension::Any);
        self.dag.bitcast(resized, to)
    }

    fn finish_statement(&mut self, statement: Statement, asm: &Asm<'_>) -> Result<Values> {
        let Statement { mut assembly, values, products, mut stack, spellings } = statement;
        let is_intel = asm.intel_syntax && self.target.inline_asm.intel.is_some();
        let unique = format!("{}_{}", self.body.function.0, self.dag.info.assembly.len());
        let mut template = Template { target: self.target, assembly: &mut assembly, unique: &unique, is_intel };
        template.append(&String::from_utf8_lossy(&asm.template), &spellings, is_intel)?;
        for (position, product) in products.iter().enumerate() {
            if let Some(flag) = &product.flag {
                template.append(&format!("\n{flag}"), &[Spelling::Output(position, product.holder.view)], false)?;
            }
        }
        self.push_inputs(&mut stack)?;
        let node = self.dag.node(
            Op::InlineAsm,
            Vt::NONE,
            &values,
            Payload::assembly(self.dag.info.assembly.len() as u32),
            Flags::NONE,
        );
        let held: Values = products
            .iter()
            .enumerate()
            .map(|(position, it)| self.dag.result(node, position, self.written(it.holder)))
            .collect();
        let mut leaves = Values::new();
        for (product, held) in products.iter().zip(held) {
            let (vt, held) =
                (self.vt(product.ty), if product.flag.is_some() { self.dag.with(Op::And, held, 1) } else { held });
            let value = match leaves.last().copied().filter(|_| product.part > 0) {
                Some(whole) => {
                    leaves.pop();
                    self.with_part(whole, held, product.part * product.holder.vt.bits())
                }
                None => self.reinterpret(held, vt),
            };
            match product.address {
                Some(address) => drop(self.dag.store(value, address, Access::new(vt, 1))),
                None => leaves.push(value),
            }
        }
        self.pop_outputs(&stack, &assembly.clobbers, &mut leaves)?;
        self.dag.info.assembly.push(assembly);
        Ok(leaves)
    }
}
