//! A reference interpreter: slow, plain, and an oracle for the compiler.
//!
//! It takes a program's instructions and types from the IR's model, and nothing that the model or the compiler has
//! worked out about them. It finds masks, offsets and results by itself, so that a mistake in the compiler's cannot
//! appear on both sides of a comparison.
//!
//! A value is a row of lanes, with the leaves of an aggregate one after another. A lane whose bits the IR leaves open
//! (`undef`, poison, a NaN's payload) is `None`, and so is whatever is computed from it. Undefined behaviour is an error.

mod comparisons;
mod floats;
mod integers;
mod lanes;
mod layout;
mod masks;
mod memory;
mod operations;

use std::rc::Rc;

use base::{Diagnostic, IdxVec, Result, Wide};
use rustc_hash::FxHashMap;

use self::layout::Layout;
use self::masks::Masks;
use self::memory::Memory;
use ir::{Block, Body, Callee, Constant, Definition, GlobalId, Inst, Module, Opcode, Operand, Scope, Type, Value};

type Lane = Option<Wide>;
type Lanes = Vec<Lane>;

const MOST_STEPS: u64 = 50_000_000;
const DEEPEST: u32 = 200;

struct Interpreter<'s> {
    module: &'s Module<'s>,
    bodies: FxHashMap<GlobalId, Rc<(Body<'s>, Masks)>>,
    addresses: IdxVec<GlobalId, u64>,
    memory: Memory,
    output: Vec<Option<u8>>,
    steps: u64,
    depth: u32,
    vscale: u32,
}

/// One activation of a function.
struct Frame<'f, 's> {
    body: &'f Body<'s>,
    masks: &'f Masks,
    scope: Scope<'f>,
    values: IdxVec<Inst, Lanes>,
}

/// Runs `main`, and returns what it gave to `putchar`: `None` for a byte that may be anything. The module must be
/// valid, as one from the builder is.
pub fn interpret(module: &Module<'_>) -> Result<Vec<Option<u8>>> {
    interpret_at_scale(module, 1)
}

/// The same as on a CPU with this `vscale`.
pub fn interpret_at_scale(module: &Module<'_>, vscale: u32) -> Result<Vec<Option<u8>>> {
    let mut interpreter = Interpreter {
        module,
        bodies: FxHashMap::default(),
        addresses: IdxVec::new(),
        memory: Memory::new(module.layout.big_endian),
        output: Vec::new(),
        steps: 0,
        depth: 0,
        vscale,
    };
    interpreter.place_globals()?;
    interpreter
        .call(module.global_named(b"main").ok_or_else(|| Diagnostic::error("there is no `main`"))?, Vec::new())?;
    Ok(interpreter.output)
}

fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::error(format!("the interpreter does not know {what}"))
}

fn defined(lane: &Lane, what: &str) -> Result<u64> {
    let undefined = || Diagnostic::error(format!("undefined behaviour: {what} is undefined"));
    lane.as_ref().map(|bits| bits.low_u128() as u64).ok_or_else(undefined)
}

fn undefine_inactive(lanes: &mut Lanes, mask: Option<&[bool]>) {
    let switches = mask.unwrap_or_default().iter().cycle();
    lanes.iter_mut().zip(switches).filter(|(_, is_on)| !**is_on).for_each(|(lane, _)| *lane = None);
}

