fn main() -> std::process::ExitCode {
    mcpolicy::cli::main()
}
