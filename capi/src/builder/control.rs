//! Variables, `if`, loops and blocks.

use super::{Block, Builder, Type, Value, Variable, step};
use crate::boundary::items;

/// It lasts to the end of the `if`, the loop or the function that it is made in.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_variable(builder: Option<&mut Builder>, initial: Value) -> Variable {
    step(builder, |it| Ok(it.b.variable(it.values.get(initial)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_get(builder: Option<&mut Builder>, variable: Variable) -> Value {
    step(builder, |it| Ok(it.b.get(it.variables.get(variable)?)))
}

/// In divergent code, the inactive lanes of a vector keep their values.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_set(builder: Option<&mut Builder>, variable: Variable, value: Value) {
    step(builder, |it| Ok(it.b.set(it.variables.get(variable)?, it.values.get(value)?)));
}

/// A vector as the condition makes it divergent: what follows runs only for the lanes in which that holds.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_begin_if(builder: Option<&mut Builder>, condition: Value) {
    step(builder, |it| Ok(it.b.begin_if(it.values.get(condition)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_begin_else(builder: Option<&mut Builder>) {
    step(builder, |it| Ok(it.b.begin_else()));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_end_if(builder: Option<&mut Builder>) {
    step(builder, |it| Ok(it.b.end_if()));
}

/// If its lanes may leave one by one, `lanes` is their number, and else it is 0.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_begin_loop(builder: Option<&mut Builder>, lanes: u32) {
    step(builder, |it| Ok(it.b.begin_loop(lanes)));
}

/// Leaves the loop unless the condition holds. It must stand directly in the loop.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_continue_if(builder: Option<&mut Builder>, condition: Value) {
    step(builder, |it| Ok(it.b.continue_if(it.values.get(condition)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_end_loop(builder: Option<&mut Builder>) {
    step(builder, |it| Ok(it.b.end_loop()));
}

/// The result is 0 if the function has none.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_ret(builder: Option<&mut Builder>, result: Value) {
    step(builder, |it| Ok(it.b.ret(it.values.optional(result)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_unreachable(builder: Option<&mut Builder>) {
    step(builder, |it| Ok(it.b.unreachable()));
}

/// Blocks and PHIs are for a front end that has SSA form already, in place of variables, `if` and loops.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_new_block(builder: Option<&mut Builder>) -> Block {
    step(builder, |it| Ok(it.b.new_block()))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_current_block(builder: Option<&mut Builder>) -> Block {
    step(builder, |it| Ok(it.b.current_block()))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_switch_to(builder: Option<&mut Builder>, block: Block) {
    step(builder, |it| Ok(it.b.switch_to(it.blocks.get(block)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_jump(builder: Option<&mut Builder>, to: Block) {
    step(builder, |it| Ok(it.b.jump(it.blocks.get(to)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_branch(builder: Option<&mut Builder>, condition: Value, then: Block, otherwise: Block) {
    step(builder, |it| Ok(it.b.branch(it.values.get(condition)?, it.blocks.get(then)?, it.blocks.get(otherwise)?)));
}

/// There are `count` cases, and as many blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_switch(
    builder: Option<&mut Builder>,
    value: Value,
    cases: *const i64,
    blocks: *const Block,
    count: usize,
    otherwise: Block,
) {
    step(builder, |it| {
        let cases: Vec<_> =
            unsafe { items(cases, count)?.iter().copied().zip(it.blocks.all(blocks, count)?) }.collect();
        Ok(it.b.switch(it.values.get(value)?, &cases, it.blocks.get(otherwise)?))
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_phi(builder: Option<&mut Builder>, ty: Type) -> Value {
    step(builder, |it| Ok(it.b.phi(it.types.get(ty)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_add_incoming(builder: Option<&mut Builder>, phi: Value, value: Value, from: Block) {
    step(builder, |it| Ok(it.b.add_incoming(it.values.get(phi)?, it.values.get(value)?, it.blocks.get(from)?)));
}
