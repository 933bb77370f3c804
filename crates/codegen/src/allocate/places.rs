//! The target's registers as the allocator sees them, for one set of features.
//!
//! Registers that have the same units are one *place*: a value is given a place, and each operand then names it at the
//! width of its own class. Only registers of classes with types make places; the others are views of them.

use base::{Diagnostic, Idx, IdxVec};
use regalloc::{Class, Machine, Reg as Place, RegSet};
use rustc_hash::FxHashMap;
use target::frame::MemoryForm;
use target::{FeatureSet, Opcode, Reg, RegClass, Target};

use crate::function::Outcome;
use crate::function::{Failure, Origin};
use crate::mir::Half;

pub struct Places {
    pub features: FeatureSet,
    pub machine: Machine,
    /// The places that some class lets the allocator use.
    pub usable: RegSet,
    /// Those that a feature keeps from the compiler.
    pub reserved: RegSet,
    /// Whether the CPU has registers for scalable vectors.
    pub has_scalable: bool,
    /// The narrowest register of each place.
    registers: IdxVec<Place, Reg>,
    /// For each register, the place with its units, and the places that it overlaps.
    exact: IdxVec<Reg, Place>,
    touched: IdxVec<Reg, RegSet>,
    /// For each class and place, the member of the class that names the place.
    names: Vec<Reg>,
    /// For each pair of a value's class and an operand's, what they both allow, once it has been asked for.
    narrowed: Vec<Class>,
    /// The same for an operand that names a half of its value.
    halved: FxHashMap<(RegClass, RegClass, usize), Class>,
    /// For each of the allocator's classes that values have, the class with types that they are copied and spilled as.
    storage: IdxVec<Class, RegClass>,
    /// The classes whose registers the machine knows the order of.
    ordered: Vec<RegClass>,
    /// What calls destroy, by the registers that they preserve.
    call_clobbers: Vec<(Vec<Reg>, RegSet)>,
    /// Those of the preferred instructions, sorted; and for each instruction, a bit for each operand that has one.
    memory_forms: Vec<MemoryForm>,
    foldable: IdxVec<Opcode, u16>,
}

impl Places {
    pub fn new(target: &Target, features: FeatureSet) -> Self {
        let mut places = Self {
            features,
            machine: Machine::default(),
            usable: RegSet::EMPTY,
            reserved: RegSet::EMPTY,
            has_scalable: false,
            registers: IdxVec::new(),
            exact: IdxVec::new(),
            touched: IdxVec::new(),
            names: Vec::new(),
            narrowed: vec![Class::NONE; target.registers.classes.len().pow(2)],
            storage: IdxVec::new(),
            halved: FxHashMap::default(),
            ordered: Vec::new(),
            call_clobbers: Vec::new(),
            memory_forms: Vec::new(),
            foldable: vec![0; target.instructions.list.len()].into(),
        };
        places.find_places(target);
        places.add_classes(target);
        places.find_memory_forms(target);
        places
    }

    fn find_places(&mut self, target: &Target) {
        let registers = &target.registers;
        let typed = || registers.classes.iter().filter(|class| !class.types.is_empty());
        let exists = |reg: &&Reg| target.features.meets(self.features, registers[**reg].requires);
        let allocatable = typed().flat_map(|class| &class.order).filter(exists).map(|&reg| (reg, true));
        let others = typed().flat_map(|class| &class.members).filter(exists).map(|&reg| (reg, false));
        let mut of_unit = vec![RegSet::EMPTY; registers.unit_count];
        let touched = |of_unit: &[RegSet], reg| {
            registers.units(reg).iter().fold(RegSet::EMPTY, |set, unit| set | of_unit[unit.index()])
        };
        let same = |known: &IdxVec<Place, Reg>, among: RegSet, reg| {
            among.iter().find(|&place| registers.units(known[place]) == registers.units(reg))
        };
        for (reg, is_allocatable) in allocatable.chain(others) {
            let overlapping = touched(&of_unit, reg);
            if same(&self.registers, overlapping, reg).is_some() || self.registers.len() == RegSet::CAPACITY {
                continue;
            }
            let place = RegSet::of(self.machine.add_register(overlapping));
            self.registers.push(reg);
            registers.units(reg).iter().for_each(|unit| of_unit[unit.index()] |= place);
            if registers[reg].is_costly {
                self.machine.costly |= place;
            }
            if is_allocatable && !registers[reg].is_constant {
                self.usable |= place;
            }
        }
        self.touched = registers.list.ids().map(|reg| touched(&of_unit, reg)).collect();
        self.exact = self
            .touched
            .entries()
            .map(|(reg, &among)| same(&self.registers, among, reg).unwrap_or(Place::NONE))
            .collect();
        for (place, &reg) in self.registers.entries() {
            let halves = registers.halves(reg).map(|halves| halves.map(|half| self.exact[half]));
            if let Some(halves) = halves.filter(|halves| !halves.contains(&Place::NONE)) {
                self.machine.add_pair(place, halves);
            }
        }
        self.reserved = target.frame.reserved(self.features).fold(RegSet::EMPTY, |set, reg| set | self.touched(reg));
        self.usable = self.usable - self.reserved - self.touched(target.frame.layout.stack_pointer);
    }

