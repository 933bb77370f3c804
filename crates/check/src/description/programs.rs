//! Modules of trials.

use base::Result;
use ir::{GlobalId, Linkage, Module, ModuleBuilder, Type};
use ops::{Op, Vt, low_mask};
use target::Target;

use super::spelling::{FIELD_BYTES, FIRST_INPUT, Purpose};
use super::trials::Trial;
use crate::building::{Shorthands, c_int, declare_nounwind, new_module};

/// Just the function of each trial, in their order.
pub(super) fn functions(target: &Target, trials: &[&Trial<'_>]) -> Result<Module<'static>> {
    let mut module = new_module("trials.ll", target);
    for (number, trial) in trials.iter().enumerate() {
        trial.code.define(&mut module, &format!("try{number}"), trial.shape, Purpose::Try);
    }
    module.finish()
}

/// A program that prints the outcome of each row of each trial.
///
/// It has no comparison, no branch and no loop of its own, so a wrong one in a trial cannot hide itself.
pub(super) fn program(target: &Target, trials: &[&Trial<'_>]) -> Result<Module<'static>> {
    let mut module = new_module("trials.ll", target);
    let int = c_int(target);
    let putchar = module.declare("putchar", int, &[int]);
    let mut calls = Vec::new();
    for (number, trial) in trials.iter().enumerate() {
        let rows = define_rows(&mut module, target, trial, number);
        let show = show_function(&mut module, trial.shown_bytes(), putchar, int);
        let driver = define_driver(&mut module, trial, number, show);
        let row_bytes = (FIRST_INPUT + trial.code.inputs.len()) * FIELD_BYTES;
        calls.extend((0..trial.rows.len()).map(|row| (driver, module.address_in(rows, (row * row_bytes) as i64))));
    }
    let main = declare_nounwind(&mut module, "main", int, &[]);
    let mut code = module.define(main);
    for (driver, row) in calls {
        code.call(driver, &[row]);
    }
    let status = code.zero(int);
    code.ret(Some(status));
    code.finish();
    module.finish()
}

/// Each value lies at the start of its field.
fn define_rows(module: &mut ModuleBuilder<'_>, target: &Target, trial: &Trial<'_>, number: usize) -> GlobalId {
    let types = [Vt::I64; FIRST_INPUT].into_iter().chain(trial.code.inputs.iter().copied());
    let field = |(&value, vt): (&i64, Vt)| {
        let unused = if target.is_big_endian { 64 - 8 * vt.bytes() } else { 0 };
        module.int(Type::I64, (value & low_mask(vt.bits()) as i64) << unused)
    };
    let fields: Vec<_> = trial.rows.iter().flat_map(|row| row.iter().zip(types.clone())).map(field).collect();
    let array = module.array_type(Type::I64, fields.len() as u64);
    let initializer = module.aggregate(array, &fields);
    let id = module.variable(format!("rows{number}"), initializer, false);
    module.edit_global(id, |global| {
        global.linkage = Linkage::Internal;
        global.align = Some(FIELD_BYTES as u64);
    });
    id
}

/// A function that tries one row, and prints the outcome.
fn define_driver(module: &mut ModuleBuilder<'static>, trial: &Trial<'_>, number: usize, show: GlobalId) -> GlobalId {
    let mut define = |stem, purpose| trial.code.define(module, &format!("{stem}{number}"), trial.shape, purpose);
    let tried = define("try", Purpose::Try);
    let aim = trial.code.base.map(|_| define("aim", Purpose::Aim));
    let id = declare_nounwind(module, &format!("call{number}"), Type::VOID, &[Type::PTR]);
    let mut code = module.define(id);
    let row = code.argument(0);
    if let Some(aim) = aim {
        code.call(aim, &[row]);
    }
    let result = code.call(tried, &[row]);
    if result.ty != Type::VOID {
        code.plain_store(result, row);
    }
    let shown = code.offset(row, trial.code.shown.0 * FIELD_BYTES);
    code.call(show, &[shown]);
    code.ret(None);
    code.finish();
    id
}

/// The function that prints so many bytes from an address.
fn show_function(module: &mut ModuleBuilder<'_>, bytes: usize, putchar: GlobalId, int: Type) -> GlobalId {
    let name = format!("show{bytes}");
    if let Some(known) = module.global_named(&name) {
        return known;
    }
    let id = declare_nounwind(module, &name, Type::VOID, &[Type::PTR]);
    let mut code = module.define(id);
    let start = code.argument(0);
    for offset in 0..bytes {
        let address = code.offset(start, offset);
        let byte = code.plain_load(Type::I8, address);
        let wide = code.convert(Op::ZeroExtend, byte, int);
        code.call(putchar, &[wide]);
    }
    code.ret(None);
    code.finish();
    id
}
