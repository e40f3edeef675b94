fn main() -> std::process::ExitCode {
    cminus_grade::cli::main()
}
