//! Trees of shuffles, extensions and truncations, of the regular kinds and at random.

use super::{OUTPUT_BYTES, Vector, Writer};

const MOST_BYTES: u32 = 128;

pub fn write(writer: &mut Writer) {
    let (bits, bytes) = (writer.pick(&[8, 8, 16, 32, 64]), writer.pick(&[16, 32, 32, 48, 64, 96, 128]));
    let source = |writer: &mut Writer| {
        let offset = writer.random.below(1000);
        let loaded = writer.load("%in", offset, bytes * 8 / bits, bits);
        if writer.one_in(2) { writer.with("add", &loaded, 1) } else { loaded }
    };
    let sources = [source(writer), source(writer)];
    // A store in between keeps the lanes from being read again.
    if writer.one_in(4) {
        writer.line("store i64 1, ptr %in");
    }
    let (seed, depth, count) = (writer.random.word(), writer.pick(&[1, 1, 2, 3]), writer.pick(&[1, 2, 3, 4]));
    let mut sibling = |phase| {
        writer.random = logic::Sampler(seed);
        tree(writer, &sources, depth, phase)
    };
    let results: Vec<Vector> = (0..count).map(&mut sibling).collect();
    for (offset, result) in (0..OUTPUT_BYTES as u32).step_by(MOST_BYTES as usize).zip(&results) {
        writer.store(result, offset);
    }
}

/// Trees that differ in their `phase` take other lanes in the same way.
fn tree(writer: &mut Writer, sources: &[Vector; 2], depth: u32, phase: u32) -> Vector {
    let [first, second] = match depth {
        1 => sources.clone(),
        _ => {
            let seed = writer.random.word();
            [phase, phase + 1].map(|phase| {
                writer.random = logic::Sampler(seed);
                tree(writer, sources, depth - 1, phase)
            })
        }
    };
    let second = match writer.random.below(6) {
        0 => first.splat(writer.pick(&[0, 0, -1, 7])),
        1 => first.clone(),
        _ => second,
    };
    let (all, step) = (2 * first.lanes, writer.pick(&[2, 2, 3, 4, 8]));
    let count =
        writer.pick(&[first.lanes, first.lanes, all, all.div_ceil(step), 8]).clamp(2, MOST_BYTES * 8 / first.bits);
    let (kind, own) = (writer.random.below(7), first.lanes);
    let lane = |at: u32| match kind {
        0 => at * step + phase,
        1 | 2 => at / step + at % step * (all / step) + phase * count / step,
        3 => all * count - 1 - at + phase,
        4 => at / step * step + (at + 1 + phase) % step,
        5 => at + writer.random.below(2) * own,
        _ => writer.random.below(all),
    } % all;
    let lanes: Vec<u32> = (0..count).map(lane).collect();
    let moved = writer.shuffle(&first, &second, lanes.into_iter());
    let bits = writer.pick(&[8, 16, 32, 64]);
    match writer.random.below(6) {
        0 | 1 if count * bits <= MOST_BYTES * 8 => writer.resize(&moved, bits, "zext"),
        2 if (count * moved.bits).is_multiple_of(2 * bits) => {
            let lanes = count * moved.bits / bits;
            writer.vector(lanes, bits, &format!("bitcast {} to <{lanes} x i{bits}>", moved.typed()))
        }
        _ => moved,
    }
}
