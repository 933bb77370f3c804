//! The ways to compute the low bits of a node in lanes of a given width.

use ops::{CondCode, Extension, Flags, Op, Vt};

use super::is_regular;
use super::ranges::{Range, Ranges};
use crate::dag::{Dag, Payload, Value};

pub const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const EXTENSIONS: [Extension; 2] = [Extension::Zero, Extension::Sign];

#[derive(Clone)]
pub enum Term {
    /// The low bits of a node, in lanes of this width.
    At(Value, u32),
    /// Truth values, for lanes of this width.
    Mask(Value, u32),
    /// A node that is there anyway.
    Whole(Value),
    Number(Vt, i64),
    Apply(Box<Application>),
}

#[derive(Clone)]
pub struct Application {
    pub op: Op,
    pub vt: Vt,
    pub payload: Payload,
    pub flags: Flags,
    pub operands: Vec<Term>,
}

pub fn apply(op: Op, vt: Vt, operands: &[Term]) -> Term {
    Term::Apply(Box::new(Application {
        op,
        vt,
        payload: Payload::NONE,
        flags: Flags::NONE,
        operands: operands.to_vec(),
    }))
}

fn with(op: Op, vt: Vt, left: Term, right: u32) -> Term {
    apply(op, vt, &[left, Term::Number(vt, right.into())])
}

/// The first for unsigned numbers, and the second for signed ones.
fn by_sign(extension: Extension, [unsigned, signed]: [Op; 2]) -> Op {
    if extension == Extension::Sign { signed } else { unsigned }
}

pub fn extension_op(extension: Extension) -> Op {
    by_sign(extension, [Op::ZeroExtend, Op::SignExtend])
}

/// One lane out of each group of a longer vector, extended.
#[derive(Clone, Copy)]
struct Field {
    whole: Value,
    group: u32,
    position: u32,
    extension: Extension,
}

/// Whether there are recipes for the node.
pub fn has_recipes(dag: &Dag, value: Value) -> bool {
    use Op::*;
    let (node, input) = (&dag[value], || dag.vt(dag.operand(value, 0)));
    match node.op {
        SetCc => is_regular(input()),
        Reduce => node.reduction() == Add && is_regular(input()) && node.vt == input().element(),
        _ if !is_regular(node.vt) => false,
        ZeroExtend | SignExtend => is_regular(input()) || input().bits() == 1,
        Truncate => is_regular(input()),
        Add | Sub | Mul | And | Or | Xor | Shl | Srl | Sra | SMin | SMax | UMin | UMax | Abs | Ctpop => true,
        UDiv | URem | SDiv | SRem | USubSat | VSelect | PartialSum => true,
        _ => false,
    }
}

pub struct Recipes<'r> {
    pub dag: &'r Dag,
    pub ranges: &'r Ranges,
    pub value: Value,
}

