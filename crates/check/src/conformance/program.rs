//! A program that runs trials and prints their rows.
//!
//! Its data is a row of its own, and then those of the trials. That first row gets the addresses of the data and of the
//! code, and keeps the registers of the compiled code around the trials.

use base::{Diagnostic, Result};
use ir::{
    Asm, Attributes, Call, CallExit, Callee, Cast, FunctionBuilder, GlobalId, Linkage, Module, ModuleBuilder, Operand,
    Type,
};
use ops::{CondCode, Op};

use super::bench::Bench;
use super::code::Piece;
use super::trial::{ALIGNMENT, Addresses, Anchor, Trial};
use crate::Subject;
use crate::building::{Shorthands, c_int, declare_nounwind, new_module};

const START: &str = "dagsmith_trials";

/// Where a trial was, and its row afterwards.
pub(super) struct Outcome {
    pub at: Addresses,
    pub row: Vec<u8>,
}

#[derive(Default)]
struct Image {
    code: Vec<u8>,
    data: Vec<u8>,
    /// The offsets of the words that the address of the data is added to, and of those for that of the code.
    pointers: [Vec<usize>; 2],
    /// For each trial, the offsets of its row and of its instruction.
    starts: Vec<[usize; 2]>,
}

/// The inner error is what went wrong with the program.
pub(super) fn run(
    subject: &Subject<'_>,
    bench: &Bench<'_>,
    trials: &[Trial],
) -> Result<std::result::Result<Vec<Outcome>, String>> {
    let image = Image::of(bench, trials).ok_or_else(|| {
        Diagnostic::error("the description's sequences cannot reach all of a trial's state")
            .note("that takes an `AddImmediate`, and a `ScratchRegister` where a spill's offset is short")
    })?;
    let printed = match subject.run(image.module(bench)?)? {
        Ok(printed) if printed.len() == image.data.len() => printed,
        Ok(printed) => return Ok(Err(format!("it printed {} bytes of {}", printed.len(), image.data.len()))),
        Err(complaint) => return Ok(Err(complaint)),
    };
    let [data, code] = [0, bench.word()].map(|offset| bench.word_at(&printed, offset));
    let outcome = |(trial, &[row, instruction]): (&Trial, &[usize; 2])| Outcome {
        at: Addresses { row: data.wrapping_add(row as u64), instruction: code.wrapping_add(instruction as u64) },
        row: printed[row..][..trial.row.len()].to_vec(),
    };
    Ok(Ok(trials.iter().zip(&image.starts).map(outcome).collect()))
}

impl Image {
    fn of(bench: &Bench<'_>, trials: &[Trial]) -> Option<Self> {
        let mut used: Vec<_> = trials.iter().flat_map(|trial| &trial.registers).map(|it| it.0).collect();
        used.extend(&bench.reserved[1..]);
        used.sort_unstable();
        used.dedup();
        // Whatever is spilled at a distance may change the scratch register, which the compiled code then has given up.
        used.retain(|&reg| reg != bench.target.frame.layout.scratch_register);
        let mut size = 2 * bench.word();
        let kept: Vec<_> = used
            .into_iter()
            .map(|reg| {
                let bytes = bench.target.register_bits(reg) as usize / 8;
                size = size.next_multiple_of(bytes.min(ALIGNMENT)) + bytes;
                (reg, size - bytes)
            })
            .collect();
        let data = vec![0; size.next_multiple_of(ALIGNMENT)];
        let mut image = Self { data, pointers: [vec![0], vec![bench.word()]], ..Self::default() };
        let keep = kept.iter().map(|&(reg, offset)| Piece::Spill(reg, offset));
        bench.coder.append(keep.chain([Piece::Advance(image.data.len() as i64)]), &mut image.code)?;
        trials.iter().try_for_each(|trial| image.add(bench, trial))?;
        let restore = kept.iter().map(|&(reg, offset)| Piece::Reload(reg, offset));
        bench.coder.append([Piece::Advance(-(image.data.len() as i64))].into_iter().chain(restore), &mut image.code)?;
        Some(image)
    }

    fn add(&mut self, bench: &Bench<'_>, trial: &Trial) -> Option<()> {
        let [before, after] = trial.surroundings(bench);
        bench.coder.append(before, &mut self.code)?;
        let starts = [self.data.len(), self.code.len()];
        self.code.extend(&trial.code);
        self.data.extend(&trial.row);
        for &(offset, anchor) in &trial.pointers {
            let kind = usize::from(anchor == Anchor::Instruction);
            bench.add_to_word(&mut self.data, starts[0] + offset, starts[kind] as u64);
            self.pointers[kind].push(starts[0] + offset);
        }
        self.starts.push(starts);
        bench.coder.append(after, &mut self.code)
    }

