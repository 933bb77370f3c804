//! DWARF expressions: reading LLVM's, and putting together those that are written.
//!
//! The debugger's stack holds integers of the size of an address. A narrower value is right in its low bits only, until
//! it is extended.

use gimli::DwOp;
use gimli::constants as dw;
use ir::{Item, Node};
use mc::Symbol;
use smallvec::{SmallVec, smallvec};

use super::words::constant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An operation without operands.
    Plain(DwOp),
    Unsigned(u64),
    Signed(i64),
    Plus(u64),
    /// Replaces an address by so many bytes from there.
    Load(u8),
    /// The variable is in this register.
    In(u16),
    /// The contents of a register, the frame's base or a symbol's address, plus an offset.
    Register(u16, i64),
    Frame(i64),
    Address(Symbol, i64),
    ThreadOffset(Symbol),
    /// What the register held when the function was entered.
    OnEntry(u16),
    /// The variable is the first so many of these bytes.
    Bytes([u8; 8], u8),
    /// The steps since the last piece tell where so many bits are.
    Piece(u64),
    /// In an [`Expression`], one of the values that it is applied to.
    Argument(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps(pub SmallVec<[Step; 3]>);

impl Steps {
    /// Folds a constant into the address before it.
    pub fn push(&mut self, step: Step) {
        match (self.0.last_mut(), step) {
            (_, Step::Plus(0)) => {}
            (Some(Step::Register(_, own) | Step::Frame(own) | Step::Address(_, own)), Step::Plus(more)) => {
                *own = own.wrapping_add(more as i64);
            }
            _ => self.0.push(step),
        }
    }

    pub fn add(&mut self, number: i64) {
        if number >= 0 || matches!(self.0.last(), Some(Step::Register(..) | Step::Frame(_))) {
            self.push(Step::Plus(number as u64));
        } else {
            self.apply(dw::DW_OP_minus, number.unsigned_abs());
        }
    }

    fn apply(&mut self, op: DwOp, number: u64) {
        self.0.extend([Step::Unsigned(number), Step::Plain(op)]);
    }

    /// Extends the low `bits` of the top of a stack that is `width` bits wide.
    pub fn extend(&mut self, bits: u32, is_signed: bool, width: u32) {
        match self.0.last_mut() {
            _ if bits >= width => {}
            Some(Step::Signed(_)) if is_signed => {}
            Some(Step::Signed(number)) if *number >= 0 => {}
            Some(Step::Load(bytes)) if !is_signed && u32::from(*bytes) * 8 == bits => {}
            _ if is_signed => {
                self.apply(dw::DW_OP_shl, (width - bits).into());
                self.apply(dw::DW_OP_shra, (width - bits).into());
            }
            _ => self.apply(dw::DW_OP_and, ops::low_mask(bits)),
        }
    }

    /// Whether they say that all of the variable is in memory.
    pub fn is_address(&self) -> bool {
        let is_other = |step: &Step| {
            matches!(step, Step::Piece(_) | Step::In(_) | Step::Bytes(..) | Step::Plain(dw::DW_OP_stack_value))
        };
        !self.0.last().is_some_and(is_other)
    }

    /// Whether they tell of no bit of the variable.
    pub fn is_nowhere(&self) -> bool {
        self.0.iter().all(|step| matches!(step, Step::Piece(_)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The variable is the one value, wherever that is.
    Itself,
    /// The steps compute the variable.
    Value,
    /// They compute its address.
    Address,
    /// They cannot be told to a debugger.
    #[default]
    Unknown,
}

/// A `DIExpression`, in steps that DWARF has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    pub meaning: Meaning,
    /// They start with an `Argument`, unless they name their arguments themselves.
    pub steps: Steps,
    /// Whether they take narrow arguments as signed.
    pub is_signed: bool,
}

impl Expression {
    /// With the offset and the size in bits of the fragment that it is about. `is_address` says that it is applied to
    /// the variable's address, and `width` is that of an address.
    pub fn read(node: &Node<'_>, is_address: bool, width: u32) -> (Self, Option<(u64, u64)>) {
        if node.items.is_empty() {
            let meaning = if is_address { Meaning::Address } else { Meaning::Itself };
            return (Self { meaning, steps: Steps(smallvec![Step::Argument(0)]), is_signed: false }, None);
        }
        let mut items: SmallVec<[&Item<'_>; 8]> = node.items.iter().map(|item| &item.1).collect();
        let mut fragment = None;
        if let [.., Item::Word(b"DW_OP_LLVM_fragment"), &Item::Int(offset), &Item::Int(bits)] = items[..] {
            fragment = Some((offset as u64, bits as u64));
            items.truncate(items.len() - 3);
        }
        let expression = translate(&items, width).map(|steps| Self::classify(steps, is_address));
        (expression.unwrap_or_default(), fragment)
    }

    fn classify(mut steps: Steps, is_address: bool) -> Self {
        let is_value = steps.0.last() == Some(&Step::Plain(dw::DW_OP_stack_value));
        steps.0.truncate(steps.0.len() - usize::from(is_value));
        let meaning = match steps.0[..] {
            [Step::Argument(0)] if is_value || !is_address => Meaning::Itself,
            _ if is_value => Meaning::Value,
            _ => Meaning::Address,
        };
        if meaning == Meaning::Address && !is_address && steps.0.last() == Some(&Step::Plain(dw::DW_OP_deref)) {
            steps.0.pop();
        }
        let is_signed = |step: &Step| matches!(step, Step::Signed(_) | Step::Plain(dw::DW_OP_div | dw::DW_OP_shra));
        Self { meaning, is_signed: steps.0.iter().any(is_signed), steps }
    }
}

fn translate(items: &[&Item<'_>], width: u32) -> Option<Steps> {
    let mut steps = Steps::default();
    if !items.contains(&&Item::Word(b"DW_OP_LLVM_arg")) {
        steps.push(Step::Argument(0));
    }
    let mut items = items.iter().copied();
    while let Some(item) = items.next() {
        let mut number = || match items.next()? {
            Item::Int(number) => Some(*number as u64),
            Item::Wide(number) => Some(number.low_u128() as u64),
            word => constant(word).map(u64::from),
        };
        let fitting = |bits: u64| u32::try_from(bits).ok().filter(|bits| (1..=width).contains(bits));
        match *item {
            Item::Word(b"DW_OP_LLVM_arg") => steps.push(Step::Argument(number()?.try_into().ok()?)),
            Item::Word(b"DW_OP_LLVM_convert") => {
                let (bits, encoding) = (fitting(number()?)?, number()?);
                steps.extend(bits, encoding == dw::DW_ATE_signed.0.into(), width);
            }
            Item::Word(word @ (b"DW_OP_LLVM_extract_bits_sext" | b"DW_OP_LLVM_extract_bits_zext")) => {
                let (offset, bits) = (number()?, fitting(number()?)?);
                fitting(offset.checked_add(bits.into())?)?;
                steps.apply(dw::DW_OP_shr, offset);
                steps.extend(bits, word.ends_with(b"sext"), width);
            }
            _ => steps.push(match DwOp(constant(item)?.try_into().ok()?) {
                dw::DW_OP_constu => Step::Unsigned(number()?),
                dw::DW_OP_consts => Step::Signed(number()? as i64),
                dw::DW_OP_plus_uconst => Step::Plus(number()?),
                dw::DW_OP_deref_size => Step::Load((fitting(number()?.checked_mul(8)?)? / 8) as u8),
                op if takes_no_operand(op) => Step::Plain(op),
                _ => return None,
            }),
        }
    }
    Some(steps)
}

fn takes_no_operand(op: DwOp) -> bool {
    let runs = [
        (dw::DW_OP_dup, dw::DW_OP_over),
        (dw::DW_OP_swap, dw::DW_OP_rot),
        (dw::DW_OP_abs, dw::DW_OP_plus),
        (dw::DW_OP_shl, dw::DW_OP_xor),
        (dw::DW_OP_eq, dw::DW_OP_ne),
        (dw::DW_OP_lit0, dw::DW_OP_lit31),
    ];
    matches!(op, dw::DW_OP_deref | dw::DW_OP_stack_value) || runs.iter().any(|run| (run.0..=run.1).contains(&op))
}
