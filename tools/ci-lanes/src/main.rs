fn main() -> std::process::ExitCode {
    gw_cli::main(ci_lanes::run)
}
