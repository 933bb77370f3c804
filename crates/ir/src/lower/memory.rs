//! Loads and stores that have a mask or a vector of addresses.

use super::Rewriter;
use super::text::{self, Statement};
use crate::{Inst, Memory, Type};

/// One access, with its operands as text that starts with their types.
struct Access {
    ty: Type,
    pointer: Type,
    /// What a store writes.
    value: Option<String>,
    address: String,
    align: u64,
}

impl Rewriter<'_, '_, '_> {
    pub(super) fn access(
        &mut self,
        inst: Inst,
        memory: Memory,
        statement: &mut Statement,
        mask: Option<String>,
        has_lanes: bool,
    ) -> String {
        let operands = self.body.operands(inst);
        let value = (operands.len() == 2).then(|| statement.parts[0].clone());
        let ty = if value.is_some() { operands[0].ty } else { self.body.instructions[inst].ty };
        let (pointer, address) = (operands[operands.len() - 1].ty, statement.parts[1].clone());
        let access = Access { ty, pointer, value, address, align: 1 << memory.align_log2 };
        let flags = Type::I1.with_lanes(ty.lanes());
        let lanes = match mask {
            Some(mask) if has_lanes => mask,
            Some(mask) if !pointer.is_vector() => {
                let slot = self.slot(ty, &access);
                statement.parts[1] = self.typed(pointer, &format!("select {mask}, {}, {slot}", access.address));
                return statement.join();
            }
            Some(mask) => {
                let [on, off] = ["true", "false"].map(|truth| text::constant(self.scope, flags, truth));
                self.typed(flags, &format!("select {mask}, {on}, {off}"))
            }
            None => text::constant(self.scope, flags, "true"),
        };
        if memory.volatile { self.lane_by_lane(&access, &lanes) } else { self.masked_intrinsic(&access, &lanes) }
    }

    /// Where an access of type `ty` goes when it is switched off.
    fn slot(&mut self, ty: Type, access: &Access) -> String {
        let before = std::mem::take(&mut self.lines);
        let (pointer, align) = (access.pointer.element(), access.align.max(self.scope.align(ty)));
        let mut slot = self.typed(Type::PTR, &format!("alloca {}, align {align}", self.scope.spell(ty)));
        if pointer != Type::PTR {
            slot = self.typed(pointer, &format!("addrspacecast {slot} to {}", self.scope.spell(pointer)));
        }
        self.slots += &std::mem::replace(&mut self.lines, before);
        slot
    }

    /// The form with the alignment as an argument, which LLVM 22 still reads.
    fn masked_intrinsic(&mut self, access: &Access, mask: &str) -> String {
        let Access { ty, pointer, address, align, .. } = access;
        let [data, addresses, flags] = [*ty, *pointer, Type::I1.with_lanes(ty.lanes())].map(|ty| self.scope.spell(ty));
        let (kind, result, parameters, arguments) = match &access.value {
            None => (
                "gather",
                &*data,
                format!("{addresses}, i32, {flags}, {data}"),
                format!("{address}, i32 {align}, {mask}, {data} undef"),
            ),
            Some(value) => {
                let kind = if pointer.is_vector() { "scatter" } else { "store" };
                (
                    kind,
                    "void",
                    format!("{data}, {addresses}, i32, {flags}"),
                    format!("{value}, {address}, i32 {align}, {mask}"),
                )
            }
        };
        let standard = format!("@llvm.masked.{kind}.{}.{}", text::mangled(*ty), text::mangled(*pointer));
        // The module may use that name in another form. LLVM takes any suffix.
        let is_taken = !self.lowering.declarations.contains_key(&standard) && self.lowering.mentions(&standard);
        let name = if is_taken { format!("{standard}.lowered") } else { standard };
        let call = format!("call {result} {name}({arguments})");
        self.lowering
            .declarations
            .entry(name)
            .or_insert_with_key(|name| format!("declare {result} {name}({parameters})"));
        call
    }

    /// A volatile access for each lane, in order. Returns the last instruction.
    fn lane_by_lane(&mut self, access: &Access, mask: &str) -> String {
        let (element, pointer) = (access.ty.element(), access.pointer.element());
        let (slot, size) = (self.slot(element, access), self.scope.layout.store_size(element));
        let (mut vector, mut last) = (format!("{} undef", self.scope.spell(access.ty)), String::new());
        for lane in 0..u64::from(access.ty.lanes()) {
            match (lane, &access.value) {
                (0, _) => {}
                (_, Some(_)) => self.lines += &format!("{last}\n  "),
                (_, None) => vector = self.typed(access.ty, &last),
            }
            let (own, align) = if access.pointer.is_vector() {
                (format!("extractelement {}, i32 {lane}", access.address), access.align)
            } else {
                (
                    format!("getelementptr i8, {}, i32 {}", access.address, lane * size),
                    1 << (access.align | (lane * size)).trailing_zeros(),
                )
            };
            let (own, is_on) = (self.typed(pointer, &own), self.define(&format!("extractelement {mask}, i32 {lane}")));
            let address = self.typed(pointer, &format!("select i1 {is_on}, {own}, {slot}"));
            last = match &access.value {
                Some(value) => {
                    let scalar = self.typed(element, &format!("extractelement {value}, i32 {lane}"));
                    format!("store volatile {scalar}, {address}, align {align}")
                }
                None => {
                    let scalar = self.typed(
                        element,
                        &format!("load volatile {}, {address}, align {align}", self.scope.spell(element)),
                    );
                    format!("insertelement {vector}, {scalar}, i32 {lane}")
                }
            };
        }
        last
    }
}
