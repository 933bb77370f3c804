//! A finished function as DWARF describes it, ready to be put into its unit.

use base::Idx;
use gimli::write::{Address, Expression, Location, LocationList, Range, RangeList};
use ir::{GlobalId, Metadata};
use mc::{Line, Part, Symbol};

use super::Shared;
use super::expression::{Step, Steps, encode};
use super::follower::{Mark, Stay, Trail};

/// What an address stands for. `gimli` carries it as the two numbers of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// So many bytes into a function that has been encoded.
    Code(GlobalId, u64),
    /// A label of a function that has been printed, or the byte before it.
    Label(GlobalId, Symbol, bool),
    /// In an expression: an address, or the offset of a thread-local variable.
    Object(Symbol, i64),
    ThreadOffset(Symbol),
}

impl From<Referent> for Address {
    fn from(referent: Referent) -> Self {
        let (kind, id, addend) = match referent {
            Referent::Code(function, offset) => (0, function.0, offset as i64),
            Referent::Label(function, label, is_behind) => {
                (1, function.0, i64::from(label.0) << 1 | i64::from(is_behind))
            }
            Referent::Object(symbol, offset) => (2, symbol.0, offset),
            Referent::ThreadOffset(symbol) => (3, symbol.0, 0),
        };
        Self::Symbol { symbol: (id as usize) << 2 | kind, addend }
    }
}

impl Referent {
    /// The other way.
    pub fn of(symbol: usize, addend: i64) -> Self {
        let id = (symbol >> 2) as u32;
        match symbol & 3 {
            0 => Self::Code(GlobalId(id), addend as u64),
            1 => Self::Label(GlobalId(id), Symbol((addend >> 1) as u32), addend & 1 == 1),
            2 => Self::Object(Symbol(id), addend),
            _ => Self::ThreadOffset(Symbol(id)),
        }
    }
}

/// The code of a scope.
pub enum Extent {
    Nothing,
    One(Referent, Referent),
    Several(RangeList),
}

pub enum Whereabouts {
    Nowhere,
    Always(Expression),
    Listed(LocationList),
}

/// A function, a block or an inlined call. Here and below, a scope is an index into [`Description::scopes`].
pub struct Scope {
    pub node: Metadata,
    pub parent: usize,
    pub call: Option<Line>,
    pub extent: Extent,
}

pub struct CallSite {
    pub callee: Option<GlobalId>,
    pub is_tail: bool,
    pub after: Referent,
    /// A register and its value.
    pub arguments: Vec<[Expression; 2]>,
}

pub struct Description {
    pub function: GlobalId,
    pub frame_base: Expression,
    pub is_optimized: bool,
    /// Whether some variable is found by what the caller has passed.
    pub needs_call_sites: bool,
    /// The function comes first, and each scope before those within it.
    pub scopes: Vec<Scope>,
    /// Those whose scope has code, the parameters first and in order.
    pub variables: Vec<(Metadata, usize, Whereabouts)>,
    pub labels: Vec<(Metadata, usize, Referent)>,
    pub calls: Vec<CallSite>,
}

struct Settler<'a> {
    function: GlobalId,
    marks: Vec<Referent>,
    /// In a split list, DWARF 4 has no way to count from a base, and gdb 13 overlooks that of DWARF 5.
    has_relative_places: bool,
    trail: &'a Trail,
}

impl Trail {
    /// The label of the function's first instruction.
    pub fn start(&self) -> Symbol {
        self.marks[Mark(0)].0
    }

    /// `part` is the function's own.
    pub fn describe(&self, function: GlobalId, part: &Part, shared: &Shared) -> Description {
        let start = part.offset_of(self.start());
        let marks = self.marks.iter().map(|&(label, is_behind)| match part.offset_of(label).zip(start) {
            Some((offset, start)) => Referent::Code(function, offset - start - u64::from(is_behind)),
            None => Referent::Label(function, label, is_behind),
        });
        let has_relative_places = !shared.is_split;
        Settler { function, marks: marks.collect(), has_relative_places, trail: self }.description()
    }
}

