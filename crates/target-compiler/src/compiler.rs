//! What the parts of the compiler share: the target so far, and the way from a record to its index there.

use base::{Idx, IdxVec, Result};
use ops::{Kind, Vt};
use rustc_hash::FxHashMap;
use tablegen::{Record, RecordId, Records, Value};
use target::{Condition, Feature, Opcode, OperandKind, Origin, Reg, RegClass, Requirement, SubRegIndex, Target, Text};

use crate::{NamedOperand, Variable};

/// The defs of one class, numbered in the order of their definition.
pub struct Numbered<'r, I> {
    pub records: IdxVec<I, Record<'r>>,
    ids: FxHashMap<RecordId, I>,
    /// What an error calls one of them.
    noun: &'static str,
}

impl<'r, I: Idx> Numbered<'r, I> {
    fn new(noun: &'static str) -> Self {
        Self { records: IdxVec::new(), ids: FxHashMap::default(), noun }
    }

    /// Numbers the defs of `class`, of which there may be `limit`. `noun` is such as "a register".
    pub fn of_class(records: &'r Records, class: &str, noun: &'static str, limit: usize) -> Result<Self> {
        let mut numbered = Self::new(noun);
        for record in records.derived_from(class) {
            if numbered.records.len() == limit {
                return Err(record.error(format!("a description can have at most {limit} defs of `{class}`")));
            }
            numbered.ids.insert(record.id(), numbered.records.push(record));
        }
        Ok(numbered)
    }

    pub fn find(&self, record: Record<'_>) -> Option<I> {
        self.ids.get(&record.id()).copied()
    }

    /// The index of the def that `value` must be.
    pub fn get(&self, value: Value<'_>) -> Result<I> {
        value.as_def().and_then(|record| self.find(record)).ok_or_else(|| value.mismatch(self.noun))
    }

    /// The same for each item of a list.
    pub fn list(&self, value: Value<'_>) -> Result<Vec<I>> {
        value.list()?.iter().map(|item| self.get(item)).collect()
    }
}

/// A target that is being built.
pub struct Compiler<'r> {
    pub records: &'r Records,
    pub target: Target,
    pub features: Numbered<'r, Feature>,
    pub regs: Numbered<'r, Reg>,
    pub classes: Numbered<'r, RegClass>,
    pub sub_indices: Numbered<'r, SubRegIndex>,
    /// Every `DAGOperand`, register classes included.
    pub operands: Numbered<'r, OperandKind>,
    pub opcodes: Numbered<'r, Opcode>,
    pub modifiers: Numbered<'r, target::Modifier>,
    /// Those that are records. Encodings derive more.
    pub fixups: Numbered<'r, target::FixupKind>,
    /// The `outs` and then the `ins` of each instruction, as they were written.
    pub named_operands: IdxVec<Opcode, Vec<NamedOperand<'r>>>,
    /// By their text and their variables.
    pub(crate) known_hooks: FxHashMap<(String, Vec<(String, Variable)>), target::HookId>,
    pub(crate) semantics: crate::semantics::Shared<'r>,
    file_names: FxHashMap<&'r str, Text>,
}

impl<'r> Compiler<'r> {
    pub fn new(records: &'r Records) -> Self {
        Self {
            records,
            target: Target::default(),
            features: Numbered::new(""),
            regs: Numbered::new(""),
            classes: Numbered::new(""),
            sub_indices: Numbered::new(""),
            operands: Numbered::new(""),
            opcodes: Numbered::new(""),
            modifiers: Numbered::new(""),
            fixups: Numbered::new(""),
            named_operands: IdxVec::new(),
            known_hooks: FxHashMap::default(),
            semantics: Default::default(),
            file_names: FxHashMap::default(),
        }
    }

