//! The other servers, as a renewal of the lease shows them: whether each is alive, and how loaded.

use std::io::ErrorKind;
use std::time::Duration;

use http::Uri;
use tokio::net::TcpStream;
use tokio::time::timeout;
use uuid::Uuid;

use crate::store::Surplus;

const REFUSAL_WITHIN: Duration = Duration::from_secs(1);
/// Loads that differ by no more than this many games, or a tenth of the mean, are even.
const SLACK: usize = 4;
/// A server hands over this many games at once, or a fiftieth of its games if that is more.
const GAMES_AT_ONCE: usize = 10;

#[derive(Clone)]
pub struct Member {
    pub id: Uuid,
    pub url: String,
    /// `None` if it takes no games from the others.
    pub games: Option<usize>,
    /// It has missed its renewals, and its connection to the database is gone.
    pub has_vanished: bool,
}

impl Member {
    /// False for a port that is silent or out of reach, since its server may be alive.
    pub async fn refuses_connections(&self) -> bool {
        let url: Uri = self.url.parse().unwrap_or_default();
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let port =
            url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 });
        let connected = timeout(REFUSAL_WITHIN, TcpStream::connect((host, port))).await;
        matches!(connected, Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused)
    }
}

/// What a server with `own` games should now hand to the server with fewest.
pub fn surplus(own: usize, others: &[Member]) -> Option<Surplus> {
    let loads = || others.iter().filter_map(|member| Some((member.games?, member.id)));
    let (fewest, to) = loads().min()?;
    let mean = (own + loads().map(|(games, _)| games).sum::<usize>()) / (1 + loads().count());
    let gap = own.checked_sub(fewest).filter(|&gap| gap > SLACK.max(mean / 10))?;
    let games = own.saturating_sub(mean).min(gap / 2).min(GAMES_AT_ONCE.max(own / 50));
    (games > 0).then_some(Surplus { to, games })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_come_near_even_a_little_at_a_time_and_then_stay() {
        for mut loads in [vec![92, 58, 0], vec![5, 0], vec![20_000, 0, 0, 7_000], vec![3, 0, 1]] {
            let (total, mut moved) = (loads.iter().sum::<usize>(), 0);
            loop {
                let member = |(id, &games)| Member {
                    id: Uuid::from_u128(id),
                    url: String::new(),
                    games: Some(games),
                    has_vanished: false,
                };
                let (all, before) = (Vec::from_iter((0..).zip(&loads).map(member)), moved);
                for n in 0..loads.len() {
                    let others = [&all[..n], &all[n + 1..]].concat();
                    if let Some(Surplus { to, games }) = surplus(all[n].games.unwrap(), &others) {
                        assert!(games <= 10.max(total / 50));
                        loads[n] -= games;
                        loads[to.as_u128() as usize] += games;
                        moved += games;
                    }
                }
                assert!(moved <= total, "games go to and fro: {loads:?}");
                if moved == before {
                    break;
                }
            }
            let spread = loads.iter().max().unwrap() - loads.iter().min().unwrap();
            assert!(spread <= 4.max(total / loads.len() / 10), "{loads:?}");
        }
    }
}
