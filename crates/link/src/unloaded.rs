//! The sections that take no memory: debug information, and the facts about the stack.
//!
//! Those of one name are joined in the order of the inputs. They keep nothing alive, so they may refer to what has been
//! dropped. The usual marks for that fail here: 0 is an ordinary address, and gdb lets a function at the last address
//! wrap around. So dropped code gets addresses where there is no code, and dropped data the last address of all.

use base::Result;
use mc::{Contents, Object, Section};
use rustc_hash::FxHashMap;
use target::Target;

use crate::program::{Meaning, Piece, Program};
use crate::relocate::Placed;

/// `address` knows where in `executable` the loaded pieces went.
pub(crate) fn join<'a>(
    target: &Target,
    program: &Program<'a>,
    executable: &Object,
    address: impl Fn(Meaning<'a>) -> Option<u64>,
) -> Result<Vec<Contents>> {
    let last = u64::MAX >> (64 - target.pointer_bits);
    let is_dropped = |&it: &Piece| program.contents(it).section.is_code() && address(Meaning::At(it, 0)).is_none();
    let mut starts = bury(program, program.pieces().filter(is_dropped).collect(), widest_gap(executable, last));
    let (mut joined, mut members) = (Vec::<Contents>::new(), Vec::new());
    for piece in program.all_pieces().filter(|&it| program.contents(it).section.is_for_tools()) {
        let Contents { section, bytes, .. } = program.contents(piece);
        let index = joined.iter().position(|it| it.section.name == section.name).unwrap_or_else(|| {
            joined.push(Contents::new(Section { name: section.name.clone(), ..Section::unloaded("") }));
            joined.len() - 1
        });
        starts.insert(piece, joined[index].size);
        joined[index].size += bytes.len() as u64;
        members.push((piece, index));
    }
    let find = |meaning| match meaning {
        Meaning::At(piece, offset) if let Some(start) = starts.get(&piece) => start.wrapping_add(offset),
        _ => address(meaning).unwrap_or(last),
    };
    for (piece, index) in members {
        let mut bytes = program.contents(piece).bytes.clone();
        Placed { target, program, piece, address: starts[&piece] }.relocate(&mut bytes, |it, _| Ok(find(it)))?;
        joined[index].bytes.extend(bytes);
    }
    Ok(joined)
}

/// The start and the end of the most addresses in a row that have no code. The last two mean something in DWARF.
fn widest_gap(executable: &Object, last: u64) -> (u64, u64) {
    let code = executable.sections.iter().filter(|it| it.section.is_code() && it.size > 0);
    let mut taken: Vec<_> = code.map(|it| (it.address, it.address.saturating_add(it.size))).collect();
    taken.extend([(0, 1), (last - 2, last)]);
    taken.sort_unstable();
    let gaps = taken.windows(2).map(|pair| (pair[0].1, pair[1].0.max(pair[0].1)));
    gaps.max_by_key(|(start, end)| end - start).unwrap_or_default()
}

/// Puts the pieces side by side from the end of the gap down, and again from there when it is full.
fn bury(program: &Program<'_>, dropped: Vec<Piece>, (start, end): (u64, u64)) -> FxHashMap<Piece, u64> {
    let mut next = end;
    let place = |piece| {
        let below = |top: u64| top.checked_sub(program.contents(piece).size).filter(|&address| address >= start);
        next = below(next).or(below(end)).unwrap_or(start);
        (piece, next)
    };
    dropped.into_iter().map(place).collect()
}
