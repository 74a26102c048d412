//! Snakepit: a game server where a game is never lost and never wrong.
//!
//! Start a [`Server`] in your own process, and call it with the generated clients in [`v1`]:
//!
//! ```
//! use snakepit::v1::{CreateGameRequest, game_service_client::GameServiceClient};
//! use snakepit::{Config, Server};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::start(Config::in_memory()).await?;
//! let mut games = GameServiceClient::connect(server.url()).await?;
//! let created = games.create_game(CreateGameRequest { player_ids: vec![1, 2], ..Default::default() }).await?;
//! assert_eq!(created.into_inner().game.map(|game| game.players.len()), Some(2));
//! server.stop().await;
//! # Ok(()) }
//! ```

mod cli;
mod common;
mod contract;
mod engine;
mod games;
mod server;
mod services;
mod store;
mod transport;

pub use cli::run_command_line;
pub use contract::v1;
pub use server::{Config, Server, StartError, Storage};

/// The crate's insides, for its own tests, benchmarks and fuzz targets. Not a stable API.
#[cfg(feature = "internals")]
pub mod internals {
    pub use crate::games::ladders::board_file::{BadBoardFile, read_board_file};

    pub mod common {
        pub use crate::common::*;
    }
    pub mod contract {
        pub use crate::contract::*;
    }
    pub mod engine {
        pub use crate::engine::*;
    }
    pub mod games {
        pub use crate::games::*;
    }
    pub mod store {
        pub use crate::store::*;
    }
    pub mod transport {
        pub use crate::transport::*;
    }

    /// Starts a server on a store, a clock and a random generator of the caller's own.
    pub async fn start(
        config: crate::Config,
        store: std::sync::Arc<dyn store::Store>,
        clock: engine::Clock,
        random: engine::Random,
    ) -> Result<crate::Server, crate::StartError> {
        crate::Server::start_with(config, Some(store), clock, random).await
    }
}
