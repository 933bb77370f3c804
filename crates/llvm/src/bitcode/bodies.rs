//! A module's bitcode, as the source of its bodies and its metadata.

use std::hash::BuildHasher;

use base::{BitSet, Idx, IdxVec, Location, Result};
use ir::{Bodies, Body, Global, GlobalId, Item, Metadata, Module, Node, Operand, Position, SourceLocation};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::AttributeLists;
use super::body::{self, Buffers};
use super::constants::Numbering;
use super::forms::Forms;
use super::functions::FunctionBlock;
use super::metadata::{Kinds, MetadataBlock, Stored};
use super::schemas::Sort;
use super::stream::Stream;
use super::types::TypeTable;
use super::{damaged, places, schemas, unsupported};
use crate::earliest::Earliest;

/// No instruction, node or location that LLVM writes takes fewer bits.
const SMALLEST_RECORD: usize = 4;

pub(super) struct Bitcode<'s> {
    pub stream: Stream<'s>,
    pub forms: Forms,
    pub types: TypeTable,
    pub attributes: AttributeLists,
    pub kinds: Kinds,
    pub bundle_tags: Vec<Vec<u8>>,
    /// The address space of an `alloca` that states none.
    pub stack_space: u64,
    /// The globals, and then the module's constants.
    pub values: Vec<Operand>,
    pub numbering: Numbering,
    /// The globals that the top level names, other than by defining them.
    pub mentions: Vec<GlobalId>,
    pub metadata: MetadataBlock,
    /// In the order of the file.
    pub functions: Vec<FunctionBlock>,
    pub function_index: FxHashMap<GlobalId, usize>,
    pub damaged_node: Earliest,
}

impl Bitcode<'_> {
    /// Gives each function as many numbers as it could need, after those of the module's own positions and nodes.
    pub fn share_out_numbers(&mut self, globals: &IdxVec<GlobalId, Global<'_>>) -> Result<()> {
        let mut next = self.metadata.len().max(globals.len() + 1);
        for function in &mut self.functions {
            let parameters = globals[function.id].function().map_or(0, |function| function.parameters.len());
            let end = next + parameters + (function.extent.end - function.extent.start) / SMALLEST_RECORD;
            function.numbers = next as u32..u32::try_from(end + 1).map_err(|_| unsupported("2 GiB of bitcode"))? - 1;
            next = end;
        }
        Ok(())
    }

    /// The function that a position or a handle belongs to.
    #[inline]
    pub fn function_with(&self, number: u32) -> Option<&FunctionBlock> {
        self.functions.first().filter(|first| number >= first.numbers.start)?;
        self.functions.get(self.functions.partition_point(|function| function.numbers.end <= number))
    }

    fn function(&self, id: GlobalId) -> Option<&FunctionBlock> {
        self.function_index.get(&id).map(|&index| &self.functions[index])
    }

    /// The nodes whose records have this code, in the module and in every function.
    fn nodes_with(&self, code: u32) -> Vec<Metadata> {
        let own = self.functions.iter().filter_map(|it| Some((it.numbers.start, it.metadata(&self.stream).ok()?)));
        let mut nodes = Vec::new();
        for (first, block) in [(0, &self.metadata)].into_iter().chain(own) {
            nodes.extend(block.with_code(&self.stream, code).map(|index| Metadata::new(first as usize + index)));
        }
        nodes
    }

    /// What the instructions and the constants of a function name, other than as a callee.
    fn mentioned_in(&self, module: &Module<'_>, function: &FunctionBlock, mut mention: impl FnMut(GlobalId)) {
        let mut body = Body::default();
        if body::read(self, module, function, &mut body).is_err() {
            return;
        }
        for (inst, instruction) in body.instructions.entries() {
            let operands = &body.operands(inst)[usize::from(instruction.opcode.call().is_some())..];
            operands.iter().filter_map(|operand| operand.global()).for_each(&mut mention);
        }
        let buffers = body.reader_state.as_ref().and_then(|state| state.downcast_ref::<Buffers>());
        buffers.into_iter().flat_map(|buffers| &buffers.constants.mentions).copied().for_each(mention);
    }
}

impl Bodies for Bitcode<'_> {
    fn read<'m>(&'m self, module: &'m Module<'m>, id: GlobalId, into: &mut Body<'m>) -> Result<()> {
        let Some(function) = self.function(id) else {
            return Err(module.error(module.globals[id].at, "this is not a function with a body"));
        };
        body::read(self, module, function, into)
            .map_err(|(error, location)| error.at(places::of_failure(self, module, function, location)))
    }

    fn size(&self, function: GlobalId) -> usize {
        self.function(function).map_or(0, |function| function.extent.end - function.extent.start)
    }

    fn node(&self, module: &Module<'_>, node: Metadata) -> Node<'_> {
        self.read_node(module.scope(), node)
    }

    fn node_limit(&self) -> Metadata {
        self.functions.last().map_or(Metadata::new(self.metadata.len()), |last| Metadata(last.numbers.end))
    }

    fn usual_location(&self, node: Metadata) -> Option<SourceLocation> {
        let function = self.function_with(node.0);
        let found = self.location(function, node)?;
        let link = |field: u32, sort: Sort| {
            let number = field.checked_sub(1)?.into();
            let Stored::Record(record) = self.stored(function, number)? else { return None };
            sort.has(record.code()?).then(|| self.handle(function, number).ok())?
        };
        let inlined_at = if found.inlined_at == 0 { Metadata::NONE } else { link(found.inlined_at, Sort::Location)? };
        let scope = link(found.scope, Sort::LocalScope)?;
        Some(SourceLocation { line: found.line, column: found.column, scope, inlined_at })
    }

    fn check_nodes(&self, module: &Module<'_>, with_unread: bool) -> Result<()> {
        if with_unread {
            schemas::codes().flat_map(|code| self.nodes_with(code)).for_each(|node| drop(self.node(module, node)));
        }
        let Some(id) = self.damaged_node.get().map(Metadata) else { return Ok(()) };
        let (node, flaw) = self.read_node_with_flaw(module.scope(), id);
        let kind = if node.kind.is_empty() { "node of metadata".into() } else { String::from_utf8_lossy(node.kind) };
        let at = self.function_with(id.0).map_or(Position::NONE, |function| module.globals[function.id].at);
        Err(damaged(&format!("a {kind} {}", flaw.unwrap_or("cannot be read"))).at(self.locate(module, at)))
    }

    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        schemas::code_of(kind).map(|code| self.nodes_with(code)).unwrap_or_default()
    }

    fn position_of(&self, _: Metadata) -> Position {
        Position::NONE
    }

    fn locate(&self, module: &Module<'_>, at: Position) -> Location {
        places::locate(self, module, at)
    }

    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet {
        let mut mentioned = BitSet::default();
        let mut mention = |id: GlobalId| _ = mentioned.insert(id.index());
        self.mentions.iter().copied().for_each(&mut mention);
        for tuple in [schemas::TUPLE, schemas::DISTINCT_TUPLE].into_iter().flat_map(|code| self.nodes_with(code)) {
            for (_, item) in module.node(tuple).items {
                if let Item::Global(id) = item {
                    mention(id);
                }
            }
        }
        self.functions.iter().for_each(|function| self.mentioned_in(module, function, &mut mention));
        mentioned
    }

    fn fingerprint(&self, _: &Module<'_>) -> u64 {
        FxBuildHasher.hash_one(self.stream.bytes)
    }
}
