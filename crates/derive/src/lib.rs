//! Finds a description's patterns and sequences from the semantics of its instructions.
//!
//! The result is TableGen, which is evaluated after the description. So what is derived takes the same path as what is
//! written, and can be printed, checked and copied like that.
//!
//! Each instruction is executed once into a [formula](model::formula). Candidates are run on a few
//! [samples](model::samples), and those that agree with a [goal](select::goals) there are [proved](model::proofs).
//! Nothing depends on time or chance, so the same description always gives the same text.
//!
//! Internal to dagsmith: nothing here is stable.

mod facts;
mod frame;
mod model;
mod relations;
mod select;
mod text;
mod unused;

use base::{BitSet, Idx};
use ops::Op;
use tablegen::Records;
use target::Target;
use target::frame::Step;
use target::selection::Make;

use self::model::machine::Machine;
use self::model::shape::Head;
use self::select::constants::Constants;
use self::select::control::Control;
use self::select::forms::Use;
use self::select::goals::Goals;
use self::select::modes::Modes;
use self::select::print::Printer;
use self::select::rules::{self, Rule};
use self::select::{conditions, search};
use self::text::Text;

const HEAD: &str = "// What dagsmith has derived from the semantics of the instructions. To change any of it, add this text to the end of\n\
                    // the description. The first record says that nothing more is to be derived then.\n\
                    \n\
                    def : NoDerivation;\n";

const SUPPLEMENT: &str = "\n// The description has its own patterns for loads, stores, additions, branches and returns. So patterns are derived\n\
                          // only for instructions that it does not use, and that involve no flags, jumps or fixed registers.\n";

/// Why nothing is derived for a description, if that is so.
pub fn reason_not_to(records: &Records, target: &Target) -> Option<&'static str> {
    if records.derived_from("NoDerivation").len() > 0 {
        return Some("it has a `NoDerivation`");
    }
    if target.calling.conventions.is_empty() {
        return Some("it has no `Convention`, and so is only an assembler");
    }
    if target.check_compilable().is_err() {
        return Some("no IR can be compiled for its words");
    }
    let used = used_opcodes(target);
    let is_stated = |opcode| target.semantics.of(opcode).is_some_and(|behaviour| behaviour.is_stated());
    let has_any = target.instructions.list.ids().any(|opcode| is_stated(opcode) && !used.contains(opcode.index()));
    (!has_any).then_some("every instruction that has `Semantics` is in a pattern or a sequence already")
}

fn used_opcodes(target: &Target) -> BitSet {
    let selected = target
        .selection
        .program
        .iter()
        .filter_map(|make| if let Make::Inst(opcode, _) = *make { Some(opcode) } else { None });
    let listed = target
        .frame
        .steps
        .iter()
        .filter_map(|step| if let Step::Inst { opcode, .. } = *step { Some(opcode) } else { None });
    let relaxed = target.object.relaxations.iter().flat_map(|rule| rule.replacement.iter().map(|step| step.0));
    selected.chain(listed).chain(relaxed).map(Idx::index).collect()
}

/// The text to evaluate after the description that has these records, and has been compiled to `target`.
pub fn derive(records: &Records, target: &Target) -> String {
    let (machine, goals, mut modes) = (Machine::new(target), Goals::default(), Modes::default());
    let mut text = Text::new(&machine, records);
    let rules = find_rules(&text, &goals, &mut modes);
    if [Op::Load, Op::Store, Op::Add, Op::BrCond, Op::Return].into_iter().all(|op| text.has_written_pattern(op)) {
        return supplement(text, rules, &modes);
    }
    let control = Control::find(&machine);
    let through_memory = control.through_memory(&machine, &mut modes);
    unused::find_gaps(&mut text, &rules);
    facts::print(&mut text, &rules, machine.instructions.ids());
    let constants = Constants::derive(&mut text, &rules);
    let mut printer = Printer { text: &mut text, modes: &modes, constants: &constants };
    printer.rules(&rules);
    select::carries::print(&mut printer);
    control.print(&mut printer, &through_memory);
    if let Some(mode) = modes.for_assembly().filter(|_| target.selection.asm_address.some().is_none()) {
        let pattern = modes.selector(&mut text, &constants, mode, true);
        text.section("Inline assembly");
        text.line(format!("def : InlineAsmAddress<{pattern}>;"));
    }
    relations::branches::derive(&mut text, &control, &constants, &rules);
    relations::implied_tests::derive(&mut text, &rules);
    relations::memory_forms::derive(&mut text);
    frame::derive(&mut text, &goals, &constants);
    let tail = unused::report(&text);
    text.finish(HEAD, &tail)
}

/// A description that is a whole compiler by hand has its own account of flags and frames, which its semantics need not
/// share. So it only gains patterns for plain instructions that it does not use.
fn supplement(mut text: Text<'_>, mut rules: Vec<Rule>, modes: &Modes) -> String {
    let (machine, used) = (text.machine, used_opcodes(text.machine.target));
    let is_new = |id| facts::is_plain(machine, id) && !used.contains(machine.instructions[id].opcode.index());
    rules.retain(|rule| rule.code.only().is_some_and(|step| is_new(step.id)));
    // A few comparisons without the others would be worse than none.
    rules.retain(|rule| text.has_written_pattern(Op::SetCc) || !matches!(rule.shape.head, Head::Compare(_)));
    let is_chosen = |&id: &_| rules.iter().any(|rule| rule.code.0[0].id == id);
    facts::print(&mut text, &rules, machine.instructions.ids().filter(is_chosen));
    Printer { text: &mut text, modes, constants: &Constants::default() }.rules(&rules);
    text.finish(HEAD, SUPPLEMENT)
}

fn find_rules(text: &Text<'_>, goals: &Goals, modes: &mut Modes) -> Vec<Rule> {
    let (machine, mut candidates) = (text.machine, Vec::new());
    for vt in machine.types() {
        let mut values = rules::singles(machine, goals, vt, Use::Pattern);
        if vt.is_int() {
            values.extend(search::sequences(machine, goals, vt));
        }
        candidates.extend(conditions::candidates(machine, goals, vt, &values));
        candidates.extend(values);
    }
    let mut rules = rules::choose(machine, modes, candidates);
    conditions::complete(machine, &mut rules, text.has_written_pattern(Op::SetCc));
    rules
}
