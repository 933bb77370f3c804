//! Address arithmetic. Its constant goes outermost, where an addressing mode takes it and alias analysis sees it.

use ir::{Definition, Linkage, Traits};
use ops::{CondCode, Op, sign_extend};

use super::Simplifier;
use crate::graph::{Function, Kind, Value};

impl Function<'_> {
    /// Whether it is the address of an object that exists.
    pub fn is_never_null(&self, pointer: Value) -> bool {
        let is_object = match self[pointer].kind {
            Kind::Slot { .. } => true,
            Kind::Offset(0..0x1000) => matches!(self[self.operand(pointer, 0)].kind, Kind::Slot { .. }),
            Kind::Global(id, 0) => {
                let global = &self.module.globals[id];
                global.linkage != Linkage::ExternWeak
                    && matches!(global.definition, Definition::Variable(_) | Definition::Function(_))
                    && global.attachment("absolute_symbol").is_none()
            }
            _ => false,
        };
        is_object && self[pointer].ty.address_space() == 0 && !self.is(Traits::NULL_IS_VALID)
    }
}

impl Simplifier<'_, '_> {
    pub(super) fn offset_by(&mut self, base: Value, bytes: i64) -> Value {
        let ty = self.function[base].ty;
        if bytes == 0 { base } else { self.make(Kind::Offset(sign_extend(bytes, self.function.bits(ty))), ty, &[base]) }
    }

    pub(super) fn offset(&mut self, base: Value, bytes: i64) -> Option<Value> {
        /// A relocation may not reach much farther.
        const REACH: u64 = 1 << 24;
        let ty = self.function[base].ty;
        Some(match self.function[base].kind {
            _ if bytes == 0 => base,
            Kind::Offset(inner) => self.offset_by(self.function.operand(base, 0), inner.wrapping_add(bytes)),
            Kind::Int(address) => self.function.number(ty, address.wrapping_add(bytes)),
            Kind::Global(id, inner) if self.function.module.globals[id].thread_local.is_none() => {
                let sum = inner.checked_add(bytes).filter(|sum| sum.unsigned_abs() < REACH)?;
                self.function.constant(Kind::Global(id, sum), ty)
            }
            _ => return None,
        })
    }

    pub(super) fn index(&mut self, base: Value, index: Value, stride: i64) -> Option<Value> {
        let (ty, node) = (self.function[base].ty, self.function[index]);
        let constant = || self.function.int(self.function.operand(index, 1));
        let (base, index, stride, bytes) = match (self.function[base].kind, node.kind) {
            _ if stride == 0 => return Some(base),
            (_, Kind::Int(number)) => return Some(self.offset_by(base, number.wrapping_mul(stride))),
            (Kind::Offset(bytes), _) => (self.function.operand(base, 0), index, stride, bytes),
            (_, Kind::Apply(Op::Add)) if let Some(number) = constant().filter(|_| node.uses == 1) => {
                (base, self.function.operand(index, 0), stride, number.wrapping_mul(stride))
            }
            _ => return None,
        };
        let indexed = self.make(Kind::Index(stride), ty, &[base, index]);
        Some(self.offset_by(indexed, bytes))
    }

    /// A pointer as another and a number of bytes.
    pub(super) fn split_offset(&mut self, pointer: Value) -> (Value, i64) {
        match self.function[pointer].kind {
            Kind::Offset(bytes) => (self.function.operand(pointer, 0), bytes),
            Kind::Global(id, bytes) => (self.function.constant(Kind::Global(id, 0), self.function[pointer].ty), bytes),
            _ => (pointer, 0),
        }
    }

    pub(super) fn compare_pointers(&mut self, code: CondCode, left: Value, right: Value) -> Option<Value> {
        let [(base, offset), (other_base, other_offset)] = [left, right].map(|pointer| self.split_offset(pointer));
        let are_equal = match self.function[right].kind {
            _ if !code.is_equality() => return None,
            Kind::Int(0) if self.function.is_never_null(left) => false,
            _ if base == other_base => {
                sign_extend(offset.wrapping_sub(other_offset), self.function.bits(self.function[left].ty)) == 0
            }
            _ if self.has_own_address(left) && self.has_own_address(right) => false,
            _ => return None,
        };
        Some(self.function.truth(are_equal == (code == CondCode::Eq)))
    }

    /// Whether it is within a global that no other can share a place with.
    fn has_own_address(&self, pointer: Value) -> bool {
        let Kind::Global(id, offset) = self.function[pointer].kind else { return false };
        let global = &self.function.module.globals[id];
        let size = match global.definition {
            Definition::Variable(variable) => self.function.scope().size(variable.ty),
            Definition::Function(_) => 1,
            _ => 0,
        };
        (offset as u64) < size && !global.unnamed_addr && self.globals.is_exact(id)
    }
}
