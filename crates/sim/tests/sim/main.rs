//! Assembly for m16, simulated.

mod arithmetic;
mod control;

use std::sync::LazyLock;

use base::{Result, Source};
use dagsmith_sim::{Machine, Options, Stop};
use link::{ENTRY, Input, Roots, Script};
use mc::Object;
use target::Target;

static M16: LazyLock<Target> = LazyLock::new(|| {
    let targets = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../targets");
    let records = tablegen::parse(Source::read(&targets.join("m16.td")).unwrap(), &tablegen::SearchPath(vec![targets]));
    target_compiler::compile(&records.unwrap()).unwrap()
});

/// Ends the program with `r0` as its status.
const EXIT: &str = "lui lr, #255 | str r0, [lr, #2]";

/// `|` ends a line. The program starts at address 0.
fn executable(assembly: &str) -> Object {
    let source = Source::new("test.s", format!(".globl _start\n_start: {}", assembly.replace('|', "\n")));
    let inputs = [Input::new("test.o", mc::assemble(source, &M16, M16.features.default, &[]).unwrap())];
    let roots = Roots { entry: ENTRY, symbols: &[], keeps_all: true, script: &Script::default() };
    link::link(&M16, &inputs, &M16.system.memories, roots).unwrap().executable
}

fn machine<'a>(executable: &'a Object, console: &'a mut Vec<u8>, options: Options<'a>) -> Machine<'a> {
    Machine::new(&M16, M16.features.default, &M16.system.memories, executable, console, options).unwrap()
}

fn run(assembly: &str, step_limit: u64) -> Result<Stop> {
    let options = Options { step_limit: Some(step_limit), ..Options::default() };
    machine(&executable(assembly), &mut Vec::new(), options).run()
}
