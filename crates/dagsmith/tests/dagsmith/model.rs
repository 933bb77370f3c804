//! The IR without its text: built modules compile and run, and printed ones compile as their originals do.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use base::{Result, Source};
use codegen::module::{Options, compile, default_layout};
use ir::{Module, ModuleBuilder, Type};
use mc::Format;
use ops::{CondCode, Op};
use target::Target;

use crate::{Place, project};

fn described(name: &str) -> Target {
    let source = Source::read(&project(&format!("targets/{name}.td"))).unwrap();
    let folders = tablegen::SearchPath(vec![project("targets")]);
    target_compiler::compile(&tablegen::parse(source, &folders).unwrap()).unwrap()
}

fn output(module: &mut Module<'_>, target: &Target, format: Format) -> Result<Vec<u8>> {
    let options = Options { format, jobs: NonZeroUsize::MIN, ..Options::new(target) };
    compile(module, target, options)?.output.into_bytes(target)
}

/// `main` returns the sum of the squares from 1 to 5, from a loop that calls a function.
fn sum_of_squares(target: &Target) -> Result<Module<'static>> {
    let word = Type::int(16);
    let mut module = ModuleBuilder::new("squares", default_layout(target));
    let [zero, one, five] = [0, 1, 5].map(|number| module.int(word, number));
    let square = module.declare("square", word, &[word]);
    let mut function = module.define(square);
    let side = function.argument(0);
    let area = function.binary(Op::Mul, side, side);
    function.ret(Some(area));
    function.finish();

    let main = module.declare("main", word, &[]);
    let mut function = module.define(main);
    let entry = function.current_block();
    let [repeat, exit] = [(); 2].map(|()| function.new_block());
    function.jump(repeat);
    function.switch_to(repeat);
    let [count, sum] = [word; 2].map(|ty| function.phi(ty));
    let term = function.call(square, &[count]);
    let next_sum = function.binary(Op::Add, sum, term);
    let next_count = function.binary(Op::Sub, count, one);
    let is_done = function.compare(CondCode::Eq, next_count, zero);
    function.branch(is_done, exit, repeat);
    for (phi, first, next) in [(count, five, next_count), (sum, zero, next_sum)] {
        function.add_incoming(phi, first, entry);
        function.add_incoming(phi, next, repeat);
    }
    function.switch_to(exit);
    function.ret(Some(next_sum));
    function.finish();
    module.finish()
}

#[test]
fn a_function_is_built_compiled_and_run_without_text() {
    let target = described("m16");
    let place = Place::with(&[]);
    place.write("squares.o", output(&mut sum_of_squares(&target).unwrap(), &target, Format::Object).unwrap());
    place.ok("link --target m16 squares.o -o squares");
    let ran = place.run("sim --target m16 squares");
    assert_eq!(ran.status, Some(55), "{}", ran.err);
}

/// The assembly, or the message of the error.
fn assembly(module: &mut Module<'_>, target: &Target) -> std::result::Result<String, String> {
    let bytes = output(module, target, Format::Assembly).map_err(|error| error.message().to_owned())?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn modules_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { modules_under(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

#[test]
fn printed_modules_compile_to_the_same_code() {
    let targets = ["x86_64", "riscv64"].map(described);
    let mut compared = 0;
    for path in ["crates", "examples", "runtime"].into_iter().flat_map(|folder| modules_under(&project(folder))) {
        let source = Source::read(&path).unwrap();
        let mentions_riscv = source.bytes.windows(5).any(|word| word == b"riscv");
        let target = &targets[usize::from(mentions_riscv)];
        let layout = default_layout(target);
        // Some files are there for their errors.
        let Ok(mut module) = llvm::parse(&source, &layout) else { continue };
        let Ok(text) = ir::print(&module) else { continue };
        let printed = Source::new(&source.name, text.clone());
        let mut reread = llvm::parse(&printed, &layout).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(ir::print(&reread).unwrap_or_else(|error| panic!("{error}")), text, "{}", source.name);
        let before = assembly(&mut module, target);
        assert_eq!(before, assembly(&mut reread, target), "{}", source.name);
        compared += usize::from(before.is_ok());
    }
    assert!(compared > 60, "only {compared} modules compile");
}
