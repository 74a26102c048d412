//! A folder for each game, with the same four parts: `rules`, which are pure; `codec`, to and from
//! protobuf; `game`, which puts the rules on the engine; and `service`, the RPCs.

pub mod ladders;
pub mod snake;

use std::sync::Arc;

use self::ladders::game::Ladders;
use self::snake::game::Snake;
use crate::engine::{Engine, HasKind, Registry};
use crate::store::Kind;

/// Whatever spans games matches on `GameKind` or destructures `Games`, with no wildcard, so a new
/// row fails the build at each place that does not handle it.
macro_rules! games {
    ($($field:ident: $game:ident, stored as $number:literal and $name:literal;)+) => {
        #[derive(Debug, Clone, Copy)]
        pub enum GameKind {
            $($game = $number),+
        }

        impl GameKind {
            /// `None` for a number that is no game's.
            pub fn of(stored: Kind) -> Option<Self> {
                [$(Self::$game),+].into_iter().find(|&kind| kind as u8 == stored.0)
            }
        }

        /// The registry of every kind of game.
        #[derive(Clone)]
        pub struct Games {
            $(pub $field: Arc<Registry<$game>>),+
        }

        impl Games {
            pub fn register(engine: &Engine) -> Self {
                Self { $($field: engine.register()),+ }
            }
        }

        $(impl HasKind for $game {
            const KIND: Kind = Kind($number);
            const NAME: &'static str = $name;
        })+
    };
}

games! {
    ladders: Ladders, stored as 1 and "ladders";
    snake: Snake, stored as 2 and "snake";
}
