//! The DAG's verifier and payloads, on DAGs that are made by hand.

use dagsmith_codegen::dag::{Dag, Emit, Jump, Payload, Value, verify};
use dagsmith_codegen::function::Block;
use ops::{Access, CondCode, Op, Vt};
use target::Target;

/// `x = load; join(x < 0 ? x + 1 : x)`, where `join` returns twice its parameter.
struct Diamond {
    dag: Dag,
    loaded: Value,
    test: Value,
    /// The arm that adds one.
    arm: Block,
    sum: Value,
    join: Block,
    doubled: Value,
}

fn diamond() -> Diamond {
    let mut dag = Dag::default();
    dag.reset(&Target { pointer_bits: 64, ..Target::default() });
    let (arm, []) = dag.block([]);
    let (join, [parameter]) = dag.block([Vt::I32]);
    let address = dag.index(4096);
    let loaded = dag.load(Vt::I32, address, Access::new(Vt::I32, 4));
    let test = dag.compare_with(CondCode::Lt, loaded, 0);
    dag.branch(test, Jump::to(arm, &[]), Jump::to(join, &[loaded]));
    dag.enter(arm);
    let sum = dag.with(Op::Add, loaded, 1);
    dag.jump(join, &[sum]);
    dag.enter(join);
    let doubled = dag.binary(Op::Add, parameter, parameter);
    dag.end(Op::AbstractReturn, &[doubled], Payload::NONE, &[]);
    Diamond { dag, loaded, test, arm, sum, join, doubled }
}

#[track_caller]
fn assert_fault(expected: &str, damage: impl FnOnce(&mut Diamond)) {
    let mut diamond = diamond();
    assert_eq!(verify(&diamond.dag, None), Ok(()));
    damage(&mut diamond);
    let fault = verify(&diamond.dag, None).unwrap_err();
    assert!(fault.contains(expected), "{fault}");
}

#[test]
fn a_node_must_dominate_its_users() {
    assert_fault("does not dominate its user", |it| it.dag.operands_mut(it.doubled)[0] = it.sum);
    assert_fault("comes after its user", |it| it.dag.order.swap(0, 1));
    assert_fault("comes after its user", |it| it.dag.operands_mut(it.sum)[0] = it.sum);
    assert_fault("is in no block", |it| {
        let nodes = &mut it.dag.blocks[it.arm].nodes;
        nodes.start += 1;
        nodes.len -= 1;
    });
}

#[test]
fn a_block_lists_its_own_nodes_once_and_ends_in_a_terminator() {
    assert_fault("no terminator", |it| it.dag.blocks[it.join].nodes.len -= 1);
    assert_fault("a terminator is not the last node", |it| it.dag[it.sum].op = Op::Unreachable);
    assert_fault("listed twice", |it| it.dag.order[1] = it.loaded);
    assert_fault("another block", |it| it.dag[it.sum].block = it.join);
    assert_fault("it floats", |it| it.dag.order[0] = it.dag.index(7));
}

#[test]
fn operands_must_fit_their_operation() {
    const MISFIT: &str = "do not fit its operation";
    assert_fault(MISFIT, |it| it.dag.operands_mut(it.sum)[1] = it.dag.int(Vt::I64, 1));
    assert_fault(MISFIT, |it| it.dag.operands_mut(it.loaded)[0] = it.dag.int(Vt::I32, 4096));
    for op in [Op::FAdd, Op::Ctpop, Op::Fshl, Op::Select, Op::Truncate] {
        assert_fault(MISFIT, |it| it.dag[it.sum].op = op);
    }
}

#[test]
fn edges_must_fit_their_blocks() {
    assert_fault("0 arguments for 1 parameters", |it| it.dag.edge_pool[0].to = it.join);
    assert_fault("of type i1 is for a parameter of type i32", |it| {
        it.dag.values[it.dag.edge_pool[1].arguments.start as usize] = it.test;
    });
    assert_fault("does not dominate", |it| it.dag.values[it.dag.edge_pool[1].arguments.start as usize] = it.sum);
    assert_fault("lead to the entry", |it| it.dag.edge_pool[0].to = Block(0));
    assert_fault("does not exist", |it| it.dag.edge_pool[0].to = Block(9));
    assert_fault("cannot have 1 edges", |it| it.dag.blocks[Block(0)].edges.len = 1);
}

#[test]
fn a_payload_must_be_of_its_operations_kind() {
    assert_fault("of the kind Width, not Condition", |it| it.dag[it.test].payload = Payload::width(20));
    assert_fault("of the kind None, not Access", |it| it.dag[it.loaded].payload = Payload::NONE);
}

#[test]
fn legalization_leaves_only_legal_types_and_lowered_returns() {
    let Diamond { dag, .. } = diamond();
    assert!(verify(&dag, Some(&|vt| vt != Vt::I1)).unwrap_err().contains("the type i1 is not legal"));
    assert!(verify(&dag, Some(&|_| true)).unwrap_err().contains("has not lowered it"));
}

#[test]
#[should_panic(expected = "a payload of the kind Access was read as Condition")]
fn reading_the_wrong_kind_of_payload_panics() {
    let Diamond { dag, loaded, test, .. } = diamond();
    assert_eq!(dag[test].condition(), CondCode::Lt);
    dag[loaded].condition();
}
