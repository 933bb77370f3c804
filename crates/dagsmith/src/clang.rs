//! Finding clang, and the flags that suit it to a target.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use base::{Diagnostic, Result};
use target::Target;

use crate::runtime::library;

/// The versions whose IR we read.
const VERSIONS: RangeInclusive<u32> = 14..=22;

/// What the runtime and the linker for bare machines count on.
const FOR_BARE_MACHINES: &str =
    "-nostdlibinc -nostdlib -ffunction-sections -fdata-sections -fuse-init-array -fintegrated-as -Wno-atomic-alignment";

/// Has glibc give clang its heap in huge pages, which saves it up to a tenth of its time.
pub(crate) fn command(clang: &Path) -> Command {
    const SETTINGS: &str = "GLIBC_TUNABLES";
    let mut command = Command::new(clang);
    if env::var_os(SETTINGS).is_none() {
        command.env(SETTINGS, "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216");
    }
    command
}

/// What comes before the user's flags. `triple` is one that the user has named.
pub(crate) fn flags_for(
    target: &Target,
    triple: Option<&str>,
    cpu: Option<&str>,
    scratch: &Path,
) -> Result<Vec<OsString>> {
    if !target.object.is_hosted {
        return flags_for_bare(target, triple, scratch);
    }
    let is_foreign = triple.is_some() || crate::host::require(target).is_err();
    let mut flags = if is_foreign { flags_for_cpu(target, triple)? } else { macros(target).collect() };
    let flag = |cpu: &str| if cpu.starts_with(&target.front_end.architecture_prefix) { "-march" } else { "-mcpu" };
    flags.extend(cpu.filter(|_| !target.front_end.is_stand_in).map(|cpu| format!("{}={cpu}", flag(cpu)).into()));
    Ok(flags)
}

/// Those for code that is linked with the bundled C library.
pub(crate) fn flags_for_bare(target: &Target, triple: Option<&str>, scratch: &Path) -> Result<Vec<OsString>> {
    let mut flags = flags_for_cpu(target, triple)?;
    flags.extend(FOR_BARE_MACHINES.split_whitespace().map(OsString::from));
    let calling = &target.calling;
    if calling.default_convention().is_some_and(|id| calling.conventions[id].exception_registers.is_empty()) {
        flags.push("-fno-exceptions".into());
    }
    flags.extend(library::header_flags(target, scratch)?);
    flags.extend(target.system.clang_flags.iter().map(OsString::from));
    Ok(flags)
}

fn flags_for_cpu(target: &Target, triple: Option<&str>) -> Result<Vec<OsString>> {
    target.check_compilable()?;
    let mut flags = vec![format!("--target={}", triple.map_or_else(|| own_triple(target), Ok)?).into()];
    flags.extend(macros(target));
    if target.front_end.is_stand_in {
        flags.extend(target.front_end.undefined.iter().map(|name| format!("-U{name}").into()));
        flags.push("-fomit-frame-pointer".into());
    }
    Ok(flags)
}

fn macros(target: &Target) -> impl Iterator<Item = OsString> {
    target.front_end.defined.iter().map(|definition| format!("-D{definition}").into())
}

fn own_triple(target: &Target) -> Result<&str> {
    Some(target.front_end.triple.as_str()).filter(|triple| !triple.is_empty()).ok_or_else(|| {
        let order = if target.is_big_endian { "big" } else { "little" };
        let message = format!("clang compiles for no {order}-endian CPU with pointers of {} bits", target.pointer_bits);
        Diagnostic::error(message)
            .at(target.locate(target.origin))
            .note("IR and assembly can still be used; if your clang has such a CPU, name it in `Triples`")
    })
}

/// `$DAGSMITH_CLANG`, or else the newest on `PATH` that will do.
pub(crate) fn find() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("DAGSMITH_CLANG") {
        return Ok(chosen.into());
    }
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = |name: &str| {
        let file = format!("{name}{}", env::consts::EXE_SUFFIX);
        folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
    };
    let numbered = VERSIONS.rev().find_map(|version| Some((version, on_path(&format!("clang-{version}"))?)));
    let could_be_newer = numbered.as_ref().is_none_or(|(version, _)| version < VERSIONS.end());
    let plain = on_path("clang").filter(|_| could_be_newer).and_then(|path| Some((version_of(&path)?, path)));
    let usable = plain.into_iter().chain(numbered).filter(|(version, _)| VERSIONS.contains(version));
    usable.max_by_key(|(version, _)| *version).map(|(_, path)| path).ok_or_else(|| {
        Diagnostic::error(format!(
            "compiling C needs clang {} to {} on PATH, as the front end",
            VERSIONS.start(),
            VERSIONS.end()
        ))
        .note("install it (on Debian or Ubuntu, `apt install clang`), or give its path in DAGSMITH_CLANG")
    })
}

fn version_of(clang: &Path) -> Option<u32> {
    // A link such as `clang -> clang-19` or `llvm-19/bin/clang` saves a start of clang.
    let file = fs::canonicalize(clang).ok()?;
    let number = |part: &Path, start| part.file_name()?.to_str()?.strip_prefix(start)?.parse().ok();
    let of_folder = || number(file.ancestors().nth(2)?, "llvm-");
    if let Some(version) = number(&file, "clang-").or_else(of_folder) {
        return Some(version);
    }
    let output = Command::new(clang).arg("-dumpversion").output().ok()?;
    String::from_utf8_lossy(&output.stdout).split('.').next()?.trim().parse().ok()
}
