//! Integers of so many words that they are kept in memory, and worked on in loops.
//!
//! In halves, a product would take code for every pair of words, and even a sum would keep thousands of values alive.
//! Here each result has a stack object of its own, in the target's byte order, which only the operation that makes it
//! writes. So [`Form::Stored`] stays true wherever the value can be used. What has no loop here is halved as ever, and
//! the halves of a stored integer are stored integers.

use ops::{Access, CondCode, Extension, Op, Vt};

use crate::dag::{Emit, Jump, Value};
use crate::legalize::stack::{slot_access, spill, stack_slot};
use crate::legalize::{Form, Legalizer, Values};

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

pub fn is_long(out: &Legalizer<'_, '_>, vt: Vt) -> bool {
    vt.bits() > MOST_HELD_WORDS * out.word.bits()
}

/// The node of a halved type by way of memory, if that is the better way.
pub fn compute_in_memory(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let vt = if matches!(node.op, Op::Store | Op::SetCc) { out.dag.vt(out.dag.operand(value, 0)) } else { node.vt };
    if !is_long(out, vt) {
        return None;
    }
    let operands = Values::from_slice(out.dag.operands(value));
    let has_stored = operands.iter().any(|&operand| matches!(out.resolve(operand).1, Form::Stored(_)));
    let address = match (node.op, &operands[..]) {
        (Op::Load, &[address]) if out.dag.access(value).memory == vt => {
            let slot = stack_slot(out, vt);
            copy_words(out, vt, (address, out.dag.access(value)), (slot, slot_access(out, vt)));
            slot
        }
        (Op::Store, &[stored, address]) => return store_long(out, stored, address, out.dag.access(value)),
        (Op::SetCc, &[left, right]) => {
            let truth = compare_long(out, node.condition(), left, right);
            return Some(out.resize(truth, node.vt, Extension::Zero));
        }
        (Op::Ctpop | Op::Ctlz | Op::Cttz | Op::CtlzZeroUndef | Op::CttzZeroUndef, &[input]) => {
            let count = count_long(out, node.op, input);
            return Some(out.resize(count, vt, Extension::Zero));
        }
        (Op::Select, &[condition, chosen, otherwise]) if has_stored => {
            let [chosen, otherwise] = [chosen, otherwise].map(|it| address_of(out, it));
            out.select(condition, chosen, otherwise)
        }
        (Op::And | Op::Or | Op::Xor, &[left, right]) if has_stored => logic_long(out, node.op, left, right),
        (Op::Bswap | Op::BitReverse, &[input]) if has_stored => mirror_long(out, node.op, input),
        (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) if has_stored || !out.dag.is_constant(amount) => {
            shift_long(out, node.op, shifted, amount)
        }
        (Op::Add | Op::Sub, &[left, right]) => {
            let operands = [left, right].map(|it| address_of(out, it));
            let sum = stack_slot(out, vt);
            let none = zero_word(out);
            add_words(out, node.op, vt, sum, operands, none);
            sum
        }
        (Op::Mul | Op::MulHu, &[left, right]) => multiply_long(out, left, right, node.op == Op::MulHu),
        (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[left, right]) => divide_long(out, node.op, left, right),
        _ => return None,
    };
    Some(out.placeholder(vt, Form::Stored(address)))
}

/// The low and the high half of the integer at `address`.
pub fn stored_halves(out: &mut Legalizer<'_, '_>, address: Value, half: Vt) -> (Value, Value) {
    let offsets = if out.dag.is_big_endian { [half.bytes(), 0] } else { [0, half.bytes()] };
    let access = Access::new(half, word_access(out).align());
    let halves = offsets.map(|offset| match out.offset(address, offset.into()) {
        address if is_long(out, half) => out.placeholder(half, Form::Stored(address)),
        address => out.load(half, address, access),
    });
    halves.into()
}

fn address_of(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    if let (_, Form::Stored(address)) = out.resolve(value) { address } else { spill(out, value) }
}

fn zero_word(out: &mut Legalizer<'_, '_>) -> Value {
    out.int(out.word, 0)
}

fn word_access(out: &Legalizer<'_, '_>) -> Access {
    Access::new(out.word, slot_access(out, out.word).align())
}

fn read_word(out: &mut Legalizer<'_, '_>, base: Value, at: Value) -> Value {
    let address = out.binary(Op::Add, base, at);
    out.load(out.word, address, word_access(out))
}

fn write_word(out: &mut Legalizer<'_, '_>, base: Value, at: Value, word: Value) {
    let address = out.binary(Op::Add, base, at);
    out.store(word, address, word_access(out));
}

