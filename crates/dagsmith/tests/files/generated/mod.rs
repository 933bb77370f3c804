//! Seeded programs of the kinds that the vector passes rewrite, held against the reference interpreter.

mod counting;
mod idioms;
mod shuffles;

use std::fmt::Write;

use libtest_mimic::{Failed, Trial};
use logic::Sampler;

use crate::{Case, machine};

const MACHINES: &str = "x86-64 sse4 avx2 avx512 native rvv aarch64 sve";
const FUNCTIONS: u64 = 10;
const INPUT_BYTES: usize = 2048;
const OUTPUT_BYTES: usize = 512;

/// Writes the body of `(ptr %out, ptr %in, i64 %start, i64 %end)`.
type Generator = fn(&mut Writer);

/// `VECTOR_ROUNDS=N` runs N times as many.
pub fn trials() -> impl Iterator<Item = Trial> {
    let rounds: u64 = std::env::var("VECTOR_ROUNDS").map_or(1, |rounds| rounds.parse().expect("it is a number"));
    let kinds: [(&str, Generator); 3] =
        [("idioms", idioms::write), ("shuffles", shuffles::write), ("counting", counting::write)];
    let seeds = move |(name, generator)| {
        (0..4 * rounds).map(move |seed| Trial::test(format!("generated/{name}/{seed}"), move || run(generator, seed)))
    };
    kinds.into_iter().flat_map(seeds)
}

pub struct Writer {
    random: Sampler,
    text: String,
    names: u32,
}

/// A value of the IR, and its type.
#[derive(Clone)]
pub struct Vector {
    name: String,
    lanes: u32,
    bits: u32,
}

impl Vector {
    fn ty(&self) -> String {
        format!("<{} x i{}>", self.lanes, self.bits)
    }

    fn typed(&self) -> String {
        format!("{} {}", self.ty(), self.name)
    }

    fn splat(&self, number: i64) -> Self {
        Self { name: format!("splat (i{} {})", self.bits, ops::sign_extend(number, self.bits)), ..self.clone() }
    }
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u32) as usize]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.below(count) == 0
    }

    fn line(&mut self, text: &str) {
        writeln!(self.text, "  {text}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, text: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {text}"));
        name
    }

    fn vector(&mut self, lanes: u32, bits: u32, text: &str) -> Vector {
        Vector { name: self.define(text), lanes, bits }
    }

    fn load(&mut self, base: &str, offset: u32, lanes: u32, bits: u32) -> Vector {
        let at = self.define(&format!("getelementptr i8, ptr {base}, i64 {offset}"));
        self.vector(lanes, bits, &format!("load <{lanes} x i{bits}>, ptr {at}, align 1"))
    }

    fn store(&mut self, value: &Vector, offset: u32) {
        let at = self.define(&format!("getelementptr i8, ptr %out, i64 {offset}"));
        self.line(&format!("store {}, ptr {at}, align 1", value.typed()));
    }

    /// `op` is an instruction, or an intrinsic if it starts with `@`.
    fn binary(&mut self, op: &str, left: &Vector, right: &Vector) -> Vector {
        let (Vector { lanes, bits, .. }, ty) = (left, left.ty());
        let text = match op.strip_prefix('@') {
            Some(name) => format!("call {ty} @llvm.{name}.v{lanes}i{bits}({}, {})", left.typed(), right.typed()),
            None => format!("{op} {}, {}", left.typed(), right.name),
        };
        self.vector(*lanes, *bits, &text)
    }

    fn with(&mut self, op: &str, left: &Vector, right: i64) -> Vector {
        self.binary(op, left, &left.splat(right))
    }

    fn resize(&mut self, value: &Vector, bits: u32, extension: &str) -> Vector {
        let op = if bits < value.bits { "trunc" } else { extension };
        let text = format!("{op} {} to <{} x i{bits}>", value.typed(), value.lanes);
        if bits == value.bits { value.clone() } else { self.vector(value.lanes, bits, &text) }
    }

    fn shuffle(&mut self, first: &Vector, second: &Vector, lanes: impl Iterator<Item = u32>) -> Vector {
        let lanes: Vec<String> = lanes.map(|lane| format!("i32 {lane}")).collect();
        let text = format!(
            "shufflevector {}, {}, <{} x i32> <{}>",
            first.typed(),
            second.typed(),
            lanes.len(),
            lanes.join(", ")
        );
        self.vector(lanes.len() as u32, first.bits, &text)
    }
}

const SHOW: &str = "
declare i32 @putchar(i32)

define void @show(ptr %bytes, i64 %count) {
entry:
  br label %next
next:
  %i = phi i64 [ 0, %entry ], [ %after, %next ]
  %at = getelementptr i64, ptr %bytes, i64 %i
  %word = load i64, ptr %at
  %mixed = urem i64 %word, 89
  %low = trunc i64 %mixed to i32
  %letter = add i32 %low, 33
  call i32 @putchar(i32 %letter)
  store i64 0, ptr %at
  %after = add i64 %i, 1
  %more = icmp ult i64 %after, %count
  br i1 %more, label %next, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}
";

/// Each function prints a line, with a letter for each word of its output.
fn program(generator: Generator, seed: u64) -> String {
    let mut writer = Writer { random: Sampler(seed + 1), text: SHOW.into(), names: 0 };
    let mut byte = 0;
    let mut next = |_| {
        let any = writer.random.word() as u8;
        byte = writer.pick(&[byte, byte, 0, 0xff, 0x80, 0x7f, any, any, any, any]);
        format!("\\{byte:02X}")
    };
    let input: String = (0..INPUT_BYTES).map(&mut next).collect();
    let mut main = format!("@in = global [{INPUT_BYTES} x i8] c\"{input}\", align 8\n");
    writeln!(main, "@out = global [{OUTPUT_BYTES} x i8] zeroinitializer, align 8\ndefine i32 @main() {{").unwrap();
    for number in 0..FUNCTIONS {
        writeln!(writer.text, "\ndefine void @f{number}(ptr %out, ptr %in, i64 %start, i64 %end) {{\nentry:").unwrap();
        generator(&mut writer);
        writer.text += "  ret void\n}\n";
        let (start, length) = (writer.pick(&[0, 0, 1, 3]), writer.pick(&[1, 3, 8, 9, 15, 16, 17]));
        writeln!(main, "  call void @f{number}(ptr @out, ptr @in, i64 {start}, i64 {})", start + length).unwrap();
        writeln!(main, "  call void @show(ptr @out, i64 {})", OUTPUT_BYTES / 8).unwrap();
    }
    format!("{}\n{main}  ret i32 0\n}}\n", writer.text)
}

fn run(generator: Generator, seed: u64) -> Result<(), Failed> {
    let source = base::Source::new("generated.ll", program(generator, seed));
    let module = llvm::parse(&source, &ir::DataLayout::default()).map_err(|error| error.to_string())?;
    let printed = check::interpret(&module).map_err(|error| error.to_string())?;
    let wanted: String = printed.into_iter().map(|byte| char::from(byte.expect("the output is defined"))).collect();
    let path =
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{:x}-{seed}.ll", generator as usize));
    std::fs::write(&path, program(generator, seed))?;
    let case = Case::new(path.clone());
    for name in MACHINES.split(' ') {
        let printed = machine::run(&case, name).map_err(|error| format!("{name}, {}: {error:?}", path.display()))?;
        if let Some(wrong) = wanted.lines().zip(printed.lines()).position(|(wanted, printed)| wanted != printed) {
            return Err(format!("on {name}, @f{wrong} of {} differs from the interpreter", path.display()).into());
        }
    }
    Ok(std::fs::remove_file(path)?)
}
