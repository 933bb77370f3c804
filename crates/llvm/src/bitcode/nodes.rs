//! Reads a node of metadata into the items that its text would give.
//!
//! The handle of one of the module's nodes is its number in the file. Each function goes on from there with numbers
//! that the others use too, so its handles come from [`FunctionBlock::numbers`].

use std::cell::Cell;

use base::{Idx, Result, Wide};
use ir::{Item, Metadata, Node, Operand, Scope, Type, Value};

use super::bodies::Bitcode;
use super::functions::{DebugLocation, FunctionBlock};
use super::metadata::Stored;
use super::schemas::{
    self, ARGUMENT_LIST, DISTINCT_TUPLE, ENUMERATOR, EXPRESSION, Form, IMPORTED_ENTITY, NAMED_TUPLE, SUBPROGRAM, Sort,
    TUPLE, VALUE,
};
use super::stream::{Fields, signed};
use super::{dwarf, unknown};

const NULL: Item<'static> = Item::Word(b"null");

/// What a handle stands for. The locations of instructions are no records of metadata.
enum Found<'a, 's> {
    Stored(Stored<'a, 's>),
    Location(DebugLocation),
}

impl<'s> Bitcode<'s> {
    /// The handle of what has this number in a function, or outside all.
    #[inline]
    pub fn handle(&self, owner: Option<&FunctionBlock>, number: u64) -> Result<Metadata> {
        match (number.checked_sub(self.metadata.numbered() as u64), owner) {
            (None, _) => Ok(Metadata(number as u32)),
            (Some(own), Some(function)) if own < function.numbers.len() as u64 => {
                Ok(Metadata(function.numbers.start + own as u32))
            }
            _ => Err(unknown("node of metadata", number)),
        }
    }

