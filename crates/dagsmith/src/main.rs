//! The `dagsmith` command.

/// It takes memory in huge pages. With the system's allocator, page faults are a tenth of a compilation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dagsmith::cli::main()
}
