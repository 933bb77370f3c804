//! The frame as the IR sees it: `alloca`, lifetimes, the stack protector, and the addresses of frames.

use base::{Diagnostic, Result};
use ir::{Compound, Inst, Opcode, Operand, Traits, Type};
use ops::{Access, CondCode, Extension, Flags, Op, Vt};

use super::branches::CERTAIN;
use super::{Builder, unsupported};
use crate::abi;
use crate::dag::{Emit, Jump, Value};
use crate::tables::{Placement, StackObject};

/// Under `ssp`, a shorter array of characters needs no protector.
const SMALLEST_BUFFER: u64 = 8;

impl Builder<'_, '_> {
    pub(super) fn alloca(&mut self, inst: Inst, element: Type, align: u64) -> Result<Value> {
        let address = match self.static_count(inst) {
            Some(count) => {
                let most = ops::low_mask(self.target.pointer_bits.min(47));
                let size = count.checked_mul(self.scope.size(element)).filter(|&size| size <= most);
                let size = size.ok_or_else(|| Diagnostic::error("this object is too large for the stack"))?;
                let object = self.dag.tables.local_object(size.max(1), align);
                self.dag.frame_address(object)
            }
            None => self.dynamic_alloca(self.body.operands(inst)[0], self.scope.size(element), align)?,
        };
        Ok(self.dag.resize(address, self.vt(self.body.instructions[inst].ty), Extension::Zero))
    }

    fn dynamic_alloca(&mut self, count: Operand, size: u64, align: u64) -> Result<Value> {
        let count = self.value(count)?;
        let count = self.dag.resize(count, self.dag.pointer, Extension::Zero);
        let (bytes, top) = (self.dag.with(Op::Mul, count, size as i64), abi::stack_pointer(self.dag, self.target));
        let lowered = self.dag.binary(Op::Sub, top, bytes);
        let align = align.max(self.target.frame.layout.stack_alignment.into());
        let bottom = self.dag.with(Op::And, lowered, -(align as i64));
        if self.function.attributes.string("probe-stack").is_some() {
            self.probe(top, bottom);
        }
        abi::set_stack_pointer(self.dag, self.target, bottom);
        Ok(bottom)
    }

    /// Touches each page from `top` down to `bottom`, so that the stack cannot step over its guard.
    fn probe(&mut self, top: Value, bottom: Value) {
        let ((step, [at]), (done, [])) = (self.dag.block([self.dag.pointer]), self.dag.block([]));
        self.dag.jump(step, &[top]);
        self.dag.enter(step);
        abi::set_stack_pointer(self.dag, self.target, at);
        self.dag.load(self.dag.pointer, at, self.volatile_word());
        let next = self.dag.offset(at, -i64::from(self.target.frame.layout.probe_interval));
        let more = self.dag.compare(CondCode::Uge, next, bottom);
        self.dag.branch(more, Jump::to(step, &[next]), Jump::to(done, &[]));
        self.dag.enter(done);
    }

    pub(super) fn lifetime(&mut self, op: Op, pointer: Value) {
        if self.scratch.survey.trusts_lifetimes && self.dag[pointer].op == Op::FrameIndex {
            self.dag.node(op, Vt::NONE, &[], self.dag[pointer].data, Flags::NONE);
        }
    }

    fn word(&self) -> Access {
        Access::new(self.dag.pointer, self.scope.align(Type::PTR))
    }

    fn volatile_word(&self) -> Access {
        Access { volatile: true, ..self.word() }
    }

    /// The frame pointer of the function `depth` calls up, or with `wants_return` its return address.
    pub(super) fn frame_address(&mut self, depth: i64, wants_return: bool) -> Result<Value> {
        const DEEPEST: i64 = 1024;
        let (layout, word) = (&self.target.frame.layout, i64::from(self.dag.pointer.bytes()));
        if layout.frame_pointer.some().is_none() || !(0..DEEPEST).contains(&depth) {
            return unsupported(
                "the address of this frame: the target needs a `FramePointer`, and the depth must be small",
            );
        }
        self.scratch.needs_frame_pointer = true;
        let link = if layout.frame_pointer_is_at_top { -2 * word } else { 0 };
        let mut frame =
            self.dag.node(Op::ReadRegister, self.dag.pointer, &[], layout.frame_pointer.0.into(), Flags::NONE);
        for offset in std::iter::repeat_n(link, depth as usize).chain(wants_return.then_some(link + word)) {
            let slot = self.dag.offset(frame, offset);
            frame = self.dag.load(self.dag.pointer, slot, self.word());
        }
        Ok(frame)
    }

