//! The statements that group, repeat or name things.

use base::Result;

use super::{Parser, Scope};
use crate::eval::{Assignment, Collector, Item};
use crate::lexer::{Keyword, Tok};
use crate::operator::Op;
use crate::store::{Check, Sym};
use crate::term::Term;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let unexpected = |this: &Self| Err(this.expected("a statement, such as `def`, `class` or `let`"));
        let Tok::Keyword(keyword) = self.peek() else { return unexpected(self) };
        let action = match keyword {
            Keyword::Class | Keyword::Multiclass | Keyword::Defset | Keyword::Deftype
                if self.multiclass_name.is_some() =>
            {
                return Err(self.error(self.span(), "this statement is not allowed in a multiclass"));
            }
            Keyword::Class | Keyword::Multiclass if !self.pending.is_empty() => {
                return Err(self.error(self.span(), "this statement is not allowed in a `foreach` or an `if`"));
            }
            Keyword::Class => Self::class,
            Keyword::Multiclass => Self::multiclass,
            Keyword::Def => Self::def,
            Keyword::Defm => Self::defm,
            Keyword::Defset => Self::defset,
            Keyword::Deftype => Self::deftype,
            Keyword::Defvar => Self::defvar,
            Keyword::Foreach => Self::foreach,
            Keyword::If => Self::conditional,
            Keyword::Let => Self::let_in,
            Keyword::Assert | Keyword::Dump => |this: &mut Self| this.check().and_then(|it| this.add(Item::Check(it))),
            _ => return unexpected(self),
        };
        self.nested(action)
    }

    /// Carries out a statement, unless it is in something that waits to be instantiated.
    pub(super) fn add(&mut self, item: Item) -> Result<()> {
        let Some(items) = self.pending.last_mut() else { return self.eval.execute(item) };
        items.push(item);
        Ok(())
    }

    /// The statements that `action` reads, not yet carried out.
    pub(super) fn deferred(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Item>> {
        self.pending.push(Vec::new());
        action(self)?;
        Ok(self.pending.pop().unwrap_or_default())
    }

    /// Statements in braces, in the current scope.
    pub(super) fn braced(&mut self) -> Result<()> {
        let open = self.span();
        self.expect(b'{')?;
        while !self.eat(b'}') {
            if self.peek() == Tok::End {
                return Err(self.error(open, "this `{` is never closed"));
            }
            self.statement()?;
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        self.within(Scope::default(), |this| if this.is_at(b'{') { this.braced() } else { this.statement() })
    }

    pub(super) fn defvar(&mut self) -> Result<()> {
        self.advance();
        let (name, span) = self.name("the name of a variable")?;
        self.expect(b'=')?;
        let value = self.value()?;
        self.expect(b';')?;
        self.define_variable(name, value, span)
    }

    fn deftype(&mut self) -> Result<()> {
        self.advance();
        let (name, span) = self.name("the name of a type")?;
        self.expect(b'=')?;
        let (start, ty) = (self.span(), self.ty()?);
        if self.eval.store.types.is_record(ty) {
            return Err(self.error(start, "`deftype` cannot name a class"));
        }
        if self.eval.store.classes.contains_key(&name) || self.type_names.insert(name, ty).is_some() {
            return Err(self.duplicate(span, "the type", name));
        }
        self.expect(b';')
    }

    fn defset(&mut self) -> Result<()> {
        self.advance();
        let (start, ty) = (self.span(), self.ty()?);
        let item_type = self.eval.store.types.item(ty).ok_or_else(|| self.error(start, "expected a list type"))?;
        let (name, span) = self.name("the name of the set")?;
        self.expect(b'=')?;
        self.eval.collectors.push(Collector { item_type, defs: Vec::new() });
        self.braced()?;
        let defs = self.eval.collectors.pop().map(|collector| collector.defs).unwrap_or_default();
        let list = self.store().list(&defs, ty, span);
        self.define_global(name, list, span)
    }

    /// An `assert` or a `dump`.
    pub(super) fn check(&mut self) -> Result<Check> {
        let is_assertion = self.peek() == Tok::Keyword(Keyword::Assert);
        self.advance();
        let start = self.span();
        let condition = is_assertion.then(|| self.value_of_type(Type::INT)).transpose()?;
        let span = self.since(start);
        if is_assertion {
            self.expect(b',')?;
        }
        let mut message = self.value()?;
        if self.eval.store.types.is_record(self.type_of(message)) {
            message = self.eval.apply(Op::Text(crate::operator::TextOp::Repr), &[message], Type::STRING, span)?;
        }
        self.expect(b';')?;
        Ok(Check { condition, message, span })
    }

    fn foreach(&mut self) -> Result<()> {
        self.advance();
        let (name, name_span) = self.name("the name of the loop's variable")?;
        self.expect(b'=')?;
        let start = self.span();
        let list = if self.eat(b'{') { self.indices(b'}')? } else { self.list_or_range()? };
        let (span, ty) = (self.since(start), self.eval.store.types.item(self.type_of(list)).unwrap_or(Type::ANY));
        self.expect_keyword(Keyword::In, "`in`")?;
        let item = self.within(Scope::default(), |this| {
            let (variable, _) = this.define_local(name, ty, name_span)?;
            Ok(Item::Loop { variable, list, items: this.deferred(Self::block)?, span })
        })?;
        self.add(item)
    }

    fn conditional(&mut self) -> Result<()> {
        self.advance();
        let (start, condition) = (self.span(), self.value_of_type(Type::INT)?);
        let span = self.since(start);
        self.expect_keyword(Keyword::Then, "`then`")?;
        let [once, never] = [&[Term::UNSET][..], &[]].map(|items| self.eval.store.list(items, Type::LIST, span));
        let then = self.deferred(Self::block)?;
        let has_else = self.eat_token(Tok::Keyword(Keyword::Else));
        let otherwise = if has_else { self.deferred(Self::block)? } else { Vec::new() };
        // The outer loop binds the condition, so that the defs of one arm cannot change it for the other.
        let (verdict, unused) = (self.eval.declare_local(Sym::NAME), self.eval.declare_local(Sym::NAME));
        let store = self.store();
        let holds = store.add(crate::term::Node::Local(verdict), Type::INT, span);
        let mut arm = |items, lists: [Term; 2]| {
            let list = store.op(Op::If, &[holds, lists[0], lists[1]], Type::LIST, span);
            Item::Loop { variable: unused, list, items, span }
        };
        let items = vec![arm(then, [once, never]), arm(otherwise, [never, once])];
        let [yes, no] = [true, false].map(|bit| store.list(&[Term::bit(bit)], Type::LIST, span));
        let list = self.eval.apply(Op::If, &[condition, yes, no], Type::LIST, span)?;
        self.add(Item::Loop { variable: verdict, list, items, span })
    }

    fn let_in(&mut self) -> Result<()> {
        let outer = self.lets.len();
        self.advance();
        loop {
            let assignment = self.assignment()?;
            self.lets.push(assignment);
            if !self.eat(b',') {
                break;
            }
        }
        self.expect_keyword(Keyword::In, "`in`")?;
        if self.is_at(b'{') { self.block() } else { self.statement() }?;
        self.lets.truncate(outer);
        Ok(())
    }

    pub(super) fn assignment(&mut self) -> Result<Assignment> {
        let (name, span) = self.name("the name of a field")?;
        let close = if self.eat(b'{') { Some(b'}') } else { self.eat(b'<').then_some(b'>') };
        let bits = close.map(|close| self.bit_indices(close)).transpose()?;
        self.expect(b'=')?;
        Ok(Assignment { name, bits, value: self.value()?, span: self.since(span) })
    }
}