    #[inline]
    pub fn stored<'a>(&'a self, owner: Option<&'a FunctionBlock>, number: u64) -> Option<Stored<'a, 's>> {
        match number.checked_sub(self.metadata.numbered() as u64) {
            None => self.metadata.get(&self.stream, number as usize),
            Some(own) => owner?.metadata(&self.stream).ok()?.get(&self.stream, own as usize),
        }
    }

    /// The same by a handle, which must be the module's or the function's own.
    pub fn behind<'a>(&'a self, owner: &'a FunctionBlock, handle: Metadata) -> Option<Stored<'a, 's>> {
        let own = handle.0.checked_sub(owner.numbers.start).map(|own| own as usize + self.metadata.numbered());
        self.stored(Some(owner), own.unwrap_or(handle.index()) as u64)
    }

    fn find<'a>(&'a self, owner: Option<&'a FunctionBlock>, id: Metadata) -> Option<Found<'a, 's>> {
        let Some(function) = owner else { return self.metadata.get(&self.stream, id.index()).map(Found::Stored) };
        let (block, index) = (function.metadata(&self.stream).ok()?, (id.0 - function.numbers.start) as usize);
        match index.checked_sub(block.len()) {
            Some(at) => function.locations.get()?.get(at).copied().map(Found::Location),
            None => block.get(&self.stream, index).map(Found::Stored),
        }
    }

    /// The location of an instruction, or a node that is one.
    pub fn location(&self, owner: Option<&FunctionBlock>, id: Metadata) -> Option<DebugLocation> {
        let stored = match self.find(owner, id)? {
            Found::Location(location) => return Some(location),
            Found::Stored(stored) => stored,
        };
        let (Stored::Record(mut cursor), mut fields) = (stored, Vec::with_capacity(8)) else { return None };
        cursor.record(&mut fields).ok()?.filter(|&code| code == schemas::LOCATION)?;
        let [_, line, column, scope, inlined_at] = fields.first_chunk()?.map(|field| u32::try_from(field).ok());
        let (line, column, scope, inlined_at) = (line?, column?, scope?.checked_add(1)?, inlined_at?);
        Some(DebugLocation { line, column, scope, inlined_at, ..DebugLocation::default() })
    }

    pub fn read_location(&self, scope: Scope<'_>, owner: &FunctionBlock, location: DebugLocation) -> Node<'s> {
        let mut reader = NodeReader::new(self, scope, Some(owner));
        reader.location(location);
        reader.node
    }

    /// One that is damaged has fewer items, or none, and is noted.
    pub fn read_node(&self, scope: Scope<'_>, id: Metadata) -> Node<'s> {
        let (node, flaw) = self.read_node_with_flaw(scope, id);
        if flaw.is_some() {
            self.damaged_node.note(id.0);
        }
        node
    }

    #[inline]
    pub fn read_node_with_flaw(&self, scope: Scope<'_>, id: Metadata) -> (Node<'s>, Option<&'static str>) {
        let mut reader = NodeReader::new(self, scope, self.function_with(id.0));
        if id != Metadata::NONE && reader.read(id).is_none() {
            reader.flaw.set(Some("cannot be read"));
        }
        (reader.node, reader.flaw.get())
    }
}

struct NodeReader<'a, 's> {
    bitcode: &'a Bitcode<'s>,
    scope: Scope<'a>,
    owner: Option<&'a FunctionBlock>,
    node: Node<'s>,
    flaw: Cell<Option<&'static str>>,
}

impl<'a, 's> NodeReader<'a, 's> {
    fn new(bitcode: &'a Bitcode<'s>, scope: Scope<'a>, owner: Option<&'a FunctionBlock>) -> Self {
        Self { bitcode, scope, owner, node: Node::default(), flaw: Cell::new(None) }
    }

    fn read(&mut self, id: Metadata) -> Option<()> {
        match self.bitcode.find(self.owner, id)? {
            Found::Location(location) => self.location(location),
            Found::Stored(Stored::String(_)) => {}
            Found::Stored(Stored::Record(mut cursor)) => {
                let mut fields = Vec::with_capacity(32);
                let code = cursor.record(&mut fields).ok()??;
                self.record(code, &fields);
            }
        }
        Some(())
    }

    fn location(&mut self, location: DebugLocation) {
        let DebugLocation { line, column, scope, inlined_at, atom_group, atom_rank, is_implicit } = location;
        let fields =
            [0, line, column, scope.wrapping_sub(1), inlined_at, is_implicit.into(), atom_group, atom_rank.into()];
        self.record(schemas::LOCATION, &fields.map(u64::from));
    }

    #[cold]
    fn damaged(&self, flaw: &'static str) -> Item<'s> {
        self.flaw.set(Some(flaw));
        Item::Other
    }

    fn push(&mut self, name: &'static str, item: Item<'s>) {
        self.node.items.push((name.as_bytes(), item));
    }

    fn record(&mut self, code: u32, fields: &[u64]) {
        let schema = schemas::of(code);
        self.node.kind = schema.as_ref().map_or("", |schema| schema.kind).as_bytes();
        match (code, schema, fields) {
            (TUPLE | DISTINCT_TUPLE, ..) => {
                self.node.is_distinct = code == DISTINCT_TUPLE;
                fields.iter().for_each(|&field| self.push("", self.link(field, Sort::Any).unwrap_or(NULL)));
            }
            (NAMED_TUPLE | ARGUMENT_LIST, ..) => {
                fields.iter().for_each(|&number| self.push("", self.item(number, Sort::Any)))
            }
            (EXPRESSION, _, [_, elements @ ..]) => self.expression(Fields(elements)),
            (_, Some(schema), &[flags, ref rest @ ..]) => {
                self.node.is_distinct = flags & 1 != 0;
                self.node.items.reserve(schema.fields.len().min(rest.len()));
                self.fields(schema.fields, flags, Fields(rest));
                self.irregular_fields(code, fields);
            }
            (VALUE, ..) => {}
            _ => _ = self.damaged("has a record of no known form"),
        }
    }

    fn fields(&mut self, forms: &'static [(&'static str, Form)], flags: u64, mut fields: Fields<'_>) {
        for &(name, form) in forms {
            let field = if let Form::Flag(bit) = form { flags & bit } else { fields.or_zero() };
            let item = match form {
                Form::Required(sort) => self.link(field, sort).or(Some(NULL)),
                Form::Text => self.link(field, Sort::String).or(Some(Item::String((&[][..]).into()))),
                Form::Scope => Some(self.item(field, Sort::LocalScope)),
                Form::Always => Some(unsigned(field)),
                Form::Boolean => Some(truth(field != 0)),
                Form::Word(word) => word(field).map(word_item).or_else(|| (field != 0).then(|| unsigned(field))),
                _ if field == 0 => None,
                Form::Link => self.link(field, Sort::Any),
                Form::To(sort) => self.link(field, sort),
                Form::Size(bit) if flags & bit != 0 => self.link(field, Sort::Any).filter(|size| *size != Item::Int(0)),
                Form::Number if name == "thisAdjustment" => Some(Item::Int((field as i32).into())),
                Form::Number | Form::Size(_) => Some(unsigned(field)),
                Form::PlusOne => Some(unsigned(field - 1)),
                Form::Flag(_) => Some(truth(true)),
                Form::Words(words) => Some(flag_words(words, field)),
                Form::Skip => None,
            };
            item.into_iter().for_each(|item| self.push(name, item));
        }
    }

    fn irregular_fields(&mut self, code: u32, fields: &[u64]) {
        match (code, fields) {
            (ENUMERATOR, &[flags, width, _, ref words @ ..]) if (1..Type::MAX_BITS.into()).contains(&width) => {
                let bits = Wide::from_words(width as u32, words.iter().map(|&word| signed(word) as u64));
                self.push("value", integer(if flags & 2 != 0 { bits.zero_extended(width as u32 + 1) } else { bits }));
            }
            (SUBPROGRAM, _) => {
                self.put_before("flags", "spFlags");
                // A virtual function has an index, even if that is zero.
                if matches!(fields.get(9..11), Some(&[flags, 0]) if flags & 3 != 0) {
                    self.push("virtualIndex", Item::Int(0));
                }
            }
            (IMPORTED_ENTITY, _) => self.put_before("name", "entity"),
            _ => {}
        }
    }

    /// The attributes in DWARF follow the order of the fields, so that must be the text's where both give one.
    fn put_before(&mut self, moved: &str, other: &str) {
        let position = |name: &str| self.node.items.iter().position(|item| item.0 == name.as_bytes());
        if let (Some(from), Some(to)) = (position(moved), position(other)) {
            self.node.items[to..=from].rotate_right(1);
        }
    }

    fn expression(&mut self, mut elements: Fields<'_>) {
        while let Some(&number) = elements.0.split_off_first() {
            let operation = dwarf::operation(number);
            self.push("", operation.map_or_else(|| unsigned(number), |(name, _)| word_item(name)));
            for position in 0..operation.map_or(0, |(_, arguments)| arguments) {
                let Some(&argument) = elements.0.split_off_first() else {
                    return self.flaw.set(Some("ends too early"));
                };
                let word = dwarf::encoding(argument).filter(|_| number == dwarf::CONVERT && position == 1);
                self.push("", word.map_or_else(|| unsigned(argument), word_item));
            }
        }
    }

    fn link(&self, field: u64, sort: Sort) -> Option<Item<'s>> {
        field.checked_sub(1).map(|number| self.item(number, sort))
    }

    fn item(&self, number: u64, sort: Sort) -> Item<'s> {
        const MISSING: &str = "refers to something that does not exist";
        const MISPLACED: &str = "refers to something of the wrong kind";
        match self.bitcode.stored(self.owner, number) {
            Some(Stored::String(text)) if matches!(sort, Sort::Any | Sort::String) => Item::String(text.into()),
            Some(Stored::Record(record)) => match record.code() {
                Some(VALUE) if sort == Sort::Any => match Stored::Record(record).wrapped_value(&mut Vec::new()) {
                    Some((_, value)) if let Some(&it) = self.bitcode.values.get(value as usize) => self.constant(it),
                    // The values of a function are not kept.
                    Some(_) if self.owner.is_some() => Item::Other,
                    _ => self.damaged(MISSING),
                },
                Some(code) if sort.has(code) => {
                    self.bitcode.handle(self.owner, number).map_or_else(|_| self.damaged(MISSING), Item::Node)
                }
                _ => self.damaged(MISPLACED),
            },
            Some(Stored::String(_)) => self.damaged(MISPLACED),
            None => self.damaged(MISSING),
        }
    }

    fn constant(&self, operand: Operand) -> Item<'s> {
        match operand.value {
            Value::Global(id) => Item::Global(id),
            Value::Int(value) if operand.ty == Type::I1 => truth(value != 0),
            Value::Int(0) if operand.ty.is_pointer() => NULL,
            Value::Int(value) if operand.ty.is_int() => Item::Int(value.into()),
            _ => match self.scope.bits(operand) {
                Some(bits) if operand.ty.is_int() => integer(bits),
                Some(bits) if operand.ty.is_float() && !operand.ty.is_vector() => Item::Float(operand.ty, bits.into()),
                _ => Item::Value(operand),
            },
        }
    }
}

fn word_item(word: &'static str) -> Item<'static> {
    Item::Word(word.as_bytes())
}

fn truth(holds: bool) -> Item<'static> {
    word_item(if holds { "true" } else { "false" })
}

fn integer(signed: Wide) -> Item<'static> {
    signed.to_i64().map_or_else(|| Item::Wide(Box::new(signed)), Item::Int)
}

fn unsigned(number: u64) -> Item<'static> {
    i64::try_from(number).map_or_else(|_| integer(Wide::from_u128(128, number.into())), Item::Int)
}

fn flag_words(words: &[(&'static str, u64, u64)], mut bits: u64) -> Item<'static> {
    let mut items = Vec::new();
    for &(word, mask, value) in words {
        if bits & mask == value {
            bits &= !mask;
            items.push(word_item(word));
        }
    }
    items.extend((bits != 0).then(|| unsigned(bits)));
    if items.len() == 1 { items.remove(0) } else { Item::Flags(items) }
}
