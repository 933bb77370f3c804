//! Tells the linker for bare machines what each function takes of the stack, and what it calls.

use std::hash::BuildHasher;

use base::{BitSet, Idx, Result};
use ir::{Body, Inst, Type};
use mc::{Directive, Format, Section, StackFact, Stream, Symbol};
use ops::Op;
use rustc_hash::FxBuildHasher;

use super::Context;
use super::function::Compiled;
use crate::dag::{Dag, Value};
use crate::function::{Referent, SignatureId};
use crate::mir;

/// A routine of the runtime has no symbol in the module.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Symbol(Symbol),
    Routine(String),
}

/// The same in every module. Programs often call a function through a pointer with another type of result.
fn signature(parameters: impl Iterator<Item = Type>) -> u32 {
    let primitives: Vec<_> = parameters.map(|ty| ty.is_primitive().then_some(ty)).collect();
    FxBuildHasher.hash_one(primitives) as u32
}

fn signature_of_call(body: &Body<'_>, inst: Inst) -> Option<u32> {
    let call = &body.calls[body.instructions.get(inst)?.opcode.call()?];
    let arguments = body.arguments(inst, call).iter().take(call.fixed.map_or(usize::MAX, |count| count as usize));
    Some(signature(arguments.map(|operand| operand.ty)))
}

impl Context<'_, '_> {
    /// Assembly is for people to read, and goes without.
    pub(super) fn tells_stack_use(&self) -> bool {
        !self.target.object.is_hosted && self.options.format == Format::Object
    }

    /// The facts of a function that has just been compiled.
    pub(super) fn stack_facts(
        &self,
        compiled: &Compiled,
        body: &Body<'_>,
        (dag, machine): (&Dag, &mir::Function),
    ) -> Vec<StackFact<Name>> {
        let (Some(usage), Some(function)) = (compiled.stack, self.module.globals[compiled.id].function()) else {
            return Vec::new();
        };
        let convention = &self.target.calling.conventions[machine.info.abi.signatures[SignatureId::OWN].convention];
        let mut facts = references(body, dag, machine);
        facts.extend([
            StackFact::Function(Name::Symbol(machine.info.symbol), usage.bytes.try_into().unwrap_or(u32::MAX)),
            StackFact::Signature(signature(function.parameters.iter().map(|parameter| parameter.ty))),
        ]);
        facts.extend(usage.is_dynamic.then_some(StackFact::Grows));
        facts.extend(convention.return_opcode.some().map(|_| StackFact::HandlesInterrupts));
        facts.sort_unstable();
        facts.dedup();
        facts
    }

    pub(super) fn list_stack_use(&self, stream: &mut Stream<'_>, functions: &mut [Compiled]) -> Result<()> {
        let facts = functions.iter_mut().flat_map(|function| std::mem::take(&mut function.stack_facts));
        for (index, fact) in facts.enumerate() {
            if index == 0 {
                stream.directive(Directive::Section(&Section::STACK_USE))?;
            }
            let fact = fact.map(|name| match name {
                Name::Symbol(symbol) => symbol,
                Name::Routine(name) => stream.named(name.as_bytes()),
            });
            fact.directives(self.target).into_iter().try_for_each(|directive| stream.directive(directive))?;
        }
        Ok(())
    }
}

/// Only what an instruction mentions is named, so that the object asks the linker for nothing more than its code does.
fn references(body: &Body<'_>, dag: &Dag, machine: &mir::Function) -> Vec<StackFact<Name>> {
    let (info, mut mentioned) = (&machine.info, BitSet::default());
    for operand in machine.insts.iter().flat_map(|inst| machine.operands_of(inst)) {
        if let mir::Operand::Address { address, .. } = operand {
            mentioned.insert(address.index());
        }
    }
    let name = |value: Value| {
        let id = (dag[value].op == Op::GlobalAddress).then(|| dag[value].address())?;
        match info.addresses[id].referent {
            _ if !mentioned.contains(id.index()) => None,
            Referent::Symbol(symbol) => Some((Name::Symbol(symbol), info.addresses[id].is_function)),
            Referent::Named(index) => Some((Name::Routine(info.names[index as usize].clone()), true)),
            _ => None,
        }
    };
    let taken = |&value: &Value| name(value).filter(|it| it.1).map(|(function, _)| StackFact::TakesAddress(function));
    let edges = dag.blocks.ids().flat_map(|block| dag.edges(block));
    let mut facts: Vec<_> = edges.flat_map(|edge| dag.arguments(edge)).filter_map(taken).collect();
    for &node in dag.blocks.ids().flat_map(|block| dag.listed(block)) {
        let (mut operands, is_tail) = (dag.operands(node), dag[node].op == Op::TailCall);
        if (is_tail || dag[node].op == Op::Call)
            && let Some(&callee) = operands.split_off_first()
        {
            let direct = name(callee).map(|(callee, _)| StackFact::Calls { callee, is_tail });
            let signature = || signature_of_call(body, Inst(dag[node].origin.0));
            facts.extend(direct.or_else(|| Some(StackFact::CallsPointer { signature: signature()?, is_tail })));
        }
        facts.extend(operands.iter().filter_map(taken));
    }
    facts
}
