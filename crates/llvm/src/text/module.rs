//! The top level of a module. Of a function's body it finds only the extent.

use std::collections::BTreeMap;

use base::{IdxVec, Result, Source, Span};
use rustc_hash::FxHashMap;

use super::bodies::{Extent, TextBodies, position_of_name, span_of};
use super::nodes::read_node;
use super::{Context, Lexer, Names, Parser, Tok, Token};
use ir::pool::Pool;
use ir::{
    Comdat, ComdatId, Compound, DataLayout, Definition, FunctionAttributes, Global, GlobalId, Header, Metadata, Module,
    Position, Text, Type,
};

/// A module while it is read, with what has been used but not defined yet.
#[derive(Default)]
pub(super) struct Tables<'s> {
    pub names: Names<'s>,
    pub globals: IdxVec<GlobalId, Global<'s>>,
    pub order: Vec<GlobalId>,
    pub comdats: IdxVec<ComdatId, Comdat<'s>>,
    pub comdat_ids: FxHashMap<Text<'s>, ComdatId>,
    pub asm: Vec<(Text<'s>, Position)>,
    pub symbols: FxHashMap<Text<'s>, GlobalId>,
    pub metadata_lists: BTreeMap<&'s [u8], Metadata>,
    pub extents: FxHashMap<GlobalId, Extent>,
    pub parameter_names: Vec<Option<Token>>,
    pub undefined_types: FxHashMap<Type, Token>,
    pub undefined_comdats: FxHashMap<ComdatId, Span>,
    /// The numbers of nodes that were named before they were defined, and where.
    pub early_metadata: Vec<(u32, u32)>,
    /// No comment starts between the latest definition of metadata and this offset.
    pub next_semicolon: usize,
    /// The groups of attributes of each global.
    pub groups_used: Vec<(GlobalId, Token)>,
    /// The metadata of each global: its kind, and its first token.
    pub attachments: Vec<(GlobalId, &'s [u8], Token)>,
}

/// What a file is if it is clearly no IR, and how to get some.
fn other_format(source: &Source) -> Option<(&'static str, &'static str)> {
    const FROM_C: &str = "make IR with `clang -O2 -S -emit-llvm`, or compile C with `dagsmith cc`";
    const C_WORDS: [&[u8]; 10] =
        [b"#include", b"#define", b"#ifndef", b"#pragma", b"int", b"void", b"static", b"typedef", b"struct", b"extern"];
    let lexer = Lexer::new(&source.bytes, 0);
    match source.bytes.trim_ascii_start() {
        [0x7f, b'E', b'L', b'F', ..] => Some(("an object file", FROM_C)),
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] => Some(("an archive", FROM_C)),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(("UTF-16", "convert it with `iconv -f UTF-16 -t UTF-8`")),
        [b'.', ..] => Some(("assembly", "assemble it with `dagsmith asm`, or make IR with `clang -S -emit-llvm`")),
        [b'/', b'/' | b'*', ..] => Some(("source code", FROM_C)),
        _ => C_WORDS.contains(&lexer.raw(lexer.token)).then_some(("source code", FROM_C)),
    }
}

/// Reads `source_filename` and the `target` lines, which come before everything else.
pub fn parse_header(source: &Source) -> Result<Header> {
    if let Some((what, remedy)) = other_format(source) {
        return Err(source.error(Span::default(), format!("this is {what}, not the text of LLVM IR")).note(remedy));
    }
    let layout = DataLayout::default();
    Parser::of_module(source, &layout, &Pool::default(), &mut Pool::default(), &mut Tables::default()).header()
}

/// Reads all but the bodies of functions and the contents of metadata. `default_layout` holds if the module states
/// none.
pub fn parse<'s>(source: &'s Source, default_layout: &DataLayout) -> Result<Module<'s>> {
    let header = parse_header(source)?;
    let layout = header.layout.as_ref().map_or(default_layout, |(layout, _)| layout).clone();
    let mut pool = Pool::default();
    let mut tables = Tables::default();
    Parser::of_module(source, &layout, &Pool::default(), &mut pool, &mut tables).top_level()?;
    let Tables { names, globals, order, comdats, asm, symbols, metadata_lists, extents, parameter_names, .. } = tables;
    let read = |node| read_node(&source.bytes, &names, &symbols, node);
    let list = metadata_lists.get(&b"llvm.module.flags"[..]).map(|&list| read(list)).unwrap_or_default();
    let flags: Vec<_> = list.links().map(|id| (id, read(id))).collect();
    let bodies = Box::new(TextBodies { source, names, extents, parameter_names });
    let name = &source.name;
    let mut module = Module {
        name,
        header,
        layout,
        globals,
        order,
        comdats,
        asm,
        symbols,
        metadata_lists,
        pool,
        bodies,
        flags: Vec::new(),
    };
    flags.iter().try_for_each(|(id, node)| module.add_flag(*id, node))?;
    Ok(module)
}

