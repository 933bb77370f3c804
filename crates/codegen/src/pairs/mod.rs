//! Makes the halves of a pair in their place.
//!
//! Selection leaves a `Pair` for each pair that is put together, and a `Copy` for each half that is taken out. Done as
//! they stand, both would cost moves. This pass turns the instructions that compute the halves of a pair into a
//! *thread*: each overwrites one half of the pair so far, keeps the other, and gives the next *version*. To the
//! allocator those are ordinary two-address instructions on pairs. An operand that only reads a half names it where it
//! is, so most copies out of a pair are never needed.
//!
//! A thread stays within its block and crosses no call. The links that make one half are its *strand*.

mod plan;

use base::{IdxVec, Slice, index};
use smallvec::SmallVec;
use target::{Opcode, RegClass};

use crate::analysis::Flow;
use crate::function::Block;
use crate::mir::{Function, Half, Inst, InstKind, Operand, Role, VReg, Virtual};
use crate::patterns::Rules;

index!(
    struct ThreadId(u32);
);

struct Thread {
    result: VReg,
    /// The pair so far. It starts as one whose halves are in place already, or as `NONE`.
    version: VReg,
    /// For each half, whether it is still that of the pair that the thread started from.
    is_intact: [bool; 2],
    /// How many writes are to come.
    remaining: usize,
}

/// Where the value of a half can be read.
#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    Itself,
    Pair(VReg, Half),
    Thread(ThreadId, Half),
}

/// A copy into a half, just before the instruction at `before`.
#[derive(Clone, Copy)]
struct Insertion {
    before: usize,
    thread: ThreadId,
    half: Half,
    source: VReg,
}

#[derive(Default)]
pub struct Scratch {
    /// The instructions as selection left them, and the index of the one that defines each register.
    old: Vec<Inst>,
    definitions: IdxVec<VReg, Option<usize>>,
    uses: IdxVec<VReg, u32>,
    /// For each instruction that is a link of a strand or a `Pair`, its thread.
    members: Vec<Option<(ThreadId, Half)>>,
    threads: IdxVec<ThreadId, Thread>,
    insertions: Vec<Insertion>,
    /// Valid within one block: where each half is, and the thread that has started from each pair.
    homes: IdxVec<VReg, (Block, Home)>,
    heirs: IdxVec<VReg, (Block, ThreadId)>,
    /// The halves that the current bundle has finished.
    finished: Vec<(VReg, ThreadId, Half)>,
}

struct Threader<'a> {
    rules: &'a Rules<'a>,
    function: &'a mut Function,
    scratch: &'a mut Scratch,
    block: Block,
}

pub fn run(rules: &Rules<'_>, flow: &Flow, function: &mut Function, scratch: &mut Scratch) {
    if rules.paired == ops::Vt::NONE {
        return;
    }
    count_uses(function, &mut scratch.uses);
    scratch.old.clear();
    std::mem::swap(&mut scratch.old, &mut function.insts);
    scratch.definitions.reset(function.classes.len(), None);
    for (index, inst) in scratch.old.iter().enumerate() {
        let outputs = mentions(function, inst).filter(|mention| mention.role != Role::Use);
        outputs.for_each(|output| scratch.definitions[output.vreg] = Some(index));
    }
    scratch.members.clear();
    scratch.members.resize(scratch.old.len(), None);
    scratch.threads.clear();
    scratch.homes.reset(function.classes.len(), Default::default());
    scratch.heirs.reset(function.classes.len(), Default::default());
    // Only the blocks that can be reached are written again.
    for block in
        (0..function.blocks.len() as u32).map(Block).filter(|block| flow.loops.position(block.0 as usize).is_none())
    {
        function.blocks[block].insts = Slice::default();
    }
    let mut threader = Threader { rules, function, scratch, block: Block::NONE };
    for &block in flow.loops.order() {
        threader.block = Block(block);
        threader.plan_block();
        threader.write_block();
    }
    drop_unused_halves(function, flow, &mut scratch.uses);
}

fn mentions<'f>(function: &'f Function, inst: &Inst) -> impl Iterator<Item = Virtual> + use<'f> {
    function.operands_of(inst).iter().filter_map(|operand| match *operand {
        Operand::Virtual(mention) => Some(mention),
        _ => None,
    })
}

