//! Scalable vectors in the builder, the reference interpreter and `lower`.

use dagsmith::builder::{Binary, Builder, Compare, Lanes, Type};
use dagsmith::{Module, Target};

/// Prints the number of lanes, and the sum of those among the first seven whose number is odd.
fn kernel() -> Module {
    let mut code = Builder::new(&Target::built_in("riscv64").unwrap());
    let (lanes, putchar) = (Lanes::scalable(4), code.declare("putchar", Type::I32, &[Type::I32]));
    let main = code.declare("main", Type::I32, &[]);
    code.begin(main);
    let ty = Type::I32.vector(lanes);
    let (numbers, slot) = (code.lane_numbers(ty), code.stack_slot(ty));
    let [zero, one, start, end] = [(ty, 0), (ty, 1), (Type::I32, 0), (Type::I32, 7)].map(|(ty, n)| code.int(ty, n));
    code.store(zero, slot);
    let (low_bits, is_early) = (code.binary(Binary::And, numbers, one), code.lanes_below(start, end, lanes));
    let is_odd = code.compare(Compare::Equal, low_bits, one);
    code.if_then(is_early, |code| code.if_then(is_odd, |code| code.store(numbers, slot)));
    let stored = code.load(ty, slot);
    for printed in [code.count(Type::I32, lanes), code.reduce(Binary::Add, stored)] {
        code.call(putchar, &[printed]);
    }
    code.ret(Some(start));
    code.end();
    code.finish().unwrap()
}

#[test]
fn one_masked_kernel_runs_at_any_width() {
    let module = kernel();
    for text in [module.to_text().unwrap().into_bytes(), module.lower().unwrap()] {
        let source = base::Source::new("kernel", text);
        let module = llvm::parse(&source, &ir::DataLayout::default()).unwrap();
        for (vscale, expected) in [(1, [4, 4]), (2, [8, 9]), (5, [20, 9])] {
            assert_eq!(check::interpret_at_scale(&module, vscale).unwrap(), expected.map(Some));
        }
    }
}
