//! Random functions, with every kind of operand and arbitrary control flow.

use dagsmith_regalloc::{Allocator, Class, Constraint, Function, Loop, Operand, Reg, RegSet, Role, Value, ValueInfo};

use crate::Toy;

struct Generator<'a> {
    toy: &'a Toy,
    state: u64,
    function: Function,
    /// The values whose definitions dominate the current point.
    available: Vec<Value>,
}

impl Generator<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn class(&mut self) -> Class {
        if self.below(6) == 0 { self.toy.pair } else { self.toy.single }
    }

    fn pick(&mut self, class: Class) -> Option<Value> {
        let reach = if self.below(2) == 0 { 3 } else { usize::MAX };
        let fitting = self.available.iter().rev().copied().filter(|&value| self.function.values[value].class == class);
        let fitting: Vec<_> = fitting.take(reach).collect();
        (!fitting.is_empty()).then(|| fitting[self.below(fitting.len())])
    }

    fn read(&mut self, class: Class, constraint: Constraint) -> bool {
        let operand = self.pick(class).map(|value| Operand { value, role: Role::Use, constraint });
        self.function.operands.extend(operand);
        operand.is_some()
    }

    fn write(&mut self, class: Class, role: Role, constraint: Constraint) -> Value {
        let value = self.function.values.push(ValueInfo { class, remat_cost: None });
        self.function.operands.push(Operand { value, role, constraint });
        value
    }

    fn inst(&mut self) {
        let (single, low, class) = (self.toy.single, self.toy.low, self.class());
        let (any, foldable) = (Constraint::Class(class), Constraint::ClassOrSlot(class));
        let (mut commutable, mut is_copy, mut clobbers, mut list) = (None, false, None, 0..0);
        let start = self.function.operands.len() as u32;
        let result = match self.below(11) {
            0 => {
                let value = self.write(class, Role::Def, any);
                self.function.values[value].remat_cost = Some(0.5);
                value
            }
            1 => {
                for reg in 0..self.below(4) {
                    self.read(single, Constraint::Fixed(Reg(reg as u8)));
                }
                self.read(single, Constraint::Class(single));
                clobbers = Some((RegSet::EMPTY, self.toy.volatile));
                self.write(single, Role::Def, Constraint::Fixed(Reg(0)))
            }
            2 | 3 => {
                let value = self.write(class, Role::Def, foldable);
                commutable = (self.read(class, Constraint::Tied(0)) && self.read(class, foldable)).then_some((1, 2));
                value
            }
            4 => {
                let value = self.write(class, Role::Def, any);
                is_copy = self.read(class, any);
                value
            }
            5 => {
                self.read(single, Constraint::Class(low));
                self.read(single, Constraint::Fixed(Reg(1)));
                self.write(single, Role::EarlyDef, Constraint::Class(low))
            }
            6 => {
                self.read(single, Constraint::Fixed(Reg(0)));
                self.read(single, Constraint::ClassOrSlot(single));
                clobbers = Some((self.toy.machine.overlaps(Reg(2)), RegSet::EMPTY));
                self.write(single, Role::Def, Constraint::Fixed(Reg(0)))
            }
            7 => {
                let count = (0..2 + self.below(2)).filter(|_| self.read(single, Constraint::Class(single))).count();
                list = start..start + count as u32;
                self.write(single, Role::Def, Constraint::Class(single))
            }
            8 => {
                let first = self.write(single, Role::Def, Constraint::Class(single));
                self.available.push(first);
                let second = self.write(single, Role::Def, Constraint::Class(single));
                list = start..start + 2;
                second
            }
            _ => {
                self.read(class, any);
                self.read(single, Constraint::ClassOrSlot(single));
                self.write(class, Role::Def, any)
            }
        };
        let inst = self.function.push();
        (inst.commutable, inst.is_copy) = (commutable, is_copy);
        if let Some((early, late)) = clobbers {
            self.function.clobber(early, late);
        }
        if !list.is_empty() {
            self.function.add_list(list);
        }
        self.available.push(result);
    }

    /// Each block falls into the next, and may also branch anywhere but to the entry.
    fn successors(&mut self, count: usize) -> Vec<Vec<usize>> {
        let mut of_block = |block: usize| {
            let others = if count > 1 { self.below(3) } else { 0 };
            (block + 1..count).take(1).chain((0..others).map(|_| 1 + self.below(count - 1))).collect()
        };
        (0..count).map(&mut of_block).collect()
    }

    fn generate(&mut self, size: usize) {
        let count = 1 + self.below(size);
        let mut successors = self.successors(count);
        let looped = count as u32 / 3..2 * count as u32 / 3;
        let is_reducible = looped.start > 0 && self.below(2) == 0;
        if is_reducible {
            close_loop(&mut successors, looped.start as usize..looped.end as usize);
        }
        let dominators = immediate_dominators(&successors);
        let parameters: Vec<Vec<Class>> =
            (0..count).map(|block| (0..self.below(6).min(block)).map(|_| self.class()).collect()).collect();
        let only = Loop { blocks: looped.clone(), parent: None, is_reducible, entries: 1.0 };
        self.function.loops.extend((!looped.is_empty()).then_some(only));
        let mut available_after: Vec<Vec<Value>> = Vec::new();
        for block in 0..count {
            self.available = available_after.get(dominators[block]).cloned().unwrap_or_default();
            let frequency = [0.01, 1.0, 1.0, 8.0, 500.0][self.below(5)];
            self.function.begin_block(frequency, looped.contains(&(block as u32)).then_some(0));
            for &class in &parameters[block] {
                let value = self.write(class, Role::Def, Constraint::Anywhere);
                self.available.push(value);
            }
            if self.below(4) == 0 {
                let value = self.write(self.toy.single, Role::Def, Constraint::Fixed(Reg(3)));
                self.available.push(value);
            }
            self.function.push();
            for _ in 0..self.below(size) {
                self.inst();
            }
            // A terminator may do anything, but a recomputable value is never defined by one.
            if self.below(3) == 0 {
                self.inst();
                self.function.values.last_mut().unwrap().remat_cost = None;
            } else {
                self.function.push();
            }
            for &to in &successors[block] {
                let arguments: Vec<_> =
                    parameters[to].iter().map(|&class| self.pick(class).unwrap_or(Value::NONE)).collect();
                self.function.add_edge(to as u32, frequency / 2.0, arguments);
            }
            available_after.push(self.available.clone());
        }
    }
}

