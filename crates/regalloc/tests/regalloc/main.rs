//! Tests of the allocator, through its checker.

mod quality;
mod random;

use dagsmith_regalloc::{Allocation, Allocator, Class, Function, Machine, Reg, RegSet, check};

/// Eight registers, which also pair up. Calls destroy the first five.
struct Toy {
    machine: Machine,
    single: Class,
    /// The first four of `single`.
    low: Class,
    pair: Class,
    volatile: RegSet,
}

impl Toy {
    fn new() -> Self {
        let mut machine = Machine::default();
        let singles: Vec<Reg> = (0..8).map(|_| machine.add_register(RegSet::EMPTY)).collect();
        let pairs = singles.chunks(2).map(|halves| machine.add_register(halves.iter().copied().collect())).collect();
        let volatile = singles[..5].iter().fold(RegSet::EMPTY, |set, &reg| set | machine.overlaps(reg));
        singles.windows(2).for_each(|pair| machine.set_successor(pair[0], pair[1]));
        let low = machine.add_class(singles[..4].to_vec(), 4, 4);
        let single = machine.add_class(singles, 4, 4);
        let pair = machine.add_class(pairs, 8, 4);
        Self { machine, single, low, pair, volatile }
    }

    fn function(&self) -> Function {
        let mut function = Function::default();
        function.usable = (0..12).map(Reg).collect();
        function.preserved = function.usable - self.volatile;
        function
    }

    fn allocate(&self, allocator: &mut Allocator, function: &mut Function) -> Result<Allocation, String> {
        let mut allocation = Allocation::default();
        allocator.run(&self.machine, function, &mut allocation).map_err(|error| format!("{error:?}"))?;
        check(&self.machine, function, &allocation).map(|()| allocation)
    }
}
