//! Finding clang, the flags that suit it to a target, and the headers of the bundled runtime.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use base::{Diagnostic, Result};
use target::Target;

use crate::cli::files;
use crate::targets::RUNTIME;

/// The versions whose IR we read.
const VERSIONS: RangeInclusive<u32> = 14..=22;

/// What the runtime and the linker for bare machines count on.
const FOR_BARE_MACHINES: [&str; 6] =
    ["-nostdlibinc", "-nostdlib", "-ffunction-sections", "-fdata-sections", "-fuse-init-array", "-fintegrated-as"];

/// What comes before the user's flags. `triple` is one that the user has named.
pub(in crate::cli) fn flags_for(
    target: &Target,
    triple: Option<&str>,
    cpu: Option<&str>,
    scratch: &Path,
) -> Result<Vec<OsString>> {
    let mut flags: Vec<OsString> = Vec::new();
    if triple.is_some() || crate::host::require(target).is_err() {
        flags.push(format!("--target={}", triple.map_or_else(|| own_triple(target), Ok)?).into());
    }
    if target.front_end.is_stand_in {
        flags.extend(target.front_end.undefined.iter().map(|name| format!("-U{name}").into()));
        flags.push("-fomit-frame-pointer".into());
    }
    if target.object.is_hosted {
        flags.extend(cpu.filter(|_| !target.front_end.is_stand_in).map(|cpu| format!("-march={cpu}").into()));
    } else {
        flags.extend(FOR_BARE_MACHINES.map(OsString::from));
        flags.extend(["-idirafter".into(), headers(scratch)?.into()]);
        flags.extend(target.system.clang_flags.iter().map(OsString::from));
    }
    Ok(flags)
}

fn own_triple(target: &Target) -> Result<&str> {
    Some(target.front_end.triple.as_str()).filter(|triple| !triple.is_empty()).ok_or_else(|| {
        let order = if target.is_big_endian { "big" } else { "little" };
        let message = format!("clang compiles for no {order}-endian CPU with pointers of {} bits", target.pointer_bits);
        Diagnostic::error(message).at(target.locate(target.origin)).note("if yours does, name that one in `Triples`")
    })
}

/// `$DAGSMITH_CLANG`, or else the newest on `PATH` that will do.
pub(in crate::cli) fn find() -> Result<PathBuf> {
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
            "`cc` needs clang {} to {} on PATH, as its front end",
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

/// A folder with the runtime's headers. It is in the user's cache, so that dependency files stay true, or failing
/// that in `scratch`.
pub(super) fn headers(scratch: &Path) -> Result<PathBuf> {
    let headers: Vec<_> =
        RUNTIME.0.iter().filter_map(|(name, bytes)| Some((name.strip_prefix("include/")?, *bytes))).collect();
    let mut hasher = DefaultHasher::new();
    headers.hash(&mut hasher);
    // A cleaner may have taken any of the files, and other compilers may be reading the rest.
    let unpack = |parent: &Path| {
        let folder = parent.join(format!("include-{:016x}", hasher.finish()));
        fs::create_dir_all(&folder).map_err(|why| files::unwritable(&folder, &why))?;
        let mut lost = headers.iter().filter(|(name, bytes)| !fs::read(folder.join(name)).is_ok_and(|it| it == *bytes));
        lost.try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes)).map(|()| folder.clone())
    };
    let choices = [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), env::home_dir().map(|home| home.join(".cache"))];
    let cache = choices.into_iter().flatten().find(|folder| folder.is_absolute());
    cache.and_then(|cache| unpack(&cache.join("dagsmith")).ok()).map_or_else(|| unpack(scratch), Ok)
}
