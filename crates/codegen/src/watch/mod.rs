//! What happens after each pass: it is timed, its result is verified, and whoever has asked gets to see that.

mod print;
mod timings;

use base::Diagnostic;
use mc::Symbols;
use target::Target;

pub use self::timings::Timings;
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::dag::{Dag, Printer};
use crate::explain::{self, Finals, Line, Narrator, Stage};
use crate::frame::Frame;
use crate::function::{Block, Outcome};
use crate::lir::Listing;
use crate::mir::Input;
use crate::patterns::Rules;
use crate::{dag, lir, mir};

/// The function as a pass has left it.
#[derive(Clone, Copy)]
pub enum Snapshot<'a, 's> {
    Body(&'a ir::Module<'s>, &'a ir::Body<'s>),
    Dag(&'a Dag),
    /// A DAG whose nodes these rules cover.
    LegalDag(&'a Dag, &'a Rules<'a>),
    Mir(Input<'a>),
    Allocation(Input<'a>, &'a Allocated, &'a Places),
    Frame(Input<'a>, &'a Frame),
    /// With the order of its blocks.
    Lir(Input<'a>, &'a Listing, &'a [Block]),
    /// The instructions as the stream got them, if they were kept.
    Code(Input<'a>, Option<&'a Finals<'a>>),
}

pub type Print = fn(&str);

/// What is asked of every pass.
#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub times_passes: bool,
    /// Whether each pass is followed by the verifier of its representation.
    pub verifies: bool,
    /// The name of a pass, and what takes the text of each function after it.
    pub print_after: Option<(&'static str, Print)>,
}

impl Default for Checks {
    fn default() -> Self {
        Self { times_passes: false, verifies: cfg!(debug_assertions), print_after: None }
    }
}

pub struct Watch<'a> {
    target: &'a Target,
    symbols: &'a Symbols,
    checks: Checks,
    /// The name of the function, and of the pass that is running or ran last.
    pub function: &'a [u8],
    pub pass: &'static str,
    pub timings: Timings,
    /// While a function is being explained.
    pub narrator: Option<Narrator>,
}

impl<'a> Watch<'a> {
    pub fn new(target: &'a Target, symbols: &'a Symbols, checks: Checks) -> Self {
        let timings = Timings::start(checks.times_passes);
        Self { target, symbols, checks, function: b"", pass: "", timings, narrator: None }
    }

    /// Whether anyone will look at the result of a pass.
    #[inline]
    pub fn is_looking(&self) -> bool {
        self.checks.verifies || self.checks.print_after.is_some() || self.narrator.is_some()
    }

    /// Whether anyone will look at the instructions that go to the stream.
    pub fn wants_code(&self) -> bool {
        self.checks.print_after.is_some() || self.narrator.is_some()
    }

    /// Prints before it verifies, so that a broken result can be seen.
    #[cold]
    pub fn look(&mut self, snapshot: Snapshot<'_, '_>) -> Outcome {
        if let Some((_, print)) = self.checks.print_after.filter(|asked| asked.0 == self.pass) {
            print(&format!("; @{} after {}\n{}", base::legible(self.function), self.pass, self.text(snapshot)));
        }
        if self.checks.verifies {
            self.verify(snapshot).map_err(|fault| self.internal_error(&format!(": {fault}")))?;
        }
        if let Some(mut narrator) = self.narrator.take() {
            self.narrate(&mut narrator, snapshot);
            self.narrator = Some(narrator);
        }
        self.timings.skip();
        Ok(())
    }

    pub fn tell(&mut self, title: &'static str, lines: Vec<Line>) {
        if let Some(narrator) = &mut self.narrator {
            narrator.stages.push(Stage { title, lines });
        }
    }

    fn narrate(&self, narrator: &mut Narrator, snapshot: Snapshot<'_, '_>) {
        match snapshot {
            Snapshot::LegalDag(dag, _) => narrator.ledger.see_exits(dag),
            Snapshot::Allocation(input, allocated, _) => narrator.ledger.see_allocation(input, allocated),
            Snapshot::Lir(_, listing, _) => narrator.ledger.follow(self.pass, listing),
            Snapshot::Code(input, Some(finals)) => narrator.conclude(input, self.symbols, finals),
            _ => {}
        }
        if let Some(title) = explain::title_after(self.pass) {
            narrator.stages.push(Stage { title, lines: self.lines(snapshot) });
        }
    }

    /// A fault of dagsmith's own in the current pass.
    pub fn internal_error(&self, detail: &str) -> Diagnostic {
        let function = base::legible(self.function);
        Diagnostic::error(format!("internal error in `@{function}`, in the pass `{}`{detail}", self.pass))
            .with_call_to_report()
    }

    fn verify(&self, snapshot: Snapshot<'_, '_>) -> Result<(), String> {
        match snapshot {
            // Reading includes the IR's verifier, and the encoder checks what it is given.
            Snapshot::Body(..) | Snapshot::Code(..) => Ok(()),
            Snapshot::Dag(graph) => dag::verify(graph, None),
            Snapshot::LegalDag(graph, rules) => dag::verify(graph, Some(&|vt| rules.is_legal(vt))),
            Snapshot::Mir(input) => mir::verify(input),
            Snapshot::Allocation(_, allocated, places) => allocated.verify(places),
            Snapshot::Frame(_, frame) => frame.verify(),
            Snapshot::Lir(input, listing, order) => lir::verify(input, listing, order),
        }
    }

    /// As `explain` shows it, where it does.
    fn lines(&self, snapshot: Snapshot<'_, '_>) -> Vec<Line> {
        let Self { target, symbols, .. } = *self;
        match snapshot {
            Snapshot::Body(module, body) => explain::ir_lines(module, body),
            Snapshot::Dag(dag) | Snapshot::LegalDag(dag, _) => {
                explain::dag_lines(Printer { dag, target, symbols: Some(symbols) })
            }
            Snapshot::Mir(input) => explain::selected_lines(input, symbols, |_, text| Line::plain(text)),
            Snapshot::Code(_, finals) => finals.map(Finals::lines).unwrap_or_default(),
            Snapshot::Allocation(..) | Snapshot::Frame(..) | Snapshot::Lir(..) => Vec::new(),
        }
    }

    fn text(&self, snapshot: Snapshot<'_, '_>) -> String {
        let symbols = self.symbols;
        match snapshot {
            Snapshot::Allocation(input, allocated, places) => {
                print::allocation(input, symbols, allocated, places).to_string()
            }
            Snapshot::Frame(input, frame) => print::frame(input, frame).to_string(),
            Snapshot::Lir(input, listing, order) => lir::Printer { input, symbols, listing, order }.to_string(),
            _ => print::lines(&self.lines(snapshot)).to_string(),
        }
    }
}
