//! Global variables, aliases, and the headers of functions.

use std::borrow::Cow;

use base::{Diagnostic, Result};
use ir::vocabulary::Place;
use ir::{
    CodeModel, Comdat, ComdatId, Compound, Definition, Function, Global, Intrinsic, Operand, Parameter, TlsModel, Type,
    Variable, Visibility, typing,
};

use super::attributes::{AttributeLists, admit};
use super::constants::ConstantReader;
use super::outline::{ALIAS, FUNCTION, Outline, VARIABLE};
use super::stream::Fields;
use super::{codes, damaged, entry, intact, types, unknown, unsupported};

const TLS_MODELS: &[Option<TlsModel>] = {
    use TlsModel::{GeneralDynamic, InitialExec, LocalDynamic, LocalExec};
    &[None, Some(GeneralDynamic), Some(LocalDynamic), Some(InitialExec), Some(LocalExec)]
};
/// The keyword of each bit in a variable's field for sanitizers.
const SANITIZERS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];
/// The other value of the field is `local_unnamed_addr`.
const UNNAMED_ADDRESS: u64 = 1;

pub(super) fn comdat<'s>(outline: &Outline<'s>, mut fields: Fields<'_>) -> Result<Comdat<'s>> {
    let name = outline.name(&mut fields)?.into();
    match fields.take()? {
        kind @ (1 | 4) => Ok(Comdat { name, deduplicate: kind == 1 }),
        2 | 3 | 5 => Err(unsupported("this kind of COMDAT, which ELF lacks")),
        kind => Err(unknown("kind of COMDAT", kind)),
    }
}

/// The type of a global's address.
pub(super) fn pointer(code: u32, fields: &[u64]) -> Result<Type> {
    let field = |index: usize| fields.get(index).copied().unwrap_or(0);
    types::pointer(match code {
        VARIABLE => field(3) >> 2,
        FUNCTION => field(18),
        _ => field(3),
    })
}

pub(super) struct GlobalReader<'a, 's> {
    pub outline: &'a Outline<'s>,
    pub attributes: &'a AttributeLists,
    pub constants: ConstantReader<'a>,
}

