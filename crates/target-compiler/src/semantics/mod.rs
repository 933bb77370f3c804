//! Compiles `Semantics` to the typed form of [`target::semantics`].
//!
//! The text is [parsed](parser), and then typed and folded by one walk that [builds](builder) the nodes. What has no
//! text is [read off a pattern](implied) once those are compiled.

mod builder;
mod calls;
mod expression;
pub(crate) mod implied;
mod memory;
mod parser;
mod places;
mod statement;
mod syntax;
mod types;

use std::rc::Rc;

use base::{Idx, Result};
use rustc_hash::FxHashMap;
use tablegen::{Record, Value};
use target::semantics::{BehaviourId, Event, Expr, MAX_BITS, Node, NodeId, Place, Provenance, State};
use target::{Opcode, OperandKind};

use self::builder::Builder;
use self::parser::Parser;
use self::places::{Global, Operands};
use self::statement::Defined;
use self::syntax::{Declared, Function, TypeName};
use self::types::Type;
use crate::hooks::Parsed;
use crate::{Compiler, bounded};

/// What all the behaviours of a description share.
#[derive(Default)]
pub(crate) struct Shared<'r> {
    globals: FxHashMap<&'r str, Global>,
    /// While the hooks of a device are compiled, its variables with their states. They take the place of the CPU's.
    pub device: Option<Vec<(&'r str, u16)>>,
    functions: FxHashMap<&'r str, Rc<Defined<'r>>>,
    operands: FxHashMap<OperandKind, Rc<Defined<'r>>>,
    known_nodes: FxHashMap<Node, NodeId>,
    known_behaviours: FxHashMap<(&'r str, Operands<'r>), BehaviourId>,
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let records = compiler.records;
    let counters = [("ThisPC", Place::ThisPc), ("NextPC", Place::NextPc)];
    compiler.semantics.globals.extend(counters.map(|(name, place)| (name, Global::Place(place))));
    records.derived_from("State").try_for_each(|record| state(compiler, record))?;
    records.derived_from("RegisterBits").try_for_each(|record| register_bits(compiler, record))?;
    records.derived_from("SemanticFunctions").try_for_each(|record| functions(compiler, record))?;
    records.derived_from("OperandSemantics").try_for_each(|record| operand(compiler, record))?;
    let mut texts = compiler.opcodes.records.iter().map(|it| it.field("Semantics")).collect::<Result<Vec<_>>>()?;
    for record in records.derived_from("InstructionSemantics") {
        for opcode in compiler.opcodes.list(record.field("Instructions")?)? {
            let earlier = std::mem::replace(&mut texts[opcode.index()], record.field("Code")?);
            if !earlier.str()?.is_empty() {
                let error = record.error(format!("`{}` has `Semantics` already", compiler.target.opcode_name(opcode)));
                return Err(error.note_at(earlier.location(), "they are here"));
            }
        }
    }
    for (index, code) in texts.into_iter().enumerate() {
        let is_stated = !code.str()?.is_empty();
        let behaviour = if is_stated { compiler.behaviour(code, Opcode::new(index))? } else { BehaviourId::NONE };
        compiler.target.semantics.instructions.push(behaviour);
    }
    Ok(())
}

fn state<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<()> {
    let held_by = record.field("HeldBy")?.if_set().map(|reg| compiler.regs.get(reg)).transpose()?.unwrap_or_default();
    let bits = bounded(record.field("Width")?, 1, MAX_BITS)?;
    let index = compiler.add_state(record, State { name: record.name().into(), bits, held_by })?;
    compiler.semantics.globals.insert(record.name(), Global::Place(Place::State(index)));
    Ok(())
}

fn register_bits<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<()> {
    let reg = compiler.regs.get(record.field("Whole")?)?;
    let room = compiler.target.register_bits(reg).min(MAX_BITS);
    let offset = bounded(record.field("Offset")?, 0, room - 1)?;
    let bits = bounded(record.field("Width")?, 1, room - offset)?;
    compiler.semantics.globals.insert(record.name(), Global::Bits(reg, offset, bits));
    Ok(())
}

