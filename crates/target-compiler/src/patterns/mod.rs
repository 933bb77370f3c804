//! Compiles patterns, expansions and selectors.
//!
//! A pattern becomes trees ([`parse`]), each tree every typing of itself ([`types`]) in every order of its commuting
//! operands, and each of those a list of tests ([`matching`]) with a program ([`results`]). The lists for one operation
//! and type, sorted by priority, merge into a decision tree ([`decision`]).

mod decision;
mod matching;
mod nodes;
mod parse;
mod results;
mod selectors;
mod tree;
mod types;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base::{Diagnostic, Result, Slice};
use ops::{Op, Vt};
use rustc_hash::FxHashMap;
use tablegen::{Argument, Record, RecordId, Value};
use target::selection::{Make, Pattern, Root, Test, is_filed_by_operand};
use target::semantics::trees::{PatternTree, Role};
use target::{Condition, HookId, Modifier, Opcode, Origin, RegClass, Requirement, Text};

use self::matching::{Matching, Walk, op_of};
use self::results::Program;
use self::tree::{Shape, Tree};
use self::types::{MOST_TYPES, System, Universe};
use crate::{Compiler, Numbered, Variable};

/// A list of tests that awaits its place in a decision tree.
struct Candidate {
    tests: Vec<Test>,
    complexity: i64,
    cost: u16,
}

/// What all the instances of one record share.
struct Heading<'r> {
    at: Value<'r>,
    role: Role,
    origin: Origin,
    source: Text,
    condition: Condition,
    added_complexity: i64,
    added_cost: u16,
}

/// One typing of one order of a tree.
struct Instance<'i, 'r> {
    tree: &'i Tree<'r>,
    /// What an expansion makes.
    result: Option<&'i Tree<'r>>,
    types: &'i [Vt],
    matching: Matching<'r>,
}

pub struct Patterns<'c, 'r> {
    compiler: &'c mut Compiler<'r>,
    universe: Universe,
    modifiers: Numbered<'r, Modifier>,
    nodes: FxHashMap<RecordId, nodes::NodeInfo<'r>>,
    /// `None` while it is being compiled.
    selectors: FxHashMap<RecordId, Option<selectors::SelectorInfo>>,
    node_hooks: FxHashMap<&'r str, HookId>,
    known_numbers: FxHashMap<Vec<i64>, Slice>,
    known_rows: FxHashMap<Vec<u8>, Slice>,
    known_programs: Vec<Make>,
    /// The patterns, then the expansions.
    candidates: BTreeMap<(Op, Vt), [Vec<Candidate>; 2]>,
}

pub fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    nodes::declare(compiler)?;
    let records = compiler.records;
    let mut patterns = Patterns::new(compiler)?;
    for opcode in patterns.compiler.opcodes.records.ids() {
        patterns.instruction(opcode)?;
    }
    records.derived_from("Pattern").try_for_each(|record| patterns.pattern(record))?;
    records.derived_from("Expand").try_for_each(|record| patterns.expansion(record))?;
    records.derived_from("ComplexPattern").try_for_each(|record| patterns.selector(record).map(drop))?;
    if let Some(address) = patterns.compiler.only("InlineAsmAddress")? {
        patterns.compiler.target.selection.asm_address = patterns.selector(address.field("Pattern")?.def()?)?.id;
    }
    patterns.build_trees();
    let gaps = records.derived_from("NotDerived").map(|record| Ok(record.field("What")?.str()?.to_owned()));
    compiler.target.not_derived = gaps.collect::<Result<_>>()?;
    let unaligned = records.derived_from("UnalignedAccess").map(|record| compiler.requirement(record));
    compiler.target.selection.unaligned = unaligned.collect::<Result<_>>()?;
    Ok(())
}

/// The types that allocatable classes hold, each with those classes, the largest first.
fn legal_types(compiler: &mut Compiler<'_>) -> Result<BTreeMap<Vt, Vec<(RegClass, Requirement)>>> {
    let mut types: BTreeMap<Vt, Vec<_>> = BTreeMap::new();
    for id in compiler.classes.records.ids() {
        let holder = (id, compiler.requirement(compiler.classes.records[id])?);
        let class = &compiler.target.registers[id];
        class
            .types
            .iter()
            .filter(|&&vt| vt != Vt::NONE && class.is_allocatable())
            .for_each(|&vt| types.entry(vt).or_default().push(holder));
    }
    let registers = &compiler.target.registers;
    types.values_mut().for_each(|holders| holders.sort_by_key(|&(class, _)| Reverse(registers[class].order.len())));
    Ok(types)
}

