fn main() -> std::process::ExitCode {
    gw_cli::main(scenario_contract::run)
}
