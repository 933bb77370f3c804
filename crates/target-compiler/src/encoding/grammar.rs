//! Reads an `Encoding`, applying its rules and deciding all that does not depend on the operands.

use base::Result;
use smallvec::{SmallVec, smallvec};
use tablegen::{Bit, Dag, Kind, Record, RecordId, Value};
use target::encoding::{Step, StepId};
use target::{Opcode, OperandKind, Range, Shape};

use super::builder::{Builder, Source, storable, stored};
use crate::{argument, bounded};

const MAX_DEPTH: u32 = 32;
const PARTS: &str = "a byte, `word`, `seq`, `alt`, `inst`, a guard, `fixup`, a predicate or a rule";
const FIELDS: &str = "sized bits such as `0b01`, `slice`, `signed`, `unsigned`, `inverted` or `ignored`";

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Number(i64),
    /// A flat operand, and the bits of its field that can be set.
    Operand(u8, u64),
    Def(RecordId),
}

/// A name is there once for each of its flat operands.
type Scope<'r> = [(&'r str, Argument)];

impl<'r> Builder<'_, 'r> {
    pub fn grammar(&mut self, opcode: Opcode, encoding: Value<'r>) -> Result<StepId> {
        let slots = self.compiler.target.instructions.slots(opcode);
        let mut scope = Vec::new();
        for named in &self.compiler.named_operands[opcode] {
            let argument =
                |position: usize| Argument::Operand(position as u8, self.possible_bits(slots[position].kind));
            scope.extend(named.flat.clone().map(|position| (named.name, argument(position))));
        }
        self.part(tablegen::Argument { value: encoding, name: None }, &scope)
    }

    fn possible_bits(&self, kind: OperandKind) -> u64 {
        let target = &self.compiler.target;
        let Shape::Register { class, absent } = target.operands[kind].shape else { return u64::MAX };
        let numbers = target.registers[class].members.iter().map(|&reg| target.registers[reg].encoding);
        numbers.chain(absent).fold(0, |all, number| all | u64::from(number))
    }

    fn part(&mut self, part: tablegen::Argument<'r>, scope: &Scope<'r>) -> Result<StepId> {
        let Some(dag) = part.value.as_dag() else {
            let word = self.compiler.target.addressing.code_word;
            return match one(part, scope)? {
                Argument::Number(number @ 0..) if number as u64 <= ops::low_mask(word.bits) => {
                    let bits: Vec<_> = (0..word.bits).map(|bit| Source::Fixed(number >> bit & 1 != 0)).collect();
                    Ok(self.word(&stored(&bits, word).expect("it is one word")))
                }
                Argument::Def(id) if self.compiler.records.get(id).is_a("Predicate") => {
                    let condition = self.compiler.predicate(self.compiler.records.get(id))?;
                    let requirement = self.compiler.require(condition);
                    Ok(self.step(Step::Requires(requirement)))
                }
                Argument::Def(id) if self.compiler.records.get(id).name() == "inst" => {
                    let misplaced = || part.value.error("`inst` needs a field `Inst`, and cannot stand in a rule");
                    self.inst.some().filter(|_| self.depth == 0).ok_or_else(misplaced)
                }
                _ => Err(part.value.mismatch(PARTS)),
            };
        };
        let operator = dag.operator().def()?;
        match operator.name() {
            name @ ("seq" | "alt") => {
                let parts = dag.args().map(|part| self.part(part, scope)).collect::<Result<_>>()?;
                Ok(if name == "seq" { self.sequence(parts) } else { self.choice(parts) })
            }
            "word" => self.fields(dag, scope),
            name @ ("is" | "isnt") => self.test(dag, name == "is", scope),
            "signed" | "unsigned" => self.limited(dag, scope).map(|(guard, _)| guard),
            "equal" => match (nth(dag, 0, scope)?, nth(dag, 1, scope)?) {
                (Argument::Operand(one, _), Argument::Operand(other, _)) => Ok(self.step(Step::Equal(one, other))),
                _ => Err(dag.value().error("`equal` takes two operands; `is` compares one with a number")),
            },
            "fixup" => self.fixup(dag, scope),
            _ if operator.is_a("EncodingRule") => self.apply(operator, dag, scope),
            _ => Err(dag.operator().mismatch(PARTS)),
        }
    }

    fn apply(&mut self, rule: Record<'r>, call: Dag<'r>, scope: &Scope<'r>) -> Result<StepId> {
        let mut key = (rule.id(), Vec::new());
        for given in call.args() {
            key.1.extend(resolve(given, scope)?);
        }
        if let Some(&step) = self.applied.get(&key) {
            return Ok(step);
        }
        let parameters = rule.field("Parameters")?.dag()?;
        if parameters.len() != key.1.len() {
            return Err(call.value().error(format!(
                "`{rule}` takes {} arguments, not {}",
                parameters.len(),
                key.1.len()
            )));
        }
        if self.depth == MAX_DEPTH {
            return Err(call.value().error("encoding rules are nested too deeply"));
        }
        let names = parameters.args().map(|parameter| parameter.name.unwrap_or_default());
        let inner: Vec<_> = names.zip(key.1.iter().copied()).collect();
        self.depth += 1;
        let body = self.part(tablegen::Argument { value: rule.field("Body")?, name: None }, &inner);
        self.depth -= 1;
        let step = body.map_err(|error| error.note_at(call.value().location(), format!("`{rule}` is applied here")))?;
        self.applied.insert(key, step);
        Ok(step)
    }

    fn fixup(&mut self, dag: Dag<'r>, scope: &Scope<'r>) -> Result<StepId> {
        let kind = match nth(dag, 0, scope)? {
            Argument::Def(id) => self.fixup_kind(self.compiler.records.get(id)),
            _ => None,
        };
        let kind = kind.ok_or_else(|| dag.value().error("the first argument of `fixup` must be a `Fixup`"))?;
        Ok(match nth(dag, 1, scope)? {
            Argument::Operand(operand, _) => self.step(Step::Fixup { operand, kind, offset: 0 }),
            _ => self.decided(true),
        })
    }

    /// `(word FIELD, ...)`, after the guards of its fields.
    fn fields(&mut self, word: Dag<'r>, scope: &Scope<'r>) -> Result<StepId> {
        let (mut bits, mut steps) = (Vec::new(), Vec::new());
        for field in word.args().rev() {
            bits.extend(self.field(field.value, scope, &mut steps)?);
        }
        let unit = self.compiler.target.addressing.code_word;
        let misfit =
            || word.value().error(format!("this word has {} bits, but must have {}", bits.len(), storable(unit)));
        steps.push(self.word(&stored(&bits, unit).ok_or_else(misfit)?));
        Ok(self.sequence(steps))
    }

    /// The bits of a field, from the least significant up.
    fn field(&mut self, field: Value<'r>, scope: &Scope<'r>, guards: &mut Vec<StepId>) -> Result<Vec<Source>> {
        let dag = match field.kind() {
            Kind::Bit(bit) => return Ok(vec![Source::Fixed(bit)]),
            Kind::Bits(bits) => {
                let source = |bit| if let Bit::Known(bit) = bit { Source::Fixed(bit) } else { Source::Ignored(false) };
                return Ok(bits.iter().map(source).collect());
            }
            Kind::Dag(dag) => dag,
            _ => return Err(field.mismatch(FIELDS)),
        };
        match dag.operator().def()?.name() {
            "slice" => {
                let high = number(dag, 1, scope, 63)?;
                let low = if dag.len() > 2 { number(dag, 2, scope, high)? } else { high };
                Ok(bits_of(nth(dag, 0, scope)?, low..high + 1))
            }
            "signed" | "unsigned" => {
                let (guard, range) = self.limited(dag, scope)?;
                guards.push(guard);
                Ok(bits_of(nth(dag, 0, scope)?, range.shift..range.bits))
            }
            name @ ("inverted" | "ignored") => {
                let change = |source| match (name, source) {
                    ("inverted", Source::Fixed(bit)) => Ok(Source::Fixed(!bit)),
                    ("inverted", Source::Ignored(bit)) => Ok(Source::Ignored(!bit)),
                    ("inverted", Source::Operand { operand, bit, is_inverted }) => {
                        Ok(Source::Operand { operand, bit, is_inverted: !is_inverted })
                    }
                    (_, Source::Fixed(bit) | Source::Ignored(bit)) => Ok(Source::Ignored(bit)),
                    _ => Err(field.error("the bits of an operand cannot be ignored")),
                };
                self.field(argument(dag, 0)?, scope, guards)?.into_iter().map(change).collect()
            }
            _ => Err(dag.operator().mismatch(FIELDS)),
        }
    }

    /// The guard of `(signed $x, WIDTH, SHIFT?)` or `(unsigned ...)`, and its range.
    fn limited(&mut self, dag: Dag<'r>, scope: &Scope<'r>) -> Result<(StepId, Range)> {
        let width = number(dag, 1, scope, 64)?.max(1);
        let shift = if dag.len() > 2 { number(dag, 2, scope, 64 - width)? } else { 0 };
        let range = Range {
            bits: width + shift,
            shift,
            is_signed: dag.operator().def()?.name() == "signed",
            is_nonzero: false,
        };
        let guard = match nth(dag, 0, scope)? {
            Argument::Operand(operand, _) => self.step(Step::Fits { operand, range }),
            Argument::Number(value) => self.decided(range.contains(value)),
            Argument::Def(_) => return Err(dag.value().error("expected an operand or a number")),
        };
        Ok((guard, range))
    }

    /// `(is FIELD, N)`, where the field may also be a whole operand.
    fn test(&mut self, dag: Dag<'r>, is_equal: bool, scope: &Scope<'r>) -> Result<StepId> {
        let Argument::Number(wanted) = nth(dag, 1, scope)? else { return Err(argument(dag, 1)?.mismatch("a number")) };
        let (field, mut steps) = (argument(dag, 0)?, Vec::new());
        let bits = if field.as_dag().is_some() {
            self.field(field, scope, &mut steps)?
        } else {
            bits_of(nth(dag, 0, scope)?, 0..64)
        };
        let (mut tested, mut mask, mut value) = (None, 0, 0);
        for (position, source) in bits.into_iter().enumerate() {
            let wanted = wanted >> position & 1 != 0;
            match source {
                Source::Fixed(bit) | Source::Ignored(bit) if bit == wanted => {}
                Source::Fixed(_) | Source::Ignored(_) => return Ok(self.decided(!is_equal)),
                Source::Operand { operand, bit, is_inverted } => {
                    (tested, mask, value) =
                        (Some(operand), mask | 1 << bit, value | u64::from(wanted != is_inverted) << bit);
                }
            }
        }
        steps.push(match tested {
            Some(operand) => self.step(Step::Test { operand, mask, value, is_equal }),
            None => self.decided(is_equal),
        });
        Ok(self.sequence(steps))
    }
}