impl<'c, 'r> Patterns<'c, 'r> {
    fn new(compiler: &'c mut Compiler<'r>) -> Result<Self> {
        let types: Vec<_> = legal_types(compiler)?.into_iter().collect();
        if types.len() >= MOST_TYPES {
            return Err(Diagnostic::error(format!("register classes can hold at most {} types", MOST_TYPES - 1)));
        }
        let universe = Universe([Vt::NONE].into_iter().chain(types.iter().map(|&(vt, _)| vt)).collect());
        compiler.target.selection.types = types;
        Ok(Self {
            modifiers: Numbered::of_class(compiler.records, "Modifier", "a modifier", u8::MAX.into())?,
            compiler,
            universe,
            nodes: FxHashMap::default(),
            selectors: FxHashMap::default(),
            node_hooks: FxHashMap::default(),
            known_numbers: FxHashMap::default(),
            known_rows: FxHashMap::default(),
            known_programs: Vec::new(),
            candidates: BTreeMap::new(),
        })
    }

    fn numbers(&mut self, numbers: &[i64]) -> Slice {
        let pool = &mut self.compiler.target.selection.numbers;
        *self.known_numbers.entry(numbers.to_vec()).or_insert_with(|| Slice::append(pool, numbers.iter().copied()))
    }

    /// A hook on one node, unless the code is empty.
    fn node_hook(&mut self, code: Value<'r>) -> Result<Option<HookId>> {
        let text = code.str()?.trim();
        if !text.is_empty() && !self.node_hooks.contains_key(text) {
            let hook = self.compiler.hook(code, &[("N", Variable::Node), ("Imm", Variable::Int)])?;
            self.node_hooks.insert(text, hook);
        }
        Ok(self.node_hooks.get(text).copied())
    }

    fn transform(&mut self, transform: Record<'r>) -> Result<Option<HookId>> {
        self.node_hook(transform.field("XFormFunction")?)
    }

