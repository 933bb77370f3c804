//! A function's blocks, the numbers of its values, and what is attached to its instructions.
//!
//! The module's values have the first numbers. Then come the arguments, the constants, and each result in turn. Most
//! operands are written as the distance back from the next number, and one that lies ahead is followed by its type.

use std::hint::select_unpredictable;

use base::{Result, Slice};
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
use super::instructions::{ADDRESS, Operation};
use super::stream::{Cursor, Entry, Extent, Fields};
use super::{damaged, intact, places, records, unknown};

pub(super) const DECLARE_BLOCKS: u32 = 1;
pub(super) const SAME_LOCATION: u32 = 33;
pub(super) const LOCATION: u32 = 35;
const BUNDLE: u32 = 55;
const LABEL_USERS: u32 = 60;

/// What the reader keeps in a [`Body`]: buffers for the next function.
#[derive(Default)]
pub(super) struct Buffers {
    pub constants: Constants,
    fields: Vec<u64>,
    /// The fields of a value that is wrapped as metadata.
    pub wrapper: Vec<u64>,
    /// The file counts the calls that have become debug records as instructions. These are their numbers.
    pub debug_calls: Vec<usize>,
    /// The indices of operands that may name a later value. PHIs have nearly all of them.
    pub forward_uses: Vec<usize>,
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
    pub blocks: u64,
    pub parameters: usize,
    /// The first instruction of the block at hand.
    first: Inst,
    last_location: Metadata,
    /// How many nodes of metadata the function has to itself.
    own_nodes: usize,
    has_unlisted_forward_uses: bool,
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
    buffers.forward_uses.clear();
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
        own_nodes: 0,
        has_unlisted_forward_uses: false,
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
        self.own_nodes = self.function.metadata(&self.bitcode.stream)?.len();
        let mut attachments = None;
        loop {
            self.usual_records(cursor);
            match cursor.next(fields)? {
                Entry::Record(LOCATION) => self.locate(debug_location(Fields(fields))?)?,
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
        self.finish()?;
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
        self.append((opcode, ty, flags), first_operand);
        Ok(())
    }

    /// Its operands are the last in the pool.
    #[inline(always)]
    pub fn append(&mut self, (opcode, ty, flags): Operation, first_operand: usize) {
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
    }

    /// How many the file has had so far.
    #[inline]
    fn written_instructions(&self) -> usize {
        self.body.instructions.len() - self.parameters + self.buffers.debug_calls.len()
    }

    pub fn locate(&mut self, location: DebugLocation) -> Result<()> {
        let Buffers { locations, location_handles, .. } = &mut *self.buffers;
        self.last_location = *location_handles.entry(location).or_insert_with(|| {
            locations.push(location);
            Metadata(self.function.numbers.start.wrapping_add((self.own_nodes + locations.len() - 1) as u32))
        });
        self.give_location()
    }

    #[inline]
    pub fn give_location(&mut self) -> Result<()> {
        let place = if self.buffers.debug_calls.last().is_some_and(|&call| call + 1 == self.written_instructions()) {
            self.body.records.last_mut().map(|record| &mut record.location)
        } else {
            self.body.instructions.last_mut().map(|instruction| &mut instruction.location)
        };
        *place.ok_or_else(|| damaged("a location has no instruction"))? = self.last_location;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let Body { instructions, blocks, records, .. } = &mut *self.body;
        let are_in_order = records.is_sorted_by_key(|record| record.before);
        let are_inside = records.last().is_none_or(|last| last.before < instructions.next_id());
        intact(are_in_order && are_inside, "a debug record is out of place")?;
        let is_whole = self.blocks != 0 && blocks.len() as u64 == self.blocks && self.first == instructions.next_id();
        intact(is_whole, "a function does not have the blocks that it declares")?;
        let needed = instructions.len().max(self.own_nodes + self.buffers.locations.len());
        intact(needed <= self.function.numbers.len(), "a function's records are too small")?;
        for &(number, label) in &self.function.labels {
            intact((1..self.blocks).contains(&number), "`blockaddress` names the entry block, or none")?;
            blocks[Block(number as u32)].label = label;
        }
        self.resolve_forward_uses()
    }

    fn resolve_forward_uses(&mut self) -> Result<()> {
        let (shared, own) = (self.bitcode.values.len(), &self.buffers.constants.values);
        let resolve = |operand: &mut Operand| {
            let Value::Forward(number) = operand.value else { return Ok(()) };
            let found = own.get(number as usize - shared).filter(|found| found.ty == operand.ty);
            found
                .map(|found| *operand = *found)
                .ok_or_else(|| damaged("a value is used that is not defined with that type"))
        };
        let operands = &mut self.body.pool.operands;
        if self.has_unlisted_forward_uses {
            return operands.iter_mut().try_for_each(resolve);
        }
        self.buffers.forward_uses.iter().try_for_each(|&index| operands.get_mut(index).map_or(Ok(()), resolve))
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
        let (shared, own, number) = (&self.bitcode.values[..], &self.buffers.constants.values[..], number as usize);
        let is_own = number >= shared.len();
        let table = select_unpredictable(is_own, own, shared);
        table.get(select_unpredictable(is_own, number.wrapping_sub(shared.len()), number)).copied()
    }

    /// The same by how far back it is.
    #[inline(always)]
    pub fn behind(&self, distance: u64) -> Option<Operand> {
        let (shared, own) = (&self.bitcode.values[..], &self.buffers.constants.values[..]);
        let index = own.len().wrapping_sub(distance as usize);
        let is_own = distance as usize <= own.len();
        let table = select_unpredictable(is_own, own, shared);
        table.get(select_unpredictable(is_own, index, index.wrapping_add(shared.len()))).copied()
    }

    /// The same by a branch, for an operand that is seldom one of the module's values.
    #[inline(always)]
    pub fn near(&self, distance: u64) -> Option<Operand> {
        let own = &self.buffers.constants.values;
        own.get(own.len().wrapping_sub(distance as usize)).copied().or_else(|| self.behind(distance))
    }

    /// The value with this number, which must have this type.
    #[inline]
    pub fn numbered(&mut self, number: u32, ty: Type) -> Result<Operand> {
        match self.defined(number) {
            Some(found) if found.ty == ty && ty != Type::VOID => Ok(found),
            None if ty != Type::VOID => {
                self.has_unlisted_forward_uses = true;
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
