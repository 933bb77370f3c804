//! The machines that a test's `main` runs on.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::Failed;

use crate::{Case, dagsmith, finish, output_of, support, variants};

const RISCV_LINKER: &str = "riscv64-linux-gnu-gcc -static";
/// Lanes that an instruction need not keep become ones, so that code which relies on them fails.
const RVV: &str = "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=128,rvv_ta_all_1s=true,rvv_ma_all_1s=true";
const WIDE_RVV: &str = "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=512,rvv_ta_all_1s=true,rvv_ma_all_1s=true";
const ARM_LINKER: &str = "aarch64-linux-gnu-gcc -static";
const IS_X86_LINUX: bool = cfg!(all(target_arch = "x86_64", target_os = "linux"));

/// A machine with an operating system.
struct Hosted {
    /// For dagsmith.
    flags: String,
    linker: &'static str,
    /// Empty if programs run directly.
    emulator: &'static str,
}

enum Machine {
    Hosted(Hosted),
    /// `dagsmith run` loads the code into its own process.
    Loader,
    Simulator,
    /// With the reason.
    Unavailable(&'static str),
}

/// Whether this computer has all of these x86 features.
macro_rules! host_has {
    ($($feature:tt),*) => {{
        #[cfg(target_arch = "x86_64")]
        let has = true $(&& std::arch::is_x86_feature_detected!($feature))*;
        #[cfg(not(target_arch = "x86_64"))]
        let has = false;
        has
    }};
}

impl Machine {
    fn named(name: &str) -> Self {
        let has_avx2 = host_has!("avx2", "fma", "bmi2");
        match name {
            "x86-64" | "native" => Self::x86(name, ""),
            "sse4" => Self::x86("x86-64-v2", ""),
            "avx2" => Self::x86("x86-64-v3", if has_avx2 { "" } else { "qemu-x86_64 -cpu max" }),
            "skylake" if has_avx2 && host_has!("adx") => Self::x86(name, ""),
            "skylake" => Self::Unavailable("this CPU is older, and qemu's masked loads fault on inactive lanes"),
            "avx512" if host_has!("avx512bw", "avx512cd", "avx512dq", "avx512vl") => Self::x86("x86-64-v4", ""),
            "avx512" => Self::Unavailable("neither this CPU nor qemu has AVX-512"),
            "riscv64" => Self::riscv("rv64gc", "qemu-riscv64"),
            "rvv" => Self::riscv("rv64gcv", RVV),
            "rvv512" => Self::riscv("rv64gcv", WIDE_RVV),
            "aarch64" => Self::arm("armv8-a", "qemu-aarch64 -cpu cortex-a57"),
            "armv8.5" => Self::arm("armv8.5-a", "qemu-aarch64 -cpu max,pauth-impdef=on"),
            "sve" => Self::arm("armv9-a", "qemu-aarch64 -cpu max,pauth-impdef=on,sve-default-vector-length=16"),
            "sve512" => Self::arm("armv9-a", "qemu-aarch64 -cpu max,pauth-impdef=on,sve-default-vector-length=64"),
            "loader" if IS_X86_LINUX => Self::Loader,
            "loader" => Self::Unavailable("the loader is tested on x86-64 Linux"),
            _ => Self::Simulator,
        }
    }

    fn x86(cpu: &str, emulator: &'static str) -> Self {
        let hosted = Hosted { flags: format!("--target x86_64 --cpu {cpu}"), linker: "cc", emulator };
        if IS_X86_LINUX { Self::Hosted(hosted) } else { Self::Unavailable("this computer is not x86-64 Linux") }
    }

    fn riscv(cpu: &str, emulator: &'static str) -> Self {
        Self::Hosted(Hosted { flags: format!("--target riscv64 --cpu {cpu}"), linker: RISCV_LINKER, emulator })
    }

