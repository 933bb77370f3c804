//! What clang would tell its back end and its assembler outside the IR.
//!
//! The patterns are the flags of `clang -cc1` and `clang -cc1as`. Every other flag of `-cc1` is read before the IR is
//! written, and `scripts/sweep-flags` checks that.

use std::ffi::OsStr;
use std::path::PathBuf;

use base::{Diagnostic, Result, inputs};

use super::plan::{Job, Kind};
use crate::cli::flags::{self, Action, Row, harmless, refused};
use crate::cli::product::Finishing;

#[derive(Default)]
pub(in crate::cli) struct Request {
    pub triple: String,
    pub cpu: Option<String>,
    pub features: Vec<String>,
    pub abi: Option<String>,
    pub is_pic: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub shares_section_names: bool,
    pub stores_zeros: bool,
    pub loop_alignment: Option<u32>,
    pub folders: Vec<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub symbols: Vec<String>,
    pub is_intel: bool,
    pub has_stack_note: bool,
    pub hides_warnings: bool,
    pub fails_on_warnings: bool,
    /// These four matter to an assembly file only: the front end puts them into the IR.
    pub has_debug_info: bool,
    pub dwarf_version: Option<u16>,
    compilation_directory: String,
    /// Each is `OLD=NEW`.
    prefix_maps: Vec<String>,
    pub split_debug_file: Option<String>,
    pub finishing: Finishing,
    /// What the front end writes besides its result.
    pub side_files: Vec<PathBuf>,
}

impl Request {
    /// The folder of the compilation, as debug information is to tell it.
    pub(super) fn debug_directory(&self) -> String {
        let mut maps = self.prefix_maps.iter().rev().filter_map(|map| map.split_once('='));
        let mapped =
            maps.find_map(|(old, new)| Some(format!("{new}{}", self.compilation_directory.strip_prefix(old)?)));
        mapped.unwrap_or_else(|| self.compilation_directory.clone())
    }

    pub(super) fn of(job: &Job) -> Result<Self> {
        let (mut request, kind) = (Self::default(), job.kind());
        for found in flags::scan(TABLE, job.words.get(1..job.words.len() - 1).unwrap_or_default()) {
            if kind == Kind::Assemble && found.row.is_none() {
                return Err(Diagnostic::error(format!(
                    "the assembler does not support `{}`",
                    found.words[0].display()
                )));
            }
            found.apply(&mut request).or_else(|error| if kind == Kind::FrontEnd { Ok(()) } else { Err(error) })?;
        }
        Ok(request)
    }
}

fn text(value: &OsStr) -> String {
    value.to_string_lossy().into()
}

/// Gives the closures of the table their type.
const fn takes(patterns: &'static str, text: &'static str, action: Action<Request>) -> Row<Request> {
    flags::takes(patterns, text, action)
}

