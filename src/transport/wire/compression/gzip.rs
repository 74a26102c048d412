//! Compressing bytes, and decompressing a request in time that its length bounds.

use tokio::task::yield_now;
use tonic::Status;
use zlib_rs::{
    DeflateConfig, Inflate, InflateFlush, ReturnCode, Status as Progress, compress_slice,
};

/// The largest window, plus zlib's mark for the gzip format.
const GZIP: u8 = 15 + 16;
/// A block of a few bytes can take as long to set up as a kilobyte takes to decompress. So a
/// message may have this many blocks, and one more for each kilobyte that it has given so far.
/// A member's header counts as one.
const FREE_BLOCKS: usize = 64;
const BYTES_PER_BLOCK: usize = 1 << 10;
/// A step ends with its block, or when it has given this much.
const STEP_BYTES: usize = 8 << 10;
/// Other tasks get to run after this many steps.
const STEPS_AT_ONCE: usize = 16;
/// Up to this length, compressing would save a few packets at most.
pub const MAX_PLAIN_BYTES: usize = 8 << 10;

/// zlib's numbers. Its level 1 has fixed codes, which suit protobuf badly.
#[derive(Clone, Copy)]
pub enum Level {
    Fast = 2,
    Best = 9,
}

/// `None` if `plain` is short, or would not shrink by an eighth.
pub fn compress(plain: &[u8], level: Level) -> Option<Vec<u8>> {
    if plain.len() <= MAX_PLAIN_BYTES {
        return None;
    }
    let config =
        DeflateConfig { level: level as i32, window_bits: GZIP.into(), ..DeflateConfig::default() };
    let mut room = vec![0; plain.len() - plain.len() / 8];
    let (compressed, code) = compress_slice(&mut room, plain, config);
    (code == ReturnCode::Ok).then(|| compressed.to_vec())
}

/// Gives what `compressed` holds to `take`, a piece at a time. It may be any number of members,
/// or none, since clients leave an empty message as it is.
pub async fn decompress(
    mut compressed: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), Status>,
) -> Result<(), Status> {
    let (mut piece, mut steps, mut blocks, mut given) = (vec![0; STEP_BYTES], 0, 0, 0);
    while !compressed.is_empty() {
        let mut member = Inflate::new(true, GZIP);
        loop {
            let (progress, length) = step(&mut member, &mut compressed, &mut piece)?;
            take(&piece[..length])?;
            (steps, given) = (steps + 1, given + length);
            match progress {
                Progress::StreamEnd => break,
                Progress::BufError if compressed.is_empty() => {
                    return Err(damaged("it ends early"));
                }
                Progress::Ok | Progress::BufError => blocks += usize::from(length < STEP_BYTES),
            }
            if blocks > FREE_BLOCKS + given / BYTES_PER_BLOCK {
                return Err(Status::invalid_argument(
                    "the request's gzip has too many blocks for what it holds; compress the message in one piece",
                ));
            }
            if steps % STEPS_AT_ONCE == 0 {
                yield_now().await;
            }
        }
    }
    Ok(())
}

/// Moves `compressed` past what it has read, and gives how much of `piece` it has filled.
fn step(
    member: &mut Inflate,
    compressed: &mut &[u8],
    piece: &mut [u8],
) -> Result<(Progress, usize), Status> {
    let (read, written) = (member.total_in(), member.total_out());
    let progress = member
        .decompress(compressed, piece, InflateFlush::Block)
        .map_err(|error| damaged(member.error_message().unwrap_or(error.as_str())))?;
    let [read, written] = [member.total_in() - read, member.total_out() - written]
        .map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    *compressed = compressed.get(read..).unwrap_or_default();
    Ok((progress, written.min(piece.len())))
}

fn damaged(cause: &str) -> Status {
    Status::invalid_argument(format!("the request's gzip is damaged: {cause}"))
}
