//! Everything in a module that is no function: variables, aliases, constructors and assembly.

use base::{Diagnostic, Result};
use ir::{Definition, GlobalId, Linkage, Operand, Variable};
use mc::{Attribute, Binding, Definitions, Directive, Part, Section, Stream, SymbolType, Value, Visibility};

use super::Context;
use super::function::Compiled;
use super::initializer::Writer;
use super::symbols::listed;

/// The priority of a constructor that names none.
const LAST_PRIORITY: i64 = 65535;

impl Context<'_, '_> {
    pub(super) fn has_opening(&self) -> bool {
        let has_name = self.module.header.source_filename.is_some();
        self.options.format == mc::Format::Assembly || has_name || self.debug.is_some() || !self.module.asm.is_empty()
    }

    /// The part before the functions. The parts of the module are numbered by their globals, and then these two.
    pub(super) fn opening(&self, stream: &mut Stream<'_>) -> Result<(Part, Definitions)> {
        let module = self.module;
        // A file that lists its extensions must not hold others.
        let is_strict = self.target.object.extension_list().is_some();
        let features = if is_strict { self.features.common } else { self.target.features.of_any_processor() };
        stream.begin(module.globals.len() as u32, features);
        // Assemblers want them before any instruction.
        if self.options.format == mc::Format::Assembly {
            // They would refuse the code of a function that has more extensions than the front end lists.
            let listed = self.features.listed.filter(|_| self.features.any == self.features.common);
            stream.build_attributes(self.features.any, listed)?;
        }
        if let Some(name) = &module.header.source_filename {
            stream.directive(Directive::SourceName(name.as_bytes()))?;
        }
        self.debug.iter().try_for_each(|debug| debug.files.declare(stream))?;
        let Some(&(_, at)) = module.asm.first() else { return Ok((stream.finish()?, Definitions::default())) };
        let text = module.asm.iter().flat_map(|(line, _)| line.iter().copied().chain([b'\n'])).collect();
        crate::function::assembly::assemble(stream, text)
            .and_then(|()| Ok((stream.finish()?, stream.definitions())))
            .map_err(|error| error.at(module.locate(at)))
    }

    /// The part after the functions.
    pub(super) fn closing(&self, stream: &mut Stream<'_>, functions: &mut [Compiled]) -> Result<Part> {
        let module = self.module;
        stream.begin(module.globals.len() as u32 + 1, self.features.common);
        for &id in &module.order {
            self.global(stream, id).map_err(|error| error.at(module.locate(module.globals[id].at)))?;
        }
        let mut pointed_to: Vec<GlobalId> = functions.iter().flat_map(|it| &it.pointed_to).copied().collect();
        pointed_to.sort_unstable();
        pointed_to.dedup();
        pointed_to.into_iter().try_for_each(|id| self.pointer_to(stream, id))?;
        self.protection_support(stream, functions)?;
        self.debug_units(stream, functions.iter_mut().filter_map(|it| it.description.take()).collect())?;
        if self.options.format == mc::Format::Object {
            stream.build_attributes(self.features.any, self.features.listed)?;
        }
        self.list_stack_use(stream, functions)?;
        self.records(stream)?;
        self.require(stream, &self.target.object.required_symbols)?;
        if !self.options.is_loaded {
            stream.directive(Directive::Section(&Section::STACK_NOTE))?;
        }
        stream.finish()
    }

    fn global(&self, stream: &mut Stream<'_>, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let symbol = self.globals.symbol[id];
        match (&global.definition, &*global.name) {
            (_, b"llvm.global_ctors") => self.routines(stream, "llvm.global_ctors", Section::INIT_ARRAY),
            (_, b"llvm.global_dtors") => self.routines(stream, "llvm.global_dtors", Section::FINI_ARRAY),
            (_, b"llvm.used" | b"llvm.compiler.used") => Ok(()),
            _ if global.section.as_deref() == Some(b"llvm.metadata") => Ok(()),
            _ if self.target.addressing.space(global.address_space).is_none() => {
                let name = &self.target.name;
                let number = global.address_space;
                Err(Diagnostic::error(format!("target `{name}` has no address space {number}")))
            }
            _ if global.linkage == Linkage::Appending => {
                Err(Diagnostic::error("only LLVM's own arrays can be `appending`"))
            }
            _ if !global.is_defined() => self.declare(stream, id, None),
            (&Definition::Variable(variable @ Variable { initializer: Some(initializer), .. }), _) => {
                self.variable(stream, id, variable, initializer)
            }
            (&Definition::Alias(ty, target), _) => {
                let is_function = self.globals.addresses[id].is_function;
                self.declare(stream, id, Some(if is_function { SymbolType::Function } else { SymbolType::Object }))?;
                stream.directive(Directive::Assign(symbol, self.aliased(target)?))?;
                let size = Value::constant(self.target.addressing.data_word.count(self.module.scope().size(ty)) as i64);
                if is_function { Ok(()) } else { stream.directive(Directive::Size(symbol, size)) }
            }
            (&Definition::Ifunc(resolver), _) => {
                self.declare(stream, id, Some(SymbolType::Indirect))?;
                stream.directive(Directive::Assign(symbol, self.link_time_value(resolver)?))
            }
            _ => Ok(()),
        }
    }