    /// Each of the target's classes gets the same number in the allocator.
    fn add_classes(&mut self, target: &Target) {
        let registers = &target.registers;
        for class in registers.classes.ids() {
            self.names.extend(self.registers.iter().map(|&reg| registers.view(reg, class).unwrap_or(Reg::NONE)));
        }
        for (id, class) in registers.classes.entries() {
            let holds_all = |other: &target::Class, other_id| {
                !other.types.is_empty()
                    && other.size() >= class.size()
                    && class.order.iter().filter(|&&reg| registers.view(reg, other_id).is_some()).count() * 2
                        > class.order.len()
            };
            let wider = registers
                .classes
                .entries()
                .filter(|&(other_id, other)| class.types.is_empty() && holds_all(other, other_id));
            let storage = wider.min_by_key(|(_, other)| other.size()).map_or(id, |(other, _)| other);
            let stored = &registers[storage];
            let order = stored.order.iter().filter_map(|&reg| self.exact[reg].some());
            let order = order.filter(|&place| self.name(place, id) != Reg::NONE).collect();
            self.has_scalable |= stored.is_scalable && stored.order.iter().any(|&reg| self.exists(target, reg));
            let align = stored.spill_align.clamp(1, target.frame.layout.stack_alignment);
            self.machine.add_class(order, stored.size(), align);
            self.storage.push(storage);
        }
    }

    fn find_memory_forms(&mut self, target: &Target) {
        for form in &target.frame.memory_forms {
            let [register, memory] = [form.register, form.memory].map(|opcode| target.preferred(opcode, self.features));
            if target.features.meets(self.features, target.instructions[memory].requires) {
                self.memory_forms.push(MemoryForm { register, memory, ..*form });
                self.foldable[register] |= 1 << form.position;
            }
        }
        self.memory_forms.sort_unstable_by_key(|form| (form.register, form.position));
    }

    /// The register of `class` that names `place`, or `NONE`.
    #[inline]
    pub fn name(&self, place: Place, class: RegClass) -> Reg {
        self.names[class.index() * self.registers.len() + place.index()]
    }

    /// Some register that names `place`.
    #[inline]
    pub fn register(&self, place: Place) -> Reg {
        self.registers[place]
    }

    /// The places that a write to `reg` changes; none for `NONE`.
    #[inline]
    pub fn touched(&self, reg: Reg) -> RegSet {
        self.touched.get(reg).copied().unwrap_or_default()
    }

    /// The place that is `reg`, or else those that it is a part of or consists of.
    pub fn own(&self, reg: Reg) -> RegSet {
        self.exact[reg].some().map_or(self.touched(reg), RegSet::of)
    }

    #[inline]
    pub fn half(&self, place: Place, half: Half) -> Place {
        if half == Half::Whole { place } else { self.machine.counterpart(place, half.index()) }
    }

    /// Fails if `reg` is reserved.
    pub fn require(&self, target: &Target, reg: Reg, purpose: &str, origin: Origin) -> Outcome {
        if !self.touched(reg).meets(self.reserved) {
            return Ok(());
        }
        let name = &target.registers[reg].asm_name;
        let diagnostic = Diagnostic::error(format!("`{name}` is reserved, but it is needed for {purpose}"));
        Err(Failure { origin, diagnostic })
    }

    fn exists(&self, target: &Target, reg: Reg) -> bool {
        target.features.meets(self.features, target.registers[reg].requires)
    }

    /// As much of `reg` as the CPU has.
    pub fn existing_part(&self, target: &Target, reg: Reg) -> Option<Reg> {
        let parts = target.registers.parts(reg).iter().map(|part| part.reg);
        std::iter::once(reg).chain(parts).find(|&part| self.exists(target, part))
    }

    /// The widest register that the CPU has in the place of `reg`.
    pub fn widest(&self, target: &Target, reg: Reg) -> Reg {
        let is_same = |&&whole: &&Reg| self.exact[whole] == self.exact[reg] && self.exists(target, whole);
        *target.registers.wholes(reg).iter().rfind(is_same).unwrap_or(&reg)
    }

