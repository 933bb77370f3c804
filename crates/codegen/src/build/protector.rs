//! The stack protector: which frames get a guard, which objects lie next to it, and where its secret is.

use base::{Diagnostic, Result};
use ir::{Cast, Compound, Inst, Opcode, Operand, Traits, Type};
use ops::{Access, CondCode, Flags, Op, Vt};
use rustc_hash::FxHashMap;

use super::Builder;
use super::branches::CERTAIN;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::function::FrameObject;
use crate::function::frame::Exposure;

const GUARD_VARIABLE: &str = "__stack_chk_guard";
const KIND_FLAG: &str = "stack-protector-guard";
const BASE_FLAG: &str = "stack-protector-guard-reg";
const OFFSET_FLAG: &str = "stack-protector-guard-offset";
const SYMBOL_FLAG: &str = "stack-protector-guard-symbol";

#[derive(Default)]
pub(super) struct Protector {
    /// The `alloca`s that are not safe, sorted.
    exposed: Vec<(Inst, Exposure)>,
    /// Each pointer with each of its users, sorted.
    users: Vec<(Inst, Inst)>,
    /// The pointers into one object, with the fewest bytes of it that each has ahead.
    reached: FxHashMap<Inst, u64>,
    pending: Vec<(Inst, u64)>,
}

/// What an instruction does with a pointer into an object.
enum Usage {
    Harmless,
    /// It makes another pointer, with this many bytes ahead.
    Derives(u64),
    Exposes,
}

impl Builder<'_, '_> {
    /// Stores the secret in the frame, if the function needs that.
    pub(super) fn set_guard(&mut self) -> Result<()> {
        let traits = self.function.attributes.traits;
        self.scratch.survey.protector.exposed.clear();
        if !traits.has(Traits::PROTECT | Traits::PROTECT_STRONG | Traits::PROTECT_ALWAYS) || traits.has(Traits::NAKED) {
            return Ok(());
        }
        let mut protector = std::mem::take(&mut self.scratch.survey.protector);
        self.find_exposed(&mut protector, traits.has(Traits::PROTECT_STRONG | Traits::PROTECT_ALWAYS));
        let is_needed = traits.has(Traits::PROTECT_ALWAYS) || !protector.exposed.is_empty();
        self.scratch.survey.protector = protector;
        if is_needed {
            let guard = self.dag.info.local_object(self.dag.pointer.bytes().into(), self.word().align());
            self.dag.info.guard = guard;
            self.dag.info.frame.exposures.push((guard, Exposure::Guard));
            let secret = self.secret()?;
            let slot = self.dag.frame_address(guard);
            self.dag.store(secret, slot, self.volatile_word());
        }
        Ok(())
    }

    pub(super) fn check_guard(&mut self) -> Result<()> {
        let Some(guard) = self.dag.info.guard.some() else { return Ok(()) };
        let secret = self.secret()?;
        let slot = self.dag.frame_address(guard);
        let found = self.dag.load(self.dag.pointer, slot, self.volatile_word());
        let smashed = self.dag.add_block(&[]);
        let intact = self.dag.add_block(&[]);
        let differs = self.dag.compare(CondCode::Ne, secret, found);
        self.dag.branch(differs, Jump::to(smashed, &[]).weighing(1), Jump::to(intact, &[]).weighing(CERTAIN));
        self.dag.enter(smashed);
        self.runtime("__stack_chk_fail", &[], Vt::NONE)?;
        self.dag.end(Op::Unreachable, &[], Payload::NONE, &[]);
        self.dag.enter(intact);
        Ok(())
    }

    /// Tells the frame's layout how near to the guard the object of an `alloca` belongs.
    pub(super) fn note_exposure(&mut self, alloca: Inst, object: FrameObject) {
        let exposed = &self.scratch.survey.protector.exposed;
        if let Ok(index) = exposed.binary_search_by_key(&alloca, |entry| entry.0) {
            self.dag.info.frame.exposures.push((object, exposed[index].1));
        }
    }

    fn find_exposed(&self, protector: &mut Protector, is_strong: bool) {
        protector.users.clear();
        for (inst, instruction) in self.body.instructions.entries() {
            let Opcode::Alloca { element, .. } = instruction.opcode else { continue };
            let exposure = match self.static_count(inst) {
                Some(1) => self.array_in(element, is_strong),
                Some(count) => self.array_of(count.saturating_mul(self.scope.size(element)), is_strong),
                None => Exposure::LargeArray,
            };
            if exposure != Exposure::Safe {
                protector.exposed.push((inst, exposure));
            } else if is_strong && self.is_address_taken(protector, inst, self.scope.size(element)) {
                protector.exposed.push((inst, Exposure::AddressTaken));
            }
        }
    }

    fn array_of(&self, bytes: u64, is_strong: bool) -> Exposure {
        match bytes >= self.dag.info.frame.buffer_size {
            true => Exposure::LargeArray,
            false if is_strong => Exposure::SmallArray,
            false => Exposure::Safe,
        }
    }

    /// The worst array in a type. Under plain `ssp`, only those of characters count.
    fn array_in(&self, ty: Type, is_strong: bool) -> Exposure {
        match self.scope.compound(ty) {
            Some(&Compound::Array { element, .. }) if is_strong || element == Type::I8 => {
                self.array_of(self.scope.size(ty), is_strong)
            }
            Some(Compound::Struct { fields, .. }) => {
                fields.iter().map(|&field| self.array_in(field, is_strong)).max().unwrap_or_default()
            }
            _ => Exposure::Safe,
        }
    }