    fn arm(cpu: &str, emulator: &'static str) -> Self {
        Self::Hosted(Hosted { flags: format!("--target aarch64 --cpu {cpu}"), linker: ARM_LINKER, emulator })
    }
}

/// `header` is the names of machines, and then perhaps flags for dagsmith. Returns what they all print.
pub fn run(case: &Case, header: &str) -> Result<String, Failed> {
    let (names, flags) = header.split_at(header.find(" -").unwrap_or(header.len()));
    let mut agreed = None;
    for name in names.split_whitespace() {
        let printed = match Machine::named(name) {
            Machine::Hosted(hosted) => hosted.run(case, flags)?,
            Machine::Loader => output_of(dagsmith(&format!("run {flags}")).args(modules(case)))?,
            Machine::Simulator => simulate(case, name, flags)?,
            Machine::Unavailable(why) => {
                eprintln!("NOT RUN on {name}, since {why}: {}", case.path.display());
                continue;
            }
        };
        let before = agreed.get_or_insert_with(|| printed.clone());
        if *before != printed {
            return Err(format!("{name} prints\n{printed}\nbut the machines before it print\n{before}").into());
        }
    }
    Ok(agreed.unwrap_or_default())
}

/// Has `target test` hold random programs against the reference interpreter.
pub fn run_random_programs(name: &str, seeds: Range<u32>) -> Result<(), Failed> {
    let Machine::Hosted(Hosted { flags, linker, emulator }) = Machine::named(name) else {
        eprintln!("NOT RUN on {name}, since this computer cannot link its code: random programs");
        return Ok(());
    };
    if flags.ends_with("gcv") {
        eprintln!("NOT RUN on {name}, since qemu 7.2 aborts on them: conversions of vectors to integers");
    }
    let (machine, count) = (flags.replace("--target", ""), seeds.len());
    let mut test = dagsmith(&format!("target test {machine} --seed {} --count {count}", seeds.start));
    test.arg("--runner").arg(support("link-and-run"));
    test.env("PATH", std::env::var("PATH")?).env("LINKER", linker).env("EMULATOR", emulator);
    let report = output_of(&mut test)?;
    if report == format!("{count} passed, 0 failed\n") { Ok(()) } else { Err(report.into()) }
}

/// Holds the `Semantics` of x86-64 against this computer.
pub fn run_native_instructions() -> Result<(), Failed> {
    if !IS_X86_LINUX {
        eprintln!("NOT RUN, since this computer is not x86-64 Linux: the instructions of x86-64");
        return Ok(());
    }
    run_instructions("this computer", dagsmith("target test x86_64 --cpu native --instructions --count 2"), 1000)
}

/// Holds those of RISC-V against qemu. The `ctzw` of qemu 7.2 counts on past the low 32 bits.
pub fn run_riscv_instructions() -> Result<(), Failed> {
    let mut test = dagsmith("target test --cpu qemu --instructions --except RV_CTZW --count 6");
    test.arg(support("qemu.td")).arg("--runner").arg(support("link-and-run"));
    test.env("PATH", std::env::var("PATH")?).env("LINKER", RISCV_LINKER).env("EMULATOR", RVV);
    run_instructions("qemu-riscv64", test, 250)
}

fn run_instructions(machine: &str, mut test: Command, at_least: u32) -> Result<(), Failed> {
    let report = output_of(&mut test)?;
    for line in report.lines().filter_map(|line| line.strip_prefix("not run")) {
        eprintln!("NOT RUN on {machine}{line}");
    }
    let passed = report.lines().last().and_then(|line| line.split(' ').next()?.parse().ok());
    if passed >= Some(at_least) { Ok(()) } else { Err(report.into()) }
}

fn modules(case: &Case) -> impl Iterator<Item = &PathBuf> {
    std::iter::once(&case.module).chain(&case.companions)
}

fn with_timeout(words: &str) -> Command {
    let mut command = Command::new("timeout");
    command.arg("60").args(words.split_whitespace());
    command
}

impl Hosted {
    fn run(&self, case: &Case, flags: &str) -> Result<String, Failed> {
        let (program, driver) = (case.file("test"), case.path.with_extension("c"));
        let mut link = with_timeout(self.linker);
        link.args(flags.contains("static").then_some("-no-pie")).args(driver.exists().then_some(driver));
        for (index, module) in modules(case).enumerate() {
            let object = case.file(&format!("{index}.o"));
            finish(dagsmith(&format!("compile {} {flags}", self.flags)).arg(module).arg("-o").arg(&object), 0)?;
            link.arg(object);
        }
        finish(link.args(["-O1", "-w", "-lm", "-latomic", "-o"]).arg(&program), 0)?;
        output_of(with_timeout(self.emulator).arg(program))
    }
}

fn simulate(case: &Case, name: &str, flags: &str) -> Result<String, Failed> {
    let mut run = dagsmith(&format!("run --max-steps 100000000 {flags}"));
    output_of(run.arg("--target").arg(description(case, name)?).args(modules(case)))
}

/// `m16` or a variant of it, `new` or a kind of CPU for what `target new` writes, or a description in `examples/`.
fn description(case: &Case, name: &str) -> Result<PathBuf, Failed> {
    let file = case.file(&format!("{name}.td"));
    match (name, variants::description(name)) {
        ("m16", _) => return Ok(name.into()),
        _ if file.exists() => {}
        ("new", _) => drop(finish(dagsmith("target new new").current_dir(case.scratch.path()), 0)?),
        ("8-bit" | "accumulator" | "word-addressed", _) => {
            finish(dagsmith(&format!("target new {name} --like {name}")).current_dir(case.scratch.path()), 0)?;
        }
        (_, Some(text)) => std::fs::write(&file, text)?,
        _ => return Ok(format!("examples/{name}.td").into()),
    }
    Ok(file)
}