fn count_uses(function: &Function, uses: &mut IdxVec<VReg, u32>) {
    uses.reset(function.classes.len(), 0);
    let read = function.insts.iter().flat_map(|inst| mentions(function, inst)).filter(|it| it.role == Role::Use);
    let passed = function.edges.iter().flat_map(|edge| edge.arguments.of(&function.vregs)).filter_map(|it| it.some());
    read.map(|mention| mention.vreg).chain(passed).for_each(|vreg| uses[vreg] += 1);
}

/// The value, the pair and the half, if the instruction copies a half out of a pair.
fn extraction(function: &Function, inst: &Inst) -> Option<(VReg, VReg, Half)> {
    match (inst.kind, function.operands_of(inst)) {
        (InstKind::Copy, &[Operand::Virtual(to), Operand::Virtual(from)]) if to.half == Half::Whole => {
            (from.half != Half::Whole).then_some((to.vreg, from.vreg, from.half))
        }
        _ => None,
    }
}

fn drop_unused_halves(function: &mut Function, flow: &Flow, uses: &mut IdxVec<VReg, u32>) {
    count_uses(function, uses);
    let mut kept = 0;
    for block in flow.loops.order().iter().map(|&block| Block(block)) {
        let start = kept;
        for index in function.blocks[block].insts.range() {
            let inst = function.insts[index];
            if extraction(function, &inst).is_none_or(|(value, ..)| uses[value] > 0) {
                function.insts[kept] = inst;
                kept += 1;
            }
        }
        function.blocks[block].insts = Slice { start: start as u32, len: (kept - start) as u32 };
    }
    function.insts.truncate(kept);
}

