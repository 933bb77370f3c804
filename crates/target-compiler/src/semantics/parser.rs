//! From text to [`syntax`](super::syntax).

use std::ops::{Deref, DerefMut};

use super::syntax::{Declared, Expr, Form, Function, Statement, TypeName};
use super::types::Type;
use crate::hooks::{ADDITIVE, ASSIGNMENTS, Cursor, Kind, LEVELS, Parsed};

/// Bounds the recursion of the parser, and so that of all that follows it.
const MAX_DEPTH: u32 = 200;

pub struct Parser<'t, 'k> {
    cursor: Cursor<'t>,
    /// Whether a name is an operand, a register or a state. Such a name is no type, and a `<` after it compares.
    is_given: &'k dyn Fn(&str) -> bool,
    declared: Vec<&'t str>,
    depth: u32,
}

impl<'t> Deref for Parser<'t, '_> {
    type Target = Cursor<'t>;

    fn deref(&self) -> &Cursor<'t> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'t, 'k> Parser<'t, 'k> {
    pub fn new(text: &'t str, is_given: &'k dyn Fn(&str) -> bool) -> Self {
        Self { cursor: Cursor::new(text), is_given, declared: Vec::new(), depth: 0 }
    }

    fn is_variable(&self, name: &str) -> bool {
        name.starts_with('$') || self.declared.contains(&name) || (self.is_given)(name)
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(self.mistake("this hook is too long or too deeply nested")) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.deeper().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    pub fn functions(&mut self) -> Parsed<Vec<Function<'t>>> {
        let mut functions = Vec::new();
        while self.peek().kind != Kind::End {
            self.declared.clear();
            while self.eat("static") || self.eat("inline") {}
            let (result, name) = (self.required_type()?.ty, self.name()?);
            self.expect("(")?;
            let parameters = self.list(")", |parser| Ok((parser.required_type()?, parser.new_name()?)))?;
            self.expect("{")?;
            functions.push(Function { name: name.text, at: name.at, result, parameters, body: self.block()? });
        }
        Ok(functions)
    }

    /// Up to any of the tokens `ends`, which is left.
    pub fn statements(&mut self, ends: &[&str]) -> Parsed<Statement<'t>> {
        let mut all = Vec::new();
        while !ends.contains(&self.peek().text) && self.peek().kind != Kind::End {
            all.push(self.statement()?);
        }
        Ok(Statement::Block(all))
    }

    fn statement(&mut self) -> Parsed<Statement<'t>> {
        let at = self.peek().at.clone();
        let parse: &dyn Fn(&mut Self) -> Parsed<Statement<'t>> = match self.peek().text {
            "{" => &Self::block,
            "if" => &Self::conditional,
            "while" => &Self::while_loop,
            "for" => &Self::for_loop,
            "switch" => &Self::switch,
            "break" => &|parser| parser.expect(";").map(|()| Statement::Break(at.clone())),
            "continue" => &|parser| parser.expect(";").map(|()| Statement::Continue(at.clone())),
            "return" => &|parser| Ok(Statement::Return(at.clone(), parser.optional(";")?)),
            "do" | "goto" => {
                return Err(self.unexpected("a declaration, an expression, `if`, `for`, `while` or `switch`"));
            }
            _ => return self.simple_statement(";"),
        };
        self.advance();
        self.nested(parse)
    }

    fn block(&mut self) -> Parsed<Statement<'t>> {
        let block = self.statements(&["}"])?;
        self.expect("}").map(|()| block)
    }

    fn conditional(&mut self) -> Parsed<Statement<'t>> {
        self.eat("constexpr");
        let (condition, yes) = (self.condition()?, self.statement()?);
        let no = if self.eat("else") { self.statement()? } else { Statement::Block(Vec::new()) };
        Ok(Statement::If(condition, yes.into(), no.into()))
    }

    fn while_loop(&mut self) -> Parsed<Statement<'t>> {
        let [start, step] = [(); 2].map(|()| Statement::Block(Vec::new()).into());
        Ok(Statement::Loop { start, condition: Some(self.condition()?), step, body: self.statement()?.into() })
    }

    fn for_loop(&mut self) -> Parsed<Statement<'t>> {
        self.expect("(")?;
        let (start, condition) = (self.simple_statement(";")?.into(), self.optional(";")?);
        Ok(Statement::Loop {
            start,
            condition,
            step: self.simple_statement(")")?.into(),
            body: self.statement()?.into(),
        })
    }

    fn switch(&mut self) -> Parsed<Statement<'t>> {
        let (value, mut arms, mut default) = (self.condition()?, Vec::new(), Statement::Block(Vec::new()));
        self.expect("{")?;
        while !self.eat("}") {
            let (mut labels, mut is_default) = (Vec::new(), false);
            while matches!(self.peek().text, "case" | "default") || labels.is_empty() && !is_default {
                if self.eat("default") {
                    is_default = true;
                } else {
                    labels.push(self.expect("case").and_then(|()| self.binary(0))?);
                }
                self.expect(":")?;
            }
            let arm = self.statements(&["case", "default", "}"])?;
            if !arm.leaves() && self.peek().text != "}" {
                return Err(self.unexpected("`break` or `return`, for a case cannot fall through"));
            }
            if is_default {
                default = arm
            } else {
                arms.push((labels, arm))
            }
            if arms.len() > MAX_DEPTH as usize {
                return Err(self.mistake(format!("a `switch` can have at most {MAX_DEPTH} arms")));
            }
        }
        Ok(Statement::Switch(value, arms, default.into()))
    }

    fn condition(&mut self) -> Parsed<Expr<'t>> {
        self.expect("(")?;
        let value = self.declaration_or_expression()?;
        self.expect(")").map(|()| value)
    }

    /// What stands before the token `end`, if anything.
    fn optional(&mut self, end: &str) -> Parsed<Option<Expr<'t>>> {
        let value = (self.peek().text != end).then(|| self.declaration_or_expression()).transpose()?;
        self.expect(end).map(|()| value)
    }

    fn simple_statement(&mut self, end: &str) -> Parsed<Statement<'t>> {
        Ok(self.optional(end)?.map_or(Statement::Block(Vec::new()), Statement::Expr))
    }

    fn declaration_or_expression(&mut self) -> Parsed<Expr<'t>> {
        let start = self.position;
        let Some(declared) = self.declared_type()?.filter(|_| self.peek().kind == Kind::Name) else {
            self.position = start;
            return self.expression();
        };
        let (at, mut names) = (self.peek().at.clone(), Vec::new());
        while names.is_empty() || self.eat(",") {
            let name = self.new_name()?;
            let value =
                if self.eat("=") { Some(self.expression()) } else { (self.peek().text == "(").then(|| self.unary()) };
            names.push((name, value.transpose()?));
        }
        Ok(Expr { form: Form::Declare(declared, names), at })
    }

    fn new_name(&mut self) -> Parsed<&'t str> {
        let name = self.name()?.text;
        self.declared.push(name);
        Ok(name)
    }

    fn required_type(&mut self) -> Parsed<Declared<'t>> {
        self.declared_type()?.ok_or_else(|| self.unexpected("a type"))
    }

    /// A type with its qualifiers, if one is next.
    fn declared_type(&mut self) -> Parsed<Option<Declared<'t>>> {
        let mut is_const = self.eat("const") || self.eat("constexpr");
        let Some(ty) = self.type_name()? else {
            return if is_const { Err(self.unexpected("a type")) } else { Ok(None) };
        };
        is_const |= self.eat("const");
        Ok(Some(Declared { ty, is_const, is_reference: self.eat("&") }))
    }

    fn type_name(&mut self) -> Parsed<Option<TypeName<'t>>> {
        let word = self.peek().text;
        let plain = Type::named(word);
        if plain.is_none() && !matches!(word, "auto" | "uint" | "sint" | "decltype") || self.is_variable(word) {
            return Ok(None);
        }
        self.advance();
        Ok(Some(match (word, plain) {
            (_, Some(mut ty)) => {
                while let ("char" | "short" | "int" | "long", Type::Int { bits, is_signed }) = (self.peek().text, ty) {
                    let stated = Type::named(self.advance().text).map(Type::bits).filter(|&stated| stated != 32);
                    ty = Type::Int { bits: stated.unwrap_or(bits), is_signed };
                }
                TypeName::Plain(ty)
            }
            ("auto", _) => TypeName::Auto,
            ("decltype", _) => TypeName::Of(self.nested(Self::condition)?.into()),
            _ => {
                let bits = self.expect("<").and_then(|()| self.binary(ADDITIVE))?.into();
                self.expect(">").map(|()| TypeName::Sized { is_signed: word == "sint", bits })?
            }
        }))
    }

    pub fn expression(&mut self) -> Parsed<Expr<'t>> {
        self.nested(|parser| {
            let left = parser.binary(0)?;
            let (operator, at) = (parser.peek().text, parser.peek().at.clone());
            let form = if parser.eat("?") {
                let yes = parser.expression()?.into();
                Form::Choice(left.into(), yes, parser.expect(":").and_then(|()| parser.expression())?.into())
            } else if ASSIGNMENTS.contains(&operator) {
                parser.advance();
                Form::Assign(&operator[..operator.len() - 1], left.into(), parser.expression()?.into())
            } else {
                return Ok(left);
            };
            Ok(Expr { form, at })
        })
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Expr<'t>> {
        let (depth, mut left) = (self.depth, self.unary()?);
        while let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&self.peek().text)) {
            let operator = self.advance();
            let right = self.deeper().and_then(|()| self.binary(level + 1))?;
            left = Expr { form: Form::Binary(operator.text, left.into(), right.into()), at: operator.at };
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr<'t>> {
        self.nested(|parser| {
            if matches!(parser.peek().text, "-" | "+" | "~" | "!" | "++" | "--") {
                let operator = parser.advance();
                return Ok(Expr { form: Form::Prefix(operator.text, parser.unary()?.into()), at: operator.at });
            }
            let value = parser.primary()?;
            if !matches!(parser.peek().text, "++" | "--") {
                return Ok(value);
            }
            let operator = parser.advance();
            Ok(Expr { form: Form::Postfix(operator.text, value.into()), at: operator.at })
        })
    }

    fn primary(&mut self) -> Parsed<Expr<'t>> {
        let (kind, at) = (self.peek().kind, self.peek().at.clone());
        let form = match kind {
            Kind::Number => Form::Number(self.advance().text),
            Kind::Name if self.peek().text == "Subtarget" && matches!(self.second(), "." | "->") => {
                self.position += 2;
                let method = self.name()?;
                self.expect("(").and_then(|()| self.expect(")"))?;
                return Ok(Expr { form: Form::Feature(method.text), at: method.at });
            }
            Kind::Name => self.named()?,
            _ if self.eat("(") => {
                let start = self.position;
                match self.declared_type()? {
                    Some(declared) if self.eat(")") => Form::Cast(declared.ty, self.unary()?.into()),
                    _ => {
                        self.position = start;
                        let value = self.expression()?;
                        return self.expect(")").map(|()| value);
                    }
                }
            }
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(Expr { form, at })
    }

    fn named(&mut self) -> Parsed<Form<'t>> {
        if self.eat("static_cast") {
            let ty = self.expect("<").and_then(|()| self.required_type())?.ty;
            return self.expect(">").and_then(|()| Ok(Form::Cast(ty, self.condition()?.into())));
        }
        if let Some(ty) = self.type_name()? {
            return Ok(Form::Cast(ty, self.condition()?.into()));
        }
        let name = self.advance().text;
        let has_template = self.peek().text == "<" && super::calls::is_built_in(name) && !self.is_variable(name);
        if !has_template && self.peek().text != "(" {
            return Ok(Form::Name(name));
        }
        let mut arguments = if self.eat("<") { self.list(">", |parser| parser.binary(ADDITIVE))? } else { Vec::new() };
        self.expect("(")?;
        arguments.append(&mut self.list(")", Self::expression)?);
        Ok(Form::Call(name, arguments))
    }

    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.has_item(end, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
