//! The `snakepit` program.

/// A batch frees many calls' memory at once, which is the slow path of glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    snakepit::run_command_line()
}
