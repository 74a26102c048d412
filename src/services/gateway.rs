//! `GatewayService`: which RPCs one stream can carry, and the handler of each.

use std::sync::Arc;

use futures_util::TryFutureExt;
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

/// A row for each RPC: its case in `Call` and in `Answer`, its request, its game, its reply and
/// its field. All of a stream's futures have the size of the largest, so those of rare calls are
/// `Boxed`. A `New` game's call is too, and names no game.
macro_rules! carry {
    ($($case:ident($request:ty) of $game:ident: $reply:ident in $field:ident;)+) => {
        enum Row {
            $($case),+
        }

        impl Rpcs for Gateway {
            fn methods() -> Vec<(u32, Method)> {
                vec![$((fields::call::$field.number(), <$game::Handlers as Rpc<$request>>::method())),+]
            }

            fn describe(request: &Request) -> Option<(usize, &str)> {
                match request {
                    $(Request::$case(request) => Some((Row::$case as usize, carry!(@game $reply request))),)+
                    Request::Unwatch(_) => None,
                }
            }

            async fn answer(&self, admitted: Arc<Admitted>, request: Request) -> Result<Reply, Status> {
                match request {
                    $(Request::$case(request) => {
                        Ok(carry!(@$reply $case $field, self.$game, admitted, request))
                    })+
                    Request::Unwatch(_) => Err(Error::bug("an unwatch reached the handlers").into()),
                }
            }
        }
    };
    (@game New $request:ident) => {{
        let _ = $request;
        ""
    }};
    (@game $reply:ident $request:ident) => {
        &$request.game_id
    };
    (@One $case:ident $field:ident, $on:expr, $admitted:ident, $request:expr) => {
        Reply::One(Response::$case($on.answer($admitted, $request).await?))
    };
    (@Boxed $case:ident $field:ident, $on:expr, $admitted:ident, $request:expr) => {{
        let answering = Box::pin($on.answer($admitted, $request).map_ok(Box::new));
        Reply::One(Response::$case(answering.await?))
    }};
    (@New $case:ident $field:ident, $on:expr, $admitted:ident, $request:expr) => {
        carry!(@Boxed $case $field, $on, $admitted, *$request)
    };
    (@Many $case:ident $field:ident, $on:expr, $admitted:ident, $request:expr) => {
        Reply::Many(fields::answer::$field.number(), $on.answer($admitted, $request).await?.messages)
    };
}

carry! {
    HoldDice(HoldDiceRequest) of ladders: One in HOLD_DICE;
    RollDiceAndMove(RollDiceAndMoveRequest) of ladders: One in ROLL_DICE_AND_MOVE;
    WatchGame(WatchGameRequest) of ladders: Many in WATCH_GAME;
    SteerSnake(SteerSnakeRequest) of snake: One in STEER_SNAKE;
    TickSnakeGame(TickSnakeGameRequest) of snake: One in TICK_SNAKE_GAME;
    WatchSnakeGame(WatchSnakeGameRequest) of snake: Many in WATCH_SNAKE_GAME;
    CreateGame(CreateGameRequest) of ladders: New in CREATE_GAME;
    CreateSnakeGame(CreateSnakeGameRequest) of snake: New in CREATE_SNAKE_GAME;
    EndSnakeGame(EndSnakeGameRequest) of snake: Boxed in END_SNAKE_GAME;
}
