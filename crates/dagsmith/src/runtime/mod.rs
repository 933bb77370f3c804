//! Compiles as much of the runtime and the C library as a program lacks.
//!
//! A symbol comes from the templates of IR if they have it, and else from the C library, which needs clang. So that no
//! program needs clang without cause, only what is kept can ask for the library.

pub(crate) mod cache;
pub(crate) mod library;
mod machine;
mod templates;

use std::collections::{BTreeMap, BTreeSet};

use base::{Diagnostic, Result, Source};
use codegen::module::Options;
use link::{Input, Inputs, Preparation, Roots};
use mc::Object;
use target::{FeatureSet, Target};

use crate::bare::Request;
use crate::bundle::PREFIX;
use library::Library;
use templates::{Facts, Template, mentions};

/// What `printf` calls for a floating-point number. The templates have it with the suffix `.0`, which prints none,
/// and with the width of each format that `long double` may have.
const PRINT_REAL: &str = "__dagsmith_print_real";
/// What the atomic routines call.
const MASKING: [&str; 2] = ["__mask_interrupts", "__restore_interrupts"];
/// The fact that they have something to do.
const INTERRUPTS: &str = "interrupts";

/// The inputs, with all that they and the routines themselves lack.
pub(crate) fn complete<'t>(
    target: &'t Target,
    request: &Request<'_>,
    given: &Inputs<'t>,
    roots: Roots<'_>,
) -> Result<Inputs<'t>> {
    let parameters = machine::parameters(target, request.features);
    let templates = templates::templates(&parameters.iter().map(|(name, value)| (*name, value.as_str())).collect());
    let questions = templates::questions();
    let facts_of = |all: &Inputs<'_>| {
        let start = match link::preparation(target, all.linked(), request.memories, &request.script) {
            Preparation::InPlace => "start.in.place",
            Preparation::ByCopy => "start.by.copy",
            Preparation::ByTable => "start.by.table",
        };
        questions.iter().copied().filter(|&fact| fact == start || holds(fact, target, given, all)).collect::<Facts>()
    };
    let (library, facts) = (Library::new(target, request), facts_of(given));
    let mut runtime =
        Runtime { target, features: request.features, roots, templates, library, facts, print_real: String::new() };
    // What the library brings in may change routines that are compiled already.
    loop {
        let mut inputs = given.clone();
        runtime.add_all(&mut inputs)?;
        let found = facts_of(&inputs);
        if found.is_subset(&runtime.facts) {
            return Ok(inputs);
        }
        runtime.facts.extend(found);
    }
}

fn holds(fact: &str, target: &Target, given: &Inputs<'_>, all: &Inputs<'_>) -> bool {
    let mut sections = all.linked().iter().flat_map(|input| &input.object.sections);
    match fact.strip_prefix("own.") {
        Some(name) => given.has(name.as_bytes()),
        None if fact == INTERRUPTS => all.has(MASKING[0].as_bytes()) && machine::may_be_interrupted(target, sections),
        None if fact.starts_with('.') => sections.any(|it| it.section.name.starts_with(fact.as_bytes())),
        None => all.has(fact.as_bytes()) && !given.has(fact.as_bytes()),
    }
}

fn compile(source: &Source, target: &Target, features: FeatureSet) -> Result<Object> {
    let options =
        Options { features, is_pic: false, function_sections: true, data_sections: true, ..Options::new(target) };
    // Interrupt handlers call these routines without saving any frame, and `setjmp` needs its own on the stack.
    crate::text::compile(source, target, Options { has_static_frames: false, ..options })?.output.into_object()
}

/// Says why the runtime has left a symbol undefined, if there is more to say.
fn refusal(name: &str) -> Option<Diagnostic> {
    let (message, note) = match name {
        _ if MASKING.contains(&name) => (
            "the program has atomic operations and an interrupt handler, but the description cannot mask interrupts",
            "add an `InterruptMasking` to it, or define `__mask_interrupts` and `__restore_interrupts`",
        ),
        "__cxa_throw" | "__cxa_rethrow" => (
            "the program throws an exception, which a bare machine cannot unwind",
            "compile it with `-fno-exceptions` to find the place",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(message).note(note))
}

struct Runtime<'a> {
    target: &'a Target,
    features: FeatureSet,
    roots: Roots<'a>,
    templates: BTreeMap<String, Template<'a>>,
    library: Library<'a>,
    facts: Facts,
    /// The template for [`PRINT_REAL`], once it is chosen.
    print_real: String,
}

