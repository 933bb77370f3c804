//! Presents the machine function to the register allocator, and keeps the way back.
//!
//! Instructions that are glued together are one instruction to the allocator, and so is a block's last branch with
//! all that follows it. A virtual register is the allocator's value of the same number.

pub mod cleanup;
pub mod places;

use std::ops::Range;

use base::{Diagnostic, Idx, IdxVec, Slice};
use regalloc::{Allocation, Allocator, Class, Constraint, Location, RegSet, Value, ValueInfo};
use target::{InstFlags, Reg, RegClass};

use self::places::Places;
use crate::function::Outcome;
use crate::function::{Block, Boundary, Failure, Origin, Placement};
use crate::lir::Point;
use crate::mir::Input;
use crate::mir::{Half, Inst, InstKind, Operand, Role, VReg, Virtual};

/// What it costs to compute a constant again, unless it is loaded. A reload costs 1.
const CHEAP_CONSTANT: f32 = 0.5;

const NOT_ALLOCATED: u32 = u32::MAX;

#[derive(Default)]
pub struct Allocated {
    /// Its blocks are the reachable ones, in the order of the loop analysis.
    pub function: regalloc::Function,
    pub allocation: Allocation,
    /// For each of the allocator's instructions, those of the machine function that it stands for.
    pub bundles: Vec<Range<u32>>,
    /// For each constant, the instruction that computes it.
    pub constants: IdxVec<VReg, u32>,
    /// The places that are written, whether or not the allocator chose them.
    pub written: RegSet,
    /// The instructions before which the description's `Cleanup` runs.
    pub cleanups: base::BitSet,
    /// For each copy of a register that never changes, that register: an operand that can name it needs no other.
    originals: IdxVec<VReg, Reg>,
    /// For each virtual operand of the machine function, the allocator's.
    operands: Vec<u32>,
}

/// The state of one run.
struct Lowering<'a> {
    input: Input<'a>,
    places: &'a mut Places,
    out: &'a mut Allocated,
    /// What the epilogue overwrites before an exit.
    restored: RegSet,
    /// The last list of parts that a call preserves, with what [`Places::kept_in_part`] says of it.
    kept: (Slice, (RegSet, u32)),
}

impl Allocated {
    /// Where the virtual operand with this index in the machine function is.
    #[inline]
    pub fn location(&self, operand: usize) -> Location {
        self.allocation.locations.get(self.operands[operand] as usize).copied().unwrap_or(Location::Nowhere)
    }

    /// The unchanging register that stands for the virtual operand with this index, if one does.
    #[inline]
    pub fn original(&self, operand: usize, vreg: VReg) -> Option<Reg> {
        (self.operands[operand] == NOT_ALLOCATED).then(|| self.originals[vreg])
    }

    /// The point before one of the allocation's moves.
    pub fn point_of(&self, step: &regalloc::Move) -> Point {
        let index = self.allocation.moves.element_offset(step).expect("the move is one of the allocation's");
        Point::before(self.bundles.len() + index)
    }

    /// Allocates with all but the `reserved` places.
    pub fn run(&mut self, input: Input, places: &mut Places, allocator: &mut Allocator, reserved: RegSet) -> Outcome {
        let Input { target, function, info, .. } = input;
        let saved = info.preserved.iter().chain([&target.frame.layout.link_register]);
        let preserved = saved.fold(RegSet::EMPTY, |set, &reg| set | places.touched(reg));
        self.function.clear();
        self.function.usable = places.usable - reserved;
        self.function.preserved = preserved;
        self.function.keeps_slots_apart = function.info.boundaries.iter().any(|boundary| boundary.returns_twice);
        self.function
            .values
            .extend(function.classes.iter().map(|class| ValueInfo { class: Class(class.0), remat_cost: None }));
        self.bundles.clear();
        let bundles = function.insts.len() + 2 * function.blocks.len();
        self.bundles.reserve(bundles);
        self.function.insts.reserve(bundles);
        self.function.blocks.reserve(function.blocks.len());
        self.originals.reset(function.classes.len(), Reg::NONE);
        self.written = RegSet::EMPTY;
        self.constants.resize(function.classes.len(), 0);
        self.operands.resize(function.operands.len(), 0);
        let mut lowering = Lowering { input, places, out: self, restored: preserved, kept: Default::default() };
        lowering.add_loops();
        for &block in input.flow.loops.order() {
            lowering.add_block(Block(block))?;
        }
        self.allocate(input, places, allocator)
    }

