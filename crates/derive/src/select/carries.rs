//! The links of the chains by which integers of several words are added, subtracted and shifted.
//!
//! A chain has one flag for its carry, in either sense. Each link is proved by itself: it gives its word, and leaves
//! its carry in that flag.

use ops::{CondCode, Op, Vt};
use target::semantics::Operation;

use super::forms::{Choices, Form, Use, reads_flags, sets_flags};
use super::print::{Printer, ending};
use crate::model::code::{Code, Run};
use crate::model::domain::{Domain, Unknown};
use crate::model::machine::{Machine, Role};
use crate::model::shape::{Leaf, Shape};

/// The links that start a chain with what they do, and the link that goes on.
const CHAINS: [(&[(&str, Op)], &str); 3] =
    [(&[("addc", Op::Add)], "adde"), (&[("subc", Op::Sub)], "sube"), (&[("srlc", Op::Srl), ("srac", Op::Sra)], "srle")];

#[derive(Clone, Copy)]
pub(super) struct Flag {
    pub cell: usize,
    bit: u32,
    is_inverted: bool,
}

#[derive(Clone)]
struct Link {
    /// In the order of the node's operands.
    leaves: Vec<Leaf>,
    code: Code,
}

impl Flag {
    /// The carry that the first instruction of a run finds.
    pub fn taken<D: Domain>(self, machine: &Machine<'_>, domain: &D) -> D::Value {
        self.carry(domain, &domain.unknown(Unknown::Cell(0, self.cell), machine.layout.cells[self.cell].bits))
    }

    /// The carry that a run leaves, if it writes the flag.
    pub fn left<D: Domain>(self, domain: &D, run: &Run<'_, D>) -> Option<D::Value> {
        run.cell(self.cell).map(|cell| self.carry(domain, cell))
    }

    fn carry<D: Domain>(self, domain: &D, cell: &D::Value) -> D::Value {
        domain.with(Op::Xor, &domain.apply(Operation::Extract(self.bit), 1, &[cell]), self.is_inverted.into())
    }
}

impl Link {
    /// Whether it does `op` on one word. `goes_on` says that it takes a carry too.
    fn claim<D: Domain>(
        &self,
        machine: &Machine<'_>,
        domain: &D,
        op: Op,
        flag: Flag,
        goes_on: bool,
    ) -> Option<D::Value> {
        let mut run = Run::new(machine, domain, Vec::new());
        self.code.0.iter().for_each(|step| run.step(step, true));
        let taken = if goes_on { flag.taken(machine, domain) } else { domain.number(1, 0) };
        let words: Vec<_> = self.leaves.iter().map(|&leaf| Shape::from(leaf).evaluate(machine, domain).0).collect();
        let bits = domain.bits(words.first()?);
        let wide = |value| domain.resize(value, bits + 1, op == Op::Sra);
        let (wanted, left) = match (op, &words[..]) {
            (Op::Add | Op::Sub, [a, b]) => {
                let whole = domain.int(op, &domain.int(op, &wide(a), &wide(b)), &wide(&taken));
                (domain.resize(&whole, bits, false), domain.apply(Operation::Extract(bits), 1, &[&whole]))
            }
            (Op::Srl | Op::Sra, [a]) => {
                let whole = if goes_on { domain.apply(Operation::Concat, bits + 1, &[a, &taken]) } else { wide(a) };
                (domain.apply(Operation::Extract(1), bits, &[&whole]), domain.resize(a, 1, false))
            }
            _ => return None,
        };
        let got = run.value().filter(|got| domain.bits(got) == bits && run.faults.is_none())?;
        let has_carry = domain.compare(CondCode::Eq, &flag.left(domain, &run)?, &left);
        Some(domain.int(Op::And, &domain.compare(CondCode::Eq, got, &wanted), &has_carry))
    }

    fn constant(&self) -> Option<Leaf> {
        self.leaves.iter().copied().find(|leaf| leaf.view().is_some())
    }
}

/// The cheapest of the candidates that are right, on registers and with a constant.
fn best(machine: &Machine<'_>, candidates: &[Link], op: Op, flag: Flag, goes_on: bool) -> Vec<Link> {
    let is_right = |link: &&Link| {
        link.claim(machine, &machine.samples, op, flag, goes_on).is_some_and(|it| it.truths() == u32::MAX)
            && link.claim(machine, &machine.proofs, op, flag, goes_on).is_some_and(|it| machine.proofs.proves(it))
    };
    let among = |has_constant| candidates.iter().filter(move |link| link.constant().is_some() == has_constant);
    let Some(first) = among(false).find(is_right) else { return Vec::new() };
    let widest =
        among(true).filter(is_right).min_by_key(|it| it.constant().and_then(|it| it.view()).map(|it| !it.top()));
    [first].into_iter().chain(widest).cloned().collect()
}

