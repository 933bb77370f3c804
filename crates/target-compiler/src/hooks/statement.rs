//! Statements and declarations.

use target::hooks::{Expr, ExprId, MAX_LOCALS};

use super::cursor::Parsed;
use super::lexer::Kind;
use super::parser::{Parser, Typed};
use super::{Type, Variable};

impl<'a> Parser<'a> {
    /// A whole hook, and the type that it returns.
    pub fn body(&mut self, variables: &[(&'a str, Variable)]) -> Parsed<(ExprId, Type)> {
        for &(name, kind) in variables {
            self.declare(name, if kind == Variable::Int { Type::I64 } else { Type::Node })?;
        }
        let body = self.statements("")?;
        Ok((body, self.returned.ok_or_else(|| self.mistake("this hook has no `return`"))?))
    }

    fn declare(&mut self, name: &'a str, ty: Type) -> Parsed<u8> {
        if self.locals.len() == MAX_LOCALS {
            return Err(self.mistake(format!("a hook can have at most {MAX_LOCALS} variables")));
        }
        self.locals.push((name, ty));
        Ok(self.locals.len() as u8 - 1)
    }

    fn scoped(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let outer = self.locals.len();
        let result = self.nested(parse);
        self.locals.truncate(outer);
        result
    }

    /// Up to the token `end`, which is left.
    fn statements(&mut self, end: &str) -> Parsed<ExprId> {
        let mut all = Vec::new();
        while self.peek().text != end && self.peek().kind != Kind::End {
            all.push(self.nested(Self::statement)?);
        }
        Ok(self.in_order(all))
    }

    fn in_order(&mut self, statements: Vec<ExprId>) -> ExprId {
        let joined = statements.into_iter().rev().reduce(|rest, first| self.add(Expr::Then(first, rest)));
        joined.unwrap_or_else(|| self.add(Expr::Constant(0)))
    }

    fn statement(&mut self) -> Parsed<ExprId> {
        let parse: fn(&mut Self) -> Parsed<ExprId> = match self.peek().text {
            "{" => Self::block,
            "if" => Self::conditional,
            "while" => Self::while_loop,
            "for" => Self::for_loop,
            "return" => Self::return_value,
            "switch" | "do" | "goto" | "break" | "continue" => {
                return Err(self.unexpected("a declaration, an expression, `if`, `for`, `while` or `return`"));
            }
            _ => return self.simple_statement(";"),
        };
        self.advance();
        self.scoped(parse)
    }

    fn block(&mut self) -> Parsed<ExprId> {
        let block = self.statements("}")?;
        self.expect("}").map(|()| block)
    }

    fn conditional(&mut self) -> Parsed<ExprId> {
        self.expect("(")?;
        let condition = self.condition(")")?;
        let yes = self.scoped(Self::statement)?;
        let no = if self.eat("else") { self.scoped(Self::statement)? } else { self.in_order(Vec::new()) };
        Ok(self.add(Expr::Choose(condition, yes, no)))
    }

    fn while_loop(&mut self) -> Parsed<ExprId> {
        self.expect("(")?;
        let (condition, body) = (self.condition(")")?, self.statement()?);
        Ok(self.add(Expr::While(condition, body)))
    }

    fn for_loop(&mut self) -> Parsed<ExprId> {
        self.expect("(")?;
        let start = self.simple_statement(";")?;
        let condition = if self.eat(";") { self.add(Expr::Constant(1)) } else { self.condition(";")? };
        let (step, body) = (self.simple_statement(")")?, self.statement()?);
        let body = self.add(Expr::Then(body, step));
        let repeat = self.add(Expr::While(condition, body));
        Ok(self.add(Expr::Then(start, repeat)))
    }

    fn return_value(&mut self) -> Parsed<ExprId> {
        let value = self.expression()?;
        let ty = if value.ty.promoted().is_some() || value.ty == Type::TargetConstant { Type::I64 } else { value.ty };
        match *self.returned.get_or_insert(ty) {
            _ if matches!(ty, Type::Context | Type::Evt) => Err(self.mistake(format!("a hook cannot return {ty}"))),
            first if first != ty => {
                Err(self.mistake(format!("this returns {ty}, but an earlier `return` gave {first}")))
            }
            _ => self.expect(";").map(|()| self.add(Expr::Return(value.id))),
        }
    }

    fn condition(&mut self, end: &str) -> Parsed<ExprId> {
        let value = self.declaration_or_expression()?;
        let truth = self.convert(value, Type::BOOL)?;
        self.expect(end).map(|()| truth.id)
    }

    fn simple_statement(&mut self, end: &str) -> Parsed<ExprId> {
        if self.eat(end) {
            return Ok(self.in_order(Vec::new()));
        }
        let value = self.declaration_or_expression()?;
        self.expect(end).map(|()| value.id)
    }

    fn declaration_or_expression(&mut self) -> Parsed<Typed> {
        let start = self.position;
        if let Some(ty) = self.type_name()
            && self.peek().kind == Kind::Name
        {
            let mut all = self.declarator(ty)?;
            while self.eat(",") {
                let next = self.nested(|parser| parser.declarator(ty))?;
                all = Typed { id: self.add(Expr::Then(all.id, next.id)), ..next };
            }
            return Ok(all);
        }
        self.position = start;
        self.expression()
    }

    /// `name`, `name = value` or `name(value)`. Without a type it is `auto`.
    fn declarator(&mut self, ty: Option<Type>) -> Parsed<Typed> {
        let name = self.name()?.text;
        let value = if self.eat("=") {
            self.expression()?
        } else if self.peek().text == "(" {
            self.unary()?
        } else {
            self.constant(0, ty.filter(|&ty| ty != Type::Node).ok_or_else(|| self.unexpected("`=`"))?)
        };
        let value = match ty {
            Some(Type::Context) => self.constant(0, Type::Context),
            // An `SDValue` also holds what `getTargetConstant` gives.
            Some(Type::Node) if matches!(value.ty, Type::TargetConstant | Type::FrameIndex) => value,
            _ => self.convert(value, ty.unwrap_or(value.ty))?,
        };
        let local = self.declare(name, value.ty)?;
        Ok(Typed { id: self.add(Expr::Assign(local, value.id)), ..value })
    }

    /// Reads a type with its qualifiers, if one is next. `auto` is `Some(None)`.
    pub fn type_name(&mut self) -> Option<Option<Type>> {
        let start = self.position;
        while self.eat("const") || self.eat("constexpr") {}
        let first = self.advance().text;
        let mut ty = Type::named(first);
        if ty.is_none() && first != "auto" {
            self.position = start;
            return None;
        }
        while let ("char" | "short" | "int" | "long", Some(Type::Int { bits, is_signed })) = (self.peek().text, ty) {
            let word = Type::named(self.advance().text);
            let stated = if let Some(Type::Int { bits: stated @ (8 | 16 | 64), .. }) = word { stated } else { bits };
            ty = Some(Type::Int { bits: stated, is_signed });
        }
        while self.eat("*") || self.eat("&") || self.eat("const") {}
        Some(ty)
    }
}
