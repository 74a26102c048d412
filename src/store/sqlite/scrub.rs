//! Leaving no trace of what a caller has asked to erase.
//!
//! `secure_delete` overwrites a deleted row. It misses the copies that SQLite left in the unused
//! parts of pages when it moved that row about, the journal's old pages, and all that format 1
//! deleted without it.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::folder::Folder;
use super::sidecars;

/// In a larger file, the page number that starts other pages could pass for the type of a tree's.
const MAX_PAGES: u64 = 1 << 25;
/// That of rusqlite.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub fn note_erasure(db: &Connection) -> rusqlite::Result<usize> {
    db.prepare_cached("INSERT OR IGNORE INTO meta VALUES ('erased', x'')")?.execute([])
}

pub fn has_erased(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM meta WHERE name = 'erased'")?.exists([])
}

/// The log keeps old versions of pages. It is left as it is if a backup is reading it.
pub fn empty_the_log(db: &Connection) -> rusqlite::Result<()> {
    db.busy_timeout(Duration::from_millis(20))?;
    let emptied = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
    db.busy_timeout(BUSY_TIMEOUT).and(emptied)
}

/// Overwrites every byte that is not in use, in a store that has been closed. A crash at any point
/// leaves it as sound as before.
pub fn run(folder: &Folder) -> Result<(), Box<dyn Error>> {
    let lock = folder.lock()?;
    let (path, db) = (&lock.database, folder.connect()?);
    if db.prepare("SELECT 1 FROM journal")?.exists([])? {
        return Err("the journal could not be filed".into());
    }
    let layout = Layout::of(&db)?;
    db.close().map_err(|(_, error)| error)?;
    if sidecars::beside(path).iter().any(|file| file.exists()) {
        return Err("another program has the database open".into());
    }
    overwrite_unused(path, &layout)?;
    folder.connect()?.execute("DELETE FROM meta WHERE name = 'erased'", [])?;
    Ok(())
}

struct Layout {
    page_size: u32,
    /// Each page that ends a long row, and how many bytes it leaves unused. Its own bytes do not say.
    tails: Vec<(u32, u16)>,
}

impl Layout {
    fn of(db: &Connection) -> rusqlite::Result<Self> {
        let tails = "SELECT pageno, unused FROM dbstat WHERE pagetype = 'overflow' AND unused > 0";
        Ok(Self {
            page_size: db.pragma_query_value(None, "page_size", |row| row.get(0))?,
            tails: db
                .prepare(tails)?
                .query_map([], |row| row.try_into())?
                .collect::<Result<_, _>>()?,
        })
    }
}

/// It follows <https://sqlite.org/fileformat.html>.
fn overwrite_unused(
    path: &Path,
    &Layout { page_size, ref tails }: &Layout,
) -> Result<(), Box<dyn Error>> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let (size, mut page) = (u64::from(page_size), vec![0; usize::try_from(page_size)?]);
    let pages = file.metadata()?.len() / size;
    if pages >= MAX_PAGES {
        return Err("the database is too large to search; use VACUUM".into());
    }
    let zeros = page.clone();
    let clear = |mut file: &File, number: u64, part: Range<usize>| -> Result<(), Box<dyn Error>> {
        file.seek(SeekFrom::Start((number - 1) * size + u64::try_from(part.start)?))?;
        Ok(file.write_all(&zeros[part])?)
    };
    let is_dirty = |page: &[u8], part: &Range<usize>| {
        page.get(part.clone()).is_some_and(|bytes| *bytes != zeros[part.clone()])
    };
    let read = |mut file: &File, number: u64, page: &mut [u8]| {
        file.seek(SeekFrom::Start((number - 1) * size)).and_then(|_| file.read_exact(page))
    };

    let mut all = BufReader::with_capacity(1 << 20, File::open(path)?);
    for number in 1..=pages {
        all.read_exact(&mut page)?;
        for part in unused_in_a_tree(&page).into_iter().filter(|part| is_dirty(&page, part)) {
            clear(&file, number, part)?;
        }
    }

    for &(number, unused) in tails {
        let tail = page.len().saturating_sub(unused.into())..page.len();
        read(&file, number.into(), &mut page)?;
        if is_dirty(&page, &tail) {
            clear(&file, number.into(), tail)?;
        }
    }

    // The list of free pages is a chain of trunks, each with the numbers of some others.
    read(&file, 1, &mut page)?;
    let (mut next, mut trunk) = (number_at::<4>(&page, 32), page.clone());
    for _ in 0..number_at::<4>(&page, 36).unwrap_or(0) {
        let Some(number @ 2..) = next.and_then(|next| u64::try_from(next).ok()) else { break };
        read(&file, number, &mut trunk)?;
        let end = 8 + 4 * number_at::<4>(&trunk, 4).unwrap_or(0);
        let leaves = (8..end).step_by(4).map_while(|at| number_at::<4>(&trunk, at));
        for leaf in leaves.filter_map(|leaf| u64::try_from(leaf).ok()).filter(|&leaf| leaf > 1) {
            read(&file, leaf, &mut page)?;
            if page != zeros {
                clear(&file, leaf, 0..page.len())?;
            }
        }
        if is_dirty(&trunk, &(end..trunk.len())) {
            clear(&file, number, end..trunk.len())?;
        }
        next = number_at::<4>(&trunk, 0);
    }
    Ok(file.flush().and_then(|()| file.sync_all())?)
}

/// The gap between a page's pointers and its cells, and the insides of its free blocks.
fn unused_in_a_tree(page: &[u8]) -> Vec<Range<usize>> {
    let header = match page.first() {
        Some(2 | 5) => 12,
        Some(10 | 13) => 8,
        _ => return Vec::new(),
    };
    let field = |at| number_at::<2>(page, at).unwrap_or(0);
    let later = |&block: &usize| Some(field(block)).filter(|&next| next > block);
    let blocks = std::iter::successors(Some(field(1)).filter(|&first| first > 0), later);
    let blocks = blocks.map(|block| block + 4..block + field(block + 2));
    blocks.chain(std::iter::once(header + 2 * field(3)..field(5))).collect()
}

fn number_at<const BYTES: usize>(page: &[u8], at: usize) -> Option<usize> {
    let bytes = page.get(at..)?.first_chunk::<BYTES>()?;
    Some(bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_bytes_behind_the_end_of_a_long_row_are_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.db");
        let db = Connection::open(&path).unwrap();
        db.execute_batch("PRAGMA secure_delete = FAST; CREATE TABLE rows (body TEXT)").unwrap();
        db.execute("INSERT INTO rows VALUES (?1)", ["Ada ".repeat(4_000)]).unwrap();
        // Each of these leaves most of its last page as it found it.
        let kept = "x".repeat(4_100);
        db.execute_batch("DELETE FROM rows").unwrap();
        for _ in 0..3 {
            db.execute("INSERT INTO rows VALUES (?1)", [&kept]).unwrap();
        }
        let layout = Layout::of(&db).unwrap();
        drop(db);
        let has_name = || std::fs::read(&path).unwrap().windows(3).any(|bytes| bytes == b"Ada");

        overwrite_unused(&path, &Layout { tails: Vec::new(), ..layout }).unwrap();
        assert!(has_name(), "no tail held the name, so the next step would prove nothing");
        overwrite_unused(&path, &layout).unwrap();
        assert!(!has_name());

        let db = Connection::open(&path).unwrap();
        let same = "SELECT count(*) FROM rows WHERE body = ?1";
        assert_eq!(db.query_row(same, [&kept], |row| row.get(0)), Ok(3));
    }
}
