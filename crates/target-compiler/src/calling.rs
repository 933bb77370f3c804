//! Calling conventions, runtime routines and the units of inline copies.

use std::cmp::Reverse;

use base::{Result, Slice};
use ops::Vt;
use tablegen::{Record, Value};
use target::calling::{
    Action, Bank, Condition, Convention, ConventionId, CopyUnit, PassedAs, PassedTypes, RuntimeCall, SaveArea, Slot,
    VaField, VarArgs,
};

use crate::{Compiler, Numbered, bounded, strings};

const LARGEST_SLOT: u32 = 1 << 16;
/// How deep actions may nest. A convention that delegates to itself ends here.
const DEEPEST: u32 = 64;

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let records = compiler.records;
    let conventions = Numbered::<ConventionId>::of_class(records, "Convention", "a `Convention`", 255)?;
    for &record in conventions.records.iter() {
        let mut convention = compiler.convention(record)?;
        if let Some(variant) = record.field("WithScalableVectors")?.if_set() {
            convention.with_scalable_vectors = conventions.get(variant)?;
        }
        compiler.target.calling.conventions.push(convention);
    }
    passed_types(compiler)?;
    for record in records.derived_from("RuntimeCall") {
        let convention = record.field("CalledWith")?.if_set().map(|value| conventions.get(value)).transpose()?;
        let (standard, name) = (record.field("Standard")?.str()?.to_owned(), record.field("Name")?.str()?.to_owned());
        let more_arguments = record.field("MoreArguments")?.list()?.iter().map(|it| it.int()).collect::<Result<_>>()?;
        compiler.target.calling.runtime_calls.push(RuntimeCall { standard, name, convention, more_arguments });
    }
    for record in records.derived_from("CopyUnit") {
        let (vt, requires) = (compiler.vt(record.field("Type")?)?, compiler.requirement(record)?);
        if vt.is_scalable()
            || vt.total_bits() < 8
            || !vt.total_bits().is_power_of_two()
            || !vt.is_int()
            || vt.bits() > 64
        {
            return Err(record.field("Type")?.mismatch("integers of at most 64 bits that fill 1, 2, 4, 8, ... bytes"));
        }
        let allows_misaligned = record.field("AllowsMisaligned")?.bool()?;
        compiler.target.calling.copy_units.push(CopyUnit { vt, allows_misaligned, requires });
    }
    compiler.target.calling.has_dynamic_tls = compiler.only("DynamicTLS")?.is_some();
    compiler.target.calling.runtime_calls.sort_by(|left, right| left.standard.cmp(&right.standard));
    compiler.target.calling.copy_units.sort_by_key(|unit| Reverse(unit.vt.bytes()));
    Ok(())
}

fn passed_types(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("PassedTypes") {
        let (condition, types) =
            (compiler.condition(record.field("Predicates")?)?, compiler.vts(record.field("Types")?)?);
        compiler.target.calling.passed_types.push(PassedTypes { condition, types });
    }
    for record in compiler.records.derived_from("PassedAs") {
        let (whole, chunk) = (compiler.vt(record.field("Whole")?)?, compiler.vt(record.field("Chunk")?)?);
        let has_wider_lanes = chunk.is_vector() && chunk.is_int() && whole.is_int() && chunk.bits() > whole.bits();
        let is_float_in_words = !whole.is_vector() && whole.is_float() && chunk.is_scalar_int();
        if !is_float_in_words && (!whole.is_vector() || !(chunk.element() == whole.element() || has_wider_lanes)) {
            return Err(record.error("a vector can be passed as its lanes, or as vectors of the same or wider lanes"));
        }
        let condition = compiler.condition(record.field("Predicates")?)?;
        compiler.target.calling.passed_as.push(PassedAs { condition, whole, chunk });
    }
    Ok(())
}

fn alignment(value: Value<'_>, least: u32) -> Result<u32> {
    let bytes = bounded(value, least, LARGEST_SLOT)?;
    if bytes == 0 || bytes.is_power_of_two() { Ok(bytes) } else { Err(value.mismatch("a power of two")) }
}

