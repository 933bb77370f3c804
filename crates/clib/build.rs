//! Finds picolibc's source through Cargo, and packs the part of it that we compile.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A package that has the dependency for real. Cargo never builds it.
const FINDER: &str = r#"
package = { name = "finder", edition = "2021" }
lib = { path = "finder.rs" }
workspace = {}
dependencies = { picolibc = { version = "=0.0.7", default-features = false } }
"#;

const HEADERS: &str = "libc/include";
/// Assembly for particular CPUs, tests, and parts that our configuration leaves out.
const UNUSED: [&str; 8] = ["machine", "test", "argz", "iconv", "ubsan", "xdr", "jis_charsets.h", "sb_charsets.h"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = find_crate(&out)?.join("third_party/picolibc");
    let is_used = |name: &str| name != "include" && !UNUSED.contains(&name);
    let sources = [code_under(&root, "libc", &is_used)?, code_under(&root, "libm", &is_used)?].concat();
    let packs = [
        ("HEADERS", code_under(&root, HEADERS, &|_| true)?),
        ("SOURCES", sources),
        ("NOTICES", vec!["COPYING.picolibc".into()]),
    ];
    let mut code = String::new();
    for (constant, names) in packs {
        let (mut bytes, mut hasher) = (Vec::new(), DefaultHasher::new());
        for name in names {
            bytes.extend([name.as_bytes(), b"\0", &fs::read(root.join(&name))?, b"\0"].concat());
        }
        bytes.hash(&mut hasher);
        let path = out.join(constant);
        fs::write(&path, miniz_oxide::deflate::compress_to_vec(&bytes, 6))?;
        let fields = format!("hash: {:#x}, bytes: include_bytes!({path:?})", hasher.finish());
        writeln!(code, "pub static {constant}: Pack = Pack {{ {fields} }};")?;
    }
    Ok(fs::write(out.join("packs.rs"), code)?)
}

/// Cargo runs in our own folder, so the user's mirrors and vendored sources count.
fn find_crate(out: &Path) -> Result<PathBuf> {
    let manifest = out.join("Cargo.toml");
    fs::write(&manifest, FINDER)?;
    let ask = |flags: &[&str]| {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["metadata", "--format-version=1", "--manifest-path"]).arg(&manifest).args(flags).output()
    };
    let answer = ask(&["--offline"]).and_then(|answer| if answer.status.success() { Ok(answer) } else { ask(&[]) })?;
    if !answer.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&answer.stderr));
        return Err("cannot get the crate `picolibc`; to build without a network, run `cargo fetch` first".into());
    }
    let listing: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let package = listing["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "picolibc");
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(folder.ok_or("Cargo does not list the crate `picolibc`")?.into())
}

/// The paths of the files of C, from `root`, in order.
fn code_under(root: &Path, folder: &str, is_used: &dyn Fn(&str) -> bool) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if is_used(&name) && root.join(&path).is_dir() {
            files.extend(code_under(root, &path, is_used)?);
        } else if is_used(&name) && [".c", ".h", ".t"].iter().any(|ending| name.ends_with(ending)) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