    fn heading(&mut self, record: Record<'r>, source: Value<'r>, role: Role) -> Result<Heading<'r>> {
        Ok(Heading {
            at: source,
            role,
            origin: self.compiler.origin(record),
            source: self.compiler.target.strings.add(&source.to_string()),
            condition: self.compiler.condition(record.field("Predicates")?)?,
            added_cost: record.get("AddedCost").map_or(Ok(0), |cost| crate::bounded(cost, 0, u16::MAX))?,
            added_complexity: record.get("AddedComplexity").map_or(Ok(0), Value::int)?,
        })
    }

    fn instruction(&mut self, opcode: Opcode) -> Result<()> {
        let record = self.compiler.opcodes.records[opcode];
        for written in record.field("Pattern")?.list()?.iter() {
            let dag = written.dag()?;
            let (source, types) = match (dag.operator().def()?.name(), dag.arg(0), dag.arg(1)) {
                ("implicit", ..) => continue,
                ("set", Some(output), Some(source)) if dag.len() == 2 => (source, self.parse(output.value)?[0].types),
                ("set", ..) => return Err(written.error("write `(set CLASS:$output, VALUE)`")),
                _ => (Argument { value: written, name: None }, types::NO_VALUE),
            };
            let heading = self.heading(record, written, Role::Own(opcode))?;
            for mut tree in self.parse(source.value)? {
                tree.types &= types;
                tree.names.extend(source.name);
                self.add(&heading, tree, None, |program, _| program.own_instruction(opcode, written))?;
            }
        }
        Ok(())
    }

    fn pattern(&mut self, record: Record<'r>) -> Result<()> {
        let (source, results) = (record.field("PatternToMatch")?, record.field("ResultInstrs")?);
        let heading = self.heading(record, source, Role::Selection)?;
        for tree in self.parse(source)? {
            let may_have_fields = matches!(tree.op(), Some(Op::SegmentLoad | Op::TargetEffect));
            self.add(&heading, tree, None, |program, _| {
                match program.sequence(results.list()?.iter().map(|value| Argument { value, name: None }), &[])? {
                    2.. if may_have_fields => Ok(()),
                    1 => Ok(()),
                    _ => Err(results.error("the result of a pattern is one instruction or one value")),
                }
            })?;
        }
        Ok(())
    }

    fn expansion(&mut self, record: Record<'r>) -> Result<()> {
        let source = record.field("PatternToMatch")?;
        let heading = self.heading(record, source, Role::Expansion)?;
        let result = self.parse(record.field("Result")?)?.into_iter().next();
        for tree in self.parse(source)? {
            self.add(&heading, tree, result.clone(), |program, result| {
                if program.makes_instructions() {
                    return Err(source.error("an expansion cannot use a selector that makes instructions"));
                }
                result.map_or(Ok(()), |(result, types)| program.generic(result, types))
            })?;
        }
        Ok(())
    }

    /// Files each instance of a pattern or, if it has a `result`, of an expansion.
    fn add(
        &mut self,
        heading: &Heading<'r>,
        tree: Tree<'r>,
        result: Option<Tree<'r>>,
        make: impl Fn(&mut Program<'_, '_, 'r>, Option<(&Tree<'r>, &[Vt])>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_instance(tree, result, 1, |patterns, Instance { tree, result, types, matching }| {
            let roots = match (&tree.shape, op_of(tree, types)) {
                (&Shape::Complex { record, .. }, _) => patterns.selector(record)?.roots,
                (_, Some(op)) => vec![op],
                _ => return Err(tree.written.error("a pattern must start with an operation")),
            };
            let complexity = matching.complexity + heading.added_complexity;
            let (tests, cost) = patterns.finish(heading, matching, |program| make(program, result.zip(Some(types))))?;
            for op in roots {
                let filed = tree.children.first().filter(|_| is_filed_by_operand(op)).unwrap_or(tree);
                let lists = patterns.candidates.entry((op, types[filed.unknown])).or_default();
                lists[usize::from(result.is_some())].push(Candidate { tests: tests.clone(), complexity, cost });
            }
            Ok(())
        })
    }

    fn for_each_instance(
        &mut self,
        mut tree: Tree<'r>,
        mut result: Option<Tree<'r>>,
        first_free: u8,
        mut visit: impl FnMut(&mut Self, Instance<'_, 'r>) -> Result<()>,
    ) -> Result<()> {
        let mut system = System::default();
        system.add(&mut tree);
        let (always_known, always_same) = (system.always_known.clone(), system.always_same.clone());
        if let Some(result) = &mut result {
            system.add(result);
            system.same(tree.unknown, result.unknown);
            (system.always_known, system.always_same) = (always_known, always_same);
        }
        let variants = tree.commuted(&tree.repeated_names());
        for types in system.solve(&self.universe, &tree)? {
            // Semantics describe registers of one length, so they tell nothing of these.
            let is_checked = !types.iter().any(|vt| vt.is_scalable())
                && !tree.op().is_some_and(|op| (Op::StridedLoad..=Op::SegmentStore).contains(&op));
            for (order, tree) in variants.iter().enumerate() {
                let (keeps_tree, out) = (order == 0 && is_checked, Matching { is_checked, ..Matching::default() });
                let walk = Walk { patterns: self, system: &system, types: &types, keeps_tree, out };
                let matching = walk.run(tree, first_free)?;
                visit(self, Instance { tree, result: result.as_ref(), types: &types, matching })?;
            }
        }
        Ok(())
    }

    /// Stores the program that `make` writes, and returns all the tests of the instance with its cost.
    fn finish(
        &mut self,
        heading: &Heading<'r>,
        mut matching: Matching<'r>,
        make: impl FnOnce(&mut Program<'_, '_, 'r>) -> Result<()>,
    ) -> Result<(Vec<Test>, u16)> {
        let mut program = Program::new(self, &mut matching, heading.at)?;
        make(&mut program)?;
        program.run_idle_selectors();
        let Program { moves, cost, condition, .. } = program;
        let cost = cost.saturating_add(heading.added_cost);
        let requirement = self.compiler.require(condition.and(heading.condition));
        let selection = &mut self.compiler.target.selection;
        // The typings of one pattern mostly share their program.
        let previous =
            selection.headings.last().filter(|last| last.text == heading.source && self.known_programs == moves);
        let id = if previous.is_some() {
            selection.patterns.ids().next_back().unwrap_or_default()
        } else {
            let program = selection.program.append(|_| moves.iter().copied());
            self.known_programs = moves;
            selection.headings.push(target::Heading { text: heading.source, origin: heading.origin });
            selection.patterns.push(Pattern { program, cost })
        };
        let unexamined = &mut self.compiler.target.semantics.unexamined;
        unexamined.extend((!matching.is_checked && unexamined.last() != Some(&id)).then_some(id));
        let mut tests = matching.tests;
        if let Some(root) = matching.kept {
            let guard = if let Some(&Test::Guard { hook, slots }) = tests.last() { Some((hook, slots)) } else { None };
            let tree = PatternTree { pattern: id, role: heading.role, root, guard, requires: requirement };
            self.compiler.target.semantics.trees.push(tree);
        }
        tests.sort_by_key(decision::rank);
        tests.extend((requirement != Requirement::ALWAYS).then_some(Test::Requires(requirement)));
        tests.extend(matching.selections);
        tests.push(Test::Accept(id));
        Ok((tests, cost))
    }

    fn build_trees(self) {
        let selection = &mut self.compiler.target.selection;
        for ((op, vt), lists) in self.candidates {
            let [patterns, expansions] = lists.map(|mut list| {
                list.sort_by_key(|candidate| (Reverse(candidate.complexity), candidate.cost));
                decision::build(list.iter().map(|candidate| &candidate.tests[..]), &mut selection.steps)
            });
            selection.roots.push(Root { op, vt, patterns, expansions });
        }
    }
}
