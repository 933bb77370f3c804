//! The top level of a module. Of a function's body it finds only the extent, the labels and the attachments.

use std::collections::BTreeMap;

use base::{Idx, IdxVec, Location, Result, Source};
use ir::pool::Pool;
use ir::{
    DataLayout, Definition, Global, GlobalId, Header, Interner, Linkage, Metadata, Module, Operand, Position, Text,
    Value,
};
use rustc_hash::FxHashMap;

use super::attributes::AttributeLists;
use super::bodies::Bitcode;
use super::codes::block;
use super::constants::{ConstantReader, Constants, Context, Numbering};
use super::forms::Forms;
use super::functions::FunctionBlock;
use super::globals::{self, GlobalReader};
use super::metadata::{Kinds, MetadataBlock, TopLevel};
use super::outline::{self, ALIAS, FUNCTION, IFUNC, Outline, VARIABLE};
use super::places;
use super::stream::{Fields, Stream, text};
use super::types::TypeTable;
use super::{damaged, entry, intact};

pub(crate) fn parse_header(source: &Source) -> Result<Header> {
    let outline = outline::unwrapped(&source.bytes).and_then(|bytes| Outline::read(&mut Stream::new(bytes), true));
    outline.map(|outline| outline.header).map_err(|error| error.at(Location::of_file(&source.name)))
}

pub(crate) fn parse<'s>(source: &'s Source, default_layout: &DataLayout) -> Result<Module<'s>> {
    read(source, default_layout).map_err(|error| error.at(Location::of_file(&source.name)))
}

fn read<'s>(source: &'s Source, default_layout: &DataLayout) -> Result<Module<'s>> {
    let mut stream = Stream::new(outline::unwrapped(&source.bytes)?);
    let outline = Outline::read(&mut stream, false)?;
    let layout = outline.header.layout.as_ref().map_or(default_layout, |(layout, _)| layout).clone();
    let (nothing, mut pool) = (Pool::default(), Pool::default());
    let types = TypeTable::read(&stream, &outline, Interner { layout: &layout, shared: &nothing, own: &mut pool })?;
    let interner = Interner { layout: &layout, shared: &nothing, own: &mut pool };
    let attributes = AttributeLists::read(&stream, &outline, &types, interner)?;
    let mut bitcode = Bitcode::new(stream, &outline, types, attributes)?;
    let mut tables = Tables { name: &source.name, ..Tables::default() };
    tables.read_globals(&outline, &mut bitcode, Interner { layout: &layout, shared: &nothing, own: &mut pool })?;
    tables.find_bodies(&outline, &mut bitcode)?;
    tables.read_metadata(&outline, &mut bitcode)?;

    let Tables { name, globals, order, symbols, metadata_lists, .. } = tables;
    let node = |id| bitcode.read_node(ir::Scope { layout: &layout, shared: &pool, own: &pool }, id);
    let list = metadata_lists.get(&b"llvm.module.flags"[..]).map(|&list| node(list)).unwrap_or_default();
    intact(list.links().count() == list.items.len(), "a module flag is no node")?;
    let flags: Vec<_> = list.links().map(|id| (id, node(id))).collect();
    let comdats = outline.comdats.iter().map(|fields| globals::comdat(&outline, Fields(fields.of(&outline.fields))));
    let lines = outline.asm.split_inclusive(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    let mut module = Module {
        name,
        comdats: comdats.collect::<Result<_>>()?,
        asm: lines.map(|line| (line.to_vec().into(), Position::START)).collect(),
        header: outline.header,
        layout,
        globals,
        order,
        symbols,
        metadata_lists,
        pool,
        bodies: Box::new(bitcode),
        flags: Vec::new(),
    };
    flags.iter().try_for_each(|(id, node)| module.add_flag(*id, node))?;
    Ok(module)
}

impl<'s> Bitcode<'s> {
    /// With the tables that need no globals.
    fn new(stream: Stream<'s>, outline: &Outline<'s>, types: TypeTable, attributes: AttributeLists) -> Result<Self> {
        let mut bundle_tags = Vec::new();
        outline.each_record(&stream, block::BUNDLE_TAGS, |_, fields| {
            bundle_tags.push(text(fields.0));
            Ok(())
        })?;
        Ok(Self {
            kinds: Kinds::read(&stream, outline)?,
            forms: Forms::of_functions(&stream),
            stream,
            types,
            attributes,
            bundle_tags,
            stack_space: outline.stack_space,
            values: Vec::new(),
            numbering: Numbering::default(),
            mentions: Vec::new(),
            metadata: MetadataBlock::default(),
            functions: Vec::new(),
            function_index: FxHashMap::default(),
            damaged_node: Default::default(),
        })
    }
}

/// A module while it is read.
#[derive(Default)]
struct Tables<'s> {
    name: &'s str,
    globals: IdxVec<GlobalId, Global<'s>>,
    /// By their numbers as values.
    numbered: Vec<GlobalId>,
    order: Vec<GlobalId>,
    symbols: FxHashMap<Text<'s>, GlobalId>,
    metadata_lists: BTreeMap<&'s [u8], Metadata>,
}