    fn module(&self, bench: &Bench<'_>) -> Result<Module<'static>> {
        let mut module = new_module("trials.ll", bench.target);
        let (int, word) = (c_int(bench.target), Type::int(bench.target.pointer_bits));
        let putchar = module.declare("putchar", int, &[int]);
        let start = module.declare(START, Type::VOID, &[]);
        let data = define_bytes(&mut module, "rows", &self.data);
        let tables = [0, 1].map(|kind| {
            let mut bytes = Vec::new();
            for &offset in &self.pointers[kind] {
                mc::push_word(offset as u64, bench.word(), bench.target.is_big_endian, &mut bytes);
            }
            define_bytes(&mut module, &format!("pointers{kind}"), &bytes)
        });
        let main = declare_nounwind(&mut module, "main", int, &[]);
        let mut code = module.define(main);
        let [data, start] = [data, start].map(|id| code.address_of(id));
        for ((table, pointers), anchor) in tables.into_iter().zip(&self.pointers).zip([data, start]) {
            let (table, anchor) = (code.address_of(table), code.cast(Cast::PointerToInt, anchor, word));
            repeat(&mut code, word, pointers.len(), |code, index| {
                let entry = code.gep(word, table, &[index]);
                let offset = code.plain_load(word, entry);
                let pointer = code.gep(Type::I8, data, &[offset]);
                let old = code.plain_load(word, pointer);
                let new = code.binary(Op::Add, old, anchor);
                code.plain_store(new, pointer);
            });
        }
        code.call_with(
            Call::new(self.assembly(bench)),
            None,
            Type::VOID,
            &[(data, Attributes::default())],
            CallExit::Next,
        );
        repeat(&mut code, word, self.data.len(), |code, index| {
            let address = code.gep(Type::I8, data, &[index]);
            let byte = code.plain_load(Type::I8, address);
            let wide = code.convert(Op::ZeroExtend, byte, int);
            code.call(putchar, &[wide]);
        });
        let status = code.zero(int);
        code.ret(Some(status));
        code.finish();
        module.finish()
    }

    fn assembly(&self, bench: &Bench<'_>) -> Callee<'static> {
        let mut text = format!("{START}:\n.ascii \"").into_bytes();
        text.extend(
            self.code.iter().flat_map(|byte| [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        );
        text.push(b'"');
        let name = |reg: target::Reg| &bench.target.registers[reg].asm_name;
        let scratch = bench.target.frame.layout.scratch_register.some().map(|reg| format!(",~{{{}}}", name(reg)));
        let constraints = format!("{{{}}},~{{memory}}{}", name(bench.reserved[0]), scratch.unwrap_or_default());
        Callee::Asm(Box::new(Asm {
            template: text.into(),
            constraints: constraints.into_bytes().into(),
            has_side_effects: true,
            aligns_stack: false,
            intel_syntax: false,
            may_unwind: false,
        }))
    }
}

fn define_bytes(module: &mut ModuleBuilder<'_>, name: &str, bytes: &[u8]) -> GlobalId {
    let initializer = module.bytes(bytes);
    let id = module.variable(name, initializer, false);
    module.edit_global(id, |global| {
        global.linkage = Linkage::Internal;
        global.align = Some(ALIGNMENT as u64);
    });
    id
}

/// A loop that gives its body each number below `count`, which is not zero.
fn repeat(
    code: &mut FunctionBuilder<'_, '_>,
    ty: Type,
    count: usize,
    body: impl FnOnce(&mut FunctionBuilder<'_, '_>, Operand),
) {
    let (entry, again, done) = (code.current_block(), code.new_block(), code.new_block());
    code.jump(again);
    code.switch_to(again);
    let (index, zero, count) = (code.phi(ty), code.zero(ty), code.int(ty, count as i64));
    body(code, index);
    let next = code.binary_with(Op::Add, index, 1);
    code.add_incoming(index, zero, entry);
    code.add_incoming(index, next, again);
    let goes_on = code.compare(CondCode::Ne, next, count);
    code.branch(goes_on, again, done);
    code.switch_to(done);
}