impl Threader<'_> {
    fn write_block(&mut self) {
        let start = self.function.insts.len();
        let mut insertions = std::mem::take(&mut self.scratch.insertions);
        insertions.sort_by_key(|it| (it.before, self.constant(it.source).is_some()));
        let mut waiting = insertions.iter().peekable();
        for index in self.function.blocks[self.block].insts.range() {
            let inst = self.scratch.old[index];
            if !inst.is_glued {
                self.extract_finished(inst);
            }
            let first = self.function.insts.len();
            while let Some(insertion) = waiting.next_if(|insertion| insertion.before == index) {
                self.insert(insertion, inst);
            }
            match self.scratch.members[index] {
                Some((thread, _)) if inst.kind == InstKind::Pair => self.finish(thread, inst, first),
                member => self.write(inst, member),
            }
        }
        self.scratch.insertions = insertions;
        self.function.blocks[self.block].insts = Slice::since(start, &self.function.insts);
    }

    /// The instruction that makes a value from nothing, if one does.
    fn constant(&self, value: VReg) -> Option<Inst> {
        self.scratch.definitions[value].map(|index| self.scratch.old[index]).filter(|inst| inst.is_constant)
    }

    fn made_like(&mut self, kind: InstKind, like: Inst, mentions: &[Virtual]) -> Inst {
        let operands = Slice::append(&mut self.function.operands, mentions.iter().copied().map(Operand::Virtual));
        Inst { is_pure: true, ..Inst::new(kind, Opcode::NONE, operands, like.origin) }
    }

    /// Gives the halves that a bundle has made registers of their own, for the uses that cannot read them in place.
    fn extract_finished(&mut self, like: Inst) {
        while let Some((value, thread, half)) = self.scratch.finished.pop() {
            let source = Virtual { half, ..Virtual::new(self.scratch.threads[thread].version, Role::Use) };
            let copy = self.made_like(InstKind::Copy, like, &[Virtual::new(value, Role::Def), source]);
            self.function.insts.push(copy);
        }
    }

    fn insert(&mut self, &Insertion { thread, half, source, .. }: &Insertion, like: Inst) {
        let copy = [Virtual::new(VReg::NONE, Role::Def), Virtual::new(source, Role::Use)];
        let inst = self.constant(source).unwrap_or_else(|| self.made_like(InstKind::Copy, like, &copy));
        let mut operands = self.viewed(inst);
        if let Operand::Virtual(output) = &mut operands[0] {
            output.vreg = VReg::NONE;
        }
        self.join(Inst { is_constant: false, ..inst }, operands, thread, half);
    }

    /// At a `Pair`. The instructions from `first` on are the insertions just before it.
    fn finish(&mut self, thread: ThreadId, pair: Inst, first: usize) {
        let Thread { result, version, .. } = self.scratch.threads[thread];
        let output = Virtual::new(result, Role::Def);
        if version != result {
            let whole = match version.some() {
                Some(seed) => self.made_like(InstKind::Copy, pair, &[output, Virtual::new(seed, Role::Use)]),
                None => self.made_like(InstKind::Undef, pair, &[output]),
            };
            return self.function.insts.push(whole);
        }
        // Two constants make a constant, which the allocator can make again.
        let is_constant = mentions(self.function, &pair).skip(1).all(|half| self.constant(half.vreg).is_some());
        if let ([low, high], true) = (&mut self.function.insts[first..], is_constant) {
            (low.is_constant, high.is_constant, high.is_glued) = (true, true, true);
        }
    }

    fn write(&mut self, inst: Inst, member: Option<(ThreadId, Half)>) {
        let operands = self.viewed(inst);
        if let Some((thread, half)) = member {
            return self.join(inst, operands, thread, half);
        }
        let operands = Slice::append(&mut self.function.operands, operands);
        self.function.insts.push(Inst { operands, ..inst });
    }

    /// The operands, with each half that is only read named in its pair.
    fn viewed(&self, inst: Inst) -> SmallVec<[Operand; 8]> {
        let may_view = matches!(inst.kind, InstKind::Target | InstKind::Copy);
        let view = |&operand: &Operand| match operand {
            Operand::Virtual(it) if may_view && it.role == Role::Use && it.is_free() => {
                let place = self.place_of(it.vreg, it.half).filter(|&(_, half)| self.can_name(it.class, half));
                Operand::Virtual(place.map_or(it, |(vreg, half)| Virtual { vreg, half, ..it }))
            }
            other => other,
        };
        self.function.operands_of(&inst).iter().map(view).collect()
    }

    /// The latest pair that has a value, or that half of it, as one of its halves.
    fn place_of(&self, value: VReg, half: Half) -> Option<(VReg, Half)> {
        let threads = &self.scratch.threads;
        let (mut pair, half) = match self.home(value) {
            _ if half != Half::Whole => (value, half),
            Home::Itself => return None,
            Home::Pair(pair, half) => (pair, half),
            Home::Thread(thread, half) => (threads[thread].version, half),
        };
        while let Some(&(_, heir)) = self.scratch.heirs.get(pair).filter(|heir| heir.0 == self.block)
            && threads[heir].is_intact[half.index()]
        {
            pair = threads[heir].version;
        }
        Some((pair, half))
    }

    fn home(&self, value: VReg) -> Home {
        self.scratch.homes.get(value).filter(|home| home.0 == self.block).map_or(Home::Itself, |home| home.1)
    }

    /// Whether an operand of this class can be that half of some pair.
    fn can_name(&self, class: RegClass, half: Half) -> bool {
        let registers = &self.rules.target.registers;
        let mut pairs = registers[self.rules.class_of(self.rules.paired)].order.iter();
        let mut halves = pairs.by_ref().filter_map(|&pair| registers.halves(pair));
        class == RegClass::NONE || halves.any(|halves| registers[class].order.contains(&halves[half.index()]))
    }

    /// Appends an instruction, whose first output becomes a half of the thread's next version.
    fn join(&mut self, inst: Inst, mut operands: SmallVec<[Operand; 8]>, id: ThreadId, half: Half) {
        let Operand::Virtual(output) = operands[0] else { unreachable!("a link of a strand has an output") };
        let thread = &mut self.scratch.threads[id];
        let old = thread.version;
        if old != VReg::NONE && thread.is_intact == [true; 2] {
            self.scratch.heirs[old] = (self.block, id);
        }
        thread.is_intact[half.index()] = false;
        thread.remaining -= 1;
        let class = self.function.classes[thread.result];
        thread.version = if thread.remaining == 0 { thread.result } else { self.function.classes.push(class) };
        operands[0] = Operand::Virtual(Virtual { vreg: thread.version, half, ..output });
        let kept = Operand::Virtual(Virtual { vreg: old, half, role: Role::Use, tied_to: Some(0), ..output });
        match operands.iter_mut().find(|operand| matches!(operand, Operand::Virtual(it) if it.tied_to == Some(0))) {
            Some(tied) => *tied = kept,
            None => operands.extend((old != VReg::NONE).then_some(kept)),
        }
        if matches!(self.home(output.vreg), Home::Thread(..)) {
            self.scratch.finished.push((output.vreg, id, half));
        }
        let operands = Slice::append(&mut self.function.operands, operands);
        self.function.insts.push(Inst { operands, ..inst });
    }
}
