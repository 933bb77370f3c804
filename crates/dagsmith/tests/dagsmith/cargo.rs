//! `dagsmith cargo`, on a workspace with each kind of crate.

use crate::driver::script;

const WORKSPACE: &str = r##"
    unset CARGO_TARGET_DIR RUSTC_WRAPPER
    mkdir -p src shapes/src twice/src
    package() { printf '[package]\nname = "%s"\nedition = "2021"\n' $1; }
    { package app; printf '[dependencies]\nshapes.path = "shapes"\ntwice.path = "twice"\n[workspace]\n'; } > Cargo.toml
    package shapes > shapes/Cargo.toml
    { package twice; printf '[lib]\nproc-macro = true\n'; } > twice/Cargo.toml
    echo 'fn main() { println!("cargo:rustc-env=SIDE=7"); }' > build.rs
    echo '#[proc_macro] pub fn twice(it: proc_macro::TokenStream) -> proc_macro::TokenStream {
        format!("2 * {it}").parse().unwrap() }' > twice/src/lib.rs
    echo '#[inline(never)] pub fn area(side: u8) -> u8 {
        side * side
    }
    #[test] #[should_panic] fn overflows() { area(std::hint::black_box(16)); }' > shapes/src/lib.rs
    echo 'fn main() { println!("{}", twice::twice!(shapes::area(env!("SIDE").parse().unwrap()))); }' > src/main.rs
"##;

#[test]
fn debug_builds_run_are_incremental_and_can_be_debugged() {
    let steps = r#"
        dagsmith cargo run | has '^98$'
        [ ! -e target/debug ]
        for file in target/dagsmith/debug/{app,deps/libshapes-*.rlib,deps/libtwice-*.so}; do readelf -p .comment $file | has dagsmith; done
        dagsmith cargo build 2>&1 | lacks Compiling
        gdb -batch -nx -ex 'break shapes::area' -ex run -ex backtrace target/dagsmith/debug/app > shown
        has 'shapes::area \(side=7\) at shapes/src/lib.rs:2' < shown; has 'app::main' < shown
        dagsmith cargo test -p shapes --lib | has '1 passed'
        sed -i 's/side \* side/side + side/' shapes/src/lib.rs
        dagsmith cargo run | has '^28$'
        echo 'oops' >> src/main.rs
        if dagsmith cargo check 2> said; then false; fi; has 'could not compile' < said"#;
    script(&[], &[WORKSPACE, steps].concat());
}

#[test]
fn release_builds_run_with_each_kind_of_link_time_optimization() {
    let steps = r#"
        for lto in false thin; do
            CARGO_PROFILE_RELEASE_LTO=$lto dagsmith cargo run --release --target-dir 'built here' | has '^98$'
            readelf -p .comment 'built here/dagsmith/release/app' | has dagsmith
        done"#;
    script(&[], &[WORKSPACE, steps].concat());
}
