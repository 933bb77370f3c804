//! The entry, calls and returns, as nodes that the calling convention has yet to place.

use std::borrow::Cow;
use std::ops::ControlFlow;

use base::{Diagnostic, Result, Slice};
use ir::{Attributes, Call, Callee, Inst, Marks, Opcode, Tail, Traits, Type};
use ops::{Extension, Flags, Op, Vt};
use target::calling::{ConventionId, Passed, Slot};

use super::Builder;
use super::branches::CERTAIN;
use crate::abi;
use crate::dag::{Emit, Jump, Value};
use crate::dag::{Payload, Values};
use crate::function::{Arrival, Continuation, Signature, SignatureId};

const EXTENSIONS: [(Marks, Extension); 2] =
    [(Marks::SIGN_EXTEND, Extension::Sign), (Marks::ZERO_EXTEND, Extension::Zero)];

fn extension(attributes: Attributes) -> Extension {
    EXTENSIONS.into_iter().find(|it| attributes.marks.has(it.0)).map_or(Extension::Any, |it| it.1)
}

/// Whether `ty` is an array whose leaves all have one type.
fn is_row(scope: ir::Scope<'_>, ty: Type) -> bool {
    let (mut first, mut is_row) = (None, matches!(scope.compound(ty), Some(ir::Compound::Array { .. })));
    scope.each_leaf(ty, 0, &mut |leaf, _| is_row &= *first.get_or_insert(leaf) == leaf);
    is_row
}

/// The name of a function's convention, unless that is the default.
pub(crate) fn convention_keyword<'s>(function: &ir::Function<'s>) -> Option<Cow<'s, str>> {
    let handler = || function.attributes.string("interrupt").map(|kind| format!("interrupt {kind}").into());
    let signal = || function.attributes.string("signal").map(|_| "signal".into());
    function.convention.map(Cow::Borrowed).or_else(handler).or_else(signal)
}

impl Builder<'_, '_> {
    pub(super) fn convention(&self, keyword: Option<&str>) -> Result<ConventionId> {
        let keyword = keyword.unwrap_or("ccc");
        self.target.calling.named(keyword).ok_or_else(|| abi::missing_convention(keyword))
    }

    pub(super) fn callee_pops(&self, keyword: Option<&str>) -> bool {
        let calling = &self.target.calling;
        keyword
            .map_or(calling.default_convention(), |it| calling.named(it))
            .is_some_and(|id| calling.conventions[id].callee_pops)
    }

    /// The type of C's `int`.
    pub(super) fn c_int(&self) -> Vt {
        self.target.calling.default_convention().map_or(Vt::I32, |id| self.target.calling.conventions[id].int_type)
    }

    fn wants_structures_by_address(&self) -> bool {
        let triple = self.unit.module.header.triple.as_ref();
        triple.is_some_and(|(triple, _)| self.target.front_end.wants_structures_by_address(triple))
    }

    /// Describes the leaves of some values to the calling convention. Those from `named` on are variable arguments.
    fn describe(&mut self, values: impl Iterator<Item = (Type, Attributes)>, named: usize) -> Slice {
        let scope = self.scope;
        let start = self.dag.info.abi.passed.len();
        for (position, (ty, attributes)) in values.enumerate() {
            let by_value = attributes.marks.has(Marks::BY_VAL).then(|| {
                let align = attributes.align_log2.map_or(scope.align(attributes.pointee), |log2| 1 << log2);
                Slot { size: scope.size(attributes.pointee).min(1 << 31) as u32, align: align.min(1 << 31) as u32 }
            });
            let is_by_address = by_value.is_some() && position >= named && self.wants_structures_by_address();
            let is_in_row = ty.is_compound() && is_row(scope, ty);
            // Only `alignstack` gives an aggregate an alignment.
            let align_log2 = attributes.align_log2.filter(|_| is_in_row);
            scope.each_leaf(ty, 0, &mut |leaf, offset| {
                let passed = Passed {
                    vt: self.vt(leaf),
                    extension: extension(attributes),
                    is_pointer: leaf.is_scalar_pointer(),
                    is_in_reg: attributes.marks.has(Marks::IN_REG),
                    is_sret: attributes.marks.has(Marks::SRET),
                    is_nest: attributes.marks.has(Marks::NEST),
                    is_unnamed: position >= named,
                    is_member: leaf != ty,
                    is_in_row,
                    by_value,
                    is_by_address,
                    offset: offset.min(u32::MAX.into()) as u32,
                    align_log2: align_log2.unwrap_or_else(|| scope.align(ty).ilog2() as u8).min(31),
                };
                self.dag.info.abi.passed.push(passed);
            });
        }
        Slice::since(start, &self.dag.info.abi.passed)
    }

