//! Follows the instructions as they are emitted. It writes their lines, and a label wherever a scope or the place of a
//! variable changes.
//!
//! A variable is looked for only while the code is in its scope. Its range goes on over other code, if it is in the same
//! place afterwards.

use base::{IdxVec, Result, index};
use ir::{Inst, Metadata, RecordKind};
use mc::{Directive, Line, Stream, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::{Call, Calls};
use super::expression::Steps;
use super::scopes::{Known, Scope, ScopeId, Scopes, Site};
use super::values::{Lasting, Values};
use super::variables::{Variable, VariableId, Variables};
use super::{Remains, Shared};
use crate::function::{Block, Origin};
use crate::lir::{Listing, Point};

index!(
    /// An address in the function. They ascend.
    pub struct Mark(u32);
);

/// Where an instruction is in the IR and in the allocation.
type Position = (Origin, Point);

/// A stretch of code in which a variable stays in one place, or has none. Its end is `NONE` while it goes on.
pub struct Stay {
    pub start: Mark,
    pub end: Mark,
    pub steps: Steps,
}

/// What has been found in a function, in terms of its labels.
#[derive(Default)]
pub struct Trail {
    /// A label, and whether the byte before it is meant.
    pub(super) marks: IdxVec<Mark, (Symbol, bool)>,
    pub(super) frame_base: Steps,
    pub(super) is_optimized: bool,
    pub(super) unit: u16,
    pub(super) scopes: IdxVec<ScopeId, Scope>,
    pub(super) ranges: IdxVec<ScopeId, SmallVec<[(Mark, Mark); 1]>>,
    pub(super) variables: IdxVec<VariableId, Variable>,
    pub(super) stays: IdxVec<VariableId, Vec<Stay>>,
    pub(super) labels: Vec<(Metadata, ScopeId, Mark)>,
    /// With the address after each.
    pub(super) calls: Vec<(Call, Mark)>,
}

pub struct Follower<'a> {
    values: Values<'a>,
    scopes: Scopes<'a>,
    variables: Variables,
    calls: Option<Calls>,
    /// For a point whose instructions stand for others too, the positions of those.
    merged: FxHashMap<Point, SmallVec<[Position; 1]>>,
    /// The labels of the source that have no address yet, by their block.
    labels: FxHashMap<ir::Block, Vec<(Inst, Metadata, ScopeId)>>,
    /// The variables of each scope whose place may change.
    residents: IdxVec<ScopeId, Vec<VariableId>>,
    lasting: IdxVec<VariableId, Lasting>,
    /// A scope, and how long all the variables that are visible in it stay where they were last found.
    calm: (ScopeId, Lasting),
    trail: Trail,
    origin: Origin,
    scope: ScopeId,
    line: Option<Line>,
    ends_prologue: bool,
    /// The mark of the current address, if it has one, and whether a new one is for the byte before.
    here: Mark,
    is_behind: bool,
}

impl<'a> Follower<'a> {
    pub fn new(remains: Remains<'a>, shared: &'a Shared, known: &'a mut Known) -> Self {
        let Remains { module, body, .. } = remains;
        let subprogram = module.globals[body.function].function().map_or(Metadata::NONE, |it| it.subprogram);
        let mut scopes = Scopes::new(module, shared, known, subprogram);
        let values = Values::new(remains, shared);
        let variables = Variables::read(module, body, &mut scopes);
        let mut labels = FxHashMap::<_, Vec<_>>::default();
        for record in body.records.iter().filter(|record| record.kind == RecordKind::Label) {
            let local = scopes.local(record.subject);
            let label = scopes.scope_of(local, record.location).map(|scope| (record.before, record.subject, scope));
            labels.entry(body.block_of(record.before)).or_default().extend(label);
        }
        let mut residents: IdxVec<ScopeId, Vec<_>> = vec![Vec::new(); scopes.list.len()].into();
        variables.list.entries().for_each(|(id, variable)| residents[variable.scope].push(id));
        let stays = variables.list.iter().map(|_| Vec::new()).collect();
        let marks = Vec::with_capacity(body.instructions.len()).into();
        let trail = Trail { stays, marks, ..Trail::default() };
        // The records of the parameters may follow the `alloca`s.
        let entry = body.blocks[ir::Block(0)];
        let first = entry.insts().find(|&inst| !matches!(body.instructions[inst].opcode, ir::Opcode::Alloca { .. }));
        Self {
            lasting: vec![Lasting::NEVER; variables.list.len()].into(),
            origin: Origin(first.unwrap_or(entry.first).0),
            calls: None,
            calm: (ScopeId::NONE, Lasting::NEVER),
            merged: FxHashMap::default(),
            scope: ScopeId::NONE,
            line: None,
            ends_prologue: false,
            here: Mark::NONE,
            is_behind: false,
            values,
            scopes,
            variables,
            labels,
            residents,
            trail,
        }
    }

