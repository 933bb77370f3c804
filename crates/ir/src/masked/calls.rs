//! A call with masked arguments becomes a plain call of a *variant* of the function.
//!
//! The caller passes each value without its mask, and the masks as further arguments. The variant applies them again at
//! its entry. It is told all that the rules can see of its arguments: which masks are one value, which are constants,
//! and what is derived from a masked value. So the verifier finds in it what it would find in the call's place.
//!
//! A function that returned a value under a mask of its own would be wrong for unmasked callers. So a result has the
//! mask of an argument, or none.

use base::Slice;

use super::editor::{Editor, label};
use super::flow::{Facts, Flow};
use crate::{
    Attributes, Block, Body, GlobalId, Inst, Linkage, Marks, Module, Opcode, Operand, Position, Tail, Type, Value,
};

/// A mask as a variant finds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Mask {
    Parameter(usize),
    Constant(Type, Vec<bool>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Argument {
    mask: Option<Mask>,
    is_derived: bool,
    /// If it could be a mask itself, and is a constant or an earlier argument.
    equals: Option<Mask>,
}

/// What tells one variant from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub function: GlobalId,
    arguments: Vec<Argument>,
    /// Those of the masks that are further parameters.
    pub more_types: Vec<Type>,
}

/// What a variant returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Summary {
    /// The argument whose mask it has.
    pub mask_of: Option<usize>,
    pub is_derived: bool,
}

/// Why this instruction cannot pass masked values on, or else the function that it calls.
pub(crate) fn obstacle(module: &Module<'_>, body: &Body<'_>, inst: Inst) -> Result<GlobalId, &'static str> {
    const UNDEFINED: &str =
        "only elementwise intrinsics, reductions and the module's own functions can be called with a masked value";
    let (Opcode::Call(call) | Opcode::Invoke(call)) = body.instructions[inst].opcode else { return Err(UNDEFINED) };
    let id = body.operands(inst)[0].global().filter(|&id| module.globals[id].is_defined()).ok_or(UNDEFINED)?;
    let (function, call) = (module.globals[id].function().ok_or(UNDEFINED)?, &body.calls[call]);
    let types = body.arguments(inst, call).iter().map(|argument| argument.ty);
    let agrees = types.eq(function.parameters.iter().map(|it| it.ty)) && function.result == body.instructions[inst].ty;
    match module.globals[id].linkage {
        Linkage::Weak { .. } => {
            Err("a weak function cannot be called with a masked value, since another may replace it")
        }
        _ if function.variadic => Err("a variadic function cannot be called with a masked value"),
        _ if !function.labels.is_empty() => {
            Err("a function with a `blockaddress` cannot be called with a masked value")
        }
        _ if !agrees => Err("a call with a masked value must have the type of its function"),
        _ if call.tail == Tail::Must => Err("a `musttail` call cannot take a masked value"),
        _ => Ok(id),
    }
}

/// Whether `applymask` and `unmask` can spell this.
fn is_maskable(ty: Type, mask: Operand) -> bool {
    !mask.ty.is_vector() || mask.ty.has_lanes_of(ty)
}

/// A call that has a masked argument.
pub(super) struct MaskedCall {
    pub key: Key,
    /// The masks that become further arguments.
    more: Vec<Operand>,
}