fn slot(record: Record<'_>) -> Result<Slot> {
    Ok(Slot { size: bounded(record.field("Size")?, 0, LARGEST_SLOT)?, align: alignment(record.field("Align")?, 0)? })
}

fn va_fields(list: Value<'_>) -> Result<Vec<VaField>> {
    let field = |value: Value<'_>| {
        Ok(match value.def()?.name() {
            "VaNextOnStack" => VaField::NextOnStack,
            "VaNextInteger" => VaField::Next(Bank::Integers),
            "VaNextVector" => VaField::Next(Bank::Vectors),
            "VaArea" => VaField::Area,
            "VaIntegersEnd" => VaField::End(Bank::Integers),
            "VaVectorsEnd" => VaField::End(Bank::Vectors),
            _ => return Err(value.mismatch("one of the prelude's fields")),
        })
    };
    let fields: Vec<_> = list.list()?.iter().map(field).collect::<Result<_>>()?;
    let has = |field| fields.contains(&field);
    let finds = |bank| has(VaField::Next(bank)) && (has(VaField::Area) || has(VaField::End(bank)));
    match has(VaField::NextOnStack) && finds(Bank::Integers) && finds(Bank::Vectors) {
        true => Ok(fields),
        false => Err(list.mismatch("the three `VaNext` fields, and those that their offsets count from")),
    }
}

fn property(name: Value<'_>) -> Result<Condition> {
    Ok(match name.str()? {
        "byval" => Condition::ByVal,
        "sret" => Condition::SRet,
        "inreg" => Condition::InReg,
        "nest" => Condition::Nest,
        "extend" => Condition::Extend,
        "pointer" => Condition::Pointer,
        "zero extend" => Condition::ZeroExtend,
        "member" => Condition::Member,
        "row" => Condition::Row,
        "vector" => Condition::Vector,
        "scalable" => Condition::Scalable,
        "first part" => Condition::FirstPart,
        "split" => Condition::Split,
        "variadic" => Condition::Variadic(true),
        "not variadic" => Condition::Variadic(false),
        "unnamed" => Condition::Unnamed(true),
        "named" => Condition::Unnamed(false),
        "stack unused" => Condition::StackUnused,
        _ => return Err(name.mismatch("the property of a subclass of `CCIfProperty`")),
    })
}

impl<'r> Compiler<'r> {
    fn vts(&self, list: Value<'_>) -> Result<Vec<Vt>> {
        list.list()?.iter().map(|item| self.vt(item)).collect()
    }

    /// `NONE` if the field is not set.
    fn bare_instruction(&self, field: Value<'_>) -> Result<target::Opcode> {
        let opcode = field.if_set().map(|value| self.opcodes.get(value)).transpose()?;
        if opcode.is_some_and(|opcode| !self.target.instructions.slots(opcode).is_empty()) {
            return Err(field.mismatch("an instruction without operands"));
        }
        Ok(opcode.unwrap_or_default())
    }

