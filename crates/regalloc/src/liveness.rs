//! The points at which each value is live: its *extent*.
//!
//! A fixed operand is not part of it. The register is reserved apart, and a move in the neighbouring gap connects the
//! two, so a value whose definition or use is fixed can still live anywhere. A definition with a tied use starts
//! at the instruction's first point, since the move that fills it comes before.
//!
//! Extents add up to the square of a function's size if everything is live everywhere. So there is a budget, and the
//! long-lived values that come after it is spent are *homebound*: they get no extent, and never leave their slots.

use std::ops::Range;

use base::{IdxVec, Slice};

use crate::function::{Constraint, Function, Operand, Role, Value};
use crate::points::{self, Chunk, Point};

const END_OF_LIST: u32 = u32::MAX;
/// The budget, for each instruction and besides. A visit to a short block costs 1. Real functions use a tenth of it.
const BUDGET_PER_INST: i64 = 400;
const BASE_BUDGET: i64 = 400_000;
/// Every later stage pays for a chunk again.
const CHUNK_COST: i64 = 16;
const WORDS_FOR_A_VISIT: i64 = 16;
/// A value that lives for fewer points than this, in one block, is never homebound.
const SHORT: Point = 256;
/// How many loops a walk steps out of at once.
const MOST_LEVELS: usize = 8;

#[derive(Clone, Copy)]
pub struct Life {
    /// The defining instruction, and the index of its operand.
    pub inst: u32,
    pub operand: u32,
    pub is_used: bool,
    /// How many operands and ends of edges name it.
    pub mentions: u32,
    is_homebound: bool,
    pub is_from_terminator: bool,
    block: u32,
    /// The part of the extent in the defining block, as far as uses in that block need it.
    pub start: Point,
    end: Point,
    /// The list of uses in other blocks.
    distant_uses: u32,
    extent: Slice,
}

struct DistantUse {
    block: u32,
    end: Point,
    next: u32,
}

/// All that a walk needs of a block, or of a loop that it can take as one.
struct Visit {
    points: Range<Point>,
    predecessors: Slice,
    /// The visit of the nearest such loop around it, and its points. If there is none, those are all.
    around: u32,
    outer_points: Range<Point>,
    /// The last value that was found live at its start, and at its end.
    live_in: Value,
    live_out: Value,
}

#[derive(Default)]
pub struct Liveness {
    pub lives: IdxVec<Value, Life>,
    /// In order, the instructions that are copies or have tied operands.
    pub joining: Vec<u32>,
    pub has_results_of_terminators: bool,
    has_homebound: bool,
    chunks: Vec<Chunk>,
    distant_uses: Vec<DistantUse>,
    /// The blocks, and then the loops.
    visits: Vec<Visit>,
    /// The blocks that lead to each.
    predecessors: Vec<u32>,
    pending: Vec<u32>,
    bitmap: Bitmap,
    budget: i64,
}

impl Liveness {
    #[inline]
    pub fn extent(&self, value: Value) -> &[Chunk] {
        self.lives[value].extent.of(&self.chunks)
    }

    #[inline]
    pub fn may_be_live(&self, value: Value, point: Point) -> bool {
        self.is_homebound(value) || self.is_live(value, point)
    }

    /// Hardly any function has such a value, so this seldom looks at one.
    #[inline]
    pub fn is_homebound(&self, value: Value) -> bool {
        self.has_homebound && self.lives[value].is_homebound
    }

    /// False for a homebound value.
    #[inline]
    pub fn is_live(&self, value: Value, point: Point) -> bool {
        points::contains(self.extent(value), point)
    }

    pub fn remove(&mut self, value: Value, point: Point) {
        points::remove(self.lives[value].extent.of_mut(&mut self.chunks), point..point + 1);
    }

