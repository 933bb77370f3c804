//! Variables, aliases and the declarations of functions.

use base::{Diagnostic, Result};

use super::{ModuleBuilder, admit};
use crate::typing::{self, fail, require};
use crate::vocabulary::Place;
use crate::{
    Attributes, Comdat, ComdatId, Definition, Function, Global, GlobalId, Intrinsic, Linkage, Marks, Metadata, Operand,
    Parameter, Strings, Text, Type, Variable, Visibility,
};

/// The largest alignment, as its logarithm.
const MAX_ALIGN_LOG2: u8 = 32;

pub(super) fn check_alignment(log2: u8) -> Result<()> {
    require(log2 <= MAX_ALIGN_LOG2, "an alignment must be a power of two, up to 2^32")
}

fn check_alignment_in_bytes(bytes: Option<u64>) -> Result<()> {
    bytes.map_or(Ok(()), |bytes| check_alignment(if bytes.is_power_of_two() { bytes.ilog2() as u8 } else { u8::MAX }))
}

pub(super) fn check_strings(strings: &Strings<'_>) -> Result<()> {
    strings.0.iter().try_for_each(|(key, value)| admit(Place::String, key, value))
}

impl<'s> ModuleBuilder<'s> {
    pub fn variable(&mut self, name: impl Into<String>, initializer: Operand, is_constant: bool) -> GlobalId {
        let variable = Variable { ty: initializer.ty, is_constant, initializer: Some(initializer) };
        self.add_global(name.into().into_bytes(), Definition::Variable(variable))
    }

    /// A function with external linkage. It stays a declaration unless it is given to [`Self::define`].
    pub fn declare(&mut self, name: impl Into<String>, result: Type, parameters: &[Type]) -> GlobalId {
        let name = name.into().into_bytes();
        let parameters = parameters.iter().map(|&ty| Parameter { ty, attributes: Attributes::default() }).collect();
        let function = Function { result, parameters, intrinsic: Intrinsic::named(&name), ..Function::default() };
        self.add_global(name, Definition::Function(Box::new(function)))
    }

    /// Any kind of global but a label, with external linkage.
    pub fn add_global(&mut self, name: impl Into<Text<'s>>, definition: Definition<'s>) -> GlobalId {
        self.attempt(GlobalId::NONE, |builder| {
            let name = name.into();
            if builder.module.symbols.contains_key(&name) {
                return fail(format!("`@{}` is defined twice", base::legible(&name)));
            }
            require(!matches!(definition, Definition::Label(_)), "a label comes from `block_address`")?;
            let is_function = matches!(definition, Definition::Function(_));
            let address_space = if is_function { builder.module.layout.program_space } else { 0 };
            let id = builder.push_global(Global { name: name.clone(), definition, address_space, ..Global::default() });
            builder.module.symbols.insert(name, id);
            builder.module.order.push(id);
            builder.check_contents(id).map(|()| id)
        })
    }

    pub(super) fn push_global(&mut self, global: Global<'s>) -> GlobalId {
        let at = self.built.position(self.module.globals.next_id(), None);
        self.module.globals.push(Global { at, ..global })
    }

    pub fn global_count(&self) -> usize {
        self.module.globals.len()
    }

    pub fn global_named(&self, name: &str) -> Option<GlobalId> {
        self.module.global_named(name.as_bytes())
    }

    /// Changes the linkage, the section, the initializer or the like. The name and a defined signature must stay.
    pub fn edit_global(&mut self, id: GlobalId, edit: impl FnOnce(&mut Global<'s>)) {
        self.attempt((), |builder| {
            let before = builder.global(id)?.clone();
            let global = &mut builder.module.globals[id];
            edit(global);
            require(keeps_identity(&before, global), "a global must keep its name, its kind and a defined signature")?;
            global.dso_local |= matches!(global.linkage, Linkage::Private | Linkage::Internal)
                || (global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak);
            builder.check_contents(id)
        });
    }

    /// Changes the attributes, the convention or the like. Calls that are built later take them on.
    pub fn edit_function(&mut self, id: GlobalId, edit: impl FnOnce(&mut Function<'s>)) {
        self.attempt((), |builder| builder.function(id).map(drop));
        self.edit_global(id, |global| global.function_mut().map_or((), edit));
    }

    /// What [`Self::edit_function`] could do, at less cost.
    pub fn add_traits(&mut self, id: GlobalId, traits: crate::Traits) {
        if self.global(id).is_ok()
            && let Some(function) = self.module.globals[id].function_mut()
        {
            function.attributes.traits |= traits;
        }
    }

    pub fn comdat(&mut self, comdat: Comdat<'s>) -> ComdatId {
        let known = self.module.comdats.entries().find(|(_, known)| known.name == comdat.name).map(|(id, _)| id);
        known.unwrap_or_else(|| self.module.comdats.push(comdat))
    }

    pub(super) fn global(&self, id: GlobalId) -> Result<&Global<'s>> {
        self.module.globals.get(id).ok_or_else(|| Diagnostic::error("this global is not of this module"))
    }

    pub(super) fn function(&self, id: GlobalId) -> Result<&Function<'s>> {
        self.global(id)?.function().ok_or_else(|| Diagnostic::error("this global is not a function"))
    }

