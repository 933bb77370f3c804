//! The rewrites of scalar integers, as data. `integers.rules` has them and says how they are written, and a test proves
//! each.

mod parse;

use std::sync::LazyLock;

use ops::{CondCode, Flags, Op};

pub use self::parse::parse;

pub const TEXT: &str = include_str!("integers.rules");
pub const MOST_NAMES: usize = 6;
pub const MOST_WIDTHS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Apply(Op),
    Compare(CondCode),
    Select,
}

impl Head {
    const COUNT: usize = Op::ALL.len() + CondCode::Ne as usize + 1;

    #[inline]
    pub fn number(self) -> u8 {
        match self {
            Self::Apply(op) => op as u8,
            Self::Select => Op::ALL.len() as u8,
            Self::Compare(code) => Op::ALL.len() as u8 + code as u8,
        }
    }
}

/// What a rule can ask about a name. The answer has the same width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Bits,
    Ones,
    /// The bits that may be set.
    Possible,
}

impl Query {
    #[inline]
    pub fn answer(self, bits: u32, zeros: impl FnOnce() -> u64) -> i64 {
        match self {
            Self::Bits => bits.into(),
            Self::Ones => -1,
            Self::Possible => !zeros() as i64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Variable(u8),
    Constant(u8),
    Number(i64),
    /// The least signed number.
    Least,
    Query(Query),
    /// A private one matches only a node that has no other use.
    Operation {
        head: Head,
        flags: Flags,
        is_private: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub shape: Shape,
    /// Terms that must be equally wide have the same number here. 0 stands for one bit.
    pub width: u8,
    /// Whether its value is known when the rule is applied.
    pub is_constant: bool,
    pub operands: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// As it is written, with its choices made.
    pub text: String,
    pub pattern: Term,
    pub result: Term,
    pub conditions: Vec<Term>,
}

/// A byte for what each operand is, so that most rules are turned away by one comparison.
pub mod signature {
    pub const CONSTANT: u8 = u8::MAX;
    pub const OTHER: u8 = u8::MAX - 1;

    #[inline]
    pub fn of(classes: impl Iterator<Item = u8>) -> u32 {
        classes.fold(0, |all, class| all << 8 | u32::from(class))
    }
}

#[derive(Clone, Copy)]
pub struct Signature {
    wanted: u32,
    mask: u32,
}

impl Signature {
    fn of(pattern: &Term) -> Self {
        let classes = pattern.operands.iter().map(|operand| match operand.shape {
            Shape::Variable(_) => None,
            Shape::Operation { head, .. } => Some(head.number()),
            _ => Some(signature::CONSTANT),
        });
        Self {
            wanted: signature::of(classes.clone().map(|class| class.unwrap_or(0))),
            mask: signature::of(classes.map(|class| class.map_or(0, |_| u8::MAX))),
        }
    }

    #[inline]
    pub fn admits(self, signature: u32) -> bool {
        signature & self.mask == self.wanted
    }
}

/// The rules for each head, in the order of the text.
pub struct Index(Vec<Vec<(Signature, Rule)>>);

impl Index {
    #[inline]
    pub fn of(&self, head: Head) -> &[(Signature, Rule)] {
        &self.0[usize::from(head.number())]
    }
}

pub fn index() -> &'static Index {
    const { assert!(Head::COUNT < signature::OTHER as usize) };
    static INDEX: LazyLock<Index> = LazyLock::new(|| {
        let mut lists = vec![Vec::new(); Head::COUNT];
        for rule in parse(TEXT) {
            let Shape::Operation { head, .. } = rule.pattern.shape else { unreachable!("a pattern is an operation") };
            for pattern in orders(&rule.pattern) {
                let rule = Rule {
                    text: String::new(),
                    pattern,
                    result: rule.result.clone(),
                    conditions: rule.conditions.clone(),
                };
                lists[usize::from(head.number())].push((Signature::of(&rule.pattern), rule));
            }
        }
        Index(lists)
    });
    &INDEX
}

/// The pattern with the operands of its commutative operations in every order. Constants are always on the right.
fn orders(term: &Term) -> Vec<Term> {
    let mut all = vec![term.clone()];
    for (position, operand) in term.operands.iter().enumerate().filter(|(_, operand)| !operand.operands.is_empty()) {
        let with = |outer: &Term, inner: &Term| {
            let mut outer = outer.clone();
            outer.operands[position] = inner.clone();
            outer
        };
        let inner = orders(operand);
        all = all.iter().flat_map(|outer| inner.iter().map(|inner| with(outer, inner))).collect();
    }
    let commutes = match term.shape {
        Shape::Operation { head: Head::Apply(op), .. } => op.commutes(),
        Shape::Operation { head: Head::Compare(code), .. } => code.is_equality(),
        _ => false,
    };
    if commutes && !term.operands[1].is_constant && term.operands[0] != term.operands[1] {
        all.extend_from_within(..);
        let half = all.len() / 2;
        all[half..].iter_mut().for_each(|term| term.operands.swap(0, 1));
    }
    all
}
