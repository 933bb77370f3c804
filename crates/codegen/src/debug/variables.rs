//! Which IR values the variables have at each IR instruction.
//!
//! A variable is cut into *atoms* wherever a record's fragment starts or ends. An atom keeps its binding along the edges
//! of the IR, as long as all paths agree. That also shows that no bound value has been computed anew since its record.

use std::cell::OnceCell;
use std::ops::Range;

use base::{Idx, IdxVec, index};
use ir::{Body, Inst, Marks, Metadata, Module, Opcode, Operand, Record, RecordKind};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::expression::{Expression, Meaning, Step, Steps};
use super::scopes::{ScopeId, Scopes, Size};
use super::timeline::{Timelines, differences, intersect, thin_out};
use super::words::array_lengths;

/// A variable in more pieces has no place, unless they all are in one.
const MOST_ATOMS: usize = 256;
/// Stands for the size of a variable that has none.
const UNSIZED: u64 = u32::MAX as u64;

index!(
    pub struct VariableId(u32);
);
index!(
    pub struct BindingId(u32);
);

pub struct Variable {
    pub node: Metadata,
    pub scope: ScopeId,
    pub rank: u32,
    /// The bits at which its atoms start, and then its size.
    pub cuts: SmallVec<[u64; 2]>,
    pub first_atom: u32,
    /// For an array of variable length, the variables that have its lengths, where there are any.
    pub bounds: Vec<Option<VariableId>>,
    pub size: Size,
    pub needs_memory: bool,
}

/// What some bits of a variable are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Binding {
    pub values: SmallVec<[Operand; 1]>,
    pub expression: Expression,
    /// The bit of the variable at which the result starts.
    pub start: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// `NONE` says that nothing is known.
    Bind(BindingId),
    /// The same, for the whole function, unless the variable has other changes.
    Declare(BindingId),
    /// From here on, though the variable has no other change.
    Fill(BindingId),
    /// Something may have written to the variable's memory, so a value that stood in for that is out of date.
    Disturb,
}

struct Event {
    before: Inst,
    variable: VariableId,
    bits: Range<u64>,
    change: Change,
}

/// Atoms with their bindings, sorted.
type State = Vec<(u32, BindingId)>;

pub struct Variables {
    pub list: IdxVec<VariableId, Variable>,
    pub bindings: IdxVec<BindingId, Binding>,
    /// For each atom, by the index of the instruction.
    pub timelines: Timelines<BindingId>,
}

struct Reader<'r, 'a> {
    module: &'a Module<'a>,
    body: &'a Body<'a>,
    scopes: &'r mut Scopes<'a>,
    variables: IdxVec<VariableId, Variable>,
    variable_ids: FxHashMap<(Metadata, ScopeId), VariableId>,
    bindings: IdxVec<BindingId, Binding>,
    binding_ids: FxHashMap<Binding, BindingId>,
    events: Vec<Event>,
    /// The instructions of each `DIAssignID`.
    stores: FxHashMap<Metadata, SmallVec<[Inst; 1]>>,
    /// The variables in each `alloca` for which a value stands in at times.
    outdated: FxHashMap<Inst, SmallVec<[VariableId; 1]>>,
    last_write: OnceCell<Option<Inst>>,
}