fn links(machine: &Machine<'_>, vt: Vt, forms: &[Form]) -> Vec<Link> {
    let mut links = Vec::new();
    for form in
        forms.iter().filter(|form| form.vt == Some(vt) && form.step.is_explicit() && machine.is_basic(form.step.id))
    {
        let link = Link { leaves: form.leaves.clone(), code: form.step.clone().into() };
        let swapped = Link { leaves: form.leaves.iter().rev().copied().collect(), ..link.clone() };
        let is_fit = |link: &Link| {
            link.leaves.first().is_some_and(|it| it.view().is_none()) && link.leaves.iter().all(|it| it.vt == vt)
        };
        links.extend([link, swapped].into_iter().take(form.leaves.len()).filter(is_fit));
    }
    links.sort_by_key(|link| link.code.price(machine));
    links
}

/// The flag of one chain, and its nodes with their links.
fn chain(
    machine: &Machine<'_>,
    vt: Vt,
    (starts, next): (&[(&'static str, Op)], &'static str),
) -> Option<(Flag, Vec<(&'static str, Link)>)> {
    let choices = Choices { variables: (0, 2), ..Choices::new(vt, Use::Pattern) };
    let readers = links(machine, vt, &choices.all(machine, |it| it.is_pure() && reads_flags(machine, it)));
    let setters = choices.all(machine, |it| it.is_pure() && !it.is_slow() && sets_flags(machine, it));
    let cells = machine
        .roles
        .iter()
        .enumerate()
        .filter_map(|(cell, role)| if let Role::Flags(bits) = role { Some((cell, *bits)) } else { None });
    let bits = cells
        .filter(|(_, bits)| bits.count_ones() <= 8)
        .flat_map(|(cell, bits)| (0..128).filter(move |bit| bits >> bit & 1 != 0).map(move |bit| (cell, bit)));
    bits.flat_map(|(cell, bit)| [false, true].map(|is_inverted| Flag { cell, bit, is_inverted })).find_map(|flag| {
        let later = Some(best(machine, &readers, starts[0].1, flag, true)).filter(|later| !later.is_empty())?;
        // A chain may also start with a link that goes on, after the carry has been cleared.
        let clears =
            setters.iter().filter(|it| it.vt.is_none() && it.leaves.iter().all(|&leaf| leaf == Leaf::register(0, vt)));
        let cleared = clears.flat_map(|it| {
            later.iter().map(|link| Link { code: Code::glued(&it.step, &link.code.0[0]), ..link.clone() })
        });
        let mut firsts = links(machine, vt, &setters);
        firsts.extend(cleared.filter(|link| link.leaves.contains(&Leaf::register(0, vt))));
        firsts.sort_by_key(|link| link.code.price(machine));
        let mut all: Vec<_> = later.iter().map(|link| (next, link.clone())).collect();
        for &(node, op) in starts {
            let found = Some(best(machine, &firsts, op, flag, false)).filter(|found| !found.is_empty())?;
            all.extend(found.into_iter().map(|link| (node, link)));
        }
        Some((flag, all))
    })
}

pub fn print(printer: &mut Printer<'_, '_>) {
    let machine = printer.text.machine;
    printer.text.section("Carries");
    // The links of a chain must agree, so they are all written or all derived.
    if machine.target.selection.roots.iter().any(|root| root.op.is_link()) {
        return;
    }
    for vt in machine.types().into_iter().filter(|vt| vt.is_int()) {
        let chains = CHAINS.map(|nodes| chain(machine, vt, nodes));
        // A wide comparison is rare enough to do without, unless every pointer needs one.
        if let [_, Some((borrow, _)), _] = &chains
            && vt < machine.pointer()
        {
            super::long_comparisons::print(printer, vt, *borrow);
        }
        for (node, link) in chains.into_iter().flatten().flat_map(|chain| chain.1) {
            let view = link.constant().and_then(|leaf| leaf.view());
            let constant = view.map(|view| printer.text.constant(view, true)).unwrap_or_default();
            let operand = |leaf: &Leaf| {
                format!(
                    "{}:{}",
                    if leaf.view().is_some() { constant.clone() } else { vt.to_string() },
                    super::print::name(leaf.variable)
                )
            };
            let operands: Vec<_> = link.leaves.iter().map(operand).collect();
            let result = printer.code(&Shape::number(vt, 0), &link.code);
            let ending = ending(view.is_some_and(|view| !view.is_total()).into());
            printer.text.line(format!("def : Pat<({node} {}), {result}>{ending}", operands.join(", ")));
        }
    }
}
