//! Turns variables into values.
//!
//! A pass says where each variable is written and read, and gets a placeholder for each read that its own block does not
//! answer. [`Variables::finish`] then takes the variables in turn. The iterated dominance frontier of the writes has the
//! blocks that may need a parameter, but one is made only when a read reaches it. What a variable holds at the end of a
//! block is found by a binary search among the ranks of those blocks, so the work follows the reads and the writes, and
//! not the size of the function.

use base::{IdxVec, index};
use ir::Type;
use smallvec::SmallVec;

use super::{Block, ENTRY, Flow, Function, Kind, Value};

index!(
    pub struct Variable(u32);
);

#[derive(Clone, Copy)]
struct Mention {
    variable: Variable,
    block: Block,
    value: Value,
}

#[derive(Default)]
pub struct Variables {
    /// With the position of the latest write.
    list: IdxVec<Variable, (Type, usize)>,
    /// The last of each block.
    writes: Vec<Mention>,
    /// With whether it is only for a note.
    reads: Vec<(bool, Mention)>,
}

impl Variables {
    pub fn add(&mut self, ty: Type) -> Variable {
        self.list.push((ty, usize::MAX))
    }

    fn latest(&mut self, variable: Variable, block: Block) -> Option<&mut Value> {
        self.writes.get_mut(self.list[variable].1).filter(|write| write.block == block).map(|write| &mut write.value)
    }

    /// A variable's writes and reads in one block must come together and in order.
    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        if let Some(latest) = self.latest(variable, block) {
            *latest = value;
        } else {
            self.list[variable].1 = self.writes.len();
            self.writes.push(Mention { variable, block, value });
        }
    }

    pub fn read(&mut self, function: &mut Function<'_>, variable: Variable, block: Block) -> Value {
        match self.latest(variable, block) {
            Some(&mut value) => value,
            None => self.read_on_entry(function, variable, block, false),
        }
    }

    /// A read for a note makes no parameter, and is `undef` where it would need one.
    pub fn read_on_entry(
        &mut self,
        function: &mut Function<'_>,
        variable: Variable,
        block: Block,
        is_for_note: bool,
    ) -> Value {
        let value = function.add(Kind::Gone, self.list[variable].0, &[]);
        self.reads.push((is_for_note, Mention { variable, block, value }));
        value
    }

    /// Replaces the placeholders. Returns the new parameters.
    pub fn finish(mut self, function: &mut Function<'_>, flow: &Flow) -> Vec<(Variable, Value)> {
        if self.reads.is_empty() {
            return Vec::new();
        }
        self.writes.sort_unstable_by_key(|write| write.variable);
        self.reads.sort_by_key(|(is_for_note, read)| (read.variable, *is_for_note));
        let mut solver = Solver::new(function, flow);
        let mut writes = &self.writes[..];
        for reads in self.reads.chunk_by(|one, other| one.1.variable == other.1.variable) {
            let variable = reads[0].1.variable;
            writes = &writes[writes.partition_point(|write| write.variable < variable)..];
            let count = writes.iter().take_while(|write| write.variable == variable).count();
            solver.solve(variable, self.list[variable].0, &writes[..count], reads);
        }
        solver.made
    }
}

/// A block in which the variable at hand gets a value.
#[derive(Clone, Copy)]
struct Source {
    block: Block,
    written: Value,
    is_join: bool,
    parameter: Value,
}

struct Solver<'a, 'm> {
    function: &'a mut Function<'m>,
    flow: &'a Flow,
    frontiers: IdxVec<Block, SmallVec<[Block; 2]>>,
    variable: Variable,
    ty: Type,
    sources: Vec<Source>,
    /// The position among the sources, for the variable that the block was last one of.
    source_of: IdxVec<Block, (Variable, u32)>,
    /// From this rank on, the source that dominates most closely.
    spans: Vec<(u32, Option<u32>)>,
    made: Vec<(Variable, Value)>,
}

