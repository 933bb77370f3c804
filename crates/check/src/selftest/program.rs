//! The cases as a module of IR.

use std::collections::BTreeSet;

use base::Wide;
use mc::{Operand, Symbol, Value};
use ops::Vt;

use super::{Case, Planner, SCRATCH_WORDS, Start};

/// The function that is called after each case, the word that it compares, and the table that it compares that with.
pub const COMPARE: &str = "compare";
pub const FOUND: &str = "found";
pub const EXPECTED: &str = "expected";

/// `WORD` is an integer as wide as a pointer, and `PORT` what a port takes.
const SUPPORT: &str = "
@found = global WORD 0
@__console_port = external global PORT
@__exit_port = external global PORT
@pass = private constant [6 x i8] c\"PASS\\0A\\00\"
@fail = private constant [6 x i8] c\"FAIL \\00\"

define internal void @print(ptr %text) noinline {
entry:
  br label %test
test:
  %at = phi ptr [%text, %entry], [%next, %more]
  %letter = load i8, ptr %at
  %ends = icmp eq i8 %letter, 0
  br i1 %ends, label %done, label %more
more:
  %wide = zext i8 %letter to i64
  %stored = trunc i64 %wide to PORT
  store volatile PORT %stored, ptr @__console_port
  %next = getelementptr i8, ptr %at, WORD 1
  br label %test
done:
  ret void
}

define void @compare(ptr %entry, ptr %name) noinline {
  %found = load volatile WORD, ptr @found
  %wanted = load volatile WORD, ptr %entry
  %agrees = icmp eq WORD %found, %wanted
  br i1 %agrees, label %right, label %wrong
right:
  ret void
wrong:
  call void @print(ptr @fail)
  call void @print(ptr %name)
  store volatile PORT 1, ptr @__exit_port
  br label %stay
stay:
  br label %stay
}
";

fn type_name(vt: Vt) -> String {
    let element = match vt.element() {
        Vt::BF16 => "bfloat".into(),
        Vt::F16 => "half".into(),
        Vt::F32 => "float".into(),
        Vt::F64 => "double".into(),
        Vt::F80 => "x86_fp80".into(),
        Vt::F128 => "fp128".into(),
        integer => integer.to_string(),
    };
    if vt.is_vector() { format!("<{} x {element}>", vt.lanes()) } else { element }
}

fn quoted(text: &str) -> String {
    text.bytes()
        .map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("\\{byte:02X}") })
        .collect()
}

impl Planner<'_> {
    pub(super) fn assembly(&self, case: &Case, number: usize) -> String {
        let mut text = String::new();
        for (part, lines) in case.parts.iter().enumerate() {
            if part == 2 {
                text += &format!("case{number}:\n");
            }
            for line in lines {
                let mut operands = line.inst.operands.clone();
                line.label.into_iter().for_each(|at| operands[at] = Operand::Value(Symbol(0).into()));
                let mut label = |_: &Value, out: &mut String| *out += &format!("case{number}");
                mc::print(self.target, self.features, line.inst.opcode, &operands, &mut text, &mut label);
                text.push('\n');
            }
        }
        text
    }
}

/// The body of a function.
struct Body {
    text: String,
    values: usize,
    word: Vt,
}

impl Body {
    fn line(&mut self, line: &str) {
        self.text += &format!("  {line}\n");
    }

    fn value(&mut self, line: &str) -> String {
        self.values += 1;
        self.line(&format!("%v{} = {line}", self.values));
        format!("%v{}", self.values)
    }

    /// Three times the sum, plus a word. That takes only additions, and loses no difference.
    fn fold(&mut self, sum: &str, value: &str) -> String {
        let word = self.word;
        [sum, sum, value].iter().fold(sum.into(), |total, more| self.value(&format!("add {word} {total}, {more}")))
    }

