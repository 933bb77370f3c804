//! Where the moves go.

use dagsmith_regalloc::{
    Allocation, Allocator, Constraint, Function, Location, Loop, Operand, Reg, RegSet, Role, Value, ValueInfo, check,
};

use crate::Toy;

fn define(toy: &Toy, function: &mut Function) -> Value {
    let value = function.values.push(ValueInfo { class: toy.single, remat_cost: None });
    function.operands.push(Operand { value, role: Role::Def, constraint: Constraint::Class(toy.single) });
    function.push();
    value
}

fn read_each(toy: &Toy, function: &mut Function, values: &[Value]) {
    for &value in values {
        function.operands.push(Operand { value, role: Role::Use, constraint: Constraint::Class(toy.single) });
        function.push();
    }
}

/// Defines `count` values. A loop of blocks 1 to 3 reads the first seven and rarely calls in block 2; then all are read.
fn loop_with_cold_call(toy: &Toy, count: usize) -> Function {
    let mut function = toy.function();
    function.loops.push(Loop { blocks: 1..4, parent: None, is_reducible: true, entries: 1.0 });
    let mut values = Vec::new();
    let edges: [&[(u32, f32)]; 5] = [&[(1, 1.0)], &[(2, 0.1), (3, 99.9)], &[(3, 0.1)], &[(1, 99.0), (4, 1.0)], &[]];
    for (block, frequency) in [1.0, 100.0, 0.1, 100.0, 1.0].into_iter().enumerate() {
        function.begin_block(frequency, (1..4).contains(&block).then_some(0));
        function.push();
        match block {
            0 => values.extend((0..count).map(|_| define(toy, &mut function))),
            2 => {
                function.push();
                function.clobber(RegSet::EMPTY, toy.volatile);
            }
            4 => read_each(toy, &mut function, &values),
            _ => read_each(toy, &mut function, &values[..7]),
        }
        function.push();
        for &(to, frequency) in edges[block] {
            function.add_edge(to, frequency, []);
        }
    }
    function
}

fn moves_in(function: &Function, allocation: &Allocation, block: usize) -> usize {
    function.blocks[block].insts.range().map(|inst| allocation.moves_before(inst).len()).sum()
}

#[test]
fn a_hot_loop_has_no_moves() {
    let toy = Toy::new();
    let mut function = loop_with_cold_call(&toy, 20);
    let allocation = toy.allocate(&mut Allocator::default(), &mut function).unwrap();
    assert_eq!(moves_in(&function, &allocation, 1) + moves_in(&function, &allocation, 3), 0);
    let hot_edges = function.edges.iter().enumerate().filter(|(_, edge)| edge.frequency > 50.0);
    assert_eq!(hot_edges.map(|(index, _)| allocation.moves_on_edge(index).len()).sum::<usize>(), 0);
}

#[test]
fn the_checker_finds_a_wrong_register() {
    let toy = Toy::new();
    let mut function = loop_with_cold_call(&toy, 7);
    let mut allocation = toy.allocate(&mut Allocator::default(), &mut function).unwrap();
    let last = allocation.locations.last_mut().unwrap();
    *last = Location::Reg(Reg(u8::from(*last == Location::Reg(Reg(0)))));
    assert!(check(&toy.machine, &function, &allocation).unwrap_err().contains("does not hold"));
}

#[test]
fn too_many_operands_are_an_error() {
    let toy = Toy::new();
    let mut function = toy.function();
    function.begin_block(1.0, None);
    function.push();
    let values: Vec<_> = (0..9).map(|_| define(&toy, &mut function)).collect();
    let constraint = Constraint::Class(toy.single);
    function.operands.extend(values.iter().map(|&value| Operand { value, role: Role::Use, constraint }));
    function.push();
    assert!(toy.allocate(&mut Allocator::default(), &mut function).unwrap_err().contains("inst: 10"));
}

#[test]
fn values_beyond_the_budget_stay_in_their_slots() {
    let toy = Toy::new();
    let mut function = toy.function();
    function.begin_block(1.0, None);
    function.push();
    let values: Vec<_> = (0..2500).map(|_| define(&toy, &mut function)).collect();
    read_each(&toy, &mut function, &values);
    let allocation = toy.allocate(&mut Allocator::default(), &mut function).unwrap();
    assert!(allocation.moves.len() <= 2 * values.len());
}

#[test]
fn a_value_that_is_seldom_named_leaves_the_cheap_registers_to_others() {
    let mut toy = Toy::new();
    toy.machine.costly = RegSet::of(Reg(4));
    let mut function = toy.function();
    function.begin_block(1.0, None);
    function.push();
    let [seldom, busy] = [(); 2].map(|()| define(&toy, &mut function));
    read_each(&toy, &mut function, &[busy; 60]);
    read_each(&toy, &mut function, &[seldom]);
    function.push();
    let allocation = toy.allocate(&mut Allocator::default(), &mut function).unwrap();
    assert_eq!(allocation.locations[..2], [Location::Reg(Reg(4)), Location::Reg(Reg(0))]);
}