    /// The one def of a class of which a description has at most one.
    pub fn only(&self, class: &str) -> Result<Option<Record<'r>>> {
        let mut defs = self.records.derived_from(class);
        match (defs.next(), defs.next()) {
            (Some(first), Some(second)) => Err(second
                .error(format!("a description can have only one `{class}`"))
                .note_at(first.location(), "this is the other")),
            (first, _) => Ok(first),
        }
    }

    /// The def of one of `classes` that the string `name` names, or `None` if the string is empty.
    pub fn method(&self, name: Value<'r>, classes: &[&str]) -> Result<Option<Record<'r>>> {
        let text = name.str()?;
        let found = self.records.def(text).filter(|def| classes.iter().any(|class| def.is_a(class)));
        if found.is_some() || text.is_empty() {
            return Ok(found);
        }
        let known = classes.iter().flat_map(|class| self.records.derived_from(class)).map(Record::name);
        Err(name
            .error(format!("there is no `{}` called `{text}`", classes.join("` or `")))
            .suggest(text, known)
            .note(format!("a method is a record of its name: `def {text} : {}<...>;`", classes[0])))
    }

    /// The type that a `ValueType` stands for.
    pub fn vt(&self, value: Value<'_>) -> Result<Vt> {
        let record = value.as_def().filter(|def| def.is_a("ValueType")).ok_or_else(|| value.mismatch("a type"))?;
        let kind = match record.field("Kind")?.str()? {
            "none" => return Ok(Vt::NONE),
            "pointer" => return Ok(Vt::int(self.target.pointer_bits)),
            "int" => Kind::Int,
            "float" => Kind::Float,
            "bfloat" => Kind::BFloat,
            _ => return Err(record.field("Kind")?.mismatch(r#""int", "float", "bfloat", "pointer" or "none""#)),
        };
        let bits = bounded(record.field("ElementBits")?, 1, Vt::MAX_BITS)?;
        if record.field("Scalable")?.bool()? {
            return Ok(Vt::scalar(kind, bits).scalable(bounded(record.field("Lanes")?, 1, Vt::MAX_LANES - 1)?));
        }
        Ok(Vt::scalar(kind, bits).with_lanes(bounded(record.field("Lanes")?, 0, Vt::MAX_LANES)?))
    }

    /// A register, or [`Reg::NONE`] for `zero_reg`.
    pub fn optional_reg(&self, value: Value<'_>) -> Result<Reg> {
        if value.as_def().is_some_and(|def| def.name() == "zero_reg") { Ok(Reg::NONE) } else { self.regs.get(value) }
    }

    /// What a list of `Predicate`s asks for.
    pub fn condition(&self, predicates: Value<'_>) -> Result<Condition> {
        predicates.list()?.iter().try_fold(Condition::default(), |all, one| Ok(all.and(self.predicate(one.def()?)?)))
    }

    /// What one `Predicate` asks for.
    pub fn predicate(&self, predicate: Record<'_>) -> Result<Condition> {
        Ok(Condition { on: self.feature_set(predicate.field("On")?)?, off: self.feature_set(predicate.field("Off")?)? })
    }

    /// The `Predicates` of a record.
    pub fn requirement(&mut self, record: Record<'_>) -> Result<Requirement> {
        let condition = self.condition(record.field("Predicates")?)?;
        Ok(self.require(condition))
    }

    pub fn require(&mut self, condition: Condition) -> Requirement {
        let conditions = &mut self.target.features.conditions;
        let known = conditions.iter().position(|&known| known == condition);
        known.map_or_else(|| conditions.push(condition), Requirement::new)
    }

    /// Where a record was written: the outermost `defm`, if any made it.
    pub fn origin(&mut self, record: Record<'r>) -> Origin {
        let place = record.places().next_back().unwrap_or_else(|| record.place());
        let file = *self.file_names.entry(place.file()).or_insert_with(|| self.target.strings.add(place.file()));
        Origin { file, line: place.line(), column: 1 }
    }
}

/// A number from `min` to `max`.
pub fn bounded<T: Into<i64> + TryFrom<i64>>(value: Value<'_>, min: T, max: T) -> Result<T> {
    let (min, max) = (min.into(), max.into());
    let number = Some(value.int()?).filter(|number| (min..=max).contains(number));
    number
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| value.mismatch(&format!("a number from {min} to {max}")))
}

/// A list of strings.
pub fn strings(value: Value<'_>) -> Result<Vec<String>> {
    value.list()?.iter().map(|item| item.str().map(str::to_owned)).collect()
}