    /// What the symbol of an alias stands for, which is an address of the CPU.
    fn aliased(&self, operand: Operand) -> Result<Value> {
        let value = self.link_time_value(operand)?;
        let is_scaled = value.modifier.some().is_some_and(|it| it == self.target.object.byte_pointer);
        let shift = if is_scaled { self.target.byte_pointer_shift() } else { 0 };
        if value.addend.trailing_zeros() < shift {
            return Err(Diagnostic::error("memory counts words, so an alias cannot start within one"));
        }
        Ok(Value { addend: value.addend >> shift, ..value.modified(target::Modifier::NONE) })
    }

    fn variable(&self, stream: &mut Stream<'_>, id: GlobalId, variable: Variable, initializer: Operand) -> Result<()> {
        let global = &self.module.globals[id];
        let symbol = self.globals.symbol[id];
        let scope = self.module.scope();
        let size = scope.size(variable.ty);
        let log2 = self.globals.addresses[id].align_log2;
        self.declare(stream, id, Some(SymbolType::Object))?;
        if global.linkage == Linkage::Common && global.thread_local.is_none() {
            let [size, alignment] = [size.max(1), 1 << log2].map(|bytes| self.target.addressing.data_word.count(bytes));
            return stream.directive(Directive::Common { symbol, size, alignment });
        }
        let section = self.variable_section(id, variable, initializer);
        stream.directive(Directive::Section(&section))?;
        stream.align_bytes(1 << log2)?;
        stream.directive(Directive::Label(symbol))?;
        Writer::write(self, stream, initializer)?;
        stream.directive(Directive::Size(symbol, Value::constant(stream.word().count(size) as i64)))
    }

    fn pointer(
        &self,
        stream: &mut Stream<'_>,
        section: &Section,
        label: Option<mc::Symbol>,
        value: Value,
    ) -> Result<()> {
        let size = self.target.pointer_bits.div_ceil(8) as u8;
        let log2 = self.module.scope().align(ir::Type::PTR).trailing_zeros() as u8;
        stream.directive(Directive::Section(section))?;
        stream.align_bytes(1 << log2)?;
        label.into_iter().try_for_each(|label| stream.directive(Directive::Label(label)))?;
        stream.directive(Directive::Data { size, value })
    }

    /// Makes the linker fetch whatever defines these symbols.
    fn require(&self, stream: &mut Stream<'_>, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| {
            let symbol = stream.named(name.as_bytes());
            stream.directive(Directive::Attribute(symbol, Attribute::Binding(Binding::Global)))
        })
    }

    /// Constructors or destructors: entries of a priority, a function, and perhaps the data that it belongs to.
    fn routines(&self, stream: &mut Stream<'_>, list: &str, section: Section) -> Result<()> {
        let scope = self.module.scope();
        let runners = &self.target.object.ctors_runners;
        self.require(stream, runners)?;
        let mut entries = listed(self.module, list).to_vec();
        let mut section = section;
        // The old sections run the other way, and count their priorities down.
        if !runners.is_empty() {
            let name: &[u8] = if section == Section::INIT_ARRAY { b".ctors" } else { b".dtors" };
            section = Section::named(name, &Section::DATA);
            entries.reverse();
        }
        for entry in entries {
            let [priority, function, data] = [0, 1, 2].map(|index| scope.element(entry, index));
            let (Some(priority), Some(function)) = (priority.and_then(|it| scope.integer(it)), function) else {
                return Err(Diagnostic::error(format!("an entry of `@{list}` must hold a priority and a function")));
            };
            let owner = data.and_then(Operand::global);
            if function.value == ir::Value::Int(0)
                || owner.is_some_and(|owner| !self.module.globals[owner].is_defined())
            {
                continue;
            }
            let mut section = section.clone();
            if priority != LAST_PRIORITY {
                let priority = if runners.is_empty() { priority } else { LAST_PRIORITY - priority };
                section = section.suffixed(format!("{priority:05}").as_bytes());
            }
            let section = owner.into_iter().fold(section, |section, owner| self.grouped(section, owner));
            self.pointer(stream, &section, None, self.link_time_value(function)?)?;
        }
        Ok(())
    }

    /// The word that [`Self::pointer_name`] names. The linker keeps one for a global that all modules share.
    fn pointer_to(&self, stream: &mut Stream<'_>, id: GlobalId) -> Result<()> {
        let name = self.pointer_name(id);
        let symbol = stream.named(&name);
        let mut section = Section::RELRO;
        if !matches!(self.module.globals[id].linkage, Linkage::Private | Linkage::Internal) {
            section = section.suffixed(&name).in_group(&name);
            for attribute in [Attribute::Binding(Binding::Weak), Attribute::Visibility(Visibility::Hidden)] {
                stream.directive(Directive::Attribute(symbol, attribute))?;
            }
        }
        self.pointer(stream, &section, Some(symbol), self.globals.symbol[id].into())
    }
}
