//! From the result of a pattern to the program that makes it.

use base::Result;
use ops::{Op, Vt};
use tablegen::{Argument, Dag, Kind, Record, Value};
use target::selection::{MAX_LOCALS, Make};
use target::{Condition, Opcode};

use super::Patterns;
use super::matching::{Binding, Matching};
use super::tree::{Shape, Tree};

const DEEPEST: usize = 64;

/// The arguments of the `OutPatFrag`s that are being written out, innermost last.
type Scopes<'r> = [Vec<(&'r str, Argument<'r>)>];

pub struct Program<'w, 'c, 'r> {
    patterns: &'w mut Patterns<'c, 'r>,
    matching: &'w mut Matching<'r>,
    locals: u8,
    pub moves: Vec<Make>,
    pub cost: u16,
    /// What its instructions need.
    pub condition: Condition,
}

impl<'w, 'c, 'r> Program<'w, 'c, 'r> {
    pub fn new(patterns: &'w mut Patterns<'c, 'r>, matching: &'w mut Matching<'r>, at: Value<'r>) -> Result<Self> {
        let unpacked = std::mem::take(&mut matching.unpacked);
        let mut program =
            Self { patterns, matching, locals: 0, moves: Vec::new(), cost: 0, condition: Condition::default() };
        for (frame, names) in unpacked {
            program.moves.push(Make::Results(frame));
            for name in names.into_iter().rev() {
                program.save(name, at)?;
            }
        }
        Ok(program)
    }

    pub fn makes_instructions(&self) -> bool {
        !self.matching.makers.is_empty() || self.moves.iter().any(|make| matches!(make, Make::Inst(..)))
    }

    /// Starts with the instructions of the selectors whose results are not used.
    pub fn run_idle_selectors(&mut self) {
        let idle = self.matching.makers.iter().filter(|&&(frame, _)| !self.moves.contains(&Make::Results(frame)));
        let run = |&(frame, count)| [Make::Results(frame)].into_iter().chain(std::iter::repeat_n(Make::Drop, count));
        let first: Vec<_> = idle.flat_map(run).collect();
        self.moves.splice(..0, first);
    }

    fn save(&mut self, name: &'r str, at: Value<'r>) -> Result<u8> {
        if usize::from(self.locals) == MAX_LOCALS {
            return Err(at.error(format!("a result can name at most {MAX_LOCALS} values of its own")));
        }
        self.matching.bindings.insert(name, Binding::Local(self.locals));
        self.moves.push(Make::Save(self.locals));
        self.locals += 1;
        Ok(self.locals - 1)
    }

    fn push(&mut self, make: Make) -> Result<usize> {
        self.moves.push(make);
        Ok(1)
    }

    /// Each value in turn. Returns how many items the last leaves.
    pub fn sequence(&mut self, values: impl IntoIterator<Item = Argument<'r>>, scopes: &Scopes<'r>) -> Result<usize> {
        values.into_iter().try_fold(0, |left, value| {
            self.moves.extend(std::iter::repeat_n(Make::Drop, left));
            self.argument(value, scopes)
        })
    }

    /// Returns how many items it leaves.
    fn argument(&mut self, Argument { value, name }: Argument<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        match (value.kind(), name) {
            (Kind::Dag(dag), _) => {
                let count = self.application(dag, scopes)?;
                if let Some(name) = name.or(dag.name()) {
                    let local = self.save(name, value)?;
                    self.moves.push(Make::Restore(local));
                }
                Ok(count)
            }
            (_, Some(name)) => {
                let count = self.reference(name, value, scopes)?;
                let fixed = value.as_def().and_then(|def| self.patterns.compiler.regs.find(def));
                self.moves.extend(fixed.map(Make::InReg));
                Ok(count)
            }
            (Kind::Def(def), None) if def.name() == "scratch_slot" => self.push(Make::ScratchSlot),
            (Kind::Def(_), None) => self.push(Make::Reg(self.patterns.compiler.optional_reg(value)?)),
            _ => self.push(Make::Number(value.int()?)),
        }
    }

    fn binding(&self, name: &str, at: Value<'r>) -> Result<Binding> {
        let bindings = &self.matching.bindings;
        let unknown = || at.error(format!("the pattern has no `${name}`")).suggest(name, bindings.keys().copied());
        bindings.get(name).copied().ok_or_else(unknown)
    }

