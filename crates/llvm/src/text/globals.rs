//! Global variables, aliases, and the headers of functions.

use base::{Result, Slice, Span};

use super::bodies::{Extent, position_of_name, span_of};
use super::{Parser, Tok, Token};
use ir::vocabulary::Place;
use ir::{
    CodeModel, Definition, Function, FunctionAttributes, Global, GlobalId, Intrinsic, Linkage, Parameter, TlsModel,
    Type, Variable, keywords, typing,
};

impl<'s> Parser<'_, 's> {
    /// The keywords from the linkage to the storage class. Returns whether they make it a declaration.
    fn binding(&mut self, global: &mut Global<'s>) -> bool {
        let linkage = self.keyword(keywords::linkage);
        global.linkage = linkage.unwrap_or_default();
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(keywords::visibility).unwrap_or_default();
        global.dso_local |= global.is_local_by_binding();
        self.keyword(|word| matches!(word, b"dllimport" | b"dllexport").then_some(()));
        matches!(linkage, Some(Linkage::External | Linkage::ExternWeak))
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if !self.eat(b'(') {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        let model = self.keyword(keywords::tls_model);
        let model = model.ok_or_else(|| self.unexpected("`localdynamic`, `initialexec` or `localexec`"))?;
        self.expect(b')').map(|()| Some(model))
    }

    fn unnamed_addr(&mut self) -> bool {
        !self.eat_word("local_unnamed_addr") && self.eat_word("unnamed_addr")
    }

    /// One of the keywords that follow a global's type or attributes. Returns whether there was one.
    fn property(&mut self, global: &mut Global<'s>) -> Result<bool> {
        let span = self.lexer.token.span();
        let is_of_function = matches!(self.word(), b"prefix" | b"prologue" | b"personality");
        let Some((word, _)) = (if is_of_function { None } else { self.known_word(Place::Global)? }) else {
            return Ok(false);
        };
        match word {
            b"section" => global.section = Some(self.string()?),
            b"align" => global.align = Some(1 << self.alignment()?),
            b"comdat" => {
                let mut name = global.name.clone();
                if self.at(Tok::Punct(b'(')) {
                    let token = self.parenthesized(|parser| parser.token(Tok::Comdat, "the name of a COMDAT"))?;
                    name = self.lexer.text(token);
                }
                global.comdat = Some(self.comdat(name, span));
            }
            b"code_model" => {
                let start = self.here();
                let model = CodeModel::named(&self.string()?);
                self.require(model.is_some(), start, "a code model is tiny, small, kernel, medium or large")?;
                global.code_model = model;
            }
            _ => {
                self.require(word.windows(8).any(|it| it == b"sanitize"), span.start, "this keyword is out of place")?
            }
        }
        Ok(true)
    }

    /// `!kind !7`. The global is known later if this comes first.
    fn attachment(&mut self) -> Result<Option<(&'s [u8], Token)>> {
        let kind = self.lexer.take();
        let is_implemented = self.admit_metadata(kind)?;
        let first = self.lexer.token;
        self.metadata_node()?;
        Ok(is_implemented.then(|| (self.lexer.name(kind), first)))
    }

    fn attach(&mut self, id: GlobalId, attachments: impl IntoIterator<Item = (&'s [u8], Token)>) {
        self.tables().attachments.extend(attachments.into_iter().map(|(kind, first)| (id, kind, first)));
    }

    /// The attributes of a global, whose groups are looked up at the end of the module.
    fn global_attributes(&mut self, id: GlobalId, attributes: &mut FunctionAttributes<'s>) -> Result<()> {
        while let Some(group) = self.function_attributes(attributes)? {
            self.tables().groups_used.push((id, group));
        }
        Ok(())
    }

    fn define(&mut self, id: GlobalId, global: Global<'s>) -> Result<()> {
        let earlier = &self.globals()[id];
        if !matches!(earlier.definition, Definition::Missing) {
            let error = self
                .source
                .error(span_of(self.source, global.at), format!("`@{}` is defined twice", global.display_name()));
            return Err(
                error.note_at(self.source.locate(span_of(self.source, earlier.at)), "the first definition is here")
            );
        }
        typing::global_name(&global.name).map_err(|error| self.place(error, span_of(self.source, global.at)))?;
        let tables = self.tables();
        tables.globals[id] = global;
        tables.order.push(id);
        Ok(())
    }

    pub(super) fn global_definition(&mut self) -> Result<()> {
        let name = self.lexer.take();
        let id = self.global(name)?;
        let mut global = Global { name: self.lexer.global_name(name), at: position_of_name(name), ..Global::default() };
        self.expect(b'=')?;
        let is_declaration = self.binding(&mut global);
        global.thread_local = self.thread_local()?;
        global.unnamed_addr = self.unnamed_addr();
        global.address_space = self.address_space()?.unwrap_or(0);
        global.is_externally_initialized = self.eat_word("externally_initialized");
        global.definition = match self.word() {
            b"global" | b"constant" => Definition::Variable(self.variable(is_declaration)?),
            b"alias" | b"ifunc" => self.alias()?,
            _ => return Err(self.unexpected("`global`, `constant`, `alias` or `ifunc`")),
        };
        while self.eat(b',') {
            if self.at(Tok::MetaName) {
                let attachment = self.attachment()?;
                self.attach(id, attachment);
            } else if !self.property(&mut global)? {
                return Err(self.unexpected("`align`, `section`, `comdat` or metadata"));
            }
        }
        let mut attributes = FunctionAttributes::default();
        self.global_attributes(id, &mut attributes)?;
        global.strings = attributes.strings;
        self.define(id, global)
    }

    fn variable(&mut self, is_declaration: bool) -> Result<Variable> {
        let is_constant = self.word() == b"constant";
        self.lexer.advance();
        let start = self.here();
        let ty = if is_declaration { self.value_type()? } else { self.sized_type()? };
        self.check(ir::typing::fixed_size(self.scope(), ty), start)?;
        let initializer = if is_declaration { None } else { Some(self.operand(ty)?) };
        Ok(Variable { ty, is_constant, initializer })
    }

    fn alias(&mut self) -> Result<Definition<'s>> {
        let is_ifunc = self.word() == b"ifunc";
        self.lexer.advance();
        let ty = self.any_type()?;
        self.expect(b',')?;
        let start = self.here();
        let is_untyped = matches!(self.word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr");
        let target = if is_untyped { self.operand(Type::PTR)? } else { self.typed_operand()? };
        self.check(typing::aliasee(self.scope(), target), start)?;
        Ok(if is_ifunc { Definition::Ifunc(target) } else { Definition::Alias(ty, target) })
    }

    pub(super) fn function(&mut self) -> Result<()> {
        let start = self.here();
        let is_definition = self.word() == b"define";
        self.lexer.advance();
        let early = if is_definition { Vec::new() } else { self.function_metadata()? };
        let mut global = Global::default();
        let mut function = Function::default();
        self.binding(&mut global);
        self.check(typing::function_linkage(global.linkage, is_definition), start)?;
        let first_parameter = self.tables().parameter_names.len();
        let name = self.prototype(&mut function)?;
        let id = self.global(name)?;
        global.name = self.lexer.global_name(name);
        global.at = position_of_name(name);
        self.attach(id, early);
        function.intrinsic = Intrinsic::named(&global.name);
        self.function_properties(id, &mut global, &mut function)?;
        if is_definition {
            self.check(typing::definition(&function), name.start)?;
            let attachments = self.function_metadata()?;
            self.attach(id, attachments);
            let body = self.extent()?;
            let parameters = Slice::since(first_parameter, &self.tables().parameter_names);
            self.tables().extents.insert(id, Extent { body, parameters });
            function.has_body = true;
        }
        global.definition = Definition::Function(Box::new(function));
        self.define(id, global)
    }

    /// From the calling convention to the closing parenthesis. Returns the function's name.
    fn prototype(&mut self, function: &mut Function<'s>) -> Result<Token> {
        function.convention = self.convention()?;
        function.result_attributes = self.value_attributes()?;
        let start = self.here();
        function.result = self.any_type()?;
        self.check(typing::result(self.scope(), function.result), start)?;
        let name = self.token(Tok::Global, "the name of a function")?;
        function.variadic = self.parameter_list(|parser| {
            let start = parser.here();
            let ty = parser.value_type()?;
            let attributes = parser.value_attributes()?;
            parser.check(typing::marks(ty, attributes.marks), start)?;
            let name = parser.at(Tok::Local).then(|| parser.lexer.take());
            parser.tables().parameter_names.push(name);
            function.parameters.push(Parameter { ty, attributes });
            Ok(())
        })?;
        Ok(name)
    }

    fn function_properties(
        &mut self,
        id: GlobalId,
        global: &mut Global<'s>,
        function: &mut Function<'s>,
    ) -> Result<()> {
        global.unnamed_addr = self.unnamed_addr();
        global.address_space = self.address_space()?.unwrap_or(self.layout.program_space);
        self.global_attributes(id, &mut function.attributes)?;
        while self.property(global)? {}
        for (word, data) in [("prefix", &mut function.prefix), ("prologue", &mut function.prologue)] {
            if self.eat_word(word) {
                let start = self.here();
                let ty = self.sized_type()?;
                self.check(ir::typing::fixed_size(self.scope(), ty), start)?;
                *data = Some(self.operand(ty)?);
            }
        }
        if self.eat_word("personality") {
            function.personality = Some(self.typed_operand()?);
        }
        Ok(())
    }

    /// Attachments without commas.
    fn function_metadata(&mut self) -> Result<Vec<(&'s [u8], Token)>> {
        let mut attachments = Vec::new();
        while self.at(Tok::MetaName) {
            attachments.extend(self.attachment()?);
        }
        Ok(attachments)
    }

    fn extent(&mut self) -> Result<Span> {
        let open = self.lexer.token;
        if open.kind != Tok::Punct(b'{') {
            return Err(self.unexpected("`{`"));
        }
        if !self.lexer.skip_group() {
            return self.error(open.span(), "the body of this function is never closed");
        }
        Ok(self.since(open.end))
    }
}
