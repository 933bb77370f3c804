//! Attributes and calling conventions.

use std::borrow::Cow;
use std::sync::LazyLock;

use base::Result;
use rustc_hash::FxHashSet;

use super::{Parser, Tok, Token};
use crate::{Attributes, FunctionAttributes, Marks, Traits};

/// The attributes of functions that change nothing in a back end. Some take arguments in parentheses.
const OPTIMIZER_HINTS: &str = "allockind allocsize alwaysinline argmemonly builtin convergent coro_elide_safe \
    coro_only_destroy_when_complete denormal_fpenv disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory mustprogress \
    nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noinline nomerge nooutline \
    noprofile norecurse nosanitize_bounds nosanitize_coverage nosync null_pointer_is_valid optdebug optforfuzzing \
    optnone presplitcoroutine readnone readonly sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_thread sanitize_type skipprofile speculatable strictfp vscale_range willreturn writeonly";

static IGNORED: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| OPTIMIZER_HINTS.split(' ').map(str::as_bytes).collect());

fn function_trait(word: &[u8]) -> Option<Traits> {
    Some(match word {
        b"noreturn" => Traits::NO_RETURN,
        b"nounwind" => Traits::NO_UNWIND,
        b"uwtable" => Traits::UNWIND_TABLE,
        b"cold" => Traits::COLD,
        b"returns_twice" => Traits::RETURNS_TWICE,
        b"optsize" | b"minsize" => Traits::SMALL,
        b"naked" => Traits::NAKED,
        b"noredzone" => Traits::NO_RED_ZONE,
        b"ssp" => Traits::PROTECT,
        b"sspstrong" => Traits::PROTECT_STRONG,
        b"sspreq" => Traits::PROTECT_ALWAYS,
        b"nobuiltin" => Traits::NO_BUILTIN,
        b"nonlazybind" => Traits::NON_LAZY_BIND,
        b"noimplicitfloat" => Traits::NO_IMPLICIT_FLOAT,
        _ => return IGNORED.contains(word).then_some(Traits::NONE),
    })
}

fn mark(word: &[u8]) -> Option<Marks> {
    Some(match word {
        b"zeroext" => Marks::ZERO_EXTEND,
        b"signext" => Marks::SIGN_EXTEND,
        b"inreg" => Marks::IN_REG,
        b"nest" => Marks::NEST,
        b"noundef" | b"nonnull" | b"noalias" | b"nocapture" | b"readonly" | b"readnone" | b"writeonly" | b"immarg"
        | b"returned" | b"nofree" | b"writable" | b"dead_on_unwind" | b"allocalign" | b"allocptr" | b"noext" => {
            Marks::NONE
        }
        _ => return None,
    })
}

impl<'s> Parser<'_, 's> {
    /// The attributes of an argument or of a result.
    #[inline]
    pub(super) fn value_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if let Some(mark) = self.keyword(mark) {
                attributes.marks |= mark;
            } else if self.at(Tok::String) {
                self.string_attribute()?;
            } else if !self.at(Tok::Word) || !self.attribute_with_argument(&mut attributes)? {
                return Ok(attributes);
            }
        }
    }

    fn attribute_with_argument(&mut self, attributes: &mut Attributes) -> Result<bool> {
        match self.word() {
            b"align" => {
                self.lexer.advance();
                let in_parentheses = self.at(Tok::Punct(b'('));
                let log2 = if in_parentheses { self.parenthesized(Self::alignment) } else { self.alignment() };
                attributes.align_log2 = Some(log2?);
            }
            b"dereferenceable" | b"dereferenceable_or_null" | b"alignstack" => {
                self.lexer.advance();
                self.parenthesized(Self::count)?;
            }
            word @ (b"byval" | b"sret" | b"elementtype" | b"byref") => {
                self.lexer.advance();
                attributes.pointee =
                    self.parenthesized(if word == b"byval" { Self::sized_type } else { Self::any_type })?;
                attributes.marks |= match word {
                    b"byval" => Marks::BY_VAL,
                    b"sret" => Marks::SRET,
                    _ => Marks::NONE,
                };
            }
            word @ (b"captures" | b"nofpclass" | b"initializes" | b"range" | b"dead_on_return") => {
                self.lexer.advance();
                if word != b"dead_on_return" || self.at(Tok::Punct(b'(')) {
                    self.hint_arguments()?;
                }
            }
            b"inalloca" | b"preallocated" | b"swiftself" | b"swiftasync" | b"swifterror" => {
                return self.unsupported(&format!("the attribute `{}`", self.shown(self.lexer.token)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What a hint has in parentheses means nothing here, but must be made of words, numbers and lists of them.
    fn hint_arguments(&mut self) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.at(Tok::Punct(b'(')) {
                return parser.nested(Self::hint_arguments);
            }
            let start = parser.here();
            while matches!(
                parser.lexer.token.kind,
                Tok::Word | Tok::Label | Tok::Integer | Tok::String | Tok::Punct(b'|')
            ) {
                parser.lexer.advance();
            }
            if parser.here() == start { Err(parser.unexpected("the argument of an attribute")) } else { Ok(()) }
        })
    }

    fn string_attribute(&mut self) -> Result<(crate::Text<'s>, crate::Text<'s>)> {
        Ok((self.string()?, if self.eat(b'=') { self.string()? } else { Cow::Borrowed(&[][..]) }))
    }

    /// Reads attributes into `attributes`, up to a reference to a group, which it takes and returns, or to their end.
    pub(super) fn function_attributes(&mut self, attributes: &mut FunctionAttributes<'s>) -> Result<Option<Token>> {
        loop {
            match (self.lexer.token.kind, self.word()) {
                (Tok::Group, _) => return Ok(Some(self.lexer.take())),
                (Tok::String, _) => attributes.strings.push(self.string_attribute()?),
                (_, b"alignstack") => {
                    self.lexer.advance();
                    let log2 = if self.eat(b'=') { self.alignment() } else { self.parenthesized(Self::alignment) };
                    attributes.stack_align = Some(1 << log2?);
                }
                (_, b"safestack" | b"shadowcallstack" | b"speculative_load_hardening") => {
                    return self.unsupported(&format!("the attribute `{}`", self.shown(self.lexer.token)));
                }
                (Tok::Word, _) if let Some(traits) = self.keyword(function_trait) => {
                    attributes.traits |= traits;
                    if self.at(Tok::Punct(b'(')) {
                        self.hint_arguments()?;
                    }
                }
                _ => return Ok(None),
            }
        }
    }

    pub(super) fn group(&self, token: Token) -> Option<&FunctionAttributes<'s>> {
        self.names().groups.get(&token.number())
    }

    /// The keyword of a calling convention other than the default, if there is one. `cc 10` is spelt as in the source.
    #[inline]
    pub(super) fn convention(&mut self) -> Result<Option<&'s str>> {
        let (word, start) = (self.word(), self.here() as usize);
        let is_numbered = word.strip_prefix(b"cc").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit));
        if !word.ends_with(b"cc") && !is_numbered {
            return Ok(None);
        }
        self.lexer.advance();
        if word == b"cc" {
            self.count()?;
        }
        let keyword = std::str::from_utf8(&self.lexer.bytes[start..self.lexer.previous_end as usize]).ok();
        Ok(keyword.filter(|keyword| !matches!(*keyword, "ccc" | "cc0" | "cc 0")))
    }
}
