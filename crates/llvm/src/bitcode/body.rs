//! A function's blocks, the numbers of its values, and what is attached to its instructions.
//!
//! The module's values have the first numbers. Then come the arguments, the constants, and each result in turn. Most
//! operands are written as the distance back from the next number, and one that lies ahead is followed by its type.

use base::{Idx, Result, Slice};
use ir::{
    BasicBlock, Block, Body, Function, GlobalId, Inst, Instruction, Interner, Metadata, Module, Opcode, Operand,
    Position, RecordKind, Scope, Type, Value,
};
use ops::Flags;
use rustc_hash::FxHashMap;

use super::bodies::Bitcode;
use super::calls::Bundles;
use super::codes::block;
use super::constants::{ConstantReader, Constants, Context};
use super::functions::{DebugLocation, FunctionBlock};
use super::instructions::ADDRESS;
use super::stream::{Cursor, Entry, Extent, Fields};
use super::{damaged, intact, places, records, unknown};

pub(super) const DECLARE_BLOCKS: u32 = 1;
const SAME_LOCATION: u32 = 33;
const LOCATION: u32 = 35;
const BUNDLE: u32 = 55;
const LABEL_USERS: u32 = 60;

/// The number that LLVM always gives to the kind `tbaa`.
const ACCESS_TAG: u64 = 1;

/// What the reader keeps in a [`Body`]: buffers for the next function.
#[derive(Default)]
pub(super) struct Buffers {
    pub constants: Constants,
    fields: Vec<u64>,
    /// The fields of a value that is wrapped as metadata.
    pub wrapper: Vec<u64>,
    /// The file counts the calls that have become debug records as instructions. These are their numbers.
    debug_calls: Vec<usize>,
    locations: Vec<DebugLocation>,
    /// Equal locations have one handle, as in the text.
    location_handles: FxHashMap<DebugLocation, Metadata>,
}

pub(super) struct BodyReader<'r, 'm> {
    pub bitcode: &'m Bitcode<'m>,
    pub module: &'m Module<'m>,
    pub function: &'m FunctionBlock,
    pub body: &'r mut Body<'m>,
    pub buffers: &'r mut Buffers,
    pub bundles: Bundles,
    /// How many the function says that it has.
    blocks: u64,
    pub parameters: usize,
    /// The first instruction of the block at hand.
    first: Inst,
    last_location: Metadata,
    has_forward_uses: bool,
}

/// Fills a body. The error has no place yet, and comes with the location of the instruction at fault, if it has one.
pub(super) fn read<'m>(
    bitcode: &'m Bitcode<'m>,
    module: &'m Module<'m>,
    function: &'m FunctionBlock,
    body: &mut Body<'m>,
) -> std::result::Result<(), (base::Diagnostic, Option<DebugLocation>)> {
    let mut buffers: Box<Buffers> = body.reader_state.take().and_then(|it| it.downcast().ok()).unwrap_or_default();
    buffers.constants.clear();
    buffers.debug_calls.clear();
    buffers.locations.clear();
    buffers.location_handles.clear();
    let (mut cursor, mut fields) = (bitcode.stream.open(function.extent), std::mem::take(&mut buffers.fields));
    let mut reader = BodyReader {
        bitcode,
        module,
        function,
        body,
        buffers: &mut buffers,
        bundles: Bundles::default(),
        blocks: 0,
        parameters: 0,
        first: Inst(0),
        last_location: Metadata::NONE,
        has_forward_uses: false,
    };
    if let Err(error) = reader.function(&mut cursor, &mut fields) {
        let is_located = matches!(cursor.next(&mut fields), Ok(Entry::Record(LOCATION)));
        return Err((error, if is_located { debug_location(Fields(&fields)).ok() } else { buffers.locations.pop() }));
    }
    function.locations.get_or_init(|| buffers.locations[..].into());
    buffers.fields = fields;
    body.reader_state = Some(buffers);
    Ok(())
}