    pub fn compute(&mut self, function: &Function) {
        self.scan(function);
        self.chunks.clear();
        self.has_homebound = false;
        self.prepare_visits(function);
        self.bitmap.words.resize(function.point_count().div_ceil(64) as usize, 0);
        self.budget = BASE_BUDGET + BUDGET_PER_INST * function.insts.len() as i64;
        for value in self.lives.ids() {
            let life = &self.lives[value];
            let start = self.chunks.len();
            let is_local = life.distant_uses == END_OF_LIST;
            if self.budget < 0 && !(is_local && life.end - life.start < SHORT) && !life.is_from_terminator {
                (self.lives[value].is_homebound, self.has_homebound) = (true, true);
            } else if is_local {
                points::each_chunk(life.start..life.end, |chunk| self.chunks.push(chunk));
            } else {
                self.trace(value, *life);
                self.budget -= self.bitmap.drain_into(&mut self.chunks) as i64 / WORDS_FOR_A_VISIT;
            }
            self.lives[value].extent = Slice::since(start, &self.chunks);
            self.budget -= CHUNK_COST * (self.chunks.len() - start) as i64;
        }
    }

    fn prepare_visits(&mut self, function: &Function) {
        self.visits.clear();
        self.predecessors.clear();
        let sources = |block| function.incoming(block).iter().map(|&edge| function.edges[edge as usize].from);
        let visit = |points, predecessors, around: Option<u32>| {
            let around = around.filter(|&id| function.loops[id as usize].is_reducible);
            Visit {
                points,
                predecessors,
                around: around.map_or(END_OF_LIST, |id| function.blocks.len() as u32 + id),
                outer_points: around.map_or(0..Point::MAX, |id| function.loop_points(id)),
                live_in: Value::NONE,
                live_out: Value::NONE,
            }
        };
        self.visits.extend(function.blocks.iter().map(|block| {
            visit(block.points(), Slice::append(&mut self.predecessors, sources(block)), block.innermost_loop)
        }));
        self.visits.extend((0..).zip(&function.loops).map(|(id, info)| {
            let entering = sources(&function.blocks[info.blocks.start as usize]).filter(|it| !info.blocks.contains(it));
            visit(function.loop_points(id), Slice::append(&mut self.predecessors, entering), info.parent)
        }));
    }

    /// A value that is live anywhere in a loop, and is defined outside it, is live throughout. So this gives the visit of
    /// the largest such loop around `block`, or else the block's own.
    #[inline]
    fn widened(&self, block: u32, definition: Point) -> u32 {
        let mut widest = block;
        for _ in 0..MOST_LEVELS {
            let Visit { around, outer_points, .. } = &self.visits[widest as usize];
            if definition.wrapping_sub(outer_points.start) < outer_points.end - outer_points.start {
                break;
            }
            widest = *around;
        }
        widest
    }

    /// Notes every definition and use.
    fn scan(&mut self, function: &Function) {
        let unseen = Life {
            inst: u32::MAX,
            operand: u32::MAX,
            is_used: false,
            mentions: 1,
            is_homebound: false,
            is_from_terminator: false,
            block: u32::MAX,
            start: 0,
            end: 0,
            distant_uses: END_OF_LIST,
            extent: Slice::default(),
        };
        self.lives.reset(function.values.len(), unseen);
        self.distant_uses.clear();
        self.joining.clear();
        for (index, inst) in (0..).zip(&function.insts) {
            let operands = inst.operands.of(&function.operands);
            let mut joins = inst.is_copy;
            for (operand, &Operand { value, role, constraint }) in (inst.operands.start..).zip(operands) {
                let is_fixed = matches!(constraint, Constraint::Fixed(_));
                if role == Role::Use {
                    joins |= matches!(constraint, Constraint::Tied(_));
                    self.note_use(value, inst.block, 2 * index + u32::from(!is_fixed));
                } else {
                    let is_late = (role == Role::Def) & (constraint != Constraint::Anywhere);
                    let (start, end) = (2 * index + if is_fixed { 2 } else { is_late.into() }, 2 * index + 2);
                    let life = &mut self.lives[value];
                    (life.inst, life.operand, life.block, life.start, life.end) =
                        (index, operand, inst.block, start, end);
                }
            }
            if joins {
                self.note_joins(index, operands);
            }
        }
        self.has_results_of_terminators = false;
        let last_operands = function.blocks.iter().flat_map(|block| function.operands_of(block.terminator()));
        for operand in last_operands.filter(|operand| operand.role != Role::Use) {
            (self.lives[operand.value].is_from_terminator, self.has_results_of_terminators) = (true, true);
        }
        for edge in function.edges.iter().filter(|edge| !edge.arguments.is_empty()) {
            let end = function.blocks[edge.from as usize].points().end;
            for (argument, parameter) in function.bindings(edge) {
                self.note_use(argument, edge.from, end);
                self.lives[function.operands[parameter].value].mentions += 1;
            }
        }
    }

