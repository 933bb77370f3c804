//! What `target check` says about its proofs.

use std::io::{self, Write};

use base::{Diagnostic, Result};
use proof::{Entry, Group, Standing};
use target::Target;

/// How many entries of a group pass a test.
fn count(entries: &[Entry], group: Group, test: fn(&Standing) -> bool) -> usize {
    entries.iter().filter(|entry| entry.group == group && test(&entry.standing)).count()
}

/// How many are proved, and how many there are.
fn share(entries: &[Entry], group: Group) -> (usize, usize) {
    (count(entries, group, |standing| *standing == Standing::Proved), count(entries, group, |_| true))
}

pub(super) fn summarize(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    let groups = [
        (Group::Integer, "integer patterns"),
        (Group::Float, "floating-point patterns"),
        (Group::Sequence, "sequences and relations"),
    ];
    for (group, name) in groups {
        let (proved, all @ 1..) = share(entries, group) else { continue };
        // Rounded down, so that 100% means all.
        let tenths = 1000 * proved / all;
        write!(out, "{proved} of {all} {name} are proved ({}.{}%)", tenths / 10, tenths % 10)?;
        let tested = count(entries, group, |standing| *standing == Standing::Tested);
        let unstated = count(entries, group, |it| matches!(it, Standing::Borrowed(_) | Standing::Unstated(_)));
        let others = all - proved - tested - unstated;
        for (count, why) in [(tested, "only tested"), (unstated, "lacking `Semantics`"), (others, "out of reach")] {
            if count > 0 {
                write!(out, ", {count} {why}")?;
            }
        }
        writeln!(out)?;
    }
    let uncounted = [
        (Group::Own, "of intrinsics and other own nodes have no meaning to be held to"),
        (Group::Unexamined, "of scalable vectors and strided accesses are not examined"),
    ];
    for (group, remark) in uncounted {
        let (_, all @ 1..) = share(entries, group) else { continue };
        writeln!(out, "{all} patterns {remark}")?;
    }
    Ok(())
}

pub(super) fn list_unproved(out: &mut dyn Write, target: &Target, entries: &[Entry]) -> io::Result<()> {
    for Entry { origin, text, group, standing } in entries {
        if *standing != Standing::Proved && *group != Group::Own {
            let file = &target.strings[origin.file];
            writeln!(out, "not proved: {text} at {file}:{}: {}", origin.line, standing.reason(target))?;
        }
    }
    Ok(())
}

pub(super) fn require_share(entries: &[Entry], percent: u8) -> Result<()> {
    let (proved, all) = share(entries, Group::Integer);
    if 100 * proved >= usize::from(percent) * all.max(1) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("fewer than {percent}% of the integer patterns are proved"));
    Err(error.note("`--unproved` lists the others"))
}
