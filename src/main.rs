fn main() -> std::process::ExitCode {
    grandstand::cli::main()
}
