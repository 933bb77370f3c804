//! Compiles `[{ ... }]` blocks, which are written in a subset of C++.
//!
//! One pass parses, checks the types, folds constants and builds the tree. Most of LLVM's helper functions are
//! [macros](library) in the same language, over a few primitives.

mod calls;
mod cursor;
mod expression;
mod interval;
mod lexer;
mod library;
mod parser;
mod statement;
mod types;

use base::Result;
use tablegen::Value;
use target::HookId;
use target::hooks::{Hook, Yield};

use crate::Compiler;
pub(crate) use calls::{feature_named, named_constant};
pub(crate) use cursor::{Cursor, Parsed};
pub(crate) use expression::{ADDITIVE, ASSIGNMENTS, LEVELS, integer_literal};
pub(crate) use lexer::Kind;
pub(crate) use library::{CONSTANTS, FUNCTIONS, Macro};
use parser::Parser;
pub(crate) use types::Type;

/// What a variable that a hook starts with holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// An `int64_t`.
    Int,
    /// An `SDNode *` or an `SDValue`.
    Node,
}

impl Compiler<'_> {
    /// Compiles a block that sees `variables`, which are its arguments when it is run.
    pub fn hook(&mut self, code: Value<'_>, variables: &[(&str, Variable)]) -> Result<HookId> {
        let text = code.str()?;
        let key = (text.to_owned(), variables.iter().map(|&(name, kind)| (name.to_owned(), kind)).collect());
        if let Some(&known) = self.known_hooks.get(&key) {
            return Ok(known);
        }
        let mut parser = Parser::new(text, &mut self.target.hooks.exprs, &self.target.features);
        let (body, returned) = parser.body(variables).map_err(|mistake| mistake.locate(code))?;
        let yields = match returned {
            Type::Node => Yield::Node,
            Type::FrameIndex => Yield::FrameIndex,
            _ => Yield::Number,
        };
        let interval = interval::recognize(&self.target.hooks.exprs, body, variables.len());
        let hook = self.target.hooks.list.push(Hook { body, yields, interval, location: code.location() });
        self.known_hooks.insert(key, hook);
        Ok(hook)
    }
}
