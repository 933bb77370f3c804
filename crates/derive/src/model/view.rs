//! How the number in an immediate operand stands for a constant of a pattern.
//!
//! The low bits of the number are extended, shifted left, and then perhaps negated or the like. The hooks that a view
//! prints go the other way, from the constant to the operand.

use ops::{CondCode, Op, low_mask, sign_extend};
use target::Range;

use super::domain::Domain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    Same,
    Negated,
    Inverted,
    Plus(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// That of the operand.
    pub range: Range,
    /// The width of the constant.
    pub width: u32,
    /// The low bits that count. If they are not all, only numbers that are their extension are used.
    pub bits: u32,
    pub is_signed: bool,
    pub scale: u32,
    pub finish: Finish,
    /// A constant that is left out.
    pub except: Option<i64>,
}

impl View {
    /// The number itself.
    pub fn plain(range: Range, width: u32) -> Self {
        let (bits, is_signed) = (range.bits.into(), range.is_signed);
        Self { range, width, bits, is_signed, scale: 0, finish: Finish::Same, except: None }
    }

    /// The number with either sign.
    pub fn signs(self) -> impl Iterator<Item = Self> + Clone {
        [self].into_iter().chain((self.bits < self.width).then_some(Self { is_signed: !self.is_signed, ..self }))
    }

    /// Those that instruction sets have for additions, logic and addresses, the likeliest first.
    pub fn usual(self) -> impl Iterator<Item = Self> {
        let top = self.width.saturating_sub(self.bits);
        let scales = (0..self.width).filter(move |&it| it <= 4 || it == top || it % 4 == 0 && it < top);
        let finishes = [Finish::Same, Finish::Negated, Finish::Inverted, Finish::Plus(1)];
        let pairs = finishes.into_iter().flat_map(move |finish| scales.clone().map(move |scale| (finish, scale)));
        let pairs = pairs.filter(|&(finish, scale)| finish != Finish::Plus(1) || scale == 0);
        pairs.flat_map(move |(finish, scale)| Self { scale, finish, ..self }.signs())
    }

    /// Only the numbers of so few bits.
    pub fn narrowed(self, bits: u32, is_signed: bool) -> Option<Self> {
        let fits = (self.range.shift.into()..self.bits).contains(&(bits - 1)) && bits < self.bits;
        (fits && (self.range.is_signed || !is_signed)).then_some(Self { bits, is_signed, ..self })
    }

    /// The operand's number, in 64 bits, for some value of a variable.
    pub fn operand<D: Domain>(&self, domain: &D, variable: &D::Value) -> D::Value {
        let aligned = domain.with(Op::And, &domain.resize(variable, 64, true), -1 << self.range.shift);
        domain.extend(&aligned, self.range.bits.into(), 64, self.range.is_signed)
    }

    /// The constant that an operand's number stands for, and whether the view leaves that out.
    pub fn constant<D: Domain>(&self, domain: &D, operand: &D::Value) -> (D::Value, D::Value) {
        let extended = domain.extend(operand, self.bits, 64, self.is_signed);
        let scaled = domain.with(Op::Shl, &domain.resize(&extended, self.width, self.is_signed), self.scale.into());
        let constant = match self.finish {
            Finish::Same => scaled,
            Finish::Negated => domain.int(Op::Sub, &domain.number(self.width, 0), &scaled),
            Finish::Inverted => domain.with(Op::Xor, &scaled, -1),
            Finish::Plus(step) => domain.with(Op::Add, &scaled, step),
        };
        let is_cut = self.is_narrowed().then(|| domain.compare(CondCode::Ne, &extended, operand));
        let is_listed = self.exceptions().map(|number| domain.compare_with(CondCode::Eq, &constant, number));
        let is_out = is_listed.chain(is_cut).fold(domain.number(1, 0), |any, one| domain.int(Op::Or, &any, &one));
        (constant, is_out)
    }

    fn is_narrowed(&self) -> bool {
        self.bits < self.range.bits.into()
    }

    fn exceptions(&self) -> impl Iterator<Item = i64> {
        let of_zero = match self.finish {
            Finish::Same | Finish::Negated => 0,
            Finish::Inverted => -1,
            Finish::Plus(step) => step,
        };
        self.except.into_iter().chain(self.range.is_nonzero.then_some(of_zero))
    }

    /// The low bits that are zero before the finish.
    pub fn zeros(&self) -> u32 {
        u32::from(self.range.shift) + self.scale
    }

    /// The position above the highest bit that the operand decides.
    pub fn top(&self) -> u32 {
        self.width.min(self.bits + self.scale)
    }

    /// Whether it has every constant.
    pub fn is_total(&self) -> bool {
        self.top() == self.width && self.zeros() == 0 && self.exceptions().next().is_none()
    }

