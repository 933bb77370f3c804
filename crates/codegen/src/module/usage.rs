//! How much of the stack each function takes.

use base::Diagnostic;
use ir::GlobalId;

use super::Context;
use super::function::Compiled;
use crate::frame::StackUsage;

impl Context<'_, '_> {
    /// What `"warn-stack-size"` asks for.
    pub(super) fn check_stack_size(&self, id: GlobalId, usage: StackUsage) -> Option<Diagnostic> {
        let global = &self.module.globals[id];
        let limit: u64 = global.function()?.attributes.string("warn-stack-size")?.parse().ok()?;
        let bytes = usage.bytes - u64::from(self.target.frame.layout.pushed_by_call);
        (bytes > limit).then(|| {
            let name = global.display_name();
            Diagnostic::warning(format!("the stack frame size ({bytes}) exceeds the limit ({limit}) in `@{name}`"))
                .at(self.module.locate(global.at))
        })
    }

    /// The function's line of a `.su` file.
    pub(super) fn stack_usage(&self, compiled: &Compiled) -> Option<String> {
        let module = self.module;
        let global = &self.module.globals[compiled.id];
        let usage = compiled.stack?;
        let subprogram = module.node(global.function()?.subprogram);
        let file = subprogram.link("file").and_then(|file| module.node(file).string("filename"));
        let place = match file.zip(subprogram.integer("line")) {
            Some((file, line)) => format!("{}:{line}", String::from_utf8_lossy(&file)),
            None => module.header.source_filename.as_deref().unwrap_or(module.name).to_owned(),
        };
        let name = String::from_utf8_lossy(&global.name);
        let kind = if usage.is_dynamic { "dynamic" } else { "static" };
        Some(format!("{place}:{name}\t{}\t{kind}\n", usage.bytes))
    }
}