impl Recipes<'_> {
    fn fits(&self, values: &[Value], extension: Extension, bits: u32) -> bool {
        values.iter().all(|&value| self.ranges.fits(self.dag, value, extension, bits))
    }

    /// Each way in which all the values are extensions of their low `bits`.
    fn extensions<const N: usize>(&self, values: [Value; N], bits: u32) -> impl Iterator<Item = Extension> {
        EXTENSIONS.into_iter().filter(move |&extension| self.fits(&values, extension, bits))
    }

    fn narrow(&self, op: Op, bits: u32, operands: &[Value]) -> Term {
        let operands: Vec<Term> = operands.iter().map(|&operand| Term::At(operand, bits)).collect();
        apply(op, self.dag.vt(self.value).with_bits(bits), &operands)
    }

    /// The absolute value of a difference whose constant has been negated and added.
    fn distances_from_number(&self, terms: &mut Vec<Term>, sum: Value, bits: u32) {
        let Some([end, offset]) = self.dag.as_op(sum, Op::Add) else { return };
        let Some(number) = self.dag.signed(offset).and_then(i64::checked_neg) else { return };
        let (vt, low) = (self.dag.vt(sum).with_bits(bits), ops::sign_extend(number, bits));
        let fits =
            |&extension: &Extension| if extension == Extension::Sign { low == number } else { number >> bits == 0 };
        let operands = [Term::At(end, bits), Term::Number(vt, low)];
        let distance = |extension| apply(by_sign(extension, [Op::UDistance, Op::SDistance]), vt, &operands);
        terms.extend(self.extensions([end], bits).filter(fits).map(distance));
    }

    /// The node as it was built. It comes first, and wins a tie.
    pub fn as_built(&self) -> Term {
        let (dag, node) = (self.dag, self.dag[self.value]);
        let operand = |&operand: &Value| match dag.vt(operand).bits() {
            1 => Term::Mask(operand, node.vt.bits()),
            bits => Term::At(operand, bits),
        };
        let operands = dag.operands(self.value).iter().map(operand).collect();
        Term::Apply(Box::new(Application {
            op: node.op,
            vt: node.vt,
            payload: node.payload,
            flags: node.flags,
            operands,
        }))
    }

    /// For a node that gives truth values or a scalar.
    pub fn for_other_type(&self) -> Vec<Term> {
        let node = self.dag[self.value];
        let of = |payload, operands| {
            Term::Apply(Box::new(Application { op: node.op, vt: node.vt, payload, flags: Flags::NONE, operands }))
        };
        let Some(comparison) = self.dag.comparison(self.value) else {
            return self
                .shorter_sums(self.dag.operand(self.value, 0))
                .into_iter()
                .map(|sums| of(node.payload, vec![sums]))
                .collect();
        };
        let (code, operands) = (comparison.code, [comparison.left, comparison.right]);
        let narrower = WIDTHS.into_iter().filter(|&bits| bits < self.dag.vt(comparison.left).bits());
        let ways = narrower.flat_map(|bits| self.extensions(operands, bits).map(move |extension| (bits, extension)));
        // Extending the sign keeps the unsigned order too.
        let compare = |(bits, extension): (u32, Extension)| {
            let code: CondCode = if extension == Extension::Zero && code.is_signed() { code.unsigned() } else { code };
            of(Payload::condition(code), operands.map(|operand| Term::At(operand, bits)).to_vec())
        };
        ways.map(compare).collect()
    }

    pub fn at(&self, bits: u32) -> Vec<Term> {
        let (dag, own) = (self.dag, self.dag.vt(self.value).bits());
        let mut terms = Vec::new();
        if bits < own {
            terms.extend(self.same_operation(bits));
        }
        match (dag[self.value].op, dag.operands(self.value)) {
            (Op::Truncate, &[input]) => terms.push(Term::At(input, bits)),
            (Op::ZeroExtend | Op::SignExtend, &[input]) if bits <= dag.vt(input).bits() => {
                terms.push(Term::At(input, bits))
            }
            (Op::ZeroExtend | Op::SignExtend, _) => terms.extend(self.field_term(bits)),
            (Op::Srl | Op::Sra, &[input, amount]) if bits < own => {
                if let Some(amount) = dag.unsigned(amount).filter(|&amount| amount < own.into()) {
                    self.averages(&mut terms, input, amount as u32, bits);
                    self.high_products(&mut terms, input, amount as u32, bits);
                }
            }
            (Op::Abs, &[input]) if bits < own => {
                if let Some(ends) = dag.as_op::<2>(input, Op::Sub) {
                    let distance =
                        |extension| self.narrow(by_sign(extension, [Op::UDistance, Op::SDistance]), bits, &ends);
                    terms.extend(self.extensions(ends, bits).map(distance));
                }
                self.distances_from_number(&mut terms, input, bits);
            }
            (Op::SMin | Op::SMax | Op::UMin, _) if bits < own => self.saturations(&mut terms, bits),
            (Op::USubSat, &[left, right]) if bits < own => terms.extend(self.short_difference(left, right, bits)),
            (Op::Add, &[left, right]) => {
                terms.extend(self.pair_sum([left, right], bits));
                terms.extend([(left, right), (right, left)].into_iter().find_map(|(sum, one)| {
                    let [mask] = dag.as_op(one, Op::ZeroExtend).filter(|&[mask]| dag.vt(mask).bits() == 1)?;
                    let vt = dag.vt(sum).with_bits(bits);
                    Some(apply(
                        Op::Sub,
                        vt,
                        &[Term::At(sum, bits), apply(Op::SignExtend, vt, &[Term::Mask(mask, bits)])],
                    ))
                }));
            }
            (Op::PartialSum, &[sums, all]) if bits == own => {
                let add = |terms| apply(Op::PartialSum, dag.vt(sums), &[Term::At(sums, bits), terms]);
                terms.extend(self.shorter_sums(all).into_iter().map(add));
            }
            _ => {}
        }
        terms
    }

    /// The node's own operation, or its twin of the other sign, in narrower lanes.
    fn same_operation(&self, bits: u32) -> Option<Term> {
        use Extension::{Sign, Zero};
        use Op::*;
        let (dag, vt) = (self.dag, self.dag.vt(self.value).with_bits(bits));
        let (op, operands) = (dag[self.value].op, dag.operands(self.value));
        let farthest = || self.ranges.of(dag, operands[1], Zero).most;
        let spare = i128::from(dag.vt(self.value).bits() - bits);
        let op = match op {
            Add | Sub | Mul | And | Or | Xor => op,
            Shl | Srl | Sra if farthest() >= bits.into() => return None,
            Shl => op,
            Srl | Sra if self.fits(&operands[..1], Zero, bits) => Srl,
            Srl | Sra if self.fits(&operands[..1], Sign, bits) && (op == Sra || farthest() <= spare) => Sra,
            SMin | SMax | Abs if self.fits(operands, Sign, bits) => op,
            SDiv | SRem if self.fits(operands, Sign, bits) && dag.signed(operands[1]).is_some_and(|it| it > 0) => op,
            UMin | UMax | USubSat | UDiv | URem | Ctpop | SMin | SMax | SDiv | SRem
                if self.fits(operands, Zero, bits) =>
            {
                match op {
                    SMin => UMin,
                    SMax => UMax,
                    SDiv => UDiv,
                    SRem => URem,
                    _ => op,
                }
            }
            VSelect => {
                return Some(apply(
                    op,
                    vt,
                    &[Term::Mask(operands[0], bits), Term::At(operands[1], bits), Term::At(operands[2], bits)],
                ));
            }
            ZeroExtend | SignExtend if dag.vt(operands[0]).bits() == 1 => {
                return Some(apply(op, vt, &[Term::Mask(operands[0], bits)]));
            }
            _ => return None,
        };
        Some(self.narrow(op, bits, operands))
    }

    /// A difference that stops at zero. Taking away more than narrow lanes can hold is like taking the most that they can.
    fn short_difference(&self, left: Value, right: Value, bits: u32) -> Option<Term> {
        let [scalar] = self.dag.as_op(right, Op::Splat).filter(|_| self.fits(&[left], Extension::Zero, bits))?;
        let (wide, vt) = (self.dag.vt(scalar), self.dag.vt(self.value).with_bits(bits));
        let limited = apply(Op::UMin, wide, &[Term::Whole(scalar), Term::Number(wide, ops::low_mask(bits) as i64)]);
        let taken = apply(Op::Splat, vt, &[apply(Op::Truncate, vt.element(), &[limited])]);
        Some(apply(Op::USubSat, vt, &[Term::At(left, bits), taken]))
    }

    fn averages(&self, terms: &mut Vec<Term>, sum: Value, amount: u32, bits: u32) {
        let Some([left, right]) = self.dag.as_op(sum, Op::Add).filter(|_| amount == 1) else { return };
        let rounded = [(left, right), (right, left)].into_iter().find_map(|(inner, outer)| {
            let [first, second] = self.dag.as_op(inner, Op::Add)?;
            let is_one = |term| self.dag.signed(term) == Some(1);
            if is_one(outer) { Some([first, second]) } else { is_one(second).then_some([first, outer]) }
        });
        let ways =
            [(rounded, [Op::AverageUp, Op::SAverageUp]), (Some([left, right]), [Op::AverageDown, Op::SAverageDown])];
        for (ends, ops) in ways.into_iter().filter_map(|(ends, ops)| Some((ends?, ops))) {
            terms
                .extend(self.extensions(ends, bits).map(|extension| self.narrow(by_sign(extension, ops), bits, &ends)));
        }
    }

    /// A product that is shifted down, from its two halves.
    fn high_products(&self, terms: &mut Vec<Term>, input: Value, amount: u32, bits: u32) {
        let (dag, vt) = (self.dag, self.dag.vt(self.value).with_bits(bits));
        if let Some([product, half]) = dag.as_op(input, Op::Add)
            && let Some(factors) = dag.as_op::<2>(product, Op::Mul)
            && (amount + 1, dag.signed(half)) == (bits, Some(1 << (bits - 2)))
            && self.fits(&factors, Extension::Sign, bits)
        {
            terms.push(self.narrow(Op::MulRound, bits, &factors));
        }
        let Some(factors) = dag.as_op::<2>(input, Op::Mul).filter(|_| (1..2 * bits).contains(&amount)) else { return };
        for extension in self.extensions(factors, bits) {
            let op = by_sign(extension, [Op::MulHu, Op::MulHs]);
            let high = self.narrow(op, bits, &factors);
            if amount >= bits {
                let is_full = dag.vt(input).bits() == 2 * bits;
                let down = if is_full { dag[self.value].op } else { by_sign(extension, [Op::Srl, Op::Sra]) };
                terms.push(with(down, vt, high, amount - bits));
                continue;
            }
            let scaled = dag.signed(factors[1]).map(|factor| i128::from(factor) << (bits - amount));
            if let Some(scaled) =
                scaled.filter(|&it| Range { least: it, most: it }.is_within(Range::all(extension, bits)))
            {
                terms.push(apply(op, vt, &[Term::At(factors[0], bits), Term::Number(vt, scaled as i64)]));
            }
            let low = with(Op::Srl, vt, self.narrow(Op::Mul, bits, &factors), amount);
            terms.push(apply(Op::Or, vt, &[with(Op::Shl, vt, high, bits - amount), low]));
        }
    }

    /// What the node keeps within bounds, how it reads that, and the bounds.
    fn clamp(&self) -> Option<(Value, Extension, Range)> {
        let dag = self.dag;
        let bound = |value: Value, op| {
            dag.as_op(value, op).and_then(|[input, bound]| Some((input, i128::from(dag.signed(bound)?))))
        };
        let (op, all) = (dag[self.value].op, Range { least: i128::MIN, most: i128::MAX });
        let (inner, outer) = bound(self.value, op)?;
        let (input, extension, bounds) = match (op, bound(inner, if op == Op::SMax { Op::SMin } else { Op::SMax })) {
            (Op::SMax, Some((input, most))) => (input, Extension::Sign, Range { least: outer, most }),
            (Op::SMax, None) => (inner, Extension::Sign, Range { least: outer, ..all }),
            (_, Some((input, least))) if op == Op::SMin || least >= 0 => {
                (input, Extension::Sign, Range { least, most: outer })
            }
            (Op::SMin, _) => (inner, Extension::Sign, Range { most: outer, ..all }),
            _ => (inner, Extension::Zero, Range { least: 0, most: outer }),
        };
        (bounds.least <= bounds.most).then_some((input, extension, bounds))
    }

    fn saturations(&self, terms: &mut Vec<Term>, bits: u32) {
        let Some((input, reading, bounds)) = self.clamp() else { return };
        let (dag, vt) = (self.dag, self.dag.vt(self.value).with_bits(bits));
        let range = self.ranges.of(dag, input, reading);
        let clamped = |bounds: Range| [range.least, range.most].map(|end| end.clamp(bounds.least, bounds.most));
        for extension in EXTENSIONS.into_iter().filter(|&it| clamped(Range::all(it, bits)) == clamped(bounds)) {
            let (op, operands) = (dag[input].op, dag.operands(input));
            // Read without a sign, a negative sum or difference is a large number.
            let is_exact = reading == Extension::Sign || op == Op::Add && extension == Extension::Zero;
            if matches!(op, Op::Add | Op::Sub) && is_exact && self.fits(operands, extension, bits) {
                let ops = if op == Op::Add { [Op::UAddSat, Op::SAddSat] } else { [Op::USubSat, Op::SSubSat] };
                terms.push(self.narrow(by_sign(extension, ops), bits, operands));
            }
            let narrowing = match (reading, extension) {
                (Extension::Sign, _) => by_sign(extension, [Op::TruncateSUSat, Op::TruncateSSat]),
                (_, Extension::Zero) => Op::TruncateUSat,
                _ => continue,
            };
            for from in WIDTHS.into_iter().filter(|from| (bits + 1..=dag.vt(input).bits()).contains(from)) {
                terms
                    .extend(self.fits(&[input], reading, from).then(|| apply(narrowing, vt, &[Term::At(input, from)])));
                if narrowing == Op::TruncateUSat && self.fits(&[input], Extension::Zero, from - 1) {
                    terms.push(apply(Op::TruncateSUSat, vt, &[Term::At(input, from)]));
                }
            }
        }
    }

    /// The field that an extension takes, if a group of lanes is as wide as `bits`.
    fn field(&self, value: Value, bits: u32) -> Option<Field> {
        let dag = self.dag;
        let extension = EXTENSIONS.into_iter().find(|&extension| dag[value].op == extension_op(extension))?;
        let picked = dag.operand(value, 0);
        let [whole] = dag.as_op(picked, Op::Shuffle).filter(|_| is_regular(dag.vt(picked)))?;
        let (group, lanes) = (bits / dag.vt(picked).bits(), dag.words(picked));
        let position = u32::try_from(lanes[0]).ok().filter(|&position| position < group && group > 1)?;
        let is_regular = (i64::from(position)..).step_by(group as usize).zip(lanes).all(|(own, &lane)| own == lane);
        (is_regular && dag.vt(whole).lanes() == group * lanes.len() as u32).then_some(Field {
            whole,
            group,
            position,
            extension,
        })
    }

    fn field_term(&self, bits: u32) -> Option<Term> {
        let Field { whole, group, position, extension } = self.field(self.value, bits)?;
        let (vt, own) = (self.dag.vt(self.value).with_bits(bits), bits / group);
        let below = own * if self.dag.is_big_endian { group - 1 - position } else { position };
        let groups = apply(Op::Bitcast, vt, &[Term::Whole(whole)]);
        Some(match extension {
            Extension::Sign => with(Op::Sra, vt, with(Op::Shl, vt, groups, bits - own - below), bits - own),
            _ if below + own == bits => with(Op::Srl, vt, groups, below),
            _ => with(Op::And, vt, with(Op::Srl, vt, groups, below), ops::low_mask(own) as u32),
        })
    }

    /// The sum of the even and the odd lanes of a vector, or of those of a product.
    fn pair_sum(&self, terms: [Value; 2], bits: u32) -> Option<Term> {
        let vt = self.dag.vt(self.value).with_bits(bits);
        let pair = |even: Value, odd: Value| {
            let [one, other] = [self.field(even, bits)?, self.field(odd, bits)?];
            let is_pair = (one.whole, one.extension, one.group) == (other.whole, other.extension, 2)
                && one.position != other.position;
            is_pair.then_some(one)
        };
        if let Some(field) = pair(terms[0], terms[1]) {
            return Some(apply(
                by_sign(field.extension, [Op::GroupSumU, Op::GroupSumS]),
                vt,
                &[Term::Whole(field.whole)],
            ));
        }
        let ([a, b], [c, d]) = (self.dag.as_op(terms[0], Op::Mul)?, self.dag.as_op(terms[1], Op::Mul)?);
        let (left, right) = pair(a, c).zip(pair(b, d)).or_else(|| pair(a, d).zip(pair(b, c)))?;
        let op = by_sign(left.extension, [Op::GroupDotU, Op::GroupDotS]);
        ((left.position, left.extension) == (right.position, right.extension))
            .then(|| apply(op, vt, &[Term::Whole(left.whole), Term::Whole(right.whole)]))
    }

    /// Vectors with fewer lanes than `all`, of its width and with its total.
    fn shorter_sums(&self, all: Value) -> Vec<Term> {
        let (dag, vt) = (self.dag, self.dag.vt(all));
        let mut terms = Vec::new();
        let narrower =
            WIDTHS.into_iter().filter(|&bits| bits < vt.bits() && !vt.is_scalable() && vt.lanes().is_power_of_two());
        for (bits, wide) in narrower.flat_map(|bits| WIDTHS.map(|wide| (bits, wide))).filter(|(bits, wide)| wide > bits)
        {
            let sums = Vt::int(wide).with_lanes(vt.lanes() * bits / wide);
            if sums.lanes() < 2 {
                continue;
            }
            for extension in self.extensions([all], bits) {
                let grouped = apply(by_sign(extension, [Op::GroupSumU, Op::GroupSumS]), sums, &[Term::At(all, bits)]);
                terms.extend(match wide.cmp(&vt.bits()) {
                    std::cmp::Ordering::Equal => Some(grouped),
                    std::cmp::Ordering::Less => Some(apply(extension_op(extension), sums.with_element(vt), &[grouped])),
                    // The upper part of each sum is zero, and can pass for more lanes.
                    std::cmp::Ordering::Greater => (extension == Extension::Zero)
                        .then(|| apply(Op::Bitcast, vt.with_lanes(sums.total_bits() / vt.bits()), &[grouped])),
                });
            }
            let Some([left, right]) = dag.as_op(all, Op::Mul).filter(|_| wide == vt.bits()) else { continue };
            let (zero, sign) = (Extension::Zero, Extension::Sign);
            let dots = [
                (Op::GroupDotU, [(left, zero), (right, zero)]),
                (Op::GroupDotS, [(left, sign), (right, sign)]),
                (Op::GroupDotUS, [(left, zero), (right, sign)]),
                (Op::GroupDotUS, [(right, zero), (left, sign)]),
            ];
            let possible =
                dots.into_iter().filter(|(_, factors)| factors.iter().all(|&(it, how)| self.fits(&[it], how, bits)));
            terms.extend(possible.map(|(op, factors)| apply(op, sums, &factors.map(|(it, _)| Term::At(it, bits)))));
        }
        terms
    }
}