/// From the least significant word to the most.
fn upwards(out: &Legalizer<'_, '_>, vt: Vt) -> Walk {
    let walk = Walk { first: 0, step: out.word.bytes().into(), count: (vt.bits() / out.word.bits()).into() };
    if out.dag.is_big_endian { walk.reversed() } else { walk }
}

/// A loop whose counter goes from `first` until it is `end`. `body` gets the counter and the state, and gives the
/// next state. Returns the last.
fn counted_loop<const N: usize>(
    out: &mut Legalizer<'_, '_>,
    [first, end]: [Value; 2],
    step: i64,
    state: [Value; N],
    body: impl FnOnce(&mut Legalizer<'_, '_>, Value, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let types: Vec<Vt> = [first].iter().chain(&state).map(|&value| out.dag.vt(value)).collect();
    let head = out.dag.add_block(&types);
    let (done, results) = out.block(state.map(|it| out.dag.vt(it)));
    let counter = out.dag.parameters(head)[0];
    let current = std::array::from_fn(|position| out.dag.parameters(head)[position + 1]);
    out.jump(head, &[&[first], &state[..]].concat());
    out.enter(head);
    let next = body(out, counter, current);
    let stepped = out.offset(counter, step);
    let goes_on = out.compare(CondCode::Ne, stepped, end);
    out.branch(goes_on, Jump::to(head, &[&[stepped], &next[..]].concat()), Jump::to(done, &next));
    out.enter(done);
    results
}

fn each_word<const N: usize>(
    out: &mut Legalizer<'_, '_>,
    walk: Walk,
    state: [Value; N],
    body: impl FnOnce(&mut Legalizer<'_, '_>, Value, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let bounds = [walk.first, walk.last() + walk.step].map(|offset| out.index(offset));
    counted_loop(out, bounds, walk.step, state, body)
}

/// Makes an integer in a new stack object, a word at a time.
fn make_words(
    out: &mut Legalizer<'_, '_>,
    vt: Vt,
    word_at: impl FnOnce(&mut Legalizer<'_, '_>, Value) -> Value,
) -> Value {
    let result = stack_slot(out, vt);
    fill_words(out, vt, (result, slot_access(out, vt)), word_at);
    result
}

fn fill_words(
    out: &mut Legalizer<'_, '_>,
    vt: Vt,
    (to, access): (Value, Access),
    word_at: impl FnOnce(&mut Legalizer<'_, '_>, Value) -> Value,
) {
    each_word(out, upwards(out, vt), [], |out, at, []| {
        let word = word_at(out, at);
        let address = out.binary(Op::Add, to, at);
        out.store(word, address, access.piece(out.word, out.word.bytes().into()));
        []
    });
}

fn copy_words(out: &mut Legalizer<'_, '_>, vt: Vt, (from, access): (Value, Access), to: (Value, Access)) {
    fill_words(out, vt, to, |out, at| {
        let address = out.binary(Op::Add, from, at);
        out.load(out.word, address, access.piece(out.word, out.word.bytes().into()).extended(Extension::Any))
    });
}

fn store_long(out: &mut Legalizer<'_, '_>, stored: Value, address: Value, access: Access) -> Option<Value> {
    let vt = Some(out.dag.vt(stored)).filter(|&vt| vt == access.memory)?;
    match (out.resolve(stored).1, out.dag.signed(stored)) {
        (Form::Stored(from), _) => copy_words(out, vt, (from, word_access(out)), (address, access)),
        (_, Some(fill @ (0 | -1))) => fill_words(out, vt, (address, access), |out, _| out.int(out.word, fill)),
        _ => return None,
    }
    Some(out.undef(Vt::NONE))
}

fn logic_long(out: &mut Legalizer<'_, '_>, op: Op, left: Value, right: Value) -> Value {
    let operands = [left, right].map(|operand| address_of(out, operand));
    make_words(out, out.dag.vt(left), |out, at| {
        let [left, right] = operands.map(|base| read_word(out, base, at));
        out.binary(op, left, right)
    })
}

fn mirror_long(out: &mut Legalizer<'_, '_>, op: Op, input: Value) -> Value {
    let vt = out.dag.vt(input);
    let base = address_of(out, input);
    make_words(out, vt, |out, at| {
        let last = out.index((vt.bytes() - out.word.bytes()).into());
        let opposite = out.binary(Op::Sub, last, at);
        let word = read_word(out, base, opposite);
        out.unary(op, word)
    })
}

/// The highest pair of words that differ decides. Only the top words have signs.
fn compare_long(out: &mut Legalizer<'_, '_>, code: CondCode, left: Value, right: Value) -> Value {
    let walk = upwards(out, out.dag.vt(left));
    let zero = zero_word(out);
    let operands = [left, right].map(|operand| address_of(out, operand));
    let deciding = each_word(out, walk, [zero; 2], |out, at, below| {
        let words = operands.map(|base| read_word(out, base, at));
        let is_tied = out.compare(CondCode::Eq, words[0], words[1]);
        [0, 1].map(|side| out.select(is_tied, below[side], words[side]))
    });
    let top = out.index(walk.last());
    let [left, right] = operands.map(|base| read_word(out, base, top));
    let by_rest = out.compare(code.unsigned(), deciding[0], deciding[1]);
    let by_top = out.compare(code, left, right);
    let is_tied = out.compare(CondCode::Eq, left, right);
    out.select(is_tied, by_rest, by_top)
}

fn count_long(out: &mut Legalizer<'_, '_>, op: Op, input: Value) -> Value {
    let walk = upwards(out, out.dag.vt(input));
    let base = address_of(out, input);
    let zero = zero_word(out);
    let (walk, op) = match op {
        Op::Ctpop => (walk, op),
        Op::Ctlz | Op::CtlzZeroUndef => (walk, Op::Ctlz),
        _ => (walk.reversed(), Op::Cttz),
    };
    let [count] = each_word(out, walk, [zero], |out, at, [before]| {
        let word = read_word(out, base, at);
        let own = out.unary(op, word);
        let sum = out.binary(Op::Add, before, own);
        if op == Op::Ctpop {
            return [sum];
        }
        let is_empty = out.compare_with(CondCode::Eq, word, 0);
        [out.select(is_empty, sum, own)]
    });
    count
}

/// All ones if the integer at `base` is negative, else zero.
fn sign_word(out: &mut Legalizer<'_, '_>, vt: Vt, base: Value) -> Value {
    let at = out.index(upwards(out, vt).last());
    let top = read_word(out, base, at);
    out.with(Op::Sra, top, i64::from(out.word.bits()) - 1)
}

fn shift_long(out: &mut Legalizer<'_, '_>, op: Op, shifted: Value, amount: Value) -> Value {
    let vt = out.dag.vt(shifted);
    let base = address_of(out, shifted);
    let word = out.word;
    let fill = if op == Op::Sra { sign_word(out, vt, base) } else { zero_word(out) };
    // From a word of the result towards the words that it comes from.
    let step = if op == Op::Shl { -upwards(out, vt).step } else { upwards(out, vt).step };
    let amount = out.resize(amount, word, Extension::Any);
    let words = out.with(Op::Srl, amount, word.bits().ilog2().into());
    let words = out.resize(words, out.dag.pointer, Extension::Zero);
    let distance = out.with(Op::Mul, words, step);
    make_words(out, vt, |out, at| {
        let source = out.binary(Op::Add, at, distance);
        let [near, far] = [0, step].map(|further| {
            let from = out.offset(source, further);
            let is_inside = out.compare_with(CondCode::Ult, from, vt.bytes().into());
            let safe = out.select(is_inside, from, at);
            let word = read_word(out, base, safe);
            out.select(is_inside, word, fill)
        });
        match op {
            Op::Shl => out.op(Op::Fshl, word, &[near, far, amount]),
            _ => out.op(Op::Fshr, word, &[far, near, amount]),
        }
    })
}

/// A sum or a difference of two words with a carry or a borrow, and the next one.
fn add_with_carry(out: &mut Legalizer<'_, '_>, op: Op, left: Value, right: Value, carry: Value) -> (Value, Value) {
    let partial = out.binary(op, left, right);
    let result = out.binary(op, partial, carry);
    let steps = if op == Op::Add { [(partial, left), (result, partial)] } else { [(left, right), (partial, carry)] };
    let [first, second] = steps.map(|(less, more)| {
        let wraps = out.compare(CondCode::Ult, less, more);
        out.resize(wraps, out.word, Extension::Zero)
    });
    (result, out.binary(Op::Or, first, second))
}

/// Adds or subtracts the integers at two addresses, of which `to` may be one. Returns the carry or the borrow.
fn add_words(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, to: Value, operands: [Value; 2], carry: Value) -> Value {
    let [carry] = each_word(out, upwards(out, vt), [carry], |out, at, [carry]| {
        let [left, right] = operands.map(|base| read_word(out, base, at));
        let (result, carry) = add_with_carry(out, op, left, right, carry);
        write_word(out, to, at, result);
        [carry]
    });
    carry
}

/// Copies an integer, and negates it if `sign` is all ones.
fn negate_words(out: &mut Legalizer<'_, '_>, vt: Vt, to: Value, from: Value, sign: Value) {
    let none = zero_word(out);
    each_word(out, upwards(out, vt), [none], |out, at, [borrow]| {
        let word = read_word(out, from, at);
        let flipped = out.binary(Op::Xor, word, sign);
        let (result, borrow) = add_with_carry(out, Op::Sub, flipped, sign, borrow);
        write_word(out, to, at, result);
        [borrow]
    });
}

/// For each word of `right`, adds its product with `left` to a sum, which then moves down by a word. What leaves
/// the sum is the low half of the whole product, and what stays is the high one.
fn multiply_long(out: &mut Legalizer<'_, '_>, left: Value, right: Value, wants_high: bool) -> Value {
    let vt = out.dag.vt(left);
    let [left, right] = [left, right].map(|operand| address_of(out, operand));
    let walk = upwards(out, vt);
    let word = out.word;
    let double = Vt::int(2 * out.word.bits());
    let low = stack_slot(out, vt);
    let high = make_words(out, vt, |out, _| zero_word(out));
    each_word(out, walk, [], |out, row, []| {
        let factor = read_word(out, right, row);
        let none = zero_word(out);
        let leaving = out.binary(Op::Add, low, row);
        let [carry, top] = each_word(out, walk, [none, leaving], |out, at, [carry, below]| {
            let words = [read_word(out, left, at), factor, read_word(out, high, at), carry];
            let [first, second, before, carry] = words.map(|it| out.resize(it, double, Extension::Zero));
            let product = out.binary(Op::Mul, first, second);
            let sum = [before, carry].into_iter().fold(product, |sum, term| out.binary(Op::Add, sum, term));
            let kept = out.resize(sum, word, Extension::Any);
            let above = out.with(Op::Srl, sum, word.bits().into());
            out.store(kept, below, word_access(out));
            [out.resize(above, word, Extension::Any), out.binary(Op::Add, high, at)]
        });
        out.store(carry, top, word_access(out));
        []
    });
    if wants_high { high } else { low }
}

fn divide_long(out: &mut Legalizer<'_, '_>, op: Op, left: Value, right: Value) -> Value {
    let vt = out.dag.vt(left);
    let operands = [left, right].map(|operand| address_of(out, operand));
    let is_signed = matches!(op, Op::SDiv | Op::SRem);
    let signs = operands.map(|base| if is_signed { sign_word(out, vt, base) } else { zero_word(out) });
    let quotient = stack_slot(out, vt);
    let divisor = if is_signed { stack_slot(out, vt) } else { operands[1] };
    negate_words(out, vt, quotient, operands[0], signs[0]);
    if is_signed {
        negate_words(out, vt, divisor, operands[1], signs[1]);
    }
    let remainder = divide_words(out, vt, quotient, divisor);
    let (result, sign) = match op {
        Op::UDiv | Op::SDiv => (quotient, out.binary(Op::Xor, signs[0], signs[1])),
        _ => (remainder, signs[0]),
    };
    if is_signed {
        negate_words(out, vt, result, result, sign);
    }
    result
}

/// Turns the dividend at `number` into the quotient, a bit at a time. Returns the address of the remainder.
fn divide_words(out: &mut Legalizer<'_, '_>, vt: Vt, number: Value, divisor: Value) -> Value {
    let none = zero_word(out);
    let bounds = [0, vt.bits().into()].map(|count| out.index(count));
    let start = [none, make_words(out, vt, |out, _| zero_word(out)), stack_slot(out, vt)];
    let [digit, remainder, _] = counted_loop(out, bounds, 1, start, |out, _, [digit, remainder, spare]| {
        let top = add_words(out, Op::Add, vt, number, [number; 2], digit);
        let overflow = add_words(out, Op::Add, vt, remainder, [remainder; 2], top);
        let borrow = add_words(out, Op::Sub, vt, spare, [remainder, divisor], none);
        let fits = out.compare(CondCode::Uge, overflow, borrow);
        let digit = out.resize(fits, out.word, Extension::Zero);
        [digit, out.select(fits, spare, remainder), out.select(fits, remainder, spare)]
    });
    add_words(out, Op::Add, vt, number, [number; 2], digit);
    remainder
}
