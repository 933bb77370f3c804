//! The functions that `Semantics` can call.

use base::Result;
use ops::{Op, Vt};
use target::semantics::{
    Event, Expr as Node, Field, FloatOp, Inquiry, MAX_BITS, Operation, ROUNDING_BITS, STATUS_BITS, Space,
};

use super::builder::{Builder, Frame, Typed};
use super::parser::Parser;
use super::syntax::{Expr, Form};
use super::types::Type;
use crate::hooks::{self, Macro};

/// Each with its arguments, as a message shows them.
const PRIMITIVES: &[(&str, &str)] = &[
    ("width", "value"),
    ("lane", "value, width, index"),
    ("slane", "value, width, index"),
    ("bits", "value, offset, width"),
    ("sbits", "value, offset, width"),
    ("concat", "high, low"),
    ("whole", "operand"),
    ("isRegister", "operand, register"),
    ("undefined", ""),
    ("asfloat", "bits"),
    ("asbits", "number"),
    ("rounded", "mode, operation"),
    ("exceptions", "mode, operation"),
    ("load", "width, address"),
    ("code", "width, address"),
    ("store", "width, address, value"),
    ("halt", "status"),
    ("trap", ""),
    ("raise", "cause"),
    ("wait", ""),
    ("delay", "cycles"),
    ("print", "byte"),
    ("cycles", ""),
    ("instructions", ""),
    ("interruptLines", ""),
    ("peekInput", ""),
    ("takeInput", ""),
];

/// These come before the macros of hooks, and those with a `_` stand for the primitives of hooks.
const MACROS: &[Macro] = &[
    ("load8", 1, "load<8>($0)"),
    ("load16", 1, "load<16>($0)"),
    ("load32", 1, "load<32>($0)"),
    ("load64", 1, "load<64>($0)"),
    ("code8", 1, "code<8>($0)"),
    ("code16", 1, "code<16>($0)"),
    ("code32", 1, "code<32>($0)"),
    ("store8", 2, "store<8>($0, $1)"),
    ("store16", 2, "store<16>($0, $1)"),
    ("store32", 2, "store<32>($0, $1)"),
    ("store64", 2, "store<64>($0, $1)"),
    ("signed_of", 1, "sint<width($0)>($0)"),
    ("unsigned_of", 1, "uint<width($0)>($0)"),
    ("_signExtend", 2, "int64_t(sbits(int64_t($0), 0, min(uint64_t($1), 64)))"),
    ("_zeroExtend", 2, "uint64_t(bits(int64_t($0), 0, min(uint64_t($1), 64)))"),
    ("_fitsSigned", 2, "_signExtend($0, $1) == int64_t($0)"),
    ("_fitsUnsigned", 2, "_zeroExtend($0, $1) == uint64_t($0)"),
    ("_ones", 2, "int(ctpop(_zeroExtend($0, $1)))"),
    ("_trailing", 2, "int(cttz(uint64_t($0)))"),
    ("_leading", 2, "int(ctlz(_zeroExtend($0, $1))) - (64 - $1)"),
];

fn macros() -> impl Iterator<Item = (&'static str, usize, &'static str)> {
    let is_about_nodes = |names: &str| names.ends_with("Constant") || names.ends_with("Imm");
    let all = MACROS.iter().chain(hooks::FUNCTIONS.iter().filter(move |(names, ..)| !is_about_nodes(names)));
    all.flat_map(|&(names, count, body)| names.split('|').map(move |name| (name, count, body)))
}

pub fn is_built_in(name: &str) -> bool {
    PRIMITIVES.iter().any(|&(known, _)| known == name) || macros().any(|(known, ..)| known == name)
}

/// The generic operations that can be called, each with how many operands it takes.
fn generic_operations() -> impl Iterator<Item = (Op, usize)> {
    Op::ALL.iter().filter_map(|&op| Some((op, Operation::integer_arity(op).or(FloatOp::arity(op))?)))
}

