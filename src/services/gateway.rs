//! `GatewayService`: which RPCs one stream can carry, and the handler of each.

use std::sync::Arc;

use tonic::Status;

use crate::contract::fields;
use crate::engine::Error;
use crate::games::{ladders, snake};
use crate::transport::multiplex::{self, Reply, Rpcs};
use crate::transport::{Admitted, Method, Rpc, Service};
use crate::v1::answer::Response;
use crate::v1::call::Request;
use crate::v1::*;

pub fn service(ladders: Arc<ladders::Handlers>, snake: Arc<snake::Handlers>) -> Service {
    multiplex::service(Gateway { ladders, snake })
}

struct Gateway {
    ladders: Arc<ladders::Handlers>,
    snake: Arc<snake::Handlers>,
}

/// A row for each RPC: its case in `Call` and in `Answer`, its request, its game and its reply.
/// A stream's responses come encoded, so its row names the field of `Answer` that holds them.
macro_rules! carry {
    ($($case:ident($request:ty) of $game:ident: $reply:ident $(in $field:ident)?;)+) => {
        enum Row {
            $($case),+
        }

        impl Rpcs for Gateway {
            fn methods() -> Vec<Method> {
                vec![$(<$game::Handlers as Rpc<$request>>::method()),+]
            }

            fn describe(request: &Request) -> Option<(usize, &str)> {
                match request {
                    $(Request::$case(request) => Some((Row::$case as usize, &request.game_id)),)+
                    Request::Unwatch(_) => None,
                }
            }

            async fn answer(&self, admitted: Arc<Admitted>, request: Request) -> Result<Reply, Status> {
                match request {
                    $(Request::$case(request) => {
                        Ok(carry!(@$reply $case $($field)?, self.$game.answer(admitted, request).await?))
                    })+
                    Request::Unwatch(_) => Err(Error::bug("an unwatch reached the handlers").into()),
                }
            }
        }
    };
    (@One $case:ident, $response:expr) => {
        Reply::One(Response::$case($response))
    };
    (@Many $case:ident $field:ident, $responses:expr) => {
        Reply::Many(fields::answer::$field.number(), $responses.messages)
    };
}

carry! {
    HoldDice(HoldDiceRequest) of ladders: One;
    RollDiceAndMove(RollDiceAndMoveRequest) of ladders: One;
    WatchGame(WatchGameRequest) of ladders: Many in WATCH_GAME;
    SteerSnake(SteerSnakeRequest) of snake: One;
    TickSnakeGame(TickSnakeGameRequest) of snake: One;
    WatchSnakeGame(WatchSnakeGameRequest) of snake: Many in WATCH_SNAKE_GAME;
}
