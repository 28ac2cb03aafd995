fn main() -> std::process::ExitCode {
    hyperplain::run_cli()
}