/// Makes a true loop of the blocks, which only the first can be entered by.
fn close_loop(successors: &mut [Vec<usize>], blocks: std::ops::Range<usize>) {
    let outside = successors.iter_mut().enumerate().filter(|(from, _)| !blocks.contains(from));
    outside.flat_map(|(_, targets)| targets).filter(|to| blocks.contains(to)).for_each(|to| *to = blocks.start);
    successors[blocks.end - 1].push(blocks.start);
}

/// For graphs in which each block leads to the next, so that a dominator has a lower number.
fn immediate_dominators(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut dominators: Vec<usize> = (0..successors.len()).map(|block| block.saturating_sub(1)).collect();
    for _ in 0..successors.len() {
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets {
                let (mut a, mut b) = (from, dominators[to]);
                while a != b {
                    (a, b) = (a.min(b), dominators[a.max(b)]);
                }
                dominators[to] = a;
            }
        }
    }
    dominators
}

#[test]
fn random_functions_pass_the_checker() {
    let toy = Toy::new();
    let mut allocator = Allocator::default();
    for seed in 0..1000 {
        let mut generator = Generator { toy: &toy, state: seed, function: toy.function(), available: Vec::new() };
        generator.generate(if seed % 20 == 0 { 24 } else { 8 });
        if let Err(fault) = toy.allocate(&mut allocator, &mut generator.function) {
            panic!("seed {seed}: {fault}");
        }
    }
}
