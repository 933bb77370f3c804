//! The machines that a test's `main` runs on.

use std::process::Command;

use libtest_mimic::Failed;

use crate::{Case, finish};

const RISCV_LINKER: &str = "riscv64-linux-gnu-gcc -static";
const RVV: &str = "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=128,rvv_ta_all_1s=true,rvv_ma_all_1s=true";

/// A machine with an operating system: our flags, the system's compiler, and what runs a program.
fn hosted(name: &str) -> Option<[&'static str; 3]> {
    #[cfg(target_arch = "x86_64")]
    let avx2 = if std::arch::is_x86_feature_detected!("avx2") { "" } else { "qemu-x86_64 -cpu max" };
    #[cfg(not(target_arch = "x86_64"))]
    let avx2 = "qemu-x86_64 -cpu max";
    Some(match name {
        "x86-64" => ["--target x86_64 --cpu x86-64", "cc", ""],
        "sse4" => ["--target x86_64 --cpu x86-64-v2", "cc", ""],
        "avx2" => ["--target x86_64 --cpu x86-64-v3", "cc", avx2],
        "native" => ["--target x86_64 --cpu native", "cc", ""],
        "riscv64" => ["--target riscv64 --cpu rv64gc", RISCV_LINKER, "qemu-riscv64"],
        "rvv" => ["--target riscv64 --cpu rv64gcv", RISCV_LINKER, RVV],
        _ => return None,
    })
}

fn command(words: &str) -> Command {
    let mut command = Command::new("timeout");
    command.arg("60").args(words.split_whitespace());
    command
}

/// `header` is the names of machines, and then perhaps flags for dagsmith.
pub fn run(case: &Case, header: &str) -> Result<(), Failed> {
    let (names, flags) = header.split_at(header.find(" -").unwrap_or(header.len()));
    names.split_whitespace().try_for_each(|name| match hosted(name) {
        Some(machine) => run_hosted(case, machine, flags),
        None => simulate(case, name, flags),
    })
}

fn run_hosted(case: &Case, [target, linker, runner]: [&str; 3], flags: &str) -> Result<(), Failed> {
    let (object, program, driver) = (case.file("test.o"), case.file("test"), case.path.with_extension("c"));
    finish(case.dagsmith(&format!("compile {target} {flags}")).arg("-o").arg(&object), 0)?;
    let mut link = command(linker);
    link.args(flags.contains("static").then_some("-no-pie")).args(driver.exists().then_some(driver));
    finish(link.arg(object).args(["-O1", "-w", "-lm", "-latomic", "-o"]).arg(&program), 0)?;
    finish(command(runner).arg(program), 0).map(drop)
}

/// `m16`, `new` for what `target new` writes, or a description in `examples/`.
fn simulate(case: &Case, name: &str, flags: &str) -> Result<(), Failed> {
    let target = match name {
        "m16" => name.into(),
        "new" => {
            let mut new = Command::new(env!("CARGO_BIN_EXE_dagsmith"));
            if !case.file("new.td").exists() {
                finish(new.args(["target", "new", "new"]).current_dir(case.scratch.path()), 0)?;
            }
            case.file("new.td")
        }
        _ => format!("examples/{name}.td").into(),
    };
    finish(case.dagsmith(&format!("run --max-steps 100000000 {flags}")).arg("--target").arg(target), 0).map(drop)
}