impl<'r> Builder<'_, 'r> {
    pub fn call(&mut self, name: &'r str, written: &[Expr<'r>]) -> Result<Typed> {
        let at = self.at.clone();
        let function = self.compiler.semantics.functions.get(name).filter(|_| self.frame.macro_call.is_none()).cloned();
        if let ("isRegister", None, [operand, register]) = (name, &function, written) {
            return self.names_register(operand, register);
        }
        let arguments = written.iter().map(|argument| self.expression(argument)).collect::<Result<Vec<_>>>()?;
        self.at = at;
        let check = |count: usize, shown: &str| match arguments.len() == count {
            true => Ok(()),
            false => Err(self.error(format!("`{name}` takes {count} arguments, those in `< >` included{shown}"))),
        };
        if let Some(function) = function {
            self.inline(&function, &arguments)
        } else if let Some(&(_, shown)) = PRIMITIVES.iter().find(|&&(known, _)| known == name) {
            check(shown.split_whitespace().count(), &format!(": `{name}({shown})`"))?;
            self.primitive(name, &arguments)
        } else if let Some((_, count, body)) = macros().find(|&(known, ..)| known == name) {
            check(count, "")?;
            self.expand(body, &arguments)
        } else if let Some((op, count)) = generic_operations().find(|(op, _)| op.name().eq_ignore_ascii_case(name)) {
            check(count, "")?;
            self.generic(name, op, &arguments)
        } else {
            let mut known: Vec<String> = self.compiler.semantics.functions.keys().map(|&name| name.into()).collect();
            known.sort();
            known.extend(PRIMITIVES.iter().map(|it| it.0).chain(macros().map(|it| it.0)).map(String::from));
            known.extend(generic_operations().map(|(op, _)| op.name().to_ascii_lowercase()));
            known.retain(|name| !name.starts_with('_'));
            let error = self.error(format!("`{name}` is no function that hooks know"));
            Err(error
                .suggest(name, known.iter().map(|it| &**it))
                .note(format!("it can use these: {}", known.join(", "))))
        }
    }

    /// Compiles the body of a macro in place of its call, which gets the blame for any mistake.
    pub fn expand(&mut self, body: &'static str, arguments: &[Typed]) -> Result<Typed> {
        // The body may name an argument twice, and an access to a device must not happen twice.
        let once = |&argument: &Typed| match self.node(argument.id).expr {
            Node::Get(_) => (None, argument),
            _ => self.held(argument, true),
        };
        let (keeps, arguments): (Vec<_>, Vec<_>) = arguments.iter().map(once).unzip();
        let names = ["$0", "$1", "$2"].into_iter().zip(arguments).collect();
        let macro_call = self.frame.macro_call.clone().or(Some(self.at.clone()));
        let expr = Parser::new(body, &|_| false).expression().map_err(|mistake| self.error(mistake.message))?;
        let frame = Frame { names, macro_call, ..Frame::new(self.frame.code) };
        let value = self.in_frame(frame, |builder| builder.expression(&expr))?;
        Ok(Typed::new(self.sequence(keeps.into_iter().flatten().chain([value.id]).collect()), value.ty))
    }

    fn names_register(&mut self, operand: &Expr<'r>, register: &Expr<'r>) -> Result<Typed> {
        let (_, flat) = self.expression(operand).and_then(|operand| self.register_operand(operand))?;
        self.at = register.at.clone();
        let reg = match register.form {
            Form::Name("zero_reg") => Some(target::Reg::NONE),
            Form::Name(name) => self.compiler.records.def(name).and_then(|def| self.compiler.regs.find(def)),
            _ => None,
        };
        let reg = reg.ok_or_else(|| self.error("expected the name of a register's def, or `zero_reg`"))?;
        Ok(Typed::new(self.add(Node::Names(flat, reg), 1), Type::Bool))
    }

    fn primitive(&mut self, name: &str, arguments: &[Typed]) -> Result<Typed> {
        if let Some(nothing) = arguments.iter().find(|it| it.ty.bits() == 0 && name != "store") {
            return Err(self.error(format!("`{name}` cannot take {}", nothing.ty)));
        }
        Ok(match (name, arguments) {
            ("width", [value]) => self.constant(value.ty.bits().into(), Type::INT),
            ("lane" | "slane", &[value, width, index]) => {
                let (size, index) = (self.convert(width, Type::U64)?.id, self.convert(index, Type::U64)?.id);
                let offset = Typed::new(self.int(Op::Mul, index, size), Type::U64);
                self.field(value, offset, width, name == "slane")?
            }
            ("bits" | "sbits", &[value, offset, width]) => self.field(value, offset, width, name == "sbits")?,
            ("concat", [high, low]) if high.ty.bits() + low.ty.bits() <= MAX_BITS => {
                Typed::new(self.concat(low.id, high.id), Type::unsigned(high.ty.bits() + low.ty.bits()))
            }
            ("concat", _) => return Err(self.error(format!("a value has at most {MAX_BITS} bits"))),
            ("whole", &[operand]) => self.whole(operand)?,
            ("undefined", _) => Typed::new(self.nothing(), Type::Undefined),
            ("asfloat", &[value]) if [16, 32, 64, 80, 128].contains(&value.ty.bits()) => {
                Typed { ty: Type::Float(value.ty.bits()), ..value }
            }
            ("asfloat", _) => return Err(self.error("a floating-point number has 16, 32, 64, 80 or 128 bits")),
            ("asbits", &[value]) => Typed { ty: Type::unsigned(value.ty.bits()), ..value },
            ("rounded" | "exceptions", &[mode, value]) => self.with_rounding(mode, value, name == "exceptions")?,
            ("load" | "code" | "store", _) => self.access(name, arguments)?,
            ("cycles", _) => self.inquire(Inquiry::Cycles, Type::U64),
            ("instructions", _) => self.inquire(Inquiry::Instructions, Type::U64),
            ("interruptLines", _) => self.inquire(Inquiry::Lines, Type::U64),
            ("peekInput", _) => self.inquire(Inquiry::PeekInput, Type::I64),
            ("takeInput", _) => self.inquire(Inquiry::TakeInput, Type::I64),
            _ => self.signal(name, arguments.first().copied())?,
        })
    }

    fn field(&mut self, value: Typed, offset: Typed, width: Typed, is_signed: bool) -> Result<Typed> {
        let bits = if self.known(width.id).is_some() { self.width(width)? } else { 64 };
        let (offset, width) = (self.convert(offset, Type::U64)?.id, self.convert(width, Type::U64)?.id);
        let start = self.known(offset).map(|start| start.low_u128() as u64).filter(|_| self.known(width).is_some());
        let within = start.filter(|start| start.saturating_add(bits.into()) <= value.ty.bits().into());
        let id = match within.filter(|_| !value.is_place) {
            Some(0) => self.resize(value.id, bits, false),
            Some(start) => self.apply(Operation::Extract(start as u32), bits, &[value.id]),
            None => self.add(Node::Field(Field { whole: value.id, offset, width }, is_signed), bits),
        };
        Ok(Typed { id, ty: Type::Int { bits, is_signed }, is_place: value.is_place })
    }

    fn with_rounding(&mut self, mode: Typed, value: Typed, gives_status: bool) -> Result<Typed> {
        let Node::Apply(Operation::Float(op), mut operands) = self.node(value.id).expr.clone() else {
            return Err(self.error("the second argument must be a floating-point operation or conversion"));
        };
        operands.pop();
        operands.push(self.convert(mode, Type::unsigned(ROUNDING_BITS))?.id);
        let (operation, ty) = match gives_status {
            true => (Operation::FloatStatus(op), Type::unsigned(STATUS_BITS)),
            false => (Operation::Float(op), value.ty),
        };
        Ok(Typed::new(self.apply(operation, ty.bits(), &operands), ty))
    }

    fn access(&mut self, name: &str, arguments: &[Typed]) -> Result<Typed> {
        let ty = Type::unsigned(self.width(arguments[0])?);
        let space = if name == "code" { Space::Code } else { Space::Data };
        let word = self.word_in(space);
        if !ty.bits().is_multiple_of(word.bits) {
            return Err(self.error(format!("memory is accessed in whole {}", word.describe())));
        }
        let address = self.convert(arguments[1], Type::unsigned(self.compiler.target.pointer_bits))?.id;
        let Some(&value) = arguments.get(2) else {
            return Ok(Typed::new(self.load(space, address, ty.bits()), ty));
        };
        if let Type::Float(_) = value.ty {
            return Err(self.error("store the bits of a floating-point number, which `asbits` gives"));
        }
        let value = self.convert(value, ty)?.id;
        let value = self.as_stored(value);
        Ok(self.effect(Node::Store(address, value)))
    }

    fn inquire(&mut self, inquiry: Inquiry, ty: Type) -> Typed {
        let address = self.number(self.compiler.target.pointer_bits, inquiry as i64);
        Typed::new(self.add(Node::Load(Space::Simulator, address), 64), ty)
    }

    fn signal(&mut self, name: &str, number: Option<Typed>) -> Result<Typed> {
        let event = match name {
            "halt" => Event::Halt,
            "raise" => Event::Raise,
            "wait" => Event::Wait,
            "delay" => Event::Delay,
            "print" => Event::Print,
            _ => Event::Trap,
        };
        let number = number.unwrap_or_else(|| self.constant(0, Type::I64));
        let number = self.convert(number, Type::I64)?.id;
        Ok(self.effect(Node::Signal(event, number)))
    }

    /// Its value is 0, so that it can stand in `?:` and after `&&`.
    fn effect(&mut self, effect: Node) -> Typed {
        let all = vec![self.add(effect, 0), self.number(32, 0)];
        Typed::new(self.sequence(all), Type::unsigned(32))
    }

    /// It works at the type of its first argument.
    fn generic(&mut self, name: &str, op: Op, arguments: &[Typed]) -> Result<Typed> {
        let ty = arguments[0].ty;
        let operands = arguments.iter().map(|&it| Ok(self.convert(it, ty)?.id)).collect::<Result<Vec<_>>>()?;
        let result = if op.is_test() { Type::Bool } else { ty };
        let id = match (ty, FloatOp::arity(op)) {
            (Type::Float(bits), Some(_)) => self.float(op, [Vt::float(bits); 2], None, &operands),
            (Type::Int { bits, .. }, None)
                if (bits <= 64 || Operation::is_wide(op)) && (op != Op::Bswap || bits.is_multiple_of(8)) =>
            {
                self.apply(Operation::Int(op), result.bits(), &operands)
            }
            _ => return Err(self.error(format!("`{name}` cannot take {ty}"))),
        };
        Ok(Typed::new(id, result))
    }
}
