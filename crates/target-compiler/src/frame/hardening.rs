//! The records of `prelude/hardening.td`.

use std::ops::Range;

use base::Result;
use tablegen::Record;
use target::frame::Purpose;
use target::hardening::{HashHolder, MODULE_FLAGS, Measure, PropertyBits, RETURN_THUNK};
use target::{Opcode, RegClass};

use super::sequences;
use crate::{Compiler, bounded};

/// The classes that have neither parameters nor fields.
const PLAIN: [(&str, Measure); 10] = [
    ("IndirectBranchTarget", Measure::BranchTarget),
    ("IndirectJumpTarget", Measure::JumpTarget),
    ("SignReturnAddress", Measure::SignReturn),
    ("AuthenticateReturnAddress", Measure::AuthenticateReturn),
    ("FenceAfterLoads", Measure::FenceAfterLoad),
    ("FenceBeforeAccesses", Measure::FenceBeforeAccess),
    ("UnallocatedRegisterClearing", Measure::ClearUnallocated),
    ("HotPatchEntry", Measure::HotPatchEntry),
    ("ProfilerEntryCall", Measure::ProfilerCall),
    ("ProfilerEntrySpace", Measure::ProfilerSpace),
];

pub(super) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let records = compiler.records;
    for (class, measure) in PLAIN {
        records.derived_from(class).try_for_each(|record| add(compiler, record, measure, Vec::new()))?;
    }
    records.derived_from("SharedThunk").try_for_each(|record| thunk(compiler, record))?;
    for record in records.derived_from("PatchSpace") {
        add(compiler, record, Measure::PatchSpace(bounded(record.field("Length")?, 1, u8::MAX)?), Vec::new())?;
    }
    forms(compiler, "UntrackedForm", Measure::Untracked, &[])?;
    forms(compiler, "HardenedForm", Measure::Hardened, &[])?;
    forms(compiler, "TypeCheckedForm", Measure::TypeChecked, &["hash", "negated_hash", "distance"])?;
    clearing(compiler)?;
    hash_holder(compiler)?;
    features(compiler)?;
    compiler.target.frame.hardening.profiler_takes_return_address =
        records.derived_from("ProfilerTakesReturnAddress").next().is_some();
    Ok(())
}

fn add<'r>(
    compiler: &mut Compiler<'r>,
    record: Record<'r>,
    measure: Measure,
    parameters: Vec<(String, Range<usize>)>,
) -> Result<()> {
    let class = match measure {
        Measure::ClearRegister => compiler.classes.get(record.field("RegClass")?)?,
        _ => RegClass::NONE,
    };
    if matches!(measure, Measure::Hardened(_) | Measure::FenceAfterLoad | Measure::FenceBeforeAccess) {
        let (requires, rewrites) = (compiler.requirement(record)?, &mut compiler.target.frame.hardening.rewrites);
        if !rewrites.contains(&requires) {
            rewrites.push(requires);
        }
    }
    sequences::add(compiler, record, Purpose::Hardening(measure), [class, RegClass::NONE], parameters)
}

fn thunk<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<()> {
    let (name, names) = (record.field("Name")?.str()?, &mut compiler.target.frame.hardening.thunks);
    let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    });
    let index = u8::try_from(index).map_err(|_| record.error("a description can have at most 256 thunks"))?;
    add(compiler, record, Measure::Thunk(index), Vec::new())
}

/// Parameters of one flat operand each, from the position `first` on.
fn numbered(names: &[&str], first: usize) -> Vec<(String, Range<usize>)> {
    names.iter().zip(first..).map(|(&name, index)| (name.to_owned(), index..index + 1)).collect()
}

/// The sequences that replace an instruction. They have its operands as parameters, and then `more`.
fn forms(compiler: &mut Compiler<'_>, class: &str, measure: fn(Opcode) -> Measure, more: &[&str]) -> Result<()> {
    for record in compiler.records.derived_from(class) {
        let opcode = compiler.opcodes.get(record.field("Replaced")?)?;
        let mut parameters = sequences::operand_names(compiler, opcode);
        parameters.extend(numbered(more, compiler.target.instructions.slots(opcode).len()));
        add(compiler, record, measure(opcode), parameters)?;
    }
    Ok(())
}

fn clearing(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("RegisterClearing") {
        add(compiler, record, Measure::ClearRegister, numbered(&["reg"], 0))?;
    }
    for record in compiler.records.derived_from("RegisterStackClearing") {
        let users = compiler.opcodes.list(record.field("Users")?)?;
        compiler.target.frame.hardening.register_stack_users.extend(users);
        add(compiler, record, Measure::ClearRegisterStack(bounded(record.field("Results")?, 0, u8::MAX)?), Vec::new())?;
    }
    Ok(())
}

fn hash_holder(compiler: &mut Compiler<'_>) -> Result<()> {
    let Some(record) = compiler.only("TypeHashHolder")? else { return Ok(()) };
    let avoided = record.field("AvoidedHashes")?.list()?.iter().map(|hash| bounded(hash, 0, u32::MAX));
    compiler.target.frame.hardening.hash_holder = Some(HashHolder {
        size: bounded(record.field("Size")?, 4, 255)?,
        symbol_prefix: record.field("SymbolPrefix")?.str()?.to_owned(),
        avoided: avoided.collect::<Result<_>>()?,
    });
    add(compiler, record, Measure::TypeHashHolder, numbered(&["hash"], 0))
}

fn features(compiler: &mut Compiler<'_>) -> Result<()> {
    let (records, mut hardening) = (compiler.records, std::mem::take(&mut compiler.target.frame.hardening));
    let feature = |record: Record<'_>| compiler.features.get(record.field("Feature")?);
    for record in records.derived_from("ProtectionFeature") {
        let request = record.field("Request")?;
        if !MODULE_FLAGS.contains(&request.str()?) && request.str()? != RETURN_THUNK {
            return Err(request.mismatch(&format!("`{}` or `{RETURN_THUNK}`", MODULE_FLAGS.join("`, `"))));
        }
        hardening.requests.push((request.str()?.to_owned(), feature(record)?));
    }
    for record in records.derived_from("GnuPropertyBits") {
        let word = |name| bounded(record.field(name)?, 0, u32::MAX);
        hardening.properties.push(PropertyBits { kind: word("Type")?, mask: word("Mask")?, feature: feature(record)? });
    }
    hardening.properties.sort_by_key(|bits| bits.kind);
    for record in records.derived_from("JumpsThroughThunk") {
        hardening.thunked_jumps = hardening.thunked_jumps.with(feature(record)?);
    }
    for record in records.derived_from("IndirectBranchTarget") {
        let features = compiler.feature_set(record.field("InEveryFunctionWith")?)?;
        hardening.indirect_calls = hardening.indirect_calls.union(features);
    }
    compiler.target.frame.hardening = hardening;
    Ok(())
}