impl Settler<'_> {
    fn description(&self) -> Description {
        let trail = self.trail;
        let scopes = trail.scopes.iter().zip(trail.ranges.iter()).map(|(scope, ranges)| Scope {
            node: scope.node,
            parent: scope.parent.0 as usize,
            call: scope.call,
            extent: self.extent(ranges, scope.parent.some().is_none()),
        });
        let scopes: Vec<Scope> = scopes.collect();
        let has_code = |scope: usize| !matches!(scopes[scope].extent, Extent::Nothing);
        let mut variables: Vec<_> = trail.variables.iter().zip(trail.stays.iter()).collect();
        variables.retain(|(variable, _)| has_code(variable.scope.index()));
        variables.sort_by_key(|(variable, _)| variable.rank);
        let variables = variables.iter().map(|(it, stays)| (it.node, it.scope.index(), self.whereabouts(stays)));
        let labels = trail.labels.iter().map(|&(node, scope, mark)| (node, scope.index(), self.marks[mark.index()]));
        let calls = trail.calls.iter().map(|(call, after)| {
            let argument =
                |(register, value): &(u16, Steps)| [&Steps([Step::In(*register)][..].into()), value].map(encode);
            let (after, arguments) = (self.marks[after.index()], call.arguments.iter().map(argument).collect());
            CallSite { callee: call.callee, is_tail: call.is_tail, after, arguments }
        });
        let mut steps = trail.stays.iter().flatten().flat_map(|stay| &stay.steps.0);
        Description {
            function: self.function,
            frame_base: encode(&trail.frame_base),
            is_optimized: trail.is_optimized,
            needs_call_sites: steps.any(|step| matches!(step, Step::OnEntry(_))),
            variables: variables.collect(),
            labels: labels.filter(|label| has_code(label.1)).collect(),
            calls: calls.collect(),
            scopes,
        }
    }

    /// Nothing if it is known to be empty.
    fn range(&self, start: Mark, end: Mark) -> Option<(Referent, Referent)> {
        Some((self.marks[start.index()], self.marks[end.index()])).filter(|range| range.0 != range.1)
    }

    fn base(&self) -> Option<Address> {
        matches!(self.marks[0], Referent::Code(..)).then(|| self.marks[0].into())
    }

    fn extent(&self, ranges: &[(Mark, Mark)], is_function: bool) -> Extent {
        if let (true, &[(start, end)]) = (is_function, ranges) {
            return Extent::One(self.marks[start.index()], self.marks[end.index()]);
        }
        match &ranges.iter().filter_map(|&(start, end)| self.range(start, end)).collect::<Vec<_>>()[..] {
            [] => Extent::Nothing,
            &[(start, end)] => Extent::One(start, end),
            several => {
                let ranges = several.iter().map(|&range| match range {
                    (Referent::Code(_, begin), Referent::Code(_, end)) => Range::OffsetPair { begin, end },
                    (begin, end) => Range::StartEnd { begin: begin.into(), end: end.into() },
                });
                let base = self.base().map(|address| Range::BaseAddress { address });
                Extent::Several(RangeList(base.into_iter().chain(ranges).collect()))
            }
        }
    }

    fn whereabouts(&self, stays: &[Stay]) -> Whereabouts {
        let known = || stays.iter().filter(|stay| !stay.steps.0.is_empty());
        if let (Some(only), 1) = (known().next(), stays.len()) {
            return Whereabouts::Always(encode(&only.steps));
        }
        let base = self.base().filter(|_| self.has_relative_places);
        let mut list: Vec<_> = base.map(|address| Location::BaseAddress { address }).into_iter().collect();
        list.extend(known().filter_map(|stay| {
            let data = encode(&stay.steps);
            Some(match self.range(stay.start, stay.end)? {
                (Referent::Code(_, begin), Referent::Code(_, end)) if base.is_some() => {
                    Location::OffsetPair { begin, end, data }
                }
                (begin @ Referent::Code(_, start), Referent::Code(_, end)) => {
                    Location::StartLength { begin: begin.into(), length: end - start, data }
                }
                (begin, end) => Location::StartEnd { begin: begin.into(), end: end.into(), data },
            })
        }));
        if list.len() == usize::from(base.is_some()) {
            Whereabouts::Nowhere
        } else {
            Whereabouts::Listed(LocationList(list))
        }
    }
}
