//! What callers need to know of a function: what it may do, what it costs, and whether it may be inlined.

use ir::{Callee, Intrinsic, Opcode, Tail, Traits};

use crate::graph::{Block, ENTRY, Effects, Function, Kind, Value};
use crate::memory::{Place, Root};
use crate::simplify::{fold, taken_edge};

/// What a call costs besides its arguments, in instructions.
pub const CALL: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inlinable {
    Never,
    /// Only if it is `alwaysinline`.
    OnDemand,
    Freely,
}

/// A compact function, with what has been found out about it.
#[derive(Clone)]
pub struct Profile<'m> {
    pub function: Function<'m>,
    pub size: u32,
    pub frame_bytes: u64,
    pub inlinable: Inlinable,
    /// What its code shows, which its attributes may not say.
    pub traits: Traits,
    /// Whether it has calls that may be worth inlining only where it is inlined itself.
    pub has_open_calls: bool,
}

/// Whether its meaning depends on which frame it runs in.
pub fn is_bound_to_frame(intrinsic: Intrinsic) -> bool {
    use Intrinsic::{
        CallFrameAddress, FrameAddress, ReadRegister, ReturnAddress, ReturnAddressSlot, SetJump, VaStart, WriteRegister,
    };
    matches!(
        intrinsic,
        CallFrameAddress
            | FrameAddress
            | ReadRegister
            | ReturnAddress
            | ReturnAddressSlot
            | SetJump
            | VaStart
            | WriteRegister
    )
}

impl Function<'_> {
    pub fn cost(&self, value: Value) -> u32 {
        let node = &self[value];
        match node.kind {
            kind if kind.is_free() => 0,
            Kind::Switch => 1 + node.operands.len,
            _ => match self.call(value).map(|call| &call.callee) {
                Some(Callee::Operand) => CALL + node.operands.len - 1,
                Some(Callee::Asm(asm)) => 1 + asm.template.iter().filter(|&&byte| byte == b'\n').count() as u32,
                Some(Callee::Intrinsic(Intrinsic::Copy { .. } | Intrinsic::Fill { .. }, _)) => CALL,
                _ => 1,
            },
        }
    }

    pub fn size(&self) -> u32 {
        self.listed().map(|value| self.cost(value)).sum()
    }

    fn inlinable(&self, value: Value) -> Inlinable {
        match (self[value].kind, self.call(value)) {
            (Kind::Other(Opcode::IndirectJump), _) => Inlinable::Never,
            (Kind::Other(Opcode::Alloca { .. }), _) => Inlinable::OnDemand,
            (_, None) => Inlinable::Freely,
            (_, Some(call)) if call.traits.has(Traits::RETURNS_TWICE) || self.callee(value) == Some(self.id) => {
                Inlinable::Never
            }
            (_, Some(call)) if call.tail == Tail::Must => Inlinable::Never,
            (_, Some(call)) => match &call.callee {
                Callee::Intrinsic(Intrinsic::VaStart | Intrinsic::SetJump, _) => Inlinable::Never,
                &Callee::Intrinsic(intrinsic, _) if is_bound_to_frame(intrinsic) => Inlinable::OnDemand,
                Callee::Asm(asm) if asm.may_unwind => Inlinable::Never,
                _ if call.traits.has(Traits::NO_DUPLICATE) => Inlinable::OnDemand,
                _ => Inlinable::Freely,
            },
        }
    }

    /// Whether it is a call that may throw, or a `resume`.
    pub fn may_unwind(&self, value: Value) -> bool {
        self[value].kind == Kind::Other(Opcode::Resume)
            || self.call(value).is_some_and(|call| match &call.callee {
                Callee::Operand => !call.traits.has(Traits::NO_UNWIND),
                Callee::Asm(asm) => asm.may_unwind,
                Callee::Intrinsic(..) => false,
            })
    }

    fn evident_traits(&self) -> Traits {
        let is_instrumented =
            self.attributes.strings.keys().any(|key| key.starts_with(b"instrument-") || key == b"fentry-call");
        if self.is(Traits::NAKED | Traits::NO_OPTIMIZE) || self.declaration().prologue.is_some() || is_instrumented {
            return Traits::NONE;
        }
        let (mut effects, mut unwinds, mut returns) = (Effects::empty(), false, false);
        for value in self.listed() {
            let is_own = matches!(self[value].kind, Kind::Lifetime(_))
                || Place::of_access(self, value).is_some_and(|place| matches!(place.root, Root::Slot(_)));
            effects |= if is_own { Effects::empty() } else { self[value].effects };
            unwinds |= self.may_unwind(value);
            returns |= self[value].kind == Kind::Return;
        }
        let has_cycles = self.blocks.entries().any(|(block, data)| data.edges.iter().any(|edge| edge.to <= block));
        let when = |holds, traits| if holds { traits } else { Traits::NONE };
        Traits::of_memory(effects.contains(Effects::READS), effects.contains(Effects::WRITES))
            | when(!unwinds, Traits::NO_UNWIND)
            | when(!returns, Traits::NO_RETURN)
            | when(!has_cycles && !effects.contains(Effects::LEAVES), Traits::WILL_RETURN)
    }
}

