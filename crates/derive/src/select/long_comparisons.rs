//! Comparisons of several words, as a chain of subtractions whose last link a branch reads.

use ops::{CondCode, Op, Vt};
use target::semantics::Operation;

use super::carries::Flag;
use super::conditions::branches;
use super::forms::{Choices, Form, Use};
use super::print::{Printer, name};
use crate::model::code::{Code, Run};
use crate::model::domain::{Domain, Unknown};
use crate::model::machine::Machine;
use crate::model::shape::Shape;

/// The borrow tells these. Equality would depend on all the words.
const ORDERS: [CondCode; 4] = [CondCode::Ult, CondCode::Uge, CondCode::Lt, CondCode::Ge];

/// What is to be proved of an instruction that subtracts its second leaf from its first.
#[derive(Clone, Copy)]
enum Claim<'a> {
    /// It leaves the borrow. It takes one too, unless it starts the chain.
    Borrows { is_first: bool },
    /// A branch after it is taken if the whole integers meet the condition.
    Decides(&'a Form, CondCode),
}

struct Finder<'a> {
    machine: &'a Machine<'a>,
    borrow: Flag,
}

impl Finder<'_> {
    fn holds<D: Domain>(&self, domain: &D, form: &Form, claim: Claim<'_>) -> Option<D::Value> {
        let (machine, bits) = (self.machine, form.leaves[0].vt.bits());
        let mut run = Run::new(machine, domain, Vec::new());
        run.step(&form.step, true);
        let is_less = |is_signed, is_first| {
            let word = |at: usize| Shape::from(form.leaves[at]).evaluate(machine, domain).0;
            let [left, right] = [0, 1].map(|at| domain.resize(&word(at), bits + 1, is_signed));
            let taken = if is_first { domain.number(1, 0) } else { self.borrow.taken(machine, domain) };
            let rest =
                domain.int(Op::Sub, &domain.int(Op::Sub, &left, &right), &domain.resize(&taken, bits + 1, false));
            domain.apply(Operation::Extract(bits), 1, &[&rest])
        };
        let (found, wanted) = match claim {
            _ if run.faults.is_some() => return None,
            Claim::Borrows { is_first } => (self.borrow.left(domain, &run)?, is_less(false, is_first)),
            Claim::Decides(branch, code) => {
                let mut places = [machine.code_address(domain, Unknown::Label), machine.next_pc(domain)];
                if matches!(code, CondCode::Uge | CondCode::Ge) {
                    places.reverse();
                }
                let wanted = domain.select(&is_less(code.is_signed(), false), &places[0], &places[1]);
                (run.then(&branch.step).value()?.clone(), wanted)
            }
        };
        Some(domain.compare(CondCode::Eq, &found, &wanted))
    }

    fn is_right(&self, form: &Form, claim: Claim<'_>) -> bool {
        let Machine { samples, proofs, .. } = self.machine;
        self.holds(samples, form, claim).is_some_and(|it| it.truths() == u32::MAX)
            && self.holds(proofs, form, claim).is_some_and(|it| proofs.proves(it))
    }

    /// The first form that is right on registers, and the first with any constant.
    fn best<'f>(&self, forms: &'f [Form], is_right: impl Fn(&Form) -> bool) -> Vec<&'f Form> {
        let among =
            |has_constant| forms.iter().find(|it| it.leaves[1].view().is_some() == has_constant && is_right(it));
        among(false).map(|first| [first].into_iter().chain(among(true)).collect()).unwrap_or_default()
    }
}

fn operands(printer: &mut Printer<'_, '_>, form: &Form) -> String {
    let vt = form.leaves[0].vt;
    let kind = form.leaves[1].view().map_or(vt.to_string(), |view| printer.text.constant(view, true));
    format!("{vt}:{}, {kind}:{}", name(form.leaves[0].variable), name(form.leaves[1].variable))
}

/// `borrow` is the flag of the chain for subtraction.
pub(super) fn print(printer: &mut Printer<'_, '_>, vt: Vt, borrow: Flag) {
    let machine = printer.text.machine;
    let (finder, choices) =
        (Finder { machine, borrow }, Choices { variables: (0, 2), ..Choices::new(vt, Use::Pattern) });
    let mut forms = choices.all(machine, |it| it.is_pure() && !it.is_slow() && it.change(borrow.cell).is_some());
    forms.retain(|form| {
        let is_fit = matches!(form.leaves[..], [left, right] if left.vt == vt && right.vt == vt
            && left.view().is_none() && right.view().is_none_or(|view| view.is_total()));
        is_fit && form.step.is_explicit() && machine.is_basic(form.step.id)
    });
    // One without a result leaves its operand as it is.
    let has_result = |form: &Form| !machine.instructions[form.step.id].results.is_empty();
    forms.sort_by_key(|form| (has_result(form), form.step.price(machine)));

    let [firsts, laters] = [true, false].map(|is_first| {
        finder.best(&forms, |form| !has_result(form) && finder.is_right(form, Claim::Borrows { is_first }))
    });
    if !firsts.is_empty() && !laters.is_empty() {
        for (node, form) in firsts.into_iter().map(|it| ("cmpc", it)).chain(laters.into_iter().map(|it| ("cmpe", it))) {
            let (operands, result) =
                (operands(printer, form), printer.code(&Shape::number(vt, 0), &form.step.clone().into()));
            printer.text.line(format!("def : Pat<({node} {operands}), {result}>;"));
        }
    }

    let mut jumps = branches(machine, Choices { has_constant: false, variables: (2, 4), ..choices }, true);
    jumps.retain(|form| form.leaves.is_empty() && machine.is_basic(form.step.id));
    jumps.sort_by_key(|form| form.step.price(machine));
    for code in ORDERS {
        let reader = |form: &Form| jumps.iter().find(|jump| finder.is_right(form, Claim::Decides(jump, code)));
        for form in finder.best(&forms, |form| reader(form).is_some()) {
            let both = Code::glued(&form.step, &reader(form).expect("it was found before").step);
            let (operands, result) = (operands(printer, form), printer.code(&Shape::number(vt, 0), &both));
            printer
                .text
                .line(format!("def : Pat<(brcond (setcce {operands}, {}), bb:$label), {result}>;", code.name()));
        }
    }
}
