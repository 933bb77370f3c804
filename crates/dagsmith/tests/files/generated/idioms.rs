//! Unrolled loops that widen narrow lanes, compute with them as C would, and store or sum the result.

use logic::Sampler;

use super::{Vector, Writer};

/// What all copies of a loop's body share.
#[derive(Clone, Copy)]
struct Theme {
    lanes: u32,
    narrow: u32,
    wide: u32,
    extension: &'static str,
    /// Of the lanes in memory.
    stride: u32,
    copy: u32,
}

pub fn write(writer: &mut Writer) {
    let (narrow, wide) = writer.pick(&[(8, 16), (8, 32), (8, 32), (16, 32), (16, 32), (8, 64), (16, 64), (32, 64)]);
    let (lanes, copies) = writer.pick(&[(4, 4), (8, 4), (8, 2), (16, 1), (32, 1), (8, 1), (6, 2)]);
    let (extension, stride) = (writer.pick(&["zext", "sext"]), writer.pick(&[1, 1, 1, 1, 2, 3, 4]));
    let (is_sum, stored, seed) =
        (writer.one_in(3), writer.pick(&[narrow, narrow, narrow, 8, wide]), writer.random.word());
    let sums: Vec<[String; 2]> = (0..copies).filter(|_| is_sum).map(|_| [writer.name(), writer.name()]).collect();
    let ty = format!("<{lanes} x i{wide}>");
    writer.line("br label %loop\nloop:\n  %i = phi i64 [ 0, %entry ], [ %next, %loop ]");
    for [sum, next] in &sums {
        writer.line(&format!("{sum} = phi {ty} [ zeroinitializer, %entry ], [ {next}, %loop ]"));
    }
    writer.line("%from = getelementptr i8, ptr %in, i64 %i");
    let mut body = |copy| {
        writer.random = Sampler(seed);
        let depth = writer.pick(&[0, 1, 1, 2, 2, 3]);
        let value = expression(writer, Theme { lanes, narrow, wide, extension, stride, copy }, depth);
        if is_sum { value } else { writer.resize(&value, stored, "") }
    };
    let values: Vec<Vector> = (0..copies).map(&mut body).collect();
    for (copy, value) in (0..).zip(&values) {
        match sums.get(copy as usize) {
            Some([sum, next]) => writer.line(&format!("{next} = add {}, {sum}", value.typed())),
            None => writer.store(value, copy * lanes * stored / 8),
        }
    }
    writer.line(
        "%next = add i64 %i, 8\n  %more = icmp ult i64 %next, %end\n  br i1 %more, label %loop, label %done\ndone:",
    );
    let totals = sums.iter().map(|[_, next]| Vector { name: next.clone(), lanes, bits: wide });
    if let Some(total) = totals.reduce(|sum, next| writer.binary("add", &sum, &next)) {
        // If a lane can be seen, the terms must stay in theirs.
        if writer.one_in(4) {
            writer.store(&total, 8);
        }
        let total = writer.define(&format!("call i{wide} @llvm.vector.reduce.add.v{lanes}i{wide}({})", total.typed()));
        writer.line(&format!("store i{wide} {total}, ptr %out"));
    }
}

/// The lanes of each position in a group, widened.
fn fields(writer: &mut Writer, theme: Theme) -> Vec<Vector> {
    let Theme { lanes, narrow, stride, .. } = theme;
    let offset = writer.random.below(500) + theme.copy * lanes * stride * narrow / 8;
    let whole = writer.load("%from", offset, lanes * stride, narrow);
    let extension = if writer.one_in(8) { writer.pick(&["zext", "sext"]) } else { theme.extension };
    let field = |position| {
        let own = (0..lanes).map(|lane| lane * stride + position);
        let picked = if stride == 1 { whole.clone() } else { writer.shuffle(&whole, &whole, own) };
        writer.resize(&picked, theme.wide, extension)
    };
    (0..stride).map(field).collect()
}

