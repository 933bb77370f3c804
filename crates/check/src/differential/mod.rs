//! Differential testing: seeded random programs, run by the reference interpreter and as compiled code.

mod bench;
mod masked;
mod statements;
mod writer;

use std::collections::BTreeSet;

use base::{Result, Source};
use ops::Vt;
use target::Target;

pub use self::bench::{Report, test};
use self::statements::Theme;
pub(crate) use self::writer::Ty;
use self::writer::{DATA_BYTES, Writer};
use crate::Subject;
use crate::random::Random;

const SCRATCH_BYTES: u64 = 512;
const STATEMENTS: u64 = 12;

/// One random function: what its seed gives, with only some of the statements.
#[derive(Clone)]
struct Case {
    pub seed: u64,
    kept: Vec<u64>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        Self { seed, kept: (0..STATEMENTS).collect() }
    }

    /// Drops statements for as long as the case still `fails`.
    pub fn shrunk(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let without = |case: &Self, position: usize| Self {
            kept: [&case.kept[..position], &case.kept[position + 1..]].concat(),
            ..*case
        };
        let alone = self.kept.iter().map(|&statement| Self { kept: vec![statement], ..self }).find(&mut fails);
        self = alone.unwrap_or(self);
        while let Some(smaller) = (0..self.kept.len()).rev().map(|position| without(&self, position)).find(&mut fails) {
            self = smaller;
        }
        self
    }

    fn theme(&self, subject: &Subject<'_>) -> Theme {
        let target = subject.target;
        let (mut random, is_large) = (Random(self.seed), target.pointer_bits > 32);
        let odd: &[u32] =
            if is_large { &[1, 3, 7, 17, 24, 33, 48, 63, 65, 96, 128, 200] } else { &[1, 3, 7, 12, 17, 24, 33] };
        let widths = [random.pick(&[8, 16, 32, 64]), random.pick(&[8, 16, 32]), random.pick(odd)];
        let integers = widths[..2 + random.below(2) as usize].iter().map(|&bits| Vt::int(bits)).collect();
        // Another machine's C library may lack the routines for `half`.
        let formats: &[u32] = match target.object.is_hosted {
            true if subject.runner.is_host() => &[32, 32, 32, 64, 64, 64, 16, 128],
            true => &[32, 32, 32, 64, 64, 64, 32, 128],
            false => &[32, 32, 64],
        };
        let counts: &[u32] = if is_large { &[1, 2, 3, 4, 4, 7, 8, 8, 16, 32] } else { &[1, 2, 3] };
        let lanes = match random.below(if is_large { 3 } else { 6 }) {
            0 => vec![random.pick(counts)],
            1 if is_large => vec![random.pick(counts), random.pick(counts), 0],
            _ => vec![0],
        };
        // Wide lanes take long to compile and tell nothing new.
        let integers =
            if lanes.iter().any(|&lanes| lanes > 4) && widths[2] > 64 { vec![Vt::int(widths[0])] } else { integers };
        let floats = if is_large || random.one_in(4) {
            (0..2).map(|_| Vt::float(random.pick(formats))).collect()
        } else {
            vec![Vt::I16]
        };
        Theme { integers, floats, lanes, has_libm: target.object.is_hosted }
    }

    /// It prints a line for each statement. All come at the end, so that many values are live at once.
    fn function(&self, subject: &Subject<'_>, others: &mut BTreeSet<String>) -> String {
        let mut writer = Writer {
            random: Random(0),
            text: String::new(),
            values: Vec::new(),
            block: "entry".into(),
            others,
            names: 0,
        };
        let theme = self.theme(subject);
        for &statement in &self.kept {
            writer.random = Random(Random(self.seed).next() ^ statement.wrapping_mul(0x1234_5678_9abc_def1));
            let value = writer.statement(&theme, 0);
            writer.values.push(value);
        }
        let mut room = 1;
        for value in std::mem::take(&mut writer.values) {
            let whole = if value.vt.is_float() {
                value.vt
            } else {
                value.vt.with_bits(value.vt.bits().next_power_of_two().max(8))
            };
            room = whole.bytes().max(room);
            let shown = writer.cast("zext", &value, whole);
            writer.line(format_args!("store {shown}, ptr %shown, align 16"));
            writer.line(format_args!("call void @show(ptr %shown, i16 {})", whole.bytes()));
        }
        format!(
            "define void @case{}() {{\nentry:\n  %shown = alloca [{room} x i8], align 16\n{}  ret void\n}}\n",
            self.seed, writer.text
        )
    }
}

/// Prints each byte as two letters, without a branch that an undefined one could sway.
const SHOW: &str = "
define void @show(ptr %bytes, i16 %count) {
entry:
  br label %next
next:
  %index = phi i16 [ 0, %entry ], [ %after, %next ]
  %address = getelementptr i8, ptr %bytes, i16 %index
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to INT
  %high = lshr INT %wide, 4
  %low = and INT %wide, 15
  %first = add INT %high, 97
  %second = add INT %low, 97
  call INT @putchar(INT %first)
  call INT @putchar(INT %second)
  %after = add i16 %index, 1
  %more = icmp ult i16 %after, %count
  br i1 %more, label %next, label %done
done:
  call INT @putchar(INT 10)
  ret void
}

declare INT @putchar(INT)
";

/// A whole program that runs the cases in turn.
fn program(cases: &[Case], subject: &Subject<'_>) -> Source {
    let (mut others, mut random) = (BTreeSet::new(), Random(1));
    let functions: String = cases.iter().map(|case| case.function(subject, &mut others) + "\n").collect();
    // Runs of equal bytes make the numbers at which things go wrong.
    let mut byte = 0;
    let next = |_| {
        let any = random.next() as u8;
        byte = random.pick(&[byte, byte, byte, 0, 0xff, 0x80, 0x7f, 1, any, any, any]);
        format!("\\{byte:02X}")
    };
    let data: String = (0..DATA_BYTES).map(next).collect();
    let calls: String = cases.iter().map(|case| format!("  call void @case{}()\n", case.seed)).collect();
    let main = format!("define INT @main() {{\n{calls}  ret INT 0\n}}\n{SHOW}")
        .replace("INT", if subject.target.pointer_bits < 32 { "i16" } else { "i32" });
    let globals = format!(
        "@data = global [{DATA_BYTES} x i8] c\"{data}\", align 16\n@scratch = global [{SCRATCH_BYTES} x i8] c\"{}\", align 16\n",
        &data[..3 * SCRATCH_BYTES as usize]
    );
    Source::new("case.ll", [functions, others.into_iter().map(|other| other + "\n").collect(), main, globals].concat())
}

/// What the program must print; `None` where any byte will do.
pub(crate) fn expected(program: &Source, target: &Target) -> Result<Vec<Option<u8>>> {
    crate::interpret(&llvm::parse(program, &codegen::module::default_layout(target))?)
}
