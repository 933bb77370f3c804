//! Compiles as much of the bundled runtime as a program lacks. `runtime/README.md` describes its templates.

use std::collections::{BTreeMap, BTreeSet};

use base::{Result, Source};
use codegen::module::{self, Options};
use mc::{Object, Place};
use target::{FeatureSet, Target};

use crate::bundle::PREFIX;
use crate::targets::RUNTIME;

/// Names, without their `$`, and what they stand for.
type Bindings<'a> = Vec<(&'a str, &'a str)>;

/// The text of a definition, and one choice of its parameters.
struct Template<'a> {
    text: &'a str,
    bindings: Bindings<'a>,
}

impl Template<'_> {
    /// Replaces each `$name`. Where several names fit, the longest counts.
    fn expand(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let fitting = self.bindings.iter().filter(|binding| part.starts_with(binding.0));
            let (name, value) = fitting.max_by_key(|binding| binding.0.len()).copied().unwrap_or_default();
            expanded.extend([&self.expand(value), &part[name.len()..]]);
        }
        expanded
    }
}

/// The globals that a text mentions, in order.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '.' | '$');
    text.split('@').skip(1).filter_map(move |rest| rest.split(|next| !is_in_name(next)).next())
}

/// Every combination of one of `choices` with a row of the table `$a $b = 1 2 | 3 4`.
fn combine<'a>(choices: &[Bindings<'a>], table: &'a str) -> Vec<Bindings<'a>> {
    let (names, rows) = table.split_once('=').unwrap_or_default();
    let row =
        |row: &'a str| names.split_whitespace().map(|name| name.trim_start_matches('$')).zip(row.split_whitespace());
    let extended = |choice: &Bindings<'a>| {
        rows.split('|').map(|it| choice.iter().copied().chain(row(it)).collect()).collect::<Vec<_>>()
    };
    choices.iter().flat_map(extended).collect()
}

/// The runtime's definitions for one target, by their names in the templates.
fn templates<'a>(machine: &Bindings<'a>) -> BTreeMap<String, Template<'a>> {
    let mut found = BTreeMap::new();
    for (_, bytes) in RUNTIME.0.iter().filter(|file| file.0.ends_with(".ll")) {
        let (mut rest, mut choices, mut is_in_tables) =
            (std::str::from_utf8(bytes).unwrap_or_default(), vec![machine.clone()], false);
        while let Some(line) = rest.split_inclusive('\n').next() {
            let length = if line.starts_with("define") {
                rest.find("\n}").map_or(rest.len(), |end| end + 2)
            } else {
                line.len()
            };
            let (text, after) = rest.split_at(length);
            if let Some(table) = line.strip_prefix(";;") {
                choices = combine(if is_in_tables { &choices } else { std::slice::from_ref(machine) }, table);
            } else if let Some(name) = mentions(line).next().filter(|_| !line.starts_with(';')) {
                let instances = choices.iter().map(|bindings| Template { text, bindings: bindings.clone() });
                found.extend(instances.map(|template| (template.expand(name), template)));
            }
            (rest, is_in_tables) = (after, line.starts_with(";;"));
        }
    }
    found
}

/// Which symbols the objects so far define and use.
#[derive(Default)]
struct Symbols {
    defined: BTreeSet<String>,
    used: BTreeSet<String>,
}

impl Symbols {
    fn add(&mut self, object: &Object) {
        for (_, name, info) in
            object.entries().filter(|(_, _, info)| info.is_global() || info.place == Place::Undefined)
        {
            let set = if info.place == Place::Undefined { &mut self.used } else { &mut self.defined };
            set.insert(String::from_utf8_lossy(name).into_owned());
        }
    }
}

/// Objects that define what `program`, the start-up code and they themselves use of the runtime.
pub(crate) fn for_program<'o>(
    target: &Target,
    features: FeatureSet,
    program: impl IntoIterator<Item = &'o Object>,
) -> Result<Vec<Object>> {
    let int = target.calling.default_convention().map_or(32, |id| target.calling.conventions[id].int_type.bits());
    let types = [int, target.pointer_bits.max(32), target.pointer_bits].map(|bits| format!("i{bits}"));
    let word = (target.pointer_bits / 8).to_string();
    let templates = templates(&vec![("int", &*types[0]), ("long", &types[1]), ("size", &types[2]), ("word", &word)]);
    let mut symbols = Symbols::default();
    program.into_iter().for_each(|object| symbols.add(object));
    let options =
        Options { features, is_pic: false, function_sections: true, data_sections: true, ..Options::new(target) };
    let mut objects = Vec::new();
    // Compiling a routine may call for others, such as a multiplication.
    while let Some(text) = missing(target, &templates, &mut symbols) {
        let source = Source::new(format!("{PREFIX}runtime"), text);
        let object = module::compile(&source, target, options)?.output.into_object()?;
        symbols.add(&object);
        objects.push(object);
    }
    Ok(objects)
}

/// A module with the definitions that are used but not defined, and those that they mention; `None` if there are none.
fn missing(target: &Target, templates: &BTreeMap<String, Template<'_>>, symbols: &mut Symbols) -> Option<String> {
    let renamed = &target.calling.runtime_calls;
    let mut wanted: Vec<String> = std::mem::take(&mut symbols.used).into_iter().collect();
    let (mut text, mut declarations, mut seen) = (String::new(), String::new(), BTreeSet::new());
    while let Some(name) = wanted.pop() {
        if name.starts_with("llvm.") || !seen.insert(name.clone()) {
            continue;
        }
        let call = renamed.iter().find(|call| call.name == name);
        let standard = call.map_or(&name, |call| &call.standard);
        let Some(template) = templates.get(standard).filter(|_| !symbols.defined.contains(&name)) else {
            declarations += &format!("@\"{}\" = external global i8\n", name.replace(['"', '\\'], "_"));
            continue;
        };
        let convention = call.and_then(|call| target.calling.conventions[call.convention?].names.first());
        let mut definition = template.expand(template.text).replacen(&format!("@{standard}"), &format!("@{name}"), 1);
        if let Some(keyword) = convention {
            definition = definition.replacen("define", &format!("define {keyword}"), 1);
        }
        wanted.extend(mentions(&definition).map(str::to_owned));
        text.extend([&definition.replacen(" {\n", " nounwind optsize {\n", 1), "\n"]);
        symbols.defined.insert(name);
    }
    (!text.is_empty()).then(|| text + &declarations)
}
