//! How a value of an illegal type is held in others.

use base::{Idx, Slice};
use ops::{Extension, Flags, Op, Vt};
use smallvec::SmallVec;
use target::selection::StepId;

use super::Legalizer;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::Values;
use crate::legalize::branches::materialize_truth;
use crate::legalize::expand::constants::alternative_for;
use crate::legalize::narrow::pairs::{put_together, take_apart};
use crate::legalize::types::stored::stored_halves;
use crate::legalize::vector::masks::{default_mask_type, mask_as};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Unseen,
    /// It has a legal type, and is listed or floats.
    Itself,
    /// Another value of its type stands for it.
    Same(Value),
    /// See [`Action::Promote`], [`Action::Soften`] and [`Action::Mask`].
    Held(Value),
    /// Low half, high half.
    Pair(Value, Value),
    /// A long integer that is in memory, at this address.
    Stored(Value),
    Pieces(Slice),
    /// It floats, so its parts are computed when they are asked for.
    Constant,
    /// A truth value that is not computed until something other than a branch needs it. Then it is this, for a block.
    Deferred(Value),
}

/// What becomes of the values of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Legal,
    /// They are the low bits of this wider integer. The rest is undefined, but an `i1` is always 0 or 1.
    Promote(Vt),
    /// They are two integers of this type.
    Halve(Vt),
    /// They are the bits of an integer.
    Soften,
    /// Their lanes fill values of this type, a legal vector or a scalar. Lanes to spare are undefined.
    Pieces(Vt),
    /// Truth values, held as a vector of integers with all bits equal, of whatever width they were computed at.
    Mask,
}

impl Legalizer<'_, '_> {
    #[inline]
    pub fn action(&self, vt: Vt) -> Action {
        if vt.is_scalar_int() && vt.bits() < self.truth.bits() {
            return Action::Promote(self.truth);
        }
        match () {
            () if self.rules.is_legal(vt) => Action::Legal,
            () if vt.is_vector() => self.vector_action(vt),
            () if vt.is_float() => Action::Soften,
            () if vt < self.word => {
                Action::Promote(self.legal_types().find(|&wide| wide.is_scalar_int() && wide > vt).unwrap_or(self.word))
            }
            () if vt.bits().is_power_of_two() => Action::Halve(Vt::int(vt.bits() / 2)),
            () => Action::Promote(Vt::int(vt.bits().next_power_of_two())),
        }
    }

    /// The wider integer that holds `vt` if it is promoted, or else `vt`.
    pub fn promoted_type(&self, vt: Vt) -> Vt {
        if let Action::Promote(wide) = self.action(vt) { wide } else { vt }
    }

    #[inline]
    pub fn form(&self, value: Value) -> Form {
        self.scratch.forms.get(value).copied().unwrap_or(Form::Unseen)
    }

    #[inline]
    pub fn set_form(&mut self, value: Value, form: Form) {
        if value.index() >= self.scratch.forms.len() {
            self.scratch.forms.resize(self.dag.nodes.len() + 64, Form::Unseen);
        }
        self.scratch.forms[value] = form;
    }

