//! `ComplexPattern`s and the `Selector`s that they name.

use base::{Result, Slice};
use ops::Op;
use tablegen::{Argument, Record};
use target::selection::{Selector, SelectorId, StepId, Test, frame};
use target::semantics::trees::Role;

use super::matching::{Binding, Matching, op_of};
use super::results::Program;
use super::tree::Shape;
use super::{Instance, Patterns, decision};
use crate::{Variable, bounded};

#[derive(Clone)]
pub struct SelectorInfo {
    pub id: SelectorId,
    pub results: usize,
    /// The size of its frame.
    pub slots: usize,
    /// The operations that it is tried on where it is a whole pattern.
    pub roots: Vec<Op>,
    pub makes_instructions: bool,
}

impl<'r> Patterns<'_, 'r> {
    pub(super) fn selector(&mut self, pattern: Record<'r>) -> Result<SelectorInfo> {
        match self.selectors.get(&pattern.id()) {
            Some(Some(known)) => return Ok(known.clone()),
            Some(None) => return Err(pattern.error("a `ComplexPattern` cannot contain itself")),
            None => self.selectors.insert(pattern.id(), None),
        };
        let name = pattern.field("SelectFunc")?;
        let record =
            self.compiler.method(name, &["Selector"])?.ok_or_else(|| name.mismatch("the name of a `Selector`"))?;
        let results = bounded(pattern.field("NumOperands")?, 0u8, 16)?.into();
        let target = &mut self.compiler.target;
        let unfinished = Selector { name: target.strings.add(&record.name_as_written()), start: StepId::NONE };
        let mut info = SelectorInfo {
            id: target.selection.selectors.push(unfinished),
            results,
            slots: frame::SIZE.into(),
            roots: Vec::new(),
            makes_instructions: false,
        };
        let mut lists = Vec::new();
        for case in record.field("Cases")?.list()?.iter() {
            self.case(case.def()?, pattern, &mut info, &mut lists)?;
        }
        let stated = pattern.field("RootNodes")?.list()?;
        if !stated.is_empty() {
            let shapes =
                stated.iter().map(|node| Ok(self.node_info(node.def()?)?.shape)).collect::<Result<Vec<_>>>()?;
            info.roots
                .retain(|root| shapes.iter().any(|shape| matches!(shape, Shape::Operation { op, .. } if op == root)));
        }
        info.roots.sort();
        info.roots.dedup();
        let target = &mut self.compiler.target;
        let start = decision::build(lists.iter().map(Vec::as_slice), &mut target.selection.steps);
        target.selection.selectors[info.id].start = start;
        self.selectors.insert(pattern.id(), Some(info.clone()));
        Ok(info)
    }

    fn case(
        &mut self,
        case: Record<'r>,
        pattern: Record<'r>,
        info: &mut SelectorInfo,
        lists: &mut Vec<Vec<Test>>,
    ) -> Result<()> {
        let (shape, results) = (case.field("Shape")?, case.field("Results")?);
        let vt = self.compiler.vt(pattern.field("Ty")?)?;
        let heading = self.heading(case, shape, Role::Case(info.id))?;
        for mut tree in self.parse(shape)? {
            tree.types &= self.universe.all(|legal| legal == vt);
            self.for_each_instance(tree, None, frame::SIZE, |patterns, Instance { tree, types, mut matching, .. }| {
                let guard = patterns.guard(case, &matching)?;
                matching.tests.extend(guard);
                info.slots = info.slots.max(matching.slots);
                match tree.shape {
                    Shape::Complex { record, .. } => info.roots.append(&mut patterns.selector(record)?.roots),
                    _ => info.roots.extend(op_of(tree, types)),
                }
                let make = |program: &mut Program<'_, '_, 'r>| {
                    let count = program.sequence([Argument { value: results, name: None }], &[])?;
                    info.makes_instructions |= program.makes_instructions();
                    if count == info.results {
                        return Ok(());
                    }
                    Err(results
                        .error(format!("this case gives {count} operands"))
                        .note_at(pattern.location(), format!("this pattern needs {}", info.results)))
                };
                lists.push(patterns.finish(&heading, matching, make)?.0);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn guard(&mut self, case: Record<'r>, matching: &Matching<'r>) -> Result<Option<Test>> {
        let code = case.field("Guard")?;
        if code.str()?.trim().is_empty() {
            return Ok(None);
        }
        let named = matching.bindings.iter().filter_map(|(&name, binding)| match binding {
            Binding::Node { slot, .. } => Some((name, *slot)),
            _ => None,
        });
        let mut nodes: Vec<_> = named.chain([("N", 0), ("Parent", frame::PARENT)]).collect();
        nodes.sort_unstable();
        let variables: Vec<_> = nodes.iter().map(|&(name, _)| (name, Variable::Node)).collect();
        let slots: Slice = self.numbers(&nodes.iter().map(|&(_, slot)| slot.into()).collect::<Vec<_>>());
        Ok(Some(Test::Guard { hook: self.compiler.hook(code, &variables)?, slots }))
    }
}
