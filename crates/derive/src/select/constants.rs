//! Constants and addresses that no one instruction holds.

use ops::{Op, Vt};
use target::{InstFlags, Reg, RegClass};

use super::chains::{Chain, Holder, chains, claim, pieces};
use super::modifiers::{find, is_open, is_rounded, modified, written};
use super::print::ending;
use super::rules::Rule;
use crate::facts::Facts;
use crate::model::code::{Argument, Output, Piece, Step};
use crate::model::domain::{Domain, Unknown};
use crate::model::machine::{InstId, Machine};
use crate::model::view::{Finish, View};
use crate::text::{Pseudo, Text};

/// A pseudo instruction that sets a register to a number.
pub struct Builder {
    pub name: String,
    pub class: RegClass,
    pub is_total: bool,
}

#[derive(Default)]
pub struct Constants {
    /// Whether symbols are left to the deriver. A description that has a pattern for them may know better.
    pub has_symbols: bool,
    /// These two are for values as wide as a pointer, the shortest first.
    pub loaders: Vec<Holder>,
    pub builders: Vec<Builder>,
    /// All that build an address from its pieces, the best first.
    chains: Vec<Chain>,
}

impl Constants {
    pub fn derive(text: &mut Text<'_>, rules: &[Rule]) -> Self {
        let machine = text.machine;
        let mut constants = Self { has_symbols: !text.has_written_pattern(Op::GlobalAddress), ..Self::default() };
        text.section("Large constants, and addresses");
        for vt in machine.types().into_iter().filter(|vt| vt.is_int()) {
            let loaders = loaders(machine, rules, vt);
            zero(text, vt);
            let is_pointer = vt == machine.pointer();
            let is_total = |it: &&Holder| it.view.is_total();
            let takes_symbol =
                |it: &Holder| it.view.factor() == Some(1) && machine.reaches_all(it.step.id, it.at, false);
            let mut lacks_symbols =
                is_pointer && constants.has_symbols && !loaders.iter().filter(is_total).any(takes_symbol);
            let mut builders = Vec::new();
            if lacks_symbols || !loaders.iter().any(|it| it.view.is_total()) {
                let mut lists = chains(machine, rules, &loaders, vt);
                builders = build(text, vt, &mut lists, &mut lacks_symbols);
                constants.chains.extend(lists.into_iter().filter_map(|mut list| list.pop()).filter(|_| is_pointer));
            }
            if lacks_symbols {
                near_symbols(text, loaders.iter().find(|it| takes_symbol(it)));
            }
            if is_pointer && loaders.is_empty() && !text.has_written_pattern(Op::Constant) {
                text.gaps.push("constants: no instruction sets a register to its immediate operand".into());
            }
            if is_pointer {
                (constants.loaders, constants.builders) = (loaders, builders);
            }
        }
        constants
    }

    /// The steps of a `Relaxation` that set a register to `$label`. A relaxation can add nothing to a symbol.
    pub fn for_relaxation(&self, text: &mut Text<'_>, reg: Reg) -> Option<Vec<String>> {
        let (machine, name) = (text.machine, text.register(reg));
        let can_name = |step: &Step| {
            let mut classes = machine.slots(step.id).iter().filter_map(|slot| slot.class.some());
            !machine.is(step.id, InstFlags::PSEUDO)
                && classes.all(|class| machine.target.registers[class].contains(reg))
        };
        let is_whole = |it: &&Holder| it.view.factor() == Some(1) && machine.reaches_all(it.step.id, it.at, true);
        if let Some(loader) = self.loaders.iter().filter(is_whole).find(|it| can_name(&it.step)) {
            return Some(vec![
                text.flat(&loader.step, |at, _| if at == loader.at { "$label".into() } else { name.clone() }),
            ]);
        }
        let is_plain = |chain: &&Chain| {
            pieces(chain).all(|it| it.2.bias == 0 || is_rounded(it.2)) && chain.code.0.iter().all(can_name)
        };
        let chain = self
            .chains
            .iter()
            .filter(is_plain)
            .find(|it| is_linked(text, it) && is_right(machine, machine.pointer(), it))?;
        Some(steps(text, chain, &name, "$label"))
    }

