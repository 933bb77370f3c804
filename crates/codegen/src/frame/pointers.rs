//! Decides, before registers are allocated, which of them point into the frame, and which the function preserves.

use regalloc::{Allocator, Class, RegSet};
use target::{InstFlags, Reg, Target};

use super::{Frame, failure};
use super::{lifetimes, probes, scalable};
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::function::Outcome;
use crate::function::frame::{FramePointer, Preserves};
use crate::function::{Origin, Placement};
use crate::mir::Input;
use crate::mir::{Function, Inst, InstKind, Operand};

/// Finds what a function preserves: what its convention says, unless its attributes overrule that.
pub fn find_preserved(target: &Target, function: &mut Function, places: &Places) {
    let mut list = std::mem::take(&mut function.info.preserved);
    let by_convention = function.info.abi.callee_saved.of(&function.info.registers);
    list.clear();
    if function.info.frame.preserves == Preserves::ByConvention {
        list.extend_from_slice(by_convention);
    } else if function.info.frame.preserves == Preserves::All {
        let exits = function.insts.iter().filter(|inst| inst.is_exit).flat_map(|inst| function.operands_of(inst));
        let mut passed_over = exits.fold(RegSet::EMPTY, |set, operand| match operand {
            Operand::Virtual(mention) => set | places.touched(mention.fixed),
            _ => set,
        });
        for reg in by_convention.iter().copied().chain(places.usable.iter().map(|place| places.register(place))) {
            if !places.touched(reg).meets(passed_over) {
                passed_over |= places.touched(reg);
                list.push(places.widest(target, reg));
            }
        }
    }
    function.info.preserved = list;
}

impl Frame {
    /// Returns the places that the allocator must leave alone.
    pub fn choose_pointers(&mut self, input: Input, places: &mut Places) -> Outcome<RegSet> {
        let layout = &input.target.frame.layout;
        let info = &input.function.info;
        self.survey(input);
        if !places.reserved.is_empty() {
            self.check_reserved(input, places)?;
        }
        lifetimes::share(input, &self.object_uses, &mut self.hosts);
        for (object, &host) in self.hosts.entries() {
            self.object_uses[host] += std::mem::take(&mut self.object_uses[object]);
        }
        let locals = info
            .objects
            .entries()
            .filter(|&(id, object)| self.object_uses[id] > 0 && !matches!(object.placement, Placement::Incoming(_)));
        let (size, align) = locals
            .fold((0_u64, 1), |(size, align), (_, object)| (size.saturating_add(object.size), object.align.max(align)));
        self.is_dynamic = info.has_dynamic_stack;
        self.realignment = self.choose_realignment(input, places, align);
        self.scalable.exists = false;
        if places.has_scalable
            && info.objects.entries().any(|(id, it)| it.placement == Placement::Scalable && self.object_uses[id] > 0)
        {
            self.add_scalable_area(input);
        }
        self.choose_frame_pointer(input, places, size)?;
        self.base_pointer = Reg::NONE;
        if layout.base_pointer != Reg::NONE {
            let passes_on_stack = info.boundaries.iter().any(|boundary| boundary.stack_bytes > 0);
            if self.is_dynamic || passes_on_stack || self.object_uses.iter().any(|&uses| uses > 0) {
                self.take_base_pointer(input, places)?;
            }
        } else if self.is_dynamic && self.realignment.is_some() {
            self.find_base_pointer(input, places, pinned(input, places))?;
        }
        self.scratch = layout.scratch_register;
        if info.abi.passes_in_scratch || places.touched(self.scratch).meets(places.reserved) {
            let saved = input.info.preserved.iter().fold(RegSet::EMPTY, |set, &reg| set | places.touched(reg));
            let found = [saved, RegSet::EMPTY].into_iter().find_map(|saved| {
                self.spare_pointer(input, places, pinned(input, places) | saved, layout.scratch_register)
            });
            self.scratch = found.unwrap_or(Reg::NONE);
        }
        let unused = if info.frame.reserves_frame_pointer { layout.frame_pointer } else { self.frame_pointer };
        Ok(places.touched(unused) | places.touched(self.base_pointer))
    }

    /// The area leaves a gap in the frame, as realigning does.
    fn add_scalable_area(&mut self, input: Input) {
        self.scalable.exists = true;
        self.realignment = self.realignment.or(Some(input.info.frame.call_align));
    }