    fn allocate(&mut self, input: Input, places: &Places, allocator: &mut Allocator) -> Outcome {
        if let Err(shortage) = allocator.run(&places.machine, &mut self.function, &mut self.allocation) {
            let inst = input.function.insts.get(self.bundles[shortage.inst as usize].start as usize);
            let class = input.target.registers.classes.get(RegClass(shortage.class.0));
            let kind = class.map_or_else(String::new, |class| format!(" of `{}`", class.name));
            let diagnostic = Diagnostic::error(format!("this needs more registers{kind} at once than are available"));
            return Err(Failure { origin: inst.map_or(Origin::NONE, |inst| inst.origin), diagnostic });
        }
        self.written |= if places.machine.has_pairs() { self.changed(&places.machine) } else { self.allocation.used };
        Ok(())
    }

    /// The places that moves and results change, which leaves out an argument that only stays where it came.
    fn changed(&self, machine: &regalloc::Machine) -> RegSet {
        let function = &self.function;
        let arrivals = function.insts[0].operands.range();
        let operands = function.operands.iter().zip(&self.allocation.locations).enumerate();
        let results = operands.filter(|(index, (operand, _))| operand.role != Role::Use && !arrivals.contains(index));
        let locations =
            results.map(|(_, (_, &location))| location).chain(self.allocation.moves.iter().map(|step| step.to));
        locations.fold(
            RegSet::EMPTY,
            |set, location| if let Location::Reg(reg) = location { set | machine.overlaps(reg) } else { set },
        )
    }

    /// Proves that every use finds its value, which is slow.
    pub fn verify(&self, places: &Places) -> Result<(), String> {
        let checked = regalloc::check(&places.machine, &self.function, &self.allocation);
        checked.map_err(|fault| format!("the register allocation is wrong at {fault}"))
    }
}

