//! The table of types. Only a typed pointer refers to a later entry, and its pointee is not kept.

use base::{Diagnostic, Result};
use ir::pool::TypeEntry;
use ir::{Compound, Interner, Type, Types, typing};

use super::codes::block;
use super::outline::Outline;
use super::stream::{Fields, Stream, text};
use super::{Nesting, entry, unknown, unsupported};

const ENTRY_COUNT: u32 = 1;
const VOID: u32 = 2;
const FLOAT: u32 = 3;
const DOUBLE: u32 = 4;
const LABEL: u32 = 5;
const OPAQUE: u32 = 6;
const INTEGER: u32 = 7;
const TYPED_POINTER: u32 = 8;
const HALF: u32 = 10;
const ARRAY: u32 = 11;
const VECTOR: u32 = 12;
const EXTENDED: u32 = 13;
const QUAD: u32 = 14;
const DOUBLE_DOUBLE: u32 = 15;
const METADATA: u32 = 16;
const MMX: u32 = 17;
const STRUCTURE: u32 = 18;
const NAME: u32 = 19;
const NAMED_STRUCTURE: u32 = 20;
const FUNCTION: u32 = 21;
const TOKEN: u32 = 22;
const BFLOAT: u32 = 23;
const AMX: u32 = 24;
const POINTER: u32 = 25;
const TARGET: u32 = 26;

#[derive(Default)]
pub(super) struct TypeTable {
    types: Vec<Result<Type>>,
    /// Those whose size is fixed and small, each with it.
    sized: Vec<Option<(Type, i32)>>,
}

impl TypeTable {
    pub fn read(stream: &Stream<'_>, outline: &Outline<'_>, interner: Interner<'_>) -> Result<Self> {
        let mut reader = TypeReader { table: Self::default(), nestings: Vec::new(), interner, name: None, unnamed: 0 };
        outline.each_record(stream, block::TYPES, |code, fields| {
            match code {
                ENTRY_COUNT => {}
                NAME => reader.name = Some(text(fields.0)),
                _ => reader.add(code, fields),
            }
            Ok(())
        })?;
        Ok(reader.table)
    }

    #[inline]
    pub fn get(&self, id: u64) -> Result<Type> {
        entry(&self.types, id, "type")?.clone()
    }

    #[inline]
    pub fn supported(&self, id: u64) -> Option<Type> {
        self.types.get(id as usize)?.as_ref().ok().copied()
    }

    #[inline]
    pub fn with_size(&self, id: u64) -> Option<(Type, i32)> {
        *self.sized.get(id as usize)?
    }
}

#[inline]
pub(super) fn pointer(space: u64) -> Result<Type> {
    if space >= Type::MAX_BITS.into() {
        return Err(Diagnostic::error(format!("an address space must be below {}", Type::MAX_BITS)));
    }
    Ok(Type::pointer(space as u32))
}

struct TypeReader<'a> {
    table: TypeTable,
    /// The last one is that of the type at hand.
    nestings: Vec<Nesting>,
    interner: Interner<'a>,
    /// For the next type that can have one.
    name: Option<Vec<u8>>,
    unnamed: u32,
}

impl TypeReader<'_> {
    fn add(&mut self, code: u32, fields: Fields<'_>) {
        self.nestings.push(Nesting::default());
        let ty = self.ty(code, fields);
        self.name = None;
        let scope = self.interner.scope();
        let sized = ty.as_ref().ok().filter(|&&ty| scope.is_sized(ty) && !scope.is_scalable(ty));
        self.table.sized.push(sized.and_then(|&ty| Some((ty, scope.size(ty).try_into().ok()?))));
        self.table.types.push(ty);
    }

    fn ty(&mut self, code: u32, mut fields: Fields<'_>) -> Result<Type> {
        Ok(match code {
            VOID => Type::VOID,
            LABEL => Type::LABEL,
            METADATA => Type::METADATA,
            TOKEN => Type::TOKEN,
            HALF => Type::float(16),
            BFLOAT => Type::BFLOAT,
            FLOAT => Type::float(32),
            DOUBLE => Type::float(64),
            EXTENDED => Type::float(80),
            QUAD => Type::float(128),
            INTEGER => match u32::try_from(fields.take()?) {
                Ok(bits @ 1..=Type::MAX_BITS) => Type::int(bits),
                _ => return Err(unsupported(&format!("integers of other widths than 1 to {}", Type::MAX_BITS))),
            },
            POINTER => pointer(fields.take()?)?,
            TYPED_POINTER => pointer(fields.take_array::<2>()?[1])?,
            VECTOR => self.vector(fields)?,
            ARRAY | STRUCTURE | FUNCTION => {
                let compound = self.compound(code, fields)?;
                self.interner.intern(compound)
            }
            NAMED_STRUCTURE => self.compound(code, fields).map(|compound| self.named(compound))?,
            OPAQUE => self.named(Compound::Opaque),
            DOUBLE_DOUBLE => return Err(unsupported("the type `ppc_fp128`")),
            MMX => return Err(unsupported("the type `x86_mmx`")),
            AMX => return Err(unsupported("the type `x86_amx`")),
            TARGET => return Err(unsupported("the type `target`")),
            _ => return Err(unknown("kind of type", code.into())),
        })
    }

    fn vector(&self, mut fields: Fields<'_>) -> Result<Type> {
        let (lanes, element) = (fields.take()?, self.table.get(fields.take()?)?);
        let is_scalable = fields.or_zero() != 0;
        if !(1..=u64::from(Type::MAX_LANES)).contains(&lanes) {
            return Err(Diagnostic::error(format!("a vector must have 1 to {} lanes", Type::MAX_LANES)));
        }
        if !element.is_primitive() || element.is_vector() {
            return Err(Diagnostic::error(format!("a vector cannot hold {}", self.interner.scope().spell(element))));
        }
        Ok(if is_scalable { element.scalable(lanes as u32) } else { element.with_lanes(lanes as u32) })
    }

    fn compound(&mut self, code: u32, mut fields: Fields<'_>) -> Result<Compound> {
        let first = fields.take()?;
        Ok(match code {
            ARRAY => Compound::Array { len: first, element: self.part(fields.take()?, typing::member)? },
            FUNCTION => Compound::Function {
                variadic: first != 0,
                result: self.part(fields.take()?, typing::result)?,
                parameters: self.parts(fields, typing::value)?,
            },
            _ => Compound::Struct { packed: first != 0, fields: self.parts(fields, typing::member)? },
        })
    }

    fn part(&mut self, id: u64, rule: fn(ir::Scope<'_>, Type) -> Result<()>) -> Result<Type> {
        let ty = self.table.get(id)?;
        let (inner, own) = (self.nestings[id as usize], &mut self.nestings[self.table.types.len()]);
        own.include(inner);
        own.check()?;
        rule(self.interner.scope(), ty).map(|()| ty)
    }

    fn parts(&mut self, ids: Fields<'_>, rule: fn(ir::Scope<'_>, Type) -> Result<()>) -> Result<Types> {
        ids.0.iter().map(|&id| self.part(id, rule)).collect()
    }

    fn named(&mut self, compound: Compound) -> Type {
        let name = match &self.name {
            Some(name) => ir::identifier('%', name),
            None => format!("%{}", self.unnamed),
        };
        self.unnamed += u32::from(self.name.is_none());
        self.nestings[self.table.types.len()] = Nesting::default();
        let ty = Type::compound(self.interner.own.types.len());
        self.interner.own.types.push(TypeEntry { compound, name: Some(name.into()), shape: None });
        self.interner.complete(ty);
        ty
    }
}