    fn find_base_pointer(&mut self, input: Input, places: &mut Places, taken: RegSet) -> Outcome {
        let taken = taken | destroyed_by_calls(input, places);
        let found = self.spare_pointer(input, places, taken, self.frame_pointer);
        self.base_pointer = found.ok_or_else(|| {
            failure("no preserved register is left to point to this function's aligned objects".into())
        })?;
        Ok(())
    }

    /// Allocates registers. If the frame is reached only through the description's base pointer, a function that turns
    /// out to spill goes round again without that register. So does one that turns out to spill a scalable vector,
    /// without the frame pointer.
    pub fn allocate(
        &mut self,
        input: Input,
        places: &mut Places,
        allocator: &mut Allocator,
        allocated: &mut Allocated,
        reserved: RegSet,
    ) -> Outcome {
        allocated.run(
            input,
            places,
            allocator,
            reserved | places.touched(self.base_pointer) | places.touched(self.frame_pointer),
        )?;
        if !self.scalable.exists && scalable::is_needed(input, places, allocated) {
            self.add_scalable_area(input);
            self.choose_frame_pointer(input, places, 0)?;
            if self.is_dynamic && self.base_pointer == Reg::NONE {
                self.find_base_pointer(input, places, pinned(input, places) | places.touched(self.scratch))?;
            }
            return self.allocate(input, places, allocator, allocated, reserved);
        }
        let lacks_base = input.target.frame.layout.base_pointer != Reg::NONE && self.base_pointer == Reg::NONE;
        if !lacks_base || allocated.allocation.slots.is_empty() || input.info.static_frame.is_some() {
            return Ok(());
        }
        self.take_base_pointer(input, places)?;
        self.allocate(input, places, allocator, allocated, reserved)
    }

    fn take_base_pointer(&mut self, input: Input, places: &Places) -> Outcome {
        self.base_pointer = input.target.frame.layout.base_pointer;
        if places.touched(self.base_pointer).meets(pinned(input, places)) {
            let name = &input.target.registers[self.base_pointer].asm_name;
            return Err(failure(format!(
                "this function needs `{name}` to reach its frame, but also puts a value in it"
            )));
        }
        places.require(input.target, self.base_pointer, "the base pointer", Origin::NONE)
    }

    /// Counts the uses of objects, and looks for calls and for the frame pointer.
    fn survey(&mut self, input: Input) {
        let Input { target, function, .. } = input;
        self.object_uses.reset(function.info.objects.len(), 0);
        function.info.frame.kept.iter().for_each(|&object| self.object_uses[object] = 1);
        self.has_calls = function.info.frame.has_calling_assembly;
        let frame_pointer = target.frame.layout.frame_pointer;
        let is_call = |inst: &Inst| {
            inst.kind == InstKind::Target && target.instructions.is(inst.opcode, InstFlags::CALL) && !inst.is_exit
        };
        self.has_calls |= function.insts.iter().any(is_call);
        self.names_frame_pointer = function
            .operands
            .iter()
            .fold(false, |names, it| names | matches!(*it, Operand::Reg(reg) if reg == frame_pointer));
        let is_use = |inst: &&Inst| !matches!(inst.kind, InstKind::LifetimeStart | InstKind::LifetimeEnd);
        for inst in function.insts.iter().take_while(|_| !function.info.objects.is_empty()).filter(is_use) {
            for operand in function.operands_of(inst) {
                if let Operand::Frame(object) = *operand {
                    self.object_uses[object] += 1;
                }
            }
        }
        self.names_frame_pointer &= frame_pointer != Reg::NONE;
    }

    /// Only inline assembly and the intrinsics that name it may use a reserved register.
    fn check_reserved(&self, input: Input, places: &Places) -> Outcome {
        let Input { target, function, .. } = input;
        for inst in function.insts.iter().filter(|inst| inst.kind != InstKind::Asm) {
            for operand in function.operands_of(inst) {
                if let Operand::Virtual(mention) = operand {
                    places.require(target, mention.fixed, "an argument or a result", inst.origin)?;
                }
            }
            let is_target = inst.kind == InstKind::Target;
            for &reg in if is_target { target.instructions.implicit_defs(inst.opcode) } else { &[] } {
                places.require(target, reg, "this instruction", inst.origin)?;
            }
        }
        let link = if self.has_calls { target.frame.layout.link_register } else { Reg::NONE };
        places.require(target, link, "the return address", Origin::NONE)
    }