impl Lowering<'_> {
    fn position(&self, block: usize) -> u32 {
        self.input.flow.loops.position(block).map_or(u32::MAX, |position| position as u32)
    }

    fn add_loops(&mut self) {
        let flow = self.input.flow;
        for (id, info) in flow.loops.all().entries() {
            let start = self.position(info.header);
            let from_outside =
                flow.graph.predecessors(info.header).filter(|edge| !flow.loops.contains(id, edge.from as usize));
            self.out.function.loops.push(regalloc::Loop {
                blocks: start..start + flow.loops.blocks(id).len() as u32,
                parent: info.parent.some().map(|parent| parent.0),
                is_reducible: info.is_reducible,
                entries: from_outside.map(|edge| flow.frequency(edge.from as usize) * edge.probability).sum(),
            });
        }
    }

    fn add_block(&mut self, block: Block) -> Outcome {
        let Input { function, flow, .. } = self.input;
        let data = &function.blocks[block];
        let frequency = flow.frequency(block.index());
        self.out.function.begin_block(frequency, flow.loops.innermost(block.index()).map(|id| id.0));
        self.out.function.operands.extend(data.parameters.of(&function.vregs).iter().map(|vreg| regalloc::Operand {
            value: Value(vreg.0),
            role: Role::Def,
            constraint: Constraint::Anywhere,
        }));
        let Range { mut start, end } = data.insts.range();
        let live_ins = function.insts[start..end].iter().take_while(|inst| inst.kind == InstKind::LiveIn).count();
        self.add_any(start..start + live_ins, RegSet::EMPTY)?;
        start += live_ins;
        let terminator = self.terminator(block).max(start);
        while start < terminator {
            let glued = function.insts[start + 1..terminator].iter().take_while(|inst| inst.is_glued).count();
            if glued == 0 {
                self.add_bundle(start..start + 1, RegSet::EMPTY)?;
            } else {
                self.add_any(start..start + 1 + glued, RegSet::EMPTY)?;
            }
            start += 1 + glued;
        }
        let lost = if self.may_unwind(block) { self.lost_by_unwinding() } else { RegSet::EMPTY };
        self.out.written |= lost;
        self.add_any(terminator..end, lost)?;
        for (edge, weighed) in function.edges_of(block).iter().zip(flow.graph.successors(block.index())) {
            let arguments = edge.arguments.of(&function.vregs).iter().map(|vreg| Value(vreg.0));
            self.out.function.add_edge(self.position(edge.to.index()), frequency * weighed.probability, arguments);
        }
        Ok(())
    }

    fn may_unwind(&self, block: Block) -> bool {
        let function = self.input.function;
        function.edges_of(block).iter().any(|edge| function.blocks[edge.to].is_landing_pad)
    }

    /// The unwinder restores only what the default convention preserves, whatever the callee's promises.
    fn lost_by_unwinding(&mut self) -> RegSet {
        let target = self.input.target;
        let Some(usual) = target.calling.default_convention() else { return RegSet::EMPTY };
        let saved = &target.calling.conventions[usual].callee_saved;
        let (places, most_bytes) = self.places.kept_in_part(target, &self.places.parts_among(target, saved));
        if !places.is_empty() {
            self.out.function.clobber_beyond(places, most_bytes);
        }
        self.places.destroyed_by_call(target, saved)
    }

    /// Where the instructions that may leave `block` start; at its end if there are none.
    fn terminator(&self, block: Block) -> usize {
        let Input { target, function, .. } = self.input;
        let insts = function.insts_of(block);
        let leaving = InstFlags::BRANCH | InstFlags::INDIRECT_BRANCH | InstFlags::TERMINATOR;
        let has = |inst: &Inst, flags| inst.kind == InstKind::Target && target.instructions.is(inst.opcode, flags);
        let leaves = |inst: &Inst| {
            inst.is_exit
                || has(inst, leaving)
                || function.operands_of(inst).iter().any(|operand| matches!(operand, Operand::Successor(_)))
        };
        let mut first = insts.len();
        if self.may_unwind(block) {
            first = insts
                .iter()
                .rposition(|inst| has(inst, InstFlags::CALL) || function.is_unwinding_assembly(inst))
                .unwrap_or(first);
        }
        let tail = insts[..first].iter().rev().take_while(|inst| inst.is_glued || leaves(inst)).count();
        first = (first - tail..first).find(|&index| leaves(&insts[index])).unwrap_or(first);
        while first > 0 && insts.get(first).is_some_and(|inst| inst.is_glued) {
            first -= 1;
        }
        function.blocks[block].insts.start as usize + first
    }

    #[inline(always)]
    fn add_any(&mut self, range: Range<usize>, late: RegSet) -> Outcome {
        if !range.is_empty() || !late.is_empty() {
            return self.add_several(range, late);
        }
        self.out.bundles.push(range.start as u32..range.end as u32);
        self.out.function.push();
        Ok(())
    }

    #[inline(never)]
    fn add_several(&mut self, range: Range<usize>, late: RegSet) -> Outcome {
        self.add_bundle(range, late)
    }

    /// `late` is what it destroys besides what its instructions say. Inlined for one instruction, most of it falls away.
    #[inline(always)]
    fn add_bundle(&mut self, range: Range<usize>, mut late: RegSet) -> Outcome {
        let function = self.input.function;
        let insts = &function.insts[range.clone()];
        let first_operand = self.out.function.operands.len();
        let mut early = RegSet::EMPTY;
        for (index, inst) in insts.iter().enumerate() {
            let is_early = insts[index + 1..].iter().any(|later| self.reads_from_outside(later, insts));
            let may_fold = insts.len() == 1 || index == 0 && self.opens_with_test(insts);
            let destroyed = self.add_operands(inst, first_operand, is_early, index == 0, may_fold)?;
            self.out.written |= destroyed;
            *if is_early || inst.kind == InstKind::Asm { &mut early } else { &mut late } |= destroyed;
            if inst.is_exit {
                early |= self.restored;
            }
        }
        self.out.bundles.push(range.start as u32..range.end as u32);
        self.out.function.push();
        let (input, mut has_lists) = (self.input, false);
        for inst in insts.iter().filter(|inst| has_list(input, inst)) {
            self.add_lists(inst);
            has_lists = true;
        }
        if !(early | late).is_empty() || has_lists {
            self.out.function.clobber(early, late);
        } else if let [inst] = insts {
            self.note_freedom(inst, range.start as u32, first_operand);
        } else if insts.len() > 1 && insts.iter().all(|inst| inst.is_constant) {
            self.note_constant(first_operand, range.start as u32, CHEAP_CONSTANT * insts.len() as f32 * 0.75);
        }
        Ok(())
    }

    /// Tells the allocator which operands of an instruction in the last bundle must follow one another.
    #[cold]
    fn add_lists(&mut self, inst: &Inst) {
        let slots = self.input.target.instructions.slots(inst.opcode);
        let next = |&earlier: &usize| slots.iter().position(|slot| slot.follows == Some(earlier as u8));
        for first in (0..slots.len()).filter(|first| slots[*first].follows.is_none() && next(first).is_some()) {
            let members = || std::iter::successors(Some(first), next);
            members().skip(1).for_each(|later| self.places.find_successors(self.input.target, slots[later].class));
            let operands = &self.out.operands[inst.operands.range()];
            self.out.function.add_list(members().map(|position| operands[position]));
        }
    }

    /// Whether the first instruction only tests its operands, and does so while the frame stands.
    fn opens_with_test(&self, bundle: &[Inst]) -> bool {
        let (first, instructions) = (&bundle[0], &self.input.target.instructions);
        first.kind == InstKind::Target
            && instructions[first.opcode].def_count == 0
            && !instructions.is(first.opcode, InstFlags::CALL)
            && bundle.iter().all(|inst| !inst.is_exit)
    }

    /// Whether `inst` reads a register that no instruction of `bundle` defines.
    fn reads_from_outside(&self, inst: &Inst, bundle: &[Inst]) -> bool {
        let virtuals = |inst| {
            self.input.function.operands_of(inst).iter().filter_map(|operand| match operand {
                Operand::Virtual(mention) => Some(mention),
                _ => None,
            })
        };
        let is_inner =
            |vreg| bundle.iter().flat_map(virtuals).any(|other| other.vreg == vreg && other.role != Role::Use);
        virtuals(inst).any(|mention| mention.role == Role::Use && !is_inner(mention.vreg))
    }

    /// Returns what `inst` destroys besides.
    #[inline(always)]
    fn add_operands(
        &mut self,
        inst: &Inst,
        first_operand: usize,
        is_early: bool,
        is_first: bool,
        may_fold: bool,
    ) -> Outcome<RegSet> {
        let Input { target, function, .. } = self.input;
        let is_target = inst.kind == InstKind::Target;
        let implicit = if is_target { target.instructions.implicit_defs(inst.opcode) } else { &[] };
        let mut destroyed = implicit.iter().fold(RegSet::EMPTY, |set, &reg| set | self.places.touched(reg));
        let earlier = first_operand..if is_first { first_operand } else { self.out.function.operands.len() };
        // A value of the bundle that a result of this instruction has taken the place of.
        let mut taken_over = None;
        for (position, operand) in function.operands_of(inst).iter().enumerate() {
            match *operand {
                Operand::Virtual(mention)
                    if is_target && self.names_original(mention) && !has_list(self.input, inst) =>
                {
                    self.out.operands[inst.operands.start as usize + position] = NOT_ALLOCATED;
                }
                Operand::Virtual(mention)
                    if let Some((vreg, lowered)) = taken_over
                        && vreg == mention.vreg =>
                {
                    self.out.operands[inst.operands.start as usize + position] = lowered;
                }
                Operand::Virtual(mention) => {
                    let index = inst.operands.start as usize + position;
                    let mut operand = self.operand(inst, position, mention, may_fold && is_target)?;
                    if is_early && operand.role == Role::Def {
                        operand.role = Role::EarlyDef;
                    }
                    let tied = mention.tied_to.map(|def| inst.operands.start as usize + usize::from(def));
                    if self.add_operand(inst.operands.start as usize..index, operand, tied, earlier.clone()) {
                        taken_over = Some((mention.vreg, self.out.operands[index]));
                    }
                }
                Operand::Clobbers(boundary) => {
                    let Boundary { preserved, preserved_parts, .. } = function.info.boundaries[boundary];
                    destroyed |= self.places.destroyed_by_call(target, preserved.of(&function.info.registers));
                    if !preserved_parts.is_empty() {
                        destroyed = destroyed - self.keep_in_part(preserved_parts);
                    }
                }
                Operand::Clobber(reg) => destroyed |= self.places.touched(reg),
                _ => {}
            }
        }
        Ok(destroyed)
    }

    /// Says that the next bundle preserves these parts of registers, and returns their places.
    fn keep_in_part(&mut self, list: Slice) -> RegSet {
        let Input { target, info, .. } = self.input;
        if self.kept.0 != list {
            let parts = list.of(&info.registers);
            self.kept = (list, self.places.kept_in_part(target, parts));
            // A function that must preserve more of them has to save them.
            let is_wider = |own: &&Reg| parts.iter().any(|&part| target.registers.wholes(part).contains(own));
            info.preserved.iter().filter(is_wider).for_each(|&own| self.out.written |= self.places.touched(own));
        }
        let (places, most_bytes) = self.kept.1;
        self.out.function.clobber_beyond(places, most_bytes);
        places
    }

    #[inline]
    fn names_original(&self, mention: Virtual) -> bool {
        let Some(original) = self.out.originals[mention.vreg].some() else { return false };
        let class = self.input.target.registers.classes.get(mention.class);
        mention.fixed == Reg::NONE && mention.tied_to.is_none() && class.is_some_and(|class| class.contains(original))
    }

    #[inline(always)]
    fn operand(
        &mut self,
        inst: &Inst,
        position: usize,
        mention: Virtual,
        may_fold: bool,
    ) -> Outcome<regalloc::Operand> {
        let Input { target, function, .. } = self.input;
        let own = function.classes[mention.vreg];
        let role = mention.role;
        let constraint = if let Some(reg) = mention.fixed.some() {
            let place = self.places.place_of(target, reg, own).ok_or_else(|| Failure {
                origin: inst.origin,
                diagnostic: Diagnostic::error(format!(
                    "a value must be in `{}`, which no class with types holds",
                    target.registers[reg].name
                )),
            })?;
            if inst.kind != InstKind::LiveIn && !inst.is_exit && !self.places.machine.has_pairs() {
                self.out.written |= self.places.touched(reg);
            }
            Constraint::Fixed(place)
        } else if mention.half != Half::Whole {
            Constraint::Class(self.places.narrow_by_half(own, mention.class, mention.half))
        } else {
            let class = self.places.narrow(target, own, mention.class);
            let is_foldable =
                may_fold && self.places.is_foldable(inst.opcode, position) && self.fits_slot(inst, position, mention);
            if is_foldable { Constraint::ClassOrSlot(class) } else { Constraint::Class(class) }
        };
        Ok(regalloc::Operand { value: Value(mention.vreg.0), role, constraint })
    }

    /// Whether the operand means the same in the slot of its value as in a register.
    fn fits_slot(&self, inst: &Inst, position: usize, mention: Virtual) -> bool {
        let Input { target, function, .. } = self.input;
        let accessed = &target.registers[target.instructions.slots(inst.opcode)[position].class];
        let slot = self.places.machine.class(Class(function.classes[mention.vreg].0));
        let may_be_narrower = mention.role == Role::Use && !target.is_big_endian;
        target::scalable_bytes(slot.size).is_none()
            && (accessed.size() == slot.size || may_be_narrower && accessed.size() < slot.size)
    }

    /// Adds the operand that comes after `own` in the machine function, which are those of its instruction so far.
    /// `earlier` are those of the instructions glued before. Says whether a result has taken the place of one of those.
    #[inline(always)]
    fn add_operand(
        &mut self,
        own: Range<usize>,
        mut operand: regalloc::Operand,
        tied: Option<usize>,
        earlier: Range<usize>,
    ) -> bool {
        let index = own.end;
        let operands = &mut self.out.function.operands;
        let tied = tied.map(|def| (def, self.out.operands[def] as usize));
        let defines_it = |&other: &usize| operands[other].value == operand.value && operands[other].role != Role::Use;
        if let Some(inner) = earlier.clone().find(defines_it) {
            // A value that is made and used within the bundle stays where it is made.
            self.out.operands[index] = inner as u32;
            let members = |constraint| match constraint {
                Constraint::Class(class) => self.places.machine.class(class).members.len(),
                _ => 1,
            };
            if members(operand.constraint) < members(operands[inner].constraint) {
                operands[inner].constraint = operand.constraint;
            }
            let Some((def, lowered)) = tied else { return false };
            // The result of a two-address instruction takes the operand over.
            operands[inner].value = operands.remove(lowered).value;
            for other in &mut operands[lowered..] {
                if let Constraint::Tied(def) = &mut other.constraint {
                    *def -= u16::from(usize::from(*def) + earlier.start > lowered);
                }
            }
            for other in self.out.operands[own].iter_mut().filter(|other| **other != NOT_ALLOCATED) {
                *other -= u32::from(*other as usize > lowered);
            }
            self.out.operands[def] = inner as u32;
            return true;
        }
        if let Some((_, def)) = tied {
            let result = operands[def].constraint;
            operand.constraint = match result {
                Constraint::Fixed(_) => result,
                _ => Constraint::Tied((def - earlier.start) as u16),
            };
            // What has read the value before can read it in the same place, so an early result need not avoid that.
            let reads_it = |&other: &usize| {
                (operands[other].value, operands[other].role, operands[other].constraint)
                    == (operand.value, Role::Use, result)
            };
            if self.places.machine.has_pairs()
                && let Some(reader) = earlier.clone().find(reads_it)
            {
                operands[reader].constraint = operand.constraint;
                self.out.operands[index] = reader as u32;
                return false;
            }
        }
        self.out.operands[index] = operands.len() as u32;
        operands.push(operand);
        false
    }

    /// Lets the allocator make the only operand of the last bundle again, with the instructions from `index` on.
    fn note_constant(&mut self, first_operand: usize, index: u32, cost: f32) {
        let function = &mut self.out.function;
        if let &[regalloc::Operand { value, constraint, .. }] = &function.operands[first_operand..] {
            function.values[value].remat_cost = Some(cost);
            self.out.constants[VReg(value.0)] = index;
            // It can be made only where its instructions reach.
            if let Constraint::Class(class) = constraint {
                function.values[value].class = class;
            }
        }
    }

    /// Tells the allocator what it may do with an instruction that stands alone and destroys nothing.
    fn note_freedom(&mut self, inst: &Inst, index: u32, first_operand: usize) {
        let target = self.input.target;
        let function = &mut self.out.function;
        let Some(lowered) = function.insts.last_mut() else { return };
        let is_free = |operand: &regalloc::Operand| {
            matches!(operand.constraint, Constraint::Class(_) | Constraint::ClassOrSlot(_))
        };
        let is = |flags| inst.kind == InstKind::Target && target.instructions.is(inst.opcode, flags);
        let half = |operand: &Operand| if let Operand::Virtual(mention) = operand { mention.half } else { Half::Whole };
        let own = self.input.function.operands_of(inst);
        let has_halves = || self.places.machine.has_pairs() && own.iter().any(|operand| half(operand) != Half::Whole);
        match &function.operands[first_operand..] {
            [_, _, ..] if has_halves() => {
                if let (InstKind::Copy, [to, from @ Operand::Virtual(_), ..]) = (inst.kind, own) {
                    let halves = [to, from].map(half);
                    lowered.copied_half = halves.contains(&Half::Whole).then(|| halves.contains(&Half::High).into());
                }
            }
            [def]
                if (inst.is_constant || inst.kind == InstKind::Undef || is_object_address(self.input, inst))
                    && is_free(def) =>
            {
                let cost = if is(InstFlags::MAY_LOAD) { 1.0 } else { CHEAP_CONSTANT };
                if let (InstKind::Copy, &[_, Operand::Reg(reg)]) = (inst.kind, own) {
                    self.out.originals[VReg(def.value.0)] = reg;
                }
                self.note_constant(first_operand, index, if inst.kind == InstKind::Undef { 0.0 } else { cost });
            }
            [def, source] if inst.kind == InstKind::Copy => lowered.is_copy = is_free(def) && is_free(source),
            [def, source, ..] if is(InstFlags::SHORTER_IN_PLACE) => {
                let is_first = matches!(own, [_, Operand::Virtual(_), ..]);
                lowered.is_shorter_in_place = is_first && is_free(def) && is_free(source);
            }
            &[_, tied, other]
                if is(InstFlags::COMMUTABLE) && tied.constraint == Constraint::Tied(0) && is_free(&other) =>
            {
                let are_adjacent =
                    matches!(self.input.function.operands_of(inst), [_, Operand::Virtual(_), Operand::Virtual(_), ..]);
                let [first, second] =
                    [tied, other].map(|operand| self.places.machine.class(function.values[operand.value].class));
                // Either value may end up in the second place, and be read from its slot there.
                let fits_slot = first.size == second.size || first.size > second.size && !target.is_big_endian;
                if let (Constraint::ClassOrSlot(class), false) = (other.constraint, fits_slot) {
                    function.operands[first_operand + 2].constraint = Constraint::Class(class);
                }
                lowered.commutable = (are_adjacent && first.members == second.members).then_some((1, 2));
            }
            _ => {}
        }
    }
}

/// Whether an instruction that reads no virtual register only computes an address in the frame.
fn is_object_address(input: Input, inst: &Inst) -> bool {
    let impure = InstFlags::MAY_LOAD | InstFlags::MAY_STORE | InstFlags::SIDE_EFFECTS | InstFlags::CALL;
    let is_local = |operand: &Operand| matches!(*operand, Operand::Frame(object) if input.function.info.objects[object].placement == Placement::Local);
    inst.kind == InstKind::Target
        && !input.target.instructions.is(inst.opcode, impure)
        && input.function.operands_of(inst).iter().any(is_local)
}

#[inline]
fn has_list(input: Input, inst: &Inst) -> bool {
    inst.kind == InstKind::Target && input.target.instructions.is(inst.opcode, InstFlags::HAS_LIST)
}