    /// What can be said only when nothing more is to come.
    pub(super) fn check_global(&self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let Some(function) = global.function() else { return Ok(()) };
        require(function.has_body == self.built.bodies.contains_key(&id), "this function was never finished")?;
        typing::function_linkage(global.linkage, function.has_body)
    }

    fn check_contents(&mut self, id: GlobalId) -> Result<()> {
        let global = self.module.globals[id].clone();
        typing::global_name(&global.name)?;
        check_alignment_in_bytes(global.align)?;
        check_strings(&global.strings)?;
        require(global.address_space < Type::MAX_BITS, "there is no such address space")?;
        let has_comdat = global.comdat.is_none_or(|comdat| self.module.comdats.get(comdat).is_some());
        require(has_comdat, "this COMDAT is not defined")?;
        for &(kind, node) in &global.attachments {
            admit(Place::Metadata, kind, b"")?;
            self.check_node(node)?;
        }
        match &global.definition {
            Definition::Variable(Variable { ty, initializer: Some(initializer), .. }) => {
                self.check_sized(*ty)?;
                crate::typing::fixed_size(self.scope(), *ty)?;
                self.check_constant(*initializer)?;
                require(initializer.ty == *ty, "the initializer must have the type of the variable")
            }
            Definition::Variable(variable) => self.check_value_type(variable.ty),
            Definition::Function(function) => self.check_function(function),
            Definition::Alias(ty, target) => self.check_type(*ty).and_then(|()| self.check_aliasee(*target)),
            Definition::Ifunc(target) => self.check_aliasee(*target),
            Definition::Label(_) => Ok(()),
            Definition::Missing => fail(format!("`@{}` is not defined", global.display_name())),
        }
    }

    fn check_value_type(&self, ty: Type) -> Result<()> {
        self.check_type(ty)?;
        typing::value(self.scope(), ty)
    }

    fn check_aliasee(&self, target: Operand) -> Result<()> {
        self.check_constant(target)?;
        typing::aliasee(self.scope(), target)
    }

    fn check_function(&mut self, function: &Function<'s>) -> Result<()> {
        self.check_type(function.result)?;
        typing::result(self.scope(), function.result)?;
        self.check_attributes(function.result, function.result_attributes)?;
        for parameter in &function.parameters {
            self.check_value_type(parameter.ty)?;
            self.check_attributes(parameter.ty, parameter.attributes)?;
        }
        check_alignment_in_bytes(function.attributes.stack_align)?;
        check_strings(&function.attributes.strings)?;
        for data in [function.personality, function.prefix, function.prologue].into_iter().flatten() {
            self.check_sized(data.ty)?;
            crate::typing::fixed_size(self.scope(), data.ty)?;
            self.check_constant(data)?;
        }
        if function.subprogram == Metadata::NONE { Ok(()) } else { self.check_node(function.subprogram) }
    }

    pub(super) fn check_attributes(&mut self, ty: Type, attributes: Attributes) -> Result<()> {
        typing::marks(ty, attributes.marks)?;
        check_alignment(attributes.align_log2.unwrap_or(0))?;
        if attributes.marks.has(Marks::BY_VAL) {
            self.check_sized(attributes.pointee)
        } else {
            self.check_type(attributes.pointee)
        }
    }
}

/// Whether what has been built on `before` still holds.
fn keeps_identity(before: &Global<'_>, after: &Global<'_>) -> bool {
    let signature = |function: &Function<'_>| {
        let parameters: Vec<Type> = function.parameters.iter().map(|parameter| parameter.ty).collect();
        (function.has_body.then_some((function.result, parameters)), function.labels.clone())
    };
    let keeps_definition = match (&before.definition, &after.definition) {
        (Definition::Function(before), Definition::Function(after)) => signature(before) == signature(after),
        (Definition::Label(before), Definition::Label(after)) => before == after,
        (before, after) => std::mem::discriminant(before) == std::mem::discriminant(after),
    };
    keeps_definition && before.name == after.name && before.at == after.at
}
