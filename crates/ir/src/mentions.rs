//! Which globals have their address taken, found without parsing any body.

use base::{BitSet, Idx};

use crate::Module;
use crate::parse::{Lexer, Tok};

impl Module<'_> {
    /// The globals whose name stands somewhere without a list of arguments or parameters after it.
    pub fn mentioned_as_values(&self) -> BitSet {
        let (mut lexer, mut mentioned) = (Lexer::new(&self.source.bytes, 0), BitSet::default());
        while lexer.token.kind != Tok::End {
            let token = lexer.take();
            if token.kind == Tok::Global
                && lexer.token.kind != Tok::Punct(b'(')
                && let Some(id) = self.global_named(&lexer.global_name(token))
            {
                mentioned.insert(id.index());
            }
        }
        mentioned
    }
}
