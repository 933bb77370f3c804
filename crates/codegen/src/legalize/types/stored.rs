//! Integers of so many words that they are kept in memory, and worked on in loops.
//!
//! In halves, a product would take code for every pair of words, and even a sum would keep thousands of values alive.
//! Here each result has a stack object of its own, in the target's byte order, which only the operation that makes it
//! writes. So [`Form::Stored`] stays true wherever the value can be used. What has no loop here is halved as ever, and
//! the halves of a stored integer are stored integers.

use ops::{Access, CondCode, Extension, Op, Vt};

use crate::dag::{Emit, Jump, Value};
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Values};

/// Up to this many words, an integer is held in registers.
const MOST_HELD_WORDS: u32 = 16;

/// The offsets of the words of an integer, in the order in which a loop visits them.
#[derive(Clone, Copy)]
struct Walk {
    first: i64,
    step: i64,
    count: i64,
}

impl Walk {
    fn last(self) -> i64 {
        self.first + (self.count - 1) * self.step
    }

    fn reversed(self) -> Self {
        Self { first: self.last(), step: -self.step, ..self }
    }
}

impl Legalizer<'_, '_> {
    pub(super) fn is_long(&self, vt: Vt) -> bool {
        vt.bits() > MOST_HELD_WORDS * self.word.bits()
    }

    /// The node of a halved type by way of memory, if that is the better way.
    pub(super) fn compute_in_memory(&mut self, value: Value) -> Option<Value> {
        let node = self.dag[value];
        let vt =
            if matches!(node.op, Op::Store | Op::SetCc) { self.dag.vt(self.dag.operand(value, 0)) } else { node.vt };
        if !self.is_long(vt) {
            return None;
        }
        let operands = Values::from_slice(self.dag.operands(value));
        let has_stored = operands.iter().any(|&operand| matches!(self.resolve(operand).1, Form::Stored(_)));
        let address = match (node.op, &operands[..]) {
            (Op::Load, &[address]) if self.dag.access(value).memory == vt => {
                let slot = self.stack_slot(vt);
                self.copy_words(vt, (address, self.dag.access(value)), (slot, self.slot_access(vt)));
                slot
            }
            (Op::Store, &[stored, address]) => return self.store_long(stored, address, self.dag.access(value)),
            (Op::SetCc, &[left, right]) => {
                let truth = self.compare_long(node.condition(), left, right);
                return Some(self.resize(truth, node.vt, Extension::Zero));
            }
            (Op::Ctpop | Op::Ctlz | Op::Cttz | Op::CtlzZeroUndef | Op::CttzZeroUndef, &[input]) => {
                let count = self.count_long(node.op, input);
                return Some(self.resize(count, vt, Extension::Zero));
            }
            (Op::Select, &[condition, chosen, otherwise]) if has_stored => {
                let [chosen, otherwise] = [chosen, otherwise].map(|it| self.address_of(it));
                self.select(condition, chosen, otherwise)
            }
            (Op::And | Op::Or | Op::Xor, &[left, right]) if has_stored => self.combine_long(node.op, left, right),
            (Op::Bswap | Op::BitReverse, &[input]) if has_stored => self.mirror_long(node.op, input),
            (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) if has_stored || !self.dag.is_constant(amount) => {
                self.shift_long(node.op, shifted, amount)
            }
            (Op::Add | Op::Sub, &[left, right]) => {
                let (operands, sum, none) =
                    ([left, right].map(|it| self.address_of(it)), self.stack_slot(vt), self.zero());
                self.add_words(node.op, vt, sum, operands, none);
                sum
            }
            (Op::Mul | Op::MulHu, &[left, right]) => self.multiply_long(left, right, node.op == Op::MulHu),
            (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[left, right]) => self.divide_long(node.op, left, right),
            _ => return None,
        };
        Some(self.placeholder(vt, Form::Stored(address)))
    }

    /// The low and the high half of the integer at `address`.
    pub(in crate::legalize) fn stored_halves(&mut self, address: Value, half: Vt) -> (Value, Value) {
        let offsets = if self.dag.is_big_endian { [half.bytes(), 0] } else { [0, half.bytes()] };
        let access = Access::new(half, self.word_access().align());
        let halves = offsets.map(|offset| match self.offset(address, offset.into()) {
            address if self.is_long(half) => self.placeholder(half, Form::Stored(address)),
            address => self.load(half, address, access),
        });
        halves.into()
    }