    /// An address at some distance from the caller's stack pointer.
    pub(super) fn above_frame(&mut self, offset: i64) -> Value {
        let object = self.dag.tables.objects.push(StackObject { size: 0, align: 1, placement: Placement::Incoming(0) });
        let address = self.dag.frame_address(object);
        self.dag.offset(address, offset)
    }

    pub(super) fn return_address_slot(&mut self) -> Result<Value> {
        match self.target.frame.layout.pushed_by_call {
            0 => unsupported("`llvm.addressofreturnaddress` where a call leaves that address in a register"),
            pushed => Ok(self.above_frame(-i64::from(pushed))),
        }
    }

    /// Whether a type holds an array: under `ssp`, only a long one of characters counts.
    fn holds_buffer(&self, ty: Type) -> bool {
        match self.scope.compound(ty) {
            Some(&Compound::Array { element, len }) => element == Type::I8 && len >= SMALLEST_BUFFER,
            Some(Compound::Struct { fields, .. }) => fields.iter().any(|&field| self.holds_buffer(field)),
            _ => false,
        }
    }

    /// Under `sspstrong`, every object counts that is not merely loaded and stored whole.
    fn is_exposed(&self, user: Inst) -> bool {
        let opcode = |inst| self.body.instructions[inst].opcode;
        let operands = self.body.operands(user);
        let escaping = match opcode(user) {
            Opcode::Load(_) => &[],
            Opcode::Store(_) => &operands[..1],
            Opcode::Call(call)
                if matches!(self.body.calls[call].callee, ir::Callee::Intrinsic(ir::Intrinsic::Lifetime(_), _)) =>
            {
                &[]
            }
            _ => operands,
        };
        escaping.iter().filter_map(|operand| operand.local()).any(|inst| matches!(opcode(inst), Opcode::Alloca { .. }))
    }

    fn needs_guard(&self) -> bool {
        let (traits, mut insts) = (self.function.attributes.traits, self.body.instructions.entries());
        let is_strong = traits.has(Traits::PROTECT_STRONG);
        let is_at_risk = |(inst, instruction): (Inst, &ir::Instruction)| match instruction.opcode {
            Opcode::Alloca { element, .. } => self.static_count(inst) != Some(1) || self.holds_buffer(element),
            _ => is_strong && self.is_exposed(inst),
        };
        traits.has(Traits::PROTECT_ALWAYS)
            || (traits.has(Traits::PROTECT | Traits::PROTECT_STRONG) && insts.any(is_at_risk))
    }

    fn secret(&mut self) -> Value {
        let (address_space, address) = match self.target.calling.stack_guard {
            Some((space, address)) => (space, self.dag.index(address)),
            None => {
                let variable = self.dag.tables.external("__stack_chk_guard");
                let variable = self.dag.tables.address(variable);
                (0, self.dag.global_address(variable, 0))
            }
        };
        let address = self.in_space(address, address_space.into());
        self.dag.load(self.dag.pointer, address, Access { address_space, ..self.volatile_word() })
    }

    pub(super) fn set_guard(&mut self) {
        if self.needs_guard() {
            self.dag.tables.guard = self.dag.tables.local_object(self.dag.pointer.bytes().into(), self.word().align());
            let (secret, slot) = (self.secret(), self.dag.frame_address(self.dag.tables.guard));
            self.dag.store(secret, slot, self.volatile_word());
        }
    }

    pub(super) fn check_guard(&mut self) -> Result<()> {
        let Some(guard) = self.dag.tables.guard.some() else { return Ok(()) };
        let (secret, slot) = (self.secret(), self.dag.frame_address(guard));
        let found = self.dag.load(self.dag.pointer, slot, self.volatile_word());
        let (smashed, intact) = (self.dag.add_block(&[]), self.dag.add_block(&[]));
        let differs = self.dag.compare(CondCode::Ne, secret, found);
        self.dag.branch(differs, Jump::to(smashed, &[]).weighing(1), Jump::to(intact, &[]).weighing(CERTAIN));
        self.dag.enter(smashed);
        self.runtime("__stack_chk_fail", &[], Vt::NONE)?;
        self.dag.end(Op::Unreachable, &[], 0, &[]);
        self.dag.enter(intact);
        Ok(())
    }
}
