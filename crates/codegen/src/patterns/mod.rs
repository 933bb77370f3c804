//! A target's patterns and types, as a function with one set of features sees them.

mod inventory;
mod matcher;
mod trace;
mod view;

use base::{Diagnostic, Idx, IdxVec};
use ops::{Op, Vt};
use target::selection::{StepId, is_filed_by_operand};
use target::{FeatureSet, RegClass, Target};

pub use self::matcher::admits_constant;
pub(crate) use self::matcher::{Admitted, Matcher, Policy, attribute};
pub use self::trace::cite;
pub(crate) use self::trace::{Anything, Trace};
pub use self::view::View;
use crate::dag::{Dag, Printer, Value};

const BUCKETS: usize = 512;

/// Make one for each thread and set of features, and keep it.
pub struct Rules<'t> {
    pub target: &'t Target,
    pub features: FeatureSet,
    pub allows_unaligned: bool,
    /// The widest integer that the CPU computes with, and the wider one that pairs of its registers hold, or `NONE`.
    pub alu: Vt,
    pub paired: Vt,
    /// How many words a chain of carries may have, or 0 if there are no patterns for one.
    pub longest_chain: u32,
    /// Whether any load or store can step its address.
    pub has_stepping: bool,
    /// No type, and then the legal ones in their order, each with its class.
    types: Vec<(Vt, RegClass)>,
    /// Where the scalable ones start.
    first_scalable: usize,
    /// An open hash table of positions in `types`.
    buckets: Box<[(Vt, u8); BUCKETS]>,
    /// For each type and operation, where its patterns and its expansions start.
    starts: Vec<[StepId; 2]>,
    holders: IdxVec<RegClass, RegClass>,
}

const EMPTY: (Vt, u8) = (Vt(u32::MAX), u8::MAX);

#[inline]
fn bucket(vt: Vt) -> usize {
    (vt.0.wrapping_mul(0x9e37_79b1) >> 23) as usize % BUCKETS
}

