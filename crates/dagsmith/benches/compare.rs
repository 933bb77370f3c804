//! Measures dagsmith beside `llc`: `cargo bench --bench compare -- [FILE.ll | FILE.c]...`
//!
//! Each file is a whole program for this machine, whose first argument says how much work to do. It needs GNU `time`,
//! `cc`, and LLVM's `llc` and `clang`, which `$LLC` and `$CLANG` may name.

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use object::{Object, ObjectSection, SectionKind};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The commands take turns, and each keeps its best round, since a busy machine only ever adds time.
const ROUNDS: usize = 5;
const WORK: &str = "8";
const COLUMNS: [&str; 7] = ["compile", "compile-O0", "threads", "memory", "size", "run", "run-O0"];

struct Cost {
    seconds: f64,
    kilobytes: f64,
    output: Vec<u8>,
}

fn tool(variable: &str, name: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| name.to_owned())
}

fn measure(words: &[&OsStr]) -> Result<Cost> {
    let start = Instant::now();
    let ran = Command::new("time")
        .args(["-f", "%M"])
        .args(words)
        .output()
        .map_err(|why| format!("cannot run `time`: {why}"))?;
    let (seconds, errors) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&ran.stderr));
    if !ran.status.success() {
        return Err(format!("{words:?} failed:\n{errors}").into());
    }
    Ok(Cost { seconds, kilobytes: errors.lines().last().unwrap_or_default().parse()?, output: ran.stdout })
}

fn best<const N: usize>(commands: [Vec<&OsStr>; N]) -> Result<[Cost; N]> {
    let mut costs = [(); N].map(|()| Cost { seconds: f64::INFINITY, kilobytes: 0.0, output: Vec::new() });
    for _ in 0..ROUNDS {
        for (command, known) in commands.iter().zip(&mut costs) {
            let cost = measure(command)?;
            if cost.seconds < known.seconds {
                *known = cost;
            }
        }
    }
    Ok(costs)
}

/// `program`, its blank-separated `options`, and `input -o output`.
fn command<'a>(program: &'a str, options: &'a str, input: &'a Path, output: &'a Path) -> Vec<&'a OsStr> {
    let words = std::iter::once(program).chain(options.split_whitespace()).map(OsStr::new);
    words.chain([input.as_os_str(), OsStr::new("-o"), output.as_os_str()]).collect()
}

fn code_size(path: &Path) -> Result<f64> {
    let bytes = std::fs::read(path)?;
    let file = object::File::parse(&*bytes).map_err(|why| why.to_string())?;
    Ok(file.sections().filter(|section| section.kind() == SectionKind::Text).map(|section| section.size() as f64).sum())
}

fn ratios(file: &Path, folder: &Path) -> Result<[f64; COLUMNS.len()]> {
    let mut ir = file.to_owned();
    if file.extension().is_some_and(|extension| extension == "c") {
        ir = folder.join("program.ll");
        measure(&command(&tool("CLANG", "clang"), "-O2 -S -emit-llvm", file, &ir))?;
    }
    let (dagsmith, llc) = (env!("CARGO_BIN_EXE_dagsmith"), tool("LLC", "llc"));
    let programs = ["ours", "O2", "O0"].map(|name| folder.join(name));
    let objects = programs.each_ref().map(|program| program.with_extension("o"));
    let [one, two, optimizing, quick] = best([
        command(dagsmith, "compile -j1", &ir, &objects[0]),
        command(dagsmith, "compile -j2", &ir, &objects[0]),
        command(&llc, "-O2 -relocation-model=pic -filetype=obj", &ir, &objects[1]),
        command(&llc, "-O0 -relocation-model=pic -filetype=obj", &ir, &objects[2]),
    ])?;
    for (object, program) in objects.iter().zip(&programs) {
        measure(&[command("cc", "", object, program), vec![OsStr::new("-lm")]].concat())?;
    }
    let [ours, theirs, unoptimized] =
        best(programs.each_ref().map(|program| vec![program.as_os_str(), OsStr::new(WORK)]))?;
    if ours.output != theirs.output {
        return Err(format!("the two builds of {} print different things", file.display()).into());
    }
    Ok([
        optimizing.seconds / one.seconds,
        quick.seconds / one.seconds,
        one.seconds / two.seconds,
        one.kilobytes / optimizing.kilobytes,
        code_size(&objects[0])? / code_size(&objects[1])?,
        ours.seconds / theirs.seconds,
        ours.seconds / unoptimized.seconds,
    ])
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("{name:12}{}", cells.map(|cell| format!("{cell:>12}")).collect::<String>());
}

fn main() -> Result<()> {
    let mut files: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(PathBuf::from).collect();
    if files.is_empty() {
        files.push(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/mixed.c"));
    }
    let folder = tempfile::tempdir()?;
    let mut logarithms = [0.0; COLUMNS.len()];
    print_row("", COLUMNS.map(String::from).into_iter());
    for file in &files {
        let row = ratios(file, folder.path())?;
        print_row(
            &file.file_stem().unwrap_or_default().to_string_lossy(),
            row.iter().map(|ratio| format!("{ratio:.2}")),
        );
        logarithms.iter_mut().zip(row).for_each(|(sum, ratio)| *sum += ratio.ln());
    }
    print_row("geomean", logarithms.iter().map(|sum| format!("{:.2}", (sum / files.len() as f64).exp())));
    Ok(())
}
