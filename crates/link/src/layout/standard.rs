//! The default layout.
//!
//! Code goes into the first memory that has code, variables into the first that is writable, and constants into the
//! first that loads can read. Where the variables are not with the constants, their first values are.

use base::{Diagnostic, Result};
use target::system::Memory;

use super::regions::{Purposes, by_number};
use crate::keep::{Kept, Kind};
use crate::program::Piece;
use crate::script::{Assignment, Binary, Command, Expression, Manner, Output, Presence, Property, Script, Term};
use crate::tables;

/// In the order of their addresses. `.NAME` lies between the symbols `__NAME_start` and `__NAME_end`.
pub(super) const SECTIONS: [(Kind, &str); 9] = [
    (Kind::Code, ".text"),
    (Kind::Constants, ".rodata"),
    (Kind::EarlyConstructors, ".preinit_array"),
    (Kind::Constructors, ".init_array"),
    (Kind::Destructors, ".fini_array"),
    (Kind::CodeInRam, ".ramfunc"),
    (Kind::Variables, ".data"),
    (Kind::Zeros, ".bss"),
    (Kind::Uncleared, ".noinit"),
];

fn number(value: u64) -> Expression {
    Term::Number(value).into()
}

fn aligned_dot(alignment: u64) -> Expression {
    Term::Binary(Binary::Align, [Term::Dot.into(), number(alignment)]).into()
}

fn assign(name: &str, value: impl Into<Expression>) -> Command {
    Command::Assign(Assignment { name: name.into(), value: value.into(), is_provided: name != "." })
}

pub(super) fn plan(kept: &Kept<'_>, memories: &[Memory]) -> Result<Vec<Command>> {
    let (purposes, mut commands) = (Purposes::of(kept.script, memories)?, Vec::new());
    let word = u64::from(kept.target.pointer_words().next_power_of_two());
    for (kind, name) in SECTIONS {
        let pieces: Vec<_> = kept.pieces.iter().copied().filter(|&piece| kept.kind(piece) == kind).collect();
        let region = match kind {
            Kind::Code => purposes.code,
            Kind::CodeInRam => match pieces.first() {
                Some(&first) => memory_for_code_in_ram(kept, memories, first)?,
                None => continue,
            },
            _ if kind < Kind::CodeInRam => purposes.constants,
            _ => purposes.variables,
        };
        let mut output = Output { name: name.into(), region: Some(by_number(region)), ..Output::default() };
        let is_behind_code = kept.target.system.startup_copies_data && kind != Kind::Code;
        let is_copied = matches!(kind, Kind::CodeInRam | Kind::Variables);
        let image = if is_behind_code {
            purposes.code
        } else if is_copied {
            purposes.constants
        } else {
            region
        };
        (output.load_region, output.pads_image) = (Some(by_number(image)), is_behind_code);
        output.manner = if kind <= Kind::Constants && !is_behind_code { Manner::Flowing } else { Manner::Whole };
        output.presence = if kind == Kind::Uncleared { Presence::Reserved } else { Presence::Loaded };
        let symbol = |ending: &str| format!("__{}_{ending}", &name[1..]);
        output.commands.push(assign(&symbol("start"), Term::Dot));
        output.commands.extend(runs(kept, pieces).into_iter().map(Command::Place));
        if kind != Kind::Code {
            // Start-up code may copy and clear whole words. No variable is at the null pointer.
            (output.alignment, output.lowest_address) = (Some(number(word)), word);
            output.commands.push(assign(".", aligned_dot(word)));
        }
        output.commands.push(assign(&symbol("end"), Term::Dot));
        commands.push(Command::Output(Box::new(output)));
        if is_copied || is_behind_code && kind == Kind::Constants {
            // By the time of `__start`, such variables are in their place.
            let source = if is_behind_code && is_copied { Property::Address } else { Property::LoadAddress };
            commands.push(assign(&symbol("load"), Term::Of(source, name.into())));
        }
    }
    commands.extend(fixed(kept, &kept.pieces));
    Ok(commands)
}

fn memory_for_code_in_ram(kept: &Kept<'_>, memories: &[Memory], first: Piece) -> Result<usize> {
    memories.iter().position(|it| it.has_code && it.has_data && it.is_writable).ok_or_else(|| {
        let message = format!("{} is to run in RAM, but no writable memory has code", kept.program.describe(first, 0));
        Diagnostic::error(message).note("declare one as a `Memory` rather than a `RAM`, or give `--memory any:...`")
    })
}

/// The pieces of one kind in their order, in groups that must stay together.
fn runs(kept: &Kept<'_>, mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let program = &kept.program;
    let is_start = |piece: Piece| Some(piece) == kept.entry || kept.continues_entry(piece);
    pieces.sort_by_cached_key(|&piece| {
        let section = program.section(piece);
        (
            if tables::is_table(section) { tables::priority(section) } else { (!is_start(piece)).into() },
            program.leader(piece),
        )
    });
    let are_tied = |&a: &Piece, &b: &Piece| is_start(a) && is_start(b) || program.leader(a) == program.leader(b);
    pieces.chunk_by(are_tied).map(<[_]>::to_vec).collect()
}

/// The sections for those of the pieces that have a `Placement`.
pub(super) fn fixed(kept: &Kept<'_>, pieces: &[Piece]) -> Vec<Command> {
    let mut members = vec![Vec::new(); kept.target.system.placements.len()];
    for &piece in pieces {
        if let Kind::Fixed(index) = kept.kind(piece) {
            members[index].push(piece);
        }
    }
    let placements = kept.target.system.placements.iter().zip(members).filter(|(_, pieces)| !pieces.is_empty());
    let outputs = placements.map(|((name, address), pieces)| Output {
        name: name.as_str().into(),
        address: Some(number(*address)),
        commands: vec![Command::Place(pieces)],
        manner: Manner::Fixed,
        ..Output::default()
    });
    outputs.map(|output| Command::Output(Box::new(output))).collect()
}

pub(super) fn override_starts(script: &Script, commands: &mut [Command]) -> Result<()> {
    for (name, address) in &script.starts {
        let mut outputs =
            commands.iter_mut().filter_map(|it| if let Command::Output(it) = it { Some(it) } else { None });
        let Some(output) = outputs.find(|output| output.name.text == *name) else {
            let error = Diagnostic::error(format!("there is no output section `{name}` to put at {address:#x}"));
            return Err(error.note("a `Placement` or a linker script can give a section of the inputs its own address"));
        };
        output.address = Some(number(*address));
    }
    Ok(())
}