/// What a call says of a value of its callee.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Nothing,
    Number(i64),
    /// An address in the caller's frame, which may need no memory once the callee is inlined.
    Slot,
    Function,
}

impl<'m> Profile<'m> {
    pub fn new(function: Function<'m>) -> Self {
        let declaration = function.declaration();
        let is_special = function.is(Traits::NAKED | Traits::RETURNS_TWICE)
            || !declaration.labels.is_empty()
            || declaration.prologue.is_some();
        let of_code = function.listed().map(|value| function.inlinable(value)).min().unwrap_or(Inlinable::Never);
        let is_open = |value| {
            function.call(value).is_some_and(|call| matches!(call.callee, Callee::Operand))
                && function.callee(value).is_none()
        };
        let has_open_calls = function.listed().any(is_open);
        Self {
            size: function.size(),
            frame_bytes: function
                .slots()
                .map(|slot| function.slot_size(slot).unwrap_or(u64::MAX))
                .fold(0, u64::saturating_add),
            inlinable: if is_special { Inlinable::Never } else { of_code },
            traits: function.evident_traits(),
            has_open_calls,
            function,
        }
    }

    /// Whether the code that is left with these arguments costs at most `limit`.
    pub fn fits(&self, arguments: impl Iterator<Item = Given> + Clone, limit: u32) -> bool {
        /// Arguments are not expected to remove more than this share.
        const MOST_SHRINKAGE: u32 = 8;
        if self.size <= limit
            || self.size > MOST_SHRINKAGE * limit
            || arguments.clone().all(|given| given == Given::Nothing)
        {
            return self.size <= limit;
        }
        let function = &self.function;
        let mut known: base::IdxVec<Value, Given> = vec![Given::Nothing; function.nodes.len()].into();
        function.blocks[ENTRY]
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, given)| known[parameter] = given);
        let mut is_live: base::IdxVec<Block, bool> = function.blocks.ids().map(|block| block == ENTRY).collect();
        let mut cost = 0;
        for (block, data) in function.blocks.entries() {
            if !is_live[block] {
                continue;
            }
            let mut taken = None;
            for &value in &data.nodes {
                let number =
                    |value| if let Given::Number(number) = known[value] { Some(number) } else { function.int(value) };
                let given = |position| known[function.operand(value, position)];
                let (result, own) = match function[value].kind {
                    Kind::Branch | Kind::Switch if let Some(tested) = number(function.operand(value, 0)) => {
                        taken = taken_edge(function, value, tested);
                        (Given::Nothing, 0)
                    }
                    Kind::Offset(_) if given(0) == Given::Slot => (Given::Slot, 0),
                    Kind::Load { .. } | Kind::Call(_) if matches!(given(0), Given::Slot | Given::Function) => {
                        (Given::Nothing, 0)
                    }
                    Kind::Store { .. } if given(1) == Given::Slot => (Given::Nothing, 0),
                    _ => fold(function, value, number)
                        .map_or((Given::Nothing, function.cost(value)), |it| (Given::Number(it), 0)),
                };
                (known[value], cost) = (result, cost + own);
            }
            if cost > limit {
                return false;
            }
            let edges = taken.map_or(&data.edges[..], |taken| &data.edges[taken..=taken]);
            edges.iter().for_each(|edge| is_live[edge.to] = true);
        }
        true
    }
}
