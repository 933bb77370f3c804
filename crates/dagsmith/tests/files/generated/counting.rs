//! Masked loops from `%start` to `%end`, whose lane numbers are spelt in many ways.

use super::{Vector, Writer};

fn splat(writer: &mut Writer, scalar: &str, lanes: u32, bits: u32) -> Vector {
    let one = writer.vector(lanes, bits, &format!("insertelement <{lanes} x i{bits}> poison, i{bits} {scalar}, i64 0"));
    writer.shuffle(&one, &one, (0..lanes).map(|_| 0))
}

pub fn write(writer: &mut Writer) {
    let (lanes, bits, element) = (writer.pick(&[4, 8, 8]), writer.pick(&[32, 64]), writer.pick(&[8, 16, 32, 32, 64]));
    let add = format!("add {}", writer.pick(&["nsw", "nuw", "nuw nsw", ""]));
    let cast = if bits == 32 { "trunc" } else { "bitcast" };
    let [start, end] = ["%start", "%end"].map(|it| writer.define(&format!("{cast} i64 {it} to i{bits}")));
    let numbers: Vec<String> = (0..lanes).map(|lane| format!("i{bits} {lane}")).collect();
    let steps = Vector { name: format!("<{}>", numbers.join(", ")), lanes, bits };
    let (starts, ends) = (splat(writer, &start, lanes, bits), splat(writer, &end, lanes, bits));
    let (first, data) = (writer.binary(&add, &starts, &steps), format!("<{lanes} x i{element}>"));
    writer.line(&format!("br label %loop\nloop:\n  %i = phi i{bits} [ {start}, %entry ], [ %next, %latch ]"));
    writer.line(&format!("%lanes = phi {} [ {}, %entry ], [ %further, %latch ]", first.ty(), first.name));
    writer.line(&format!("%sum = phi {data} [ zeroinitializer, %entry ], [ %total, %latch ]"));
    let counted = Vector { name: "%lanes".into(), lanes, bits };
    let indices = if writer.one_in(2) {
        counted.clone()
    } else {
        let own = splat(writer, "%i", lanes, bits);
        writer.binary(&add, &own, &steps)
    };
    let mask = tail_mask(writer, &indices, &ends, &steps, &end);
    let from = addresses(writer, "%in", &indices, element, &mask);
    let loaded = writer.vector(lanes, element, &format!("load {data}, {from}, align 1"));
    let changed = writer.with("add", &loaded, 3);
    // A second block, which only some turns take.
    let is_skipped = writer.pick(&["false", "%odd"]);
    writer.line(&format!("%bit = and i{bits} %i, 8\n  %odd = icmp ne i{bits} %bit, 0\n  br i1 {is_skipped}, label %latch, label %write\nwrite:"));
    let to = addresses(writer, "%out", &indices, element, &mask);
    writer.line(&format!("store {}, {to}, align 1\n  br label %latch\nlatch:", changed.typed()));
    let kept = writer.define(&format!("unmask {}, {data} zeroinitializer", loaded.typed()));
    writer.line(&format!("%total = add {data} %sum, {kept}\n  %next = {add} i{bits} %i, {lanes}"));
    writer.line(&format!("%further = {add} {}, {}", counted.typed(), counted.splat(lanes.into()).name));
    let least = if writer.one_in(2) {
        "%next".into()
    } else {
        writer.define(&format!("extractelement {} %further, i64 0", first.ty()))
    };
    writer.line(&format!("%more = icmp slt i{bits} {least}, {end}\n  br i1 %more, label %loop, label %done\ndone:"));
    let (name, bits) = writer.pick(&[("%total", element), ("%total", element), ("%further", bits)]);
    writer.store(&Vector { name: name.into(), lanes, bits }, 448);
}

fn tail_mask(writer: &mut Writer, indices: &Vector, ends: &Vector, steps: &Vector, end: &str) -> Vector {
    let (lanes, bits) = (indices.lanes, indices.bits);
    let text = match writer.pick(&["slt", "ult", "sle", "swapped", "left"]) {
        "swapped" => format!("icmp ugt {}, {}", ends.typed(), indices.name),
        "left" => {
            let left = writer.define(&format!("sub i{bits} {end}, %i"));
            format!("icmp sgt {}, {}", splat(writer, &left, lanes, bits).typed(), steps.name)
        }
        code => format!("icmp {code} {}, {}", indices.typed(), ends.name),
    };
    let mask = writer.vector(lanes, 1, &text);
    if writer.one_in(2) {
        return mask;
    }
    let flags = writer.load("%in", 1000, lanes, 8);
    let chosen = writer.vector(lanes, 1, &format!("icmp sgt {}, zeroinitializer", flags.typed()));
    writer.binary("and", &mask, &chosen)
}

/// The masked addresses of an array, or of a field of an array of structures.
fn addresses(writer: &mut Writer, base: &str, indices: &Vector, element: u32, mask: &Vector) -> String {
    let indices = match writer.random.below(6) {
        0 => {
            let even = writer.with("shl nsw", indices, 1);
            writer.with("or disjoint", &even, 1)
        }
        1 if element < 64 => writer.with("mul nsw", indices, 3),
        2 => writer.binary("sub nsw", &indices.splat(40), indices),
        _ => indices.clone(),
    };
    let extension = writer.pick(&["sext", "zext"]);
    let indices = if writer.one_in(2) { writer.resize(&indices, 64, extension) } else { indices };
    let ty = format!("<{} x ptr>", indices.lanes);
    let all = writer.define(&format!("getelementptr i{element}, ptr {base}, {}", indices.typed()));
    format!("{ty} {}", writer.define(&format!("applymask {ty} {all}, {}", mask.typed())))
}
