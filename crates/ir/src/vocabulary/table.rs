//! Every word of LLVM 14 to 22 that says how code is to be made. docs/attributes.md is made from this.

use super::Place::{Asm, Function, Global, Metadata, ModuleFlag, String, Value};
use super::Treatment::{Harmless, Implemented, Mark, Refused, Trait};
use super::{Entry, Place, Treatment};
use crate::{Marks, Traits};

const fn row(place: Place, treatment: Treatment, names: &'static str, note: &'static str) -> Entry {
    Entry { place, names, treatment, values: &[], note }
}

impl Entry {
    const fn with(self, values: &'static [&'static str]) -> Self {
        Self { values, ..self }
    }
}

const NUMBER: &[&str] = &["N"];
const BOOLEAN: &[&str] = &["true", "false", ""];
const OFF: &[&str] = &["false", "none", "0"];

#[rustfmt::skip]
pub static TABLE: &[Entry] = &[
    row(Function, Trait(Traits::NO_RETURN), "noreturn", "Nothing follows a call of it."),
    row(Function, Trait(Traits::NO_UNWIND), "nounwind", "It needs no unwind table."),
    row(Function, Trait(Traits::UNWIND_TABLE), "uwtable", "It has an unwind table that is right at every instruction."),
    row(Function, Trait(Traits::COLD), "cold", "A block that calls it is moved out of the way."),
    row(Function, Trait(Traits::RETURNS_TWICE), "returns_twice", "Its caller shares no stack slots and makes no tail calls."),
    row(Function, Trait(Traits::SMALL), "optsize, minsize", "Smaller code is preferred to quicker code."),
    row(Function, Trait(Traits::NAKED), "naked", "It gets no prologue and no epilogue."),
    row(Function, Trait(Traits::NO_RED_ZONE), "noredzone", "It keeps nothing below the stack pointer."),
    row(Function, Trait(Traits::PROTECT), "ssp", "It gets a stack protector if it has a large character array."),
    row(Function, Trait(Traits::PROTECT_STRONG), "sspstrong", "It gets a stack protector if it has an array or takes the address of a local."),
    row(Function, Trait(Traits::PROTECT_ALWAYS), "sspreq", "It gets a stack protector."),
    row(Function, Trait(Traits::NO_BUILTIN), "nobuiltin", "A call of the C library stays a call."),
    row(Function, Trait(Traits::NON_LAZY_BIND), "nonlazybind", "It is called through the global offset table, without a stub."),
    row(Function, Trait(Traits::NO_IMPLICIT_FLOAT), "noimplicitfloat", "Only its own floating-point and vector values use those registers."),
    row(Function, Trait(Traits::STRICT_FP), "strictfp", "It raises only the floating-point exceptions of its constrained operations."),
    row(Function, Trait(Traits::NO_CF_CHECK), "nocf_check", "It is left out of the tracking of indirect branches."),
    row(Function, Trait(Traits::RETURN_THUNK), "fn_ret_thunk_extern", "It returns through the target's external thunk."),
    row(Function, Trait(Traits::NO_MERGE), "nomerge", "The call is never merged with another."),
    row(Function, Trait(Traits::NO_INLINE), "noinline", "`--optimize` does not inline it."),
    row(Function, Trait(Traits::ALWAYS_INLINE), "alwaysinline", "`--optimize` inlines it, whatever its size."),
    row(Function, Trait(Traits::INLINE_HINT), "inlinehint", "`--optimize` inlines it more readily."),
    row(Function, Trait(Traits::NO_OPTIMIZE), "optnone", "`--optimize` inlines its calls of `alwaysinline` functions, and does nothing else to it. Its frame keeps every variable."),
    row(Function, Trait(Traits::NO_MEMORY), "readnone", "It touches no memory, so `--optimize` may share the result of equal calls."),
    row(Function, Trait(Traits::READS_ONLY), "readonly", "It writes no memory, so `--optimize` may reuse a loaded value across it."),
    row(Function, Trait(Traits::WILL_RETURN), "willreturn", "`--optimize` may drop a call of it that has no effect."),
    row(Function, Trait(Traits::NO_DUPLICATE), "noduplicate, convergent", "`--optimize` makes no copy of the call."),
    row(Function, Trait(Traits::NULL_IS_VALID), "null_pointer_is_valid", "`--optimize` does not assume that an object's address differs from zero."),
    row(Function, Implemented, "memory", "It may say the same as `readnone` or `readonly`."),
    row(Function, Implemented, "alignstack", "Its prologue aligns the stack to so many bytes."),
    row(Function, Harmless, "allockind, allocsize, argmemonly, builtin, inaccessiblemem_or_argmemonly, \
        inaccessiblememonly, mustprogress, nocallback, nocreateundeforpoison, nodivergencesource, nofree, norecurse, \
        nosync, speculatable, vscale_range, writeonly",
        "These are facts that an optimizer may use."),
    row(Function, Harmless, "coro_elide_safe, coro_only_destroy_when_complete, hot, jumptable, nooutline, optdebug, \
        optforfuzzing, presplitcoroutine",
        "These steer an optimizer."),
    row(Function, Harmless, "disable_sanitizer_instrumentation, noprofile, nosanitize_bounds, nosanitize_coverage, \
        sanitize_address, sanitize_alloc_token, sanitize_hwaddress, sanitize_memory, sanitize_numerical_stability, \
        sanitize_realtime, sanitize_realtime_blocking, sanitize_thread, sanitize_type, skipprofile",
        "The optimizer adds this instrumentation, so it is in the IR already."),
    row(Function, Harmless, "denormal_fpenv", "It says what the processor is set to do with denormal numbers, and sets nothing."),
    row(Function, Refused, "safestack, shadowcallstack", "a second stack"),
    row(Function, Refused, "speculative_load_hardening", "speculative load hardening"),
    row(Function, Refused, "sanitize_memtag", "memory tagging"),
    row(Function, Refused, "hybrid_patchable, preallocated", "the calls of Windows"),

    row(Value, Mark(Marks::ZERO_EXTEND), "zeroext", "It is extended with zeros as far as the convention says."),
    row(Value, Mark(Marks::SIGN_EXTEND), "signext", "It is extended by its sign as far as the convention says."),
    row(Value, Mark(Marks::IN_REG), "inreg", "The convention may pass it in other registers."),
    row(Value, Mark(Marks::NEST), "nest", "It is the static chain."),
    row(Value, Implemented, "byval", "What it points to is copied."),
    row(Value, Implemented, "sret", "It points to the result."),
    row(Value, Implemented, "align, alignstack", "The copy that `byval` makes, or an array on the stack, has this alignment."),
    row(Value, Implemented, "elementtype", "It is the type of a memory operand of inline assembly."),
    row(Value, Implemented, "noalias", "Accesses through this parameter may pass others, to be paired."),
    row(Value, Harmless, "allocalign, allocptr, byref, captures, dead_on_return, dead_on_unwind, dereferenceable, \
        dereferenceable_or_null, immarg, initializes, nocapture, noext, nofpclass, nofree, nonnull, noundef, range, \
        readnone, readonly, returned, writable, writeonly",
        "These are facts that an optimizer may use."),
    row(Value, Refused, "inalloca, preallocated", "the calls of Windows"),
    row(Value, Refused, "swiftself, swiftasync, swifterror", "the conventions of Swift"),

    row(String, Implemented, "target-cpu, target-features", "They choose the instructions, unless the module is for another architecture."),
    row(String, Implemented, "use-soft-float", "It uses no floating-point registers.").with(BOOLEAN),
    row(String, Implemented, "min-legal-vector-width, prefer-vector-width, tune-cpu", "They decide how wide a vector is passed in one register."),
    row(String, Implemented, "interrupt, signal", "It gets the target's convention for handlers of this kind."),
    row(String, Implemented, "no_caller_saved_registers, no_callee_saved_registers", "It preserves every register, or none."),
    row(String, Implemented, "disable-tail-calls", "It makes no tail call but a `musttail`.").with(BOOLEAN),
    row(String, Implemented, "no-builtins, no-builtin-*", "Its calls of the C library, or of this function, stay calls."),
    row(String, Implemented, "no-jump-tables", "Its switches become comparisons.").with(BOOLEAN),
    row(String, Implemented, "dontcall-error, dontcall-warn", "A call of it that is still there gets this error or warning."),
    row(String, Implemented, "frame-pointer", "It says when the frame pointer is kept.")
        .with(&["none", "all", "non-leaf", "non-leaf-no-reserve", "reserved"]),
    row(String, Implemented, "stackrealign, no-realign-stack", "Its prologue always aligns the stack, or never does."),
    row(String, Implemented, "probe-stack", "Each page of a large frame is touched in turn."),
    row(String, Harmless, "no-stack-arg-probe", "It turns off the probes that an ABI requires, and none of these does."),
    row(String, Implemented, "stack-probe-size", "It is the distance between probes.").with(NUMBER),
    row(String, Implemented, "stack-protector-buffer-size", "It is the least size of an array that counts as large.").with(NUMBER),
    row(String, Implemented, "warn-stack-size", "A larger frame gets a warning.").with(NUMBER),
    row(String, Implemented, "zero-call-used-regs", "These registers are cleared before it returns.")
        .with(&["skip", "used-gpr-arg", "used-gpr", "used-arg", "used", "all-gpr-arg", "all-gpr", "all-arg", "all"]),
    row(String, Implemented, "instrument-function-entry, instrument-function-entry-inlined, instrument-function-exit, \
        instrument-function-exit-inlined", "It calls this routine when it is entered or left."),
    row(String, Implemented, "fentry-call, mnop-mcount, mrecord-mcount", "It calls the profiler before its prologue, and says how."),
    row(String, Implemented, "patchable-function-entry, patchable-function-prefix", "So many no-ops follow or precede its symbol.").with(NUMBER),
    row(String, Implemented, "patchable-function-entry-section", "This section lists the address of its no-ops."),
    row(String, Implemented, "patchable-function", "Its first instruction can be replaced by a short jump.").with(&["prologue-short-redirect"]),
    row(String, Implemented, "trap-func-name", "A trap calls this function."),
    row(String, Harmless, "denormal-fp-math, denormal-fp-math-f32", "They say what the processor is set to do with denormal numbers."),
    row(String, Implemented, "bss-section, data-section, relro-section, rodata-section, implicit-section-name",
        "It goes into this section if it is of that kind, as `#pragma clang section` asks."),
    row(String, Harmless, "approx-func-fp-math, correctly-rounded-divide-sqrt-fp-math, less-precise-fpmad, no-infs-fp-math, \
        no-nans-fp-math, no-signed-zeros-fp-math, no-trapping-math, reciprocal-estimates, unsafe-fp-math",
        "These allow results that are less exact, and the exact ones are right too."),
    row(String, Harmless, "alloc-family, alloc-variant-zeroed, cfi-canonical-jump-table, fmv-features, function-inline-*, \
        inline-max-stacksize, modular-format, no-inline-line-tables, profile-sample-accurate, \
        sample-profile-suffix-elision-policy, thunk, use-sample-profile, vector-function-abi-variant",
        "These steer an optimizer."),
    row(String, Harmless, "tls-load-hoist", "It only chooses among instructions that do the same."),
    row(String, Harmless, "xray-ignore-loops, xray-log-args, xray-skip-entry, xray-skip-exit", "They mean nothing without XRay."),
    row(String, Harmless, "amdgpu-*, guard_nocf, no-prototype, nomicromips, nomips16, safeseh, short-call, \
        uniform-work-group-size, wasm-*", "They are for other kinds of machine or object, or ask for the default."),
    row(String, Refused, "function-instrument, xray-instruction-threshold", "XRay").with(&["xray-never"]),
    row(String, Refused, "split-stack", "segmented stacks"),
    row(String, Refused, "indirect-tls-seg-refs", "thread-local variables without offsets from a segment"),
    row(String, Refused, "hw-shadow-stack", "a second stack").with(OFF),
    row(String, Implemented, "branch-target-enforcement", "The targets of its indirect branches are marked.").with(BOOLEAN),
    row(String, Implemented, "sign-return-address", "It signs its return address, and checks it before it returns.")
        .with(&["none", "non-leaf", "all"]),
    row(String, Implemented, "guarded-control-stack", "It returns only to its caller, as a second stack demands.").with(BOOLEAN),
    row(String, Refused, "sign-return-address-key", "this key").with(&["a_key"]),
    row(String, Refused, "aarch64-jump-table-hardening, branch-protection-pauth-lr, ptrauth-*, \
        cmse_nonsecure_call, cmse_nonsecure_entry", "this protection of branches").with(OFF),
    row(String, Refused, "aarch64_*, backchain, long-call, micromips, mips16, packed-stack, save-fp, save-reg-params",
        "this variant of the calling convention"),
    row(String, Refused, "loader-replaceable, marked_for_windows_hot_patching, toc-data", "this feature of other object formats"),

    row(Global, Implemented, "align, section, comdat, code_model, thread_local, unnamed_addr, addrspace, personality",
        "They say where it lies and how it is reached."),
    row(Global, Implemented, "externally_initialized", "`--optimize` does not rely on its initializer."),
    row(Global, Harmless, "dllexport, dllimport, local_unnamed_addr", "They change nothing in an ELF object."),
    row(Global, Harmless, "no_sanitize_address, no_sanitize_hwaddress, sanitize_address_dyninit",
        "The optimizer adds this instrumentation, so it is in the IR already."),
    row(Global, Refused, "sanitize_memtag", "memory tagging"),
    row(Global, Refused, "partition", "partitions of a program"),
    row(Global, Refused, "gc", "garbage collectors"),
    row(Global, Implemented, "prefix, prologue", "The constant stands before or after the function's symbol."),

    row(Asm, Implemented, "sideeffect", "It stays, even if its results are not used."),
    row(Asm, Implemented, "alignstack", "It runs with the stack aligned for a call."),
    row(Asm, Implemented, "inteldialect", "It is in the target's second syntax."),
    row(Asm, Implemented, "unwind", "It may throw. An `invoke` of such assembly is an error."),

    row(ModuleFlag, Implemented, "PIE Level", "The code is for a program, so its thread-local variables are near."),
    row(ModuleFlag, Implemented, "Code Model, Large Data Threshold", "They say how far apart code and data may lie."),
    row(ModuleFlag, Implemented, "RtLibUseGOT", "The runtime's routines are called through the global offset table."),
    row(ModuleFlag, Implemented, "direct-access-external-data", "It says whether code for fixed addresses may reach another module's data directly."),
    row(ModuleFlag, Implemented, "target-abi, riscv-isa", "They choose the calling convention, and the flags and attributes of the object."),
    row(ModuleFlag, Implemented, "cf-protection-branch, cf-protection-return",
        "The targets of indirect branches are marked, and the object has a note that says so."),
    row(ModuleFlag, Implemented, "indirect_branch_cs_prefix", "A branch to a thunk leaves room to be patched."),
    row(ModuleFlag, Harmless, "cf-branch-label-scheme", "It means nothing without `cf-protection-branch`, which is an error on the targets that have such labels."),
    row(ModuleFlag, Implemented, "stack-protector-guard, stack-protector-guard-offset, stack-protector-guard-reg, \
        stack-protector-guard-symbol", "They say where the stack protector finds its guard."),
    row(ModuleFlag, Implemented, "override-stack-alignment", "The stack has this alignment at a call.").with(NUMBER),
    row(ModuleFlag, Implemented, "kcfi, kcfi-offset", "Indirect calls check the type of what they call."),
    row(ModuleFlag, Implemented, "SemanticInterposition", "`--optimize` looks only into definitions that are `dso_local`."),
    row(ModuleFlag, Harmless, "PIC Level", "The relocation model is an option, and `dso_local` says the rest."),
    row(ModuleFlag, Harmless, "frame-pointer, function_return_thunk_extern, uwtable, probe-stack, stack-probe-size", "They are defaults for functions that an optimizer makes."),
    row(ModuleFlag, Implemented, "Dwarf Version", "Debug information is DWARF 5 from 5 on, and otherwise DWARF 4.").with(NUMBER),
    row(ModuleFlag, Harmless, "Debug Info Version, DWARF64, CodeView, CodeViewGHash, debug-info-assignment-tracking",
        "They choose a form of debug information, and debuggers read ours as well."),
    row(ModuleFlag, Harmless, "CFI Canonical Jump Tables, CG Profile, Cross-DSO CFI, CSProfileSummary, EnableSplitLTOUnit, \
        EnableValueProfiling, LTOPostLink, MemProfProfileFilename, ProfileSummary, ThinLTO, UnifiedLTO, Virtual Function Elim, \
        alloc-token-*, cfi-normalize-integers, kcfi-hash, nosanitize_*, openmp, openmp-device, short_enum, short_wchar, \
        min_enum_size, wchar_size, long-double-type, MaxTLSAlign, julia.*, Swift *",
        "They are for the optimizer, or are a front end's notes."),
    row(ModuleFlag, Harmless, "SkipRaxSetup, SmallDataLimit", "They allow shorter code, and the longer code is right too."),
    row(ModuleFlag, Harmless, "Objective-C *, SDK Version, darwin.*, cfguard, ehcontguard, eh-asynch, import-call-optimization, \
        ms-kernel, winx64-eh-unwindv2", "They change nothing in an ELF object."),
    row(ModuleFlag, Implemented, "branch-target-enforcement, sign-return-address, sign-return-address-all, guarded-control-stack",
        "Every function has this protection, and the object says so.").with(NUMBER),
    row(ModuleFlag, Refused, "aarch64-elf-pauthabi-*, branch-protection-pauth-lr, \
        ptrauth-*, sign-return-address-with-bkey, kcfi-arity", "this protection of branches").with(OFF),
    row(ModuleFlag, Refused, "NumRegisterParameters", "this variant of the calling convention").with(OFF),

    row(Metadata, Implemented, "dbg, llvm.dbg.cu, DIAssignID", "They give the debug information."),
    row(Metadata, Implemented, "prof, unpredictable", "They guide the order of blocks and the use of branches."),
    row(Metadata, Implemented, "llvm.module.flags", "It lists the flags of the module."),
    row(Metadata, Implemented, "associated", "The linker keeps its section only with that of this global."),
    row(Metadata, Implemented, "exclude", "The linker leaves its section out of the program."),
    row(Metadata, Implemented, "absolute_symbol", "Its address is a number, and is not taken relative to the code."),
    row(Metadata, Implemented, "llvm.dependent-libraries, llvm.linker.options", "The object passes them on to the linker."),
    row(Metadata, Implemented, "llvm.commandline, llvm.ident", "The object records them."),
    row(Metadata, Implemented, "func_sanitize, kcfi_type", "The function's type stands before its code."),
    row(Metadata, Refused, "pcsections", "tables of the addresses of instructions"),
    row(Metadata, Refused, "llvm.pseudo_probe_desc", "pseudo-probes"),
];