impl Variables {
    pub fn read<'a>(module: &'a Module<'a>, body: &'a Body<'a>, scopes: &mut Scopes<'a>) -> Self {
        let (count, (stores, outdated)) = (body.records.len(), Default::default());
        let (variables, bindings) = (Vec::with_capacity(count).into(), Vec::with_capacity(count).into());
        let variable_ids = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
        let binding_ids = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
        let events = Vec::with_capacity(count);
        let mut reader = Reader {
            module,
            body,
            scopes,
            variables,
            variable_ids,
            bindings,
            binding_ids,
            events,
            stores,
            outdated,
            last_write: OnceCell::new(),
        };
        body.assignments.iter().for_each(|&(inst, id)| reader.stores.entry(id).or_default().push(inst));
        for record in &body.records {
            reader.record(record);
        }
        reader.find_disturbances();
        for (node, scope) in reader.scopes.retained() {
            reader.variable(node, scope);
        }
        reader.find_bounds();
        let Reader { variables, bindings, mut events, .. } = reader;
        let mut found = Self { list: variables, bindings, timelines: Timelines::new(0) };
        found.settle_fixed(&mut events);
        events.sort_by_key(|event| event.before);
        found.follow(body, &events);
        found.timelines.seal();
        found
    }

    /// Cuts the variables into atoms, and takes out the events of those that are in one place all the time.
    fn settle_fixed(&mut self, events: &mut Vec<Event>) {
        events.sort_by_key(|event| event.variable);
        let mut fixed = Vec::new();
        let mut is_fixed = vec![false; self.list.len()];
        for own in events.chunk_by(|a, b| a.variable == b.variable) {
            let (first, variable) = (&own[0], &mut self.list[own[0].variable]);
            let is_home =
                |change| matches!(change, Change::Bind(id) if self.bindings.get(id).is_some_and(Binding::is_home));
            let stays = is_home(first.change)
                && own.iter().all(|event| event.change == first.change)
                && own.iter().any(|event| event.bits == (0..variable.cuts[1]));
            let own = if stays { &[Event { bits: 0..variable.cuts[1], ..*first }] } else { own };
            variable.cuts.extend(own.iter().flat_map(|event| [event.bits.start, event.bits.end]));
            variable.cuts.sort_unstable();
            variable.cuts.dedup();
            let is_declared = |event: &Event| matches!(event.change, Change::Declare(_));
            let clash =
                |a: &Event, b: &Event| a.change != b.change && a.bits.start < b.bits.end && b.bits.start < a.bits.end;
            let agree = || own.len() <= MOST_ATOMS && own.iter().all(|a| own.iter().all(|b| !clash(a, b)));
            if variable.cuts.len() > MOST_ATOMS {
                variable.cuts.drain(1..variable.cuts.len() - 1);
                is_fixed[first.variable.index()] = true;
            } else if stays || own.iter().all(is_declared) && agree() {
                fixed.extend(own.iter().map(|event| Event { bits: event.bits.clone(), ..*event }));
                is_fixed[first.variable.index()] = true;
            }
        }
        let mut atoms = 0;
        for variable in self.list.iter_mut() {
            variable.first_atom = atoms;
            atoms += variable.cuts.len() as u32 - 1;
        }
        self.timelines = Timelines::new(atoms as usize);
        for event in &fixed {
            let (Change::Bind(binding) | Change::Declare(binding)) = event.change else { continue };
            self.atoms(event).for_each(|atom| self.timelines.set(atom, 0, binding.some()));
        }
        events.retain(|event| !is_fixed[event.variable.index()]);
    }

    fn atoms(&self, event: &Event) -> Range<u32> {
        let variable = &self.list[event.variable];
        let atom = |bit| variable.first_atom + variable.cuts.partition_point(|&cut| cut < bit) as u32;
        atom(event.bits.start)..atom(event.bits.end)
    }

    /// `events` are in the order of the instructions.
    fn follow(&mut self, body: &Body<'_>, events: &[Event]) {
        if events.is_empty() {
            return;
        }
        let events_of = |block: ir::Block| {
            let start = events.partition_point(|event| event.before < body.blocks[block].first);
            events[start..].iter().take_while(move |event| event.before <= body.blocks[block].last)
        };
        let entries = self.find_entries(body, events_of);
        let mut state = State::new();
        for (block, entry) in body.blocks.ids().zip(entries) {
            let (entry, time) = (entry.unwrap_or_default(), body.blocks[block].first.0);
            let binding = |atom| entry.binary_search_by_key(&atom, |new| new.0).ok().map(|index| entry[index].1);
            differences(&state, &entry, |&(atom, _)| self.timelines.set(atom, time, binding(atom)));
            state = entry;
            for event in events_of(block) {
                for atom in self.atoms(event) {
                    let binding = self.apply(&mut state, atom, event.change);
                    self.timelines.set(atom, event.before.0, binding);
                }
            }
        }
    }

    /// The state at the start of each block that can be reached.
    fn find_entries<'e, Events: Iterator<Item = &'e Event>>(
        &self,
        body: &Body<'_>,
        events_of: impl Fn(ir::Block) -> Events,
    ) -> Vec<Option<State>> {
        let mut entries = vec![None; body.blocks.len()];
        let mut is_due = vec![false; body.blocks.len()];
        (entries[0], is_due[0]) = (Some(State::new()), true);
        let mut state = State::new();
        while is_due.contains(&true) {
            for &block in body.cfg.order() {
                let (true, Some(entry)) = (std::mem::take(&mut is_due[block.index()]), &entries[block.index()]) else {
                    continue;
                };
                state.clone_from(entry);
                for event in events_of(block) {
                    self.atoms(event).for_each(|atom| _ = self.apply(&mut state, atom, event.change));
                }
                thin_out(&mut state, body.blocks.len());
                for next in body.cfg.successors(block).iter().map(|next| next.index()) {
                    is_due[next] |= match &mut entries[next] {
                        Some(known) => intersect(known, &state),
                        unseen => unseen.replace(state.clone()).is_none(),
                    };
                }
            }
        }
        entries
    }

    /// Returns the atom's new binding.
    fn apply(&self, state: &mut State, atom: u32, change: Change) -> Option<BindingId> {
        let found = state.binary_search_by_key(&atom, |entry| entry.0);
        let binding = match change {
            Change::Bind(binding) | Change::Declare(binding) | Change::Fill(binding) => binding.some(),
            Change::Disturb => found.ok().map(|index| state[index].1).filter(|&old| self.bindings[old].is_home()),
        };
        match (found, binding) {
            (Ok(index), Some(binding)) => state[index].1 = binding,
            (Ok(index), None) => _ = state.remove(index),
            (Err(index), Some(binding)) => state.insert(index, (atom, binding)),
            (Err(_), None) => {}
        }
        binding
    }
}

