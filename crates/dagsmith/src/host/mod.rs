//! The machine that dagsmith runs on: what its CPU can do, and whether code can be loaded into this process.

use base::{Diagnostic, Result};
use target::{FeatureSet, Target};

#[cfg(not(target_os = "linux"))]
mod no_loader;

#[cfg(target_os = "linux")]
pub(crate) use load::{Loaded, Observers};
#[cfg(not(target_os = "linux"))]
pub(crate) use no_loader::{Loaded, Observers};

fn is_this_architecture(target: &Target) -> bool {
    target.triples.iter().any(|triple| triple.split('-').next() == Some(std::env::consts::ARCH))
}

/// Fails unless the target's programs run on this machine.
pub(crate) fn require(target: &Target) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Err(needs_linux(target));
    }
    if !target.object.is_hosted || !is_this_architecture(target) {
        return Err(Diagnostic::error(format!("this machine cannot run code for {}", target.name)));
    }
    Ok(())
}

fn needs_linux(target: &Target) -> Diagnostic {
    Diagnostic::error(format!("dagsmith can run code for {} only on Linux", target.name))
        .note("compiling works on every system, and so does running a bare machine's code, as with `--target m16`")
}

/// The features of `--cpu native`: the costs of the nearest known CPU, and exactly the extensions that this one has.
pub(crate) fn features(target: &Target) -> Result<FeatureSet> {
    if !is_this_architecture(target) {
        return Err(Diagnostic::error(format!(
            "this machine is no `{}`, so `--cpu native` means nothing",
            target.name
        )));
    }
    let tuned = nearest_cpu().and_then(|name| target.features.of_processor(name).ok());
    Ok(target.features.apply(tuned.unwrap_or(target.features.default), &extensions()))
}

/// A list such as `+a,-b`. Each feature has Rust's name, and then the description's if that is another.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! detect {
    ($is_detected:ident: $($name:tt $(as $ours:literal)?),*) => {
        [$((std::arch::$is_detected!($name), [$($ours,)? $name][0])),*]
            .map(|(is_there, name)| format!("{}{name}", if is_there { '+' } else { '-' }))
            .join(",")
    };
}

#[cfg(target_arch = "x86_64")]
fn extensions() -> String {
    detect!(is_x86_feature_detected:
        "sse3", "ssse3", "sse4.1", "sse4.2", "sse4.2" as "crc32", "avx", "avx2", "fma", "f16c", "avx512f", "avx512bw",
        "avx512cd", "avx512dq", "avx512vl", "popcnt", "lzcnt", "bmi1" as "bmi", "bmi2", "movbe", "cmpxchg16b" as "cx16",
        "adx", "aes", "pclmulqdq" as "pclmul", "sha", "rdrand" as "rdrnd", "rdseed", "vaes", "vpclmulqdq", "gfni",
        "avx512ifma", "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512bitalg", "avx512vpopcntdq", "avx512bf16",
        "avxvnni", "avxifma"
    )
}

#[cfg(target_arch = "x86_64")]
fn nearest_cpu() -> Option<&'static str> {
    let vendor = std::arch::x86_64::__cpuid(0).ebx.to_le_bytes();
    match (&vendor, std::is_x86_feature_detected!("avx512f"), std::is_x86_feature_detected!("adx")) {
        (b"Auth", true, _) => Some("znver4"),
        (b"Auth", false, true) => Some("znver3"),
        (b"Genu", true, _) => Some("skylake-avx512"),
        (b"Genu", false, true) => Some("skylake"),
        _ => None,
    }
}

#[cfg(target_arch = "aarch64")]
fn extensions() -> String {
    detect!(is_aarch64_feature_detected:
        "crc", "lse", "rcpc", "paca" as "pauth", "jsconv", "frintts" as "fptoint", "fp16" as "fullfp16", "fhm" as "fp16fml",
        "bf16", "rdm", "dotprod", "i8mm", "fcma" as "complxnum", "aes", "sha2", "sha3", "sm4", "sve", "sve2"
    )
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn extensions() -> String {
    String::new()
}

#[cfg(not(target_arch = "x86_64"))]
fn nearest_cpu() -> Option<&'static str> {
    None
}
