//! Statements, declarations, and the functions of a description, which are compiled in place of their calls.

use base::Result;
use ops::Op;
use tablegen::Value;
use target::semantics::{Expr as Node, NodeId};

use super::builder::{Block, Builder, Frame, Typed};
use super::syntax::{Declared, Expr, Function, Statement};
use super::types::Type;

/// A function, with the text that holds it.
pub struct Defined<'r> {
    pub function: Function<'r>,
    pub code: Value<'r>,
}

impl<'r> Builder<'_, 'r> {
    pub fn statement(&mut self, statement: &Statement<'r>) -> Result<NodeId> {
        if let Statement::Expr(expr) = statement {
            return self.expression(expr).map(|value| value.id);
        }
        self.scoped(|builder| builder.compound(statement))
    }

    fn scoped(&mut self, compile: impl FnOnce(&mut Self) -> Result<NodeId>) -> Result<NodeId> {
        let outer = self.frame.names.len();
        let result = self.nested(compile);
        self.frame.names.truncate(outer);
        result
    }

    fn compound(&mut self, statement: &Statement<'r>) -> Result<NodeId> {
        match statement {
            Statement::Expr(_) => self.statement(statement),
            Statement::Block(all) => {
                let all = all.iter().map(|statement| self.statement(statement)).collect::<Result<_>>()?;
                Ok(self.sequence(all))
            }
            Statement::If(condition, yes, no) => {
                let condition = self.condition(condition)?.id;
                self.branch(condition, yes, |builder| builder.statement(no))
            }
            Statement::Loop { start, condition, step, body } => {
                let start = self.statement(start)?;
                let repeat = self.within(Block::Breakable, |builder| builder.repeat(condition.as_ref(), step, body))?;
                Ok(self.sequence(vec![start, repeat]))
            }
            Statement::Switch(value, arms, default) => {
                let (keep, value) = self.expression(value).map(|value| self.held(value, true))?;
                let arms = self.within(Block::Breakable, |builder| builder.arms(value, arms, default))?;
                let block = self.add(Node::Block(arms), 0);
                Ok(self.sequence(keep.into_iter().chain([block]).collect()))
            }
            Statement::Break(at) | Statement::Continue(at) => {
                self.at = at.clone();
                let wanted = if matches!(statement, Statement::Break(_)) { Block::Breakable } else { Block::Turn };
                let outer = self.frame.blocks.iter().rev().position(|&block| block == wanted);
                self.leave(outer.ok_or_else(|| self.error("this is not within a loop"))?)
            }
            Statement::Return(at, value) => {
                let value = value.as_ref().map(|value| self.expression(value)).transpose()?;
                self.at = at.clone();
                let (give, leave) = (self.give(value)?, self.leave(self.frame.blocks.len())?);
                Ok(self.sequence(vec![give, leave]))
            }
        }
    }

    fn leave(&mut self, outer: usize) -> Result<NodeId> {
        let outer = u8::try_from(outer).map_err(|_| self.error("this hook is too deeply nested"))?;
        Ok(self.add(Node::Leave(outer), 0))
    }

    fn within(&mut self, block: Block, compile: impl FnOnce(&mut Self) -> Result<NodeId>) -> Result<NodeId> {
        self.frame.blocks.push(block);
        let result = compile(self);
        self.frame.blocks.pop();
        result
    }

    /// Where the condition is a constant, the other arm is not compiled.
    fn branch(
        &mut self,
        condition: NodeId,
        yes: &Statement<'r>,
        no: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        match self.truth(condition) {
            Some(true) => self.statement(yes),
            Some(false) => no(self),
            None => {
                let (yes, no) = (self.scoped(|builder| builder.statement(yes))?, self.scoped(no)?);
                Ok(self.choose(condition, yes, no, 0))
            }
        }
    }

    fn repeat(&mut self, condition: Option<&Expr<'r>>, step: &Statement<'r>, body: &Statement<'r>) -> Result<NodeId> {
        let condition = match condition {
            Some(condition) => self.condition(condition)?.id,
            None => self.number(1, 1),
        };
        let (step, body) = (self.statement(step)?, self.within(Block::Turn, |builder| builder.statement(body))?);
        let turn = self.add(Node::Block(body), 0);
        let turn = self.sequence(vec![turn, step]);
        Ok(self.add(Node::While(condition, turn), 0))
    }

    fn arms(
        &mut self,
        value: Typed,
        arms: &[(Vec<Expr<'r>>, Statement<'r>)],
        default: &Statement<'r>,
    ) -> Result<NodeId> {
        let Some(((labels, arm), rest)) = arms.split_first() else { return self.statement(default) };
        let mut matches = Vec::new();
        for label in labels {
            matches.push(self.expression(label).and_then(|label| self.binary("==", value, label))?.id);
        }
        let any = matches.into_iter().reduce(|any, next| self.int(Op::Or, any, next)).unwrap_or_default();
        self.branch(any, arm, |builder| builder.arms(value, rest, default))
    }

    /// What computes the result of a function.
    fn give(&mut self, value: Option<Typed>) -> Result<NodeId> {
        let own = value.map_or(Type::Void, |value| value.ty);
        match (self.frame.result_type, self.frame.result, value) {
            (Some(Type::Void), ..) if own != Type::Void => Err(self.error("expected a statement without a result")),
            (None | Some(Type::Void), None, _) if own == Type::Void => {
                self.frame.result_type = Some(own);
                Ok(value.map_or_else(|| self.nothing(), |value| value.id))
            }
            (_, _, None) => Err(self.error("this must return a value")),
            (None, Some(first), _) if own != first.ty && own != Type::Undefined => Err(self
                .error(format!("this returns {own}, but an earlier `return` gave {}", first.ty))
                .note("state the type of the result in place of `auto`")),
            (None, None, _) if own == Type::Undefined => {
                Err(self.error("state the type of the result in place of `auto`"))
            }
            (ty, result, Some(value)) => {
                let result = result.unwrap_or_else(|| self.variable(ty.unwrap_or(own), None));
                self.frame.result = Some(result);
                self.convert(value, result.ty).map(|value| self.set(result.id, value.id))
            }
        }
    }

    /// A variable with this value and what sets it. A constant that stays so needs none.
    pub fn held(&mut self, value: Typed, is_const: bool) -> (Option<NodeId>, Typed) {
        if value.ty.bits() == 0 || is_const && self.known(value.id).is_some() {
            return (None, Typed::new(value.id, value.ty));
        }
        let (keep, id) = self.temporary(value.id);
        (Some(keep), Typed { id, ty: value.ty, is_place: !is_const })
    }

    /// Gives a name to a value, and returns what has to run for that.
    fn bind(&mut self, declared: &Declared<'r>, name: &'r str, value: Option<Typed>) -> Result<Option<NodeId>> {
        let at = self.at.clone();
        let ty = self.type_of(&declared.ty)?.or(value.map(|value| value.ty)).filter(|&ty| ty != Type::Void);
        self.at = at;
        let ty = ty.ok_or_else(|| self.error(format!("`{name}` needs a value, or a type")))?;
        let (keep, variable) = match value {
            Some(place) if declared.is_reference && !declared.is_const => {
                if !place.is_place || place.ty != ty || !self.is_repeatable(place.id) {
                    return Err(self.error(format!("`{name}` is a reference, so it needs a variable of the type {ty}")));
                }
                (None, place)
            }
            _ => {
                let value = value.unwrap_or_else(|| self.constant(0, ty));
                self.convert(value, ty).map(|value| self.held(value, declared.is_const))?
            }
        };
        self.frame.names.push((name, variable));
        Ok(keep)
    }

    pub fn declaration(&mut self, declared: &Declared<'r>, names: &[(&'r str, Option<Expr<'r>>)]) -> Result<Typed> {
        let (at, mut all) = (self.at.clone(), Vec::new());
        for (name, value) in names {
            let value = value.as_ref().map(|value| self.expression(value)).transpose()?;
            self.at = at.clone();
            all.extend(self.bind(declared, name, value)?);
        }
        let (_, last) = self.frame.names[self.frame.names.len() - 1];
        all.push(last.id);
        Ok(Typed::new(self.sequence(all), last.ty))
    }

    /// Compiles something else's text, and comes back to this one.
    pub fn in_frame(&mut self, frame: Frame<'r>, compile: impl FnOnce(&mut Self) -> Result<Typed>) -> Result<Typed> {
        let (outer, at) = (std::mem::replace(&mut self.frame, frame), self.at.clone());
        let result = self.nested(compile);
        (self.frame, self.at) = (outer, at);
        result
    }

    pub fn inline(&mut self, defined: &Defined<'r>, arguments: &[Typed]) -> Result<Typed> {
        let Function { name, at, result, parameters, body } = &defined.function;
        if arguments.len() != parameters.len() {
            return Err(self.error(format!("`{name}` takes {} arguments", parameters.len())));
        }
        let value = self.in_frame(Frame::new(defined.code), |builder| {
            let mut all = Vec::new();
            for ((declared, name), &argument) in parameters.iter().zip(arguments) {
                builder.at = at.clone();
                all.extend(builder.bind(declared, name, Some(argument))?);
            }
            builder.frame.result_type = builder.type_of(result)?;
            let compiled = builder.statement(body)?;
            all.push(builder.add(Node::Block(compiled), 0));
            builder.at = at.clone();
            let ty = builder.frame.result.map(|result| result.ty).or(builder.frame.result_type).unwrap_or(Type::Void);
            if ty != Type::Void && !body.returns() {
                return Err(builder.error(format!("`{name}` can end without a `return`")));
            }
            all.push(builder.frame.result.map_or_else(|| builder.number(ty.bits(), 0), |result| result.id));
            Ok(Typed::new(builder.sequence(all), ty))
        });
        let is_outermost = self.frame.sees_operands;
        value.map_err(
            |why| if is_outermost { why.note_at(self.frame.code.location(), "it is called here") } else { why },
        )
    }
}