impl<'a, 'm> Solver<'a, 'm> {
    fn new(function: &'a mut Function<'m>, flow: &'a Flow) -> Self {
        let mut frontiers: IdxVec<Block, SmallVec<[Block; 2]>> = vec![SmallVec::new(); function.blocks.len()].into();
        for &join in flow.order.iter().filter(|&&block| flow.incoming(block).len() > 1) {
            for edge in flow.incoming(join) {
                let mut block = edge.from;
                while block != flow.dominator(join) && frontiers[block].last() != Some(&join) {
                    frontiers[block].push(join);
                    block = flow.dominator(block);
                }
            }
        }
        let source_of = vec![(Variable::NONE, 0); function.blocks.len()].into();
        let (sources, spans, made) = Default::default();
        Self { function, flow, frontiers, variable: Variable::NONE, ty: Type::VOID, sources, source_of, spans, made }
    }

    fn solve(&mut self, variable: Variable, ty: Type, writes: &[Mention], reads: &[(bool, Mention)]) {
        (self.variable, self.ty) = (variable, ty);
        self.find_sources(writes);
        self.find_spans();
        let mut filled = self.made.len();
        for &(is_for_note, read) in reads {
            let value = self.on_entry(read.block, !is_for_note);
            self.function.replace(read.value, value);
            while let Some(&(_, parameter)) = self.made.get(filled) {
                for &edge in self.flow.incoming(self.function[parameter].block) {
                    let argument = self.at_end(edge.from, true);
                    self.function.edge_mut(edge).arguments.push(argument);
                }
                filled += 1;
            }
        }
    }

    fn source(&mut self, block: Block) -> &mut Source {
        if self.source_of[block].0 != self.variable {
            self.source_of[block] = (self.variable, self.sources.len() as u32);
            self.sources.push(Source { block, written: Value::NONE, is_join: false, parameter: Value::NONE });
        }
        &mut self.sources[self.source_of[block].1 as usize]
    }

    fn find_sources(&mut self, writes: &[Mention]) {
        self.sources.clear();
        let flow = self.flow;
        for write in writes.iter().filter(|write| flow.rank(write.block) != u32::MAX) {
            self.source(write.block).written = write.value;
        }
        let mut next = 0;
        while let Some(&Source { block, .. }) = self.sources.get(next) {
            for position in 0..self.frontiers[block].len() {
                self.source(self.frontiers[block][position]).is_join = true;
            }
            next += 1;
        }
        self.sources.sort_unstable_by_key(|source| flow.rank(source.block));
        (0..).zip(&self.sources).for_each(|(position, source)| self.source_of[source.block].1 = position);
    }

    fn find_spans(&mut self) {
        self.spans.clear();
        self.spans.push((0, None));
        let mut open = SmallVec::<[(u32, u32); 16]>::new();
        for position in 0..=self.sources.len() as u32 {
            let block = self.sources.get(position as usize).map(|source| source.block);
            let rank = block.map_or(u32::MAX, |block| self.flow.rank(block));
            while let Some(&(end, _)) = open.last().filter(|outer| outer.0 <= rank) {
                open.pop();
                self.spans.push((end, open.last().map(|outer| outer.1)));
            }
            if let Some(block) = block {
                open.push((self.flow.end_rank(block), position));
                self.spans.push((rank, Some(position)));
            }
        }
    }

    fn on_entry(&mut self, block: Block, may_add: bool) -> Value {
        match self.source_of[block] {
            (variable, position) if variable == self.variable && self.sources[position as usize].is_join => {
                self.parameter(position, may_add)
            }
            _ if block == ENTRY => self.function.undef(self.ty),
            _ => self.at_end(self.flow.dominator(block), may_add),
        }
    }

    fn at_end(&mut self, block: Block, may_add: bool) -> Value {
        let rank = self.flow.rank(block);
        match self.spans[self.spans.partition_point(|span| span.0 <= rank) - 1].1 {
            Some(position) => {
                self.sources[position as usize].written.some().unwrap_or_else(|| self.parameter(position, may_add))
            }
            None => self.function.undef(self.ty),
        }
    }

    fn parameter(&mut self, position: u32, may_add: bool) -> Value {
        let source = &mut self.sources[position as usize];
        if source.parameter == Value::NONE && may_add {
            self.function.origin = self.function[self.function.terminator(source.block)].origin.unplaced();
            source.parameter = self.function.add_parameter(source.block, self.ty);
            self.made.push((self.variable, source.parameter));
        }
        source.parameter.some().unwrap_or_else(|| self.function.undef(self.ty))
    }
}