    fn address_of(&mut self, value: Value) -> Value {
        if let (_, Form::Stored(address)) = self.resolve(value) { address } else { self.spill(value) }
    }

    fn zero(&mut self) -> Value {
        self.int(self.word, 0)
    }

    fn word_access(&self) -> Access {
        Access::new(self.word, self.slot_access(self.word).align())
    }

    fn read_word(&mut self, base: Value, at: Value) -> Value {
        let address = self.binary(Op::Add, base, at);
        self.load(self.word, address, self.word_access())
    }

    fn write_word(&mut self, base: Value, at: Value, word: Value) {
        let address = self.binary(Op::Add, base, at);
        self.store(word, address, self.word_access());
    }

    /// From the least significant word to the most.
    fn upwards(&self, vt: Vt) -> Walk {
        let walk = Walk { first: 0, step: self.word.bytes().into(), count: (vt.bits() / self.word.bits()).into() };
        if self.dag.is_big_endian { walk.reversed() } else { walk }
    }

    /// A loop whose counter goes from `first` until it is `end`. `body` gets the counter and the state, and gives the
    /// next state. Returns the last.
    fn repeat<const N: usize>(
        &mut self,
        [first, end]: [Value; 2],
        step: i64,
        state: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let types: Vec<Vt> = [first].iter().chain(&state).map(|&value| self.dag.vt(value)).collect();
        let (head, (done, results)) = (self.dag.add_block(&types), self.block(state.map(|it| self.dag.vt(it))));
        let counter = self.dag.parameters(head)[0];
        let current = std::array::from_fn(|position| self.dag.parameters(head)[position + 1]);
        self.jump(head, &[&[first], &state[..]].concat());
        self.enter(head);
        let next = body(self, counter, current);
        let stepped = self.offset(counter, step);
        let goes_on = self.compare(CondCode::Ne, stepped, end);
        self.branch(goes_on, Jump::to(head, &[&[stepped], &next[..]].concat()), Jump::to(done, &next));
        self.enter(done);
        results
    }

    fn each_word<const N: usize>(
        &mut self,
        walk: Walk,
        state: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let bounds = [walk.first, walk.last() + walk.step].map(|offset| self.index(offset));
        self.repeat(bounds, walk.step, state, body)
    }

    /// Makes an integer in a new stack object, a word at a time.
    fn make_words(&mut self, vt: Vt, word_at: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let result = self.stack_slot(vt);
        self.fill_words(vt, (result, self.slot_access(vt)), word_at);
        result
    }

    fn fill_words(&mut self, vt: Vt, (to, access): (Value, Access), word_at: impl FnOnce(&mut Self, Value) -> Value) {
        self.each_word(self.upwards(vt), [], |this, at, []| {
            let (word, address) = (word_at(this, at), this.binary(Op::Add, to, at));
            this.store(word, address, access.piece(this.word, this.word.bytes().into()));
            []
        });
    }

    fn copy_words(&mut self, vt: Vt, (from, access): (Value, Access), to: (Value, Access)) {
        self.fill_words(vt, to, |this, at| {
            let address = this.binary(Op::Add, from, at);
            this.load(this.word, address, access.piece(this.word, this.word.bytes().into()).extended(Extension::Any))
        });
    }

    fn store_long(&mut self, stored: Value, address: Value, access: Access) -> Option<Value> {
        let vt = Some(self.dag.vt(stored)).filter(|&vt| vt == access.memory)?;
        match (self.resolve(stored).1, self.dag.signed(stored)) {
            (Form::Stored(from), _) => self.copy_words(vt, (from, self.word_access()), (address, access)),
            (_, Some(fill @ (0 | -1))) => self.fill_words(vt, (address, access), |this, _| this.int(this.word, fill)),
            _ => return None,
        }
        Some(self.undef(Vt::NONE))
    }

    fn combine_long(&mut self, op: Op, left: Value, right: Value) -> Value {
        let operands = [left, right].map(|operand| self.address_of(operand));
        self.make_words(self.dag.vt(left), |this, at| {
            let [left, right] = operands.map(|base| this.read_word(base, at));
            this.binary(op, left, right)
        })
    }

    fn mirror_long(&mut self, op: Op, input: Value) -> Value {
        let (vt, base) = (self.dag.vt(input), self.address_of(input));
        self.make_words(vt, |this, at| {
            let last = this.index((vt.bytes() - this.word.bytes()).into());
            let opposite = this.binary(Op::Sub, last, at);
            let word = this.read_word(base, opposite);
            this.unary(op, word)
        })
    }

