//! The top level of a module.

use base::Idx;

use super::calls::{address_space, function_attributes};
use super::{Printer, identifier, list, quoted, when, words};
use crate::pool::TypeEntry;
use crate::{Definition, Function, Global, GlobalId, Inst, Linkage, Operand, Traits, Variable, Visibility, keywords};

impl Printer<'_> {
    /// The header, the assembly, the named types and the COMDATs.
    pub(super) fn preamble(&self) -> String {
        let module = self.module;
        let header = &module.header;
        let assigned = |key: &str, text: &str| format!("{key} = {}", quoted(text.as_bytes()));
        let mut lines: Vec<String> =
            header.source_filename.iter().map(|name| assigned("source_filename", name)).collect();
        lines.extend(
            Some(&module.layout.spelling).filter(|it| !it.is_empty()).map(|it| assigned("target datalayout", it)),
        );
        lines.extend(header.triple.iter().map(|(triple, _)| assigned("target triple", triple)));
        lines.extend(module.asm.iter().map(|(line, _)| format!("module asm {}", quoted(line))));
        for TypeEntry { name, compound, .. } in &module.pool.types {
            lines.extend(name.iter().map(|name| format!("{name} = type {}", self.scope.spell_structure(compound))));
        }
        for comdat in module.comdats.iter() {
            let kind = if comdat.deduplicate { "any" } else { "nodeduplicate" };
            lines.push(format!("{} = comdat {kind}", identifier('$', &comdat.name)));
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// A global, without the body that it may have.
    pub(super) fn global(&self, id: GlobalId) -> String {
        let global = &self.module.globals[id];
        let definition = match &global.definition {
            Definition::Function(function) => return self.function(id, function),
            Definition::Variable(Variable { ty, is_constant, initializer }) => {
                let initializer = initializer.map(|value| self.value(value)).unwrap_or_default();
                words([if *is_constant { "constant" } else { "global" }, &self.ty(*ty), &initializer])
            }
            Definition::Alias(ty, target) => format!("alias {}, {}", self.ty(*ty), self.typed(*target)),
            Definition::Ifunc(resolver) => format!("ifunc void (), {}", self.typed(*resolver)),
            Definition::Label(_) | Definition::Missing => return String::new(),
        };
        let thread_local = global.thread_local.map(|model| match keywords::of_tls_model(model) {
            Some(model) => format!("thread_local({model})"),
            None => "thread_local".into(),
        });
        let head = words([
            &self.global_name(id),
            "=",
            &binding(global),
            &thread_local.unwrap_or_default(),
            when(global.unnamed_addr, "unnamed_addr"),
            &address_space(global.address_space, 0),
            &definition,
        ]);
        let parts = [head].into_iter().chain(self.properties(global)).chain(self.attachments(global));
        words([&list(parts), &function_attributes(Traits::NONE, &global.strings)])
    }

    fn function(&self, id: GlobalId, function: &Function<'_>) -> String {
        let global = &self.module.globals[id];
        let parameters = function.parameters.iter().enumerate().map(|(index, parameter)| {
            let name = self.local_name(Inst::new(index));
            words([
                &self.ty(parameter.ty),
                &self.value_attributes(parameter.attributes),
                when(function.has_body, &name),
            ])
        });
        let parameters = list(parameters.chain(function.variadic.then(|| "...".into())));
        let data = |keyword: &str, data: Option<Operand>| {
            data.map(|data| format!("{keyword} {}", self.typed(data))).unwrap_or_default()
        };
        let subprogram = function.subprogram.some().map(|node| format!("!dbg {}", self.node_name(node)));
        let attachments = subprogram.into_iter().chain(self.attachments(global)).collect::<Vec<_>>().join(" ");
        words([
            if function.has_body { "define" } else { "declare" },
            when(!function.has_body, &attachments),
            &binding(global),
            function.convention.unwrap_or_default(),
            &self.value_attributes(function.result_attributes),
            &self.ty(function.result),
            &format!("{}({parameters})", self.global_name(id)),
            when(global.unnamed_addr, "unnamed_addr"),
            &address_space(global.address_space, self.scope.layout.program_space),
            &function_attributes(function.attributes.traits, &function.attributes.strings),
            &function.attributes.stack_align.map(|bytes| format!("alignstack({bytes})")).unwrap_or_default(),
            &self.properties(global).join(" "),
            &data("prefix", function.prefix),
            &data("prologue", function.prologue),
            &data("personality", function.personality),
            when(function.has_body, &attachments),
        ])
    }

    fn properties(&self, global: &Global<'_>) -> Vec<String> {
        let properties = [
            global.section.as_ref().map(|section| format!("section {}", quoted(section))),
            global.code_model.map(|model| format!("code_model \"{}\"", model.name())),
            global.comdat.map(|comdat| format!("comdat({})", identifier('$', &self.module.comdats[comdat].name))),
            global.align.map(|bytes| format!("align {bytes}")),
        ];
        properties.into_iter().flatten().collect()
    }

    fn attachments(&self, global: &Global<'_>) -> Vec<String> {
        let spelt = |&(kind, node)| format!("{} {}", identifier('!', kind), self.node_name(node));
        global.attachments.iter().map(spelt).collect()
    }
}

/// The linkage and the visibility.
fn binding(global: &Global<'_>) -> String {
    let lacks_initializer = matches!(global.definition, Definition::Variable(Variable { initializer: None, .. }));
    let linkage =
        keywords::of_linkage(global.linkage).filter(|_| global.linkage != Linkage::External || lacks_initializer);
    let visibility = keywords::of_visibility(global.visibility).filter(|_| global.visibility != Visibility::Default);
    words([linkage.unwrap_or_default(), when(global.dso_local, "dso_local"), visibility.unwrap_or_default()])
}
