//! Runs the program of a pattern that has matched.

use base::{Diagnostic, Result, Slice};
use ops::{Op, low_mask};
use smallvec::SmallVec;
use target::hooks::Yield;
use target::selection::Make;
use target::{HookId, InstFlags, Modifier, Opcode, PatternId, Reg, RegClass, Slot, Target};

use super::Selector;
use crate::dag::Value;
use crate::function::FrameObject;
use crate::mir::{Inst, InstKind, Operand, Role, VReg, Virtual};
use crate::patterns::{View, attribute};

/// What the program has on its stack.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// Whether it is a register or an immediate depends on where it goes.
    Node(Value),
    Temporary(VReg),
    Fixed(VReg, Reg),
    Ready(Operand),
    /// What an instruction without outputs gives.
    Nothing,
}

impl Selector<'_, '_> {
    /// Gives a node and its `Result`s the values that its pattern has left on the stack.
    fn take_fields(&mut self, value: Value, first: VReg) -> Result<()> {
        let class = self.rules.class_of(self.dag.vt(value));
        let mut wanted = std::mem::take(&mut self.scratch.results);
        wanted.extend(first.some().map(|first| (0, first)));
        for (position, vreg) in wanted {
            let item = self.scratch.stack.get(position as usize).copied();
            let source =
                self.in_register(item.ok_or_else(|| self.mistake("does not give a value for each member"))?)?;
            self.widen(source, class);
            self.identify(vreg, source);
        }
        Ok(())
    }

    /// Leaves the pattern's value in `vreg`, unless that is `NONE`. If it has several, they stay on the stack.
    pub(super) fn run_pattern(&mut self, vreg: VReg) -> Result<()> {
        self.scratch.stack.clear();
        self.execute(self.pattern, 0, vreg)?;
        if self.scratch.stack.len() > 1 {
            return Ok(());
        }
        match self.pop() {
            _ if vreg == VReg::NONE => {}
            Item::Ready(reg @ Operand::Reg(_)) => self.push(InstKind::Copy, [self.definition(vreg), reg]),
            item => {
                let source = self.in_register(item)?;
                self.identify(vreg, source);
            }
        }
        Ok(())
    }

    /// Selects a node whose `Result`s are the further outputs of its last instruction, or the carry that this saves.
    pub(super) fn select_with_results(&mut self, value: Value, vreg: VReg) -> Result<()> {
        self.select_by_pattern(value, vreg)?;
        if self.scratch.stack.len() > 1 {
            return self.take_fields(value, vreg);
        }
        while let Some((position, result)) = self.scratch.results.pop() {
            let output = self.saved_carry().map_or_else(|| self.output(position as usize), Ok)?;
            self.identify(result, output);
        }
        Ok(())
    }

    fn saved_carry(&self) -> Option<VReg> {
        let last = self.scratch.group.iter().rfind(|inst| inst.kind == InstKind::Target)?;
        let saves = self.rules.target.instructions.is(last.opcode, InstFlags::SAVES_CARRY);
        match last.operands.of(&self.out.operands) {
            [Operand::Virtual(output), ..] if saves => Some(output.vreg),
            _ => None,
        }
    }

    /// An output of the last instruction.
    fn output(&self, position: usize) -> Result<VReg> {
        let last = self.scratch.group.last().map(|inst| inst.operands.of(&self.out.operands));
        match last.and_then(|operands| operands.get(position)) {
            Some(Operand::Virtual(output)) if output.role != Role::Use => Ok(output.vreg),
            _ => Err(self.mistake("asks for an output that its instruction does not have")),
        }
    }

    #[inline]
    fn pop(&mut self) -> Item {
        self.scratch.stack.pop().expect("a pattern's program pops only what it has pushed")
    }