    /// A signature with a scalable vector may have a convention of its own.
    #[inline]
    fn choose_variant(&self, signature: &mut Signature) {
        let passed =
            [signature.arguments, signature.results].into_iter().flat_map(|it| it.of(&self.dag.info.abi.passed));
        if self.dag.has_scalable && passed.into_iter().any(|it| it.vt.is_scalable()) {
            let variant = self.target.calling.conventions[signature.convention].with_scalable_vectors;
            signature.convention = variant.some().unwrap_or(signature.convention);
        }
    }

    /// A `Result` of `node` for each value that `passed` describes.
    fn results(&mut self, node: Value, passed: Slice) -> Values {
        let result = |(position, at): (usize, usize)| self.dag.result(node, position, self.dag.info.abi.passed[at].vt);
        passed.range().enumerate().map(result).collect()
    }

    pub(super) fn arrival(&mut self, arrival: Arrival) -> Value {
        self.dag.node(Op::Arguments, Vt::NONE, &[], Payload::arrival(arrival), Flags::NONE)
    }

    pub(super) fn entry(&mut self) -> Result<()> {
        let function = self.function;
        self.check_passed(function.parameters.iter().map(|it| it.attributes))?;
        let mut signature = Signature {
            convention: self.convention(convention_keyword(function).as_deref())?,
            arguments: self.describe(function.parameters.iter().map(|it| (it.ty, it.attributes)), usize::MAX),
            results: self.describe([(function.result, function.result_attributes)].into_iter(), usize::MAX),
            is_variadic: function.variadic,
            ..Signature::default()
        };
        self.choose_variant(&mut signature);
        self.dag.info.abi.signatures.push(signature);
        let node = self.arrival(Arrival::Entry);
        let leaves = self.results(node, signature.arguments);
        if self.dag.info.abi.starts_va_list {
            let fields = abi::va_list_fields(self.target, signature.convention).into_iter().zip(leaves.len()..);
            self.va_list = fields.map(|(vt, position)| self.dag.result(node, position, vt)).collect();
        }
        let mut rest = &leaves[..];
        for (parameter, inst) in function.parameters.iter().zip(0..) {
            let own = rest.split_off(..self.scope.leaves(parameter.ty) as usize);
            self.define(Inst(inst), own.expect("the signature has every leaf of every parameter"));
        }
        self.set_guard()
    }

    pub(super) fn ret(&mut self, leaves: &[Value]) -> Result<()> {
        self.restore_static_frames()?;
        self.check_guard()?;
        self.dag.end(Op::AbstractReturn, leaves, Payload::NONE, &[]);
        Ok(())
    }

    /// Breaks if the call has ended the block.
    pub(super) fn call(&mut self, inst: Inst, call: &Call<'_>) -> Result<ControlFlow<()>> {
        let results = match &call.callee {
            Callee::Intrinsic(intrinsic, name) => self.intrinsic(inst, call, *intrinsic, name)?,
            Callee::Asm(asm) => self.assembly(inst, call, asm)?,
            Callee::Operand if let Some(result) = self.library_call(inst, call)? => Values::from_slice(&[result]),
            Callee::Operand => {
                let continuation = self.continuation(inst, call);
                let (node, id) = self.abstract_call(inst, call, continuation)?;
                let results = self.results(node, self.dag.info.abi.signatures[id].results);
                if continuation != Continuation::Next {
                    self.dag.end(
                        Op::AbstractReturn,
                        if self.function.result == Type::VOID { &[] } else { &results },
                        Payload::NONE,
                        &[],
                    );
                    return Ok(ControlFlow::Break(()));
                }
                results
            }
        };
        self.define(inst, &results);
        Ok(ControlFlow::Continue(()))
    }

