//! Type inference: every way to give the nodes of a pattern legal types.

use base::Result;
use ops::Vt;
use rustc_hash::FxHashMap;

use super::tree::Tree;

/// A bit for each type of a [`Universe`].
pub type TypeSet = u128;
/// The type of what has no value.
pub const NO_VALUE: TypeSet = 1;
pub const MOST_TYPES: usize = TypeSet::BITS as usize;
const MOST_SOLUTIONS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Narrower,
    Lanes,
    Size,
    Element,
    Part,
    Truth,
}

#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    Within(usize, TypeSet),
    Related(Relation, usize, usize),
}

/// No type, and then the legal ones.
pub struct Universe(pub Vec<Vt>);

impl Universe {
    pub fn all(&self, wanted: impl Fn(Vt) -> bool) -> TypeSet {
        self.0.iter().enumerate().filter(|&(_, &vt)| wanted(vt)).fold(0, |set, (position, _)| set | 1 << position)
    }

    pub fn values(&self) -> TypeSet {
        self.all(|vt| vt != Vt::NONE)
    }

    fn members(&self, set: TypeSet) -> impl Iterator<Item = (TypeSet, Vt)> + Clone {
        let lowest = |rest: &TypeSet| Some(rest & rest.wrapping_sub(1));
        std::iter::successors(Some(set), lowest)
            .take_while(|&rest| rest != 0)
            .map(|rest| (1 << rest.trailing_zeros(), self.0[rest.trailing_zeros() as usize]))
    }

    fn holds(&self, relation: Relation, a: Vt, b: Vt) -> bool {
        match relation {
            Relation::Same => a == b,
            Relation::Narrower => a.bits() < b.bits(),
            Relation::Lanes => a.has_lanes_of(b),
            Relation::Size => a.has_size_of(b),
            Relation::Element if b.is_int() => {
                let holders = self.0.iter().filter(|vt| vt.is_scalar_int() && vt.bits() >= b.bits());
                b.is_vector() && holders.min() == Some(&a)
            }
            Relation::Element => b.is_vector() && a == b.element(),
            Relation::Part => a.is_vector() && a.element() == b.element() && a < b,
            Relation::Truth if b.is_vector() => a == b.as_int() || a == b.with_bits(1),
            Relation::Truth => self.0.iter().filter(|vt| vt.is_scalar_int()).min() == Some(&a),
        }
    }
}

/// The unknown types of one pattern, and what ties them together.
#[derive(Default)]
pub struct System<'r> {
    sets: Vec<TypeSet>,
    relations: Vec<(Relation, usize, usize)>,
    named: FxHashMap<&'r str, usize>,
    /// Pairs that have one type in any DAG, not only in those that the pattern matches.
    pub always_same: Vec<(usize, usize)>,
    /// Those that have one type in any DAG.
    pub always_known: Vec<usize>,
}

impl<'r> System<'r> {
    /// Gives each node of `tree` an unknown.
    pub fn add(&mut self, tree: &mut Tree<'r>) {
        tree.unknown = self.sets.len();
        self.sets.push(tree.types);
        for name in &tree.names {
            let first = *self.named.entry(name).or_insert(tree.unknown);
            if tree.is_operand() {
                self.same(first, tree.unknown);
            }
        }
        tree.children.iter_mut().for_each(|child| self.add(child));
        let unknown = |position: usize| if position == 0 { tree.unknown } else { tree.children[position - 1].unknown };
        for &constraint in &tree.constraints {
            match constraint {
                Constraint::Within(position, set) => {
                    self.sets[unknown(position)] &= set;
                    self.always_known.extend((set.count_ones() == 1).then(|| unknown(position)));
                }
                Constraint::Related(relation, a, b) => {
                    self.relations.push((relation, unknown(a), unknown(b)));
                    self.always_same.extend((relation == Relation::Same).then(|| (unknown(a), unknown(b))));
                }
            }
        }
    }

    pub fn same(&mut self, a: usize, b: usize) {
        self.relations.push((Relation::Same, a, b));
    }

    /// The type of each unknown, for every solution.
    pub fn solve(&self, universe: &Universe, tree: &Tree<'r>) -> Result<Vec<Vec<Vt>>> {
        let mut solutions = Vec::new();
        self.search(universe, self.sets.clone(), &mut solutions);
        let legal = || universe.0[1..].iter().map(Vt::to_string).collect::<Vec<_>>().join(", ");
        match solutions.len() {
            0 => Err(tree
                .written
                .error("no types fit this pattern")
                .note(format!("the register classes hold: {}", legal()))
                .note(
                    "the amount of a shift has the type of what is shifted; a narrow load is `zextloadi8` and the like",
                )),
            MOST_SOLUTIONS.. => Err(tree
                .written
                .error("the types of this pattern cannot be inferred")
                .note("name some of them, as in `(i32 (add ...))` or `i32:$a`")),
            _ => Ok(solutions),
        }
    }

    fn search(&self, universe: &Universe, mut sets: Vec<TypeSet>, solutions: &mut Vec<Vec<Vt>>) {
        while self.narrow(universe, &mut sets) {}
        if sets.contains(&0) || solutions.len() >= MOST_SOLUTIONS {
            return;
        }
        let Some(open) = sets.iter().position(|set| set.count_ones() > 1) else {
            solutions.push(sets.iter().map(|set| universe.0[set.trailing_zeros() as usize]).collect());
            return;
        };
        for (choice, _) in universe.members(sets[open]) {
            let mut chosen = sets.clone();
            chosen[open] = choice;
            self.search(universe, chosen, solutions);
        }
    }

    /// Drops the types that some relation rules out, and says whether there were any.
    fn narrow(&self, universe: &Universe, sets: &mut [TypeSet]) -> bool {
        let mut changed = false;
        for &(relation, a, b) in &self.relations {
            let mut kept = (0, 0);
            if relation == Relation::Same {
                kept = (sets[a] & sets[b], sets[a] & sets[b]);
            } else {
                for (left_bit, left) in universe.members(sets[a]) {
                    for (right_bit, _) in universe.members(sets[b]).filter(|b| universe.holds(relation, left, b.1)) {
                        kept = (kept.0 | left_bit, kept.1 | right_bit);
                    }
                }
            }
            changed |= kept != (sets[a], sets[b]);
            (sets[a], sets[b]) = kept;
        }
        changed
    }
}