    /// `align` is that of the objects.
    fn choose_realignment(&self, input: Input, places: &Places, mut align: u64) -> Option<u64> {
        let function = input.function;
        let policy = &input.function.info.frame;
        if policy.entry_align < input.target.frame.layout.stack_alignment.into() {
            // Nothing is spilled yet, so any value may come to need a slot.
            let slots = function.classes.iter().map(|class| places.machine.class(Class(class.0)).align);
            align = slots.map(u64::from).fold(align, u64::max);
        }
        let for_calls = if self.has_calls || self.is_dynamic { policy.call_align } else { 1 };
        let align = align.max(for_calls).max(policy.least_align);
        (align > policy.entry_align && !policy.is_naked).then_some(align.max(policy.call_align))
    }

    /// `size` is that of the objects.
    fn choose_frame_pointer(&mut self, input: Input, places: &mut Places, size: u64) -> Outcome {
        let target = input.target;
        let policy = &input.function.info.frame;
        let pointer = target.frame.layout.frame_pointer;
        let is_read = self.names_frame_pointer && !places.touched(pointer).meets(places.reserved);
        let has_base = target.frame.layout.base_pointer != Reg::NONE;
        let is_needed = self.is_dynamic && !has_base || self.realignment.is_some() || is_read;
        let is_wanted = match policy.frame_pointer {
            FramePointer::Always => true,
            FramePointer::IfItCalls if self.has_calls => true,
            _ => policy.probes.is_some_and(|probes| probes::wants_frame_pointer(probes, size)),
        };
        self.frame_pointer = if (is_needed || is_wanted) && !policy.is_naked { pointer } else { Reg::NONE };
        if is_needed && pointer == Reg::NONE {
            let name = &target.name;
            return Err(failure(format!("this function needs a `FramePointer`, which target `{name}` does not have")));
        }
        let Some(pointer) = self.frame_pointer.some() else { return Ok(()) };
        let conflict = match places.touched(pointer) {
            own if own.meets(pinned(input, places)) => "also puts a value in it",
            own if own.meets(destroyed_by_calls(input, places)) => "calls a function that does not preserve it",
            _ => return places.require(target, pointer, "the frame pointer", Origin::NONE),
        };
        let name = &target.registers[pointer].asm_name;
        Err(failure(format!("this function needs `{name}` as its frame pointer, but {conflict}")))
    }

    /// A free register that can do what `like` does.
    fn spare_pointer(&self, input: Input, places: &Places, taken: RegSet, like: Reg) -> Option<Reg> {
        let registers = &input.target.registers;
        let layout = &input.target.frame.layout;
        let classes = || registers.classes.iter().filter(|class| class.contains(like));
        let busy = [layout.frame_pointer, layout.link_register, layout.scratch_register, self.base_pointer];
        let is_free = |&reg: &Reg| {
            classes().any(|class| class.contains(reg))
                && !busy.contains(&reg)
                && !places.touched(reg).meets(taken | places.reserved)
        };
        let others = classes().flat_map(|class| class.order.iter().rev());
        input.info.preserved.iter().chain(others).copied().find(is_free)
    }
}

/// The places that values are fixed to, or that assembly overwrites.
fn pinned(input: Input, places: &Places) -> RegSet {
    let operands = input.function.insts.iter().flat_map(|inst| input.function.operands_of(inst));
    operands.fold(RegSet::EMPTY, |set, operand| match *operand {
        Operand::Clobber(reg) => set | places.touched(reg),
        Operand::Virtual(mention) => set | places.touched(mention.fixed),
        _ => set,
    })
}

fn destroyed_by_calls(input: Input, places: &mut Places) -> RegSet {
    let function = input.function;
    let calls = function.insts.iter().filter_map(|inst| match function.operands_of(inst).last() {
        Some(&Operand::Clobbers(boundary)) => Some(function.info.boundaries[boundary].preserved),
        _ => None,
    });
    let mut last = None;
    calls.filter(|&preserved| last.replace(preserved) != Some(preserved)).fold(RegSet::EMPTY, |set, preserved| {
        set | places.destroyed_by_call(input.target, preserved.of(&function.info.registers))
    })
}