    /// If the program ends in an instruction, that defines `result`.
    pub(super) fn execute(&mut self, pattern: PatternId, base: u8, result: VReg) -> Result<()> {
        let selection = &self.rules.target.selection;
        let program = selection.program_of(pattern);
        self.scratch.used.iter_mut().for_each(|used| used.push(pattern));
        // A program numbers its variables in the order in which it sets them.
        let mut locals = SmallVec::<[Item; 4]>::new();
        let mut rest = program;
        // Each arm pushes for itself, which spares it the fields of the other kinds of item.
        while let Some(make) = rest.split_off_first() {
            let node = |slot| self.scratch.matcher.slot(base, slot);
            match *make {
                Make::Node(slot) => self.stack(Item::Node(self.defined(node(slot)))),
                Make::Number(number) => self.stack(Item::Ready(Operand::Imm(number))),
                Make::Reg(reg) => self.stack(Item::Ready(Operand::Reg(reg))),
                Make::Frame(slot) => self.stack(Item::Ready(Operand::Frame(self.dag[node(slot)].frame_object()))),
                Make::Attribute(slot, table) => {
                    let own = attribute(self.dag, node(slot));
                    let number = table.of(&selection.numbers).get(own as usize).copied().unwrap_or(own.into());
                    self.stack(Item::Ready(Operand::Imm(number)));
                }
                Make::Successor => self.stack(Item::Ready(Operand::Successor(0))),
                Make::Inst(opcode, count) => {
                    self.instruction(opcode, count.into(), if rest.is_empty() { result } else { VReg::NONE })?;
                }
                Make::Results(frame) => {
                    let frame = base.wrapping_add(frame);
                    self.execute(self.scratch.matcher.case(frame), frame, VReg::NONE)?;
                }
                Make::Save(_) => locals.push(self.pop()),
                Make::Restore(local) => self.stack(locals[usize::from(local)]),
                Make::Drop => _ = self.pop(),
                _ => self.rare(make, base).map(|item| self.stack(item))?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn stack(&mut self, item: Item) {
        self.scratch.stack.push(item);
    }

    /// A shuffle of one vector reads that twice. With any other register it would wait for whatever that last held.
    #[inline]
    fn defined(&self, operand: Value) -> Value {
        if self.dag[operand].op != Op::Undef {
            return operand;
        }
        let shuffled = self.dag.as_op(self.scratch.matcher.slot(0, 0), Op::Shuffle);
        shuffled.filter(|&[_, second]| second == operand).map_or(operand, |[first, _]| first)
    }

    #[inline(never)]
    fn rare(&mut self, make: &Make, base: u8) -> Result<Item> {
        let node = |slot| self.scratch.matcher.slot(base, slot);
        Ok(match *make {
            Make::Transform(slot, hook) => self.transform(node(slot), hook)?,
            Make::Row(slot) => Item::Ready(Operand::Imm(node(slot).0.into())),
            Make::ScratchSlot => Item::Ready(Operand::Frame(self.scratch.slot)),
            Make::NeededLanes(all) => {
                let count = self.dag.needed_lanes.get(&self.scratch.matcher.slot(0, 0));
                count.map_or(Item::Ready(Operand::Reg(all)), |&count| Item::Node(count))
            }
            Make::Undefined => {
                let vreg = self.new_vreg(RegClass::NONE);
                self.push(InstKind::Undef, [self.definition(vreg)]);
                Item::Temporary(vreg)
            }
            make => self.replace_top(make)?,
        })
    }

    fn replace_top(&mut self, make: Make) -> Result<Item> {
        Ok(match (make, self.pop()) {
            (Make::Modify(modifier), Item::Node(value)) => Item::Ready(self.immediate(value, modifier)?),
            (Make::InReg(reg), item) => Item::Fixed(self.in_register(item)?, reg),
            (Make::OutReg(reg), _) => self.implicit_result(reg)?,
            (Make::Output(position), _) => Item::Temporary(self.output(position.into())?),
            (Make::Hold(class), item) => {
                let vreg = self.in_register(item)?;
                self.widen(vreg, class);
                Item::Temporary(vreg)
            }
            (Make::Copy(class), item) => {
                let source = match item {
                    Item::Ready(reg @ Operand::Reg(_)) => reg,
                    item => Operand::Virtual(Virtual::new(self.in_register(item)?, Role::Use)),
                };
                let vreg = self.new_vreg(class);
                self.push(InstKind::Copy, [self.definition(vreg), source]);
                Item::Temporary(vreg)
            }
            _ => return Err(self.mistake("applies a modifier to what is not an address")),
        })
    }

    #[cold]
    pub(super) fn mistake(&self, what: &str) -> Diagnostic {
        let target = self.rules.target;
        let error = Diagnostic::error(format!("a pattern of target `{}` {what}", target.name));
        match target.selection.headings.get(self.pattern) {
            Some(pattern) => error.note_at(target.locate(pattern.origin), "this is the pattern"),
            None => error,
        }
    }

    fn transform(&mut self, value: Value, hook: HookId) -> Result<Item> {
        let hooks = &self.rules.target.hooks;
        let view = View { dag: self.dag, features: self.rules.features, uses: Some(self.uses) };
        let answer = hooks.run(hook, &view.arguments(value), &view)?;
        match hooks.yields(hook) {
            Yield::Number => Ok(Item::Ready(Operand::Imm(answer))),
            Yield::Node if self.dag.nodes.get(Value(answer as u32)).is_some() => Ok(Item::Node(Value(answer as u32))),
            Yield::FrameIndex if self.dag.info.objects.get(FrameObject(answer as u32)).is_some() => {
                Ok(Item::Ready(Operand::Frame(FrameObject(answer as u32))))
            }
            _ => Err(self.mistake("has a transform that gives something which does not exist")),
        }
    }

    fn in_register(&mut self, item: Item) -> Result<VReg> {
        match item {
            Item::Node(value) => Ok(self.register_use(value)),
            Item::Temporary(vreg) => Ok(vreg),
            _ => Err(self.mistake("has no value where a register is needed")),
        }
    }

    #[inline]
    fn immediate(&self, value: Value, modifier: Modifier) -> Result<Operand> {
        let node = &self.dag[value];
        match node.op {
            Op::GlobalAddress => {
                let (address, object) = (node.address(), &self.rules.target.object);
                let is_code = modifier != Modifier::NONE && self.dag.info.addresses[address].is_code();
                let (modifier, offset) =
                    if is_code { object.for_code(modifier, node.number()) } else { (modifier, node.number()) };
                Ok(Operand::Address { address, modifier, offset })
            }
            Op::Constant | Op::ConstantSplat | Op::ConstantFp if modifier == Modifier::NONE => {
                Ok(Operand::Imm(node.number()))
            }
            Op::Constant => match self.rules.target.object.modifiers[modifier].part_of(node.number()) {
                Ok(part) => Ok(Operand::Imm(part)),
                Err(_) => Err(self.mistake("takes part of a constant that is out of its modifier's reach")),
            },
            _ => Err(self.mistake("has no constant where an immediate is needed")),
        }
    }

    fn implicit_result(&mut self, reg: Reg) -> Result<Item> {
        let registers = &self.rules.target.registers;
        let class = registers.classes.ids().find(|&class| registers[class].contains(reg));
        let (Some(class), Some(last)) = (class, self.scratch.group.len().checked_sub(1)) else {
            return Err(self.mistake("asks for a register that no instruction writes or no class holds"));
        };
        let vreg = self.new_vreg(self.rules.holder(class));
        self.out.operands.push(Operand::Virtual(Virtual { fixed: reg, ..Virtual::new(vreg, Role::Def) }));
        self.scratch.group[last].operands.len += 1;
        Ok(Item::Temporary(vreg))
    }

    #[inline]
    fn instruction(&mut self, opcode: Opcode, count: usize, result: VReg) -> Result<()> {
        let target = self.rules.target;
        let opcode = target.preferred(opcode, self.rules.features);
        let (outputs, inputs) =
            target.instructions.slots(opcode).split_at(target.instructions[opcode].def_count.into());
        let (start, first) = (self.out.operands.len(), self.scratch.stack.len() - count);
        let mut value = VReg::NONE;
        for (position, slot) in outputs.iter().enumerate() {
            let vreg = if position == 0 && result != VReg::NONE { result } else { self.new_vreg(RegClass::NONE) };
            let operand = self.mention(vreg, slot, if slot.is_early_clobber { Role::EarlyDef } else { Role::Def });
            self.out.operands.push(operand);
            if position == 0 {
                value = vreg;
            }
        }
        for position in 0..count {
            if let (Item::Ready(operand), true) = (&self.scratch.stack[first + position], position < inputs.len()) {
                self.out.operands.push(*operand);
                continue;
            }
            let operand = self.input(self.scratch.stack[first + position], inputs.get(position))?;
            self.out.operands.push(operand);
        }
        self.scratch.stack.truncate(first);
        let inst = Inst::new(InstKind::Target, opcode, Slice::since(start, &self.out.operands), self.origin);
        self.scratch.group.push(Inst { pattern: self.pattern, is_pure: self.is_pure, ..inst });
        self.stack(value.some().map_or(Item::Nothing, Item::Temporary));
        Ok(())
    }

    #[inline]
    fn mention(&mut self, vreg: VReg, slot: &Slot, role: Role) -> Operand {
        self.widen(vreg, self.rules.holder(slot.class));
        let tied_to = slot.tied_to.filter(|_| role == Role::Use);
        Operand::Virtual(Virtual { class: slot.class, tied_to, ..Virtual::new(vreg, role) })
    }

    #[inline]
    pub(super) fn input(&mut self, item: Item, slot: Option<&Slot>) -> Result<Operand> {
        match (item, slot) {
            (Item::Ready(operand), Some(_)) => Ok(operand),
            (Item::Node(value), Some(slot)) if slot.class == RegClass::NONE => {
                Ok(match self.immediate(value, Modifier::NONE)? {
                    Operand::Imm(number @ ..0) if !self.rules.target.operands[slot.kind].fits(number) => {
                        Operand::Imm(number & low_mask(self.dag.vt(value).bits()) as i64)
                    }
                    operand => operand,
                })
            }
            (Item::Node(_) | Item::Temporary(_), Some(slot)) if slot.class != RegClass::NONE => {
                let vreg = self.in_register(item)?;
                Ok(self.mention(vreg, slot, Role::Use))
            }
            (Item::Fixed(vreg, fixed), _) => {
                let (class, tied_to) = slot.map_or((RegClass::NONE, None), |slot| (slot.class, slot.tied_to));
                Ok(Operand::Virtual(Virtual { fixed, class, tied_to, ..Virtual::new(vreg, Role::Use) }))
            }
            _ => Err(self.mistake("gives an instruction an operand of the wrong kind")),
        }
    }

    /// Ties each instruction of the group that reads a particular register to the one that wrote it, and each to a
    /// skip before it.
    pub(super) fn glue(&mut self) {
        let (target, group, pool) = (self.rules.target, &mut self.scratch.group, &self.out.operands);
        for reader in 1..group.len() {
            let (before, inst) = (group[reader - 1], group[reader]);
            group[reader].is_glued |=
                before.kind == InstKind::Target && target.instructions.is(before.opcode, InstFlags::SKIP);
            for reg in particular_registers(target, &inst, pool, Role::Use) {
                let is_given = |operand: &Operand| matches!(operand, Operand::Virtual(given) if given.role == Role::Use && given.fixed.some().is_some_and(|fixed| target.registers.overlap(fixed, reg)));
                let writes = |inst: &Inst| {
                    particular_registers(target, inst, pool, Role::Def).any(|own| target.registers.overlap(own, reg))
                };
                if !inst.operands.of(pool).iter().any(is_given)
                    && let Some(writer) = group[..reader].iter().rposition(writes)
                {
                    group[writer + 1..=reader].iter_mut().for_each(|inst| inst.is_glued = true);
                }
            }
        }
    }
}

/// Those that an instruction reads or writes unasked, and those that its pattern names as operands.
fn particular_registers<'a>(
    target: &'a Target,
    inst: &Inst,
    pool: &'a [Operand],
    role: Role,
) -> impl Iterator<Item = Reg> + use<'a> {
    let (all, operands) = (&target.instructions, inst.operands.of(pool));
    let outputs = || usize::from(all[inst.opcode].def_count).min(operands.len());
    let (implicit, named): (&[Reg], &[Operand]) = match role {
        _ if inst.kind != InstKind::Target => (&[], &[]),
        Role::Use => (all.implicit_uses(inst.opcode), &operands[outputs()..]),
        _ => (all.implicit_defs(inst.opcode), &operands[..outputs()]),
    };
    let changeable = |operand: &Operand| match *operand {
        Operand::Reg(reg) => reg.some().filter(|&reg| !target.registers[reg].is_constant),
        _ => None,
    };
    implicit.iter().copied().chain(named.iter().filter_map(changeable))
}