    fn resized(&mut self, value: &str, from: Vt, to: Vt) -> String {
        match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value.into(),
            order => self.value(&format!("{} {from} {value} to {to}", if order.is_lt() { "zext" } else { "trunc" })),
        }
    }

    /// As an integer of the type `vt`.
    fn start(&mut self, start: &Start, vt: Vt, number: usize) -> String {
        let hexadecimal = |bits: &Wide| {
            bits.zero_extended(vt.bits()).bytes().rev().map(|byte| format!("{byte:02X}")).collect::<String>()
        };
        match start {
            Start::Number(bits) => format!("u0x{}", hexadecimal(bits)),
            Start::Label(more) => {
                let address = self.value(&format!("ptrtoint ptr @case{number} to {vt}"));
                self.value(&format!("add {vt} {address}, {more}"))
            }
        }
    }

    fn case(&mut self, planner: &Planner<'_>, case: &Case, number: usize) {
        let (word, mut inputs, mut constraints) = (self.word, Vec::new(), Vec::new());
        if case.uses_memory {
            let (first, step) =
                (self.start(&case.scratch.0, word, number), ops::sign_extend(case.scratch.1 as i64, word.bits()));
            self.line(&format!("call void @fill({word} {first}, {word} {step})"));
        }
        let types: Vec<_> = case.registers.iter().map(|(reg, _)| planner.holders[reg].1).collect();
        for ((reg, start), &vt) in case.registers.iter().zip(&types) {
            let bits = self.start(start, Vt::int(vt.total_bits()), number);
            let input = self.value(&format!("bitcast i{} {bits} to {}", vt.total_bits(), type_name(vt)));
            inputs.push(format!("{} {input}", type_name(vt)));
            constraints.push(format!("={{{}}}", quoted(&planner.target.registers[*reg].asm_name)));
        }
        constraints.extend((0..types.len()).map(|tied| tied.to_string()).chain(["~{memory}".into()]));
        let names: Vec<_> = types.iter().map(|&vt| type_name(vt)).collect();
        let result = match &names[..] {
            [] => "void".into(),
            [only] => only.clone(),
            _ => format!("{{{}}}", names.join(", ")),
        };
        let text = planner.assembly(case, number).replace('$', "$$");
        let call = format!(
            "call {result} asm sideeffect \"{}\", \"{}\"({})",
            quoted(&text),
            constraints.join(","),
            inputs.join(", ")
        );
        let all = if types.is_empty() {
            self.line(&call);
            String::new()
        } else {
            self.value(&call)
        };
        let mut sum = "0".to_owned();
        for (index, (vt, name)) in types.iter().zip(&names).enumerate() {
            let one = if types.len() == 1 {
                all.clone()
            } else {
                self.value(&format!("extractvalue {result} {all}, {index}"))
            };
            let whole = Vt::int(vt.total_bits());
            let bits = self.value(&format!("bitcast {name} {one} to {whole}"));
            for offset in (0..whole.bits()).step_by(word.bits() as usize) {
                let part = self.value(&format!("lshr {whole} {bits}, {offset}"));
                let part = self.resized(&part, whole, word);
                sum = self.fold(&sum, &part);
            }
        }
        if case.uses_memory {
            sum = self.value(&format!("call {word} @digest({word} {sum})"));
        }
        self.line(&format!("store volatile {word} {sum}, ptr @{FOUND}"));
        let entry = format!("getelementptr ({word}, ptr @{EXPECTED}, {word} {number})");
        self.line(&format!("call void @{COMPARE}(ptr {entry}, ptr @name{})", case.opcode.0));
    }

    fn finish(&mut self, head: &str, result: &str) -> String {
        format!("define {head} {{\n{}  ret {result}\n}}\n", std::mem::take(&mut self.text))
    }
}

/// It prints `PASS` and ends with status 0, or prints `FAIL` and the name of an instruction and ends with status 1.
/// `expected` has a word for each case.
pub fn program(planner: &Planner<'_>, cases: &[Case], expected: &[u64]) -> String {
    let (target, word) = (planner.target, Vt::int(planner.target.pointer_bits));
    let port =
        target.selection.types.iter().map(|it| it.0).find(|vt| vt.is_scalar_int() && vt.bits() >= 8).unwrap_or(word);
    let port = Vt::int(port.bits().min(32));
    let mut text = SUPPORT.replace("WORD", &word.to_string()).replace("PORT", &port.to_string());
    let words: Vec<_> =
        expected.iter().map(|&it| format!("{word} {}", ops::sign_extend(it as i64, word.bits()))).collect();
    text += &format!("@{EXPECTED} = constant [{} x {word}] [{}]\n", words.len(), words.join(", "));
    for opcode in cases.iter().map(|case| case.opcode).collect::<BTreeSet<_>>() {
        let name = format!("{}\n\0", target.opcode_name(opcode));
        text += &format!("@name{} = private constant [{} x i8] c\"{}\"\n", opcode.0, name.len(), quoted(&name));
    }
    let mut body = Body { text: String::new(), values: 0, word };
    let places = (0..SCRATCH_WORDS).map(|at| {
        format!(
            "inttoptr ({word} {} to ptr)",
            (planner.scratch << target.byte_pointer_shift()) + at * u64::from(word.bytes())
        )
    });
    places.clone().fold("%first".to_owned(), |value, place| {
        body.line(&format!("store volatile {word} {value}, ptr {place}"));
        body.value(&format!("add {word} {value}, %step"))
    });
    text += &body.finish(&format!("internal void @fill({word} %first, {word} %step) noinline"), "void");
    let sum = places.fold("%sum".to_owned(), |sum, place| {
        let value = body.value(&format!("load volatile {word}, ptr {place}"));
        body.fold(&sum, &value)
    });
    text += &body.finish(&format!("internal {word} @digest({word} %sum) noinline"), &format!("{word} {sum}"));
    for (number, case) in cases.iter().enumerate() {
        text += &format!("declare dso_local void @case{number}()\n");
        body.case(planner, case, number);
    }
    body.line("call void @print(ptr @pass)");
    let int = target.calling.default_convention().map_or(word, |id| target.calling.conventions[id].int_type);
    text + &body.finish(&format!("{int} @main()"), &format!("{int} 0"))
}