    /// The highest pair of words that differ decides. Only the top words have signs.
    fn compare_long(&mut self, code: CondCode, left: Value, right: Value) -> Value {
        let (walk, zero) = (self.upwards(self.dag.vt(left)), self.zero());
        let operands = [left, right].map(|operand| self.address_of(operand));
        let deciding = self.each_word(walk, [zero; 2], |this, at, below| {
            let words = operands.map(|base| this.read_word(base, at));
            let is_tied = this.compare(CondCode::Eq, words[0], words[1]);
            [0, 1].map(|side| this.select(is_tied, below[side], words[side]))
        });
        let top = self.index(walk.last());
        let [left, right] = operands.map(|base| self.read_word(base, top));
        let (by_rest, by_top) =
            (self.compare(code.unsigned(), deciding[0], deciding[1]), self.compare(code, left, right));
        let is_tied = self.compare(CondCode::Eq, left, right);
        self.select(is_tied, by_rest, by_top)
    }

    fn count_long(&mut self, op: Op, input: Value) -> Value {
        let (walk, base, zero) = (self.upwards(self.dag.vt(input)), self.address_of(input), self.zero());
        let (walk, op) = match op {
            Op::Ctpop => (walk, op),
            Op::Ctlz | Op::CtlzZeroUndef => (walk, Op::Ctlz),
            _ => (walk.reversed(), Op::Cttz),
        };
        let [count] = self.each_word(walk, [zero], |this, at, [before]| {
            let word = this.read_word(base, at);
            let own = this.unary(op, word);
            let sum = this.binary(Op::Add, before, own);
            if op == Op::Ctpop {
                return [sum];
            }
            let is_empty = this.compare_with(CondCode::Eq, word, 0);
            [this.select(is_empty, sum, own)]
        });
        count
    }

    /// All ones if the integer at `base` is negative, else zero.
    fn sign_word(&mut self, vt: Vt, base: Value) -> Value {
        let at = self.index(self.upwards(vt).last());
        let top = self.read_word(base, at);
        self.with(Op::Sra, top, i64::from(self.word.bits()) - 1)
    }

    fn shift_long(&mut self, op: Op, shifted: Value, amount: Value) -> Value {
        let (vt, base, word) = (self.dag.vt(shifted), self.address_of(shifted), self.word);
        let fill = if op == Op::Sra { self.sign_word(vt, base) } else { self.zero() };
        // From a word of the result towards the words that it comes from.
        let step = if op == Op::Shl { -self.upwards(vt).step } else { self.upwards(vt).step };
        let amount = self.resize(amount, word, Extension::Any);
        let words = self.with(Op::Srl, amount, word.bits().ilog2().into());
        let words = self.resize(words, self.dag.pointer, Extension::Zero);
        let distance = self.with(Op::Mul, words, step);
        self.make_words(vt, |this, at| {
            let source = this.binary(Op::Add, at, distance);
            let [near, far] = [0, step].map(|further| {
                let from = this.offset(source, further);
                let is_inside = this.compare_with(CondCode::Ult, from, vt.bytes().into());
                let safe = this.select(is_inside, from, at);
                let word = this.read_word(base, safe);
                this.select(is_inside, word, fill)
            });
            match op {
                Op::Shl => this.op(Op::Fshl, word, &[near, far, amount]),
                _ => this.op(Op::Fshr, word, &[far, near, amount]),
            }
        })
    }

    /// A sum or a difference of two words with a carry or a borrow, and the next one.
    fn add_with_carry(&mut self, op: Op, left: Value, right: Value, carry: Value) -> (Value, Value) {
        let partial = self.binary(op, left, right);
        let result = self.binary(op, partial, carry);
        let steps =
            if op == Op::Add { [(partial, left), (result, partial)] } else { [(left, right), (partial, carry)] };
        let [first, second] = steps.map(|(less, more)| {
            let wraps = self.compare(CondCode::Ult, less, more);
            self.resize(wraps, self.word, Extension::Zero)
        });
        (result, self.binary(Op::Or, first, second))
    }

