//! The text of a module, as the source of its bodies and its metadata.
//!
//! A node of metadata is known by the offset where it starts. So is a position, which then marks the rest of its line.
//! The position of a name or a string is the offset after its sigil or quote, and marks only that token.

use std::hash::BuildHasher;

use base::{BitSet, Diagnostic, Idx, Location, Result, Slice, Source, Span};
use ir::{Bodies, Body, GlobalId, ListingLine, Metadata, Module, Node, Position, Printer, SourceLocation, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::nodes::{read_node, usual_location};
use super::{BodyText, Lexer, Names, Tok, Token};

/// Where the parts of a function's definition are.
pub(super) struct Extent {
    /// The text after the opening brace, up to and with the closing one.
    pub body: Span,
    /// In [`TextBodies::parameter_names`].
    pub parameters: Slice,
}

pub(super) struct TextBodies<'s> {
    pub source: &'s Source,
    pub names: Names<'s>,
    pub extents: FxHashMap<GlobalId, Extent>,
    pub parameter_names: Vec<Option<Token>>,
}

pub(super) fn position_of_name(token: Token) -> Position {
    Position(token.start + 1)
}

pub(crate) fn span_of(source: &Source, at: Position) -> Span {
    let Some((before, rest)) = source.bytes.split_at_checked(at.index()) else { return Span::default() };
    if matches!(before.last(), Some(b'@' | b'%' | b'"')) {
        return Lexer::new(&source.bytes, at.index() - 1).token.span();
    }
    let line = &rest[..memchr::memchr2(b'\n', b';', rest).unwrap_or(rest.len())];
    Span::new(at.index(), at.index() + line.trim_ascii_end().len())
}

/// Locates a position of the [`Header`](ir::Header), for which there is no module yet.
pub fn locate(source: &Source, at: Position) -> Location {
    source.locate(span_of(source, at))
}

impl Bodies for TextBodies<'_> {
    fn read<'m>(&'m self, module: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()> {
        super::body::read(self, module, function, into)
    }

    fn size(&self, function: GlobalId) -> usize {
        self.extents.get(&function).map_or(0, |extent| (extent.body.end - extent.body.start) as usize)
    }

    fn node(&self, module: &Module<'_>, node: Metadata) -> Node<'_> {
        read_node(&self.source.bytes, &self.names, &module.symbols, node)
    }

    fn node_limit(&self) -> Metadata {
        Metadata::new(self.source.bytes.len())
    }

    fn usual_location(&self, node: Metadata) -> Option<SourceLocation> {
        usual_location(&self.source.bytes, &self.names.metadata, node)
    }

    fn check_nodes(&self, module: &Module<'_>, with_unread: bool) -> Result<()> {
        self.names.metadata.all().take_while(|_| with_unread).for_each(|node| drop(self.node(module, node)));
        let Some(start) = self.names.undefined_node.get() else { return Ok(()) };
        let span = Lexer::new(&self.source.bytes, start as usize).token.span();
        let name = String::from_utf8_lossy(&self.source.bytes[span.start as usize..span.end as usize]);
        Err(Diagnostic::error(format!("`{name}` is not defined")).at(self.source.locate(span)))
    }

    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        let head = format!("!{kind}(");
        let is_of_kind = |node: &Metadata| self.source.bytes[node.index()..].starts_with(head.as_bytes());
        let mut nodes: Vec<Metadata> = self.names.metadata.all().filter(is_of_kind).collect();
        nodes.sort_unstable();
        nodes
    }

    fn position_of(&self, node: Metadata) -> Position {
        Position(node.0)
    }

    fn locate(&self, _: &Module<'_>, at: Position) -> Location {
        locate(self.source, at)
    }

    /// Those whose name stands somewhere without a list of arguments or parameters after it: no body is parsed.
    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet {
        let mut lexer = Lexer::new(&self.source.bytes, 0);
        let mut mentioned = BitSet::default();
        while lexer.token.kind != Tok::End {
            let token = lexer.take();
            let is_debug_call = || token.kind == Tok::Global && lexer.name(token).starts_with(b"llvm.dbg.");
            if lexer.token.kind == Tok::Punct(b'(')
                && (matches!(token.kind, Tok::Record | Tok::MetaName) || is_debug_call())
            {
                // Debug information must not change the code.
                lexer.skip_group();
            } else if token.kind == Tok::Global
                && lexer.token.kind != Tok::Punct(b'(')
                && let Some(id) = module.global_named(&lexer.global_name(token))
            {
                mentioned.insert(id.index());
            }
        }
        mentioned
    }

    fn may_make_masked_calls(&self, module: &Module<'_>) -> Vec<GlobalId> {
        let (bytes, applymask) = (&self.source.bytes, memchr::memmem::Finder::new("applymask"));
        let may = |id: &GlobalId| {
            let text = &bytes[self.extents[id].body.start as usize..self.extents[id].body.end as usize];
            applymask.find(text).is_some()
                && memchr::memchr_iter(b'@', text).any(|at| !text[at..].starts_with(b"@llvm."))
        };
        if applymask.find(bytes).is_some() { module.bodies().filter(may).collect() } else { Vec::new() }
    }

    fn fingerprint(&self, _: &Module<'_>) -> u64 {
        FxBuildHasher.hash_one(&self.source.bytes)
    }

    fn listing(&self, module: &Module<'_>, body: &Body<'_>) -> Vec<ListingLine> {
        let Some(written) = BodyText::of(body).filter(|_| body.added.is_empty()) else {
            return Printer::new(module, Some(body)).listing();
        };
        let bytes = &self.source.bytes;
        let text =
            |start: u32, end: u32| String::from_utf8_lossy(&bytes[start as usize..end as usize]).trim().to_owned();
        let names = written.names(self.source, body);
        let spelling = |value| if let Value::Local(inst) = value { Some(names[inst].clone()) } else { None };
        let printer = Printer::new(module, Some(body)).with_spelling(&spelling);
        let name = module.globals[body.function].at.index();
        let start = memchr::memrchr(b'\n', &bytes[..name]).map_or(0, |newline| newline + 1);
        let mut end = self.extents[&body.function].body.start;
        let mut lines = vec![ListingLine::heading(text(start as u32, end))];
        for inst in body.blocks.iter().flat_map(|block| block.insts()) {
            let before = Lexer::new(bytes, end as usize).token;
            let span = written.span(body, inst);
            if before.kind == Tok::Label {
                lines.push(ListingLine::heading(text(before.start, before.end)));
            }
            lines.push(printer.line(inst, text(span.start, span.end)));
            end = span.end;
        }
        lines
    }
}
