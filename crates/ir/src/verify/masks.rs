//! How masks travel, and what they may not reach.
//!
//! Two facts flow from each `applymask` to its users, each as a least fixed point over the uses: which mask a value
//! carries, and whether it is derived from a masked one. A value takes the first mask that reaches it, so each is
//! visited once; that no other reaches it is checked afterwards, in the order of the source. A third fact flows from
//! each `unmask` without a fill: that a value has undefined lanes. It passes only what cannot define them again.

use base::{Diagnostic, IdxVec, Result, Slice};
use ops::{CondCode, Op};

use crate::{Body, Callee, Inst, Intrinsic, Module, Opcode, Operand, Scope, Value};

pub(super) fn check<'s>(module: &Module<'s>, body: &mut Body<'s>, strict: bool) -> Result<()> {
    let none = || IdxVec::from(vec![Inst::NONE; body.instructions.len()]);
    let scope = body.scope(module);
    let users = Users::of(body);
    let mut masks = Masks { module, body, scope, governs: none(), derives: none(), unfilled: none(), warnings: vec![] };
    masks.propagate(&users);
    if !body.has_checked_masks {
        masks.propagate_undefined_lanes(&users);
        body.instructions.ids().try_for_each(|inst| masks.check(inst, strict))?;
    }
    let Masks { governs, warnings, .. } = masks;
    (body.masks, body.warnings) = (governs, warnings);
    Ok(())
}

fn intrinsic(body: &Body<'_>, inst: Inst) -> Option<Intrinsic> {
    let Opcode::Call(call) = body.instructions[inst].opcode else { return None };
    if let Callee::Intrinsic(intrinsic, _) = body.calls[call].callee { Some(intrinsic) } else { None }
}

/// Whether the result of an instruction that runs under the mask of `applied` is unmasked.
pub(crate) fn leaves_mask(body: &Body<'_>, inst: Inst, applied: Inst) -> bool {
    let opcode = body.instructions[inst].opcode;
    let leaves_lanes = opcode == Opcode::ExtractElement || matches!(intrinsic(body, inst), Some(Intrinsic::Reduce(_)));
    opcode == Opcode::Unmask || (leaves_lanes && body.operands(applied)[1].ty.is_vector())
}

/// The instructions that use each value.
pub(crate) struct Users {
    lists: IdxVec<Inst, Slice>,
    pool: Vec<Inst>,
}

impl Users {
    pub fn of(body: &Body<'_>) -> Self {
        let uses = |user| body.operands(user).iter().filter_map(move |operand| Some((operand.local()?, user)));
        let mut pairs: Vec<(Inst, Inst)> = body.instructions.ids().flat_map(uses).collect();
        pairs.sort_unstable();
        let mut users = Self { lists: vec![Slice::default(); body.instructions.len()].into(), pool: Vec::new() };
        for run in pairs.chunk_by(|left, right| left.0 == right.0) {
            users.lists[run[0].0] = Slice::append(&mut users.pool, run.iter().map(|pair| pair.1));
        }
        users
    }

    pub fn of_value(&self, value: Inst) -> &[Inst] {
        self.lists[value].of(&self.pool)
    }

    /// Visits the users of `seeds`, and those of each user for which `reach(value, user)` says so.
    fn flood(&self, mut seeds: Vec<Inst>, mut reach: impl FnMut(Inst, Inst) -> bool) {
        while let Some(value) = seeds.pop() {
            seeds.extend(self.of_value(value).iter().filter(|&&user| reach(value, user)));
        }
    }
}

struct Masks<'a, 's> {
    module: &'a Module<'s>,
    body: &'a Body<'s>,
    scope: Scope<'a>,
    /// The `applymask` that an instruction runs under. One whose mask is all true governs nothing.
    governs: IdxVec<Inst, Inst>,
    /// Some `applymask` that a value is derived from.
    derives: IdxVec<Inst, Inst>,
    /// The `unmask` that has left some lanes of a value undefined.
    unfilled: IdxVec<Inst, Inst>,
    warnings: Vec<Diagnostic>,
}

impl Masks<'_, '_> {
    fn opcode(&self, inst: Inst) -> Opcode {
        self.body.instructions[inst].opcode
    }