impl<'p, 's> Parser<'p, 's> {
    fn of_module(
        source: &'s Source,
        layout: &'p DataLayout,
        shared: &'p Pool,
        pool: &'p mut Pool,
        tables: &'p mut Tables<'s>,
    ) -> Self {
        let lexer = Lexer::new(&source.bytes, 0);
        let context = Context::Module(tables);
        Self { source, lexer, layout, shared, pool, context, stack: Vec::new(), depth: 0, written_addresses: None }
    }

    pub(super) fn tables(&mut self) -> &mut Tables<'s> {
        match &mut self.context {
            Context::Module(tables) => tables,
            Context::Body(..) => unreachable!("only the top level defines things"),
        }
    }

    pub(super) fn undefined<T>(&self, token: Token) -> Result<T> {
        self.error(token.span(), format!("`{}` is not defined", self.shown(token)))
    }

    fn top_level(&mut self) -> Result<()> {
        self.header()?;
        while !self.at(Tok::End) {
            self.entity()?;
        }
        self.find_block_addresses()?;
        self.check_definitions()?;
        self.link();
        Ok(())
    }

    fn assigned_string(&mut self) -> Result<(String, Position)> {
        self.expect(b'=')?;
        let at = position_of_name(self.lexer.token);
        Ok((String::from_utf8_lossy(&self.string()?).into_owned(), at))
    }

    fn header(&mut self) -> Result<Header> {
        let mut header = Header::default();
        loop {
            if self.eat_word("source_filename") {
                header.source_filename = Some(self.assigned_string()?.0);
            } else if !self.eat_word("target") {
                return Ok(header);
            } else if self.eat_word("triple") {
                header.triple = Some(self.assigned_string()?).filter(|(triple, _)| !triple.is_empty());
            } else {
                self.expect_word("datalayout")?;
                let (text, at) = self.assigned_string()?;
                let layout =
                    DataLayout::parse(&text).map_err(|message| self.source.error(span_of(self.source, at), message))?;
                header.layout = (!text.is_empty()).then_some((layout, at));
            }
        }
    }

    fn entity(&mut self) -> Result<()> {
        match (self.lexer.token.kind, self.word()) {
            (Tok::MetaNumber, _) if self.usual_definitions() => Ok(()),
            (Tok::MetaNumber, _) => self.metadata_definition(),
            (Tok::MetaName, _) => self.named_metadata(),
            (Tok::Global, _) => self.global_definition(),
            (Tok::Local, _) => self.type_definition(),
            (Tok::Comdat, _) => self.comdat_definition(),
            (Tok::Punct(b'^'), _) => self.summary(),
            (_, b"define" | b"declare") => self.function(),
            (_, b"attributes") => self.attribute_group(),
            (_, b"module") => {
                self.lexer.advance();
                self.expect_word("asm")?;
                let at = Position(self.here());
                let line = self.string()?;
                self.tables().asm.push((line, at));
                Ok(())
            }
            (_, b"target" | b"source_filename") => {
                self.error(self.lexer.token.span(), "this line must come before all definitions")
            }
            _ => Err(self.unexpected("a function, a global, a type, attributes or metadata")),
        }
    }

    /// An entry of the index for link-time optimization.
    fn summary(&mut self) -> Result<()> {
        self.lexer.advance();
        self.count()?;
        self.expect(b'=')?;
        self.token(Tok::Label, "the kind of a summary")?;
        if self.at(Tok::Integer) { self.count().map(drop) } else { self.skip_parentheses() }
    }

    fn type_definition(&mut self) -> Result<()> {
        let name = self.lexer.take();
        self.expect(b'=')?;
        self.expect_word("type")?;
        let is_new = !self.names().types.contains_key(self.lexer.name(name));
        let ty = self.named_type(name)?;
        if self.tables().undefined_types.remove(&ty).is_none() {
            return self.error(name.span(), format!("the type `{}` is defined twice", self.shown(name)));
        }
        let body = if self.eat_word("opaque") { Some(Compound::Opaque) } else { self.structure()? };
        if let (Some(body), Some(index)) = (body, ty.compound_index()) {
            self.pool.types[index].compound = body;
            return Ok(());
        }
        let alias = self.value_type()?;
        let key = self.lexer.name(name);
        self.tables().names.types.insert(key, alias);
        self.require(is_new, name.start, "only a structure can be used before it is defined")
    }

    pub(super) fn comdat(&mut self, name: Text<'s>, span: Span) -> ComdatId {
        let tables = self.tables();
        *tables.comdat_ids.entry(name).or_insert_with_key(|name| {
            let id = tables.comdats.push(Comdat { name: name.clone(), deduplicate: true });
            tables.undefined_comdats.insert(id, span);
            id
        })
    }

    fn comdat_definition(&mut self) -> Result<()> {
        let name = self.lexer.take();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let id = self.comdat(self.lexer.text(name), name.span());
        if self.tables().undefined_comdats.remove(&id).is_none() {
            return self.error(name.span(), format!("`{}` is defined twice", self.shown(name)));
        }
        self.tables().comdats[id].deduplicate = match self.word() {
            b"any" => true,
            b"nodeduplicate" => false,
            b"exactmatch" | b"largest" | b"samesize" => {
                return self.unsupported("this kind of COMDAT, which ELF lacks");
            }
            _ => return Err(self.unexpected("`any` or `nodeduplicate`")),
        };
        self.lexer.advance();
        Ok(())
    }

    fn attribute_group(&mut self) -> Result<()> {
        self.lexer.advance();
        let name = self.token(Tok::Group, "the number of a group, such as `#0`")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = FunctionAttributes::default();
        if let Some(inner) = self.function_attributes(&mut attributes)? {
            return self.error(inner.span(), "a group of attributes cannot hold another");
        }
        if !self.eat(b'}') {
            return Err(self.unexpected("an attribute or `}`"));
        }
        self.tables().names.groups.entry(name.number()).or_default().merge(&attributes);
        Ok(())
    }

    /// Makes a global of each label whose address a body takes: another function may be the one that defines it.
    fn find_block_addresses(&mut self) -> Result<()> {
        const KEYWORD: &[u8] = b"blockaddress";
        let finder = memchr::memmem::Finder::new(KEYWORD);
        let Tables { globals, extents, .. } = self.tables();
        let bodies: Vec<Span> = globals.ids().filter_map(|id| Some(extents.get(&id)?.body)).collect();
        for Span { start, end } in bodies {
            if finder.find(&self.source.bytes[start as usize..end as usize]).is_none() {
                continue;
            }
            self.lexer.seek(start as usize);
            while self.here() < end {
                if self.eat_word("blockaddress") { self.block_address().map(drop)? } else { self.lexer.advance() }
            }
        }
        Ok(())
    }

    fn check_definitions(&self) -> Result<()> {
        let Context::Module(tables) = &self.context else { return Ok(()) };
        let metadata = tables.early_metadata.iter().filter(|it| tables.names.metadata.get(it.0).is_none());
        let starts = tables.undefined_types.values().map(|token| token.start).chain(metadata.map(|it| it.1));
        if let Some(start) = starts.min() {
            return self.undefined(Lexer::new(&self.source.bytes, start as usize).token);
        }
        if let Some(&span) = tables.undefined_comdats.values().min_by_key(|span| span.start) {
            return self.error(span, "this COMDAT is not defined");
        }
        for global in tables.globals.iter() {
            match global.definition {
                Definition::Missing => {
                    return self.error(
                        span_of(self.source, global.at),
                        format!("`@{}` is not defined", global.display_name()),
                    );
                }
                Definition::Label(function) if !tables.globals[function].has_body() => {
                    return self.error(
                        span_of(self.source, global.at),
                        "`blockaddress` needs a function that this module defines",
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Completes what needed the whole module: the sizes of types, and what globals refer to by number.
    fn link(&mut self) {
        for index in 0..self.pool.types.len() {
            self.interner().complete(Type::compound(index));
        }
        let Tables { names, globals, groups_used, attachments, .. } = self.tables();
        for (id, group) in groups_used.iter().filter_map(|(id, token)| Some((*id, names.groups.get(&token.number())?)))
        {
            match globals[id].function_mut() {
                Some(function) => function.attributes.merge(group),
                None => globals[id].strings.extend(&group.strings),
            }
        }
        for &(id, kind, token) in attachments.iter() {
            let node = match token.kind {
                Tok::MetaNumber => names.metadata.get(token.number()).unwrap_or_default(),
                _ => Metadata(token.start),
            };
            match globals[id].function_mut() {
                Some(function) if kind == b"dbg" => function.subprogram = node,
                _ => globals[id].attachments.push((kind, node)),
            }
        }
        for label in globals.ids() {
            if let Definition::Label(owner) = globals[label].definition
                && let Some(function) = globals[owner].function_mut()
            {
                function.labels.push(label);
            }
        }
    }
}
