//! What all proofs need to know about a description, worked out once.

use std::sync::OnceLock;

use base::{BitSet, Idx, IdxVec};
use ops::{Op, Vt};
use target::selection::{Make, SelectorId, StepId, Test};
use target::semantics::cells::Layout;
use target::semantics::trees::{PatternTree, Role, Shape, Tree};
use target::{HookId, PatternId, Reg, RegClass, Target};

use crate::masks::Summary;
use crate::report::Group;

/// A pattern that extends a value with no instruction. It says what is above such a value in its register: that is
/// assumed of the inputs of every pattern, and proved of the results.
pub(crate) struct Promise<'a> {
    pub pattern: &'a PatternTree,
    pub from: Vt,
    pub to: Vt,
    pub is_signed: bool,
    /// It is made only of the nodes for which these hold.
    pub hooks: &'a [HookId],
}

pub(crate) struct Facts<'a> {
    pub target: &'a Target,
    pub layout: &'a Layout,
    /// For each cell, the register by which the compiler keeps track of it, or `NONE`.
    pub trackers: Vec<Reg>,
    /// Whether the allocator hands out each cell.
    pub is_allocated: Vec<bool>,
    pub code_alignment: u64,
    /// A pointer to code is its address shifted right by this.
    pub code_shift: u8,
    pub is_simulated: bool,
    /// The patterns of links in chains of carries.
    pub links: Vec<&'a PatternTree>,
    /// The reserved registers that a pattern takes for a constant, each with that number. It is assumed of them at the start
    /// of every pattern and sequence, and proved of them at the end.
    pub kept_constants: Vec<(Reg, i64)>,
    pub cases: IdxVec<SelectorId, Vec<&'a PatternTree>>,
    pub returns: Vec<&'a PatternTree>,
    pub promises: Vec<Promise<'a>>,
    pub summaries: IdxVec<SelectorId, OnceLock<Option<Summary>>>,
}