impl<'s> Interpreter<'s> {
    fn layout<'a>(&self, scope: Scope<'a>) -> Layout<'a> {
        Layout { scope, vscale: self.vscale }
    }

    fn place_globals(&mut self) -> Result<()> {
        let scope = self.module.scope();
        for global in self.module.globals.iter() {
            let size = if let Definition::Variable(variable) = &global.definition {
                self.layout(scope).stride(variable.ty)
            } else {
                1
            };
            self.addresses.push(self.memory.allocate(size)?);
        }
        for (id, global) in self.module.globals.entries() {
            if let Definition::Variable(ir::Variable { initializer: Some(initializer), .. }) = global.definition {
                let lanes = self.constant(scope, initializer)?;
                self.memory.write(self.layout(scope), initializer.ty, self.addresses[id], &lanes)?;
            }
        }
        Ok(())
    }

    fn constant(&self, scope: Scope<'_>, operand: Operand) -> Result<Lanes> {
        let address =
            |global, offset: i64| Wide::from_i64(scope.layout.pointer_bits(), self.addresses[global] as i64 + offset);
        let each = |number| {
            self.layout(scope).widths(operand.ty).into_iter().map(|bits| Some(Wide::from_i64(bits, number))).collect()
        };
        Ok(match (operand.value, scope.stored(operand)) {
            (Value::Int(number), _) => each(number.into()),
            (Value::Zero, _) => each(0),
            (Value::Undef, _) => vec![None; self.layout(scope).widths(operand.ty).len()],
            (Value::Global(global), _) => vec![Some(address(global, 0))],
            (_, Some(Constant::Address(global, offset))) => vec![Some(address(global, offset))],
            (_, Some(Constant::Bits(_))) => vec![scope.bits(operand)],
            (_, Some(Constant::Bytes(bytes))) => {
                bytes.iter().map(|&byte| Some(Wide::from_i64(8, byte.into()))).collect()
            }
            (_, Some(Constant::Splat(lane))) => {
                vec![self.constant(scope, lane)?.remove(0); self.layout(scope).lanes(operand.ty) as usize]
            }
            (_, Some(Constant::Elements(elements))) => {
                elements.iter().map(|&element| self.constant(scope, element)).collect::<Result<Vec<_>>>()?.concat()
            }
            (Value::Block(_) | Value::Metadata(_), _) => Vec::new(),
            _ => return Err(unsupported("constant expressions")),
        })
    }

    /// The body as it was written. It has not been through the verifier, which would assign masks to it.
    fn read(&self, function: GlobalId) -> Result<Body<'s>> {
        let mut body = Body::default();
        body.function = function;
        body.keeps_written_addresses = true;
        self.module.bodies.read(self.module, function, &mut body)?;
        Ok(body)
    }

    fn is_all_on(&self, scope: Scope<'_>, mask: Operand) -> bool {
        let is_on = |lane: &Lane| lane.as_ref().is_some_and(|bit| !bit.is_zero());
        mask.local().is_none() && self.constant(scope, mask).is_ok_and(|lanes| lanes.iter().all(is_on))
    }

    fn value(&self, frame: &Frame<'_, 's>, operand: Operand) -> Result<Lanes> {
        operand.local().map_or_else(|| self.constant(frame.scope, operand), |inst| Ok(frame.values[inst].clone()))
    }

    fn call(&mut self, function: GlobalId, arguments: Vec<Lanes>) -> Result<Lanes> {
        let global = &self.module.globals[function];
        if !global.has_body() {
            let ([argument], b"putchar") = (&arguments[..], &*global.name) else {
                return Err(unsupported(&global.display_name()));
            };
            self.output.push(argument[0].as_ref().map(|letter| letter.low_u128() as u8));
            return Ok(argument.clone());
        }
        if !self.bodies.contains_key(&function) {
            let body = self.read(function)?;
            let masks = masks::propagate(&body, |mask| self.is_all_on(body.scope(self.module), mask));
            self.bodies.insert(function, Rc::new((body, masks)));
        }
        let (body, masks) = &*Rc::clone(&self.bodies[&function]);
        let mut frame = Frame { body, masks, scope: body.scope(self.module), values: arguments.into() };
        frame.values.resize(body.instructions.len(), Vec::new());
        let stack = self.memory.mark();
        self.depth += 1;
        let result = self.run(&mut frame)?;
        self.depth -= 1;
        self.memory.release(stack);
        Ok(result)
    }

    fn run(&mut self, frame: &mut Frame<'_, 's>) -> Result<Lanes> {
        let body = frame.body;
        let module = self.module;
        let mut block = Block(0);
        loop {
            let last = body.blocks[block].last;
            for inst in
                body.blocks[block].insts().filter(|&inst| inst != last && body.instructions[inst].opcode != Opcode::Phi)
            {
                frame.values[inst] =
                    self.step(frame, inst).map_err(|error| error.at(module.locate(body.instructions[inst].at)))?;
            }
            self.steps += 1;
            if self.steps > MOST_STEPS || self.depth > DEEPEST {
                return Err(Diagnostic::error("the program runs too long, or recurses too deeply"));
            }
            if body.instructions[last].opcode == Opcode::Return {
                return body.operands(last).first().map_or(Ok(Vec::new()), |&result| self.value(frame, result));
            }
            let next =
                self.successor(frame, last).map_err(|error| error.at(module.locate(body.instructions[last].at)))?;
            let incoming =
                body.phis(next).filter_map(|phi| Some((phi, body.incoming(phi).find(|&(_, from)| from == block)?.0)));
            let arrivals =
                incoming.map(|(phi, operand)| Ok((phi, self.value(frame, operand)?))).collect::<Result<Vec<_>>>()?;
            for (phi, mut lanes) in arrivals {
                undefine_inactive(&mut lanes, self.mask(frame, phi)?.as_deref());
                frame.values[phi] = lanes;
            }
            block = next;
        }
    }

    fn successor(&self, frame: &Frame<'_, 's>, terminator: Inst) -> Result<Block> {
        let operands = frame.body.operands(terminator);
        let chosen = match frame.body.instructions[terminator].opcode {
            Opcode::Jump => operands[0],
            Opcode::Branch => operands[2 - defined(&self.value(frame, operands[0])?[0], "a condition")? as usize],
            Opcode::Switch => {
                let tested = self.value(frame, operands[0])?;
                defined(&tested[0], "what a switch tests")?;
                let matches = |case: &&[Operand]| self.value(frame, case[0]).is_ok_and(|value| value == tested);
                operands[2..].chunks_exact(2).find(matches).map_or(operands[1], |case| case[1])
            }
            _ => return Err(unsupported("this terminator")),
        };
        chosen.block().ok_or_else(|| unsupported("this terminator"))
    }

    /// Which lanes of an instruction are active now, if it is masked.
    fn mask(&self, frame: &Frame<'_, 's>, inst: Inst) -> Result<Option<Vec<bool>>> {
        let Some(mask) = frame.masks[inst] else { return Ok(None) };
        self.value(frame, mask)?.iter().map(|lane| Ok(Some(defined(lane, "a mask")? != 0))).collect()
    }

    fn step(&mut self, frame: &Frame<'_, 's>, inst: Inst) -> Result<Lanes> {
        let body = frame.body;
        let instruction = body.instructions[inst];
        let operands = body.operands(inst);
        let call = instruction.opcode.call().map(|call| &body.calls[call]);
        let address = body.written_address(inst);
        let inputs = match (call, address) {
            (Some(call), _) => body.arguments(inst, call),
            (_, Some((_, indices))) => &[&operands[..1], indices].concat(),
            _ => operands,
        };
        let values = inputs.iter().map(|&operand| self.value(frame, operand)).collect::<Result<Vec<_>>>()?;
        let types: Vec<Type> = inputs.iter().map(|operand| operand.ty).collect();
        let step = operations::Step {
            layout: self.layout(frame.scope),
            ty: instruction.ty,
            types: &types,
            values,
            mask: self.mask(frame, inst)?,
        };
        let mut lanes = match (instruction.opcode, call.map(|call| &call.callee)) {
            (Opcode::Load(_) | Opcode::Store(_), _) => self.memory.access(&step)?,
            (Opcode::Address, _) if let Some((source, _)) = address => step.address(source),
            (Opcode::Alloca { element, .. }, _) => {
                let size = step.layout.stride(element).saturating_mul(defined(&step.values[0][0], "a size")?);
                vec![Some(Wide::from_i64(frame.scope.layout.pointer_bits(), self.memory.allocate(size)? as i64))]
            }
            (_, Some(Callee::Operand)) => {
                self.call(operands[0].global().ok_or_else(|| unsupported("indirect calls"))?, step.values.clone())?
            }
            (_, Some(Callee::Intrinsic(intrinsic, name))) => {
                let lanes = step.on_lanes(*intrinsic, &mut self.memory)?;
                lanes.or_else(|| step.intrinsic(*intrinsic)).ok_or_else(|| unsupported(name))?
            }
            (opcode, _) => step.compute(opcode)?,
        };
        if masks::of_result(body, frame.masks, inst).is_some() {
            undefine_inactive(&mut lanes, step.mask.as_deref());
        }
        Ok(lanes)
    }
}
