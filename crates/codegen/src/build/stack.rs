//! The frame as the IR sees it: `alloca`, lifetimes, reserved registers, and the addresses of frames.

use base::{Diagnostic, Result};
use ir::{Call, Inst, Operand, Type};
use ops::{Access, Extension, Flags, Op, Vt};
use target::Reg;

use super::{Builder, unsupported};
use crate::abi;
use crate::dag::{Emit, Payload, Value};
use crate::function::frame::{FramePointer, FramePolicy};
use crate::function::{Address, Placement, StackObject};

impl Builder<'_, '_> {
    pub(super) fn read_frame_policy(&mut self) -> Result<()> {
        let layout = &self.target.frame.layout;
        let info = &mut self.dag.info;
        let module = self.unit.module;
        let flag = "override-stack-alignment";
        let stack_align = match module.flag(flag).map(|align| align as u64) {
            None | Some(0) => layout.stack_alignment.into(),
            Some(align) if align.is_power_of_two() && align <= 1 << 24 => align.max(layout.word.into()),
            Some(_) => return Err(module.flag_error(flag, "the stack's alignment must be a power of two, up to 2^24")),
        };
        info.frame = FramePolicy::read(&self.function.attributes, layout, stack_align, |name| {
            let address = Address { is_function: true, ..info.external(name) };
            info.address(address)
        })?;
        Ok(())
    }

    pub(super) fn alloca(&mut self, inst: Inst, element: Type, align: u64) -> Result<Value> {
        let address = match self.static_count(inst) {
            Some(count) => {
                let most = ops::low_mask(self.target.pointer_bits.min(47));
                let size = count.checked_mul(self.scope.size(element)).filter(|&size| size <= most);
                let size = size.ok_or_else(|| Diagnostic::error("this object is too large for the stack"))?;
                self.static_alloca(inst, size.max(1), align)
            }
            None => {
                let address = self.dynamic_alloca(self.body.operands(inst)[0], element, align)?;
                self.keep_address(inst, address);
                address
            }
        };
        Ok(self.dag.resize(address, self.vt(self.body.instructions[inst].ty), Extension::Zero))
    }

    fn static_alloca(&mut self, inst: Inst, size: u64, align: u64) -> Value {
        if let Some(address) = self.static_object(inst, size, align) {
            return address;
        }
        let (object, address) = abi::aligned_object(self.dag, self.target, size, align);
        self.note_exposure(inst, object);
        self.keep_object(object);
        address
    }

    fn dynamic_alloca(&mut self, count: Operand, element: Type, align: u64) -> Result<Value> {
        let count = self.value(count)?;
        let count = self.dag.resize(count, self.dag.pointer, Extension::Zero);
        let size = self.in_units_of(element, self.scope.min_size(element));
        let bytes = self.dag.binary(Op::Mul, count, size);
        Ok(abi::grow_stack(self.dag, self.target, bytes, align)[1])
    }

    pub(super) fn lifetime(&mut self, op: Op, pointer: Value) {
        if self.scratch.survey.trusts_lifetimes && self.dag[pointer].op == Op::FrameIndex {
            self.dag.node(op, Vt::NONE, &[], Payload::frame_object(self.dag[pointer].frame_object()), Flags::NONE);
        }
    }

    pub(super) fn word(&self) -> Access {
        Access::new(self.dag.pointer, self.scope.align(Type::PTR))
    }

    pub(super) fn volatile_word(&self) -> Access {
        Access { volatile: true, ..self.word() }
    }

