//! Board files: a table of jumps, or the JSON that `CreateGame` takes.

mod columns;
mod doubts;
mod json;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod words;

use super::rules::MAX_CELLS;
use crate::common::text_file;
use crate::common::violations::Violations;
use crate::v1::{CreateGameRequest, ReadBoardFileRequest, ReadBoardFileResponse};

/// Several times the largest request that is legal, even indented and in UTF-16.
pub const MAX_BYTES: usize = 4 * text_file::MIB;
/// The size of a board whose file gives jumps and no size.
const DEFAULT_CELLS: i32 = 100;
const EXAMPLE: &str = r#"Write a pair on each line, such as "27 1", or JSON such as {"cell_count": 30, "snakes": [[27, 1]], "ladders": [[3, 22]]}"#;

/// What is wrong with a board file, and where.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}. {EXAMPLE}")]
pub struct BadBoardFile(String);

#[derive(Debug, Default)]
pub struct BoardFile {
    pub request: CreateGameRequest,
    /// The numbers of a table's lines that hold something other than a jump.
    pub skipped_lines: Vec<i32>,
    /// Neither the file nor the caller gave a size.
    pub has_default_size: bool,
}

/// Checks the file's form. Whether its board is legal is for the server to say.
#[cfg(any(test, feature = "internals"))]
pub fn read_board_file(bytes: &[u8]) -> Result<CreateGameRequest, BadBoardFile> {
    BoardFile::parse(bytes, None).map(|file| file.request)
}

/// The answer to `ReadBoardFile`.
pub fn answer(request: &ReadBoardFileRequest) -> Result<ReadBoardFileResponse, Violations> {
    let mut violations = Violations::default();
    let mut size = |field, given| violations.up_to(field, given, MAX_CELLS).map(i32::from);
    let cells = size("cell_count", request.cell_count);
    let default = size("default_cell_count", request.default_cell_count).unwrap_or(DEFAULT_CELLS);
    violations.or(())?;
    let file = BoardFile::with_default_size(&request.file, cells, default)
        .map_err(|BadBoardFile(cause)| Violations::one("file", cause))?;
    let hint = file.size_hint().unwrap_or_default();
    let BoardFile { request, skipped_lines, has_default_size } = file;
    Ok(ReadBoardFileResponse { game: Some(request), skipped_lines, hint, has_default_size })
}

impl BoardFile {
    /// Checks the file's form, and not that its board is legal. `cells` replaces the file's size.
    pub fn parse(bytes: &[u8], cells: Option<i32>) -> Result<Self, BadBoardFile> {
        Self::with_default_size(bytes, cells, DEFAULT_CELLS)
    }

    fn with_default_size(
        bytes: &[u8],
        cells: Option<i32>,
        default: i32,
    ) -> Result<Self, BadBoardFile> {
        text_file::check_size(bytes, MAX_BYTES).map_err(BadBoardFile)?;
        let mut file = Self::of_either_form(bytes).map_err(BadBoardFile)?;
        file.has_default_size &= cells.is_none();
        if let Some(cells) = cells.or(file.has_default_size.then_some(default)) {
            (file.request.board_size, file.request.cell_count) = (0, cells);
        }
        match file.highest_cell() {
            Some(cell) if file.has_default_size && cell > default => Err(BadBoardFile(format!(
                "cell {cell} is off a board of {default} cells; give the size as cell_count, or with --cells"
            ))),
            _ => Ok(file),
        }
    }

    fn of_either_form(bytes: &[u8]) -> Result<Self, String> {
        let (text, undecoded) = text_file::decode(bytes);
        let text = without_code_fence(text.trim_start_matches('\u{feff}'));
        if text.contains('\0') {
            return Err(text_file::NOT_TEXT.to_owned());
        } else if text.trim().is_empty() {
            return Err("the file is empty".to_owned());
        } else if !is_json(text) {
            // What could not be decoded is in a title or a name, or makes its own line an error.
            let (request, skipped_lines) = table::read(text)?;
            return Ok(Self { request, skipped_lines, has_default_size: true });
        }
        let (request, has_jumps) = undecoded.map_or_else(|| json::read(text), Err)?;
        let has_default_size = has_jumps && request.board_size == 0 && request.cell_count == 0;
        Ok(Self { request, skipped_lines: Vec::new(), has_default_size })
    }

    fn highest_cell(&self) -> Option<i32> {
        let jumps = self.request.snakes.iter().chain(&self.request.ladders);
        jumps.map(|(&from, &to)| from.max(to)).max()
    }

    /// Advice, if `board_size` seems to be meant as the number of cells.
    pub fn size_hint(&self) -> Option<String> {
        let CreateGameRequest { board_size: side, cell_count, .. } = self.request;
        let fits = self.highest_cell().unwrap_or(DEFAULT_CELLS) <= side;
        (fits && side > 1 && cell_count == 0).then(|| {
            format!(
                r#""board_size": {side} means {side} x {side} cells. For {side} cells, write "cell_count": {side}"#
            )
        })
    }
}

/// The fence comes along when a board is copied from a chat or a README. Line numbers stay true.
fn without_code_fence(text: &str) -> &str {
    let Some(fenced) = text.strip_prefix("```") else { return text };
    fenced.trim_start_matches(char::is_alphanumeric).trim_end().trim_end_matches('`')
}

/// A title such as `[snakes]` is no list, and a brace in a jump's note opens no object.
fn is_json(text: &str) -> bool {
    let list = text.trim_start().strip_prefix('[');
    let mut above_jumps = text.lines().take_while(|line| !line.starts_with(char::is_numeric));
    above_jumps.any(|line| line.contains('{'))
        || list.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}