impl<'a> Facts<'a> {
    pub fn new(target: &'a Target) -> Self {
        let (layout, trees, registers) = (target.layout(), &target.semantics.trees, &target.registers);
        let holders = (layout.cells.iter().enumerate())
            .map(|(at, cell)| target.semantics.states.get(at).map_or(cell.reg, |state| state.held_by));
        let allocated = units(target, registers.classes.iter().flat_map(|class| &class.order));
        let opcodes = target.instructions.list.ids();
        let read = units(target, opcodes.flat_map(|opcode| target.instructions.implicit_uses(opcode)));
        let is_in = |set: &BitSet, reg: Reg| {
            reg != Reg::NONE && registers.units(reg).iter().any(|unit| set.contains(unit.index()))
        };
        let is_tracked = |&reg: &Reg| is_in(&allocated, reg) || is_in(&read, reg);
        let selectors = target.selection.selectors.ids();
        Self {
            target,
            trackers: holders.map(|reg| Some(reg).filter(is_tracked).unwrap_or_default()).collect(),
            is_allocated: layout.cells.iter().map(|cell| is_in(&allocated, cell.reg)).collect(),
            layout,
            code_alignment: code_alignment(target),
            code_shift: target.object.modifiers.get(target.object.code_pointer).map_or(0, |modifier| modifier.shift),
            is_simulated: !target.object.is_hosted,
            links: trees
                .iter()
                .filter(|tree| !matches!(tree.role, Role::Case(_)) && tree.root.op().is_some_and(Op::is_link))
                .collect(),
            kept_constants: trees
                .iter()
                .filter_map(|tree| kept_constant(target, tree))
                .filter(|&(reg, _)| !is_in(&allocated, reg))
                .chain(target.frame.assumed_values.iter().copied())
                .collect(),
            cases: selectors.map(|id| trees.iter().filter(|tree| tree.role == Role::Case(id)).collect()).collect(),
            returns: trees.iter().filter(|tree| tree.root.op() == Some(Op::Return)).collect(),
            promises: trees.iter().filter_map(|tree| promise(target, tree)).collect(),
            summaries: target.selection.selectors.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn program(&self, pattern: PatternId) -> &'a [Make] {
        self.target.selection.program_of(pattern)
    }

    /// The widest register that starts with `reg`, and that holds nothing else while `reg` is in use.
    pub fn owner(&self, reg: Reg) -> Reg {
        let registers = &self.target.registers;
        let is_alone = |&&whole: &&Reg| registers.units(whole) == registers.units(reg);
        *registers.wholes(reg).iter().rfind(is_alone).unwrap_or(&reg)
    }

    /// How many bits a value in a register of this class has to itself.
    pub fn owned_bits(&self, class: RegClass) -> u32 {
        let first = class.some().and_then(|class| self.target.registers[class].members.first());
        first.map_or(0, |&reg| self.target.register_bits(self.owner(reg)))
    }

    pub fn class_of(&self, vt: Vt) -> RegClass {
        let classes = self.target.selection.types.iter().find(|(own, _)| *own == vt);
        classes.and_then(|(_, classes)| classes.first()).map_or(RegClass::NONE, |&(class, _)| class)
    }

    /// The register of a class that has just one, which an instruction may then name in place of its operand.
    pub fn only_member(&self, class: RegClass) -> Option<Reg> {
        let members = &self.target.registers[class.some()?].members;
        members.first().copied().filter(|_| members.len() == 1)
    }

    /// Whether a selector's cases only name operands, and are so many that they are worth proving once for all the
    /// instructions that take those operands alike.
    pub fn has_many_plain_cases(&self, selector: SelectorId) -> bool {
        const FEW_CASES: usize = 8;
        let only_names = |make: &Make| !matches!(make, Make::Inst(..) | Make::Results(_));
        let cases = &self.cases[selector];
        cases.len() > FEW_CASES && cases.iter().all(|case| self.program(case.pattern).iter().all(only_names))
    }

    /// A selector counts as its plainest case.
    pub fn group_of(&self, tree: &PatternTree) -> Group {
        let of_node = |node: &Tree| match node.shape {
            Shape::Operation(Op::Target | Op::TargetEffect, _) => Group::Own,
            _ if node.vt.is_float() => Group::Float,
            Shape::Selector { selector, .. } => {
                let groups = self.cases[selector].iter().rev().map(|case| self.group_of(case));
                if groups.clone().any(|group| group == Group::Integer) {
                    Group::Integer
                } else {
                    groups.min().unwrap_or(Group::Integer)
                }
            }
            _ => Group::Integer,
        };
        tree.root.nodes().into_iter().map(of_node).max().unwrap_or(Group::Integer)
    }

    /// Whether a pattern is tried on nodes of an operation, which its `ComplexPattern` may not allow.
    pub fn is_tried_on(&self, pattern: PatternId, op: Op) -> bool {
        let selection = &self.target.selection;
        let mut pending: Vec<_> = selection.roots.iter().filter(|it| it.op == op).map(|it| it.patterns).collect();
        let mut seen = BitSet::default();
        while let Some(id) = pending.pop() {
            match selection.steps.get(id).filter(|_| seen.insert(id.index())) {
                Some(step) if step.test == Test::Accept(pattern) => return true,
                Some(step) if matches!(step.test, Test::Accept(_)) => pending.push(step.otherwise),
                Some(step) => pending.extend([StepId::new(id.index() + 1), step.otherwise]),
                None => {}
            }
        }
        false
    }
}

fn units<'a>(target: &Target, registers: impl Iterator<Item = &'a Reg>) -> BitSet {
    let mut set = BitSet::default();
    registers.flat_map(|&reg| target.registers.units(reg)).for_each(|unit| _ = set.insert(unit.index()));
    set
}

/// The largest power of two that divides the size of every instruction.
fn code_alignment(target: &Target) -> u64 {
    let sizes = target.instructions.list.ids().filter_map(|opcode| target.length_range(opcode));
    let all = sizes.fold(0, |all, (least, most)| all | least | most);
    if all == 0 { 1 } else { 1 << all.trailing_zeros() }
}

fn kept_constant(target: &Target, tree: &PatternTree) -> Option<(Reg, i64)> {
    match (tree.root.shape, target.selection.program_of(tree.pattern)) {
        (Shape::Number(number), &[Make::Reg(reg)])
            if reg.some().is_some_and(|it| !target.registers[it].is_constant) =>
        {
            Some((reg, number))
        }
        _ => None,
    }
}

fn promise<'a>(target: &Target, pattern: &'a PatternTree) -> Option<Promise<'a>> {
    let root = &pattern.root;
    let [operand @ Tree { shape: Shape::Any, .. }] = &root.operands[..] else { return None };
    let program = target.selection.program_of(pattern.pattern);
    let is_free = pattern.role == Role::Selection && program == [Make::Node(operand.slot)] && root.hooks.is_empty();
    let extends = matches!(root.op(), Some(Op::SignExtend | Op::ZeroExtend)) && root.vt.is_scalar_int();
    let is_signed = root.op() == Some(Op::SignExtend);
    (is_free && extends).then_some(Promise { pattern, from: operand.vt, to: root.vt, is_signed, hooks: &operand.hooks })
}
