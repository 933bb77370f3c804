//! From a verified IR function to its DAG.
//!
//! Blocks are built in reverse postorder, so every operand has its node before it is used, and unreachable blocks are
//! left out. An aggregate never becomes a node: it is a run of its primitive values, called leaves. Any type may be
//! used, and masks end here, as operands of the few nodes that need one.

mod addresses;
mod aggregates;
mod atomics;
mod blocks;
mod branches;
mod calls;
mod compress;
mod compute;
mod constants;
mod dispatch;
mod elementary;
mod environment;
mod exceptions;
mod fixed_point;
mod floats;
mod inline_asm;
mod intrinsics;
mod library;
mod limited;
mod masks;
mod memory;
mod owners;
mod profiling;
mod protector;
mod scalable;
mod spaces;
mod stack;
mod static_frame;
mod strict;
mod survey;
mod switch;
mod unoptimized;
mod varargs;
mod vectors;
mod words;

use base::{Diagnostic, IdxVec, Result, Slice};
use ir::{Body, GlobalId, Inst, Module, Opcode, Operand, Scope, Traits, Type};
use mc::Symbol;
use ops::{Kind, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::{FeatureSet, Target};

pub(crate) use self::calls::convention_keyword;
use self::survey::Survey;
use crate::dag::Values;
use crate::dag::memcpy::Mover;
use crate::dag::{Dag, Value};
use crate::function::{Address, Block, Failure, FrameObject, Origin, Unnamed};
use crate::patterns::Rules;

/// What all functions of a module share.
#[derive(Clone, Copy)]
pub struct Unit<'a, 's> {
    pub module: &'a Module<'s>,
    pub target: &'a Target,
    pub symbols: &'a IdxVec<GlobalId, Symbol>,
    pub addresses: &'a IdxVec<GlobalId, Address>,
    pub unnamed: Unnamed,
}

/// The builder's arenas. Reuse it from function to function.
#[derive(Default)]
pub struct Scratch {
    /// Whether a profiler is called before each return.
    profiles_exits: bool,
    /// A primitive value's node, or where an aggregate's start in `leaves`.
    values: IdxVec<Inst, Value>,
    leaves: Vec<Value>,
    large: aggregates::Large,
    blocks: IdxVec<ir::Block, Block>,
    survey: Survey,
    /// The addresses that an unoptimized function keeps in its frame.
    homes: FxHashMap<Inst, FrameObject>,
    /// Where memory counts words, the addresses whose words are known.
    places: FxHashMap<Inst, crate::dag::words::Place>,
    /// The values that must not point into a static frame.
    leaked: base::BitSet,
    /// Empty if nothing is known.
    owners: IdxVec<Inst, Option<ops::Owner>>,
}

struct Builder<'a, 's> {
    unit: Unit<'a, 's>,
    target: &'a Target,
    rules: &'a Rules<'a>,
    features: FeatureSet,
    function: &'a ir::Function<'s>,
    body: &'a Body<'s>,
    scope: Scope<'a>,
    pointer_bits: u32,
    dag: &'a mut Dag,
    scratch: &'a mut Scratch,
    mover: Mover,
    /// The IR block that is being built. It may take several blocks of the DAG.
    current: ir::Block,
    /// The fields of a fresh `va_list`.
    va_list: Values,
    /// The one block that ends in `BrInd`, once there is one.
    dispatch: Block,
    /// Where an interrupt handler has put the static frames, or `NONE`.
    saved_frames: Value,
}

/// Builds `body` into a DAG that is empty but for its info. The origin of each node is the index of its instruction.
pub fn run<'s>(
    unit: Unit<'_, 's>,
    rules: &Rules<'_>,
    body: &Body<'s>,
    scratch: &mut Scratch,
    dag: &mut Dag,
) -> std::result::Result<(), Failure> {
    let features = dag.info.features;
    scratch.places.clear();
    let module = unit.module;
    let target = unit.target;
    let global = &module.globals[body.function];
    let function = global.function().ok_or_else(|| module.error(global.at, "this is not a function"))?;
    dag.info.is_pic = features.has(target.features.pic);
    dag.info.unnamed = unit.unnamed;
    dag.info.abi.avoids_vectors = function.attributes.traits.has(Traits::NO_IMPLICIT_FLOAT);
    scratch.reset(body);
    dag.make_room(body.instructions.len(), body.blocks.len());
    let mut builder = Builder {
        unit,
        target,
        rules,
        features,
        function,
        body,
        scope: body.scope(module),
        pointer_bits: module.layout.pointer_bits(),
        mover: Mover::new(target, features, dag.info.abi.avoids_vectors),
        dag,
        scratch,
        current: ir::Block(0),
        va_list: Values::new(),
        dispatch: Block::NONE,
        saved_frames: Value::NONE,
    };
    builder.function().map_err(|diagnostic| Failure { origin: builder.dag.origin, diagnostic })?;
    if features.has_any(target.frame.hardening.thunked_jumps) && !dag.info.block_symbols.is_empty() {
        // A jump through a thunk is a call, which overwrites the red zone.
        dag.info.frame.red_zone = 0;
    }
    Ok(())
}

