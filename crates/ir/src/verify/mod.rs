//! What [`typing`](crate::typing) cannot see from one instruction: the shape of the graph, dominance, and the rules of masks.

mod intrinsics;
mod masks;

use base::{Idx, IdxVec, Result, Wide};
use rustc_hash::FxHashSet;

pub(crate) use self::intrinsics::check_intrinsic;
pub(crate) use self::masks::{Users, leaves_mask};
use crate::{Block, Body, Callee, Function, Inst, Module, Opcode, Operand, Tail, Type, Value};

#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// For each block, what the PHI at hand takes from it, and how many of its edges still lack an entry.
    entries: IdxVec<Block, (Option<Operand>, u32)>,
    cases: FxHashSet<Wide>,
}

/// What a body has that takes further steps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    has_masks: bool,
    has_vector_atomics: bool,
}

/// Checks every body and all metadata. With `strict_masks`, `unmask` is an error.
pub fn verify(module: &Module<'_>, strict_masks: bool, mut warn: impl FnMut(&base::Diagnostic)) -> Result<()> {
    let mut body = Body::default();
    body.reuse();
    for function in module.bodies() {
        body.read(module, function, strict_masks)?;
        body.warnings.iter().for_each(&mut warn);
    }
    body.release();
    module.bodies.check_nodes(module, true)
}

pub(crate) fn body<'s>(module: &Module<'s>, body: &mut Body<'s>, strict_masks: bool) -> Result<()> {
    let contents = structure(module, body)?;
    if contents.has_masks {
        masks::check(module, body, strict_masks)?;
    }
    if contents.has_vector_atomics {
        crate::masked::expand_atomics(module, body);
        let warnings = std::mem::take(&mut body.warnings);
        body.has_checked_masks = true;
        structure(module, body)?;
        masks::check(module, body, false)?;
        body.warnings = warnings;
    }
    Ok(())
}

/// All but the rules of masks.
pub(crate) fn structure<'s>(module: &Module<'s>, body: &mut Body<'s>) -> Result<Contents> {
    let Some(function) = module.globals[body.function].function() else { return Ok(Contents::default()) };
    let targets =
        |last: Inst| body.instructions[last].operands.of(&body.pool.operands).iter().filter_map(|it| it.block());
    body.cfg.compute(body.blocks.iter().map(|block| targets(block.last)));
    let mut scratch = std::mem::take(&mut body.scratch);
    scratch.entries.reset(body.blocks.len(), (None, 0));
    let mut verifier = Verifier { module, function, body, scratch, contents: Contents::default() };
    body.blocks.ids().try_for_each(|block| verifier.block(block))?;
    let Verifier { scratch, contents, .. } = verifier;
    body.scratch = scratch;
    Ok(contents)
}

struct Verifier<'a, 's> {
    module: &'a Module<'s>,
    function: &'a Function<'s>,
    body: &'a Body<'s>,
    scratch: Scratch,
    contents: Contents,
}

