//! What an instruction does, read off a pattern. A pattern that does not tell all of it gives nothing.
//!
//! A number is computed in 64 bits, of which only the low `bits` of its type count; an operation that looks at the
//! upper ones extends its operands first.

use tablegen::{Dag, Kind, List, Record, Value};
use target::Opcode;
use target::hooks::{Expr, ExprId, Operator};
use target::system::{Behaviour, Binding};

use super::behaviours::operand;
use crate::Compiler;

/// A fragment cannot name itself, but a description may still nest them absurdly.
const DEEPEST: u32 = 32;

#[derive(Clone, Copy)]
struct Number {
    id: ExprId,
    /// A constant has the width of whatever it meets.
    bits: Option<u8>,
}

/// A piece of a pattern, with the meaning that its names have.
#[derive(Clone, Copy)]
struct Term<'r> {
    value: Value<'r>,
    name: Option<&'r str>,
    /// An index in `Reader::scopes`; none outside a fragment.
    scope: Option<usize>,
}

/// An operation, with its fragments unfolded.
struct Node<'r> {
    /// As in `ISD::ADD`, without the prefix.
    opcode: &'r str,
    operands: Vec<Term<'r>>,
    /// From a cast around it.
    bits: Option<u8>,
    memory_bits: Option<u8>,
    extends_sign: bool,
}

struct Reader<'c, 'r> {
    compiler: &'c mut Compiler<'r>,
    /// The names of the pattern.
    names: Vec<(&'c str, Binding, Option<u8>)>,
    scopes: Vec<Vec<(&'c str, Term<'c>)>>,
    variables: Vec<Binding>,
    /// Whether bits that the pattern leaves open may be taken as zeros.
    is_own: bool,
    depth: u32,
}

/// From an instruction's `Pattern`.
pub(super) fn from_own<'c>(compiler: &'c mut Compiler<'_>, opcode: Opcode, patterns: List<'c>) -> Option<Behaviour> {
    let bind = |it: &crate::NamedOperand<'c>| {
        let (binding, bits) = operand(compiler, opcode, it.flat.clone());
        (it.name, binding, bits)
    };
    let names = compiler.named_operands[opcode].iter().map(bind).collect();
    let is_implicit = |dag: &Dag<'_>| dag.operator().as_def().is_some_and(|def| def.name() == "implicit");
    let mut effects = patterns.iter().filter_map(Value::as_dag).filter(|dag| !is_implicit(dag));
    let dag = effects.next().filter(|_| effects.next().is_none())?;
    let mut reader = Reader { compiler, names, scopes: Vec::new(), variables: Vec::new(), is_own: true, depth: 0 };
    let body = match (dag.operator().as_def()?.name(), &arguments(dag, None)[..]) {
        ("set", &[place, value]) => {
            let &(_, binding, bits) = reader.names.iter().find(|it| Some(it.0) == place.name)?;
            reader.set(binding, bits, value)
        }
        _ => reader.effect(Term { value: dag.value(), name: None, scope: None }),
    };
    Some(Behaviour { body: body?, variables: reader.variables })
}

/// From a `Pat` whose result is the instruction alone, with a different name for each input.
pub(super) fn from_selection<'c>(
    compiler: &'c mut Compiler<'_>,
    opcode: Opcode,
    source: Value<'c>,
    result: Dag<'c>,
) -> Option<Behaviour> {
    let (outputs, inputs): (Vec<_>, Vec<_>) = compiler.named_operands[opcode].iter().partition(|it| it.is_def);
    let flat: Vec<_> = inputs.iter().flat_map(|it| it.flat.clone()).map(|at| at..at + 1).collect();
    let places = if result.len() == inputs.len() { inputs.iter().map(|it| it.flat.clone()).collect() } else { flat };
    let mut names: Vec<(&str, _, _)> = Vec::new();
    for (argument, place) in result.args().zip(places.iter().cloned()) {
        let name =
            argument.name.filter(|&name| argument.value.as_dag().is_none() && names.iter().all(|it| it.0 != name))?;
        let (binding, bits) = operand(compiler, opcode, place);
        names.push((name, binding, bits));
    }
    if result.len() != places.len() || outputs.len() > 1 {
        return None;
    }
    let output = outputs.first().map(|it| operand(compiler, opcode, it.flat.clone()));
    let mut reader = Reader { compiler, names, scopes: Vec::new(), variables: Vec::new(), is_own: false, depth: 0 };
    let source = Term { value: source, name: None, scope: None };
    let body =
        if let Some((binding, bits)) = output { reader.set(binding, bits, source) } else { reader.effect(source) };
    Some(Behaviour { body: body?, variables: reader.variables })
}