impl Binding {
    /// Whether it says that the variable is in memory at one value.
    pub fn is_home(&self) -> bool {
        self.expression.meaning == Meaning::Address && self.expression.steps.0[..] == [Step::Argument(0)]
    }
}

impl Reader<'_, '_> {
    fn variable(&mut self, node: Metadata, scope: ScopeId) -> VariableId {
        *self.variable_ids.entry((node, scope)).or_insert_with(|| {
            let local = self.scopes.local(node);
            let bits = if let Size::Bits(bits) = local.size { bits.min(UNSIZED) } else { UNSIZED };
            self.variables.push(Variable {
                node,
                scope,
                rank: local.rank,
                cuts: [0, bits].into(),
                first_atom: 0,
                bounds: Vec::new(),
                size: local.size,
                needs_memory: local.needs_memory,
            })
        })
    }

    fn binding(&mut self, binding: Binding) -> BindingId {
        let is_lost = binding.values.iter().any(|operand| operand.value == ir::Value::Undef);
        if is_lost || binding.expression.meaning == Meaning::Unknown {
            return BindingId::NONE;
        }
        *self.binding_ids.entry(binding).or_insert_with_key(|binding| self.bindings.push(binding.clone()))
    }

    fn record(&mut self, record: &Record) -> Option<()> {
        let local = Some(self.scopes.local(record.subject)).filter(|local| local.is_variable)?;
        let scope = self.scopes.scope_of(local, record.location)?;
        let variable = self.variable(record.subject, scope);
        let is_address = matches!(record.kind, RecordKind::Declare | RecordKind::Address);
        let (expression, fragment) = self.scopes.formula(record.expression, is_address);
        let size = self.variables[variable].cuts[1];
        let values: SmallVec<_> = self.body.record_values(record).into();
        let fragment = fragment.filter(|&fragment| !self.lacks_only_padding(fragment, &values, size));
        let bits = fragment.map_or(0..size, |(start, bits)| start.min(size)..start.saturating_add(bits).min(size));
        let written = if record.kind == RecordKind::Declare { self.last_write_to_result(&values) } else { None };
        let mut binding = self.binding(Binding { values, expression, start: bits.start as i64 });
        if record.kind == RecordKind::Assign {
            binding = self.assignment(record, variable, bits.clone()).unwrap_or(binding);
        }
        let (before, change) = match written {
            Some(last) => (Inst(last.0 + 1), Change::Fill(binding)),
            None if record.kind == RecordKind::Declare => (record.before, Change::Declare(binding)),
            None => (record.before, Change::Bind(binding)),
        };
        self.events.push(Event { before, variable, bits, change });
        Some(())
    }

    /// Whether a fragment is a floating-point number that takes up a whole variable of `size` bits in memory.
    fn lacks_only_padding(&self, (start, bits): (u64, u64), values: &[Operand], size: u64) -> bool {
        let is_padded = |it: &Operand| it.ty.is_float() && 8 * self.body.scope(self.module).min_size(it.ty) == size;
        start == 0
            && matches!(values, [only] if is_padded(only) && u64::from(only.ty.bits()) == bits && !only.ty.is_vector())
    }