impl<'t> Rules<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        let registers = &target.registers;
        let meets = |requirement| target.features.meets(features, requirement);
        let exists = |&&(class, requirement): &&(RegClass, _)| {
            meets(requirement) && registers[class].order.iter().any(|&reg| meets(registers[reg].requires))
        };
        let legal =
            target.selection.types.iter().filter_map(|(vt, classes)| Some((*vt, classes.iter().find(exists)?.0)));
        let types: Vec<_> = [(Vt::NONE, RegClass::NONE)].into_iter().chain(legal).collect();
        let mut buckets = Box::new([EMPTY; BUCKETS]);
        for (position, &(vt, _)) in types.iter().enumerate() {
            let free = (bucket(vt)..).map(|bucket| bucket % BUCKETS).find(|&bucket| buckets[bucket] == EMPTY);
            buckets[free.expect("there are more buckets than types")] = (vt, position as u8);
        }
        let starts = vec![[StepId::NONE; 2]; types.len() * Op::ALL.len()];
        let holders = registers.classes.ids().map(|class| holder(target, &types, class)).collect();
        let allows_unaligned =
            target.selection.unaligned.iter().any(|&requirement| target.features.meets(features, requirement));
        let (alu, paired, longest_chain, has_stepping) = (Vt::NONE, Vt::NONE, 0, false);
        let mut rules = Self {
            allows_unaligned,
            alu,
            paired,
            longest_chain,
            has_stepping,
            target,
            features,
            first_scalable: types.partition_point(|(vt, _)| !vt.is_scalable()),
            types,
            buckets,
            starts,
            holders,
        };
        for root in &target.selection.roots {
            if let Some(position) = rules.position(root.vt) {
                rules.starts[position * Op::ALL.len() + root.op as usize] = [root.patterns, root.expansions];
                rules.has_stepping |= root.op.steps();
            }
        }
        rules.measure_alu();
        rules
    }

    fn measure_alu(&mut self) {
        /// No chain is longer, and each leaves this many registers to the rest of the function.
        const LONGEST_CHAIN: usize = 8;
        const SPARE_REGISTERS: usize = 2;
        let Some(word) = self.legal_types().rfind(|vt| vt.is_scalar_int()) else { return };
        let (half, registers) = (Vt::int(word.bits() / 2), &self.target.registers);
        let has = |op, vt| self.starts_of(op, vt)[0] != StepId::NONE;
        let carries = |vt| [Op::AddE, Op::SubE, Op::SrlE].into_iter().any(|op| has(op, vt));
        let is_pair = |&reg: &target::Reg| {
            registers
                .halves(reg)
                .is_some_and(|halves| halves.iter().all(|&it| registers[self.class_of(half)].contains(it)))
        };
        let is_paired = self.is_legal(half)
            && (carries(half) || has(Op::Add, half) && !has(Op::Add, word))
            && registers[self.class_of(word)]
                .order
                .iter()
                .all(|reg| is_pair(reg) || *reg == self.target.frame.layout.stack_pointer);
        let alu = if is_paired { half } else { word };
        let room = registers[self.class_of(alu)].order.len().saturating_sub(SPARE_REGISTERS) / 2;
        self.longest_chain = if carries(alu) { room.clamp(2, LONGEST_CHAIN) as u32 } else { 0 };
        (self.alu, self.paired) = (alu, if is_paired { word } else { Vt::NONE });
    }

    #[inline]
    fn position(&self, vt: Vt) -> Option<usize> {
        let mut bucket = bucket(vt);
        loop {
            match self.buckets[bucket] {
                (known, position) if known == vt => return Some(position.into()),
                EMPTY => return None,
                _ => bucket = (bucket + 1) % BUCKETS,
            }
        }
    }

    /// Whether registers hold the type. Having no value is legal too.
    #[inline]
    pub fn is_legal(&self, vt: Vt) -> bool {
        self.position(vt).is_some()
    }

    /// Those of a fixed size. Scalars come before vectors, and narrow ones before wide ones.
    pub fn legal_types(&self) -> impl DoubleEndedIterator<Item = Vt> + Clone {
        self.types[1..self.first_scalable].iter().map(|&(vt, _)| vt)
    }

    pub fn scalable_types(&self) -> impl Iterator<Item = Vt> {
        self.types[self.first_scalable..].iter().map(|&(vt, _)| vt)
    }

    /// The class of the registers that hold a legal type, or `NONE`.
    #[inline]
    pub fn class_of(&self, vt: Vt) -> RegClass {
        self.position(vt).map_or(RegClass::NONE, |position| self.types[position].1)
    }

    /// The class for a virtual register that is used as a member of `class`, or as a view of one.
    #[inline]
    pub(crate) fn holder(&self, class: RegClass) -> RegClass {
        self.holders[class]
    }

    /// Where the patterns and the expansions for `op` at this type start.
    #[inline]
    pub(crate) fn starts_of(&self, op: Op, vt: Vt) -> [StepId; 2] {
        self.position(vt).map_or([StepId::NONE; 2], |position| self.starts[position * Op::ALL.len() + op as usize])
    }

    #[inline]
    pub(crate) fn starts(&self, dag: &Dag, value: Value) -> [StepId; 2] {
        let node = &dag[value];
        self.starts_of(node.op, if is_filed_by_operand(node.op) { dag.vt(dag.operand(value, 0)) } else { node.vt })
    }
}

fn holder(target: &Target, types: &[(Vt, RegClass)], class: RegClass) -> RegClass {
    let registers = &target.registers;
    let info = &target.registers[class];
    let mut holders = types[1..].iter().filter(|(vt, _)| info.types.is_empty() || info.types.contains(vt));
    let has_view = |holder: RegClass| {
        let is_within = |&reg: &target::Reg| registers.view(reg, holder).is_some() || !info.contains(reg);
        !info.members.is_empty() && info.order.iter().chain(info.members.first()).all(is_within)
    };
    holders
        .find(|&&(_, holder)| holder.index() == class.index() || has_view(holder))
        .map_or(class, |&(_, holder)| holder)
}

#[cold]
pub(crate) fn cannot_select(dag: &Dag, rules: &Rules<'_>, value: Value) -> Diagnostic {
    let printer = Printer { dag, target: rules.target, symbols: None };
    let view = View { dag, features: rules.features, uses: None };
    let error =
        Diagnostic::error(format!("target `{}` has no pattern for {}", rules.target.name, printer.summary(value)));
    let misses = Trace::take(printer, &view, &Anything, rules.starts(dag, value)[0], value).near_misses();
    let error = misses.into_iter().fold(error, |error, miss| error.note(format!("why not {miss}")));
    error.note("`dagsmith target check` lists what a description lacks")
}
