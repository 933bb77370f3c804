//! A finished function as DWARF describes it, ready to be put into its unit.

use base::{Idx, Slice};
use ir::{GlobalId, Metadata};
use mc::{Line, Part, Symbol};

use super::Shared;
use super::calls::Call;
use super::encoded::{Encoded, Referent};
use super::expression::Step;
use super::follower::{Mark, Stay, Trail};
use super::lists::Stretch;

/// The code of a scope.
#[derive(Clone, Copy)]
pub enum Extent {
    Nothing,
    One(Referent, Referent),
    /// An offset in [`Tables::ranges`].
    Several(u32),
}

#[derive(Clone, Copy)]
pub enum Whereabouts {
    Nowhere,
    Always(Slice),
    /// An offset in [`Tables::locations`].
    Listed(u32),
}

/// What entries refer to, encoded. A `Slice` in this file is one of the expressions.
pub struct Tables {
    pub expressions: Encoded,
    pub ranges: Encoded,
    pub locations: Encoded,
}

impl Tables {
    pub fn new(shared: &Shared) -> Self {
        let [expressions, locations] = [(); 2].map(|()| Encoded::new(shared.encoding));
        Self { expressions, ranges: Encoded::for_ranges(shared.encoding), locations }
    }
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
    pub arguments: Vec<[Slice; 2]>,
}

pub struct Description {
    pub function: GlobalId,
    /// An index into [`Shared::units`].
    pub unit: u16,
    pub tables: Tables,
    pub frame_base: Slice,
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

struct Settler {
    marks: Vec<Referent>,
    tables: Tables,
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
        Settler { marks: marks.collect(), tables: Tables::new(shared) }.description(function, self)
    }
}

impl Settler {
    fn description(mut self, function: GlobalId, trail: &Trail) -> Description {
        let mut scopes: Vec<Scope> = Vec::with_capacity(trail.scopes.len());
        for (scope, ranges) in trail.scopes.iter().zip(trail.ranges.iter()) {
            let parent = scope.parent.0 as usize;
            let extent = match scope.parent.some().filter(|&outer| trail.ranges[outer] == *ranges) {
                Some(_) if parent > 0 => scopes[parent].extent,
                _ => self.extent(ranges, scope.parent.some().is_none()),
            };
            scopes.push(Scope { node: scope.node, parent, call: scope.call, extent });
        }
        let has_code = |scope: usize| !matches!(scopes[scope].extent, Extent::Nothing);
        let mut variables: Vec<_> = trail.variables.iter().zip(trail.stays.iter()).collect();
        variables.retain(|(variable, _)| has_code(variable.scope.index()));
        variables.sort_by_key(|(variable, _)| variable.rank);
        let variables = variables.iter().map(|(it, stays)| (it.node, it.scope.index(), self.whereabouts(stays)));
        let variables = variables.collect();
        let labels = trail.labels.iter().map(|&(node, scope, mark)| (node, scope.index(), self.marks[mark.index()]));
        let mut steps = trail.stays.iter().flatten().flat_map(|stay| &stay.steps.0);
        Description {
            function,
            unit: trail.unit,
            is_optimized: trail.is_optimized,
            needs_call_sites: steps.any(|step| matches!(step, Step::OnEntry(_))),
            labels: labels.filter(|label| has_code(label.1)).collect(),
            calls: trail.calls.iter().map(|(call, after)| self.call_site(call, *after)).collect(),
            frame_base: self.tables.expressions.expression(&trail.frame_base.0),
            tables: self.tables,
            variables,
            scopes,
        }
    }

    fn call_site(&mut self, call: &Call, after: Mark) -> CallSite {
        let arguments = call.arguments.iter().map(|(register, value)| {
            [&[Step::In(*register)], &value.0[..]].map(|steps| self.tables.expressions.expression(steps))
        });
        let arguments = arguments.collect();
        CallSite { callee: call.callee, is_tail: call.is_tail, after: self.marks[after.index()], arguments }
    }

    fn base(&self) -> Option<Referent> {
        Some(self.marks[0]).filter(|start| matches!(start, Referent::Code(..)))
    }

    fn extent(&mut self, ranges: &[(Mark, Mark)], is_function: bool) -> Extent {
        if let (true, &[(start, end)]) = (is_function, ranges) {
            return Extent::One(self.marks[start.index()], self.marks[end.index()]);
        }
        let (base, stretches) = (self.base(), ranges.iter().filter_map(|&range| stretch(&self.marks, range)));
        let mut first = stretches.clone();
        match (first.next(), first.next()) {
            (None, _) => Extent::Nothing,
            (Some((start, end)), None) => Extent::One(start, end),
            _ => Extent::Several(self.tables.ranges.range_list(base, stretches)),
        }
    }

    fn whereabouts(&mut self, stays: &[Stay]) -> Whereabouts {
        let known = || stays.iter().filter(|stay| !stay.steps.0.is_empty());
        if let (Some(only), 1) = (known().next(), stays.len()) {
            return Whereabouts::Always(self.tables.expressions.expression(&only.steps.0));
        }
        let base = self.base();
        let places = known().filter_map(|it| Some((stretch(&self.marks, (it.start, it.end))?, &it.steps.0[..])));
        self.tables.locations.location_list(base, places).map_or(Whereabouts::Nowhere, Whereabouts::Listed)
    }
}

/// Nothing if it is known to be empty.
fn stretch(marks: &[Referent], (start, end): (Mark, Mark)) -> Option<Stretch> {
    Some((marks[start.index()], marks[end.index()])).filter(|stretch| stretch.0 != stretch.1)
}
