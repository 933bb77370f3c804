//! Parses a program and builds its module, in one pass.
//!
//! Every number is a vector with a lane for each pixel, so every `if` and `while` is divergent. The builder keeps track of
//! the masks, and nothing here mentions one.

use std::collections::HashMap;

use dagsmith::builder::{Binary, Builder, Compare, Function, Type, Unary, Value, Variable};
use dagsmith::{Module, Target};

use crate::tokens::{Result, Tokens};

pub const LANES: u32 = 8;
/// What `pixel` assigns to, from the lowest byte of a pixel up.
const CHANNELS: [&str; 3] = ["red", "green", "blue"];
const LIBRARY: [&str; 8] = ["sqrt", "fabs", "floor", "sin", "cos", "exp", "log", "log2"];

#[derive(Clone, Copy)]
enum Operator {
    Arithmetic(Binary),
    Comparison(Compare),
}

/// With how tightly it binds.
fn operator(word: &str) -> Option<(u32, Operator)> {
    use Operator::{Arithmetic, Comparison};
    Some(match word {
        "|" => (1, Arithmetic(Binary::Or)),
        "&" => (2, Arithmetic(Binary::And)),
        "==" => (3, Comparison(Compare::Equal)),
        "!=" => (3, Comparison(Compare::NotEqual)),
        "<" => (3, Comparison(Compare::Less)),
        "<=" => (3, Comparison(Compare::LessOrEqual)),
        ">" => (3, Comparison(Compare::Greater)),
        ">=" => (3, Comparison(Compare::GreaterOrEqual)),
        "+" => (4, Arithmetic(Binary::Add)),
        "-" => (4, Arithmetic(Binary::Subtract)),
        "*" => (5, Arithmetic(Binary::Multiply)),
        "/" => (5, Arithmetic(Binary::Divide)),
        _ => return None,
    })
}

struct Compiler<'s> {
    tokens: Tokens<'s>,
    b: Builder,
    floats: Type,
    ints: Type,
    functions: HashMap<&'s str, Function>,
    /// The innermost is the last.
    variables: Vec<(&'s str, Variable)>,
}

pub fn module(source: &str, target: &Target) -> Result<Module> {
    let (floats, ints) = (Type::F32.vector(LANES), Type::I32.vector(LANES));
    let (tokens, b) = (Tokens::new(source), Builder::new(target));
    let mut compiler = Compiler { tokens, b, floats, ints, functions: HashMap::new(), variables: Vec::new() };
    while !compiler.tokens.peek(0).is_empty() {
        compiler.function()?;
    }
    let pixel = *compiler.functions.get("pixel").ok_or("the program has no function `pixel`")?;
    compiler.render(pixel);
    compiler.b.finish().map_err(|error| error.message().into())
}

impl<'s> Compiler<'s> {
    fn function(&mut self) -> Result<()> {
        self.tokens.expect("fn")?;
        let name = self.tokens.name()?;
        let parameters = self.list(|this| this.tokens.name())?;
        let result = if name == "pixel" { self.ints } else { self.floats };
        let function =
            self.b.declare_divergent(&format!("spmd.{name}"), result, &vec![self.floats; parameters.len()], LANES);
        self.b.make_internal(function);
        self.functions.insert(name, function);
        self.b.begin(function);
        self.variables.clear();
        for (index, name) in parameters.into_iter().enumerate() {
            let value = self.b.parameter(index);
            self.define(name, value);
        }
        let zero = self.b.zero(self.floats);
        CHANNELS.into_iter().filter(|_| name == "pixel").for_each(|channel| self.define(channel, zero));
        let last = self.block()?.unwrap_or(zero);
        let result = if name == "pixel" { self.colour()? } else { last };
        self.b.ret(Some(result));
        self.b.end();
        self.check()
    }

    /// Gives the value of an expression that ends it.
    fn block(&mut self) -> Result<Option<Value>> {
        self.tokens.expect("{")?;
        let (scope, mut last) = (self.variables.len(), None);
        while last.is_none() && self.tokens.peek(0) != "}" {
            last = self.statement()?;
            self.check()?;
        }
        self.variables.truncate(scope);
        self.tokens.expect("}").map(|()| last)
    }

    fn statement(&mut self) -> Result<Option<Value>> {
        if self.tokens.eat("if") {
            let condition = self.expression(0)?;
            self.b.begin_if(condition);
            self.block()?;
            if self.tokens.eat("else") {
                self.b.begin_else();
                self.block()?;
            }
            self.b.end_if();
        } else if self.tokens.eat("while") {
            self.b.begin_loop(LANES);
            let condition = self.expression(0)?;
            self.b.continue_if(condition);
            self.block()?;
            self.b.end_loop();
        } else if self.tokens.eat("let") {
            let (name, value) = self.assignment()?;
            self.define(name, value);
        } else if self.tokens.peek(1) == "=" {
            let (name, value) = self.assignment()?;
            self.b.set(self.variable(name)?, value);
        } else {
            return self.expression(0).map(Some);
        }
        Ok(None)
    }

