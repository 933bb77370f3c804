//! Where the global variables are.

use gimli::constants as dw;
use ir::{GlobalId, Metadata, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entries;
use super::tree::{Entry, Value};
use crate::debug::{Expression, Meaning, Step, Steps, type_bits};

/// Where some bits of a variable are, or all of them.
type Piece = (Option<(u64, u64)>, Steps);

/// The `DIGlobalVariableExpression`s of a module.
pub(super) struct Holders {
    /// The global that holds what each describes.
    by_node: FxHashMap<Metadata, GlobalId>,
    /// Those that each unit lists. The last unit gets the rest too.
    pub by_unit: Vec<Vec<Metadata>>,
}

impl Holders {
    pub fn new(module: &Module<'_>, units: &[Vec<Metadata>]) -> Self {
        let attached = module.order.iter().flat_map(|&id| {
            let nodes = module.globals[id].attachments.iter().filter(|it| it.0 == b"dbg");
            nodes.map(move |it| (it.1, id))
        });
        let listed = |&unit: &Metadata| {
            Vec::from_iter(module.node(module.node(unit).link("globals").unwrap_or_default()).links())
        };
        let mut by_unit: Vec<Vec<_>> = units.iter().map(|nodes| nodes.iter().flat_map(listed).collect()).collect();
        by_unit.last_mut().into_iter().for_each(|last| last.extend(attached.clone().map(|it| it.0)));
        let mut seen = FxHashSet::default();
        by_unit.iter_mut().for_each(|nodes| nodes.retain(|&node| seen.insert(node)));
        Self { by_node: attached.collect(), by_unit }
    }
}

impl Entries<'_> {
    pub(super) fn globals(&mut self, nodes: &[Metadata], holders: &Holders) {
        let module = self.module;
        let (mut pieces, mut order) = (FxHashMap::<Metadata, Vec<Piece>>::default(), Vec::new());
        for &id in nodes {
            let node = module.node(id);
            let Some(variable) = node.link("var") else { continue };
            if !pieces.contains_key(&variable) {
                order.extend(self.entry(variable).map(|entry| (variable, entry)));
                self.fill_waiting();
            }
            let piece = self.piece(node.link("expr").unwrap_or_default(), holders.by_node.get(&id).copied());
            pieces.entry(variable).or_default().extend(piece);
        }
        for (variable, entry) in order {
            self.place_global(entry, variable, pieces.remove(&variable).unwrap_or_default());
        }
    }

    fn piece(&self, expression: Metadata, holder: Option<GlobalId>) -> Option<Piece> {
        let width = u32::from(self.shared.encoding.address_size) * 8;
        let (expression, fragment) = Expression::read(&self.module.node(expression), true, width);
        let mut steps = match expression.steps.0[..] {
            [Step::Argument(0), Step::Unsigned(_) | Step::Signed(_)] if expression.meaning == Meaning::Value => {
                Steps::default()
            }
            [Step::Argument(0), ..] => self.address(holder?)?,
            _ => return None,
        };
        for &step in &expression.steps.0[1..] {
            steps.push(Some(step).filter(|step| !matches!(step, Step::Argument(_)))?);
        }
        if expression.meaning != Meaning::Address {
            steps.push(Step::Plain(dw::DW_OP_stack_value));
        }
        Some((fragment, steps))
    }

    fn address(&self, id: GlobalId) -> Option<Steps> {
        let (global, symbol) = (&self.module.globals[id], self.context.globals.symbol[id]);
        if self.shared.addressable.contains(symbol.0 as usize) {
            return Some(Steps([Step::Address(symbol, 0)][..].into()));
        }
        let is_native = self.context.globals.addresses[id].tls.is_some() && global.is_defined();
        let steps = [Step::ThreadOffset(symbol), Step::Plain(dw::DW_OP_GNU_push_tls_address)];
        (is_native && self.context.thread_offset_relocation().is_some()).then(|| Steps(steps[..].into()))
    }

    fn place_global(&mut self, entry: Entry, variable: Metadata, mut pieces: Vec<Piece>) {
        pieces.sort_by_key(|piece| piece.0);
        match pieces.first().map(|(fragment, steps)| (fragment, &steps.0[..])) {
            None => {}
            Some((None, &[Step::Unsigned(number), _])) => self.set_number(entry, dw::DW_AT_const_value, number),
            Some((None, &[Step::Signed(number), _])) => self.set(entry, dw::DW_AT_const_value, Value::Signed(number)),
            Some((None, steps)) => self.set_steps(entry, dw::DW_AT_location, steps),
            Some(_) => {
                let bits = self.module.node(variable).link("type").map_or(0, |ty| type_bits(self.module, ty));
                self.set_steps(entry, dw::DW_AT_location, &joined(pieces, bits).0);
            }
        }
    }

    /// For an argument of a template that is an address.
    pub(super) fn address_as_value(&mut self, entry: Entry, global: GlobalId) {
        if let Some(mut steps) = self.address(global) {
            steps.push(Step::Plain(dw::DW_OP_stack_value));
            self.set_steps(entry, dw::DW_AT_location, &steps.0);
        }
    }
}

/// Sorted pieces, with empty ones for the rest of a variable of so many bits.
fn joined(pieces: Vec<Piece>, size: u64) -> Steps {
    let (mut all, mut end) = (Steps::default(), 0);
    for ((start, bits), steps) in pieces.into_iter().filter_map(|(fragment, steps)| Some((fragment?, steps))) {
        let Some(gap) = start.checked_sub(end) else { continue };
        all.0.extend((gap > 0).then_some(Step::Piece(gap)).into_iter().chain(steps.0).chain([Step::Piece(bits)]));
        end = start.saturating_add(bits);
    }
    all.0.extend((size > end).then(|| Step::Piece(size - end)));
    all
}
