//! Brings together two accesses that could be one, before registers are allocated.
//!
//! Otherwise their values would often get the same register, one after the other, and `late/accesses` could not pair
//! them. A load moves up to its partner and a store moves down, so every value is still defined before it is used.
//! It passes the accesses that are sure to be elsewhere: by their offsets from the same base, or by their owners.

use target::accesses::OffsetAccess;
use target::{InstFlags, Opcode, Target};

use crate::mir::{Function, Inst, InstKind, Operand};

/// How many instructions an access may pass.
const WINDOW: usize = 24;

/// What a load or a store reaches.
#[derive(Clone, Copy)]
struct Span<'t> {
    access: &'t OffsetAccess,
    base: Operand,
    offset: i64,
}

impl Span<'_> {
    fn is_apart_from(self, other: Self) -> bool {
        self.base == other.base
            && (self.offset + i64::from(self.access.bytes) <= other.offset
                || other.offset + i64::from(other.access.bytes) <= self.offset)
    }
}

struct Clusters<'a> {
    target: &'a Target,
    operands: &'a [Operand],
}

pub fn run(target: &Target, function: &mut Function) {
    if !target.frame.accesses.has_pairs {
        return;
    }
    let clusters = Clusters { target, operands: &function.operands };
    for block in function.blocks.iter() {
        let insts = block.insts.of_mut(&mut function.insts);
        clusters.raise_loads(insts);
        clusters.lower_stores(insts);
    }
}

impl<'a> Clusters<'a> {
    fn raise_loads(&self, insts: &mut [Inst]) {
        let mut first = 0;
        while first + 1 < insts.len() {
            if let Some(second) = self.partner(insts, first, InstFlags::MAY_LOAD, first + 1..insts.len()) {
                first += 1;
                insts[first..=second].rotate_right(1);
            }
            first += 1;
        }
    }

    fn lower_stores(&self, insts: &mut [Inst]) {
        let mut end = insts.len();
        while end > 1 {
            end -= 1;
            if let Some(first) = self.partner(insts, end, InstFlags::MAY_STORE, (0..end).rev()) {
                insts[first..end].rotate_left(1);
                end -= 1;
            }
        }
    }

    #[inline]
    fn span(&self, inst: &Inst) -> Option<Span<'a>> {
        let access = self.target.frame.accesses.of(inst.opcode).filter(|_| !inst.is_volatile)?;
        let &[base, Operand::Imm(offset)] = &inst.operands.of(self.operands)[access.registers.into()..] else {
            return None;
        };
        Some(Span { access, base, offset })
    }

    /// The first of `others` that could be paired with the access at `own`, if it can pass those before it.
    #[inline]
    fn partner(
        &self,
        insts: &[Inst],
        own: usize,
        kind: InstFlags,
        others: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let is = |inst: &Inst, flags| inst.kind == InstKind::Target && self.target.instructions.is(inst.opcode, flags);
        let is_free = |at: usize| !insts[at].is_glued && insts.get(at + 1).is_none_or(|next| !next.is_glued);
        let span = self.span(&insts[own]).filter(|it| it.access.paired != Opcode::NONE && is(&insts[own], kind))?;
        let rivals = if kind == InstFlags::MAY_LOAD { InstFlags::MAY_STORE } else { kind | InstFlags::MAY_LOAD };
        let mut passed = smallvec::SmallVec::<[Span<'_>; 4]>::new();
        for at in others.take(WINDOW) {
            let inst = &insts[at];
            match self.span(inst) {
                Some(other) if self.would_pair(span, other) => {
                    let is_clear = inst.owner == insts[own].owner && passed.iter().all(|it| it.is_apart_from(other));
                    return (is_clear && is_free(own) && is_free(at)).then_some(at);
                }
                _ if inst.owner.is_apart_from(insts[own].owner) => {}
                Some(other) if is(inst, rivals) => passed.push(other),
                _ if !matches!(inst.kind, InstKind::Target | InstKind::Copy | InstKind::Undef) => return None,
                // A copy may move the stack pointer.
                _ if matches!(inst.operands.of(self.operands), [Operand::Reg(_), ..] if inst.kind == InstKind::Copy) => {
                    return None;
                }
                _ if inst.is_volatile || is(inst, rivals | InstFlags::CALL | InstFlags::SIDE_EFFECTS) => return None,
                _ => {}
            }
        }
        None
    }

    fn would_pair(&self, one: Span<'_>, other: Span<'_>) -> bool {
        std::ptr::eq(one.access, other.access)
            && one.base == other.base
            && one.offset.abs_diff(other.offset) == one.access.bytes.into()
            && self.target.operand(one.access.paired, 3).fits(one.offset.min(other.offset))
    }
}