    /// Whether the constant is the operand's number times a factor, and which.
    pub fn factor(&self) -> Option<i64> {
        let keeps_sign = self.is_signed == self.range.is_signed || self.is_narrowed() || self.top() == self.width;
        let sign = [(Finish::Same, 1), (Finish::Negated, -1)].into_iter().find(|it| it.0 == self.finish)?.1;
        keeps_sign.then_some(sign << self.scale)
    }

    /// The operand's number for a constant, if the view has that.
    pub fn number_for(&self, constant: i64) -> Option<i64> {
        let before = match self.finish {
            Finish::Same => constant,
            Finish::Negated => constant.wrapping_neg(),
            Finish::Inverted => !constant,
            Finish::Plus(step) => constant.wrapping_sub(step),
        };
        let extend =
            |number, bits| if self.is_signed { sign_extend(number, bits) } else { number & low_mask(bits) as i64 };
        let before = extend(before, self.width);
        let fits = extend(before, self.top()) == before && before.trailing_zeros() >= self.zeros();
        let number = if self.is_narrowed() { before >> self.scale } else { self.range.extend(before >> self.scale) };
        (fits && self.exceptions().all(|other| other != constant)).then_some(number)
    }

    /// Whether it has every constant that `other` has, as far as that is plain to see.
    pub fn includes(&self, other: &Self) -> bool {
        let is_wider = self.top() == self.width
            || self.is_signed == other.is_signed && self.top() >= other.top()
            || self.is_signed && self.top() > other.top();
        let is_alike = self.finish == other.finish || self.top() == self.width && self.zeros() == 0;
        is_alike
            && is_wider
            && self.zeros() <= other.zeros()
            && self.exceptions().all(|number| other.number_for(number).is_none())
    }

    /// The constant before its finish, as an expression of a hook.
    fn unfinished(&self) -> String {
        let text = match self.finish {
            Finish::Same => "Imm".to_owned(),
            Finish::Negated => "-Imm".to_owned(),
            Finish::Inverted => "~Imm".to_owned(),
            Finish::Plus(step) => format!("Imm {} {}", if step < 0 { '+' } else { '-' }, step.abs()),
        };
        match (self.is_signed, self.finish) {
            (true, Finish::Same | Finish::Inverted) => text,
            _ => extension(&text, self.width, self.is_signed),
        }
    }

    /// What must hold of `Imm`, if anything.
    pub fn predicate(&self) -> Option<String> {
        let (value, sign) = (self.unfinished(), if self.is_signed { "Int" } else { "UInt" });
        let fits = match (self.top(), self.zeros()) {
            (top, 0) if top == self.width => None,
            (top, zeros) if top == self.width => Some(format!("({value} & {:#x}) == 0", low_mask(zeros))),
            (top, 0) => Some(format!("is{sign}<{top}>({value})")),
            (top, zeros) => Some(format!("isShifted{sign}<{}, {zeros}>({value})", top - zeros)),
        };
        let exceptions = self.exceptions().map(|number| match number {
            i64::MIN => "Imm != INT64_MIN".to_owned(),
            -0x8000_0000 => "Imm != INT32_MIN".to_owned(),
            _ => format!("Imm != {number}"),
        });
        let parts: Vec<_> = fits.into_iter().chain(exceptions).collect();
        (!parts.is_empty()).then(|| parts.join(" && "))
    }

    /// The operand's number from `Imm`, unless that is `Imm` itself.
    pub fn transform(&self) -> Option<String> {
        let shifted = match self.scale {
            0 => self.unfinished(),
            scale => format!("{} >> {scale}", self.unfinished()),
        };
        let is_in_range = self.is_narrowed() || self.is_signed == self.range.is_signed;
        let number = if is_in_range { shifted } else { extension(&shifted, self.bits, self.range.is_signed) };
        (self.factor() != Some(1)).then_some(number)
    }

    /// A word for it, such as `simm16` or `negated_uimm7x4`.
    pub fn name(&self) -> String {
        let finish = match self.finish {
            Finish::Same => "",
            Finish::Negated => "negated_",
            Finish::Inverted => "inverted_",
            Finish::Plus(..0) => "below_",
            Finish::Plus(_) => "above_",
        };
        let scale = if self.zeros() == 0 { String::new() } else { format!("_shl{}", self.zeros()) };
        format!("{finish}{}imm{}{scale}", if self.is_signed { 's' } else { 'u' }, self.top() - self.zeros())
    }
}

/// The low bits of an expression of a hook.
fn extension(text: &str, bits: u32, is_signed: bool) -> String {
    match (bits, is_signed) {
        (8 | 16 | 32 | 64, _) => format!("{}int{bits}_t({text})", if is_signed { "" } else { "u" }),
        (_, true) => format!("SignExtend64<{bits}>({text})"),
        (_, false) => format!("(({text}) & {:#x})", low_mask(bits)),
    }
}
