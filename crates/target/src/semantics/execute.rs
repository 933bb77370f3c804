//! The one reader of behaviours.
//!
//! A condition that is not known runs both of its arms, each on a [`Path`] of its own, and the variables are then joined
//! by selections. The effects on a path have its guard. A path that leaves a block waits at the block's end.

use base::Idx;
use ops::Op;
use smallvec::SmallVec;

use super::values::{Folding, Value};
use super::{Behaviour, Cpu, Event, Expr, Field, Node, NodeId, Place, Semantics, VariableId};
use crate::{Opcode, Target};

/// A loop may go over each bit of a word while it is not known whether it goes on, and further while that is known.
const MOST_UNKNOWN_TURNS: u32 = 65;
const MOST_TURNS: u32 = 2 * super::MAX_BITS;
const MOST_STEPS: u32 = 4_000_000;

/// The behaviour takes millions of steps, and has been given up half way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLong;

/// Does on `cpu` what a behaviour says. It is that of `opcode`, or else that is `NONE`.
pub fn execute<C: Cpu>(target: &Target, behaviour: &Behaviour, opcode: Opcode, cpu: &mut C) -> Result<(), TooLong> {
    let count = behaviour.variables.len();
    let mut run = Run {
        target,
        semantics: &target.semantics,
        behaviour,
        opcode,
        cpu,
        initial: vec![None; count],
        path: Path { guard: Value::number(1, 1), variables: vec![None; count] },
        waiting: Vec::new(),
        steps_left: MOST_STEPS,
    };
    run.block(behaviour.body)?;
    for &id in &behaviour.writes {
        if let (Some(value), Some(place)) = (run.path.variables[id.index()].take(), behaviour.variables[id].place) {
            let term = run.cpu.term(&value);
            run.cpu.write(place, term, value.bits());
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Path<T> {
    /// Whether execution gets here.
    guard: Value<T>,
    /// `None` until it is set.
    variables: Vec<Option<Value<T>>>,
}

impl<T> Path<T> {
    fn is_dead(&self) -> bool {
        self.guard.truth() == Some(false)
    }
}

struct Run<'a, C: Cpu> {
    target: &'a Target,
    semantics: &'a Semantics,
    behaviour: &'a Behaviour,
    opcode: Opcode,
    cpu: &'a mut C,
    /// The places that have been read.
    initial: Vec<Option<Value<C::Value>>>,
    path: Path<C::Value>,
    /// For each block that is open, the paths that have left it.
    waiting: Vec<Vec<Path<C::Value>>>,
    steps_left: u32,
}

type Outcome<C> = Result<Value<<C as super::Algebra>::Value>, TooLong>;

impl<C: Cpu> Run<'_, C> {
    fn evaluate(&mut self, id: NodeId) -> Outcome<C> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(TooLong)?;
        let &Node { ref expr, bits } = &self.semantics.nodes[id];
        let nothing = || Value::number(bits, 0);
        Ok(match *expr {
            _ if self.path.is_dead() => nothing(),
            Expr::Constant(number) => Value::number(bits, number),
            Expr::Undefined => {
                let term = self.cpu.undefined(bits);
                self.cpu.value(term, bits)
            }
            Expr::Get(variable) => {
                let whole = self.get(variable);
                self.cpu.slice(whole, 0, bits)
            }
            Expr::Set(variable, value) => self.set(variable, value).map(|()| nothing())?,
            Expr::Apply(operation, ref operands) => {
                let operands: SmallVec<[_; 4]> =
                    operands.iter().map(|&it| self.evaluate(it)).collect::<Result<_, _>>()?;
                self.cpu.compute(operation, bits, &operands)
            }
            Expr::Field(field, is_signed) => {
                let field = self.field(field)?;
                self.cpu.read_field(field, bits, is_signed)
            }
            Expr::Insert(field, part) => {
                let (field, part) = (self.field(field)?, self.evaluate(part)?);
                self.cpu.write_field(field, part)
            }
            Expr::If(condition, yes, no) => self.branch(condition, yes, no, bits)?,
            Expr::Sequence(ref all) => {
                let last = all.iter().try_fold(nothing(), |_, &next| self.evaluate(next))?;
                if bits == 0 { nothing() } else { last }
            }
            Expr::While(condition, body) => self.repeat(condition, body).map(|()| nothing())?,
            Expr::Block(body) => self.block(body).map(|()| nothing())?,
            Expr::Leave(outer) => {
                self.leave(outer.into(), Value::number(1, 1));
                nothing()
            }
            Expr::Load(space, address) => {
                let (address, guard) = (self.term(address)?, self.guard());
                let term = self.cpu.load(guard, space, address, bits);
                self.cpu.value(term, bits)
            }
            Expr::Store(address, value) => {
                let (address, term, guard) = (self.term(address)?, self.term(value)?, self.guard());
                self.cpu.store(guard, address, term, self.semantics.nodes[value].bits);
                nothing()
            }
            Expr::Signal(event, number) => {
                let (number, guard) = (self.term(number)?, self.guard());
                self.cpu.signal(guard, event, number);
                nothing()
            }
            Expr::HasFeature(feature) => Value::number(1, self.cpu.has_feature(feature).into()),
            Expr::Names(operand, reg) => Value::number(1, self.cpu.names(operand, reg).into()),
        })
    }

    fn term(&mut self, id: NodeId) -> Result<C::Value, TooLong> {
        self.evaluate(id).map(|value| self.cpu.term(&value))
    }

    fn guard(&mut self) -> C::Value {
        self.cpu.term(&self.path.guard)
    }

    fn field(&mut self, field: Field) -> Result<[Value<C::Value>; 3], TooLong> {
        Ok([self.evaluate(field.whole)?, self.evaluate(field.offset)?, self.evaluate(field.width)?])
    }

    fn get(&mut self, variable: VariableId) -> Value<C::Value> {
        self.path.variables[variable.index()].clone().unwrap_or_else(|| self.initial(variable))
    }

    fn initial(&mut self, id: VariableId) -> Value<C::Value> {
        let variable = self.behaviour.variables[id];
        if let Some(known) = &self.initial[id.index()] {
            return known.clone();
        }
        let place = match variable.place {
            None => return Value::number(variable.bits, 0),
            Some(Place::Operand(at)) => Place::Operand(self.input(at)),
            Some(Place::Whole(at)) => Place::Whole(self.input(at)),
            Some(place) => place,
        };
        let twin = self.behaviour.variables.iter().position(|it| it.place == Some(place) && it.bits == variable.bits);
        let value = match twin.filter(|&twin| twin != id.index()) {
            Some(twin) => self.initial(VariableId::new(twin)),
            None => {
                let term = self.cpu.read(place, variable.bits);
                self.cpu.value(term, variable.bits)
            }
        };
        self.initial[id.index()].insert(value).clone()
    }

    /// The operand that holds the old value of one.
    fn input(&self, operand: u8) -> u8 {
        let slot = self.opcode.some().map(|opcode| self.target.instructions.slots(opcode)[usize::from(operand)]);
        slot.filter(|slot| slot.is_def).and_then(|slot| slot.tied_to).unwrap_or(operand)
    }

    fn set(&mut self, variable: VariableId, value: NodeId) -> Result<(), TooLong> {
        let mut value = self.evaluate(value)?;
        if value.bits() < self.behaviour.variables[variable].bits {
            let whole = self.get(variable);
            value = self.cpu.splice(whole, 0, value);
        }
        self.path.variables[variable.index()] = Some(value);
        Ok(())
    }

    fn branch(&mut self, condition: NodeId, yes: NodeId, no: NodeId, bits: u32) -> Outcome<C> {
        let condition = self.evaluate(condition)?;
        let cut = |value| if bits == 0 { Value::number(0, 0) } else { value };
        if let Some(holds) = condition.truth() {
            return self.evaluate(if holds { yes } else { no }).map(cut);
        }
        let (before, left) = (self.path.clone(), self.count_waiting());
        self.path.guard = self.cpu.both(before.guard.clone(), condition.clone());
        let yes = cut(self.evaluate(yes)?);
        let (guard, opposite) = (before.guard.clone(), self.cpu.not(condition.clone()));
        let taken = std::mem::replace(&mut self.path, before);
        self.path.guard = self.cpu.both(guard.clone(), opposite);
        let no = cut(self.evaluate(no)?);
        self.join(&condition, taken);
        self.restore(guard, left);
        Ok(self.cpu.choose(&condition, yes, no))
    }

    /// Joins another path with this one. `condition` holds on the other, and not on this.
    fn join(&mut self, condition: &Value<C::Value>, other: Path<C::Value>) {
        if other.is_dead() || self.path.is_dead() {
            if !other.is_dead() {
                self.path = other;
            }
            return;
        }
        for (id, theirs) in self.behaviour.variables.ids().zip(other.variables) {
            let ours = self.path.variables[id.index()].take();
            // A local variable that only one path has set is out of scope by now.
            self.path.variables[id.index()] = match (theirs, ours) {
                (None, None) => None,
                (None, only) | (only, None) if self.behaviour.variables[id].place.is_none() => only,
                (theirs, ours) => {
                    let [theirs, ours] = [theirs, ours].map(|value| value.unwrap_or_else(|| self.initial(id)));
                    Some(self.cpu.choose(condition, theirs, ours))
                }
            };
        }
        self.path.guard = self.cpu.int(Op::Or, other.guard, self.path.guard.clone());
    }

    fn count_waiting(&self) -> usize {
        self.waiting.iter().map(Vec::len).sum()
    }

    /// Takes the guard from before a statement again, unless paths have left the statement for good.
    fn restore(&mut self, guard: Value<C::Value>, left_before: usize) {
        if self.count_waiting() == left_before {
            self.path.guard = guard;
        }
    }

    /// Where `condition` holds, the path leaves the innermost block and `outer` more.
    fn leave(&mut self, outer: usize, condition: Value<C::Value>) {
        let mut gone = self.path.clone();
        let stays = self.cpu.not(condition.clone());
        if stays.truth() == Some(false) {
            self.path.guard = stays;
        } else {
            gone.guard = self.cpu.both(gone.guard, condition);
            self.path.guard = self.cpu.both(self.path.guard.clone(), stays);
        }
        let block = self.waiting.len() - 1 - outer;
        self.waiting[block].push(gone);
    }

    fn block(&mut self, body: NodeId) -> Result<(), TooLong> {
        self.within_block(|run| run.evaluate(body).map(drop))
    }

    fn within_block(&mut self, body: impl FnOnce(&mut Self) -> Result<(), TooLong>) -> Result<(), TooLong> {
        let (guard, left) = (self.path.guard.clone(), self.count_waiting());
        self.waiting.push(Vec::new());
        body(self)?;
        for gone in self.waiting.pop().into_iter().flatten().rev() {
            self.join(&gone.guard.clone(), gone);
        }
        self.restore(guard, left);
        Ok(())
    }

    /// A loop counts as a block.
    fn repeat(&mut self, condition: NodeId, body: NodeId) -> Result<(), TooLong> {
        self.within_block(|run| {
            let mut unknown_turns = 0;
            for _ in 0..MOST_TURNS {
                let holds = run.evaluate(condition)?;
                if holds.truth() == Some(false) || run.path.is_dead() {
                    return Ok(());
                }
                if holds.truth().is_none() {
                    let ends = run.cpu.not(holds);
                    run.leave(0, ends);
                    unknown_turns += 1;
                }
                if unknown_turns > MOST_UNKNOWN_TURNS {
                    break;
                }
                run.evaluate(body)?;
            }
            let (guard, number) = (run.guard(), run.cpu.term(&Value::number(64, 0)));
            run.cpu.signal(guard, Event::EndlessLoop, number);
            Ok(())
        })
    }
}
