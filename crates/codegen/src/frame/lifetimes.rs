//! Lets stack objects share memory where their lifetime markers show that they never exist together.

use std::cmp::Reverse;

use base::{Idx, IdxVec};

use crate::function::{Block, FrameObject, Placement};
use crate::mir::Input;
use crate::mir::{InstKind, Operand};

/// Only the largest objects are considered, so that a set of them is a few words.
const MOST_OBJECTS: usize = 512;

type Set = [u64; MOST_OBJECTS / 64];

/// Sets `hosts` to the object in whose memory each object lives: itself, or one that is at least as large and aligned.
/// The stack protector keeps the kinds of objects apart, so the two are of one kind.
pub fn share(input: Input, uses: &IdxVec<FrameObject, u32>, hosts: &mut IdxVec<FrameObject, FrameObject>) {
    let info = &input.function.info;
    hosts.clear();
    hosts.extend(info.objects.ids());
    if info.objects.len() < 2 || info.boundaries.iter().any(|boundary| boundary.returns_twice) {
        return;
    }
    let markers = input.function.blocks.ids().flat_map(|block| markers(input, block));
    let is_candidate = |object| uses[object] > 0 && info.objects[object].placement == Placement::Local;
    let mut objects: Vec<_> =
        markers.filter(|&(object, starts)| starts && is_candidate(object)).map(|marker| marker.0).collect();
    objects.sort_unstable_by_key(|&object| (Reverse((info.objects[object].size, info.objects[object].align)), object));
    objects.dedup();
    objects.truncate(MOST_OBJECTS);
    if objects.len() < 2 {
        return;
    }
    let mut groups: Vec<(FrameObject, Set)> = Vec::new();
    for (number, (&object, rivals)) in objects.iter().zip(find_rivals(input, &objects)).enumerate() {
        let has_room = |(host, members): &&mut (FrameObject, Set)| {
            info.objects[*host].align >= info.objects[object].align
                && info.frame.exposure(*host) == info.frame.exposure(object)
                && members.iter().zip(rivals).all(|(a, b)| a & b == 0)
        };
        let group = match groups.iter_mut().find(has_room) {
            Some(group) => group,
            None => groups.push_mut((object, Set::default())),
        };
        group.1[number / 64] |= 1 << (number % 64);
        hosts[object] = group.0;
    }
}

/// Each marker's object, and whether its lifetime starts.
fn markers(input: Input<'_>, block: Block) -> impl Iterator<Item = (FrameObject, bool)> {
    input.function.insts_of(block).iter().filter_map(move |inst| match (inst.kind, input.function.operands_of(inst)) {
        (InstKind::LifetimeStart | InstKind::LifetimeEnd, &[Operand::Frame(object), ..]) => {
            Some((object, inst.kind == InstKind::LifetimeStart))
        }
        _ => None,
    })
}

/// For each of `objects`, those that may exist when it comes to exist, or the other way round.
fn find_rivals(input: Input, objects: &[FrameObject]) -> Vec<Set> {
    let function = input.function;
    let mut numbers = vec![None; function.info.objects.len()];
    objects.iter().enumerate().for_each(|(number, object)| numbers[object.index()] = Some(number));
    let mut rivals = vec![Set::default(); objects.len()];
    let mut on_entry = vec![Set::default(); function.blocks.len()];
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (position, &block) in input.flow.loops.order().iter().enumerate() {
            let mut alive = on_entry[block as usize];
            for (object, starts) in markers(input, Block(block)) {
                let Some(number) = numbers[object.index()] else { continue };
                alive[number / 64] &= !(1 << (number % 64));
                if starts {
                    unite(&mut rivals[number], &alive);
                    alive[number / 64] |= 1 << (number % 64);
                }
            }
            for to in function.edges_of(Block(block)).iter().map(|edge| edge.to.index()) {
                let has_grown = unite(&mut on_entry[to], &alive);
                is_settled &= !has_grown || input.flow.loops.position(to) > Some(position);
            }
        }
    }
    for (a, b) in (0..objects.len()).flat_map(|a| (0..objects.len()).map(move |b| (a, b))) {
        rivals[b][a / 64] |= (rivals[a][b / 64] >> (b % 64) & 1) << (a % 64);
    }
    rivals
}

/// Returns whether `set` grew.
fn unite(set: &mut Set, other: &Set) -> bool {
    let before = *set;
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    *set != before
}