    /// A call that is no tail call.
    pub(super) fn plain_call(&mut self, inst: Inst, call: &Call<'_>) -> Result<Values> {
        let (node, id) = self.abstract_call(inst, call, Continuation::Next)?;
        Ok(self.results(node, self.dag.info.abi.signatures[id].results))
    }

    fn abstract_call(
        &mut self,
        inst: Inst,
        call: &Call<'_>,
        continuation: Continuation,
    ) -> Result<(Value, SignatureId)> {
        let body = self.body;
        let mut operands = Values::new();
        let arguments = body.arguments(inst, call);
        operands.push(self.pointer(body.operands(inst)[0])?);
        arguments.iter().try_for_each(|&argument| self.append_leaves(argument, &mut operands))?;
        let typed = arguments
            .iter()
            .zip(body.argument_attributes(call))
            .map(|(argument, &attributes)| (argument.ty, attributes));
        self.check_passed(body.argument_attributes(call).iter().copied())?;
        let mut signature = Signature {
            convention: self.convention(call.convention)?,
            arguments: self.describe(typed, call.fixed.map_or(usize::MAX, |fixed| fixed as usize)),
            results: self.describe([(body.instructions[inst].ty, call.result)].into_iter(), usize::MAX),
            is_variadic: call.fixed.is_some(),
            may_unwind: !call.traits.has(Traits::NO_UNWIND) || continuation == Continuation::Edges,
            returns_twice: call.traits.has(Traits::RETURNS_TWICE),
            preserves_nothing: self.preserves_nothing(call, body.operands(inst)[0]),
            continuation,
            ..Signature::default()
        };
        self.choose_variant(&mut signature);
        let only_throws = call.traits.has(Traits::NO_RETURN) && !call.traits.has(Traits::NO_UNWIND);
        if only_throws || matches!(continuation, Continuation::Return | Continuation::MustReturn) {
            self.check_guard()?;
        }
        let id = self.dag.info.abi.signatures.push(signature);
        Ok((self.dag.node(Op::AbstractCall, Vt::NONE, &operands, Payload::signature(id), Flags::NONE), id))
    }

    fn continuation(&self, inst: Inst, call: &Call<'_>) -> Continuation {
        let function = self.function;
        let ty = self.body.instructions[inst].ty;
        let is_passed_on = function.result == Type::VOID
            || (function.result == ty
                && [Extension::Any, extension(call.result)].contains(&extension(function.result_attributes)));
        match call.tail {
            Tail::Must if function.result == ty => Continuation::MustReturn,
            Tail::May if is_passed_on && self.only_return_follows(inst) && self.allows_tail_calls() => {
                Continuation::Return
            }
            _ => Continuation::Next,
        }
    }

    fn allows_tail_calls(&self) -> bool {
        !self.reserves_a_temporary()
            && !self.dag.info.frame.aligns_for_callees()
            && !self.scratch.survey.returns_twice
            && self.saved_frames == Value::NONE
            && self.function.attributes.string("disable-tail-calls") != Some("true")
            // A `va_list` may point into the frame.
            && !self.dag.info.abi.starts_va_list
    }

    /// The first instruction from `start` on that makes code, in its block.
    fn next_with_code(&self, start: Inst) -> Inst {
        let makes_code = |&inst: &Inst| match self.body.instructions[inst].opcode {
            Opcode::Call(call) => !matches!(
                self.body.calls[call].callee,
                Callee::Intrinsic(ir::Intrinsic::Nothing | ir::Intrinsic::Lifetime(_), _)
            ),
            opcode => opcode != Opcode::Phi,
        };
        (start.0..).map(Inst).find(makes_code).unwrap_or(start)
    }

