//! The `snakepit` program.

fn main() -> std::process::ExitCode {
    snakepit::run_command_line()
}