impl MaskedCall {
    /// Nothing if the call has no masked argument, or one that the verifier is to reject.
    pub fn of(editor: &Editor<'_, '_>, flow: &Flow, inst: Inst) -> Option<Self> {
        let body = &*editor.body;
        let call = &body.calls[body.instructions[inst].opcode.call()?];
        let values = body.arguments(inst, call);
        let mask_of = |value: Operand| flow.of(value).applied.map(|applied| body.operands(applied)[1]);
        values.iter().find_map(|&value| mask_of(value))?;
        let function = obstacle(editor.module, body, inst).ok()?;
        let mut all = values.to_vec();
        let mut find = |mask: Operand| {
            constant(editor, mask).unwrap_or_else(|| {
                let known = all.iter().position(|&it| it == mask);
                all.extend(known.is_none().then_some(mask));
                Mask::Parameter(known.unwrap_or(all.len() - 1))
            })
        };
        let mut arguments = Vec::new();
        for (index, (&value, attributes)) in values.iter().zip(body.argument_attributes(call)).enumerate() {
            let mask = mask_of(value);
            if mask.is_some_and(|mask| !is_maskable(value.ty, mask) || attributes.marks.has(Marks::BY_VAL)) {
                return None;
            }
            let is_derived = flow.of(value).is_derived;
            let equals = (value.ty.element() == Type::I1 && !is_derived).then(|| find(value));
            let equals = equals.filter(|it| *it != Mask::Parameter(index));
            arguments.push(Argument { mask: mask.map(&mut find), is_derived, equals });
        }
        let more = all.split_off(values.len());
        Some(Self { key: Key { function, arguments, more_types: more.iter().map(|mask| mask.ty).collect() }, more })
    }
}

fn constant(editor: &Editor<'_, '_>, mask: Operand) -> Option<Mask> {
    let scope = editor.body.scope(editor.module);
    let lane = |at: u32| scope.integer(if mask.ty.is_vector() { scope.element(mask, at.into())? } else { mask });
    let lanes: Option<Vec<bool>> = (0..mask.ty.min_lanes().max(1)).map(|at| Some(lane(at)? != 0)).collect();
    Some(Mask::Constant(mask.ty, lanes?))
}

impl Editor<'_, '_> {
    /// Makes the body that of a variant. Returns the `applymask` of each argument, or `NONE`. Messages show those at
    /// `origins`.
    pub fn enter(&mut self, key: &Key, origins: &[Position]) -> Vec<Inst> {
        let written = self.body.pool.operands.len();
        for &ty in &key.more_types {
            let argument = self.make(self.arguments[0], Opcode::Argument, ty, &[]);
            self.arguments.push(argument);
        }
        let (mut applied, mut replacements) = (Vec::new(), Vec::new());
        for (index, argument) in key.arguments.iter().enumerate() {
            let parameter = self.value(self.arguments[index]);
            let mask = argument.mask.clone().or(argument.is_derived.then(|| Mask::Constant(Type::I1, vec![true])));
            let inst = mask.map(|mask| {
                let operands = [parameter, self.operand(&mask)];
                let inst = self.make(self.arguments[index], Opcode::ApplyMask, parameter.ty, &operands);
                self.body.instructions[inst].at = origins[index];
                inst
            });
            let equal = argument.equals.as_ref().map(|it| self.operand(it));
            replacements.push(inst.map(|inst| self.value(inst)).or(equal).unwrap_or(parameter));
            applied.push(inst.unwrap_or(Inst::NONE));
        }
        for operand in &mut self.body.pool.operands[..written] {
            *operand = operand.local().and_then(|inst| replacements.get(inst.0 as usize)).copied().unwrap_or(*operand);
        }
        self.blocks[Block(0)].splice(..0, applied.iter().filter_map(|inst| inst.some()));
        // The variant's type differs from that of what it would jump to.
        self.body.calls.iter_mut().filter(|call| call.tail == Tail::Must).for_each(|call| call.tail = Tail::May);
        applied
    }

    fn operand(&mut self, mask: &Mask) -> Operand {
        match *mask {
            Mask::Parameter(index) => self.value(self.arguments[index]),
            Mask::Constant(ty, ref lanes) => {
                let lanes: Vec<_> = lanes.iter().map(|&is_on| self.int(Type::I1, -i64::from(is_on))).collect();
                if ty.is_scalable() {
                    Operand::new(ty, self.body.interner(self.module).store(crate::pool::Stored::Splat(lanes[0])))
                } else if ty.is_vector() {
                    Operand::new(ty, self.body.interner(self.module).elements(lanes))
                } else {
                    lanes[0]
                }
            }
        }
    }

