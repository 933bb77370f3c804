//! Embeds `targets/` and `runtime/`, and compiles each description in `targets/` into tables.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[path = "src/bundle.rs"]
mod bundle;

use bundle::Bundle;

/// A path and its contents.
type File = (String, Vec<u8>);

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut code = String::new();
    let descriptions = embed("targets", "DESCRIPTIONS", &mut code)?;
    embed("runtime", "RUNTIME", &mut code)?;

    let files: Vec<_> = descriptions.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    let names = files.iter().filter_map(|(file, _)| file.strip_suffix(".td"));
    writeln!(code, "static BUILT_INS: &[BuiltIn] = &[")?;
    for name in names.filter(|&name| name != "prelude" && !name.contains('/')) {
        let (triples, tables, outline) = compile(Bundle(&files), name).unwrap_or_else(|error| {
            // The target then has no tables, and gives the same error when it is used.
            error.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
            Default::default()
        });
        let path = out.join(name).with_extension("tables");
        fs::write(&path, tables)?;
        let stored = format!("tables: include_bytes!({path:?}), outline: &{outline:?}");
        writeln!(code, "BuiltIn {{ name: {name:?}, triples: &{triples:?}, {stored} }},")?;
    }
    writeln!(code, "];")?;
    Ok(fs::write(out.join("embedded.rs"), code)?)
}

fn compile(bundle: Bundle<'_>, name: &str) -> base::Result<(Vec<String>, Vec<u8>, Vec<u8>)> {
    let target = target_compiler::compile(&bundle.evaluate(name)?)?;
    Ok((target.triples.clone(), target.to_bytes()?, target.outline().to_bytes()?))
}

/// Declares a bundle of all that is in `folder`, and returns its files.
fn embed(folder: &str, constant: &str, code: &mut String) -> Result<Vec<File>, Box<dyn Error>> {
    let root = follow_link(Path::new(&env::var("CARGO_MANIFEST_DIR")?), folder)?;
    println!("cargo::rerun-if-changed={}", root.display());
    let mut files = Vec::new();
    writeln!(code, "pub(crate) static {constant}: Bundle<'static> = Bundle(&[")?;
    for path in files_under(&root)? {
        let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        writeln!(code, "({name:?}, include_bytes!({path:?})),")?;
        files.push((name, fs::read(path)?));
    }
    writeln!(code, "]);")?;
    Ok(files)
}

/// Where git cannot make symbolic links, as on Windows, it writes a file that holds the link's path.
fn follow_link(parent: &Path, name: &str) -> io::Result<PathBuf> {
    let link = parent.join(name);
    Ok(if link.is_file() { parent.join(fs::read_to_string(link)?.trim_end()) } else { link })
}

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