    fn reference(&mut self, name: &str, at: Value<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        if let Some((innermost, outer)) = scopes.split_last()
            && let Some(&(_, passed)) = innermost.iter().find(|(formal, _)| *formal == name)
        {
            return self.argument(passed, outer);
        }
        let make = match self.binding(name, at)? {
            Binding::Node { slot, transform: Some(hook), .. } => Make::Transform(slot, hook),
            Binding::Node { slot, op: Some(Op::FrameIndex), .. } => Make::Frame(slot),
            Binding::Node { slot, .. } => Make::Node(slot),
            Binding::Attribute { slot, table } => Make::Attribute(slot, table),
            Binding::Row(slot) => Make::Row(slot),
            Binding::Block => Make::Successor,
            Binding::Local(local) => Make::Restore(local),
            Binding::Results { frame, count } => return self.push(Make::Results(frame)).map(|_| count),
        };
        self.push(make)
    }

    fn arguments(&mut self, dag: Dag<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        dag.args().map(|argument| self.argument(argument, scopes)).sum()
    }

    /// The argument at `position` of `count`, which must be one value.
    fn single(&mut self, dag: Dag<'r>, position: usize, count: usize, scopes: &Scopes<'r>) -> Result<usize> {
        match dag.arg(position).filter(|_| dag.len() == count).map(|value| self.argument(value, scopes)).transpose()? {
            Some(1) => Ok(1),
            _ => Err(dag.value().error(format!("`{}` takes {count} arguments, each one operand", dag.operator()))),
        }
    }

    fn application(&mut self, dag: Dag<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        let (operator, compiler) = (dag.operator().def()?, &self.patterns.compiler);
        let argument = |position| dag.arg(position).map_or(dag.value(), |argument| argument.value);
        let (position, count, make) = match operator.name() {
            "ops" => return self.arguments(dag, scopes),
            "seq" => return self.sequence(dag.args(), scopes),
            "IMPLICIT_DEF" => return self.push(Make::Undefined),
            "needed_lanes" => return self.push(Make::NeededLanes(compiler.optional_reg(argument(0))?)),
            "same" => return self.single(dag, 0, 1, scopes),
            "inreg" => (1, 2, Make::InReg(compiler.regs.get(argument(0))?)),
            "outreg" if argument(0).as_int().is_some() => (1, 2, Make::Output(crate::bounded(argument(0), 0, 15)?)),
            "outreg" => (1, 2, Make::OutReg(compiler.regs.get(argument(0))?)),
            "COPY_TO_REGCLASS" => (0, 2, Make::Copy(compiler.classes.get(argument(1))?)),
            _ if operator.is_a("RegisterClass") => (0, 1, Make::Hold(compiler.classes.get(dag.operator())?)),
            _ if operator.is_a("ValueType") => return self.single(dag, 0, 1, scopes),
            _ if operator.is_a("SDNodeXForm") => return self.transformed(operator, dag, scopes),
            _ if operator.is_a("OutPatFrag") => return self.fragment(operator, dag, scopes),
            _ if operator.is_a("Modifier") => (0, 1, Make::Modify(self.patterns.modifiers.get(dag.operator())?)),
            _ => {
                let (opcode, before) = (compiler.opcodes.get(dag.operator())?, self.moves.len());
                let count = self.arguments(dag, scopes)?;
                return self.instruction(opcode, count, before, dag.value());
            }
        };
        self.single(dag, position, count, scopes)?;
        self.push(make)
    }

    fn transformed(&mut self, transform: Record<'r>, dag: Dag<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        self.single(dag, 0, 1, scopes)?;
        match (self.moves.pop(), self.patterns.transform(transform)?) {
            (Some(Make::Node(slot) | Make::Transform(slot, _)), Some(hook)) => self.push(Make::Transform(slot, hook)),
            (Some(make), None) => self.push(make),
            _ => Err(dag.value().error("an `SDNodeXForm` takes a node that the pattern names")),
        }
    }

