//! Attributes. A list names groups, and each group is for the function, its result or one parameter.

use std::sync::Arc;

use base::{Diagnostic, Result};
use ir::vocabulary::{Entry, Place, Treatment};
use ir::{Attributes, FunctionAttributes, Interner, Marks, Strings, Traits, Type};
use rustc_hash::FxHashMap;

use super::codes::{self, block};
use super::outline::Outline;
use super::stream::{Fields, Stream, text};
use super::types::TypeTable;
use super::{damaged, entry, intact, unknown};

/// The keyword of each kind of attribute, by its number.
#[rustfmt::skip]
const KEYWORDS: [&str; 106] = [
    "", "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias",
    "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind", "optsize",
    "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
    "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin", "cold", "optnone", "inalloca", "nonnull",
    "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress", "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening",
    "immarg", "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
    "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage", "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds",
    "allocalign", "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable",
    "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes", "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token", "nocreateundeforpoison",
];

const LIST: u32 = 2;
const GROUP: u32 = 3;
const OF_FUNCTION: u64 = u32::MAX as u64;
/// `memory` has a bit for reading and then one for writing, for each kind of memory.
const WRITES: u64 = 0xaaaa_aaaa_aaaa_aaaa;

// The forms of an attribute, by what follows its kind.
const PLAIN: u64 = 0;
const WITH_NUMBER: u64 = 1;
const STRING: u64 = 3;
const STRING_WITH_VALUE: u64 = 4;
const WITH_TYPE: u64 = 6;
const WITH_RANGE: u64 = 7;
const WITH_RANGES: u64 = 8;

#[derive(Clone, Default)]
pub(super) struct AttributeList {
    /// Many lists have the same.
    pub function: Arc<FunctionAttributes<'static>>,
    pub result: Attributes,
    /// Only those that say anything, each with its position.
    pub parameters: Vec<(usize, Attributes)>,
}

/// Entry 0 is the empty list.
pub(super) struct AttributeLists(Vec<Result<AttributeList>>);

impl AttributeLists {
    pub fn read(stream: &Stream<'_>, outline: &Outline<'_>, types: &TypeTable, interner: Interner<'_>) -> Result<Self> {
        let (mut reader, mut groups) = (GroupReader { types, interner }, FxHashMap::default());
        outline.each_record(stream, block::ATTRIBUTE_GROUPS, |code, mut fields| {
            intact(code == GROUP, "a record is no group of attributes")?;
            groups.insert(fields.take()?, reader.group(fields));
            Ok(())
        })?;
        let empty = AttributeList::default();
        let mut lists = vec![Ok(empty.clone())];
        outline.each_record(stream, block::ATTRIBUTE_LISTS, |code, fields| {
            intact(code == LIST, "a record is no list of attributes")
                .map(|()| lists.push(joined(empty.clone(), &groups, fields.0)))
        })?;
        Ok(Self(lists))
    }

    #[inline]
    pub fn get(&self, id: u64) -> Result<&AttributeList> {
        entry(&self.0, id, "list of attributes")?.as_ref().map_err(Diagnostic::clone)
    }
}

enum Group {
    Function(Arc<FunctionAttributes<'static>>),
    Result(Attributes),
    Parameter(usize, Attributes),
}

fn joined(mut list: AttributeList, groups: &FxHashMap<u64, Result<Group>>, ids: &[u64]) -> Result<AttributeList> {
    for id in ids {
        match groups.get(id).ok_or_else(|| unknown("group of attributes", *id))?.as_ref().map_err(Diagnostic::clone)? {
            Group::Function(attributes) => list.function.clone_from(attributes),
            Group::Result(attributes) => list.result = *attributes,
            Group::Parameter(_, attributes) if *attributes == Attributes::default() => {}
            Group::Parameter(position, attributes) => list.parameters.push((*position, *attributes)),
        }
    }
    Ok(list)
}

/// Fails if the vocabulary refuses a keyword, or does not have it for this place.
pub(super) fn admit(place: Place, word: &str) -> Result<&'static Entry> {
    let entry = place.find(word.as_bytes()).ok_or_else(|| Diagnostic::error(format!("`{word}` is out of place")))?;
    entry.admit(word.as_bytes(), b"").map(|()| entry).map_err(Diagnostic::error)
}

