//! Who optimizes: at `-O1` and `-Og` that is dagsmith, unless the code needs something that only LLVM's passes do.

use std::ffi::OsStr;

use super::arguments::starts_with_any;
use super::plan::Job;

/// Makes `clang -cc1` write the IR as its front end has left it.
pub(super) const NO_PASSES: &str = "-disable-llvm-passes";

/// How the flags of `-cc1` start that are carried out by LLVM's passes, or that speak to them.
#[rustfmt::skip]
const FOR_PASSES: &[&str] = &[
    "-fsanitize", "-fexperimental-sanitize", "-fprofile-", "-fcs-profile", "-fmemory-profile", "-fcoverage-mapping",
    "-coverage-", "-ftest-coverage", "-fpass-plugin", "-load", "-Rpass", "-opt-record", "-fenable-matrix",
    "-fdebug-pass", "-funique-internal", "-fopenmp-targets", "-mlink-", "-vectorize", NO_PASSES, "-disable-llvm-optzns", "_FORTIFY_SOURCE",
    "-inline", "-unroll-", "-force-vector", "-slp-", "-polly", "-pgo-", "-instcombine-", "-enable-matrix",
    "-D_FORTIFY_SOURCE", "-finstrument-function",
];

/// How the intrinsics start that LLVM's passes lower. Of the sizes of objects, on which `_FORTIFY_SOURCE` rests, they
/// know more.
const LOWERED: [&str; 5] = ["llvm.coro.", "llvm.objectsize.", "llvm.matrix.", "llvm.type.", "llvm.public.type."];

/// Whether the last flag of its kind asks for a level that is dagsmith's.
pub(super) fn is_light<'w>(words: impl Iterator<Item = &'w OsStr>) -> bool {
    words
        .filter(|word| starts_with_any(word, &["-O"]))
        .last()
        .is_some_and(|level| ["-O", "-O1", "-Og"].iter().any(|it| level == *it))
}

pub(super) fn is_for_passes(word: &OsStr) -> bool {
    starts_with_any(word, FOR_PASSES)
}

/// The front end may have to run again, so its input must be a file.
pub(super) fn is_ours(job: &Job) -> bool {
    let words = || job.words.iter().map(|word| word.as_os_str());
    is_light(words()) && !words().any(is_for_passes) && job.input().is_file()
}

/// For text or bitcode. Either has the names of the intrinsics that it declares as they are.
pub(super) fn needs_passes(ir: &[u8]) -> bool {
    memchr::memmem::find_iter(ir, "llvm.").any(|at| LOWERED.iter().any(|name| ir[at..].starts_with(name.as_bytes())))
}