fn functions<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<()> {
    let code = record.field("Code")?;
    for function in compiler.parse(code, &|_| false, |parser| parser.functions())? {
        let (name, at) = (function.name, function.at.clone());
        if let Some(other) = compiler.semantics.functions.insert(name, Rc::new(Defined { function, code })) {
            let error = code.text_error(at, format!("there is already a function `{name}`"));
            return Err(error.note_at(other.code.location(), "it is among these"));
        }
    }
    Ok(())
}

/// An `OperandSemantics` is a function that takes the sub-operands by reference.
fn operand<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<()> {
    let (kind, code) = (compiler.operands.get(record.field("Kind")?)?, record.field("Code")?);
    let names = places::part_names(compiler, kind)?;
    let body = compiler.parse(code, &|name| names.contains(&name), |parser| parser.statements(&[]))?;
    if !body.returns() {
        return Err(code.error("this must `return` the operand's value"));
    }
    let parameter = |name| (Declared { ty: TypeName::Auto, is_const: false, is_reference: true }, name);
    let (name, parameters) = (compiler.operands.records[kind].name(), names.into_iter().map(parameter).collect());
    let function = Function { name, at: 0..0, result: TypeName::Auto, parameters, body };
    match compiler.semantics.operands.insert(kind, Rc::new(Defined { function, code })) {
        Some(other) => Err(record
            .error(format!("`{name}` has its semantics already"))
            .note_at(other.code.location(), "they are here")),
        None => Ok(()),
    }
}

impl<'r> Compiler<'r> {
    fn parse<T>(
        &self,
        code: Value<'r>,
        is_operand: &dyn Fn(&str) -> bool,
        read: impl FnOnce(&mut Parser<'r, '_>) -> Parsed<T>,
    ) -> Result<T> {
        let is_given = |name: &str| is_operand(name) || self.global(name).is_some();
        read(&mut Parser::new(code.str()?, &is_given)).map_err(|mistake| mistake.locate(code))
    }

    pub(crate) fn add_state(&mut self, record: Record<'r>, state: State) -> Result<u16> {
        let states = &mut self.target.semantics.states;
        states.push(state);
        u16::try_from(states.len() - 1).map_err(|_| record.error("a description has too many states"))
    }

    /// Compiles a hook of the board that is given these numbers, unless it is empty.
    pub(crate) fn procedure(&mut self, code: Value<'r>, numbers: &[&'r str]) -> Result<BehaviourId> {
        self.hook_with(code, Operands::numbers(numbers), false)
    }

    /// The same for one that returns a number.
    pub(crate) fn question(&mut self, code: Value<'r>) -> Result<BehaviourId> {
        self.hook_with(code, Operands::default(), true)
    }

    /// The same for one that is given the operands of an instruction.
    pub(crate) fn question_about(&mut self, code: Value<'r>, opcode: Opcode) -> Result<BehaviourId> {
        self.hook_with(code, Operands::of(self, opcode), true)
    }

    fn hook_with(&mut self, code: Value<'r>, operands: Operands<'r>, answers: bool) -> Result<BehaviourId> {
        if code.str()?.is_empty() {
            return Ok(BehaviourId::NONE);
        }
        let body = self.parse(code, &|name| operands.has(name), |parser| parser.statements(&[]))?;
        if answers && !body.returns() {
            return Err(code.error("this hook must end in a `return` of a number"));
        }
        let mut builder = Builder::new(self, operands, code);
        builder.frame.result_type = Some(if answers { Type::I64 } else { Type::Void });
        let mut body = builder.statement(&body)?;
        if let Some(result) = builder.frame.result {
            let all = vec![builder.add(Expr::Block(body), 0), builder.add(Expr::Signal(Event::Answer, result.id), 0)];
            body = builder.sequence(all);
        }
        Ok(builder.finish(body, Provenance::Stated))
    }

    fn behaviour(&mut self, code: Value<'r>, opcode: Opcode) -> Result<BehaviourId> {
        let key = (code.str()?, Operands::of(self, opcode));
        if let Some(&known) = self.semantics.known_behaviours.get(&key) {
            return Ok(known);
        }
        let behaviour = self.hook_with(code, key.1.clone(), false)?;
        self.semantics.known_behaviours.insert(key, behaviour);
        Ok(behaviour)
    }
}
