//! The `dispatch` program.

fn main() -> std::process::ExitCode {
    gw_cli::main(dispatch::run)
}