impl Verifier<'_, '_> {
    #[inline]
    fn require(&self, holds: bool, inst: Inst, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.module.error(self.body.instructions[inst].at, message)) }
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let body = self.body;
        let mut only_phis_before = true;
        for inst in body.blocks[block].insts() {
            let opcode = body.instructions[inst].opcode;
            if matches!(opcode, Opcode::Phi) {
                self.require(only_phis_before, inst, "PHIs must come first in their block")?;
                self.phi(inst, block)?;
                continue;
            }
            for &operand in body.operands(inst) {
                self.check_use(operand, inst, block)?;
            }
            match opcode {
                Opcode::LandingPad { .. } => {
                    self.require(only_phis_before, inst, "only PHIs may come before a landing pad")?;
                    self.require(self.function.personality.is_some(), inst, "a landing pad needs a `personality`")?;
                }
                Opcode::ApplyMask | Opcode::Unmask => self.contents.has_masks = true,
                Opcode::AtomicUpdate(..) => self.contents.has_vector_atomics |= body.operands(inst)[0].ty.is_vector(),
                Opcode::Call(call) if body.calls[call].tail == Tail::Must => self.must_tail(inst)?,
                _ => {}
            }
            only_phis_before = false;
        }
        self.terminator(block)
    }

    /// Checks that an operand is defined on every path to `user`, or to the end of `block` if that is a PHI.
    #[inline(always)]
    fn check_use(&self, operand: Operand, user: Inst, block: Block) -> Result<()> {
        let Value::Local(definition) = operand.value else { return Ok(()) };
        let is_just_before =
            (self.body.blocks[block].first..user.min(self.body.blocks[block].last)).contains(&definition);
        if is_just_before { Ok(()) } else { self.check_distant_use(definition, user, block) }
    }

    fn check_distant_use(&self, definition: Inst, user: Inst, block: Block) -> Result<()> {
        let body = self.body;
        let home = self.body.block_of(definition);
        let is_phi = matches!(body.instructions[user].opcode, Opcode::Phi);
        let is_available = if definition == body.blocks[home].last {
            self.result_reaches(home, block, is_phi.then(|| body.block_of(user)))
        } else if home == block {
            is_phi || definition < user || !body.cfg.is_reachable(block)
        } else {
            body.cfg.dominates(home, block)
        };
        if is_available {
            return Ok(());
        }
        let error =
            self.module.error(body.instructions[user].at, "this uses a value that is not defined on every path");
        Err(error.note_at(self.module.locate(body.instructions[definition].at), "the value is defined here"))
    }

    /// The result of an `invoke` exists only along its normal edge; that of a `callbr` along all.
    fn result_reaches(&self, home: Block, block: Block, phi_block: Option<Block>) -> bool {
        let cfg = &self.body.cfg;
        let normal = self.body.cfg.successors(home)[0];
        let is_invoke = matches!(self.body.instructions[self.body.blocks[home].last].opcode, Opcode::Invoke(_));
        if !cfg.is_reachable(block) {
            true
        } else if home == block {
            phi_block.is_some_and(|target| target == normal || !is_invoke)
        } else if is_invoke {
            let is_only_way_in = |&from: &Block| from == home || cfg.dominates(normal, from);
            cfg.dominates(normal, block) && cfg.predecessors(normal).iter().all(is_only_way_in)
        } else {
            cfg.dominates(home, block)
        }
    }

    fn phi(&mut self, phi: Inst, block: Block) -> Result<()> {
        const MISMATCH: &str = "a PHI needs one entry for each edge into its block, and no others";
        let body = self.body;
        let predecessors = self.body.cfg.predecessors(block);
        self.require(body.operands(phi).len() == 2 * predecessors.len(), phi, MISMATCH)?;
        for &from in predecessors {
            self.scratch.entries[from] = (None, self.scratch.entries[from].1 + 1);
        }
        for (value, from) in body.incoming(phi) {
            let (earlier, missing) = self.scratch.entries[from];
            self.require(missing > 0, phi, MISMATCH)?;
            // Equal constants may be stored twice.
            let agrees = earlier.is_none_or(|it| it == value || matches!(it.value, Value::Constant(_)));
            self.require(agrees, phi, "a PHI cannot take two values from one block")?;
            self.scratch.entries[from] = (Some(value), missing - 1);
            self.check_use(value, phi, from)?;
        }
        Ok(())
    }

    fn must_tail(&self, call: Inst) -> Result<()> {
        let mut rest = (call.0 + 1..).map(|inst| self.body.instructions[Inst(inst)].opcode);
        let returns = rest.find(|opcode| !matches!(opcode, Opcode::Cast(_))) == Some(Opcode::Return);
        self.require(returns, call, "a `musttail` call must be followed by `ret`")
    }

    fn is_landing_pad(&self, block: Block) -> bool {
        let mut opcodes = self.body.blocks[block].insts().map(|inst| self.body.instructions[inst].opcode);
        self.function.personality.is_some()
            && matches!(opcodes.find(|&opcode| opcode != Opcode::Phi), Some(Opcode::LandingPad { .. }))
    }

    fn terminator(&mut self, block: Block) -> Result<()> {
        let body = self.body;
        let last = self.body.blocks[block].last;
        let opcode = body.instructions[last].opcode;
        let operands = body.operands(last);
        for (edge, &target) in body.cfg.successors(block).iter().enumerate() {
            self.require(target.index() != 0, last, "nothing may branch to the entry block")?;
            let unwinds = matches!(opcode, Opcode::Invoke(_)) && edge == 1;
            let message = "an `invoke` must unwind to a landing pad, and nothing else may lead to one";
            self.require(self.is_landing_pad(target) == unwinds, last, message)?;
        }
        let scope = body.scope(self.module);
        match opcode {
            Opcode::Return if operands.first().map_or(Type::VOID, |value| value.ty) != self.function.result => {
                self.require(false, last, &format!("this function must return {}", scope.spell(self.function.result)))
            }
            Opcode::Switch => {
                self.scratch.cases.clear();
                let mut cases = operands[2..].iter().filter_map(|&case| scope.bits(case));
                let are_distinct = cases.all(|case| self.scratch.cases.insert(case));
                self.require(are_distinct, last, "this switch has two cases for one value")
            }
            Opcode::CallBr(call) => {
                self.require(matches!(body.calls[call].callee, Callee::Asm(_)), last, "`callbr` takes only assembly")
            }
            _ => Ok(()),
        }
    }
}
