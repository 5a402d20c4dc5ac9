fn main() -> std::process::ExitCode {
    mcpolicy::commands::main()
}