    /// The frame pointer of the function `depth` calls up, or with `wants_return` its return address.
    pub(super) fn frame_address(&mut self, depth: i64, wants_return: bool) -> Result<Value> {
        const DEEPEST: i64 = 1024;
        let layout = &self.target.frame.layout;
        let word = i64::from(self.dag.pointer.bytes());
        if wants_return && layout.pushed_by_call == 0 && layout.link_register == Reg::NONE {
            return unsupported("the return address where a call leaves it neither in a register nor in the frame");
        }
        if layout.frame_pointer == Reg::NONE && layout.base_pointer != Reg::NONE && depth == 0 && !wants_return {
            return Ok(self.above_frame(-i64::from(layout.pushed_by_call)));
        }
        if layout.frame_pointer.some().is_none() || !(0..DEEPEST).contains(&depth) {
            return unsupported(
                "the address of this frame: the target needs a `FramePointer`, and the depth must be small",
            );
        }
        if wants_return && depth == 0 && layout.pushed_by_call != 0 && self.callee_pops(self.function.convention) {
            // The room for a tail call's arguments may lie between it and the saved frame pointer.
            let slot = self.return_address_slot()?;
            return Ok(self.dag.load(self.dag.pointer, slot, self.word()));
        }
        self.dag.info.frame.frame_pointer = FramePointer::Always;
        let link = if layout.frame_pointer_is_at_top { -2 * word } else { 0 };
        let mut frame = self.read_register(layout.frame_pointer);
        // A saved frame pointer is the CPU's own address of data, and a return address one of code.
        let links = std::iter::repeat_n((link, self.dag.word_shift), depth as usize);
        for (offset, shift) in links.chain(wants_return.then_some((link + word, 0))) {
            let slot = self.dag.offset(frame, offset);
            let saved = self.dag.load(self.dag.pointer, slot, self.word());
            frame = self.dag.with(Op::Shl, saved, shift.into());
        }
        let stripped = wants_return.then(|| self.declared("llvm.returnaddress#strip", self.dag.pointer, &[frame]));
        Ok(stripped.flatten().unwrap_or(frame))
    }

    /// An address at some distance from the caller's stack pointer.
    pub(super) fn above_frame(&mut self, offset: i64) -> Value {
        let object = self.dag.info.objects.push(StackObject { size: 0, align: 1, placement: Placement::Incoming(0) });
        let address = self.dag.frame_address(object);
        self.dag.offset(address, offset)
    }

    pub(super) fn return_address_slot(&mut self) -> Result<Value> {
        match self.target.frame.layout.pushed_by_call {
            0 => unsupported("`llvm.addressofreturnaddress` where a call leaves that address in a register"),
            pushed => Ok(self.above_frame(-i64::from(pushed))),
        }
    }

    /// The register called `name`, which the allocator must not be using.
    pub(super) fn unallocated_register(&self, name: &str) -> Result<Reg> {
        let registers = &self.target.registers;
        let is_free = |&reg: &Reg| {
            reg == self.target.frame.layout.stack_pointer
                || self.target.frame.reserved(self.features).any(|reserved| registers.overlap(reg, reserved))
                || !registers.classes.iter().flat_map(|class| &class.order).any(|&other| registers.overlap(reg, other))
        };
        let register = registers.named(name).map(|reg| registers.widest(reg)).filter(is_free);
        register.ok_or_else(|| Diagnostic::error(format!("the target has no reserved register called `{name}`")))
    }

    /// Whether a call, or its direct callee, says that the callee restores no register.
    pub(super) fn preserves_nothing(&self, call: &Call<'_>, callee: Operand) -> bool {
        let declared = callee.global().and_then(|id| self.unit.module.globals[id].function());
        let mut strings = std::iter::once(&call.strings).chain(declared.map(|it| &it.attributes.strings));
        strings.any(|strings| strings.bytes("no_callee_saved_registers").is_some())
    }

    /// Whether a register that calls may change is reserved. A tail call's jump may need that one.
    pub(super) fn reserves_a_temporary(&self) -> bool {
        let calling = &self.target.calling;
        let registers = &self.target.registers;
        let saved = calling.default_convention().map_or(&[][..], |id| &calling.conventions[id].callee_saved);
        let is_temporary = |reg| !saved.contains(&reg) && registers.classes.iter().any(|it| it.order.contains(&reg));
        self.target.frame.reserved(self.features).any(is_temporary)
    }
}