impl<'s> GlobalReader<'_, 's> {
    /// Reads the fields that follow the name.
    pub fn read(&mut self, code: u32, mut fields: Fields<'_>, global: &mut Global<'s>) -> Result<()> {
        typing::global_name(&global.name)?;
        let ty = self.constants.types.get(fields.take()?)?;
        global.definition = match code {
            VARIABLE => Definition::Variable(self.variable(ty, &mut fields, global)?),
            FUNCTION => Definition::Function(Box::new(self.function(ty, &mut fields, global)?)),
            _ => self.alias(code == ALIAS, ty, &mut fields, global)?,
        };
        global.dso_local |= global.is_local_by_binding();
        match fields.0.iter().find(|&&field| field != 0) {
            Some(&field) => Err(unknown("property of a global", field)),
            None => Ok(()),
        }
    }

    /// A constant by its number plus one.
    fn optional(&mut self, field: u64) -> Result<Option<Operand>> {
        field.checked_sub(1).map(|number| self.constants.value(number)).transpose()
    }

    fn place(&self, global: &mut Global<'s>, alignment: u64, section: u64, comdat: u64) -> Result<()> {
        global.align = codes::alignment(alignment)?.map(|log2| 1 << log2);
        if let Some(index) = section.checked_sub(1) {
            global.section = Some(Cow::Owned(entry(&self.outline.sections, index, "section")?.clone()));
        }
        if let Some(index) = comdat.checked_sub(1) {
            global.comdat = Some(entry(&self.outline.comdats, index, "COMDAT").map(|_| ComdatId(index as u32))?);
        }
        Ok(())
    }

    fn variable(&mut self, ty: Type, fields: &mut Fields<'_>, global: &mut Global<'s>) -> Result<Variable> {
        let [flags, initializer, linkage, alignment, section] = fields.take_array()?;
        let [visibility, tls, unnamed, externally_initialized, _dll, comdat, attributes, local] =
            [(); _].map(|()| fields.or_zero());
        intact(flags & 2 != 0, "a variable does not state its type")?;
        bind(global, linkage, visibility, local, fields)?;
        self.place(global, alignment, section, comdat)?;
        global.is_externally_initialized = externally_initialized != 0;
        global.thread_local = *entry(TLS_MODELS, tls, "TLS model")?;
        global.unnamed_addr = unnamed == UNNAMED_ADDRESS;
        global.strings = self.attributes.get(attributes)?.function.strings.clone();
        let sanitizers = fields.or_zero();
        for bit in (0..u64::BITS).filter(|bit| sanitizers >> bit & 1 != 0) {
            admit(Place::Global, entry(&SANITIZERS, bit.into(), "sanitizer")?)?;
        }
        if let Some(model) = fields.or_zero().checked_sub(1) {
            global.code_model = Some(*entry(&CodeModel::ALL, model, "code model")?);
        }
        typing::value(self.constants.interner.scope(), ty)?;
        let initializer = self.optional(initializer)?;
        if let Some(initializer) = initializer {
            self.constants.interner.require_size(ty)?;
            intact(initializer.ty == ty, "an initializer does not have its variable's type")?;
        }
        typing::fixed_size(self.constants.interner.scope(), ty)?;
        Ok(Variable { ty, is_constant: flags & 1 != 0, initializer })
    }

    fn alias(
        &mut self,
        is_alias: bool,
        ty: Type,
        fields: &mut Fields<'_>,
        global: &mut Global<'s>,
    ) -> Result<Definition<'s>> {
        let [_space, target, linkage, visibility] = fields.take_array()?;
        if is_alias {
            let [_dll, tls, unnamed] = fields.take_array()?;
            global.thread_local = *entry(TLS_MODELS, tls, "TLS model")?;
            global.unnamed_addr = unnamed == UNNAMED_ADDRESS;
        }
        bind(global, linkage, visibility, fields.or_zero(), fields)?;
        let target = self.constants.value(target)?;
        typing::aliasee(self.constants.interner.scope(), target)?;
        Ok(if is_alias { Definition::Alias(ty, target) } else { Definition::Ifunc(target) })
    }

    fn function(&mut self, ty: Type, fields: &mut Fields<'_>, global: &mut Global<'s>) -> Result<Function<'s>> {
        let [convention, is_declaration, linkage, attributes, alignment, section, visibility, collector] =
            fields.take_array()?;
        let [unnamed, prologue, _dll, comdat, prefix, personality, local, _space] = fields.take_array()?;
        bind(global, linkage, visibility, local, fields)?;
        self.place(global, alignment, section, comdat)?;
        global.unnamed_addr = unnamed == UNNAMED_ADDRESS;
        if collector != 0 {
            admit(Place::Global, "gc")?;
        }
        let function = Function {
            convention: codes::convention(convention)?,
            prefix: self.optional(prefix)?,
            prologue: self.optional(prologue)?,
            personality: self.optional(personality)?,
            has_body: is_declaration == 0,
            intrinsic: Intrinsic::named(&global.name),
            ..self.prototype(ty, attributes)?
        };
        typing::function_linkage(global.linkage, function.has_body)?;
        if function.has_body {
            typing::definition(&function)?;
        }
        let mut data = function.prefix.iter().chain(&function.prologue);
        data.try_for_each(|data| self.constants.interner.require_size(data.ty)).map(|()| function)
    }

    fn prototype(&self, ty: Type, attributes: u64) -> Result<Function<'s>> {
        let Some(&Compound::Function { result, ref parameters, variadic }) =
            self.constants.interner.scope().compound(ty)
        else {
            return Err(damaged("a function's type is no signature"));
        };
        let list = self.attributes.get(attributes)?;
        let mut parameters: Vec<_> =
            parameters.iter().map(|&ty| Parameter { ty, attributes: <_>::default() }).collect();
        for &(position, attributes) in &list.parameters {
            let parameter = parameters.get_mut(position).ok_or_else(stray_attribute)?;
            typing::marks(parameter.ty, attributes.marks)?;
            parameter.attributes = attributes;
        }
        let (result_attributes, attributes) = (list.result, (*list.function).clone());
        Ok(Function { result, result_attributes, parameters, variadic, attributes, ..Function::default() })
    }
}

pub(super) fn stray_attribute() -> Diagnostic {
    damaged("an attribute is for a parameter that is not there")
}

/// Takes the name of the partition, too.
fn bind(global: &mut Global<'_>, linkage: u64, visibility: u64, local: u64, fields: &mut Fields<'_>) -> Result<()> {
    global.linkage = codes::linkage(linkage)?;
    global.visibility =
        *entry(&[Visibility::Default, Visibility::Hidden, Visibility::Protected], visibility, "visibility")?;
    global.dso_local = local != 0;
    let [_start, length] = [fields.or_zero(), fields.or_zero()];
    if length != 0 { admit(Place::Global, "partition").map(drop) } else { Ok(()) }
}
