//! The header and the two libraries, as C, C++ and Python meet them.

use std::path::{Path, PathBuf};
use std::process::Command;

fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn the_header_is_that_of_the_source() {
    let config = cbindgen::Config::from_file(own("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(own("src/lib.rs")).generate().unwrap().write(&mut header);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(own("include/dagsmith.h"), &header).unwrap();
    }
    assert!(std::fs::read(own("include/dagsmith.h")).unwrap() == header, "run this test with UPDATE_DOCS=1");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn programs_use_both_libraries() {
    let run = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    // Cargo builds no library for a test that cannot link with it.
    run(Command::new(env!("CARGO")).args(["build", "--workspace", "--lib"]).current_dir(own("")));
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug");
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("use");
    for (compiler, library) in [("cc", "libdagsmith.a"), ("c++", "libdagsmith.so")] {
        let mut compile = Command::new(compiler);
        compile.args(["-Wall", "-Werror", "-I"]).args([own("include"), own("tests/use.c"), built.join(library)]);
        run(compile.args(["-lm", "-o"]).arg(&program));
        run(&mut Command::new(&program));
    }
    let mut python = Command::new("python3");
    python.args([own("examples/collatz.py"), built.join("libdagsmith.so")]).args(["1", "6", "27"]);
    assert_eq!(run(&mut python), "1: 0\n6: 8\n27: 111\n");
}