    /// The value that stands for `value`, and its form, which is never `Same`.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> (Value, Form) {
        loop {
            match self.form(value) {
                Form::Same(other) => value = other,
                Form::Unseen if self.dag[value].op.floats() => self.visit_constant(value),
                form => return (value, form),
            }
        }
    }

    /// The users of `old` get `new`, which has its type.
    pub(in crate::legalize) fn replace(&mut self, old: Value, new: Value) {
        self.set_form(old, Form::Same(new));
    }

    /// Like `replace`, but a virtual node stays what its users see, so that they can still tell what it computes.
    pub(super) fn adopt(&mut self, old: Value, new: Value) -> Value {
        let (new, form) = self.resolve(new);
        let is_placeholder = self.dag[new].op == Op::Parameter && form != Form::Itself;
        self.set_form(old, if is_placeholder { form } else { Form::Same(new) });
        if is_placeholder { old } else { new }
    }

    /// A virtual value that is nothing but its form.
    pub fn placeholder(&mut self, vt: Vt, form: Form) -> Value {
        let value = self.dag.make(Op::Parameter, vt, &[], Payload::NONE, Flags::NONE);
        self.set_form(value, form);
        value
    }

    /// The value of type `vt` that `carrier` holds. If the type is legal, that is `carrier`.
    pub fn held(&mut self, vt: Vt, carrier: Value) -> Value {
        match self.dag[carrier] {
            node if node.vt == vt => carrier,
            node if node.op == Op::Constant && vt.is_int() => self.int(vt, node.number()),
            _ => self.placeholder(vt, Form::Held(carrier)),
        }
    }

    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        let half = self.dag.vt(low).bits();
        if self.dag.is_constant(low) && self.dag.is_constant(high) {
            if half < 64 {
                let bits = self.dag[high].number() << half | self.dag[low].number() & ops::low_mask(half) as i64;
                return self.int(Vt::int(2 * half), bits);
            }
            let words = [low, high].into_iter().flat_map(|part| (0..half).step_by(64).map(move |start| (part, start)));
            let words: Vec<i64> = words.map(|(part, start)| self.dag.constant_bits(part, start)).collect();
            return self.dag.wide_constant(Vt::int(2 * half), &words);
        }
        if Vt::int(2 * half) == self.paired {
            return put_together(self, low, high);
        }
        self.placeholder(Vt::int(2 * half), Form::Pair(low, high))
    }

    /// What holds a promoted or softened value. A value of any other type holds itself.
    #[inline]
    pub fn carrier(&mut self, value: Value) -> Value {
        match self.resolve(value) {
            (_, Form::Held(carrier)) => self.resolve(carrier).0,
            (value, Form::Deferred(_)) => materialize_truth(self, value),
            (value, Form::Constant) => self.constant_carrier(value),
            (value, _) => value,
        }
    }

    fn constant_carrier(&mut self, value: Value) -> Value {
        let node = self.dag[value];
        let vt = match self.action(node.vt) {
            Action::Promote(wide) => wide,
            Action::Soften => node.vt.as_int(),
            _ => return value,
        };
        match node.op {
            _ if node.vt == Vt::I1 => self.int(vt, node.number() & 1),
            Op::Undef => self.undef(vt),
            _ => self.dag.constant_part(value, 0, vt),
        }
    }

    /// The low and the high half of an integer that is halved, or that a pair of registers holds.
    pub fn halves(&mut self, value: Value) -> (Value, Value) {
        let half = Vt::int(self.dag.vt(value).bits() / 2);
        match self.resolve(value) {
            (_, Form::Pair(low, high)) => (self.resolve(low).0, self.resolve(high).0),
            (_, Form::Stored(address)) => stored_halves(self, address, half),
            (value, _) if self.dag.is_constant(value) => {
                (self.dag.constant_part(value, 0, half), self.dag.constant_part(value, half.bits(), half))
            }
            (value, Form::Itself) if self.dag[value].op != Op::Undef && half == self.alu => take_apart(self, value),
            (value, _) => [self.undefined_part(value, half); 2].into(),
        }
    }

    /// The legal types that hold a value of type `vt`, least significant first.
    pub(super) fn part_types(&self, vt: Vt) -> SmallVec<[Vt; 4]> {
        let (part, count) = match self.action(vt) {
            Action::Legal => return SmallVec::from_slice(&[vt]),
            Action::Promote(wide) => (wide, 1),
            Action::Halve(half) => (half, 2),
            Action::Soften => (vt.as_int(), 1),
            Action::Pieces(piece) => (piece, vt.min_lanes().div_ceil(piece.min_lanes())),
            Action::Mask => (default_mask_type(self, vt), 1),
        };
        let parts = self.part_types(part);
        (0..count).flat_map(|_| parts.iter().copied()).collect()
    }

    /// The values that [`Self::part_types`] describes.
    pub fn parts(&mut self, value: Value) -> Values {
        let mut parts = Values::new();
        self.append_parts(value, &mut parts);
        parts
    }

    #[inline]
    pub(super) fn append_parts(&mut self, value: Value, parts: &mut Values) {
        let (value, form) = self.resolve(value);
        if form == Form::Itself {
            return parts.push(value);
        }
        let vt = self.dag.vt(value);
        let inner = match self.action(vt) {
            Action::Legal => return parts.push(value),
            Action::Promote(_) | Action::Soften => Values::from_slice(&[self.carrier(value)]),
            Action::Halve(_) => Values::from_slice(&<[Value; 2]>::from(self.halves(value))),
            Action::Pieces(_) => self.pieces(value),
            Action::Mask => Values::from_slice(&[mask_as(self, value, default_mask_type(self, vt).bits())]),
        };
        inner.into_iter().for_each(|part| self.append_parts(part, parts));
    }

    /// The value with these parts, which come from outside: only the low bit of a truth value counts.
    pub(super) fn assemble(&mut self, vt: Vt, parts: &[Value]) -> Value {
        self.assemble_from(vt, &mut parts.iter().copied(), false)
    }

    pub fn assemble_from(&mut self, vt: Vt, parts: &mut dyn Iterator<Item = Value>, is_own: bool) -> Value {
        match self.action(vt) {
            Action::Legal => parts.next().unwrap_or_else(|| {
                // A convention leaves out the parts that only round a width up.
                assert!(!is_own, "a value has all the parts of its type");
                self.undef(vt)
            }),
            Action::Promote(wide) => {
                let carrier = self.assemble_from(wide, parts, is_own);
                if is_own { self.held(vt, carrier) } else { self.resize(carrier, vt, Extension::Any) }
            }
            Action::Soften => {
                let bits = self.assemble_from(vt.as_int(), parts, is_own);
                self.held(vt, bits)
            }
            Action::Halve(half) => {
                let [low, high] = [(); 2].map(|()| self.assemble_from(half, parts, is_own));
                self.pair(low, high)
            }
            Action::Pieces(piece) => {
                let count = vt.min_lanes().div_ceil(piece.min_lanes());
                let pieces: Values = (0..count).map(|_| self.assemble_from(piece, parts, is_own)).collect();
                self.of_pieces(vt, &pieces)
            }
            Action::Mask => {
                let lanes = self.assemble_from(default_mask_type(self, vt), parts, is_own);
                self.resize(lanes, vt, Extension::Any)
            }
        }
    }

    /// A value about which nothing is known, for trying expansions on.
    pub fn opaque(&mut self, vt: Vt) -> Value {
        let parts: Values = self.part_types(vt).into_iter().map(|part| self.placeholder(part, Form::Itself)).collect();
        self.assemble_from(vt, &mut parts.into_iter(), true)
    }

    #[inline]
    pub fn defers(&self, value: Value) -> bool {
        let node = &self.dag[value];
        let is_deferred = |&operand: &Value| matches!(self.form(operand), Form::Deferred(_));
        node.vt == Vt::I1
            && match node.op {
                Op::SetCc => self.defers_comparisons(),
                Op::And | Op::Or => self.dag.operands(value).iter().any(is_deferred),
                _ => false,
            }
    }

    #[inline]
    pub fn defers_comparisons(&self) -> bool {
        self.rules.starts_of(Op::SetCc, self.truth) == [StepId::NONE; 2]
    }

    fn visit_constant(&mut self, value: Value) {
        if self.dag.word_shift != 0 && self.dag.needs_scaling(value) {
            let (word, byte) = self.dag.split_leaf(value);
            let scaled = self.dag.scaled_address(word, byte);
            return self.replace(value, scaled);
        }
        let node = self.dag[value];
        let form = if self.is_legal(node.vt) { Form::Itself } else { Form::Constant };
        self.set_form(value, form);
        if form == Form::Itself && node.op != Op::Undef && self.trial.is_none() && !self.covers(value) {
            let alternative = alternative_for(self, value);
            self.dag.alternatives.extend(alternative.map(|alternative| (value, alternative)));
        }
    }
}