    /// Whether the function returns the result of `call`, or nothing, right after it; perhaps in a shared block.
    fn only_return_follows(&self, call: Inst) -> bool {
        let body = self.body;
        let mut next = self.next_with_code(Inst(call.0 + 1));
        let shared = (body.instructions[next].opcode == Opcode::Jump).then(|| body.cfg.successors(self.current)[0]);
        if let Some(shared) = shared {
            next = self.next_with_code(body.blocks[shared].first);
        }
        let through_phi = |value: Inst| {
            let (_, incoming) =
                body.phis(shared?).zip(self.incoming_operands(shared?)).find(|(phi, _)| *phi == value)?;
            incoming.local()
        };
        body.instructions[next].opcode == Opcode::Return
            && body
                .operands(next)
                .iter()
                .all(|value| value.local().is_some_and(|it| it == call || through_phi(it) == Some(call)))
    }

    pub(super) fn invoke(&mut self, inst: Inst, call: &Call<'_>) -> Result<()> {
        let successors = self.body.cfg.successors(self.current);
        match &call.callee {
            Callee::Operand => {}
            Callee::Asm(asm) if asm.may_unwind => {}
            Callee::Asm(asm) => return self.branching_assembly(inst, call, asm),
            Callee::Intrinsic(ir::Intrinsic::Nothing, _) => return self.jump(successors[0]),
            Callee::Intrinsic(_, name) => return Err(Diagnostic::error(format!("`{name}` cannot be invoked"))),
        }
        let stack = self.dag.info.has_dynamic_stack.then(|| abi::stack_pointer(self.dag, self.target));
        let results = if let Callee::Asm(asm) = &call.callee {
            let outputs = self.begin_assembly(inst, call, asm, 0)?;
            self.branch_on_unwinding(successors[1], stack)?;
            self.assembly_results(&outputs)?
        } else {
            let (_, id) = self.abstract_call(inst, call, Continuation::Edges)?;
            self.branch_on_unwinding(successors[1], stack)?;
            let node = self.arrival(Arrival::Results(id));
            self.results(node, self.dag.info.abi.signatures[id].results)
        };
        self.define(inst, &results);
        self.park_values()?;
        self.jump(successors[0])
    }

    /// Ends the block after what may unwind to `handler`, and enters the one in which it has not.
    fn branch_on_unwinding(&mut self, handler: ir::Block, stack: Option<Value>) -> Result<()> {
        let own_pad = self.has_pads_on_its_edges(handler).then(|| self.dag.add_block(&[]));
        let (pad, normal) = (own_pad.unwrap_or(self.scratch.blocks[handler]), self.dag.add_block(&[]));
        self.dag.end(
            Op::Br,
            &[],
            Payload::NONE,
            &[Jump::to(pad, &[]).weighing(1), Jump::to(normal, &[]).weighing(CERTAIN)],
        );
        if let Some(pad) = own_pad {
            self.pad_on_edge(pad, handler, stack)?;
        }
        self.dag.enter(normal);
        Ok(())
    }

    /// Calls `callee` without arguments, for the address that it returns.
    pub(super) fn call_for_address(&mut self, callee: Value) -> Result<Value> {
        let results = self.describe([(Type::PTR, Attributes::default())].into_iter(), 1);
        let signature = Signature { convention: self.convention(None)?, results, ..Signature::default() };
        let id = self.dag.info.abi.signatures.push(signature);
        let node = self.dag.node(Op::AbstractCall, Vt::NONE, &[callee], Payload::signature(id), Flags::NONE);
        Ok(self.dag.result(node, 0, self.dag.pointer))
    }

    /// Calls the routine that libgcc or the C library calls `name`. Without a result, the value is the call's node.
    pub(super) fn runtime(&mut self, name: &str, arguments: &[(Value, Extension)], result: Vt) -> Result<Value> {
        let (callee, arguments, signature) = abi::runtime_routine(self.dag, self.target, name, arguments, result)?;
        let operands: Values = std::iter::once(callee).chain(arguments).collect();
        let id = self.dag.info.abi.signatures.push(signature);
        let node = self.dag.node(Op::AbstractCall, Vt::NONE, &operands, Payload::signature(id), Flags::NONE);
        Ok(self.results(node, signature.results).first().copied().unwrap_or(node))
    }
}
