//! Compiles as much of the bundled runtime as a program lacks. `runtime/README.md` describes its templates.

use std::collections::{BTreeMap, BTreeSet};

use base::{Diagnostic, Result, Source};
use codegen::legalize::{Legality, store_cost};
use codegen::module::Options;
use link::{Input, Inputs};
use ops::Vt;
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

/// What `printf` calls for a floating-point number. The templates have it with the suffix `.0`, which prints none,
/// and with the width of each format that `long double` may have.
const PRINT_REAL: &str = "__dagsmith_print_real";

/// Adds what the inputs, and the routines themselves, lack. `widest_float` says what may reach the routine of a name.
pub(crate) fn complete(
    target: &Target,
    features: FeatureSet,
    inputs: &mut Inputs<'_>,
    widest_float: impl FnOnce(&Inputs<'_>, &str) -> Result<Option<u32>>,
) -> Result<()> {
    let machine = machine(target, features);
    let templates = templates(&machine.iter().map(|(name, value)| (*name, value.as_str())).collect());
    let mut runtime = Runtime { target, features, templates, print_real: String::new() };
    runtime.add_lacking(inputs)?;
    if inputs.lacking().any(|name| name == PRINT_REAL.as_bytes()) {
        let bits = widest_float(inputs, PRINT_REAL)?.map_or(0, |bits| bits.max(64));
        runtime.print_real = format!("{PRINT_REAL}.{bits}");
        if !runtime.templates.contains_key(&runtime.print_real) {
            return Err(Diagnostic::error(format!("`printf` cannot print floating-point numbers of {bits} bits")));
        }
        runtime.add_lacking(inputs)?;
    }
    Ok(())
}

/// The names that every template knows.
fn machine(target: &Target, features: FeatureSet) -> Vec<(&'static str, String)> {
    let convention = target.calling.default_convention().map(|id| &target.calling.conventions[id]);
    let (int, size) = (convention.map_or(32, |it| it.int_type.bits()), target.pointer_bits);
    let has_save_area = convention.and_then(|it| it.variadic.as_ref()).is_some_and(|it| it.save_area.is_some());
    let port = if stores_bytes(target, features, int) { 8 } else { int };
    let types = [("int", int), ("port", port), ("long", size.max(32)), ("size", size)]
        .map(|(name, bits)| (name, format!("i{bits}")));
    let numbers = [
        ("word", size / 8),
        ("int.bytes", int / 8),
        ("int.bits", int),
        ("long.bits", size.max(32)),
        ("size.bits", size),
        ("int.low", if target.is_big_endian { int / 8 - 1 } else { 0 }),
        ("list.is.array", has_save_area.into()),
    ];
    types.into_iter().chain(numbers.map(|(name, number)| (name, number.to_string()))).collect()
}

/// Whether a byte can be stored without reading and writing the word around it.
fn stores_bytes(target: &Target, features: FeatureSet, word_bits: u32) -> bool {
    let mut rules = Legality::new(target, features);
    let [byte, word] = [Vt::I8, Vt::int(word_bits)].map(|vt| store_cost(&mut rules, vt));
    byte.zip(word).is_none_or(|(byte, word)| byte <= 2 * word.max(1))
}

struct Runtime<'a> {
    target: &'a Target,
    features: FeatureSet,
    templates: BTreeMap<String, Template<'a>>,
    /// The template for [`PRINT_REAL`], once it is chosen.
    print_real: String,
}

impl Runtime<'_> {
    fn add_lacking(&self, inputs: &mut Inputs<'_>) -> Result<()> {
        let (target, features) = (self.target, self.features);
        let options =
            Options { features, is_pic: false, function_sections: true, data_sections: true, ..Options::new(target) };
        // Compiling a routine may call for others, such as a multiplication.
        while let Some(text) = self.lacking(inputs) {
            let source = Source::new(format!("{PREFIX}runtime"), text);
            inputs.add(Input::fallback(
                "the runtime",
                crate::text::compile(&source, target, options)?.output.into_object()?,
            ));
        }
        Ok(())
    }

    /// A module with the definitions that are lacking, and those that they mention; `None` if there are none.
    fn lacking(&self, inputs: &Inputs<'_>) -> Option<String> {
        let mut wanted: Vec<String> = inputs.lacking().map(|name| String::from_utf8_lossy(name).into()).collect();
        let (mut text, mut declarations, mut seen) = (String::new(), String::new(), BTreeSet::new());
        while let Some(name) = wanted.pop() {
            if name.starts_with("llvm.") || !seen.insert(name.clone()) {
                continue;
            }
            let Some(definition) = self.definition(&name).filter(|_| !inputs.has(name.as_bytes())) else {
                declarations += &format!("@\"{}\" = external global i8\n", name.replace(['"', '\\'], "_"));
                continue;
            };
            wanted.extend(mentions(&definition).map(str::to_owned));
            text.extend([&definition.replacen(" {\n", " nounwind optsize {\n", 1), "\n"]);
        }
        (!text.is_empty()).then(|| text + &declarations)
    }

    fn definition(&self, name: &str) -> Option<String> {
        let calling = &self.target.calling;
        let call = calling.runtime_calls.iter().find(|call| call.name == name);
        let standard = if name == PRINT_REAL { &self.print_real } else { call.map_or(name, |call| &call.standard) };
        let template = self.templates.get(standard)?;
        let definition = template.expand(template.text).replacen(&format!("@{standard}"), &format!("@{name}"), 1);
        Some(match call.and_then(|call| calling.conventions[call.convention?].names.first()) {
            Some(keyword) => definition.replacen("define", &format!("define {keyword}"), 1),
            None => definition,
        })
    }
}