    /// At the function's symbol.
    pub fn begin(&mut self, listing: &Listing, stream: &mut Stream<'_>) -> Result<()> {
        // The later of two merges may share an instruction that stands for others already.
        for (kept, dropped) in listing.merged() {
            let [Some(kept), Some(dropped)] = [kept, dropped].map(|item| listing.items[item].inst()) else { continue };
            let (Some(kept), origin, dropped) = (kept.point.some(), dropped.origin, dropped.point) else { continue };
            let mut others = self.merged.get(&dropped).cloned().unwrap_or_default();
            others.push((origin, dropped));
            let known = self.merged.entry(kept).or_default();
            others.retain(|other| !known.contains(other));
            known.extend(others);
        }
        for &(point, other) in &listing.passings {
            self.merged.entry(point).or_default().push((Origin::NONE, other));
        }
        self.mark(stream)?;
        self.enter_scope(ScopeId::FUNCTION, stream)?;
        self.scopes.opening.map_or(Ok(()), |site| self.write_line(site.line, stream))?;
        self.look_for_variables(&[(self.origin, Point::before(0))], stream)
    }

    pub fn end_prologue(&mut self) {
        self.ends_prologue = true;
    }

    /// The origin of the jump by which a block of the machine function ends.
    pub fn exit_of(&self, block: Block) -> Origin {
        let dag = self.values.remains.dag;
        let last = dag.blocks.get(block).and_then(|_| dag.listed(block).last());
        last.map_or(Origin::NONE, |&last| dag[last].origin)
    }

    /// Before an instruction. Without an origin, it goes with the one before.
    pub fn step(&mut self, origin: Origin, point: Point, stream: &mut Stream<'_>) -> Result<()> {
        (self.here, self.is_behind) = (Mark::NONE, false);
        self.origin = origin.some().unwrap_or(self.origin);
        let positions = self.positions(point);
        if let Some(site) = origin.some().and_then(|_| self.site(&positions)) {
            self.write_line(site.line, stream)?;
            self.enter_scope(site.scope, stream)?;
        }
        if !self.labels.is_empty() && origin != Origin::NONE {
            self.place_labels(Inst(origin.0), stream)?;
        }
        self.look_for_variables(&positions, stream)
    }

    /// After a call. A debugger looks up a caller at the byte before its return address, so that byte must tell what
    /// holds while the callee runs.
    pub fn after_call(&mut self, point: Point, stream: &mut Stream<'_>) -> Result<()> {
        (self.here, self.is_behind) = (Mark::NONE, true);
        let positions: SmallVec<[_; 2]> = self.positions(point).iter().map(|it| (it.0, it.1.during())).collect();
        self.look_for_variables(&positions, stream)?;
        (self.here, self.is_behind) = (Mark::NONE, false);
        let remains = self.values.remains;
        let calls = self.calls.get_or_insert_with(|| Calls::new(remains));
        let mut each =
            positions.iter().map(|position| calls.describe(&self.values, position.1, self.scopes.is_optimized));
        let Some(mut call) = each.next().flatten() else { return Ok(()) };
        for other in each.map(Option::unwrap_or_default) {
            call.arguments.retain(|argument| other.arguments.contains(argument));
        }
        if call.callee.is_some() || call.is_tail {
            let after = self.mark(stream)?;
            self.trail.calls.push((call, after));
        }
        Ok(())
    }

    /// After the last instruction.
    pub fn end(&mut self, stream: &mut Stream<'_>) -> Result<()> {
        (self.here, self.is_behind) = (Mark::NONE, false);
        self.leave_scopes(ScopeId::NONE, stream)
    }

    pub fn into_trail(self) -> Trail {
        let (frame_base, is_optimized) = (self.values.frame_base(), self.scopes.is_optimized);
        let mut trail = self.trail;
        trail.ranges.resize(self.scopes.list.len(), SmallVec::new());
        let unit = self.scopes.unit;
        Trail { frame_base, is_optimized, unit, scopes: self.scopes.list, variables: self.variables.list, ..trail }
    }

    fn positions(&self, point: Point) -> SmallVec<[Position; 2]> {
        let mut positions = smallvec::smallvec![(self.origin, point)];
        if let Some(others) = self.merged.get(&point) {
            positions.extend(others.iter().map(|other| (other.0.some().unwrap_or(self.origin), other.1)));
        }
        positions
    }

    /// What the sites of all the positions have in common.
    fn site(&mut self, positions: &[Position]) -> Option<Site> {
        let body = self.values.remains.body;
        let mut common: Option<Site> = None;
        for (origin, _) in positions {
            let Some(site) = self.scopes.site(body.instructions[Inst(origin.0)].location) else { continue };
            let known = common.get_or_insert(site);
            if (known.line.file, known.line.line) != (site.line.file, site.line.line) {
                known.line.line = 0;
            }
            if known.line != site.line {
                known.line.column = 0;
            }
            known.scope = self.scopes.common(known.scope, site.scope);
        }
        common
    }

