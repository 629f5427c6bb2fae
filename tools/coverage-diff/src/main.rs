fn main() -> std::process::ExitCode {
    gw_cli::main(coverage_diff::run)
}