fn bits_of(subject: Argument, bits: std::ops::Range<u8>) -> Vec<Source> {
    let source = |bit: u8| match subject {
        Argument::Operand(operand, possible) if possible >> bit & 1 != 0 => {
            Source::Operand { operand, bit, is_inverted: false }
        }
        Argument::Number(value) => Source::Fixed(value >> bit & 1 != 0),
        _ => Source::Fixed(false),
    };
    bits.map(source).collect()
}

fn resolve(given: tablegen::Argument<'_>, scope: &Scope<'_>) -> Result<SmallVec<[Argument; 5]>> {
    let value = given.value;
    if let Some(name) = given.name {
        let found: SmallVec<_> =
            scope.iter().filter(|(known, _)| *known == name).map(|&(_, meaning)| meaning).collect();
        if let Some((whole, index)) = name.rsplit_once('_').filter(|_| found.is_empty())
            && let Some(&(_, part)) =
                index.parse().ok().and_then(|index| scope.iter().filter(|(known, _)| *known == whole).nth(index))
        {
            return Ok(smallvec![part]);
        }
        let unknown =
            || value.error(format!("there is no `${name}` here")).suggest(name, scope.iter().map(|&(name, _)| name));
        return if found.is_empty() { Err(unknown()) } else { Ok(found) };
    }
    let meaning = value.as_int().map(Argument::Number).or(value.as_def().map(|def| Argument::Def(def.id())));
    Ok(smallvec![meaning.ok_or_else(|| value.mismatch("an operand, a number or a def"))?])
}

fn one(given: tablegen::Argument<'_>, scope: &Scope<'_>) -> Result<Argument> {
    match resolve(given, scope)?[..] {
        [only] => Ok(only),
        _ => Err(given.value.error("an operand with sub-operands can only be passed to an `EncodingRule`")),
    }
}

fn nth(dag: Dag<'_>, index: usize, scope: &Scope<'_>) -> Result<Argument> {
    one(tablegen::Argument { value: argument(dag, index)?, name: dag.arg(index).and_then(|given| given.name) }, scope)
}

fn number(dag: Dag<'_>, index: usize, scope: &Scope<'_>, max: u8) -> Result<u8> {
    match nth(dag, index, scope)? {
        Argument::Number(number) if (0..=max.into()).contains(&number) => Ok(number as u8),
        _ => bounded(argument(dag, index)?, 0, max),
    }
}