#[rustfmt::skip]
pub(in crate::cli) const TABLE: &[Row<Request>] = &[
    takes("-target-feature *", "", |it, value| it.features.push(text(value))),
    takes("-triple *", "", |it, value| it.triple = text(value)),
    takes("-target-cpu *", "the instructions to use, in assembly files and file-scope assembly too", |it, value| it.cpu = Some(text(value)))
        .typed("-march=*, -mcpu=*, -Wa,-march=*"),
    takes("-target-abi *", "the calling convention, and the flags of the object's header", |it, value| it.abi = Some(text(value)))
        .typed("-mabi=*"),
    takes("-mrelocation-model pic", "position-independent code, or code for fixed addresses", |it, _| it.is_pic = true)
        .typed("-fPIC, -fpic, -fPIE, -fpie, -fno-pic, -fno-pie"),
    takes("-mrelocation-model static, -mrelocation-model dynamic-no-pic", "", |it, _| it.is_pic = false),
    takes("-ffunction-sections", "a section for each function; the default on a bare machine", |it, _| it.function_sections = true),
    takes("-fdata-sections", "a section for each variable; the default on a bare machine", |it, _| it.data_sections = true),
    takes("-fno-unique-section-names", "those sections are not named after their symbols", |it, _| it.shares_section_names = true),
    takes("-fno-zero-initialized-in-bss", "variables that start as zeros go into `.data`", |it, _| it.stores_zeros = true),
    takes("-falign-loops=*", "the alignment of the loops that are aligned at all", |it, value| it.loop_alignment = text(value).parse().ok()),
    takes("-I *, -I*, -iquote *, -isystem *", "also a folder for `.include` and `.incbin`", |it, value| it.folders.push(value.into()))
        .typed("-I*, -Wa,-I*"),
    takes("--defsym *, -defsym *", "defines a symbol in an assembly file; an error if inline assembly might use it", |it, value| it.symbols.push(text(value)))
        .typed("-Wa,--defsym,*"),
    takes("-mnoexecstack", "says that an assembly file needs no executable stack", |it, _| it.has_stack_note = true)
        .typed("-Wa,--noexecstack"),
    takes("-mllvm -*-asm-syntax=intel", "assembly is read in Intel's syntax; an error with `-S`", |it, _| it.is_intel = true)
        .typed("-masm=intel"),
    takes("-mllvm -*-asm-syntax=att", "", |it, _| it.is_intel = false),
    takes("-mrelax-relocations=no", "no relocation lets the linker rewrite an instruction", |it, _| it.finishing.has_plain_relocations = true)
        .typed("-Wa,-mrelax-relocations=no"),
    takes("--compress-debug-sections, -compress-debug-sections, --compress-debug-sections=zlib, -compress-debug-sections=zlib", "compresses debug information", |it, _| it.finishing.compresses = true)
        .typed("-gz, -gz=zlib, -Wa,--compress-debug-sections"),
    takes("--compress-debug-sections=none, -compress-debug-sections=none", "", |it, _| it.finishing.compresses = false),
    takes("-split-dwarf-file *", "most of the debug information goes into a `.dwo` file, or with `=single` into sections that are not linked", |it, value| it.split_debug_file = Some(text(value)))
        .typed("-gsplit-dwarf, -gsplit-dwarf=*"),
    takes("-debug-info-kind=*", "describes lines, types and variables, or the lines of an assembly file", |it, _| it.has_debug_info = true)
        .typed("-g, -g1, -g3, -gline-*-only, -ggdb*"),
    takes("-dwarf-version=*", "chooses DWARF 5, or for a lower number DWARF 4", |it, value| it.dwarf_version = text(value).parse().ok())
        .typed("-gdwarf*, -Wa,-gdwarf*"),
    takes("-fdebug-compilation-dir *", "", |it, value| it.compilation_directory = text(value)),
    takes("-fdebug-prefix-map=*", "", |it, value| it.prefix_maps.push(text(value))),
    takes("-split-dwarf-output *", "", |it, value| it.finishing.split_debug_output = Some(value.into())),
    takes("-stack-usage-file *", "writes the size of each frame, with any return address in it, to a `.su` file", |it, value| it.finishing.stack_usage_file = Some(value.into()))
        .typed("-fstack-usage"),
    takes("-coverage-notes-file *, -ftime-trace=*, -opt-record-file *, -serialize-diagnostic-file *, -dependency-file *, -dependency-dot *, -stats-file=*",
        "the front end and the optimizer write these files, under clang's names", |it, value| it.side_files.push(value.into()))
        .typed("--coverage, -ftime-trace*, -fsave-optimization-record*, --serialize-diagnostics, -MD, -MMD, -MJ, -save-temps*"),
    takes("-include *, -imacros *, -include-pch *, -fprofile-instrument-use-path=*, -fprofile-sample-use=*, -fsanitize-ignorelist=*", "", |_, value| inputs::note(value)),
    takes("-w", "hides dagsmith's warnings too", |it, _| it.hides_warnings = true),
    takes("-Werror, -Werror=frame-larger-than*, -Werror=attribute-warning", "dagsmith's warnings become errors too", |it, _| it.fails_on_warnings = true),
    takes("-Wno-error, -Wno-error=frame-larger-than*, -Wno-error=attribute-warning, -Wno-attribute-warning", "", |it, _| it.fails_on_warnings = false),

    // What every job has.
    harmless("-o *, -filetype obj, -main-file-name *, -object-file-name *, -dwarf-debug-producer *, -dwarf-debug-flags *", ""),
    harmless("-D *, -MT *, -record-command-line *, -fcoverage-compilation-dir *, --mrelax-relocations, -mllvm -*-add-build-attributes", ""),
    harmless("-mllvm -treat-scalable-fixed-error-as-warning, -fbasic-block-sections=none, -fembed-bitcode=off, -exception-model dwarf", ""),
    harmless("", "objects hold machine code, which links as it is").typed("-flto*, -ffat-lto-objects"),
    harmless("-tune-cpu *, -mrelax-all, -mllvm -global-isel*, -mllvm -enable-machine-outliner*, -mllvm -enable-global-merge*, -msmall-data-limit *",
        "they only choose among ways to write the same program")
        .typed("-mtune=*, -mrelax-all, -mno-relax-all, -fglobal-isel, -fexperimental-isel, -moutline, -mglobal-merge, -msave-restore, \
            -mapxf, -mapx-features=*, -msmall-data-limit=*, -msmall-data-threshold=*, -G*"),
    harmless("", "they take effect in clang's optimizer; the back end has one level, and addresses always wrap there").typed("-O*, -fwrapv-pointer"),
    harmless("", "the general dynamic model serves for it").typed("-ftls-model=local-dynamic"),
    harmless("-enable-tlsdesc", "thread-local variables are found through `__tls_get_addr`, which works beside descriptors")
        .typed("-mtls-dialect=*"),
    harmless("", "dagsmith never asks the linker to shorten code").typed("-mrelax, -mno-relax"),
    harmless("", "without a table of significant addresses, the linker takes every address for one").typed("-faddrsig, -fno-addrsig"),
    harmless("-massembler-fatal-warnings, -massembler-no-warn", "the assembler has errors only")
        .typed("-Wa,--fatal-warnings, -Wa,--no-warn, -Wa,-W"),
    harmless("-debugger-tuning=*, -debug-info-macro, -gdwarf32, -gdwarf64, \
        -mllvm -generate-arange-section, -mllvm -generate-type-units",
        "debug information has one form for all debuggers, with neither macros, type units nor an index of names")
        .typed("-gdwarf32, -gdwarf64, -glldb, -gsce, -gdbx, -gpubnames, -ggnu-pubnames, -gstrict-dwarf, -grecord-*, \
            -gsimple-template-names, -gomit-unreferenced-methods, -gno-call-site-info, -gno-key-instructions, -gno-structor-decl-linkage-names, \
            -fdebug-macro, -fdebug-types-section, -fdebug-info-for-profiling, -fstandalone-debug, -fno-eliminate-unused-debug-types"),
    harmless("-mincremental-linker-compatible, -femit-dwarf-unwind=*, -femit-compact-unwind-non-canonical", "they mean nothing in ELF")
        .typed("-mincremental-linker-compatible, -femit-dwarf-unwind=*"),
    takes("-mllvm -asan-*, -mllvm -hwasan-*, -mllvm -msan-*, -mllvm -tsan-*, -mllvm -dfsan-*, -mllvm -ubsan-*, -mllvm -sanitizer-coverage-*, -mllvm -inline*, \
        -mllvm -unroll-*, -mllvm -force-vector-*, -mllvm -vectorize*, -mllvm -slp-*, -mllvm -polly*, -mllvm -pgo-*, -mllvm -instcombine-*, -mllvm -import-instr-limit*, \
        -mllvm -enable-name-compression*, -mllvm -enable-value-profiling*, -mllvm -runtime-counter-relocation*, -mllvm -limited-coverage-experimental*, \
        -mllvm -instrprof-*, -mllvm -profile-correlate*, -mllvm -enable-single-byte-coverage*, -mllvm -enable-matrix, -mllvm -opaque-pointers*",
        "clang's optimizer reads them", |_, _| ()),

    refused("-mllvm -*-branches-within-32B-boundaries", "dagsmith does not pad branches")
        .typed("-mbranches-within-32B-boundaries"),
    refused("-mllvm *", "LLVM's back end does not run, and the option is none that its optimizer is known to read"),
    refused("-mrelocation-model *", "code is either position-independent or for fixed addresses").typed("-fropi, -frwpi"),
    refused("-femulated-tls, -mtls-size=*", "thread-local variables are always those of ELF, at their full range"),
    refused("-fno-use-init-array", "constructors always go into `.init_array`"),
    refused("-exception-model *", "exceptions always unwind by DWARF's tables").typed("-fsjlj-exceptions, -fseh-exceptions, -fwasm-exceptions"),
    refused("-fbasic-block-sections=*, -fbasic-block-address-map, -fsplit-machine-functions, -fpartition-static-data-sections, -fseparate-named-sections",
        "functions and named sections are never divided"),
    refused("-fstack-size-section, -fexperimental-call-graph-section, -fforce-dwarf-frame, -fpseudo-probe-for-profiling, -gembed-source, -gcodeview",
        "dagsmith does not write that table"),
    refused("--gsframe, --crel, -msave-temp-labels, -mmapsyms=*, -msse2avx", "the assembler cannot do that")
        .typed("-Wa,--gsframe, -Wa,--crel, -Wa,-L, -Wa,-mmapsyms=*, -msse2avx"),
    refused("--compress-debug-sections=*, -compress-debug-sections=*", "the only compression is zlib").typed("-gz=zstd"),
    refused("-fxray-instrument, -fjmc, -fms-hotpatch", "dagsmith does not add that instrumentation"),
    refused("-fthinlto-index=*, -fembed-bitcode=*", "objects hold machine code only"),
    refused("-working-directory *", "run the command in that folder"),
];