    fn returned(&self, block: Block) -> Option<Operand> {
        let last = *self.blocks[block].last()?;
        self.body.operands(last).first().copied().filter(|_| self.body.instructions[last].opcode == Opcode::Return)
    }

    /// `entry` is what [`Self::enter`] gave.
    pub fn summary(&self, flow: &Flow, entry: &[Inst]) -> Summary {
        let returned = || self.blocks.ids().filter_map(|block| self.returned(block));
        let argument = |value: Operand| {
            let applied = flow.of(value).applied.filter(|&it| is_maskable(value.ty, self.body.operands(it)[1]))?;
            entry.iter().position(|&it| it == applied)
        };
        Summary { mask_of: returned().find_map(argument), is_derived: returned().any(|it| flow.of(it).is_derived) }
    }

    /// Lets the values leave that have the mask which the caller applies again.
    pub fn unmask_results(&mut self, flow: &Flow, entry: &[Inst], key: &Key) {
        let Some(wanted) = self.summary(flow, entry).mask_of else { return };
        for block in self.blocks.ids() {
            let Some(value) = self.returned(block) else { continue };
            let argument = flow.of(value).applied.and_then(|applied| entry.iter().position(|&it| it == applied));
            if argument.is_some_and(|argument| key.arguments[argument].mask == key.arguments[wanted].mask)
                && let Some(last) = self.blocks[block].pop()
            {
                let plain = self.unmasked(block, last, value);
                self.turn_into(last, Opcode::Return, &[plain]);
                self.blocks[block].push(last);
            }
        }
    }

    /// Rewrites each masked call for which `variant` knows the function to call.
    pub fn call_variants(&mut self, flow: &Flow, variant: impl Fn(&Key) -> Option<GlobalId>) {
        for block in self.body.blocks.ids() {
            for inst in std::mem::take(&mut self.blocks[block]) {
                match MaskedCall::of(self, flow, inst).and_then(|call| Some((variant(&call.key)?, call))) {
                    Some((callee, call)) => self.call_variant(block, inst, flow, callee, &call.more),
                    None => self.blocks[block].push(inst),
                }
            }
        }
    }

    fn call_variant(&mut self, block: Block, inst: Inst, flow: &Flow, callee: GlobalId, more: &[Operand]) {
        let old = self.body.instructions[inst];
        let Some(id) = old.opcode.call() else { return };
        let Body { calls, attributes, .. } = self.body;
        let (count, start) = (calls[id].arguments.len as usize, attributes.len());
        attributes.extend_from_within(calls[id].arguments.range());
        attributes.extend(more.iter().map(|_| Attributes::default()));
        calls[id].arguments = Slice::since(start, attributes);
        let mut operands = self.body.operands(inst).to_vec();
        operands[0].value = Value::Global(callee);
        for value in operands.iter_mut().filter(|value| flow.of(**value).is_derived) {
            *value = self.unmasked(block, inst, *value);
        }
        operands.splice(count + 1..count + 1, more.iter().copied());
        let Facts { applied, is_derived } = flow.of(self.value(inst));
        if !is_derived {
            self.turn_into(inst, old.opcode, &operands);
            self.body.instructions[inst].flags = old.flags;
            return self.blocks[block].push(inst);
        }
        let (mut after, normal) = (block, operands.get(count + 1 + more.len()).and_then(|it| it.block()));
        if let Some(normal) = normal {
            after = self.new_block();
            operands[count + 1 + more.len()] = label(after);
            self.redirect(normal, block, after);
        }
        let result = self.push(block, inst, old.opcode, old.ty, &operands);
        let mask = applied.map_or(Operand::new(Type::I1, Value::Int(-1)), |applied| self.body.operands(applied)[1]);
        self.turn_into(inst, Opcode::ApplyMask, &[result, mask]);
        self.blocks[after].push(inst);
        normal.into_iter().for_each(|normal| _ = self.push(after, inst, Opcode::Jump, Type::VOID, &[label(normal)]));
        if let Some(applied) = applied {
            self.body.instructions[inst].at = self.body.instructions[applied].at;
        }
    }
}