fn arguments(dag: Dag<'_>, scope: Option<usize>) -> Vec<Term<'_>> {
    dag.args().map(|argument| Term { value: argument.value, name: argument.name, scope }).collect()
}

fn is_set(record: Record<'_>, field: &str) -> bool {
    record.get(field).and_then(Value::as_bool).unwrap_or(false)
}

impl<'c> Reader<'c, '_> {
    fn add(&mut self, expr: Expr) -> ExprId {
        self.compiler.target.hooks.exprs.push(expr)
    }

    fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        self.add(Expr::Binary(operator, left, right))
    }

    fn with(&mut self, operator: Operator, left: ExprId, right: i64) -> ExprId {
        let right = self.add(Expr::Constant(right));
        self.binary(operator, left, right)
    }

    fn slot(&mut self, binding: Binding) -> u8 {
        self.variables.iter().position(|&known| known == binding).unwrap_or_else(|| {
            self.variables.push(binding);
            self.variables.len() - 1
        }) as u8
    }

    fn read(&mut self, binding: Binding) -> ExprId {
        let slot = self.slot(binding);
        self.add(Expr::Local(slot))
    }

    fn write(&mut self, binding: Binding, value: ExprId) -> ExprId {
        let slot = self.slot(binding);
        self.add(Expr::Assign(slot, value))
    }

    fn pointer_bits(&self) -> u8 {
        self.compiler.target.pointer_bits as u8
    }

    fn width_of(&self, ty: Value<'_>) -> Option<u8> {
        self.compiler
            .vt(ty)
            .ok()
            .filter(|&vt| vt == ops::Vt::int(vt.bits()) && vt.bits() <= 64)
            .map(|vt| vt.bits() as u8)
    }

    /// What a fragment's parameter stands for.
    fn resolve(&self, mut term: Term<'c>) -> Term<'c> {
        while let Some(&(_, given)) =
            term.scope.and_then(|scope| self.scopes[scope].iter().find(|it| Some(it.0) == term.name))
        {
            term = given;
        }
        term
    }

    /// The operation at the root of a term. A leaf has the opcode "".
    fn node(&mut self, term: Term<'c>) -> Option<Node<'c>> {
        let (mut term, mut bits, mut memory_bits, mut extends_sign) = (term, None, None, false);
        for _ in 0..DEEPEST {
            term = self.resolve(term);
            let dag = term.value.as_dag().filter(|dag| dag.name().is_none());
            let Some(dag) = dag else {
                return Some(Node { opcode: "", operands: vec![term], bits, memory_bits, extends_sign });
            };
            let (operator, operands) = (dag.operator().as_def()?, arguments(dag, term.scope));
            if operator.is_a("ValueType") {
                (term, bits) = (*operands.first()?, Some(self.width_of(dag.operator())?));
            } else if operator.is_a("PatFrags") {
                let is_open = is_set(operator, "IsAnyExtLoad") && !self.is_own;
                operator.get("PredicateCode")?.as_str().filter(|code| code.trim().is_empty() && !is_open)?;
                memory_bits = memory_bits.or(operator.get("MemoryVT").and_then(|ty| self.width_of(ty)));
                extends_sign |= is_set(operator, "IsSignExtLoad");
                let parameters = operator.get("Operands")?.as_dag()?.args().filter_map(|it| it.name);
                self.scopes.push(parameters.zip(operands).collect());
                term = Term {
                    value: operator.get("Fragments")?.as_list()?.get(0)?,
                    name: None,
                    scope: Some(self.scopes.len() - 1),
                };
            } else {
                let is_address = operator.is_a("ComplexPattern") && operands.len() == 2;
                let opcode =
                    if is_address { "ADDRESS" } else { operator.get("Opcode")?.as_str()?.strip_prefix("ISD::")? };
                return Some(Node { opcode, operands, bits, memory_bits, extends_sign });
            }
        }
        None
    }

    fn leaf(&mut self, term: Term<'c>) -> Option<Number> {
        let def = term.value.as_def();
        let transform = def.and_then(|def| def.get("OperandTransform")?.as_def()?.get("XFormFunction")?.as_str());
        if transform.is_some_and(|code| !code.trim().is_empty()) {
            return None;
        }
        let name = term.name.or_else(|| term.value.as_dag()?.name());
        let (binding, bits) = match (self.names.iter().find(|it| Some(it.0) == name), term.value.kind()) {
            (Some(&(_, binding, bits)), _) => (binding, bits),
            (_, Kind::Def(def)) => {
                let reg = self.compiler.regs.find(def)?;
                (Binding::Register(reg), Some(self.compiler.target.register_bits(reg).min(64) as u8))
            }
            _ => return Some(Number { id: self.add(Expr::Constant(term.value.as_int()?)), bits: None }),
        };
        Some(Number { id: self.read(binding), bits })
    }

    fn extend(&mut self, number: Number, fallback: u8, is_signed: bool) -> ExprId {
        let operator = if is_signed { Operator::SignExtend } else { Operator::ZeroExtend };
        self.with(operator, number.id, number.bits.unwrap_or(fallback).into())
    }

    fn address(&mut self, term: Term<'c>) -> Option<ExprId> {
        match self.node(term)? {
            Node { opcode: "ADDRESS", operands, .. } => {
                let [base, offset] = self.pair(&operands, self.pointer_bits())?;
                Some(self.binary(Operator::Add, base.id, offset.id))
            }
            _ => self.number(term, self.pointer_bits()).map(|number| number.id),
        }
    }

    /// The first two operands, with one width.
    fn pair(&mut self, operands: &[Term<'c>], wanted: u8) -> Option<[Number; 2]> {
        let left = self.number(*operands.first()?, wanted)?;
        let right = self.number(*operands.get(1)?, left.bits.unwrap_or(wanted))?;
        let bits = left.bits.or(right.bits).or(Some(wanted));
        Some([Number { bits, ..left }, Number { bits, ..right }])
    }

    /// `wanted` is the width of a value that has none of its own.
    fn number(&mut self, term: Term<'c>, wanted: u8) -> Option<Number> {
        self.depth += 1;
        let node = self.node(term).filter(|_| self.depth < DEEPEST)?;
        let (wanted, first) = (node.bits.unwrap_or(wanted), node.operands.first().copied());
        let sized = |id| Number { id, bits: Some(wanted) };
        let number = match node.opcode {
            "" => self.leaf(first?)?,
            "LOAD" => {
                let (bits, address) = (node.memory_bits.unwrap_or(wanted), self.address(first?)?);
                let loaded = self.add(Expr::Load(bits.div_ceil(8), address));
                sized(self.extend(Number { id: loaded, bits: Some(bits) }, bits, node.extends_sign))
            }
            "SETCC" => sized(self.comparison(&node.operands)?),
            "SELECT" => {
                let (condition, [yes, no]) = (self.truth(first?)?, self.pair(&node.operands[1..], wanted)?);
                Number { id: self.add(Expr::Choose(condition, yes.id, no.id)), ..yes }
            }
            "ANY_EXTEND" if !self.is_own => return None,
            "ZERO_EXTEND" | "ANY_EXTEND" | "SIGN_EXTEND" | "TRUNCATE" => {
                let operand = self.number(first?, self.pointer_bits())?;
                sized(self.extend(operand, wanted, node.opcode == "SIGN_EXTEND"))
            }
            "SIGN_EXTEND_INREG" => {
                let (operand, bits) =
                    (self.number(first?, wanted)?, self.width_of(self.resolve(*node.operands.get(1)?).value)?);
                Number { id: self.with(Operator::SignExtend, operand.id, bits.into()), ..operand }
            }
            _ if node.operands.len() == 1 => {
                let operand = self.number(first?, wanted)?;
                Number { id: self.unary(node.opcode, operand.id, operand.bits.unwrap_or(wanted))?, ..operand }
            }
            _ => {
                let operands = self.pair(&node.operands, wanted)?;
                Number { id: self.arithmetic(node.opcode, operands)?, ..operands[0] }
            }
        };
        self.depth -= 1;
        Some(Number { bits: node.bits.or(number.bits), ..number })
    }

    fn unary(&mut self, opcode: &str, operand: ExprId, bits: u8) -> Option<ExprId> {
        let operator = match opcode {
            "CTPOP" => Operator::CountOnes,
            "CTLZ" | "CTLZ_ZERO_UNDEF" => Operator::LeadingZeros,
            "CTTZ" | "CTTZ_ZERO_UNDEF" => Operator::TrailingZeros,
            "BSWAP" => {
                let zero = self.add(Expr::Constant(0));
                return Some((0..bits / 8).fold(zero, |swapped, index| {
                    let byte = self.with(Operator::UnsignedShiftRight, operand, 8 * i64::from(index));
                    let (high, low) =
                        (self.with(Operator::ShiftLeft, swapped, 8), self.with(Operator::And, byte, 0xff));
                    self.binary(Operator::Or, high, low)
                }));
            }
            _ => return None,
        };
        Some(self.with(operator, operand, bits.into()))
    }

    fn arithmetic(&mut self, opcode: &str, [left, right]: [Number; 2]) -> Option<ExprId> {
        let bits = left.bits?;
        let is_signed = matches!(opcode, "SDIV" | "SREM" | "SRA" | "MULHS" | "SMIN" | "SMAX");
        let [wide_left, wide_right] = [left, right].map(|number| self.extend(number, bits, is_signed));
        // The pattern says nothing of larger amounts. Most CPUs ignore their upper bits.
        let amount = self.with(Operator::And, right.id, i64::from(bits.next_power_of_two()) - 1);
        let less = if is_signed { Operator::SignedLess } else { Operator::UnsignedLess };
        let (operator, left, right) = match opcode {
            "ADD" => (Operator::Add, left.id, right.id),
            "SUB" => (Operator::Sub, left.id, right.id),
            "MUL" => (Operator::Mul, left.id, right.id),
            "AND" => (Operator::And, left.id, right.id),
            "OR" => (Operator::Or, left.id, right.id),
            "XOR" => (Operator::Xor, left.id, right.id),
            "SHL" => (Operator::ShiftLeft, left.id, amount),
            "SRL" => (Operator::UnsignedShiftRight, wide_left, amount),
            "SRA" => (Operator::SignedShiftRight, wide_left, amount),
            "SDIV" => (Operator::SignedDiv, wide_left, wide_right),
            "SREM" => (Operator::SignedRem, wide_left, wide_right),
            "UDIV" => (Operator::UnsignedDiv, wide_left, wide_right),
            "UREM" => (Operator::UnsignedRem, wide_left, wide_right),
            "MULHS" | "MULHU" if bits <= 32 => {
                let product = self.binary(Operator::Mul, wide_left, wide_right);
                return Some(self.with(Operator::UnsignedShiftRight, product, bits.into()));
            }
            "SMIN" | "UMIN" | "SMAX" | "UMAX" => {
                let (yes, no) = if opcode.ends_with("MIN") { (left.id, right.id) } else { (right.id, left.id) };
                let is_less = self.binary(less, wide_left, wide_right);
                return Some(self.add(Expr::Choose(is_less, yes, no)));
            }
            "ROTL" | "ROTR" => {
                let width = self.add(Expr::Constant(bits.into()));
                let rest = self.binary(Operator::Sub, width, amount);
                let (up, down) = if opcode == "ROTL" { (amount, rest) } else { (rest, amount) };
                (
                    Operator::Or,
                    self.binary(Operator::ShiftLeft, wide_left, up),
                    self.binary(Operator::UnsignedShiftRight, wide_left, down),
                )
            }
            _ => return None,
        };
        Some(self.binary(operator, left, right))
    }

    fn comparison(&mut self, operands: &[Term<'c>]) -> Option<ExprId> {
        let code = self.resolve(*operands.get(2)?).value.as_def()?.name().strip_prefix("SET")?;
        let (order, is_signed) = code.strip_prefix('U').map_or((code, true), |order| (order, false));
        let is_equality = matches!(code, "EQ" | "NE");
        let [left, right] =
            self.pair(operands, self.pointer_bits())?.map(|it| self.extend(it, 64, is_signed && !is_equality));
        let less = if is_signed { Operator::SignedLess } else { Operator::UnsignedLess };
        let holds = match order {
            _ if is_equality => self.binary(Operator::Equal, left, right),
            "LT" | "GE" => self.binary(less, left, right),
            "GT" | "LE" => self.binary(less, right, left),
            _ => return None,
        };
        Some(if matches!(order, "NE" | "GE" | "LE") { self.with(Operator::Equal, holds, 0) } else { holds })
    }

    fn truth(&mut self, term: Term<'c>) -> Option<ExprId> {
        let number = self.number(term, self.pointer_bits())?;
        Some(self.extend(number, 64, false))
    }

    fn set(&mut self, place: Binding, bits: Option<u8>, value: Term<'c>) -> Option<ExprId> {
        let value = self.number(value, bits?)?;
        Some(self.write(place, value.id))
    }

    /// A pattern without a value.
    fn effect(&mut self, term: Term<'c>) -> Option<ExprId> {
        let (node, layout) = (self.node(term)?, &self.compiler.target.frame.layout);
        let (link, stack, pushed) =
            (layout.link_register.some(), Binding::Register(layout.stack_pointer), layout.pushed_by_call);
        let (next, size) = (self.read(Binding::NextPc), (self.pointer_bits() / 8).min(pushed as u8));
        let (before, destination) = match (node.opcode, &node.operands[..]) {
            ("STORE", &[value, address]) => {
                let (value, address) = (self.number(value, self.pointer_bits())?, self.address(address)?);
                return Some(self.add(Expr::Store(node.memory_bits.or(value.bits)?.div_ceil(8), address, value.id)));
            }
            ("TRAP" | "DEBUGTRAP", _) => return Some(self.add(Expr::Trap)),
            ("BR" | "BRIND" | "TAIL_CALL", &[label]) => (None, self.address(label)?),
            ("BRCOND", &[condition, label]) => {
                let (condition, label) = (self.truth(condition)?, self.address(label)?);
                (None, self.add(Expr::Choose(condition, label, next)))
            }
            ("CALL", &[callee]) if let Some(link) = link => {
                (Some(self.write(Binding::Register(link), next)), self.address(callee)?)
            }
            ("RET_FLAG", _) if let Some(link) = link => (None, self.read(Binding::Register(link))),
            ("CALL", &[callee]) if pushed > 0 => {
                let top = self.read(stack);
                let lower = self.with(Operator::Sub, top, pushed.into());
                let lower = self.write(stack, lower);
                (Some(self.add(Expr::Store(size, lower, next))), self.address(callee)?)
            }
            ("RET_FLAG", _) if pushed > 0 => {
                let top = self.read(stack);
                let higher = self.with(Operator::Add, top, pushed.into());
                let (pop, returned) = (self.write(stack, higher), self.add(Expr::Load(size, top)));
                let jump = self.write(Binding::NextPc, returned);
                return Some(self.add(Expr::Then(jump, pop)));
            }
            _ => return None,
        };
        let jump = self.write(Binding::NextPc, destination);
        Some(before.map_or(jump, |before| self.add(Expr::Then(before, jump))))
    }
}