    /// Adds or subtracts the integers at two addresses, of which `to` may be one. Returns the carry or the borrow.
    fn add_words(&mut self, op: Op, vt: Vt, to: Value, operands: [Value; 2], carry: Value) -> Value {
        let [carry] = self.each_word(self.upwards(vt), [carry], |this, at, [carry]| {
            let [left, right] = operands.map(|base| this.read_word(base, at));
            let (result, carry) = this.add_with_carry(op, left, right, carry);
            this.write_word(to, at, result);
            [carry]
        });
        carry
    }

    /// Copies an integer, and negates it if `sign` is all ones.
    fn negate_words(&mut self, vt: Vt, to: Value, from: Value, sign: Value) {
        let none = self.zero();
        self.each_word(self.upwards(vt), [none], |this, at, [borrow]| {
            let word = this.read_word(from, at);
            let flipped = this.binary(Op::Xor, word, sign);
            let (result, borrow) = this.add_with_carry(Op::Sub, flipped, sign, borrow);
            this.write_word(to, at, result);
            [borrow]
        });
    }

    /// For each word of `right`, adds its product with `left` to a sum, which then moves down by a word. What leaves
    /// the sum is the low half of the whole product, and what stays is the high one.
    fn multiply_long(&mut self, left: Value, right: Value, wants_high: bool) -> Value {
        let (vt, [left, right]) = (self.dag.vt(left), [left, right].map(|operand| self.address_of(operand)));
        let (walk, word, double) = (self.upwards(vt), self.word, Vt::int(2 * self.word.bits()));
        let (low, high) = (self.stack_slot(vt), self.make_words(vt, |this, _| this.zero()));
        self.each_word(walk, [], |this, row, []| {
            let (factor, none, leaving) = (this.read_word(right, row), this.zero(), this.binary(Op::Add, low, row));
            let [carry, top] = this.each_word(walk, [none, leaving], |this, at, [carry, below]| {
                let words = [this.read_word(left, at), factor, this.read_word(high, at), carry];
                let [first, second, before, carry] = words.map(|it| this.resize(it, double, Extension::Zero));
                let product = this.binary(Op::Mul, first, second);
                let sum = [before, carry].into_iter().fold(product, |sum, term| this.binary(Op::Add, sum, term));
                let (kept, above) =
                    (this.resize(sum, word, Extension::Any), this.with(Op::Srl, sum, word.bits().into()));
                this.store(kept, below, this.word_access());
                [this.resize(above, word, Extension::Any), this.binary(Op::Add, high, at)]
            });
            this.store(carry, top, this.word_access());
            []
        });
        if wants_high { high } else { low }
    }

    fn divide_long(&mut self, op: Op, left: Value, right: Value) -> Value {
        let (vt, operands) = (self.dag.vt(left), [left, right].map(|operand| self.address_of(operand)));
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let signs = operands.map(|base| if is_signed { self.sign_word(vt, base) } else { self.zero() });
        let (quotient, divisor) = (self.stack_slot(vt), if is_signed { self.stack_slot(vt) } else { operands[1] });
        self.negate_words(vt, quotient, operands[0], signs[0]);
        if is_signed {
            self.negate_words(vt, divisor, operands[1], signs[1]);
        }
        let remainder = self.divide_words(vt, quotient, divisor);
        let (result, sign) = match op {
            Op::UDiv | Op::SDiv => (quotient, self.binary(Op::Xor, signs[0], signs[1])),
            _ => (remainder, signs[0]),
        };
        if is_signed {
            self.negate_words(vt, result, result, sign);
        }
        result
    }

    /// Turns the dividend at `number` into the quotient, a bit at a time. Returns the address of the remainder.
    fn divide_words(&mut self, vt: Vt, number: Value, divisor: Value) -> Value {
        let (none, bounds) = (self.zero(), [0, vt.bits().into()].map(|count| self.index(count)));
        let start = [none, self.make_words(vt, |this, _| this.zero()), self.stack_slot(vt)];
        let [digit, remainder, _] = self.repeat(bounds, 1, start, |this, _, [digit, remainder, spare]| {
            let top = this.add_words(Op::Add, vt, number, [number; 2], digit);
            let overflow = this.add_words(Op::Add, vt, remainder, [remainder; 2], top);
            let borrow = this.add_words(Op::Sub, vt, spare, [remainder, divisor], none);
            let fits = this.compare(CondCode::Uge, overflow, borrow);
            let digit = this.resize(fits, this.word, Extension::Zero);
            [digit, this.select(fits, spare, remainder), this.select(fits, remainder, spare)]
        });
        self.add_words(Op::Add, vt, number, [number; 2], digit);
        remainder
    }
}