fn debug_location(mut fields: Fields<'_>) -> Result<DebugLocation> {
    let [line, column, scope, inlined_at] = fields.take_array()?.map(|field| field as u32);
    let (is_implicit, atom_group, atom_rank) = (fields.or_zero() != 0, fields.or_zero() as u32, fields.or_zero() as u8);
    Ok(DebugLocation { line, column, scope, inlined_at, atom_group, atom_rank, is_implicit })
}

impl BodyReader<'_, '_> {
    #[inline]
    pub fn scope(&self) -> Scope<'_> {
        self.body.scope(self.module)
    }

    #[inline]
    pub fn interner(&mut self) -> Interner<'_> {
        self.body.interner(self.module)
    }

    fn function(&mut self, cursor: &mut Cursor<'_>, fields: &mut Vec<u64>) -> Result<()> {
        self.module.globals[self.function.id].function().into_iter().try_for_each(|it| self.arguments(it))?;
        let own_nodes = self.function.metadata(&self.bitcode.stream)?.len();
        let mut attachments = None;
        loop {
            match cursor.next(fields)? {
                Entry::Record(LOCATION) => self.locate(debug_location(Fields(fields))?, own_nodes)?,
                Entry::Record(SAME_LOCATION) => self.give_location()?,
                Entry::Record(DECLARE_BLOCKS) if self.blocks == 0 => self.blocks = Fields(fields).take()?,
                Entry::Record(BUNDLE) => self.bundle(Fields(fields))?,
                Entry::Record(LABEL_USERS) => {}
                Entry::Record(code @ records::VALUE..=records::DECLARE_VALUE) => {
                    self.debug_record(code, Fields(fields))?
                }
                Entry::Record(code) => self.add(code, Fields(fields))?,
                Entry::Block(inner) if inner.id == block::ATTACHMENTS && attachments.is_none() => {
                    attachments = Some(inner);
                }
                Entry::Block(inner) => self.inner_block(inner, fields)?,
                Entry::End => break,
            }
        }
        intact(attachments == self.function.attachments, "the attachments of a function are out of place")?;
        self.finish(own_nodes)?;
        attachments.into_iter().try_for_each(|inner| self.attachments(inner, fields))
    }

    fn arguments(&mut self, function: &Function<'_>) -> Result<()> {
        if function.result != Type::VOID {
            self.require_size(function.result)?;
        }
        let at = places::of_global(self.function.id);
        for parameter in &function.parameters {
            self.require_size(parameter.ty)?;
            let argument = self.body.append(Opcode::Argument, Flags::NONE, parameter.ty, &[], at);
            self.body.block_of.push(Block(0));
            self.buffers.constants.values.push(Operand::new(parameter.ty, Value::Local(argument)));
        }
        (self.parameters, self.first) = (function.parameters.len(), self.body.instructions.next_id());
        Ok(())
    }

    fn inner_block(&mut self, inner: Extent, fields: &mut Vec<u64>) -> Result<()> {
        match inner.id {
            block::CONSTANTS if self.body.instructions.len() == self.parameters => {
                let Bitcode { stream, types, numbering, values, .. } = self.bitcode;
                let (interner, context) = (self.body.interner(self.module), Context::Body(numbering, values));
                let mut reader = ConstantReader { types, interner, context, constants: &mut self.buffers.constants };
                reader.read(stream.open(inner), fields)?;
                reader.finish()
            }
            block::METADATA if self.function.metadata_extent == Some(inner) => Ok(()),
            block::VALUE_NAMES | block::USE_LISTS => Ok(()),
            id => Err(unknown("block in a function", id.into())),
        }
    }

    #[inline]
    fn add(&mut self, code: u32, mut fields: Fields<'_>) -> Result<()> {
        if self.body.keeps_written_addresses && code == ADDRESS {
            self.keep_written_address(fields)?;
        }
        let first_operand = self.body.pool.operands.len();
        let (opcode, ty, flags) = self.instruction(code, &mut fields)?;
        if let Opcode::Call(call) = opcode
            && let Some(kind) = RecordKind::of_call(&self.body.calls[call]).filter(|_| ty == Type::VOID)
        {
            self.buffers.debug_calls.push(self.written_instructions());
            return self.call_as_record(kind, first_operand, self.body.instructions.next_id());
        }
        let Body { instructions, pool, blocks, block_of, .. } = &mut *self.body;
        let operands = Slice::since(first_operand, &pool.operands);
        let at = Position(self.function.numbers.start.wrapping_add(instructions.len() as u32));
        let last = instructions.push(Instruction { opcode, flags, ty, operands, at, location: Metadata::NONE });
        block_of.push(blocks.next_id());
        if ty != Type::VOID {
            self.buffers.constants.values.push(Operand::new(ty, Value::Local(last)));
        }
        if opcode.ends_block() {
            blocks.push(BasicBlock { first: self.first, last, profile: Metadata::NONE, label: GlobalId::NONE });
            self.first = instructions.next_id();
        }
        Ok(())
    }

    /// How many the file has had so far.
    #[inline]
    fn written_instructions(&self) -> usize {
        self.body.instructions.len() - self.parameters + self.buffers.debug_calls.len()
    }

    fn locate(&mut self, location: DebugLocation, own_nodes: usize) -> Result<()> {
        let Buffers { locations, location_handles, .. } = &mut *self.buffers;
        self.last_location = *location_handles.entry(location).or_insert_with(|| {
            locations.push(location);
            Metadata(self.function.numbers.start.wrapping_add((own_nodes + locations.len() - 1) as u32))
        });
        self.give_location()
    }

    #[inline]
    fn give_location(&mut self) -> Result<()> {
        let place = if self.buffers.debug_calls.last().is_some_and(|&call| call + 1 == self.written_instructions()) {
            self.body.records.last_mut().map(|record| &mut record.location)
        } else {
            self.body.instructions.last_mut().map(|instruction| &mut instruction.location)
        };
        *place.ok_or_else(|| damaged("a location has no instruction"))? = self.last_location;
        Ok(())
    }

    fn finish(&mut self, own_nodes: usize) -> Result<()> {
        let Body { instructions, blocks, records, .. } = &mut *self.body;
        let are_in_order = records.is_sorted_by_key(|record| record.before);
        let are_inside = records.last().is_none_or(|last| last.before < instructions.next_id());
        intact(are_in_order && are_inside, "a debug record is out of place")?;
        let is_whole = self.blocks != 0 && blocks.len() as u64 == self.blocks && self.first == instructions.next_id();
        intact(is_whole, "a function does not have the blocks that it declares")?;
        let needed = instructions.len().max(own_nodes + self.buffers.locations.len());
        intact(needed <= self.function.numbers.len(), "a function's records are too small")?;
        for &(number, label) in &self.function.labels {
            intact((1..self.blocks).contains(&number), "`blockaddress` names the entry block, or none")?;
            blocks[Block(number as u32)].label = label;
        }
        if self.has_forward_uses { self.resolve_forward_uses() } else { Ok(()) }
    }

    fn resolve_forward_uses(&mut self) -> Result<()> {
        let (shared, own) = (self.bitcode.values.len(), &self.buffers.constants.values);
        for operand in &mut self.body.pool.operands {
            if let Value::Forward(number) = operand.value {
                let found = own.get(number as usize - shared).filter(|found| found.ty == operand.ty);
                *operand = *found.ok_or_else(|| damaged("a value is used that is not defined with that type"))?;
            }
        }
        Ok(())
    }

    fn attachments(&mut self, inner: Extent, fields: &mut Vec<u64>) -> Result<()> {
        let mut cursor = self.bitcode.stream.open(inner);
        while cursor.record(fields)?.is_some() {
            // The others are the function's own.
            let (&[number], pairs) = fields.as_rchunks() else { continue };
            for &[kind, node] in pairs {
                let is_wanted_tag = kind == ACCESS_TAG && self.body.keeps_access_tags;
                if let Some(kind) = if is_wanted_tag { Some(&b"tbaa"[..]) } else { self.bitcode.kinds.admit(kind)? } {
                    self.attach(number, kind, self.bitcode.handle(Some(self.function), node)?)?;
                }
            }
        }
        Ok(())
    }

    fn attach(&mut self, number: u64, kind: &[u8], node: Metadata) -> Result<()> {
        let Err(earlier_calls) = self.buffers.debug_calls.binary_search(&(number as usize)) else { return Ok(()) };
        let index = (number as usize - earlier_calls).saturating_add(self.parameters);
        intact(index < self.body.instructions.len(), "metadata is attached to no instruction")?;
        let (inst, block) = (Inst::new(index), self.body.block_of[Inst::new(index)]);
        match kind {
            b"prof" if self.body.blocks[block].last == inst => self.body.blocks[block].profile = node,
            b"DIAssignID" => self.body.assignments.push((inst, node)),
            b"tbaa" => self.body.access_tags.push((inst, node)),
            b"unpredictable" => {
                self.body.instructions[inst].flags = self.body.instructions[inst].flags | Flags::UNPREDICTABLE;
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    pub fn require_size(&mut self, ty: Type) -> Result<()> {
        if ty.is_primitive() { Ok(()) } else { self.interner().require_size(ty) }
    }

    #[inline]
    pub fn ty(&self, fields: &mut Fields<'_>) -> Result<Type> {
        self.bitcode.types.get(fields.take()?)
    }

    #[inline]
    pub fn sized_type(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.ty(fields)?;
        self.require_size(ty).map(|()| ty)
    }

    /// The number that is so far behind the next one.
    #[inline]
    pub fn back(&self, distance: u64) -> u32 {
        ((self.bitcode.values.len() + self.buffers.constants.values.len()) as u32).wrapping_sub(distance as u32)
    }

    /// An entry of the table of values, unless it is still to come.
    #[inline]
    pub fn defined(&self, number: u32) -> Option<Operand> {
        match (number as usize).checked_sub(self.bitcode.values.len()) {
            Some(own) => self.buffers.constants.values.get(own).copied(),
            None => Some(self.bitcode.values[number as usize]),
        }
    }

    /// The value with this number, which must have this type.
    #[inline]
    pub fn numbered(&mut self, number: u32, ty: Type) -> Result<Operand> {
        match self.defined(number) {
            Some(found) if found.ty == ty && ty != Type::VOID => Ok(found),
            None if ty != Type::VOID => {
                self.has_forward_uses = true;
                Ok(Operand::new(ty, Value::Forward(number)))
            }
            _ => Err(damaged("an operand has the wrong type")),
        }
    }

    /// An operand whose type the instruction does not tell.
    #[inline]
    pub fn operand(&mut self, fields: &mut Fields<'_>) -> Result<Operand> {
        let number = self.back(fields.take()?);
        match self.defined(number) {
            Some(found) if found.ty != Type::VOID => Ok(found),
            _ => self.numbered(number, self.ty(fields)?),
        }
    }

    /// Gives the instruction at hand another operand, and returns its type.
    #[inline]
    pub fn push(&mut self, operand: Operand) -> Type {
        self.body.pool.operands.push(operand);
        operand.ty
    }

    #[inline]
    pub fn push_any(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        self.operand(fields).map(|operand| self.push(operand))
    }

    #[inline]
    pub fn push_of(&mut self, ty: Type, fields: &mut Fields<'_>) -> Result<Type> {
        self.numbered(self.back(fields.take()?), ty).map(|operand| self.push(operand))
    }

    #[inline]
    pub fn push_block(&mut self, number: u64) -> Result<()> {
        intact(number < self.blocks, "a label is not defined")?;
        self.push(Operand::new(Type::LABEL, Value::Block(Block(number as u32))));
        Ok(())
    }
}