impl Runtime<'_> {
    fn add_all(&mut self, inputs: &mut Inputs<'_>) -> Result<()> {
        self.print_real.clear();
        if self.facts.contains(INTERRUPTS) && self.target.inline_asm.interrupt_masking.is_none() {
            self.templates.retain(|name, _| !MASKING.contains(&name.as_str()));
        }
        self.add_lacking(inputs)?;
        if inputs.lacking().any(|name| name == PRINT_REAL.as_bytes()) {
            let widest = link::widest_variadic_float(self.target, inputs.linked(), self.roots, PRINT_REAL)?;
            let bits = widest.map_or(0, |bits| bits.max(32));
            self.print_real = format!("{PRINT_REAL}.{bits}");
            if !self.templates.contains_key(&self.print_real) {
                return Err(Diagnostic::error(format!("`printf` cannot print floating-point numbers of {bits} bits")));
            }
            self.add_lacking(inputs)?;
        }
        Ok(())
    }

    /// Each routine may call for others, such as a multiplication.
    fn add_lacking(&mut self, inputs: &mut Inputs<'_>) -> Result<()> {
        loop {
            while let Some(text) = self.lacking(inputs) {
                let source = Source::new(format!("{PREFIX}runtime"), text);
                inputs.add(Input::fallback("the runtime", compile(&source, self.target, self.features)?));
            }
            let missing = link::missing(self.target, inputs.linked(), self.roots)?;
            missing.iter().find_map(|name| refusal(name)).map_or(Ok(()), Err)?;
            if !self.library.supply(&missing, inputs)? {
                return Ok(());
            }
        }
    }

    /// A module with the definitions that are lacking, and those that they mention; `None` if there are none.
    fn lacking(&self, inputs: &Inputs<'_>) -> Option<String> {
        let mut wanted: Vec<String> = inputs.lacking().map(|name| String::from_utf8_lossy(name).into()).collect();
        let (mut text, mut externals, mut seen) = (String::new(), Vec::new(), BTreeSet::new());
        while let Some(name) = wanted.pop() {
            if name.starts_with("llvm.") || !seen.insert(name.clone()) {
                continue;
            }
            let Some(definition) = self.definition(&name).filter(|_| !inputs.has(name.as_bytes())) else {
                externals.push(name.replace(['"', '\\'], "_"));
                continue;
            };
            wanted.extend(mentions(&definition).map(str::to_owned));
            text.extend([&definition.replacen(" {\n", " nounwind optsize {\n", 1), "\n"]);
        }
        // Where memory counts words, pointers to code and to data differ.
        let is_code = |name: &str| self.target.byte_pointer_shift() != 0 && text.contains(&format!("@{name}("));
        let declare = |name: &String| match is_code(name) {
            true => format!("declare void @\"{name}\"()\n"),
            false => format!("@\"{name}\" = external global i8\n"),
        };
        let declarations: String = externals.iter().map(declare).collect();
        (!text.is_empty()).then(|| text + &declarations)
    }

    fn definition(&self, name: &str) -> Option<String> {
        let calling = &self.target.calling;
        let call = calling.runtime_calls.iter().find(|call| call.name == name);
        let standard = if name == PRINT_REAL { &self.print_real } else { call.map_or(name, |call| &call.standard) };
        let definition = self.templates.get(standard)?.instance(&self.facts);
        let definition = definition.replacen(&format!("@{standard}"), &format!("@{name}"), 1);
        Some(match call.and_then(|call| calling.conventions[call.convention?].names.first()) {
            Some(keyword) => definition.replacen("define", &format!("define {keyword}"), 1),
            None => definition,
        })
    }
}