    fn mask(&self, applied: Inst) -> Operand {
        self.body.operands(applied)[1]
    }

    /// The `applymask` whose mask the result of `inst` has.
    fn carried(&self, inst: Inst) -> Option<Inst> {
        self.governs[inst].some().filter(|&applied| !leaves_mask(self.body, inst, applied))
    }

    fn propagate(&mut self, users: &Users) {
        let body = self.body;
        let mut seeds: Vec<Inst> =
            body.instructions.ids().filter(|&inst| self.opcode(inst) == Opcode::ApplyMask).collect();
        seeds.iter().for_each(|&seed| self.derives[seed] = seed);
        users.flood(seeds.clone(), |value, user| {
            let is_new = self.derives[user] == Inst::NONE && self.opcode(user) != Opcode::Unmask;
            if is_new {
                self.derives[user] = self.derives[value];
            }
            is_new
        });
        seeds.retain(|&seed| self.scope.uniform_integer(self.mask(seed)) != Some(-1));
        seeds.iter().for_each(|&seed| self.governs[seed] = seed);
        users.flood(seeds, |value, user| {
            let is_open = self.governs[user] == Inst::NONE && self.opcode(user) != Opcode::ApplyMask;
            let Some(applied) = self.carried(value).filter(|_| is_open) else { return false };
            self.governs[user] = applied;
            true
        });
    }

    fn propagate_undefined_lanes(&mut self, users: &Users) {
        let body = self.body;
        let is_unfilled = |&inst: &Inst| {
            self.opcode(inst) == Opcode::Unmask
                && self.governs[inst] != Inst::NONE
                && body.operands(inst)[1].value == Value::Undef
        };
        let seeds: Vec<Inst> = body.instructions.ids().filter(is_unfilled).collect();
        seeds.iter().for_each(|&seed| self.unfilled[seed] = seed);
        users.flood(seeds, |value, user| {
            let is_new = self.unfilled[user] == Inst::NONE && self.keeps_undefined_lanes(user, self.unfilled[value]);
            if is_new {
                self.unfilled[user] = self.unfilled[value];
            }
            is_new
        });
    }

    /// Whether `inst` has the lanes undefined that `origin` left so in one of its operands.
    fn keeps_undefined_lanes(&self, inst: Inst, origin: Inst) -> bool {
        let operands = self.body.operands(inst);
        let mask_of = |unmask: Inst| self.mask(self.governs[unmask]);
        let shares = |operand: Operand| {
            let other = operand.local().and_then(|it| self.unfilled[it].some());
            other.is_some_and(|other| self.are_same(mask_of(other), mask_of(origin)))
        };
        let number = |operand| self.scope.uniform_integer(operand);
        let all_share_or_are = |neutral| operands.iter().all(|&it| shares(it) || number(it) == Some(neutral));
        match self.opcode(inst) {
            Opcode::Phi | Opcode::Cast(_) | Opcode::Compare(_) => true,
            Opcode::Arithmetic(Op::Xor | Op::Add | Op::Sub | Op::FNeg | Op::FAdd | Op::FSub) => true,
            Opcode::Arithmetic(Op::And) => all_share_or_are(-1),
            Opcode::Arithmetic(Op::Or) => all_share_or_are(0),
            Opcode::Select => {
                let [chosen, otherwise] = [operands[1], operands[2]];
                let tells_condition = number(chosen).zip(number(otherwise)).is_some_and(|(one, other)| one != other);
                shares(chosen) && shares(otherwise) || shares(operands[0]) && tells_condition
            }
            Opcode::Unmask | Opcode::ApplyMask => self.governs[inst] == Inst::NONE && shares(operands[0]),
            _ => false,
        }
    }

    /// The operand that says which lanes an `applymask` or an `llvm.masked.*` intrinsic takes.
    fn mask_operand(&self, inst: Inst) -> Option<Operand> {
        use Intrinsic::{CompressStore, ExpandLoad, Gather, MaskedLoad, MaskedStore, Scatter};
        let from_end = match (self.opcode(inst), intrinsic(self.body, inst)) {
            (Opcode::ApplyMask, _) => return Some(self.mask(inst)),
            (_, Some(MaskedLoad | Gather | ExpandLoad)) => 1,
            (_, Some(MaskedStore | Scatter | CompressStore)) => 0,
            _ => return None,
        };
        let Opcode::Call(call) = self.opcode(inst) else { return None };
        self.body.arguments(inst, &self.body.calls[call]).iter().nth_back(from_end).copied()
    }