impl Scratch {
    /// The node that was made for an instruction of a primitive type, or `NONE`.
    pub fn node_of(&self, inst: Inst) -> Value {
        self.values[inst]
    }

    /// The object that holds the value of an instruction from then on, if any does.
    pub fn home_of(&self, inst: Inst) -> Option<FrameObject> {
        self.homes.get(&inst).copied()
    }

    fn reset(&mut self, body: &Body<'_>) {
        self.profiles_exits = false;
        self.values.reset(body.instructions.len(), Value::NONE);
        self.leaves.clear();
        self.homes.clear();
        self.large.clear();
        self.blocks.reset(body.blocks.len(), Block::NONE);
    }
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Diagnostic::error(format!("dagsmith does not support {what}")))
}

impl Builder<'_, '_> {
    fn function(&mut self) -> Result<()> {
        self.survey()?;
        self.find_owners();
        self.make_blocks();
        self.entry()?;
        self.keep_addresses_of_arguments();
        self.find_leaked();
        self.save_static_frames()?;
        self.profile_entry()?;
        self.body.cfg.order().iter().try_for_each(|&block| self.block(block))
    }

    fn block(&mut self, block: ir::Block) -> Result<()> {
        self.enter_block(block);
        for inst in self.body.blocks[block].insts() {
            self.dag.origin = Origin(inst.0);
            let instruction = &self.body.instructions[inst];
            if let Opcode::Call(call) = instruction.opcode {
                let call = &self.body.calls[call];
                let flow =
                    if self.scratch.profiles_exits { self.profiled_call(inst, call) } else { self.call(inst, call) };
                if flow?.is_break() {
                    break;
                }
            } else if instruction.opcode.ends_block() {
                if self.scratch.profiles_exits && instruction.opcode == Opcode::Return {
                    self.profile_exit()?;
                }
                self.terminator(inst)?;
            } else {
                self.instruction(inst)?;
            }
        }
        Ok(())
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let ir::Instruction { opcode, flags, ty, .. } = self.body.instructions[inst];
        let operands = self.body.operands(inst);
        let value = match opcode {
            Opcode::Phi => return Ok(()),
            Opcode::Address if self.dag.word_shift != 0 => {
                self.note_place(inst, operands)?;
                self.compute(opcode, flags, ty, operands)?
            }
            Opcode::Load(memory) => return self.load(inst, operands[0], memory),
            Opcode::Store(memory) => return self.store(inst, operands[0], operands[1], memory),
            Opcode::Alloca { element, align_log2 } => self.alloca(inst, element, 1 << align_log2)?,
            Opcode::CompareExchange(memory) => return self.compare_exchange(inst, memory),
            Opcode::AtomicUpdate(update, memory) => self.atomic_update(operands[0], operands[1], update, memory)?,
            Opcode::Fence(memory) => return self.fence(memory),
            Opcode::VaArg => return self.va_arg(inst, operands[0]),
            Opcode::LandingPad { .. } => return self.landing_pad(inst),
            Opcode::ApplyMask | Opcode::Unmask => return self.change_mask(inst),
            Opcode::Arithmetic(op) if let Some(mask) = self.body.mask(inst).filter(|_| !op.is_pure()) => {
                self.masked_division(op, operands, mask)?
            }
            _ if self.dag.is_strict
                && let Some(constraint) = self.constraint_of(inst) =>
            {
                self.constrained(inst, constraint, operands)?
            }
            Opcode::Arithmetic(ops::Op::FRem) if let Some(mask) = self.body.mask(inst) => {
                self.masked_remainder(operands, mask)?
            }
            _ if ty.is_compound() || matches!(opcode, Opcode::ExtractValue) => return self.aggregate_instruction(inst),
            _ => self.compute(opcode, flags, ty, operands)?,
        };
        self.scratch.values[inst] = value;
        Ok(())
    }

