//! Calls of the intrinsics and library functions whose results can be known.

use ir::{Callee, Intrinsic, Metadata, Traits, Type};

use super::Simplifier;
use crate::graph::{Effects, Kind, Value};
use crate::memory::{Place, read_initializer};

impl Simplifier<'_, '_> {
    pub(super) fn call(&mut self, value: Value) -> Option<Value> {
        let ty = self.function[value].ty;
        let number = match &self.function.call(value)?.callee {
            Callee::Intrinsic(Intrinsic::Unknown(_), name) if name.starts_with("llvm.is.constant") => {
                let kind = self.function[self.function.operand(value, 1)].kind;
                let is_constant = matches!(kind, Kind::Int(_) | Kind::Float(_));
                (is_constant || self.is_final).then_some(is_constant.into())?
            }
            &Callee::Intrinsic(Intrinsic::Unknown(answer), _) => answer.into(),
            Callee::Intrinsic(Intrinsic::ObjectSize, _) => self.object_size(value)?,
            Callee::Intrinsic(Intrinsic::Copy { .. } | Intrinsic::Fill { .. }, _) => return self.short_move(value),
            Callee::Operand => self.string_length(value)?,
            _ => return None,
        };
        Some(self.function.number(ty, number))
    }

    fn object_size(&self, call: Value) -> Option<i64> {
        let room = Place::new(self.function, self.function.operand(call, 1), 0, Metadata::NONE).room(self.function);
        let wants_least = self.function.int(self.function.operand(call, 2))?;
        room.map(|room| room as i64).or(self.is_final.then_some(!wants_least))
    }

    /// A copy or a fill of one word or less is a load and a store, which other loads and stores can see through.
    fn short_move(&mut self, call: Value) -> Option<Value> {
        let function = &*self.function;
        let [to, from, size] = [1, 2, 3].map(|position| function.operand(call, position));
        let size = function.int(size).filter(|_| !function[call].effects.contains(Effects::LEAVES))?;
        if size != 0 {
            let is_word = matches!(size, 1 | 2 | 4 | 8) && 8 * size as u32 <= function.module.layout.pointer_bits();
            let (ty, tag) = (is_word.then(|| Type::int(8 * size as u32))?, Metadata::NONE);
            let passing = function.call(call)?.arguments.of(&function.passing);
            let [to_align, from_align] = [0, 1].map(|position| passing[position].align_log2.unwrap_or(0));
            let moved = match function[from].ty.is_pointer() {
                true => self.make(Kind::Load { align_log2: from_align, tag }, ty, &[from]),
                false => self.function.number(ty, i64::from_ne_bytes([self.function.int(from)? as u8; 8])),
            };
            self.make(Kind::Store { align_log2: to_align, tag }, Type::VOID, &[moved, to]);
        }
        self.function.remove(call);
        None
    }

    /// `strlen` of a constant.
    fn string_length(&mut self, call: Value) -> Option<i64> {
        const LONGEST: i64 = 256;
        let function = &*self.function;
        let (&[_, string], true) = (function.operands(call), function[call].ty.is_scalar_int()) else { return None };
        let Kind::Global(id, offset) = function[string].kind else { return None };
        let callee = &function.module.globals[function.callee(call)?];
        let is_builtin = *callee.name == *b"strlen"
            && !callee.has_body()
            && !function.call(call)?.traits.has(Traits::NO_BUILTIN)
            && !function.attributes.strings.keys().any(|key| key.starts_with(b"no-builtin"));
        let initializer = self.globals.constant(id).filter(|_| is_builtin)?;
        let bytes = (0..LONGEST).map_while(|at| {
            let byte = read_initializer(self.function, initializer, offset.checked_add(at)?, Type::I8)?;
            self.function.int(byte)
        });
        (0..).zip(bytes).find(|&(_, byte)| byte == 0).map(|(length, _)| length)
    }
}
