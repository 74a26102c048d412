//! Reads the files that the user names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::cli::failure::{Failure, Result};
use crate::common::text_file::check_size;
pub use crate::common::text_file::{MIB, decode};
use crate::games::ladders::board_file::{self, BoardFile};

/// The bytes of a file, or of standard input for `-`. It reads no further than `limit`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| Failure::in_file(path, error))?)
    };
    let mut bytes = Vec::new();
    let most = u64::try_from(limit + 1).unwrap_or(u64::MAX);
    source.take(most).read_to_end(&mut bytes).map_err(|error| Failure::in_file(path, error))?;
    check_size(&bytes, limit).map_err(|problem| Failure::in_file(path, problem))?;
    Ok(bytes)
}

/// Without a file, the classic board. `cells` replaces the size that the file gives.
pub fn read_board(path: Option<&Path>, cells: Option<i32>) -> Result<BoardFile> {
    let Some(path) = path else { return Ok(BoardFile::default()) };
    BoardFile::parse(&read(path, board_file::MAX_BYTES)?, cells)
        .map_err(|problem| Failure::in_file(path, problem))
}
