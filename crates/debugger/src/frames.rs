//! The frames of a program that has stopped, with those of inlined functions.

use base::Wide;
use gimli::constants as dw;
use sim::Call;
use target::Reg;

use crate::info::{Entry, Place};
use crate::session::Session;

/// What the frames of one call have in common.
#[derive(Clone, Copy)]
pub(crate) struct Activation<'s> {
    pub pc: u64,
    /// The call that it is waiting for, and the one that made it.
    pub waits_for: Option<&'s Call>,
    pub made_by: Option<&'s Call>,
    pub function: Option<Entry>,
}

#[derive(Clone)]
pub(crate) struct Frame<'s> {
    pub activation: Activation<'s>,
    /// From the innermost block out to the function, which may be inlined.
    pub scopes: Vec<Entry>,
    pub place: Option<Place>,
}

impl Frame<'_> {
    pub fn is_inlined(&self) -> bool {
        self.scopes.last().copied() != self.activation.function
    }

    /// `arguments` follow the name.
    pub fn describe(&self, session: &Session<'_>, arguments: &str) -> String {
        let (info, Activation { pc, waits_for, .. }) = (session.info(), self.activation);
        let name = self.scopes.last().and_then(|&function| info.qualified_name(function));
        let name = name.or_else(|| Some(session.symbols.of_code(pc)?.0)).unwrap_or_else(|| "??".into());
        let place = self.place.map(|it| format!(" at {}:{}", info.lines.name(it.file), it.line)).unwrap_or_default();
        let remark = match waits_for {
            _ if self.is_inlined() => " (inlined)",
            Some(call) if call.is_interrupt => " (interrupted)",
            _ => "",
        };
        let digits = session.target.pointer_bits.div_ceil(4) as usize;
        format!("0x{pc:0digits$x} in {name}{arguments}{place}{remark}")
    }
}

impl<'s> Activation<'s> {
    /// Where the lists of locations tell what holds now. A caller is in the middle of its call.
    pub fn moment(self) -> u64 {
        self.waits_for.filter(|call| !call.is_interrupt).map_or(self.pc, |call| call.returns_to.wrapping_sub(1))
    }

    pub fn register(self, session: &Session<'_>, reg: Reg) -> Option<Wide> {
        let (target, layout) = (session.target, &session.target.frame.layout);
        let word = |number| Some(Wide::from_words(target.register_bits(reg), [number]));
        match self.waits_for {
            _ if reg == target.system.program_counter => word(self.pc),
            Some(call) if reg == layout.stack_pointer && !call.is_interrupt => {
                word(call.stack.wrapping_add(target.addressing.data_word.count(layout.pushed_by_call.into())))
            }
            Some(call) => saved_register(session, call, reg),
            None => assemble(session, reg, |cell| Some(session.machine.cell(cell))),
        }
    }
}

/// As it was when a call was made.
pub(crate) fn saved_register(session: &Session<'_>, call: &Call, reg: Reg) -> Option<Wide> {
    let cells = &session.target.layout().cells;
    let cell = |index: usize| Some(Wide::from_words(cells[index].bits, [*call.cells.get(index)?]));
    assemble(session, reg, |index| cell(index).filter(|it| it.bits() <= u64::BITS))
}

fn assemble(session: &Session<'_>, reg: Reg, cell: impl Fn(usize) -> Option<Wide>) -> Option<Wide> {
    let bits = session.target.register_bits(reg);
    session.target.layout().pieces[reg].iter().try_fold(Wide::zero(bits), |whole, piece| {
        let part = cell(piece.cell)?.extract(piece.cell_offset, piece.bits).zero_extended(bits);
        Some(whole.bitwise(&part.shifted_left(piece.offset), |a, b| a | b))
    })
}

impl Session<'_> {
    /// The innermost first.
    pub(crate) fn frames(&self) -> Vec<Frame<'_>> {
        self.frames_from(self.machine.pc())
    }

    pub(crate) fn frames_from(&self, pc: u64) -> Vec<Frame<'_>> {
        self.activations(pc).flat_map(|activation| self.frames_of(activation)).collect()
    }

    /// Those of the innermost call. There is at least one.
    pub(crate) fn innermost_frames(&self) -> Vec<Frame<'_>> {
        self.frames_of(self.activations(self.machine.pc()).next().expect("the program is somewhere"))
    }

    pub(crate) fn innermost_frame(&self) -> Frame<'_> {
        self.innermost_frames().swap_remove(0)
    }

    /// After a jump to where there is no code, the jump and the calls that it left come next.
    fn activations(&self, pc: u64) -> impl Iterator<Item = Activation<'_>> {
        let stray = self.machine.stray_jump().filter(|_| !self.symbols.is_code(pc));
        let calls = self.machine.calls().iter().chain(stray.map_or(&[][..], |it| it.1)).rev();
        let waiting = calls.clone().map(|call| (call.site, Some(call)));
        let places = [(stray.map_or(pc, |it| it.0), None)].into_iter().chain(waiting);
        let lost = stray.map(|_| ((pc, None), None));
        let all = lost.into_iter().chain(places.zip(calls.map(Some).chain([None])));
        all.map(|((pc, waits_for), made_by)| Activation {
            pc,
            waits_for,
            made_by,
            function: self.info().function_at(pc),
        })
    }

    fn frames_of<'s>(&self, activation: Activation<'s>) -> Vec<Frame<'s>> {
        let info = self.info();
        let mut place = info.lines.place_at(activation.pc);
        let scopes = activation.function.map(|function| info.scopes_at(function, activation.pc)).unwrap_or_default();
        let frames = scopes.split_inclusive(|&scope| info.tag(scope) == dw::DW_TAG_inlined_subroutine).map(|scopes| {
            let outer = scopes.last().and_then(|&function| info.call_place(function));
            Frame { activation, scopes: scopes.to_vec(), place: std::mem::replace(&mut place, outer) }
        });
        let frames: Vec<_> = frames.collect();
        if frames.is_empty() { vec![Frame { activation, scopes, place }] } else { frames }
    }
}
