//! Reads a node of metadata into the items that its text would give.
//!
//! The handle of one of the module's nodes is its number in the file. Each function goes on from there with numbers
//! that the others use too, so its handles come from [`FunctionBlock::numbers`].

use base::{Idx, Result, Wide};
use ir::{Item, Metadata, Node, Operand, Scope, Type, Value};

use super::bodies::Bitcode;
use super::functions::{DebugLocation, FunctionBlock};
use super::metadata::Stored;
use super::schemas::{
    self, ARGUMENT_LIST, DISTINCT_TUPLE, ENUMERATOR, EXPRESSION, Form, IMPORTED_ENTITY, NAMED_TUPLE, SUBPROGRAM, TUPLE,
};
use super::stream::{Fields, signed};
use super::{dwarf, unknown};

const NULL: Item<'static> = Item::Word(b"null");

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

    pub fn read_location(&self, scope: Scope<'_>, owner: &FunctionBlock, location: DebugLocation) -> Node<'s> {
        let mut reader = NodeReader { bitcode: self, scope, owner: Some(owner), node: Node::default() };
        let DebugLocation { line, column, scope, inlined_at, atom_group, atom_rank, is_implicit } = location;
        let fields =
            [0, line, column, scope.wrapping_sub(1), inlined_at, is_implicit.into(), atom_group, atom_rank.into()];
        reader.record(schemas::LOCATION, &fields.map(u64::from));
        reader.node
    }

    /// One that is missing or damaged has fewer items, or none.
    pub fn read_node(&self, scope: Scope<'_>, id: Metadata) -> Node<'s> {
        let owner = self.function_with(id.0);
        let mut reader = NodeReader { bitcode: self, scope, owner, node: Node::default() };
        let stored = match owner {
            None => self.metadata.get(&self.stream, id.index()),
            Some(function) => {
                let Ok(block) = function.metadata(&self.stream) else { return reader.node };
                let index = (id.0 - function.numbers.start) as usize;
                if let Some(&location) = index.checked_sub(block.len()).and_then(|at| function.locations.get()?.get(at))
                {
                    return self.read_location(scope, function, location);
                }
                block.get(&self.stream, index)
            }
        };
        if let Some(Stored::Record(mut cursor)) = stored {
            let mut fields = Vec::with_capacity(32);
            if let Ok(Some(code)) = cursor.record(&mut fields) {
                reader.record(code, &fields);
            }
        }
        reader.node
    }
}

struct NodeReader<'a, 's> {
    bitcode: &'a Bitcode<'s>,
    scope: Scope<'a>,
    owner: Option<&'a FunctionBlock>,
    node: Node<'s>,
}

impl<'s> NodeReader<'_, 's> {
    fn push(&mut self, name: &'static str, item: Item<'s>) {
        self.node.items.push((name.as_bytes(), item));
    }

    fn record(&mut self, code: u32, fields: &[u64]) {
        let schema = schemas::of(code);
        self.node.kind = schema.as_ref().map_or("", |schema| schema.kind).as_bytes();
        match (code, schema, fields) {
            (TUPLE | DISTINCT_TUPLE, ..) => {
                self.node.is_distinct = code == DISTINCT_TUPLE;
                fields.iter().for_each(|&field| self.push("", self.link(field).unwrap_or(NULL)));
            }
            (NAMED_TUPLE | ARGUMENT_LIST, ..) => fields.iter().for_each(|&number| self.push("", self.item(number))),
            (EXPRESSION, _, [_, elements @ ..]) => self.expression(Fields(elements)),
            (_, Some(schema), &[flags, ref rest @ ..]) => {
                self.node.is_distinct = flags & 1 != 0;
                self.fields(schema.fields, flags, Fields(rest));
                self.irregular_fields(code, fields);
            }
            _ => {}
        }
    }

    fn fields(&mut self, forms: &'static [(&'static str, Form)], flags: u64, mut fields: Fields<'_>) {
        for &(name, form) in forms {
            let field = if let Form::Flag(bit) = form { flags & bit } else { fields.or_zero() };
            let item = match form {
                Form::Required => self.link(field).or(Some(NULL)),
                Form::Text => self.link(field).or(Some(Item::String((&[][..]).into()))),
                Form::Scope => Some(self.item(field)),
                Form::Always => Some(unsigned(field)),
                Form::Boolean => Some(truth(field != 0)),
                Form::Word(word) => word(field).map(word_item).or_else(|| (field != 0).then(|| unsigned(field))),
                _ if field == 0 => None,
                Form::Link => self.link(field),
                Form::Size(bit) if flags & bit != 0 => self.link(field).filter(|size| *size != Item::Int(0)),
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
                let Some(&argument) = elements.0.split_off_first() else { return };
                let word = dwarf::encoding(argument).filter(|_| number == dwarf::CONVERT && position == 1);
                self.push("", word.map_or_else(|| unsigned(argument), word_item));
            }
        }
    }

    fn link(&self, field: u64) -> Option<Item<'s>> {
        field.checked_sub(1).map(|number| self.item(number))
    }

    fn item(&self, number: u64) -> Item<'s> {
        match self.bitcode.stored(self.owner, number) {
            Some(Stored::String(text)) => Item::String(text.into()),
            Some(record) => match record.wrapped_value(&mut Vec::new()) {
                Some((_, value)) => {
                    self.bitcode.values.get(value as usize).map_or(Item::Other, |&it| self.constant(it))
                }
                None => self.bitcode.handle(self.owner, number).map_or(Item::Other, Item::Node),
            },
            None => Item::Other,
        }
    }

    fn constant(&self, operand: Operand) -> Item<'s> {
        match operand.value {
            Value::Global(id) => Item::Global(id),
            Value::Int(value) if operand.ty == Type::I1 => truth(value != 0),
            Value::Int(0) if operand.ty.is_pointer() => NULL,
            Value::Int(value) if operand.ty.is_int() => Item::Int(value.into()),
            _ => self.scope.bits(operand).filter(|_| operand.ty.is_int()).map_or(Item::Value(operand), integer),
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