fn expression(writer: &mut Writer, theme: Theme, depth: u32) -> Vector {
    if depth == 0 {
        let position = writer.random.below(theme.stride) as usize;
        return fields(writer, theme).swap_remove(position);
    }
    let (narrow, shift) = (i64::from(theme.narrow), writer.pick(&["lshr", "ashr"]));
    let left = expression(writer, theme, depth - 1);
    let right = match (writer.one_in(5), writer.random.below(depth)) {
        (true, _) => left.splat(writer.pick(&[1, 3, 77, 127, 128, 255, 300, -100, 40000])),
        (_, depth) => expression(writer, theme, depth),
    };
    match writer.random.below(14) {
        0 | 1 => {
            let op = writer.pick(&["add", "sub", "mul", "mul", "and", "or", "xor", "@smin", "@smax", "@umin", "@umax"]);
            writer.binary(op, &left, &right)
        }
        2 => {
            let (sum, rounding) = (writer.binary("add", &left, &right), writer.pick(&[0, 1, 1, 2]));
            let sum = if rounding == 0 { sum } else { writer.with("add", &sum, rounding) };
            writer.with(shift, &sum, 1)
        }
        3 => {
            let offset = writer.pick(&[0, 0, 0, -100, -255, -256, 128, 129]);
            let difference =
                if offset == 0 { writer.binary("sub", &left, &right) } else { writer.with("add", &left, offset) };
            counted(writer, "abs", &difference)
        }
        4 | 5 => {
            let op = writer.pick(&["add", "sub", "mul"]);
            let exact = writer.binary(op, &left, &right);
            clamp(writer, &exact, theme.narrow)
        }
        6 => {
            let (product, amount) =
                (writer.binary("mul", &left, &right), writer.pick(&[3, narrow - 1, narrow, narrow + 2]));
            let product = if writer.one_in(3) { writer.with("add", &product, 1 << (amount - 1)) } else { product };
            writer.with(shift, &product, amount)
        }
        7 => {
            let (most, op) = (writer.pick(&[3, 7, 15]), writer.pick(&["shl", shift]));
            let amounts = writer.with("and", &right, most);
            writer.binary(op, &left, &amounts)
        }
        8 => {
            let (op, divisor) = (writer.pick(&["udiv", "sdiv", "urem", "srem"]), writer.pick(&[3, 4, 10, 255]));
            writer.with(op, &left, divisor)
        }
        9 => {
            let code = writer.pick(&["eq", "slt", "sge", "ult", "ugt"]);
            let holds = writer.vector(left.lanes, 1, &format!("icmp {code} {}, {}", left.typed(), right.name));
            let text = format!("select {}, {}, {}", holds.typed(), right.typed(), left.splat(5).typed());
            if writer.one_in(2) {
                writer.resize(&holds, left.bits, theme.extension)
            } else {
                writer.vector(left.lanes, left.bits, &text)
            }
        }
        13 => {
            let first = writer.shuffle(&right, &right, (0..right.lanes).map(|_| 0));
            let taken = writer.pick(&[&right, &first]);
            writer.binary("@usub.sat", &left, taken)
        }
        10 => bitwise(writer, &left, theme),
        _ => {
            let theme = Theme { stride: 2, ..theme };
            let (mut terms, factors) = (fields(writer, theme), fields(writer, theme));
            if writer.one_in(2) {
                terms = terms.iter().zip(&factors).map(|(term, factor)| writer.binary("mul", term, factor)).collect();
            }
            writer.binary("add", &terms[0], &terms[1])
        }
    }
}

/// An intrinsic of one operand, which promises nothing where it could.
fn counted(writer: &mut Writer, name: &str, value: &Vector) -> Vector {
    let (Vector { lanes, bits, .. }, promise) =
        (value, if matches!(name, "abs" | "ctlz" | "cttz") { ", i1 false" } else { "" });
    writer.vector(
        *lanes,
        *bits,
        &format!("call {} @llvm.{name}.v{lanes}i{bits}({}{promise})", value.ty(), value.typed()),
    )
}

/// Counts or moves the bits of lanes of some width.
fn bitwise(writer: &mut Writer, value: &Vector, theme: Theme) -> Vector {
    let bits = writer.pick(&[theme.narrow, theme.wide]);
    let (own, lanes) = (writer.resize(value, bits, ""), value.lanes);
    let result = match writer.pick(&["ctpop", "ctlz", "cttz", "bitreverse", "fshl"]) {
        "fshl" => {
            let amount = own.splat(writer.pick(&[3, 8, 16, 24, 32])).typed();
            writer.vector(
                lanes,
                bits,
                &format!("call {} @llvm.fshl.v{lanes}i{bits}({1}, {1}, {amount})", own.ty(), own.typed()),
            )
        }
        name => counted(writer, name, &own),
    };
    writer.resize(&result, theme.wide, theme.extension)
}

/// Mostly to the bounds of a narrower type, and sometimes just beside them.
fn clamp(writer: &mut Writer, value: &Vector, narrow: u32) -> Vector {
    let half = 1i64 << (writer.pick(&[narrow, narrow, 8]) - 1);
    let (least, most) =
        writer.pick(&[(-half, half - 1), (0, 2 * half - 1), (0, 2 * half - 1), (0, half - 1), (1 - half, half)]);
    let (raise, lower) = (("@smax", least), (writer.pick(&["@smin", "@umin"]), most));
    let steps = writer.pick(&[
        [Some(raise), Some(lower)],
        [Some(raise), Some(lower)],
        [Some(lower), Some(raise)],
        [Some(lower), None],
        [Some(raise), None],
    ]);
    steps.into_iter().flatten().fold(value.clone(), |value, (op, bound)| writer.with(op, &value, bound))
}
