//! Where an error is: in the front end's source if debug information says so, else at a global or an instruction.
//!
//! Position 0 is the whole module. The globals have the next ones, and each function has a range for its instructions.

use base::{Idx, Location};
use ir::{Body, Global, GlobalId, Inst, Module, Node, Position, Printer};

use super::bodies::Bitcode;
use super::body;
use super::functions::{DebugLocation, FunctionBlock};

pub(super) fn of_global(id: GlobalId) -> Position {
    Position(id.0 + 1)
}

pub(super) fn in_global(file: &str, global: &Global<'_>) -> Location {
    Location::of_file(&format!("{file}:@{}", global.display_name()))
}

pub(super) fn locate(bitcode: &Bitcode<'_>, module: &Module<'_>, at: Position) -> Location {
    if let Some(function) = bitcode.function_with(at.0) {
        return at_instruction(bitcode, module, function, Inst(at.0 - function.numbers.start));
    }
    match module.globals.get(GlobalId(at.0.wrapping_sub(1))) {
        Some(global) => at_global(module, global),
        None => Location::of_file(module.name),
    }
}

/// For a body that cannot be read.
pub(super) fn of_failure(
    bitcode: &Bitcode<'_>,
    module: &Module<'_>,
    function: &FunctionBlock,
    location: Option<DebugLocation>,
) -> Location {
    let node = location.map(|location| bitcode.read_location(module.scope(), function, location));
    node.and_then(|node| in_source(module, &node)).unwrap_or_else(|| at_global(module, &module.globals[function.id]))
}

fn at_global(module: &Module<'_>, global: &Global<'_>) -> Location {
    let variable = || module.node(global.attachment("dbg")?).link("var");
    let described = global.function().map(|function| function.subprogram).or_else(variable);
    described.and_then(|node| in_source(module, &module.node(node))).unwrap_or_else(|| in_global(module.name, global))
}

fn at_instruction(bitcode: &Bitcode<'_>, module: &Module<'_>, function: &FunctionBlock, inst: Inst) -> Location {
    let (mut body, global) = (Body::default(), &module.globals[function.id]);
    body.function = function.id;
    if body::read(bitcode, module, function, &mut body).is_err() || inst.index() >= body.instructions.len() {
        return at_global(module, global);
    }
    let own = in_source(module, &module.node(body.instructions[inst].location));
    own.or_else(|| in_source(module, &module.node(global.function()?.subprogram)))
        .unwrap_or_else(|| Printer::new(module, Some(&body)).locate(inst))
}

/// Of a location, a function or a variable. The file is named as the front end was given it.
fn in_source(module: &Module<'_>, node: &Node<'_>) -> Option<Location> {
    let line = node.integer("line").filter(|&line| line > 0)? as u32;
    let file = node.link("file").or_else(|| module.node(node.link("scope")?).link("file"))?;
    let file = base::legible(&module.node(file).string("filename")?).into_owned();
    Some(Location { file, line, column: node.integer("column").unwrap_or(1) as u32, ..Location::default() })
}