    fn check_mask_is_defined(&self, inst: Inst) -> Result<()> {
        let Some(unmask) = self.mask_operand(inst).and_then(|mask| self.unfilled[mask.local()?].some()) else {
            return Ok(());
        };
        let rule = "a mask cannot come from an `unmask` without a fill, whose inactive lanes are undefined";
        let mend = "give this a fill, as in `unmask <4 x i1> %value, <4 x i1> zeroinitializer`";
        let error = self.reject(inst, rule, self.governs[unmask]);
        Err(error.note_at(self.module.locate(self.body.instructions[unmask].at), mend))
    }

    /// What a truth value is the negation, or a copy, of.
    fn without_negations(&self, mut truth: Operand) -> Operand {
        // Unreachable code may negate itself.
        const MOST_NEGATIONS: usize = 8;
        for _ in 0..MOST_NEGATIONS {
            let Some(inst) = truth.local() else { break };
            let is_uniform = |operand| self.scope.uniform_integer(operand).is_some();
            truth = match (self.opcode(inst), self.body.operands(inst)) {
                (Opcode::Arithmetic(Op::Xor) | Opcode::Compare(CondCode::Eq | CondCode::Ne), &[left, right])
                    if left.ty == truth.ty && (is_uniform(left) || is_uniform(right)) =>
                {
                    if is_uniform(left) {
                        right
                    } else {
                        left
                    }
                }
                _ => break,
            };
        }
        truth
    }

    /// Whether a condition is the mask or its negation.
    fn follows(&self, condition: Operand, mask: Operand) -> bool {
        let [condition, mask] = [condition, mask].map(|truth| self.without_negations(truth));
        let lane = |truth, at: u32| self.scope.integer(self.scope.element(truth, at.into())?);
        let differs = |at| lane(condition, at).zip(lane(mask, at)).is_some_and(|(one, other)| one != other);
        let comparison = |truth: Operand| match self.opcode(truth.local()?) {
            Opcode::Compare(code) => Some((code, self.body.operands(truth.local()?))),
            _ => None,
        };
        self.are_same(condition, mask)
            || condition.ty == mask.ty && mask.ty.is_vector() && (0..mask.ty.min_lanes()).all(differs)
            || comparison(condition).zip(comparison(mask)).is_some_and(|((one, operands), (other, compared))| {
                let is_float = matches!(operands[0].ty.kind(), crate::Kind::Float | crate::Kind::BFloat);
                operands == compared && [other, other.inverted(is_float)].contains(&one)
            })
    }

    /// Whether two masks are one SSA value or equal constants.
    fn are_same(&self, left: Operand, right: Operand) -> bool {
        let lane = |mask, at: u32| self.scope.integer(self.scope.element(mask, at.into())?);
        let lanes_agree = |at| lane(left, at).is_some() && lane(left, at) == lane(right, at);
        left == right || (left.ty == right.ty && left.ty.is_vector() && (0..left.ty.min_lanes()).all(lanes_agree))
    }

    fn with_origin(&self, diagnostic: Diagnostic, applied: Inst) -> Diagnostic {
        diagnostic.note_at(self.module.locate(self.body.instructions[applied].at), "a mask comes from here")
    }

    fn reject(&self, inst: Inst, rule: &str, applied: Inst) -> Diagnostic {
        self.with_origin(self.module.error(self.body.instructions[inst].at, rule), applied)
    }

