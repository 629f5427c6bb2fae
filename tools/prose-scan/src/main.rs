//! The `prose-scan` program.

fn main() -> std::process::ExitCode {
    gw_cli::main(prose_scan::run)
}
