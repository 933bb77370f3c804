//! Finds the thread of each `Pair`.

use smallvec::SmallVec;
use target::InstFlags;

use super::{Home, Insertion, Thread, ThreadId, Threader, extraction, mentions};
use crate::mir::{Half, InstKind, Operand, Role, VReg};

/// How many instructions before its `Pair` a thread may start. The other half of the pair is idle meanwhile.
const LONGEST: usize = 48;

struct Strand {
    half: Half,
    /// The last first.
    links: SmallVec<[usize; 4]>,
    /// What must be in the half before the first link, or `NONE`.
    source: VReg,
}

impl Threader<'_> {
    pub(super) fn plan_block(&mut self) {
        self.scratch.insertions.clear();
        let insts = self.function.blocks[self.block].insts.range();
        let mut earliest = insts.start;
        for index in insts {
            let inst = self.scratch.old[index];
            if let Some((value, pair, half)) = extraction(self.function, &inst) {
                self.scratch.homes[value] = (self.block, Home::Pair(pair, half));
            } else if inst.kind == InstKind::Pair {
                self.plan_thread(index, earliest.max(index.saturating_sub(LONGEST)));
            } else if inst.kind == InstKind::Target && self.rules.target.instructions.is(inst.opcode, InstFlags::CALL) {
                earliest = index + 1;
            }
        }
    }

    fn plan_thread(&mut self, at: usize, earliest: usize) {
        let registers: SmallVec<[VReg; 3]> = mentions(self.function, &self.scratch.old[at]).map(|it| it.vreg).collect();
        let id = self.scratch.threads.next_id();
        self.scratch.members[at] = Some((id, Half::Whole));
        let strands = [Half::Low, Half::High].map(|half| self.strand(id, half, registers[1 + half.index()], earliest));
        let start = |strand: &Strand| self.bundle_start(strand.links.last().copied().unwrap_or(at));
        let first = start(&strands[0]).min(start(&strands[1]));
        let seed = strands.iter().find_map(|strand| self.pair_holding(strand, first)).unwrap_or(VReg::NONE);
        let mut remaining = 0;
        let mut last_write = None;
        for strand in &strands {
            let is_in_place = seed != VReg::NONE && self.pair_holding(strand, first) == Some(seed);
            let before = self.bundle_start(strand.links.last().copied().unwrap_or(at));
            let is_undefined = || self.definition(strand.source).is_some_and(|it| it.kind == InstKind::Undef);
            // A link that overwrites its half needs a pair to do it in, even if the half is undefined.
            if strand.source != VReg::NONE && !is_in_place && !(strand.links.is_empty() && is_undefined()) {
                self.scratch.insertions.push(Insertion {
                    before,
                    thread: id,
                    half: strand.half,
                    source: strand.source,
                });
                remaining += 1;
                last_write = last_write.max(Some(before));
            }
            remaining += strand.links.len();
            last_write = last_write.max(strand.links.first().copied());
            if !strand.links.is_empty() {
                self.scratch.homes[registers[1 + strand.half.index()]] = (self.block, Home::Thread(id, strand.half));
            }
        }
        self.scratch.definitions[registers[0]] = last_write.or(Some(at));
        self.scratch.threads.push(Thread { result: registers[0], version: seed, is_intact: [true; 2], remaining });
    }

    fn definition(&self, value: VReg) -> Option<&crate::mir::Inst> {
        self.scratch.definitions[value].map(|index| &self.scratch.old[index])
    }

    fn bundle_start(&self, index: usize) -> usize {
        (0..=index).rfind(|&index| !self.scratch.old[index].is_glued).unwrap_or(0)
    }

    /// Whether a value is there before the instruction at `index` of the current block.
    fn is_ready(&self, value: VReg, index: usize) -> bool {
        let end = self.function.blocks[self.block].insts.range().end;
        self.scratch.definitions[value].is_none_or(|at| !(index..end).contains(&at))
    }

    /// The pair that has the strand's source in the right half before the instruction at `index`.
    fn pair_holding(&self, strand: &Strand, index: usize) -> Option<VReg> {
        let (pair, half) = match self.home(strand.source) {
            Home::Itself => return None,
            Home::Pair(pair, half) => (pair, half),
            Home::Thread(thread, half) => (self.scratch.threads.get(thread)?.result, half),
        };
        (half == strand.half && self.is_ready(pair, index)).then_some(pair)
    }

    fn strand(&mut self, thread: ThreadId, half: Half, value: VReg, earliest: usize) -> Strand {
        let mut strand = Strand { half, links: SmallVec::new(), source: value };
        while let Some(link) = self.next_link(&strand, earliest) {
            let tied = mentions(self.function, &self.scratch.old[link]).find(|mention| mention.tied_to == Some(0));
            strand.source = tied.map_or(VReg::NONE, |tied| tied.vreg);
            strand.links.push(link);
        }
        // Nothing can be inserted in the middle of a bundle.
        while let Some(&first) = strand.links.last()
            && strand.source != VReg::NONE
            && !self.is_ready(strand.source, self.bundle_start(first))
        {
            strand.source =
                mentions(self.function, &self.scratch.old[first]).next().map_or(value, |output| output.vreg);
            strand.links.pop();
        }
        strand.links.iter().for_each(|&link| self.scratch.members[link] = Some((thread, half)));
        strand
    }

    /// The instruction that makes the strand's source, if it can do that in the pair.
    fn next_link(&self, strand: &Strand, earliest: usize) -> Option<usize> {
        let value = strand.source.some()?;
        let insts = self.function.blocks[self.block].insts.range();
        let index = self.scratch.definitions[value].filter(|index| (earliest..insts.end).contains(index))?;
        let inst = &self.scratch.old[index];
        let &Operand::Virtual(output) = self.function.operands_of(inst).first()? else { return None };
        let bundle = self.scratch.old[index + 1..insts.end].iter().take_while(|later| later.is_glued);
        let is_needed_within = (index + 1..).zip(bundle).any(|(at, later)| {
            let needs_own = |it: crate::mir::Virtual| !it.is_free() || !self.can_name(it.class, strand.half);
            strand.links.last() != Some(&at)
                && mentions(self.function, later).any(|it| it.vreg == value && needs_own(it))
        });
        let is_fit = inst.kind == InstKind::Target
            && !inst.is_constant
            && self.scratch.members[index].is_none()
            && (output.vreg, output.role, output.is_free()) == (value, Role::Def, true)
            && mentions(self.function, inst).all(|it| it.tied_to != Some(0) || it.fixed.some().is_none())
            && self.can_name(output.class, strand.half)
            && (strand.links.is_empty() || self.scratch.uses[value] == 1)
            && !is_needed_within;
        is_fit.then_some(index)
    }
}