    /// The type of a primitive value's node.
    #[inline(always)]
    fn vt(&self, ty: Type) -> Vt {
        let bits = if ty == Type::PTR { self.pointer_bits } else { ty.bits() };
        if (ty == Type::PTR) | ty.is_scalar_int() { Vt::int(bits) } else { self.other_vt(ty) }
    }

    fn other_vt(&self, ty: Type) -> Vt {
        let element = match ty.kind() {
            ir::Kind::Int => Vt::int(ty.bits()),
            ir::Kind::Pointer => Vt::int(self.scope.layout.element_bits(ty)),
            ir::Kind::Float => Vt::float(ty.bits()),
            ir::Kind::BFloat => Vt::scalar(Kind::BFloat, ty.bits()),
            _ => return Vt::NONE,
        };
        if ty.is_scalable() { element.scalable(ty.min_lanes()) } else { element.with_lanes(ty.lanes()) }
    }

    /// The types of a value's leaves, each with its offset in memory.
    #[inline]
    fn leaf_types(&self, ty: Type) -> SmallVec<[(Type, u64); 4]> {
        let mut types = SmallVec::new();
        self.scope.each_leaf(ty, 0, &mut |leaf, offset| types.push((leaf, offset)));
        types
    }

    /// The node of a primitive operand.
    #[inline(always)]
    fn value(&mut self, operand: Operand) -> Result<Value> {
        match operand.local() {
            Some(inst) => Ok(self.scratch.values[inst]),
            None => self.floating_value(operand),
        }
    }

    fn floating_value(&mut self, operand: Operand) -> Result<Value> {
        match operand.value {
            ir::Value::Int(number) => Ok(self.dag.constant(self.vt(operand.ty), number.into())),
            _ => self.constant(operand),
        }
    }

    fn values<const N: usize>(&mut self, operands: &[Operand]) -> Result<[Value; N]> {
        let mut values = [Value::NONE; N];
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = self.value(operand)?;
        }
        Ok(values)
    }

    /// The leaves of any operand.
    #[inline]
    fn leaves(&mut self, operand: Operand) -> Result<Values> {
        let mut leaves = Values::new();
        self.append_leaves(operand, &mut leaves)?;
        Ok(leaves)
    }

    fn append_leaves(&mut self, operand: Operand, leaves: &mut Values) -> Result<()> {
        match operand.local() {
            _ if !operand.ty.is_compound() => leaves.push(self.value(operand)?),
            Some(inst) => {
                let run = Slice { start: self.restored(inst) as u32, len: self.scope.leaves(operand.ty) };
                leaves.extend_from_slice(run.of(&self.scratch.leaves));
            }
            None => self.constant_aggregate(operand, leaves)?,
        }
        Ok(())
    }

    /// Gives an instruction of any type its leaves.
    #[inline]
    fn define(&mut self, inst: Inst, leaves: &[Value]) {
        self.scratch.values[inst] = if self.body.instructions[inst].ty.is_compound() {
            Value(Slice::append(&mut self.scratch.leaves, leaves.iter().copied()).start)
        } else {
            leaves.first().copied().unwrap_or_default()
        };
    }

    fn is_small(&self) -> bool {
        self.features.has(self.target.features.opt_size)
    }
}
