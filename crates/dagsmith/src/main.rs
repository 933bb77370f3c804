//! The `dagsmith` command.

fn main() -> std::process::ExitCode {
    dagsmith::cli::main()
}