    fn mark(&mut self, stream: &mut Stream<'_>) -> Result<Mark> {
        if self.here == Mark::NONE {
            let label = stream.label();
            stream.directive(Directive::Label(label))?;
            self.here = self.trail.marks.push((label, self.is_behind));
        }
        Ok(self.here)
    }

    fn write_line(&mut self, line: Line, stream: &mut Stream<'_>) -> Result<()> {
        let ends_prologue = line.line != 0 && std::mem::take(&mut self.ends_prologue);
        let before = self.line.replace(line);
        if before == Some(line) && !ends_prologue {
            return Ok(());
        }
        let is_new = before.is_none_or(|before| (before.file, before.line) != (line.file, line.line));
        let is_statement = ends_prologue || line.line != 0 && is_new;
        stream.directive(Directive::Line(Line { is_statement, ends_prologue, table: self.scopes.unit, ..line }))
    }

    fn enter_scope(&mut self, scope: ScopeId, stream: &mut Stream<'_>) -> Result<()> {
        if scope == self.scope {
            return Ok(());
        }
        self.trail.ranges.resize(self.scopes.list.len(), SmallVec::new());
        self.residents.resize(self.scopes.list.len(), Vec::new());
        let common = self.scope.some().map_or(ScopeId::NONE, |old| self.scopes.common(old, scope));
        self.leave_scopes(common, stream)?;
        let (here, mut entered) = (self.mark(stream)?, scope);
        while entered != common {
            self.trail.ranges[entered].push((here, Mark::NONE));
            entered = self.scopes.list[entered].parent;
        }
        self.scope = scope;
        Ok(())
    }

    fn leave_scopes(&mut self, outer: ScopeId, stream: &mut Stream<'_>) -> Result<()> {
        let here = self.mark(stream)?;
        while self.scope != outer {
            self.trail.ranges[self.scope].last_mut().into_iter().for_each(|range| range.1 = here);
            for &variable in &self.residents[self.scope] {
                self.trail.stays[variable].last_mut().into_iter().for_each(|stay| stay.end = here);
            }
            self.scope = self.scopes.list[self.scope].parent;
        }
        Ok(())
    }

    fn place_labels(&mut self, inst: Inst, stream: &mut Stream<'_>) -> Result<()> {
        let Some(waiting) = self.labels.get_mut(&self.values.remains.body.block_of(inst)) else { return Ok(()) };
        for (_, node, scope) in waiting.extract_if(.., |label| label.0 <= inst).collect::<Vec<_>>() {
            let here = self.mark(stream)?;
            self.trail.labels.push((node, scope, here));
        }
        Ok(())
    }

    fn look_for_variables(&mut self, positions: &[Position], stream: &mut Stream<'_>) -> Result<()> {
        let (origin, time) = (positions[0].0.0, self.values.time(positions[0].1));
        let holds = |lasting: &Lasting| positions.len() == 1 && lasting.covers(origin, time);
        if self.calm.0 == self.scope && holds(&self.calm.1) {
            return Ok(());
        }
        let (mut scope, mut calm) = (self.scope, Lasting::ALWAYS);
        while scope != ScopeId::NONE {
            let mut index = 0;
            while let Some(&variable) = self.residents[scope].get(index) {
                if holds(&self.lasting[variable]) {
                    self.trail.stays[variable].last_mut().into_iter().for_each(|stay| stay.end = Mark::NONE);
                } else if self.look_for(variable, positions, stream)? {
                    self.residents[scope].swap_remove(index);
                    continue;
                }
                calm.narrow(&self.lasting[variable]);
                index += 1;
            }
            scope = self.scopes.list[scope].parent;
        }
        self.calm = (self.scope, calm);
        Ok(())
    }

    /// Returns whether the variable is in one place all the time.
    fn look_for(&mut self, variable: VariableId, positions: &[Position], stream: &mut Stream<'_>) -> Result<bool> {
        let find = |&(origin, point): &Position| {
            let mut finder = self.values.at(point);
            finder.variable(&self.variables, &self.variables.list[variable], origin);
            (finder.steps, finder.lasting)
        };
        let (mut steps, mut lasting) = find(&positions[0]);
        if positions[1..].iter().any(|other| find(other).0 != steps) {
            (steps, lasting) = (Steps::default(), Lasting::NEVER);
        }
        let is_settled = lasting == Lasting::ALWAYS;
        self.lasting[variable] = lasting;
        match self.trail.stays[variable].last_mut() {
            Some(last) if last.steps == steps => last.end = Mark::NONE,
            _ => {
                let start = self.mark(stream)?;
                let stays = &mut self.trail.stays[variable];
                stays.last_mut().into_iter().for_each(|last| last.end = last.end.min(start));
                stays.push(Stay { start, end: Mark::NONE, steps });
            }
        }
        Ok(is_settled)
    }
}
