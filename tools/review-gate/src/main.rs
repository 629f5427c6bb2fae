fn main() -> std::process::ExitCode {
    gw_cli::main(review_gate::run)
}
