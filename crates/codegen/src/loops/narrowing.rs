//! What else is simpler before the legalizer takes wide values apart.

use ops::{Flags, Op, Vt, low_mask};

use crate::abi::dividing_routine;
use crate::analysis::Flow;
use crate::dag::{Dag, Emit, Payload, Value};
use crate::function::Block;
use crate::patterns::Rules;

pub(super) fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &Flow) {
    let mut incoming = vec![Vec::new(); dag.blocks.len()];
    for &block in flow.loops.order() {
        dag.blocks[Block(block)].edges.range().for_each(|edge| incoming[dag.edge_pool[edge].to.0 as usize].push(edge));
    }
    for &block in flow.loops.order() {
        narrow_parameters(dag, Block(block), &incoming[block as usize], rules.alu);
        for position in dag.blocks[Block(block)].nodes.range() {
            find_remainder(dag, rules, dag.order[position]);
        }
        let start = dag.order.len();
        for position in dag.blocks[Block(block)].nodes.range() {
            let node = dag.order[position];
            narrow_field(dag, node, rules.alu);
            dag.order.push(node);
        }
        dag.blocks[Block(block)].nodes = base::Slice::since(start, &dag.order);
    }
}

/// `x >> n & mask` needs only the low word of `x` if the field lies there. The new nodes are appended to the order.
fn narrow_field(dag: &mut Dag, node: Value, word: Vt) -> Option<()> {
    let [shifted, mask] = dag.as_op(node, Op::And).filter(|_| dag.vt(node).is_scalar_int() && dag.vt(node) > word)?;
    let [whole, amount] = dag.as_op(shifted, Op::Srl).or_else(|| dag.as_op(shifted, Op::Sra))?;
    let (mask, amount) = (dag.unsigned(mask)?, dag.unsigned(amount).filter(|&it| it < word.bits().into())?);
    let all = low_mask(word.bits() - amount as u32);
    (mask <= all).then_some(())?;
    (dag.current, dag.origin) = (dag[node].block, dag[node].origin);
    let [amount_word, mask_word] = [amount, mask].map(|number| dag.constant(word, number as i64));
    let low = append(dag, Op::Truncate, word, &[whole]);
    let moved = append(dag, Op::Srl, word, &[low, amount_word]);
    let field = if mask == all { moved } else { append(dag, Op::And, word, &[moved, mask_word]) };
    dag.redefine(node, Op::ZeroExtend, &[field]);
    Some(())
}

/// Makes a node at the end of the order, where its block is being listed anew.
pub(super) fn append(dag: &mut Dag, op: Op, vt: Vt, operands: &[Value]) -> Value {
    let value = dag.make(op, vt, operands, Payload::NONE, Flags::NONE);
    dag.order.push(value);
    value
}

/// Narrows the parameters that only ever get a word, extended with zeros.
fn narrow_parameters(dag: &mut Dag, block: Block, edges: &[usize], word: Vt) {
    if dag.listed(block).first().is_some_and(|&first| dag[first].op == Op::Arguments) {
        return;
    }
    for position in 0..dag.parameters(block).len() {
        let parameter = dag.parameters(block)[position];
        let places: Vec<usize> =
            edges.iter().map(|&edge| dag.edge_pool[edge].arguments.start as usize + position).collect();
        let extended =
            |dag: &Dag, argument| dag.as_op(argument, Op::ZeroExtend).map(|[it]| it).filter(|&it| dag.vt(it) == word);
        let is_narrow = |&place: &usize| {
            let argument = dag.values[place];
            extended(dag, argument).is_some()
                || dag[argument].op == Op::Constant && dag.fits_unsigned(argument, word.bits())
        };
        if dag.vt(parameter).is_scalar_int() && dag.vt(parameter) > word && places.iter().all(is_narrow) {
            for place in places {
                let argument = dag.values[place];
                dag.values[place] = extended(dag, argument).unwrap_or_else(|| dag.int(word, dag[argument].number()));
            }
            narrow_parameter(dag, block, parameter, word);
        }
    }
}

/// Puts a parameter of type `word` in the place of another, which becomes its extension. The caller mends the arguments.
pub(super) fn narrow_parameter(dag: &mut Dag, block: Block, wide: Value, word: Vt) -> (Value, usize) {
    let position = dag.parameters(block).iter().position(|&it| it == wide).expect("it is a parameter of the block");
    let narrow = dag.make_parameter(block, word);
    dag.values[dag.blocks[block].parameters.start as usize + position] = narrow;
    dag.redefine(wide, Op::ZeroExtend, &[narrow]);
    dag.list_at(wide, 0);
    (narrow, position)
}

/// `x - x / y * y` is a remainder, which the routine that divides gives too.
fn find_remainder(dag: &mut Dag, rules: &Rules<'_>, value: Value) -> Option<()> {
    let [dividend, multiple] = dag.as_op(value, Op::Sub)?;
    let [quotient, divisor] = dag.as_op(multiple, Op::Mul)?;
    let (_, op) = [(Op::UDiv, Op::URem), (Op::SDiv, Op::SRem)].into_iter().find(|&(op, _)| {
        dag.as_op(quotient, op) == Some([dividend, divisor]) && dag[quotient].block == dag[value].block
    })?;
    dividing_routine(rules.target, op == Op::SRem, dag.vt(value))?;
    let is_called = dag.signed(divisor).is_none() || rules.features.has(rules.target.features.opt_size);
    is_called.then(|| dag.redefine(value, op, &[dividend, divisor]))
}
