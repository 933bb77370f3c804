//! The kinds of statement that random functions are made of. None has undefined behaviour.

use ops::Vt;

use super::writer::{Ty, Value, Writer};

/// The types that one function draws from, so that its values meet.
pub struct Theme {
    pub integers: Vec<Vt>,
    pub floats: Vec<Vt>,
    /// 0 is a scalar.
    pub lanes: Vec<u32>,
    /// Whether the C library's mathematics is there.
    pub has_libm: bool,
}

const INTEGER_CODES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_CODES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "ule", "ugt", "uge"];

impl Writer<'_> {
    /// Writes one statement, and returns the value that it makes.
    pub fn statement(&mut self, theme: &Theme, depth: u32) -> Value {
        let lanes = self.random.pick(&theme.lanes);
        let integer = self.random.pick(&theme.integers).with_lanes(lanes);
        let float = self.random.pick(&theme.floats).with_lanes(lanes);
        let any = if self.random.one_in(4) { float } else { integer };
        let other = self.random.pick(&theme.integers).with_lanes(lanes);
        match self.random.below(if depth == 0 { 24 } else { 20 }) {
            0..=3 => self.arithmetic(integer),
            4 => self.shift(integer),
            5 => self.division(integer),
            6 | 7 => self.integer_intrinsic(integer),
            8 => self.comparison(any),
            9 | 10 => self.selection(any, if lanes % 3 == 2 { other.element() } else { other }),
            11 => self.resize(integer, other),
            12 if integer.bits() <= 64 => self.widened_arithmetic(integer),
            13 => self.reinterpretation(any),
            14 if float.is_float() && self.random.one_in(5) => self.multiply_add(float),
            14 if float.is_float() => self.float_arithmetic(float, theme.has_libm),
            15 if float.is_float() => self.conversion(float, integer, theme.floats[0].with_lanes(lanes)),
            16 | 17 if lanes > 0 => self.lane_operation(any, theme),
            18 | 23 if lanes > 0 && any.bits().is_power_of_two() && any.bits() >= 8 => self.masked(any, other),
            19 => self.through_memory(any),
            20 => self.diamond(any, theme),
            21 => self.counted_loop(any, theme),
            22 => self.call(any, theme),
            _ => self.arithmetic(integer),
        }
    }

    fn arithmetic(&mut self, vt: Vt) -> Value {
        let op = self.random.pick(&["add", "sub", "mul", "and", "or", "xor"]);
        let mut operands = [self.variable(vt), self.operand(vt)];
        operands.rotate_left(usize::from(self.random.one_in(5)));
        self.binary(op, &operands[0], &operands[1])
    }

    /// Arithmetic as C does it on narrow types: in wider ones, and cut down again.
    fn widened_arithmetic(&mut self, vt: Vt) -> Value {
        let wide = vt.with_bits(vt.bits() * self.random.pick(&[2, 2, 4]));
        let [left, right] = [(); 2].map(|()| {
            let (op, narrow) = (self.random.pick(&["zext", "zext", "sext"]), self.operand(vt));
            self.cast(op, &narrow, wide)
        });
        let op = self.random.pick(&["mul", "mul", "add", "and", "sub"]);
        let mut result = self.binary(op, &left, &right);
        let usual = if op == "mul" { vt.bits().into() } else { 1 };
        let amount = if self.random.one_in(3) { self.random.below(wide.bits().into()) as i64 } else { usual };
        if op == "add" {
            result = self.binary("add", &result, &Self::number(wide, 1));
        } else if op == "sub" {
            let call = self.intrinsic(Ty(wide), &format!("abs.{wide}"), &[result, Self::number(Vt::I1, 0)]);
            result = self.define(wide, call);
        }
        let shift = self.random.pick(&["lshr", "ashr"]);
        result = self.binary(shift, &result, &Self::number(wide, amount));
        for name in ["smax", "smin", "umin"] {
            if self.random.one_in(5) {
                let bound = Self::number(wide, self.notable(vt.bits() + 1));
                let call = self.intrinsic(Ty(wide), &format!("{name}.{wide}"), &[result, bound]);
                result = self.define(wide, call);
            }
        }
        self.cast("trunc", &result, vt)
    }

    fn amount(&mut self, vt: Vt) -> Value {
        let bits = u64::from(vt.bits());
        match self.random.below(4) {
            0 => Self::lanes(vt, || self.random.below(bits).to_string()),
            1 => Self::number(vt, self.random.below(bits) as i64),
            kind => {
                let shape = if kind == 2 { vt.element() } else { vt };
                let any = self.input(shape);
                let amount = self.binary("and", &any, &Self::number(shape, (1 << bits.ilog2()) - 1));
                if shape == vt { amount } else { self.splat(&amount, vt) }
            }
        }
    }

    pub fn splat(&mut self, scalar: &Value, vt: Vt) -> Value {
        let first = self.define(vt, format_args!("insertelement {} poison, {scalar}, i32 0", Ty(vt)));
        self.define(
            vt,
            format_args!("shufflevector {first}, {} poison, {} zeroinitializer", Ty(vt), Ty(vt.with_bits(32))),
        )
    }

    fn shift(&mut self, vt: Vt) -> Value {
        let (op, input, amount) = (self.random.pick(&["shl", "lshr", "ashr"]), self.operand(vt), self.amount(vt));
        self.binary(op, &input, &amount)
    }

    /// Neither 0 nor -1.
    pub fn divisor(&mut self, vt: Vt) -> Value {
        if self.random.one_in(2) {
            let number = self.notable(vt.bits());
            return Self::number(vt, if matches!(number, -1 | 0) { 1 } else { number });
        }
        let (any, amount) = (self.input(vt), self.amount(vt));
        let small = self.binary("ashr", &any, &amount);
        let odd = self.binary("or", &small, &Self::number(vt, 1));
        self.binary("and", &odd, &Self::number(vt, !2))
    }

    fn division(&mut self, vt: Vt) -> Value {
        if vt.bits() < 2 {
            return self.arithmetic(vt);
        }
        let (op, left, right) =
            (self.random.pick(&["udiv", "sdiv", "urem", "srem"]), self.variable(vt), self.divisor(vt));
        self.binary(op, &left, &right)
    }

    fn integer_intrinsic(&mut self, vt: Vt) -> Value {
        let (first, second, flag) =
            (self.variable(vt), self.operand(vt), Self::number(Vt::I1, self.random.below(2) as i64));
        let (names, arguments): (&[&str], _) = match self.random.below(8) {
            0 if vt.bits().is_multiple_of(16) => (&["bswap"], vec![first]),
            0 | 1 => (&["ctpop", "bitreverse"], vec![first]),
            2 => (&["ctlz", "cttz", "abs"], vec![first, flag]),
            3 => (
                &["fshl", "fshr"],
                vec![first.clone(), if self.random.one_in(2) { first } else { second }, self.operand(vt)],
            ),
            4 => (&["sshl.sat", "ushl.sat"], vec![first, self.amount(vt)]),
            5 => return self.overflow([first, second]),
            _ => {
                (&["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"], vec![first, second])
            }
        };
        let name = self.random.pick(names);
        let call = self.intrinsic(Ty(vt), &format!("{name}.{vt}"), &arguments);
        self.define(vt, call)
    }

    fn overflow(&mut self, operands: [Value; 2]) -> Value {
        let (vt, name) = (operands[0].vt, self.random.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]));
        let pair = format!("{{ {}, {} }}", Ty(vt), Ty(vt.with_bits(1)));
        let call = self.intrinsic(&pair, &format!("{name}.with.overflow.{vt}"), &operands);
        let (both, member) = (self.define(Vt::NONE, call), u32::from(!self.random.one_in(4)));
        self.define(
            if member == 0 { vt } else { vt.with_bits(1) },
            format_args!("extractvalue {pair} {}, {member}", both.name),
        )
    }

    pub fn compare(&mut self, left: &Value, right: &Value) -> Value {
        let (op, code) = if left.vt.is_float() {
            ("fcmp", self.random.pick(&FLOAT_CODES))
        } else {
            ("icmp", self.random.pick(&INTEGER_CODES))
        };
        self.define(left.vt.with_bits(1), format_args!("{op} {code} {left}, {}", right.name))
    }

    fn comparison(&mut self, vt: Vt) -> Value {
        let (left, right) = (self.variable(vt), self.operand(vt));
        self.compare(&left, &right)
    }

    /// A truth value that is never undefined.
    pub fn condition(&mut self, vt: Vt) -> Value {
        let (left, right) = (self.input(vt), if self.random.one_in(2) { self.constant(vt) } else { self.input(vt) });
        let first = self.compare(&left, &right);
        if !self.random.one_in(3) {
            return first;
        }
        let (op, second) = (self.random.pick(&["and", "or", "xor"]), self.condition(vt));
        self.binary(op, &first, &second)
    }

    fn selection(&mut self, vt: Vt, compared: Vt) -> Value {
        let (chosen, otherwise) = (self.operand(vt), self.operand(vt));
        let condition = match self.random.below(3) {
            0 => self.compare(&chosen, &otherwise),
            1 => self.comparison(compared),
            _ => self.variable(compared.with_bits(1)),
        };
        self.define(vt, format_args!("select {condition}, {chosen}, {otherwise}"))
    }

    fn resize(&mut self, from: Vt, to: Vt) -> Value {
        let from = if self.random.one_in(5) { from.with_bits(1) } else { from };
        let op = if to.bits() < from.bits() { "trunc" } else { self.random.pick(&["zext", "sext"]) };
        let input = self.variable(from);
        self.cast(op, &input, to)
    }

    fn reinterpretation(&mut self, vt: Vt) -> Value {
        let (total, is_backward) = (vt.total_bits(), self.random.one_in(2));
        let bits = self.random.pick(&[1, 8, 16, 32, 64, total]);
        let other = if total.is_multiple_of(bits) && total / bits <= 32 && bits != total {
            Vt::int(bits).with_lanes(total / bits)
        } else {
            Vt::int(total)
        };
        let (from, to) = if total > 512 {
            (vt, vt.as_int())
        } else if is_backward {
            (other, vt)
        } else {
            (vt, other)
        };
        let input = self.variable(from);
        self.cast("bitcast", &input, to)
    }

    fn float_arithmetic(&mut self, vt: Vt, has_libm: bool) -> Value {
        let (first, second) = (self.variable(vt), self.operand(vt));
        let (names, arguments): (&[&str], _) = match self.random.below(if has_libm && vt.bits() <= 64 { 9 } else { 6 })
        {
            0 => return self.define(vt, format_args!("fneg {first}")),
            1 => (&["fabs"], vec![first]),
            2 => (&["copysign", "minimum", "maximum"], vec![first, second]),
            6 => (&["floor", "ceil", "trunc", "rint", "round"], vec![first]),
            7 => (&["minnum", "maxnum"], vec![first, second]),
            8 => {
                let terms = [first, second, self.operand(vt)];
                let signed = |term: Value| {
                    if self.random.one_in(3) { self.define(vt, format_args!("fneg {term}")) } else { term }
                };
                (&["fma"], terms.map(signed).into())
            }
            _ => {
                let op = self.random.pick(&["fadd", "fsub", "fmul", "fdiv"]);
                return self.binary(op, &first, &second);
            }
        };
        let name = self.random.pick(names);
        let call = self.intrinsic(Ty(vt), &format!("{name}.{vt}"), &arguments);
        self.define(vt, call)
    }

    /// Of small whole numbers, so that it does not matter whether it is fused.
    fn multiply_add(&mut self, vt: Vt) -> Value {
        let small = |this: &mut Self| {
            let byte = this.input(vt.with_element(Vt::I8));
            let number = this.cast("sitofp", &byte, vt);
            if this.random.one_in(3) { this.define(vt, format_args!("fneg {number}")) } else { number }
        };
        let terms = [(); 3].map(|()| {
            let [first, second] = [small(self), small(self)];
            if self.random.one_in(3) { self.binary("fmul", &first, &second) } else { first }
        });
        let call = self.intrinsic(Ty(vt), &format!("fmuladd.{vt}"), &terms);
        self.define(vt, call)
    }

    fn conversion(&mut self, float: Vt, integer: Vt, other: Vt) -> Value {
        let integer = if integer.bits() > 64 { integer.with_bits(64) } else { integer };
        let kind = self.random.below(7);
        let input = self.variable(if kind < 2 { integer } else { float });
        match kind {
            0 | 1 => self.cast(["sitofp", "uitofp"][kind as usize], &input, float),
            2 | 3 => self.cast(["fptosi", "fptoui"][kind as usize - 2], &input, integer),
            4 | 5 => {
                let name = format!("{}.sat.{integer}.{float}", ["fptosi", "fptoui"][kind as usize - 4]);
                let call = self.intrinsic(Ty(integer), &name, &[input]);
                self.define(integer, call)
            }
            _ => self.cast(if other.bits() < float.bits() { "fptrunc" } else { "fpext" }, &input, other),
        }
    }

    fn lane_operation(&mut self, vt: Vt, theme: &Theme) -> Value {
        let (vector, count) = (self.variable(vt), u64::from(vt.lanes()));
        let lane = if self.random.one_in(3) {
            let any = self.input(Vt::I16);
            self.binary("and", &any, &Self::number(Vt::I16, (1 << count.ilog2()) - 1))
        } else {
            Self::number(Vt::I32, self.random.below(count) as i64)
        };
        match self.random.below(7) {
            0 => self.define(vt.element(), format_args!("extractelement {vector}, {lane}")),
            1 => {
                let scalar = self.operand(vt.element());
                self.define(vt, format_args!("insertelement {vector}, {scalar}, {lane}"))
            }
            2 if vt.is_int() => self.reduction(&vector),
            3 if count <= 8 => (0..count).fold(vector, |vector, lane| {
                let scalar = self.operand(vt.element());
                self.define(vt, format_args!("insertelement {vector}, {scalar}, i32 {lane}"))
            }),
            _ => {
                let (other, lanes) = (self.operand(vt), self.random.pick(&theme.lanes).max(1));
                let (start, step, limit) =
                    (self.random.below(count), self.random.below(5), count << self.random.below(2));
                let mut regular = (0..).map(|position| (start + position * step) % limit);
                let mask = Self::lanes(Vt::I32.with_lanes(lanes), || {
                    if step < 3 { regular.next().unwrap_or(0) } else { self.random.below(limit) }.to_string()
                });
                self.define(vt.with_lanes(lanes), format_args!("shufflevector {vector}, {other}, {mask}"))
            }
        }
    }

    pub fn reduction(&mut self, vector: &Value) -> Value {
        let (vt, name) =
            (vector.vt, self.random.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]));
        let call =
            self.intrinsic(Ty(vt.element()), &format!("vector.reduce.{name}.{vt}"), std::slice::from_ref(vector));
        self.define(vt.element(), call)
    }

    fn through_memory(&mut self, vt: Vt) -> Value {
        let (value, align) = (self.operand(vt), self.random.pick(&[1, 2, 8]));
        if u64::from(vt.bytes()) + 64 > super::SCRATCH_BYTES {
            return self.variable(vt);
        }
        let offset = self.random.below(8) * align;
        let address = self.address("scratch", offset);
        let is_whole = vt.total_bits().is_multiple_of(8);
        let stored = if is_whole && vt.is_int() && self.random.one_in(2) {
            let old = self.define(vt, format_args!("load {}, ptr {address}, align {align}", Ty(vt)));
            let op = self.random.pick(&["add", "sub", "and", "or", "xor"]);
            self.binary(op, &old, &value)
        } else {
            value
        };
        self.line(format_args!("store {stored}, ptr {address}, align {align}"));
        let loaded = self.define(vt, format_args!("load {}, ptr {address}, align {align}", Ty(vt)));
        if !is_whole {
            // The rest of its last byte is open, so it must not stay for others to read.
            self.line(format_args!("store {}, ptr {address}, align 1", Self::number(Vt::I8.with_lanes(vt.bytes()), 0)));
        }
        loaded
    }

    /// A few statements whose values are of no use afterwards, but for one of type `vt`.
    fn nested(&mut self, vt: Vt, theme: &Theme, most: u64) -> Value {
        let outer = self.values.len();
        for _ in 0..self.random.below(most + 1) {
            let value = self.statement(theme, 1);
            self.values.push(value);
        }
        let result = self.operand(vt);
        self.values.truncate(outer);
        result
    }

    fn diamond(&mut self, vt: Vt, theme: &Theme) -> Value {
        let (count, compared) =
            (self.random.pick(&[2, 2, 6]), self.random.pick(&[&theme.integers[..], &theme.floats].concat()));
        let (arms, join): (Vec<String>, _) = ((0..count).map(|_| self.name("arm")).collect(), self.name("join"));
        if count == 2 {
            let condition = self.condition(compared);
            self.line(format_args!("br {condition}, label %{}, label %{}", arms[0], arms[1]));
        } else {
            let (any, spread) = (self.input(Vt::I16), self.random.pick(&[1, 37]));
            let tested = self.binary("and", &any, &Self::number(Vt::I16, 7));
            let cases: String =
                (0..).zip(&arms[1..]).map(|(case, arm)| format!(" i16 {}, label %{arm}", case * spread)).collect();
            self.line(format_args!("switch {tested}, label %{} [{cases} ]", arms[0]));
        }
        let arm = |arm: &String| {
            self.enter(arm);
            let value = self.nested(vt, theme, 2);
            self.line(format_args!("br label %{join}"));
            format!("[ {}, %{} ]", value.name, self.block)
        };
        let incoming = arms.iter().map(arm).collect::<Vec<_>>().join(", ");
        self.enter(&join);
        self.define(vt, format_args!("phi {} {incoming}", Ty(vt)))
    }

    fn counted_loop(&mut self, vt: Vt, theme: &Theme) -> Value {
        let ([first, second], before) = ([self.operand(vt), self.operand(vt)], self.block.clone());
        let counted = if vt.is_scalar_int() && vt.bits() >= 8 { vt } else { Vt::I8 };
        let (factor, start, step) = (self.operand(counted), self.random.below(9), self.random.pick(&[1, 1, 4, -3]));
        let [head, done, next, count] = ["loop", "done", "%next", "%count"].map(|stem| self.name(stem));
        self.line(format_args!("br label %{head}"));
        self.enter(&head);
        let counter = self.define(counted, format_args!("phi {counted} [ {start}, %{before} ], [ {count}, %{head} ]"));
        let newer = self.define(vt, format_args!("phi {} [ {}, %{before} ], [ {next}, %{head} ]", Ty(vt), first.name));
        let older =
            self.define(vt, format_args!("phi {} [ {}, %{before} ], [ {}, %{head} ]", Ty(vt), second.name, newer.name));
        self.values.push(newer);
        let most = self.random.pick(&[2, 8]);
        let mut term = self.nested(vt, theme, most);
        self.values.pop();
        // Products of the counter, as an unrolled loop has them.
        for offset in (0..self.random.below(4) as i64).filter(|_| counted == vt) {
            let index = self.binary("add", &counter, &Self::number(vt, offset));
            let product = self.binary("mul", if offset == 0 { &counter } else { &index }, &factor);
            term = self.binary("xor", &term, &product);
        }
        self.line(format_args!("{next} = {} {older}, {}", if vt.is_float() { "fadd" } else { "xor" }, term.name));
        self.line(format_args!("{count} = add {counter}, {step}"));
        let again = self.define(Vt::I1, format_args!("icmp ne {counted} {count}, {}", start as i64 + 3 * step));
        self.line(format_args!("br {again}, label %{head}, label %{done}"));
        self.enter(&done);
        Value { vt, name: next }
    }

    /// A call that returns one of many arguments.
    fn call(&mut self, vt: Vt, theme: &Theme) -> Value {
        let types = [&theme.integers[..], &theme.floats, &[vt]].concat();
        let mut types: Vec<Vt> = (0..self.random.below(11)).map(|_| self.random.pick(&types)).collect();
        let position = self.random.below(types.len() as u64 + 1) as usize;
        types.insert(position, vt);
        let name = format!("pick{position}{}", types.iter().map(|vt| format!(".{vt}")).collect::<String>());
        let parameters =
            (0..).zip(&types).map(|(position, &vt)| format!("{} %p{position}", Ty(vt))).collect::<Vec<_>>().join(", ");
        self.others.insert(format!("define {0} @{name}({parameters}) {{\n  ret {0} %p{position}\n}}", Ty(vt)));
        let arguments = types.iter().map(|&vt| self.operand(vt).to_string()).collect::<Vec<_>>().join(", ");
        self.define(vt, format_args!("call {} @{name}({arguments})", Ty(vt)))
    }
}
