//! Random straight-line programs against a model in Rust. Whole blocks are folded and pruned, and single steps are
//! not, so both must agree with it.

use dagsmith_sim::{Options, Stop};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{EXIT, executable, machine};

const REGISTERS: usize = 4;
/// Where `r5` points: some bytes that loads and stores share.
const MEMORY_PAGE: u8 = 0x40;

/// An instruction with `D`, `A` and `B` for its registers, and what it puts into `D`.
type Operation = (&'static str, fn(u16, u16) -> u16);

const OPERATIONS: [Operation; 16] = [
    ("add D, A, B", u16::wrapping_add),
    ("sub D, A, B", u16::wrapping_sub),
    ("and D, A, B", |a, b| a & b),
    ("or D, A, B", |a, b| a | b),
    ("xor D, A, B", |a, b| a ^ b),
    ("slt D, A, B", |a, b| ((a as i16) < b as i16).into()),
    ("sltu D, A, B", |a, b| (a < b).into()),
    ("addi D, A, #-7", |a, _| a.wrapping_sub(7)),
    ("not D, A", |a, _| !a),
    ("shr D, A", |a, _| a >> 1),
    ("sar D, A", |a, _| (a as i16 >> 1) as u16),
    ("swab D, A", |a, _| a.swap_bytes()),
    ("sxb D, A", |a, _| a as i8 as u16),
    ("seqz D, A", |a, _| (a == 0).into()),
    ("str A, [r5] | ldb D, [r5, #1]", |a, _| a >> 8),
    ("str A, [r5] | stb B, [r5] | ldr D, [r5]", |a, b| a & 0xff00 | b & 0xff),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn registers_end_as_in_the_model(
        mut model: [u16; REGISTERS],
        steps in prop::collection::vec((0..OPERATIONS.len(), prop::array::uniform3(0..REGISTERS)), 1..80),
        are_inputs_known: bool,
    ) {
        let mut text = format!("lui r5, #{MEMORY_PAGE} |");
        for (number, value) in model.iter().enumerate() {
            text += &format!("lui r{number}, #{} | ori r{number}, #{} |", value >> 8, value & 255);
        }
        for (operation, [d, a, b]) in steps {
            let (syntax, compute) = OPERATIONS[operation];
            text += &syntax.replace('D', &format!("r{d}")).replace('A', &format!("r{a}")).replace('B', &format!("r{b}"));
            text += "|";
            model[d] = compute(model[a], model[b]);
        }
        let program = executable(&format!("{text} {EXIT}"));
        // A breakpoint ends a block, so one after the inputs keeps the rest from being folded to constants.
        let (after_inputs, at_exit) = (2 + 4 * REGISTERS as u64, program.sections[0].size - 4);
        let breakpoints = if are_inputs_known { vec![at_exit] } else { vec![after_inputs, at_exit] };
        let wanted: String = model.iter().enumerate().map(|(number, value)| format!("r{number}={value:04x} ")).collect();
        for is_stepped in [false, true] {
            let (mut console, mut trace) = (Vec::new(), std::io::sink());
            let options = Options { breakpoints: breakpoints.clone(), ..Options::default() };
            let options = Options { trace: is_stepped.then_some(&mut trace), ..options };
            let mut machine = machine(&program, &mut console, options);
            for _ in &breakpoints {
                prop_assert_eq!(machine.run().unwrap(), Stop::Breakpoint);
            }
            prop_assert!(machine.registers().contains(&wanted), "{} is not {}", machine.registers(), wanted);
            prop_assert_eq!(machine.run().unwrap(), Stop::Exit(model[0].into()));
        }
    }
}