    /// Whether the address of an object escapes, or may be used for an access outside it.
    fn is_address_taken(&self, protector: &mut Protector, alloca: Inst, size: u64) -> bool {
        let Protector { users, reached, pending, .. } = protector;
        if users.is_empty() {
            for user in self.body.instructions.ids() {
                let pointers = self.body.operands(user).iter().filter(|operand| operand.ty.is_scalar_pointer());
                users.extend(pointers.filter_map(|pointer| Some((pointer.local()?, user))));
            }
            users.sort_unstable();
        }
        reached.clear();
        pending.clear();
        pending.push((alloca, size));
        while let Some((pointer, ahead)) = pending.pop() {
            let first = users.partition_point(|entry| entry.0 < pointer);
            for &(_, user) in users[first..].iter().take_while(|entry| entry.0 == pointer) {
                match self.usage(user, pointer, ahead) {
                    Usage::Harmless => {}
                    Usage::Derives(ahead) => match reached.insert(user, ahead) {
                        None => pending.push((user, ahead)),
                        // Such a pointer may advance in a loop.
                        Some(known) if known != ahead => return true,
                        Some(_) => {}
                    },
                    Usage::Exposes => return true,
                }
            }
        }
        false
    }

    fn usage(&self, user: Inst, pointer: Inst, ahead: u64) -> Usage {
        let instruction = &self.body.instructions[user];
        let operands = self.body.operands(user);
        let fits = |ty| !self.scope.is_scalable(ty) && self.scope.size(ty) <= ahead;
        let writes = |value: Operand| value.local() != Some(pointer) && fits(value.ty);
        let is_harmless = match (instruction.opcode, operands) {
            (Opcode::Load(_), _) => fits(instruction.ty),
            (Opcode::Store(_), &[value, ..])
            | (Opcode::AtomicUpdate(..), &[_, value, ..])
            | (Opcode::CompareExchange(_), &[_, _, value, ..]) => writes(value),
            (Opcode::Call(call), _) => {
                matches!(self.body.calls[call].callee, ir::Callee::Intrinsic(ir::Intrinsic::Lifetime(_), _))
            }
            (Opcode::Return, _) => true,
            (Opcode::Cast(Cast::Plain(Op::Bitcast) | Cast::AddressSpace) | Opcode::Select | Opcode::Phi, _) => {
                return Usage::Derives(ahead);
            }
            (Opcode::Address, &[_, offset]) if instruction.ty.is_scalar_pointer() => {
                let offset = self.scope.integer(offset).map(|offset| offset as u64).filter(|&offset| offset < ahead);
                return offset.map_or(Usage::Exposes, |offset| Usage::Derives(ahead - offset));
            }
            _ => false,
        };
        if is_harmless { Usage::Harmless } else { Usage::Exposes }
    }

    fn secret(&mut self) -> Result<Value> {
        let (address_space, address) = match self.thread_guard()? {
            Some(found) => found,
            None => (0, self.variable(self.unit.module.flag_text(SYMBOL_FLAG).unwrap_or(GUARD_VARIABLE))),
        };
        let address = self.in_space(address, address_space.into());
        Ok(self.dag.load(self.dag.pointer, address, Access { address_space, ..self.volatile_word() }))
    }

    fn variable(&mut self, name: &str) -> Value {
        let declared = self.unit.module.global_named(name.as_bytes()).map(|id| self.unit.addresses[id]);
        let address = declared.filter(|it| it.tls.is_none()).unwrap_or_else(|| self.dag.info.external(name));
        let address = self.dag.info.address(address);
        self.dag.global_address(address, 0)
    }

    /// The address space and the address of the secret, if each thread has its own.
    fn thread_guard(&mut self) -> Result<Option<(u16, Value)>> {
        let module = self.unit.module;
        let target = self.target;
        let usual = target.frame.guards.iter().find(|guard| target.features.meets(self.features, guard.requires));
        let base = module.flag_text(BASE_FLAG);
        let offset = module.flag(OFFSET_FLAG);
        let triple = module.header.triple.as_ref().map(|(triple, _)| &**triple);
        let is_per_thread = match module.flag_text(KIND_FLAG) {
            Some("global") => false,
            Some("tls") => true,
            Some(_) => return Err(module.flag_error(KIND_FLAG, "the guard must be `global` or `tls`")),
            None => base.is_some() || offset.is_some() || usual.is_some_and(|guard| guard.is_provided_by(triple)),
        };
        if !is_per_thread {
            return Ok(None);
        }
        let address = match module.flag_text(SYMBOL_FLAG) {
            Some(symbol) => self.variable(symbol),
            None => self.dag.index(offset.or(usual.map(|guard| guard.address)).unwrap_or(0)),
        };
        match (base, usual) {
            (Some(base), _) => self.based_on(base, address).map(Some),
            (None, Some(guard)) => Ok(Some((guard.address_space, address))),
            (None, None) => {
                let name = &target.name;
                Err(Diagnostic::error(format!(
                    "target `{name}` has no `StackGuard`, so this guard needs `{BASE_FLAG}`"
                )))
            }
        }
    }

    /// Where `address` is if it counts from the segment or the register called `base`.
    fn based_on(&mut self, base: &str, address: Value) -> Result<(u16, Value)> {
        if let Some(&(_, space)) = self.target.frame.guard_segments.iter().find(|segment| segment.0 == base) {
            return Ok((space, address));
        }
        let register = self.unallocated_register(base)?;
        let start =
            self.dag.node(Op::ReadRegister, self.dag.pointer, &[], Payload::register(register), Flags::UNCHANGING);
        Ok((0, self.dag.binary(Op::Add, start, address)))
    }
}