    /// A base and an offset for `$symbol`, if one instruction gives all that the offset of an access cannot hold.
    pub fn split(&self, text: &mut Text<'_>, id: InstId, at: usize, view: View) -> Option<String> {
        let low = Piece { bias: 0, shift: 0, bits: view.bits, is_signed: view.is_signed };
        let is_high =
            |it: &&Holder| (it.view.scale, it.view.top(), it.view.finish) == (view.bits, view.width, Finish::Same);
        let loader = self.loaders.iter().find(is_high).filter(|_| view.zeros() == 0)?;
        let high = loader.piece(i64::from(view.is_signed) << (view.bits - 1), view.bits, view.width - view.bits)?;
        let (high, low) =
            (modified(text, &loader.step, loader.at, high, "$symbol", false)?, find(text, id, at, low, false)?);
        let outputs = text.machine.slots(loader.step.id).iter().filter(|slot| slot.is_def).count();
        let inputs = Step { arguments: loader.step.arguments[outputs..].to_vec(), ..loader.step.clone() };
        let is_bound = inputs.arguments.iter().all(|it| *it != Argument::Other);
        is_bound.then(|| format!("{}, ({low} $symbol)", text.flat(&inputs, |_, _| high.clone())))
    }
}

/// An operand that can name a register which is always zero then needs no other.
fn zero(text: &mut Text<'_>, vt: Vt) {
    let (target, registers) = (text.machine.target, &text.machine.target.registers);
    let class = target.selection.types.iter().find(|entry| entry.0 == vt).and_then(|entry| entry.1.first());
    let zero = class.and_then(|class| registers[class.0].members.iter().find(|&&reg| registers[reg].is_constant));
    if let Some(&zero) = zero.filter(|_| !text.has_written_pattern(Op::Constant)) {
        text.line(format!("def : Pat<({vt} 0), ({vt} {})>;", text.register(zero)));
    }
}

/// Whether it has one output, and changes nothing else but flags.
pub fn is_simple(machine: &Machine<'_>, step: &Step) -> bool {
    let outputs = machine.slots(step.id).iter().filter(|slot| slot.is_def).count();
    let is_clean = machine.instructions[step.id].changes.iter().all(|change| machine.is_flags(change.0));
    step.is_explicit() && is_clean && outputs == usize::from(step.output.is_some()) && machine.is_basic(step.id)
}

fn loaders(machine: &Machine<'_>, rules: &[Rule], vt: Vt) -> Vec<Holder> {
    let mut rules: Vec<_> = rules.iter().filter(|rule| rule.shape.vt == vt).collect();
    rules.sort_by_key(|rule| rule.price);
    let holder = |rule: &Rule| {
        Holder::new(rule.code.only().filter(|step| is_simple(machine, step))?, rule.shape.leaf()?.view()?)
    };
    rules.into_iter().filter_map(holder).collect()
}

/// The class that all the steps can name, if the allocator has any of it.
pub fn common_class<'s>(machine: &Machine<'_>, steps: impl Iterator<Item = &'s Step>) -> Option<RegClass> {
    let registers = &machine.target.registers;
    let is_value = |(argument, _): &(&Argument, _)| !matches!(argument, Argument::Register(_));
    let slots = steps.flat_map(|step| step.arguments.iter().zip(machine.slots(step.id)).filter(is_value));
    let classes: Vec<_> = slots.filter_map(|(_, slot)| slot.class.some()).collect();
    let is_within = |class: &RegClass| {
        classes.iter().all(|&other| registers[*class].order.iter().all(|&reg| registers[other].contains(reg)))
    };
    classes.iter().copied().filter(is_within).max_by_key(|&class| registers[class].order.len())
}

fn is_written(machine: &Machine<'_>, &(step, at, piece): &(&Step, usize, Piece)) -> bool {
    written(machine, step.id, at, piece).is_some()
}

/// Whether the linker can fill in its pieces.
fn is_linked(text: &Text<'_>, chain: &Chain) -> bool {
    pieces(chain).all(|it| is_written(text.machine, &it) || is_open(text, it.0.id, it.1))
}

fn is_right(machine: &Machine<'_>, vt: Vt, chain: &Chain) -> bool {
    let is_writable = pieces(chain).all(|it| is_rounded(it.2) || i32::try_from(it.2.bias).is_ok());
    is_writable && claim(machine, &machine.proofs, vt, chain).is_some_and(|claim| machine.proofs.proves(claim))
}

fn steps(text: &mut Text<'_>, chain: &Chain, register: &str, value: &str) -> Vec<String> {
    let step = |step: &Step| {
        let own = pieces(chain).find(|it| std::ptr::eq(it.0, step));
        let piece = own.and_then(|(_, at, piece)| modified(text, step, at, piece, value, true)).unwrap_or_default();
        text.flat(step, |_, it| if matches!(it, Argument::Piece(_)) { piece.clone() } else { register.into() })
    };
    chain.code.0.iter().map(step).collect()
}