    fn assignment(&mut self) -> Result<(&'s str, Value)> {
        let name = self.tokens.name()?;
        self.tokens.expect("=")?;
        let value = self.expression(0)?;
        self.tokens.expect(";").map(|()| (name, value))
    }

    /// Takes the operators that bind more tightly than `outer`.
    fn expression(&mut self, outer: u32) -> Result<Value> {
        let mut left = self.term()?;
        while let Some((strength, operator)) = operator(self.tokens.peek(0)).filter(|it| it.0 > outer) {
            self.tokens.take();
            let right = self.expression(strength)?;
            left = match operator {
                Operator::Arithmetic(operation) => self.b.binary(operation, left, right),
                Operator::Comparison(comparison) => self.b.compare(comparison, left, right),
            };
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<Value> {
        match self.tokens.take() {
            "-" => self.term().map(|value| self.b.unary(Unary::Negate, value)),
            "(" => self.expression(0).and_then(|value| self.tokens.expect(")").map(|()| value)),
            word if let Ok(number) = word.parse() => Ok(self.b.float(self.floats, number)),
            name if self.tokens.peek(0) == "(" => {
                let arguments = self.list(|this| this.expression(0))?;
                match self.functions.get(name) {
                    Some(&function) => Ok(self.b.call(function, &arguments)),
                    None if LIBRARY.contains(&name) => {
                        Ok(self.b.intrinsic(&format!("llvm.{name}.v{LANES}f32"), self.floats, &arguments))
                    }
                    None => self.tokens.fail(format!("there is no function `{name}`")),
                }
            }
            name => Ok(self.b.get(self.variable(name)?)),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.tokens.expect("(")?;
        let mut items = Vec::new();
        while !self.tokens.eat(")") {
            items.first().map_or(Ok(()), |_| self.tokens.expect(","))?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn define(&mut self, name: &'s str, value: Value) {
        self.variables.push((name, self.b.variable(value)));
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let found = self.variables.iter().rfind(|variable| variable.0 == name);
        found.map_or_else(|| self.tokens.fail(format!("`{name}` is unknown")), |variable| Ok(variable.1))
    }

    /// The builder checks the types, and this gives its complaint a line.
    fn check(&self) -> Result<()> {
        self.b.error().map_or(Ok(()), |error| self.tokens.fail(error.message().into()))
    }

    /// The channels, each from 0 to 1, as the bytes of a pixel.
    fn colour(&mut self) -> Result<Value> {
        let mut pixel = self.b.zero(self.ints);
        for (name, shift) in CHANNELS.into_iter().zip([0, 8, 16]) {
            let (mut level, b) = (self.b.get(self.variable(name)?), &mut self.b);
            for (operation, number) in
                [(Binary::Max, 0.0), (Binary::Min, 1.0), (Binary::Multiply, 255.0), (Binary::Add, 0.5)]
            {
                let number = b.float(self.floats, number);
                level = b.binary(operation, level, number);
            }
            let (byte, shift) = (b.convert(level, self.ints, true), b.int(self.ints, shift));
            let placed = b.binary(Binary::ShiftLeft, byte, shift);
            pixel = b.binary(Binary::Or, pixel, placed);
        }
        Ok(pixel)
    }

    /// `render(pixels, width, y)` calls `pixel` across a row. The lanes past its end leave the loop, and store nothing.
    fn render(&mut self, pixel: Function) {
        let Self { b, floats, ints, .. } = self;
        let render = b.declare("render", Type::VOID, &[Type::PTR, Type::I32, Type::F32]);
        b.begin(render);
        let [pixels, width, y] = [0, 1, 2].map(|index| b.parameter(index));
        let [width, y] = [width, y].map(|scalar| b.splat(scalar, LANES));
        let (zero, step, half) = (b.zero(Type::I32), b.int(Type::I32, LANES.into()), b.float(*floats, 0.5));
        let start = b.variable(zero);
        b.begin_loop(LANES);
        let first = b.get(start);
        let (firsts, numbers) = (b.splat(first, LANES), b.lane_numbers(*ints));
        let column = b.binary(Binary::Add, firsts, numbers);
        let is_in_row = b.compare(Compare::Less, column, width);
        b.continue_if(is_in_row);
        let [left, scale] = [column, width].map(|value| b.convert(value, *floats, true));
        let centre = b.binary(Binary::Add, left, half);
        let x = b.binary(Binary::Divide, centre, scale);
        let (colours, address) = (b.call(pixel, &[x, y]), b.element_address(Type::I32, pixels, first));
        b.store(colours, address);
        let next = b.binary(Binary::Add, first, step);
        b.set(start, next);
        b.end_loop();
        b.end();
    }
}