    fn check(&mut self, inst: Inst, strict: bool) -> Result<()> {
        self.check_mask_is_defined(inst)?;
        let operands = self.body.operands(inst);
        let carried_by = |operand: &Operand| self.carried(operand.local()?);
        match self.opcode(inst) {
            Opcode::ApplyMask => {
                let Some(origin) = operands[1].local().and_then(|mask| self.derives[mask].some()) else {
                    return Ok(());
                };
                let error = self.reject(inst, "a mask cannot be derived from a masked value", origin);
                return Err(error.note("`unmask` gives a value that can serve as a mask"));
            }
            Opcode::Unmask if strict && !self.body.added.contains(inst.0 as usize) => {
                return Err(self
                    .module
                    .error(self.body.instructions[inst].at, "--strict-masks does not allow `unmask`"));
            }
            Opcode::Unmask if let Some(origin) = carried_by(&operands[1]) => {
                return Err(self.reject(inst, "the fill of `unmask` cannot be masked", origin));
            }
            _ => {}
        }
        let Some(applied) = self.governs[inst].some() else { return Ok(()) };
        let mask = self.mask(applied);
        if let Some(other) =
            operands.iter().filter_map(carried_by).find(|&other| !self.are_same(self.mask(other), mask))
        {
            let error = self.reject(inst, "an instruction cannot have two distinct masks", applied.min(other));
            return Err(self.with_origin(error, applied.max(other)));
        }
        if let Some(rule) = self.broken_rule(inst, mask) {
            return Err(self.reject(inst, rule, applied));
        }
        if self.opcode(inst) == Opcode::Select && self.follows(operands[0], mask) {
            let warning = Diagnostic::warning("this `select` stays masked, so it fills no inactive lane");
            let warning = self.with_origin(warning.at(self.module.locate(self.body.instructions[inst].at)), applied);
            self.warnings.push(warning.note("`unmask %value, %fill` merges a masked value with a default"));
        }
        Ok(())
    }

    /// Why `inst` cannot run under `mask`, if it cannot.
    fn broken_rule(&self, inst: Inst, mask: Operand) -> Option<&'static str> {
        let ty = self.body.instructions[inst].ty;
        let operands = self.body.operands(inst);
        let has_lanes = mask.ty.is_vector();
        match self.opcode(inst) {
            Opcode::Phi => {
                let block = self.body.block_of(inst);
                let home = mask.local()?;
                let dominates = self.opcode(home) == Opcode::Argument
                    || (self.body.block_of(home) != block && self.body.cfg.dominates(self.body.block_of(home), block));
                (!dominates).then_some("the mask of a masked PHI must be defined in a block that strictly dominates it")
            }
            Opcode::Load(memory) | Opcode::Store(memory) if memory.ordering != ops::Ordering::NotAtomic => {
                Some("an atomic instruction cannot take a masked value")
            }
            Opcode::AtomicUpdate(..) if operands[0].ty.is_vector() => None,
            Opcode::CompareExchange(_) | Opcode::AtomicUpdate(..) => {
                Some("an atomic instruction cannot take a masked value")
            }
            Opcode::Store(_) if has_lanes && !operands[0].ty.is_vector() => {
                Some("a store under a vector mask needs a vector with as many lanes")
            }
            Opcode::Store(_) if has_lanes && !self.scope.layout.element_bits(operands[0].ty).is_multiple_of(8) => {
                Some("the elements of a masked store must be whole bytes wide")
            }
            Opcode::Cast(_) | Opcode::Shuffle if has_lanes && !ty.has_lanes_of(mask.ty) => {
                Some("a cast or a shuffle of a masked vector cannot change the number of lanes")
            }
            Opcode::InsertValue if has_lanes => Some("`insertvalue` cannot take a masked vector"),
            Opcode::Call(_) | Opcode::Invoke(_) | Opcode::CallBr(_) => match intrinsic(self.body, inst) {
                Some(intrinsic) if intrinsic.is_elementwise() || matches!(intrinsic, Intrinsic::Reduce(_)) => None,
                _ => Some(
                    crate::masked::obstacle(self.module, self.body, inst)
                        .err()
                        .unwrap_or("a masked argument cannot be `byval`, nor an aggregate under a vector mask"),
                ),
            },
            Opcode::Return if !self.body.added.is_empty() => {
                Some("a masked value can leave its function only under the mask of an argument, the same at each `ret`")
            }
            Opcode::Return | Opcode::Resume => Some("a masked value cannot leave its function"),
            Opcode::Branch | Opcode::Switch | Opcode::IndirectJump => Some("a branch cannot depend on a masked value"),
            Opcode::Alloca { .. } | Opcode::VaArg => Some("this instruction cannot take a masked value"),
            _ => None,
        }
    }
}