/// Prints the best of the chains, with their patterns. It clears `lacks_symbols` if one of them takes symbols.
fn build(text: &mut Text<'_>, vt: Vt, lists: &mut [Vec<Chain>], lacks_symbols: &mut bool) -> Vec<Builder> {
    let machine = text.machine;
    let is_right = |chain: &Chain| is_right(machine, vt, chain);
    lists.sort_by_cached_key(|list| {
        let (whole, lacking) =
            (&list[list.len() - 1], |chain| pieces(chain).filter(|it| !is_written(machine, it)).count());
        let (price, class) = (whole.code.price(machine), common_class(machine, whole.code.0.iter()));
        let is_narrow = class.is_none_or(|class| machine.target.registers[class].order.len() < 2);
        (!is_linked(text, whole), is_narrow, price.cost, lacking(whole), price)
    });
    let usable = |list: &Vec<Chain>| {
        list.last().filter(|whole| is_right(whole)).and_then(|it| common_class(machine, it.code.0.iter()))
    };
    let Some((list, class)) = lists.iter().find_map(|list| Some((list, usable(list)?))) else { return Vec::new() };
    let mut builders = Vec::new();
    for chain in list.iter().filter(|chain| is_right(chain)) {
        let (name, is_total) = (pseudo(text, vt, chain, class), chain.bits == vt.bits());
        let range = target::Range { bits: chain.bits as u8, shift: 0, is_signed: chain.is_signed, is_nonzero: false };
        let constant = text.constant(View::plain(range, vt.bits()), false);
        text.line(format!("def : Pat<({vt} {constant}:$value), ({name} $value)>{}", ending((!is_total).into())));
        if is_total && is_linked(text, chain) && std::mem::take(lacks_symbols) {
            text.line(format!("def : Pat<(globaladdr:$symbol), ({name} $symbol)>;"));
        }
        builders.push(Builder { name, class, is_total });
    }
    builders
}

/// The steps stay together, so that the allocator can do them again instead of keeping their result.
fn pseudo(text: &mut Text<'_>, vt: Vt, chain: &Chain, class: RegClass) -> String {
    let machine = text.machine;
    let steps = steps(text, chain, "$dst", "$value");
    let operand = match chain.bits == vt.bits() {
        true => text.define(&format!("{vt}_operand"), &format!("Operand<{vt}>;")),
        false => text.range(chain.bits, 0, chain.is_signed),
    };
    let ids: Vec<_> = chain.code.0.iter().map(|step| step.id).collect();
    let pseudo = Pseudo {
        outputs: vec![format!("{}:$dst", text.class(class))],
        inputs: vec![format!("{operand}:$value")],
        cost: chain.code.price(machine).cost,
        facts: Facts {
            flags: InstFlags::REMATERIALIZABLE,
            uses: Vec::new(),
            ..Facts::of_all(machine, ids.iter().copied())
        },
        needs: ids,
        expansions: vec![steps],
        ..Pseudo::default()
    };
    text.pseudo(&format!("set{}", chain.bits), pseudo)
}

/// The last resort: an operand that holds only some addresses, but all those of the description's memories.
fn near_symbols(text: &mut Text<'_>, loader: Option<&Holder>) {
    let machine = text.machine;
    let relative = || {
        machine.usable().find_map(|(id, instruction)| {
            let is_label = machine.slots(id).len() == 2 && machine.immediate(id, 1)?.is_pc_relative;
            let step =
                Step { output: Some(Output::Operand(0)), ..Step::new(id, vec![Argument::Other, Argument::Label]) };
            let is_fit =
                is_label && instruction.is_pure() && is_simple(machine, &step) && machine.reaches_all(id, 1, false);
            let (proofs, node) = (&machine.proofs, instruction.result(0).filter(|_| is_fit)?);
            let mut nodes = instruction.formula.on(proofs, |input, bits| machine.arbitrary(proofs, input, bits));
            let label = proofs.resize(&proofs.unknown(Unknown::Variable(1), 64), machine.target.pointer_bits, false);
            proofs.are_equal(nodes.get(node), label).then_some(step)
        })
    };
    let Some(step) = loader.map(|loader| loader.step.clone()).or_else(relative) else {
        let why = "addresses of symbols: no instruction holds a whole one, and none build one from pieces that the linker can fill in";
        return text.gaps.push(why.into());
    };
    let inputs = Step { arguments: step.arguments[1..].to_vec(), ..step };
    let result =
        text.flat(&inputs, |_, it| if it == Argument::Other { "(IMPLICIT_DEF)".into() } else { "$symbol".into() });
    text.line(format!("def : Pat<(globaladdr:$symbol), {result}>;"));
}
