//! Compiles `[{ ... }]` blocks, which are written in a subset of C++.
//!
//! One pass parses, checks the types, folds constants and builds the tree. Most of LLVM's helper functions are
//! [macros](library) in the same language, over a few primitives.

mod calls;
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
use parser::Parser;
use types::Type;

/// What a variable that a hook starts with holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// An `int64_t`.
    Int,
    /// An `SDNode *` or an `SDValue`.
    Node,
}

fn locate(mistake: parser::Mistake, code: Value<'_>) -> base::Diagnostic {
    mistake.notes.into_iter().fold(code.text_error(mistake.at, mistake.message), base::Diagnostic::note)
}

impl Compiler<'_> {
    /// Compiles the `Semantics` of an instruction. Each variable comes with its width, unless it is a signed number.
    pub(crate) fn semantics(
        &mut self,
        code: Value<'_>,
        variables: &[(&str, Option<u8>)],
    ) -> Result<target::hooks::ExprId> {
        let mut parser = Parser::new(code.str()?, &mut self.target.hooks.exprs, &self.target.features);
        parser.semantics(variables).map_err(|mistake| locate(mistake, code))
    }

    /// Compiles a block that sees `variables`, which are its arguments when it is run.
    pub fn hook(&mut self, code: Value<'_>, variables: &[(&str, Variable)]) -> Result<HookId> {
        let text = code.str()?;
        let key = (text.to_owned(), variables.iter().map(|&(name, kind)| (name.to_owned(), kind)).collect());
        if let Some(&known) = self.known_hooks.get(&key) {
            return Ok(known);
        }
        let mut parser = Parser::new(text, &mut self.target.hooks.exprs, &self.target.features);
        let (body, returned) = parser.body(variables).map_err(|mistake| locate(mistake, code))?;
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
