//! Compiles functions while keeping their stories.

use base::{Diagnostic, Idx, Result, Source};
use ir::{Body, GlobalId, Module};
use mc::{Decoder, Stream};
use target::{FeatureSet, PatternId, Target};

use super::function::Worker;
use super::{Context, Options, parse};
use crate::explain::{Line, Stage, Story, fields};
use crate::rules::cite;
use crate::tables::Origin;

/// The story of each function that the module defines, or of the one with this name.
pub fn explain(source: &Source, target: &Target, options: Options, function: Option<&str>) -> Result<Vec<Story>> {
    let module = parse(source, target)?;
    let (context, _) = Context::new(&module, target, options)?;
    let name = |id: GlobalId| String::from_utf8_lossy(&module.globals[id].name).into_owned();
    let defined: Vec<GlobalId> = module.bodies().filter(|&id| module.globals[id].is_defined()).collect();
    let wanted = function.map(|name| name.trim_start_matches('@'));
    if let Some(wanted) = wanted.filter(|&wanted| defined.iter().all(|&id| name(id) != wanted)) {
        let names: Vec<String> = defined.iter().map(|&id| name(id)).collect();
        let error = Diagnostic::error(format!("{} defines no function `{wanted}`", source.name));
        return Err(error.suggest(wanted, names.iter().map(String::as_str)));
    }
    let mut worker = Worker::new(&context);
    let tell = |id: GlobalId| {
        Ok(Story { function: module.globals[id].display_name().into_owned(), stages: worker.explain(id)? })
    };
    defined.iter().copied().filter(|&id| wanted.is_none_or(|wanted| name(id) == wanted)).map(tell).collect()
}

/// For each function with a body, the patterns and the cases of selectors that it uses, and whether it compiles.
pub fn matches(source: &Source, target: &Target, options: Options) -> Result<Vec<(Vec<PatternId>, Result<()>)>> {
    let module = parse(source, target)?;
    let (context, _) = Context::new(&module, target, options)?;
    let mut worker = Worker::new(&context);
    Ok(module.bodies().map(|id| worker.matches(id)).collect())
}

pub(super) fn ir_stage(module: &Module<'_>, body: &Body<'_>) -> Stage {
    let (mut lines, mut masks) = (Vec::new(), Vec::new());
    let mut end = module.globals[body.function].span.start as usize;
    end = module.source.bytes[..end].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let text = |range: std::ops::Range<usize>| String::from_utf8_lossy(&module.source.bytes[range]).into_owned();
    for inst in body.blocks.iter().flat_map(|block| block.insts()) {
        let span = body.span(inst);
        let between = text(end.min(span.start as usize)..span.start as usize);
        let labels = between.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
        lines.extend(labels.filter(|label| label.ends_with([':', '{'])).map(Line::heading));
        let mask = body.mask(inst).map(|mask| {
            masks.extend((!masks.contains(&mask)).then_some(mask));
            masks.iter().position(|&known| known == mask).unwrap_or_default() as u32
        });
        end = span.end as usize;
        lines.push(Line { mask, ..Line::new(text(span.start as usize..end).trim(), Origin::new(inst.index())) });
    }
    Stage { title: "IR", lines }
}

/// Describes the instructions of a function as they reach its stream.
pub(super) struct Finals<'t> {
    target: &'t Target,
    features: FeatureSet,
    decoder: Decoder<'t>,
    pub lines: std::cell::RefCell<Vec<Line>>,
}

impl<'t> Finals<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, features, decoder: Decoder::new(target, features), lines: Default::default() }
    }

    pub fn see(&self, inst: &mc::Inst, origin: Origin, pattern: PatternId, stream: &mut Stream<'_>) {
        let mut text = String::new();
        mc::print(self.target, self.features, inst.opcode, &inst.operands, &mut text, &mut |value, out| {
            stream.print_value(value, out)
        });
        let notes = pattern.some().map(|pattern| format!("from {}", cite(self.target, pattern))).into_iter().collect();
        let fields = fields(self.target, self.features, &self.decoder, inst);
        self.lines.borrow_mut().push(Line { notes, fields, ..Line::new(text.trim().replace('\t', " "), origin) });
    }
}