    /// An optimizer drops a store to the function's result without a trace, if a later one replaces it. So until the last
    /// store, a variable that is built there may be out of date.
    fn last_write_to_result(&self, values: &[Operand]) -> Option<Inst> {
        let (body, &address) = (self.body, values.first().filter(|_| self.scopes.is_optimized)?);
        let parameter = self.module.globals[body.function].function()?.parameters.get(address.local()?.index())?;
        parameter.attributes.marks.has(Marks::SRET).then_some(())?;
        let writes = |&inst: &Inst| {
            let is_store = matches!(body.instructions[inst].opcode, Opcode::Store(_));
            is_store && self.base_of(body.operands(inst)[1]).0 == address
        };
        *self.last_write.get_or_init(|| body.instructions.ids().filter(writes).last())
    }

    /// The binding to the variable's memory, if the store of the assignment has been made by the time of its record.
    /// Otherwise the memory counts again after that store, if it is still there.
    fn assignment(&mut self, record: &Record, variable: VariableId, bits: Range<u64>) -> Option<BindingId> {
        let body = self.body;
        let (base, mut offset) = self.base_of(body.assigned_address(record)?);
        let alloca = base.local()?;
        let (expression, _) = self.scopes.formula(record.address_expression, true);
        match (expression.meaning, &expression.steps.0[..]) {
            (Meaning::Address, [_]) => {}
            (Meaning::Address, &[_, Step::Plus(more)]) => offset = offset.wrapping_add(more as i64),
            _ => return None,
        }
        let expression = Expression { steps: Steps([Step::Argument(0)][..].into()), ..expression };
        let start = (bits.start as i64).wrapping_sub(offset.wrapping_mul(8));
        let home = self.binding(Binding { values: [base].into(), expression, start });
        let precedes = |&store: &Inst| match [store, record.before].map(|inst| body.block_of(inst)) {
            [first, second] if first == second => store < record.before,
            [first, second] => {
                body.cfg.is_reachable(first) && body.cfg.is_reachable(second) && body.cfg.dominates(first, second)
            }
        };
        let stores = self.stores.get(&record.assignment).map_or(&[][..], |stores| stores);
        if stores.iter().any(precedes) {
            return Some(home);
        }
        for store in stores.iter().filter(|&&store| !body.instructions[store].opcode.ends_block()) {
            let (before, bits) = (Inst(store.0 + 1), bits.clone());
            self.events.push(Event { before, variable, bits, change: Change::Bind(home) });
        }
        let tenants = self.outdated.entry(alloca).or_default();
        if !tenants.contains(&variable) {
            tenants.push(variable);
        }
        None
    }

    fn find_bounds(&mut self) {
        for variable in self.variables.iter_mut().filter(|variable| variable.size == Size::Varying) {
            let scopes = std::iter::successors(Some(variable.scope), |&it| self.scopes.list[it].parent.some());
            let find = |node| scopes.clone().find_map(|scope| self.variable_ids.get(&(node, scope)).copied());
            let ty = self.module.node(variable.node).link("type").unwrap_or_default();
            variable.bounds = array_lengths(self.module, ty).into_iter().map(find).collect();
        }
    }

    /// An address without a constant offset, and that offset.
    fn base_of(&self, address: Operand) -> (Operand, i64) {
        let reduced = address.local().filter(|&inst| self.body.instructions[inst].opcode == Opcode::Address);
        match reduced.map(|inst| self.body.operands(inst)) {
            Some(&[base, offset]) if let Some(offset) = self.body.scope(self.module).integer(offset) => (base, offset),
            _ => (address, 0),
        }
    }

    /// Finds the calls that are given the address of a variable whose memory is out of date at times.
    fn find_disturbances(&mut self) {
        if self.outdated.is_empty() {
            return;
        }
        for (inst, instruction) in self.body.instructions.entries() {
            let Some(call) = instruction.opcode.call().map(|call| &self.body.calls[call]) else { continue };
            if matches!(call.callee, ir::Callee::Intrinsic(..)) {
                continue;
            }
            for &argument in self.body.arguments(inst, call) {
                let tenants = self.base_of(argument).0.local().and_then(|base| self.outdated.get(&base));
                for &variable in tenants.into_iter().flatten() {
                    let bits = 0..self.variables[variable].cuts[1];
                    self.events.push(Event { before: inst, variable, bits, change: Change::Disturb });
                }
            }
        }
    }
}