impl<'s> Tables<'s> {
    fn read_globals(&mut self, outline: &Outline<'s>, bitcode: &mut Bitcode<'s>, interner: Interner<'_>) -> Result<()> {
        let mut constants = Constants::default();
        self.globals.reserve(outline.globals.len());
        self.symbols.reserve(outline.globals.len());
        for &(code, fields) in &outline.globals {
            let ty = globals::pointer(code, fields.of(&outline.fields))?;
            constants.values.push(Operand::new(ty, Value::Global(GlobalId::NONE)));
        }
        let context = Context::Module(&mut bitcode.numbering);
        let mut reader = ConstantReader { types: &bitcode.types, interner, context, constants: &mut constants };
        if let Some(block) = outline.block(block::CONSTANTS) {
            reader.read(bitcode.stream.open(block), &mut Vec::new())?;
        }
        let mut reader = GlobalReader { outline, attributes: &bitcode.attributes, constants: reader };
        let mut unnamed = 0..;
        // The text has them in this order.
        for kind in [VARIABLE, ALIAS, IFUNC, FUNCTION] {
            for number in (0..outline.globals.len()).filter(|&number| outline.globals[number].0 == kind) {
                self.read_global(&mut reader, number, &mut unnamed)?;
            }
        }
        reader.constants.finish()?;
        self.numbered = constants.values[..outline.globals.len()].iter().filter_map(|value| value.global()).collect();
        (bitcode.values, bitcode.mentions) = (constants.values, constants.mentions);
        Ok(())
    }

    fn read_global(
        &mut self,
        reader: &mut GlobalReader<'_, 's>,
        number: usize,
        unnamed: &mut impl Iterator<Item = u32>,
    ) -> Result<()> {
        let (code, fields) = reader.outline.globals[number];
        let mut fields = Fields(fields.of(&reader.outline.fields));
        let name: Text<'s> = match reader.outline.name(&mut fields)? {
            b"" => format!("__unnamed_{}", unnamed.next().unwrap_or_default()).into_bytes().into(),
            name => name.into(),
        };
        let address = reader.constants.entry(number as u64)?;
        let id = address.global().unwrap_or_default();
        let (at, address_space) = (places::of_global(id), address.ty.address_space());
        let mut global = Global { name: name.clone(), at, address_space, ..Global::default() };
        let outcome = intact(self.symbols.insert(name, id).is_none(), "two globals have one name")
            .and_then(|()| reader.read(code, fields, &mut global));
        outcome.map_err(|error| error.at(places::in_global(self.name, &global)))?;
        self.order.push(id);
        self.define(id, global);
        Ok(())
    }

    fn define(&mut self, id: GlobalId, global: Global<'s>) {
        if self.globals.len() <= id.index() {
            self.globals.resize_with(id.index() + 1, Global::default);
        }
        self.globals[id] = global;
    }

    /// Makes a global of each label whose address is taken: another function may be the one that defines it.
    fn find_bodies(&mut self, outline: &Outline<'s>, bitcode: &mut Bitcode<'s>) -> Result<()> {
        let defined: Vec<GlobalId> = self.numbered.iter().copied().filter(|&id| self.globals[id].has_body()).collect();
        intact(defined.len() == outline.bodies.len(), "the bodies do not match the functions")?;
        let mut fields = Vec::new();
        for (&id, &extent) in defined.iter().zip(&outline.bodies) {
            let function = FunctionBlock::survey(&bitcode.stream, id, extent, &mut fields, |owner, block| {
                entry(&self.numbered, owner, "function").map(|&owner| _ = bitcode.numbering.label(owner, block))
            });
            bitcode.function_index.insert(id, bitcode.functions.len());
            bitcode
                .functions
                .push(function.map_err(|error| error.at(places::in_global(self.name, &self.globals[id])))?);
        }
        let mut labels: Vec<_> = bitcode.numbering.labels.iter().map(|(&key, &label)| (label, key)).collect();
        labels.sort_unstable();
        for (label, (owner, block)) in labels {
            let function = self.globals.get(owner).and(bitcode.function_index.get(&owner));
            let function =
                function.ok_or_else(|| damaged("`blockaddress` needs a function that this module defines"))?;
            bitcode.functions[*function].labels.push((block, label));
            self.globals[owner].function_mut().into_iter().for_each(|function| function.labels.push(label));
            let (name, definition) = (format!("b{block}").into_bytes().into(), Definition::Label(owner));
            let at = places::of_global(owner);
            self.define(label, Global { name, definition, linkage: Linkage::Private, at, ..Global::default() });
        }
        Ok(())
    }

    fn read_metadata(&mut self, outline: &Outline<'s>, bitcode: &mut Bitcode<'s>) -> Result<()> {
        let mut top = TopLevel::default();
        if let Some(block) = outline.block(block::METADATA) {
            bitcode.metadata = MetadataBlock::read(&bitcode.stream, block, &mut top)?;
        }
        bitcode.share_out_numbers(&self.globals)?;
        self.metadata_lists.extend(top.lists);
        for fields in &top.attachments {
            let mut fields = Fields(fields);
            let id = *entry(&self.numbered, fields.take()?, "global")?;
            self.attach(bitcode, None, id, fields.0)?;
        }
        let mut fields = Vec::new();
        for function in &bitcode.functions {
            // That of an instruction starts with its number, so its length is odd.
            if let Some(block) = function.attachments
                && bitcode.stream.open(block).record(&mut fields)?.is_some()
                && fields.len().is_multiple_of(2)
            {
                self.attach(bitcode, Some(function), function.id, &fields)?;
            }
        }
        Ok(())
    }

    /// `pairs` has kinds and nodes in turn.
    fn attach(
        &mut self,
        bitcode: &Bitcode<'s>,
        owner: Option<&FunctionBlock>,
        id: GlobalId,
        pairs: &[u64],
    ) -> Result<()> {
        let global = &mut self.globals[id];
        let outcome = pairs.as_chunks().0.iter().try_for_each(|&[kind, node]| {
            let Some(kind) = bitcode.kinds.admit(kind)? else { return Ok(()) };
            let node = bitcode.handle(owner, node)?;
            match global.function_mut() {
                Some(function) if kind == b"dbg" => function.subprogram = node,
                _ => global.attachments.push((kind, node)),
            }
            Result::Ok(())
        });
        outcome.map_err(|error| error.at(places::in_global(self.name, global)))
    }
}