    fn fragment(&mut self, fragment: Record<'r>, dag: Dag<'r>, scopes: &Scopes<'r>) -> Result<usize> {
        let formals = fragment.field("Operands")?.dag()?;
        if formals.len() != dag.len() || scopes.len() == DEEPEST {
            let (name, count) = (fragment.name(), formals.len());
            return Err(dag.value().error(format!("`{name}` takes {count} operands, and must not contain itself")));
        }
        let mut scopes = scopes.to_vec();
        scopes.push(formals.args().map(|formal| formal.name.unwrap_or("")).zip(dag.args()).collect());
        self.sequence(fragment.field("Fragments")?.list()?.iter().map(|value| Argument { value, name: None }), &scopes)
    }

    /// An instruction whose `count` operands the moves since `before` leave.
    fn instruction(&mut self, opcode: Opcode, count: usize, before: usize, at: Value<'r>) -> Result<usize> {
        let target = &self.patterns.compiler.target;
        let instruction = &target.instructions[opcode];
        let inputs = instruction.slots.len as usize - usize::from(instruction.def_count);
        let fixed = self.moves[before..].iter().filter(|make| matches!(make, Make::InReg(_))).count();
        if count < inputs || count > inputs + fixed {
            return Err(at
                .error(format!("`{}` takes {inputs} operands, not {count}", target.opcode_name(opcode)))
                .note("an operand with several parts counts once for each"));
        }
        self.cost = self.cost.saturating_add(instruction.cost);
        self.condition = self.condition.and(target.features.conditions[instruction.requires]);
        let compiler = &*self.patterns.compiler;
        for class in target.instructions.slots(opcode).iter().filter_map(|slot| slot.class.some()) {
            let predicates = compiler.classes.records[class].field("PatternPredicates")?;
            self.condition = self.condition.and(compiler.condition(predicates)?);
        }
        self.push(Make::Inst(opcode, count as u8))
    }

    /// The instruction itself, with the operands that its own pattern names.
    pub fn own_instruction(&mut self, opcode: Opcode, at: Value<'r>) -> Result<()> {
        let inputs = self.patterns.compiler.opcodes.records[opcode].field("InOperandList")?.dag()?;
        let counts = inputs.args().map(|input| self.reference(input.name.unwrap_or(""), at, &[]));
        let count = counts.sum::<Result<usize>>()?;
        self.instruction(opcode, count, self.moves.len(), at).map(drop)
    }

    /// The generic nodes that an expansion makes.
    pub fn generic(&mut self, tree: &Tree<'r>, types: &[Vt]) -> Result<()> {
        let vt = types[tree.unknown];
        match (&tree.shape, tree.names.first()) {
            (Shape::Any, Some(name)) => {
                self.reference(name, tree.written, &[])?;
                if let (Some(hook), Some(last @ &mut Make::Node(slot))) = (tree.transform, self.moves.last_mut()) {
                    *last = Make::Transform(slot, hook);
                }
                self.moves.extend(matches!(self.moves.last(), Some(Make::Transform(..))).then_some(Make::Constant(vt)));
                return Ok(());
            }
            (&Shape::Number(number), _) => self.moves.extend([Make::Number(number), Make::Constant(vt)]),
            (Shape::Lanes(lanes), _) => self.moves.push(Make::Vector(vt, self.patterns.numbers(lanes).start)),
            (&Shape::Operation { op, data, .. }, _) if !op.accesses_memory() && !op.ends_block() => {
                let (mut data, mut count) = (data.unwrap_or(0), 0);
                for (position, child) in tree.children.iter().enumerate() {
                    match &child.shape {
                        Shape::Attribute { allowed, .. } if allowed.count_ones() == 1 => {
                            data = allowed.trailing_zeros()
                        }
                        Shape::Lanes(lanes)
                            if (op, position) == (Op::Shuffle, 2) && lanes.len() == vt.lanes() as usize =>
                        {
                            data = self.patterns.numbers(lanes).start;
                        }
                        _ => count += self.generic(child, types).map(|()| 1)?,
                    }
                }
                self.moves.push(Make::Generic { op, vt, count, data });
            }
            _ => {
                return Err(tree.written.mismatch("a named value, a constant, or an operation that touches no memory"));
            }
        }
        for name in &tree.names {
            let local = self.save(name, tree.written)?;
            self.moves.push(Make::Restore(local));
        }
        Ok(())
    }
}