    #[inline]
    fn note_joins(&mut self, inst: u32, operands: &[Operand]) {
        self.joining.push(inst);
        for operand in operands {
            if let Constraint::Tied(def) = operand.constraint
                && let result @ Operand { constraint: Constraint::Class(_) | Constraint::ClassOrSlot(_), .. } =
                    operands[usize::from(def)]
            {
                self.lives[result.value].start = 2 * inst;
            }
        }
    }

    #[inline]
    fn note_use(&mut self, value: Value, block: u32, end: Point) {
        let life = &mut self.lives[value];
        (life.is_used, life.mentions) = (true, life.mentions + 1);
        if life.block == block {
            life.end = life.end.max(end);
        } else {
            self.distant_uses.push(DistantUse { block, end, next: life.distant_uses });
            life.distant_uses = self.distant_uses.len() as u32 - 1;
        }
    }

    /// Walks back from the uses of `value` to its definition.
    fn trace(&mut self, value: Value, life: Life) {
        self.bitmap.start(life.start..life.end);
        let mut next = life.distant_uses;
        while let Some(used) = self.distant_uses.get(next as usize) {
            let widest = self.widened(used.block, 2 * life.inst);
            let visit = &mut self.visits[widest as usize];
            let is_new = std::mem::replace(&mut visit.live_in, value) != value;
            if widest == used.block || is_new {
                self.bitmap.insert(visit.points.start..if widest == used.block { used.end } else { visit.points.end });
            }
            if is_new {
                self.pending.push(widest);
            }
            next = used.next;
        }
        while let Some(block) = self.pending.pop() {
            for &from in self.visits[block as usize].predecessors.of(&self.predecessors) {
                let from = self.widened(from, 2 * life.inst);
                let visit = &mut self.visits[from as usize];
                if std::mem::replace(&mut visit.live_out, value) == value {
                    continue;
                }
                self.budget -= 1 + i64::from(visit.points.end - visit.points.start) / (64 * WORDS_FOR_A_VISIT);
                if from == life.block {
                    self.bitmap.insert(life.start..visit.points.end);
                    continue;
                }
                self.bitmap.insert(visit.points.clone());
                if std::mem::replace(&mut visit.live_in, value) != value {
                    self.pending.push(from);
                }
            }
        }
    }
}

/// A dense set of points that is all zeros between uses.
#[derive(Default)]
struct Bitmap {
    words: Vec<u64>,
    /// No point is outside these.
    bounds: Range<Point>,
}

impl Bitmap {
    fn start(&mut self, range: Range<Point>) {
        self.bounds = range.clone();
        self.insert(range);
    }

    #[inline(always)]
    fn insert(&mut self, range: Range<Point>) {
        self.bounds = self.bounds.start.min(range.start)..self.bounds.end.max(range.end);
        if range.is_empty() {
            return;
        }
        // Whether a block lies in one word or in two is hard to predict, so both ends are always written.
        let (first, last) = (range.start as usize / 64, (range.end as usize - 1) / 64);
        let (from_start, to_end) = (u64::MAX << (range.start % 64), u64::MAX >> (range.end.wrapping_neg() % 64));
        let beyond = u64::from(first != last).wrapping_neg();
        self.words[first] |= from_start & (to_end | beyond);
        self.words[last] |= to_end & (from_start | beyond);
        if last > first + 1 {
            self.words[first + 1..last].fill(u64::MAX);
        }
    }

    /// Returns how many words it has looked at.
    fn drain_into(&mut self, chunks: &mut Vec<Chunk>) -> usize {
        let words = self.bounds.start / 64..self.bounds.end.div_ceil(64);
        for (word, bits) in words.clone().zip(&mut self.words[words.start as usize..]).filter(|(_, bits)| **bits != 0) {
            chunks.push(Chunk { word, bits: std::mem::take(bits) });
        }
        words.len()
    }
}