    fn convention(&mut self, record: Record<'r>) -> Result<Convention> {
        let exception_registers = self.regs.list(record.field("ExceptionRegisters")?)?;
        if !matches!(exception_registers.len(), 0 | 2) {
            return Err(record.field("ExceptionRegisters")?.mismatch("two registers, or none"));
        }
        let (origin, saved) = (self.origin(record), record.field("CalleeSaved")?.def()?);
        let variant = |value: Value<'_>| {
            let variant = value.def()?;
            Ok((self.predicate(variant.field("Condition")?.def()?)?, self.register_set(variant.field("SaveList")?)?))
        };
        Ok(Convention {
            origin,
            callee_saved_variants: saved.field("Variants")?.list()?.iter().map(variant).collect::<Result<_>>()?,
            return_opcode: self.bare_instruction(record.field("Return")?)?,
            entry_opcode: self.bare_instruction(record.field("Entry")?)?,
            cpu_pushes_arguments: record.field("CPUPushesArguments")?.bool()?,
            features: self.feature_set(record.field("Features")?)?,
            callee_pops: record.field("CalleePops")?.bool()?,
            changes_arguments: record.field("ChangesArguments")?.bool()?,
            vector_section: record.field("VectorSection")?.str()?.to_owned(),
            names: strings(record.field("Names")?)?,
            arguments: self.action_list(record.field("Arguments")?, 0)?,
            results: self.action_list(record.field("Results")?, 0)?,
            callee_saved: self.register_set(saved.field("SaveList")?)?,
            variadic: record.field("Variadic")?.if_set().map(|value| self.var_args(value.def()?)).transpose()?,
            returns_sret: record.field("ReturnsSRet")?.bool()?,
            trusts_extended_results: record.field("TrustsExtendedResults")?.bool()?,
            reserved_stack: bounded(record.field("ReservedStack")?, 0, LARGEST_SLOT)?,
            always_sign_extended: self.vts(record.field("AlwaysSignExtended")?)?,
            int_type: self.vt(record.field("IntType")?)?,
            order_type: record.field("OrderType")?.if_set().map_or(Ok(Vt::NONE), |it| self.vt(it))?,
            exception_registers,
            with_scalable_vectors: ConventionId::NONE,
        })
    }

    fn var_args(&self, record: Record<'_>) -> Result<VarArgs> {
        let save_area = record.is_a("VarArgsInSaveArea").then(|| -> Result<_> {
            let count_type = self.vt(record.field("CountType")?)?;
            let count = record.field("CountRegister")?.if_set().map(|reg| self.regs.get(reg)).transpose()?;
            Ok(SaveArea {
                vector_registers: self.regs.list(record.field("VectorRegisters")?)?,
                vector_type: self.vt(record.field("VectorType")?)?,
                count: count.map(|reg| (reg, count_type)),
                fields: va_fields(record.field("Fields")?)?,
                aligns_pairs: record.field("AlignsPairs")?.bool()?,
            })
        });
        Ok(VarArgs {
            slot_size: alignment(record.field("SlotSize")?, 1)?,
            max_align: alignment(record.field("MaxAlign")?, 1)?,
            registers: record.get("Registers").map(|list| self.regs.list(list)).transpose()?.unwrap_or_default(),
            save_area: save_area.transpose()?,
        })
    }

    /// The actions of a `CallingConv`.
    fn action_list(&mut self, list: Value<'_>, depth: u32) -> Result<Slice> {
        let mut source = list.def()?;
        for replacement in self.records.derived_from("CCReplaceActions") {
            if replacement.field("Replaced")?.def()?.id() == list.def()?.id() {
                source = replacement;
            }
        }
        let actions = source.field("Actions")?.list()?.iter().map(|action| self.action(action, depth));
        let actions = actions.collect::<Result<Vec<_>>>()?;
        Ok(Slice::append(&mut self.target.calling.actions, actions))
    }

    fn action(&mut self, value: Value<'_>, depth: u32) -> Result<Action> {
        let record = value.def()?;
        if depth == DEEPEST {
            return Err(value.error(format!("actions can nest only {DEEPEST} deep")));
        }
        if record.is_a("CCPredicateAction") {
            let then = self.action(record.field("SubAction")?, depth + 1)?;
            return Ok(Action::If(
                self.action_condition(record)?,
                Slice::append(&mut self.target.calling.actions, [then]),
            ));
        }
        if record.name() == "CCExtendWithZeros" {
            return Ok(Action::ExtendWithZeros);
        }
        if record.is_a("CCDelegateTo") {
            return self.action_list(record.field("CC")?, depth + 1).map(Action::Delegate);
        }
        let (vt, registers) = (|| self.vt(record.field("DestTy")?), || self.regs.list(record.field("RegList")?));
        let known = record.superclasses().rev().find_map(|class| {
            Some(match class.name() {
                "CCPromoteToType" => vt().map(Action::Promote),
                "CCBitConvertToType" => vt().map(Action::BitConvert),
                "CCPassIndirect" => vt().map(Action::PassIndirect),
                "CCPromoteToUpperBitsInType" => vt().map(Action::PromoteToUpperBits),
                "CCPassPartIndirect" => vt().and_then(|address| {
                    Ok(Action::PassPartIndirect {
                        address,
                        takes_later_parts: record.field("TakesLaterParts")?.bool()?,
                    })
                }),
                "CCRefuse" => record.field("Reason").and_then(|why| Ok(Action::Refuse(why.str()?.to_owned()))),
                "CCAssignToReg" => self.assign_to_reg(record),
                "CCAssignPartsToRegs" => registers().map(Action::AssignPartsToRegs),
                "CCAssignToRegBlock" => registers().and_then(|registers| {
                    let sizes = record.field("Sizes")?.list()?.iter().map(|size| bounded(size, 1, LARGEST_SLOT));
                    Ok(Action::AssignToRegBlock { registers, sizes: sizes.collect::<Result<_>>()? })
                }),
                "CCAssignRowToRegs" => registers().and_then(|registers| {
                    Ok(Action::AssignRowToRegs { registers, align: alignment(record.field("Align")?, 1)? })
                }),
                "CCAlignRegs" => registers().and_then(|registers| {
                    Ok(Action::AlignRegs { registers, multiple: bounded(record.field("Multiple")?, 1, 64)? })
                }),
                "CCAssignToRegStack" => record
                    .field("Depth")
                    .and_then(|it| bounded(it, 1, 64))
                    .map(|depth| Action::AssignToRegStack { depth }),
                "CCAssignPartsToStack" => slot(record).map(Action::AssignPartsToStack),
                "CCAssignToStack" => slot(record).map(Action::AssignToStack),
                "CCPassByVal" => slot(record).map(Action::PassByVal),
                _ => return None,
            })
        });
        known.unwrap_or_else(|| Err(value.mismatch("one of the prelude's actions")))
    }

    fn assign_to_reg(&self, record: Record<'_>) -> Result<Action> {
        let registers = self.regs.list(record.field("RegList")?)?;
        let shadows = record.get("ShadowRegList").map(|list| self.regs.list(list)).transpose()?.unwrap_or_default();
        if !shadows.is_empty() && shadows.len() != registers.len() {
            return Err(record.field("ShadowRegList")?.mismatch("one register for each candidate"));
        }
        Ok(Action::AssignToReg { registers, shadows })
    }

    fn action_condition(&self, record: Record<'_>) -> Result<Condition> {
        Ok(if record.is_a("CCIfType") {
            Condition::Type(self.vts(record.field("VTs")?)?)
        } else if record.is_a("CCIfWholeType") {
            Condition::WholeType(self.vts(record.field("VTs")?)?)
        } else if record.is_a("CCIfVectorBits") {
            Condition::VectorBits(bounded(record.field("Bits")?, 1, u32::MAX)?)
        } else if record.is_a("CCIfParts") {
            let most = Some(bounded(record.field("Most")?, 0, u32::MAX)?).filter(|&most| most != 0);
            Condition::Parts { least: bounded(record.field("Least")?, 0, u32::MAX)?, most: most.unwrap_or(u32::MAX) }
        } else if record.is_a("CCIfWholeBytes") {
            let bound = |name| bounded(record.field(name)?, 0, u32::MAX);
            Condition::WholeBytes { least: bound("Least")?, most: bound("Most")? }
        } else if record.is_a("CCIfAmongFirst") {
            Condition::AmongFirst(bounded(record.field("Count")?, 0, u32::MAX)?)
        } else if record.is_a("CCIfRegFree") {
            Condition::RegisterFree(self.regs.list(record.field("RegList")?)?)
        } else if record.is_a("CCIfPredicate") {
            Condition::Features(self.predicate(record.field("Condition")?.def()?)?)
        } else {
            property(record.field("Property")?)?
        })
    }
}
