//! Random statements under a mask.

use ops::Vt;

use super::SCRATCH_BYTES;
use super::writer::{Ty, Value, Writer};

impl Writer<'_> {
    /// A gather, a scatter, a division or a reduction under a mask.
    pub fn masked(&mut self, vt: Vt, compared: Vt) -> Value {
        let mask = if self.random.one_in(3) { self.tail_mask(compared) } else { self.condition(compared) };
        let (value, fill) = (self.variable(vt), self.operand(vt));
        let result = match self.random.below(8) {
            0 if vt.is_int() => {
                let masked = self.define(vt, format_args!("applymask {value}, {mask}"));
                let reduced = if self.random.one_in(2) { masked } else { mask };
                return self.reduction(&reduced);
            }
            1 if vt.is_int() => self.masked_division(&value, &mask),
            0..4 => return self.scatter(&value, &mask),
            _ => {
                let pointers = self.pointers(vt, &mask);
                self.define(vt, format_args!("load {}, {pointers}", Ty(vt)))
            }
        };
        self.define(vt, format_args!("unmask {result}, {fill}"))
    }

    /// One number beside the number of each lane, as at the end of an array. It often leaves all lanes on, or none.
    fn tail_mask(&mut self, vt: Vt) -> Value {
        let (any, mut numbers) = (self.input(vt.element()), (0..).map(|lane| ops::sign_extend(lane, vt.bits())));
        let limit = Self::number(vt.element(), 2 * i64::from(vt.lanes().next_power_of_two()) - 1);
        let left = self.binary("and", &any, &limit);
        let (left, lanes) = (self.splat(&left, vt), Self::lanes(vt, || numbers.next().unwrap_or(0).to_string()));
        self.compare(&left, &lanes)
    }

    fn masked_division(&mut self, value: &Value, mask: &Value) -> Value {
        let vt = value.vt;
        let (masked, divisor) = (self.define(vt, format_args!("applymask {value}, {mask}")), self.divisor(vt));
        let dangerous = self.define(vt, format_args!("select {mask}, {divisor}, {}", Self::number(vt, 0)));
        let op = self.random.pick(&["sdiv", "udiv", "srem", "urem"]);
        self.binary(op, &masked, &dangerous)
    }

    /// Returns some of what is in memory afterwards.
    fn scatter(&mut self, value: &Value, mask: &Value) -> Value {
        let vt = value.vt;
        let has_room = u64::from(vt.bytes()) <= SCRATCH_BYTES;
        let pointers = self.pointers(vt, mask);
        let load = |this: &mut Self| this.define(vt, format_args!("load {}, ptr @scratch, align 1", Ty(vt)));
        // The values may come from the very place that they go to.
        let value = if has_room && vt.is_int() && self.random.one_in(2) { load(self) } else { value.clone() };
        self.line(format_args!("store {value}, {pointers}"));
        if has_room && self.random.one_in(2) {
            return load(self);
        }
        let pointers = self.pointers(vt, &Self::number(mask.vt, 1));
        self.define(vt, format_args!("load {}, {pointers}", Ty(vt)))
    }

    /// Addresses of elements in the scratch memory, under `mask`, with their type.
    fn pointers(&mut self, vt: Vt, mask: &Value) -> String {
        let (shape, stride) = (vt.with_bits(self.random.pick(&[8, 16, 32, 32, 64])), self.random.below(10));
        let room = (SCRATCH_BYTES / u64::from(vt.element().bytes())).min(64);
        let mut regular = (0..).map(|lane| lane * stride % room);
        let mut indices = Self::lanes(shape, || regular.next().unwrap_or(0).to_string());
        if stride >= 4 {
            let any = self.input(shape);
            indices = self.binary("and", &any, &Self::number(shape, room as i64 - 1));
        }
        if stride >= 6 && u64::from(shape.bytes()) <= SCRATCH_BYTES {
            indices = self.reloaded(&indices, mask);
        }
        let all = self.pointers_at(vt, &indices);
        let some = self.define(Vt::NONE, format_args!("applymask {all}, {mask}"));
        format!("<{} x ptr> {}", vt.lanes(), some.name)
    }

    fn pointers_at(&mut self, vt: Vt, indices: &Value) -> String {
        let all = self.define(Vt::NONE, format_args!("getelementptr {}, ptr @scratch, {indices}", Ty(vt.element())));
        format!("<{} x ptr> {}", vt.lanes(), all.name)
    }

    /// Indices that have been through memory, perhaps under `mask`. That memory may have changed since.
    fn reloaded(&mut self, indices: &Value, mask: &Value) -> Value {
        let vt = indices.vt;
        self.line(format_args!("store {indices}, ptr @scratch, align 1"));
        let mut address = "ptr @scratch".to_owned();
        if self.random.one_in(2) {
            let mut numbers = 0..;
            let lanes = Self::lanes(vt.with_bits(32), || numbers.next().unwrap_or(0).to_string());
            let all = self.pointers_at(vt, &lanes);
            let some = self.define(Vt::NONE, format_args!("applymask {all}, {mask}"));
            address = format!("<{} x ptr> {}", vt.lanes(), some.name);
        }
        let loaded = self.define(vt, format_args!("load {}, {address}, align 1", Ty(vt)));
        if self.random.one_in(4) {
            self.line(format_args!("store i8 1, ptr @scratch"));
        }
        if self.random.one_in(3) { self.cast("zext", &loaded, vt.with_bits(64)) } else { loaded }
    }
}