    /// Where a value of `class` is when it is said to be in `reg`.
    #[inline]
    pub fn place_of(&self, target: &Target, reg: Reg, class: RegClass) -> Option<Place> {
        let reg = target.registers.view(reg, self.storage(Class(class.0))).unwrap_or(reg);
        self.exact[reg].some().or_else(|| self.exact[target.registers.widest(reg)].some())
    }

    #[inline]
    pub fn storage(&self, class: Class) -> RegClass {
        self.storage[class]
    }

    /// The places for a value of class `own` that an operand of class `operand` can name.
    #[inline]
    pub fn narrow(&mut self, target: &Target, own: RegClass, operand: RegClass) -> Class {
        if operand == own || operand == RegClass::NONE {
            return Class(own.0);
        }
        let index = own.index() * target.registers.classes.len() + operand.index();
        if self.narrowed[index] == Class::NONE {
            self.narrowed[index] = self.add_narrower(own, |places, place| places.name(place, operand) != Reg::NONE);
        }
        self.narrowed[index]
    }

    /// The pairs of class `own` that have a half which an operand of class `operand` can name.
    pub fn narrow_by_half(&mut self, own: RegClass, operand: RegClass, half: Half) -> Class {
        let key = (own, operand, half.index());
        self.halved.get(&key).copied().unwrap_or_else(|| {
            let is_named = |places: &Self, place| {
                // The stack pointer may be in the class, and have no halves.
                let half = places.half(place, half).some();
                operand == RegClass::NONE || half.is_some_and(|half| places.name(half, operand) != Reg::NONE)
            };
            let class = self.add_narrower(own, is_named);
            *self.halved.entry(key).or_insert(class)
        })
    }

    fn add_narrower(&mut self, own: RegClass, is_member: impl Fn(&Self, Place) -> bool) -> Class {
        let info = self.machine.class(Class(own.0));
        let order: Vec<Place> = info.order.iter().copied().filter(|&place| is_member(self, place)).collect();
        if order.len() == info.order.len() {
            return Class(own.0);
        }
        self.storage.push(self.storage[Class(own.0)]);
        self.machine.add_class(order, info.size, info.align)
    }

    /// Tells the machine which place comes after which in a list of `class`.
    pub fn find_successors(&mut self, target: &Target, class: RegClass) {
        if self.ordered.contains(&class) {
            return;
        }
        self.ordered.push(class);
        for &reg in &target.registers[class].members {
            let next = target.registers.after(reg, class).map_or(Place::NONE, |next| self.exact[next]);
            self.exact[reg].some().into_iter().for_each(|place| self.machine.set_successor(place, next));
        }
    }

    /// The places that are not wholly within `preserved`.
    pub fn destroyed_by_call(&mut self, target: &Target, preserved: &[Reg]) -> RegSet {
        if let Some(known) = self.call_clobbers.iter().find(|known| known.0 == preserved) {
            return known.1;
        }
        let registers = &target.registers;
        let is_safe = |unit| preserved.iter().any(|&reg| registers.units(reg).contains(unit));
        let destroyed = self.registers.entries().filter(|&(_, &reg)| !registers.units(reg).iter().all(is_safe));
        let destroyed = destroyed.map(|(place, _)| place).collect();
        self.call_clobbers.push((preserved.to_vec(), destroyed));
        destroyed
    }

    /// Those of `registers` that are less than the CPU has in their place.
    pub fn parts_among(&self, target: &Target, registers: &[Reg]) -> Vec<Reg> {
        registers.iter().copied().filter(|&reg| self.widest(target, reg) != reg).collect()
    }

    /// The places of which a call preserves only these parts, and the most bytes of a value that surely lies in one.
    pub fn kept_in_part(&self, target: &Target, parts: &[Reg]) -> (RegSet, u32) {
        let registers = &target.registers;
        let wholes = parts.first().map_or(&[][..], |&part| registers.wholes(part));
        let wider = registers.classes.iter().filter(|class| wholes.iter().any(|&whole| class.contains(whole)));
        let most = wider.map(|class| class.spill_size.saturating_sub(1)).min().unwrap_or(u32::MAX);
        let is_alike = |part: &&Reg| registers.parts(**part).len() >= registers.parts(parts[0]).len();
        (parts.iter().filter(is_alike).fold(RegSet::EMPTY, |set, &part| set | self.touched(part)), most)
    }

    #[inline]
    pub fn is_foldable(&self, opcode: Opcode, position: usize) -> bool {
        position < target::MAX_OPERANDS && self.foldable[opcode] >> position & 1 != 0
    }

    pub fn memory_form(&self, opcode: Opcode, position: usize) -> Option<&MemoryForm> {
        let found =
            self.memory_forms.binary_search_by_key(&(opcode, position as u8), |form| (form.register, form.position));
        found.ok().map(|index| &self.memory_forms[index])
    }
}