/// An attribute that is a keyword. Its argument is a number or a type.
struct Keyword {
    word: &'static str,
    treatment: Treatment,
    argument: u64,
}

impl Keyword {
    fn alignment(&self) -> Result<Option<u8>> {
        codes::alignment(if self.argument.is_power_of_two() { (self.argument.ilog2() + 1).into() } else { u64::MAX })
    }
}

struct GroupReader<'a> {
    types: &'a TypeTable,
    interner: Interner<'a>,
}

impl GroupReader<'_> {
    fn group(&mut self, mut fields: Fields<'_>) -> Result<Group> {
        Ok(match fields.take()? {
            OF_FUNCTION => Group::Function(of_function(fields)?.into()),
            0 => Group::Result(self.of_value(fields)?),
            number => Group::Parameter(number as usize - 1, self.of_value(fields)?),
        })
    }

    fn of_value(&mut self, mut fields: Fields<'_>) -> Result<Attributes> {
        let (mut attributes, mut on_stack) = (Attributes::default(), None);
        while let Some(keyword) = next_keyword(&mut fields, Place::Value, &mut Strings::default())? {
            attributes.marks |= match (keyword.treatment, keyword.word) {
                (Treatment::Mark(mark), _) => mark,
                (_, "byval") => Marks::BY_VAL,
                (_, "sret") => Marks::SRET,
                _ => Marks::NONE,
            };
            match keyword.word {
                "align" => attributes.align_log2 = keyword.alignment()?,
                "noalias" => attributes.is_noalias = true,
                "alignstack" => on_stack = keyword.alignment()?,
                "byval" => attributes.pointee = self.sized_type(keyword.argument)?,
                "sret" | "elementtype" | "byref" => attributes.pointee = self.types.get(keyword.argument)?,
                _ => {}
            }
        }
        Ok(attributes.aligned_on_stack(on_stack))
    }

    fn sized_type(&mut self, id: u64) -> Result<Type> {
        let ty = self.types.get(id)?;
        self.interner.require_size(ty).map(|()| ty)
    }
}

fn of_function(mut fields: Fields<'_>) -> Result<FunctionAttributes<'static>> {
    let mut attributes = FunctionAttributes::default();
    while let Some(keyword) = next_keyword(&mut fields, Place::Function, &mut attributes.strings)? {
        match keyword.treatment {
            Treatment::Trait(traits) => attributes.traits |= traits,
            _ if keyword.word == "memory" => {
                attributes.traits |= Traits::of_memory(keyword.argument != 0, keyword.argument & WRITES != 0);
            }
            _ if keyword.word == "alignstack" => attributes.stack_align = keyword.alignment()?.map(|log2| 1 << log2),
            _ => {}
        }
    }
    Ok(attributes)
}

/// Puts the string attributes on the way into `strings`.
fn next_keyword(fields: &mut Fields<'_>, place: Place, strings: &mut Strings<'static>) -> Result<Option<Keyword>> {
    while let [form @ (STRING | STRING_WITH_VALUE), rest @ ..] = fields.0 {
        fields.0 = rest;
        let key = terminated(fields)?;
        let value = if *form == STRING { Vec::new() } else { terminated(fields)? };
        strings.admit(key.into(), value.into())?;
    }
    if fields.is_empty() {
        return Ok(None);
    }
    let [form, kind] = fields.take_array()?;
    let word = *entry(&KEYWORDS, kind, "kind of attribute")?;
    let treatment = admit(place, word)?.treatment;
    let argument = match form {
        PLAIN => u64::MAX,
        WITH_NUMBER | WITH_TYPE => fields.take()?,
        WITH_RANGE | WITH_RANGES => {
            let count = if form == WITH_RANGE { 1 } else { fields.take()? };
            let width = fields.take()?;
            (0..count).try_for_each(|_| fields.skip_range(width)).map(|()| u64::MAX)?
        }
        _ => return Err(unknown("form of attribute", form)),
    };
    Ok(Some(Keyword { word, treatment, argument }))
}

fn terminated(fields: &mut Fields<'_>) -> Result<Vec<u8>> {
    let length = fields.0.iter().position(|&byte| byte == 0).ok_or_else(|| damaged("an attribute has no end"))?;
    Ok(text(&fields.take_many(length as u64 + 1)?[..length]))
}
