//! Objects in a static frame, and the interrupt handlers that save such frames.

use base::{BitSet, Idx, Result};
use ir::{Callee, Inst, Intrinsic, Opcode, Operand};
use ops::{Extension, Op, Vt};

use super::Builder;
use crate::abi;
use crate::dag::{Emit, Value};
use crate::function::{Address, Extent};

/// A static frame takes its room all the time, and objects with separate lifetimes do not share it.
const LARGEST_OBJECT: u64 = 256;
const MOST_BYTES: u64 = 1024;

impl Builder<'_, '_> {
    /// Gives an `alloca` its place in the static frame, if it may have one.
    pub(super) fn static_object(&mut self, inst: Inst, size: u64, align: u64) -> Option<Value> {
        let info = &mut self.dag.info;
        let frame = info.static_frame.as_mut().filter(|_| !self.scratch.leaked.contains(inst.index()))?;
        if size.max(align) > LARGEST_OBJECT || frame.objects.bytes + size > MOST_BYTES {
            return None;
        }
        let start = frame.objects.take(size, align);
        let extent = Extent { start: start as u16, size: size as u16 };
        let address = Address { extent, ..info.addresses[frame.address] };
        let address = info.address(address);
        Some(self.dag.global_address(address, start as i64))
    }

    /// Finds the objects whose addresses other code may get, in a function that a handler may enter while it runs.
    /// The handler puts the frame back as it was, which would undo what it has written through such an address.
    pub(super) fn find_leaked(&mut self) {
        self.scratch.leaked = BitSet::default();
        if self.dag.info.static_frame.is_none_or(|frame| frame.is_private) {
            return;
        }
        let body = self.body;
        let passes_on =
            |inst: Inst| matches!(body.instructions[inst].opcode, Opcode::Address | Opcode::Phi | Opcode::Select);
        let given_away = |inst: Inst| match body.instructions[inst].opcode {
            Opcode::Load(_) | Opcode::Compare(_) => &[][..],
            Opcode::Store(_) => &body.operands(inst)[..1],
            Opcode::Call(call) if only_accesses(&body.calls[call].callee) => &[],
            _ if passes_on(inst) => &[],
            _ => body.operands(inst),
        };
        let local = |operand: &Operand| operand.local();
        let mut pending: Vec<Inst> = body.instructions.ids().flat_map(given_away).filter_map(local).collect();
        while let Some(inst) = pending.pop() {
            if self.scratch.leaked.insert(inst.index()) && passes_on(inst) {
                pending.extend(body.operands(inst).iter().filter_map(local));
            }
        }
    }

    /// At the entry of a handler: copies the frames that handlers share with the rest of the program to the stack.
    pub(super) fn save_static_frames(&mut self) -> Result<()> {
        if !self.dag.info.saves_static_frames {
            return Ok(());
        }
        let [start, end] = [mc::SHARED_FRAMES_START, mc::SHARED_FRAMES_END].map(|name| {
            let address = self.dag.info.external(name);
            let address = self.dag.info.address(address);
            self.dag.global_address(address, 0)
        });
        let size = self.dag.binary(Op::Sub, end, start);
        self.saved_frames = abi::grow_stack(self.dag, self.target, size, 1)[1];
        self.runtime(mc::SAVE_FRAMES, &[(self.saved_frames, Extension::Any)], Vt::NONE).map(drop)
    }

    pub(super) fn restore_static_frames(&mut self) -> Result<()> {
        let Some(saved) = self.saved_frames.some() else { return Ok(()) };
        self.runtime("__restore_frames", &[(saved, Extension::Any)], Vt::NONE).map(drop)
    }
}

fn only_accesses(callee: &Callee<'_>) -> bool {
    matches!(callee, Callee::Intrinsic(Intrinsic::Copy { .. } | Intrinsic::Fill { .. } | Intrinsic::Lifetime(_), _))
}
