//! The story of one function's way through the compiler, as data that can be printed or drawn.

mod bits;
mod code;
mod credits;
mod ledger;
mod source;

use std::fmt::Write;

use base::Idx;
use ops::{Op, Vt};
use serde::Serialize;

pub use self::code::Finals;
use self::credits::Credits;
use self::ledger::Ledger;
pub(crate) use self::source::ir_lines;
use crate::dag::{Dag, Printer, UseCounts, Value};
use crate::function::{Block, Origin};
use crate::lir::Selected;
use crate::mir::Input;
use crate::{mir, select};

#[derive(Debug, Serialize)]
pub struct Story {
    pub function: String,
    pub stages: Vec<Stage>,
}

#[derive(Debug, Serialize)]
pub struct Stage {
    pub title: &'static str,
    pub lines: Vec<Line>,
}

/// An instruction, a node, a match, or the heading of a block.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Line {
    pub text: String,
    pub is_heading: bool,
    /// The IR instructions that it stems from.
    pub origins: Vec<u32>,
    /// For a line of the IR, the mask that it runs under.
    pub mask: Option<String>,
    /// For machine code, a word for each thing that is special about it, such as `spill`.
    pub tags: Vec<&'static str>,
    /// The number of a node, then those of its operands that have lines.
    pub nodes: Vec<u32>,
    pub notes: Vec<String>,
    /// The patterns that came close.
    pub misses: Vec<String>,
    pub fields: Vec<Field>,
}

/// A run of an instruction's bits, in the order of its manual.
#[derive(Clone, Debug, Serialize)]
pub struct Field {
    pub bits: String,
    pub meaning: String,
}

/// Gathers the story of a function, pass by pass.
#[derive(Default)]
pub struct Narrator {
    pub stages: Vec<Stage>,
    pub(crate) ledger: Ledger,
}

impl Narrator {
    /// Adds the two stages of machine instructions. They come last, because each refers to the other.
    pub(crate) fn conclude(&mut self, input: Input, symbols: &mc::Symbols, finals: &Finals) {
        let code = finals.code.borrow();
        let credits = Credits::new(input, &self.ledger, &code);
        let selected = selected_lines(input, symbols, |selected, text| credits.selected_line(selected, text));
        self.stages.push(Stage { title: "Before register allocation", lines: selected });
        self.stages.push(Stage { title: "Machine code", lines: credits.final_lines() });
    }
}

impl Line {
    pub(crate) fn new(text: impl ToString, origin: Origin) -> Self {
        Self { text: text.to_string(), origins: Vec::from_iter(origin.some().map(|it| it.0)), ..Self::default() }
    }

    pub(crate) fn plain(text: impl ToString) -> Self {
        Self::new(text, Origin::NONE)
    }

    pub(crate) fn heading(text: impl ToString) -> Self {
        Self { is_heading: true, ..Self::plain(text) }
    }
}

/// The title of the stage that shows the result of a pass as it stands, if a story has one.
pub(crate) fn title_after(pass: &str) -> Option<&'static str> {
    Some(match pass {
        "read" => "IR",
        "build" => "Initial selection DAG",
        "legalize" => "Legalized selection DAG",
        _ => return None,
    })
}

/// Takes the matches that selection has kept, first to last.
pub(crate) fn match_lines(selection: &mut select::Scratch) -> Vec<Line> {
    let matches = selection.story.take().into_iter().flat_map(|story| story.0).rev();
    matches.map(|it| Line { notes: it.notes, misses: it.misses, ..Line::new(it.node, it.origin) }).collect()
}

/// The live nodes of a DAG, with the chains that its order stands for.
pub(crate) fn dag_lines(printer: Printer<'_>) -> Vec<Line> {
    let dag = printer.dag;
    let mut flow = crate::analysis::Flow::default();
    let mut uses = UseCounts::default();
    dag.analyze(&mut flow);
    uses.count(dag, flow.loops.order());
    let mut lines = Vec::new();
    for block in dag.blocks.ids().filter(|block| flow.loops.position(block.0 as usize).is_some()) {
        lines.push(Line::heading(format!("%bb.{}", block.0)));
        lines.push(Line { nodes: vec![0], ..Line::plain("t0: ch = EntryToken") });
        let is_shown = |&&value: &&Value| {
            let is_empty_entry = matches!(dag[value].op, Op::Arguments | Op::LiveIn) && uses.of(value).count == 0;
            !is_empty_entry && (uses.of(value).count > 0 || dag.has_effect(value))
        };
        let mut chain = 0;
        for &value in dag.parameters(block).iter().chain(dag.listed(block).iter().filter(is_shown)) {
            let is_chained = dag.has_effect(value) || dag[value].op.accesses_memory();
            let mut text = printer.node(value, is_chained.then(|| format!("t{chain}"))).to_string();
            if dag[value].op.ends_block() {
                write_edges(&mut text, printer, block);
            }
            let listed = dag.operands(value).iter().filter(|&&operand| dag[operand].block != Block::NONE);
            let nodes =
                [value].iter().chain(listed).map(|node| node.0 + 1).chain(is_chained.then_some(chain)).collect();
            lines.push(Line { nodes, ..Line::new(text, dag[value].origin) });
            if dag.has_effect(value) || dag.vt(value) == Vt::NONE {
                chain = value.0 + 1;
            }
        }
    }
    lines
}

fn write_edges(text: &mut String, printer: Printer<'_>, block: Block) {
    let dag: &Dag = printer.dag;
    for edge in dag.edges(block) {
        let arguments: Vec<String> =
            dag.arguments(edge).iter().map(|&argument| printer.operand(argument).to_string()).collect();
        let arguments = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
        write!(text, ", BasicBlock:ch<%bb.{}>{arguments}", edge.to.0).expect("a string takes any text");
    }
}

/// The machine function. `line` gets each instruction with its text.
pub(crate) fn selected_lines(input: Input, symbols: &mc::Symbols, line: impl Fn(Selected, &str) -> Line) -> Vec<Line> {
    let Input { target, function, .. } = input;
    let mut positions = function.blocks.iter().flat_map(|block| block.insts.range()).map(Selected::new);
    let line = |text: &str| match text.strip_prefix("  ") {
        None => Line::heading(text),
        Some(edge) if edge.starts_with("->") => Line::plain(edge),
        Some(inst) => line(positions.next().expect("each instruction is printed on one line"), inst),
    };
    mir::Printer { target, symbols, function }.to_string().lines().map(line).collect()
}
