//! The handlers of `ArcadeService`: parse, call the engine, convert.

use std::mem::take;

use tonic::{Request, Response};

use super::access::{Need, Principal};
use super::handlers::{Handlers, Replies, Reply, game_id, replies};
use super::tokens::Role;
use crate::codec::enum_field;
use crate::codec::record::{self, Caller};
use crate::codec::snake::request;
use crate::engine::snake::{Answer, Command};
use crate::engine::{Call, Error, PageRequest};
use crate::rules::violations::Violations;
use crate::v1;

const MAX_TICKS_A_CALL: u16 = 10_000;

type Parsed = Result<(Command, Option<record::Request>), Violations>;

impl Handlers {
    async fn control(
        &self,
        principal: Principal<'_>,
        id: &str,
        parsed: Parsed,
    ) -> Result<Answer, Error> {
        let answer = self.engine.snakes.act(game_id(id)?, |_, secrets| {
            let grant = principal.may(Need::Token(Role::SNAKE), secrets, |_| true)?;
            let (command, request) = parsed?;
            Ok(Call { grant, command, request })
        });
        answer.await
    }
}

/// `asked` has had its game's id taken out.
fn steer(mut asked: v1::SteerSnakeRequest) -> Parsed {
    let mut violations = Violations::default();
    let request = record::Request::new(
        &take(&mut asked.request_id),
        "SteerSnake",
        &asked,
        Caller::Host,
        &mut violations,
    );
    let direction = violations.merge(request::direction("direction", asked.direction));
    direction
        .filter(|_| violations.is_empty())
        .map(|direction| (Command::Steer(direction), request))
        .ok_or(violations)
}

/// `asked` has had its game's id taken out.
fn tick(mut asked: v1::TickSnakeGameRequest) -> Parsed {
    let mut violations = Violations::default();
    let request = record::Request::new(
        &take(&mut asked.request_id),
        "TickSnakeGame",
        &asked,
        Caller::Host,
        &mut violations,
    );
    let count = if asked.count == 0 {
        None
    } else {
        violations.in_range("count", asked.count, 1..=MAX_TICKS_A_CALL)
    };
    let direction =
        violations.merge(request::optional_direction("direction", asked.direction)).flatten();
    violations.or((Command::Tick { count: count.unwrap_or(1), direction }, request))
}

#[tonic::async_trait]
impl v1::arcade_service_server::ArcadeService for Handlers {
    type WatchSnakeGameStream = Replies<v1::WatchSnakeGameResponse>;
    type PlaySnakeReplayStream = Replies<v1::PlaySnakeReplayResponse>;

    async fn create_snake_game(
        &self,
        request: Request<v1::CreateSnakeGameRequest>,
    ) -> Reply<v1::CreateSnakeGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let created = self.engine.snakes.create(asked, principal.may_create()?).await?;
        Ok(Response::new(v1::CreateSnakeGameResponse {
            game_id: created.id.to_string(),
            game: Some(created.creation),
            player_token: Role::SNAKE.token(created.secrets.token_key.as_ref()),
        }))
    }

    async fn start_snake_game(
        &self,
        request: Request<v1::StartSnakeGameRequest>,
    ) -> Reply<v1::StartSnakeGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let answer = self.control(principal, &asked.game_id, Ok((Command::Start, None))).await?;
        Ok(Response::new(v1::StartSnakeGameResponse { game: answer.game }))
    }

    async fn pause_snake_game(
        &self,
        request: Request<v1::PauseSnakeGameRequest>,
    ) -> Reply<v1::PauseSnakeGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let answer = self.control(principal, &asked.game_id, Ok((Command::Pause, None))).await?;
        Ok(Response::new(v1::PauseSnakeGameResponse { game: answer.game }))
    }

    async fn steer_snake(
        &self,
        request: Request<v1::SteerSnakeRequest>,
    ) -> Reply<v1::SteerSnakeResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let answer = self.control(principal, &take(&mut asked.game_id), steer(asked)).await?;
        Ok(Response::new(v1::SteerSnakeResponse { tick: answer.steered_tick }))
    }

    async fn tick_snake_game(
        &self,
        request: Request<v1::TickSnakeGameRequest>,
    ) -> Reply<v1::TickSnakeGameResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let answer = self.control(principal, &take(&mut asked.game_id), tick(asked)).await?;
        Ok(Response::new(v1::TickSnakeGameResponse { game: answer.game }))
    }

    async fn end_snake_game(
        &self,
        request: Request<v1::EndSnakeGameRequest>,
    ) -> Reply<v1::EndSnakeGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let answer = self.control(principal, &asked.game_id, Ok((Command::End, None))).await?;
        Ok(Response::new(v1::EndSnakeGameResponse { game: answer.game }))
    }

    async fn get_snake_game(
        &self,
        request: Request<v1::GetSnakeGameRequest>,
    ) -> Reply<v1::GetSnakeGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let game = self.engine.snakes.read(game_id(&asked.game_id)?, |snake, secrets| {
            principal.may_look(secrets).map(|()| snake.snapshot())
        });
        Ok(Response::new(v1::GetSnakeGameResponse { game: Some(game.await?) }))
    }

    async fn list_snake_games(
        &self,
        request: Request<v1::ListSnakeGamesRequest>,
    ) -> Reply<v1::ListSnakeGamesResponse> {
        let (principal, asked) = self.access.authenticate(request);
        principal.may_list()?;
        let mut violations = Violations::default();
        let status = enum_field::<v1::SnakeStatus>("status", asked.status, &mut violations).into();
        let page = PageRequest { size: asked.page_size, token: &asked.page_token, status };
        let item = |game_id, status, summary| v1::SnakeGameSummary { game_id, status, ..summary };
        let (games, next_page_token) = self.engine.snakes.list(page, violations, item).await?;
        Ok(Response::new(v1::ListSnakeGamesResponse { games, next_page_token }))
    }

    async fn watch_snake_game(
        &self,
        request: Request<v1::WatchSnakeGameRequest>,
    ) -> Reply<Self::WatchSnakeGameStream> {
        let (principal, asked) = self.access.authenticate(request);
        let updates = self
            .engine
            .snakes
            .watch(game_id(&asked.game_id)?, |secrets| principal.may_look(secrets));
        Ok(replies(updates.await?, |update| v1::WatchSnakeGameResponse { update: Some(update) }))
    }

    async fn get_snake_replay(
        &self,
        request: Request<v1::GetSnakeReplayRequest>,
    ) -> Reply<v1::GetSnakeReplayResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let replay = self
            .engine
            .snakes
            .replay(game_id(&asked.game_id)?, |secrets| principal.may_look(secrets));
        Ok(Response::new(v1::GetSnakeReplayResponse { replay: Some(replay.await?) }))
    }

    async fn play_snake_replay(
        &self,
        request: Request<v1::PlaySnakeReplayRequest>,
    ) -> Reply<Self::PlaySnakeReplayStream> {
        let (principal, asked) = self.access.authenticate(request);
        principal.may_create()?;
        Ok(replies(self.engine.snakes.play(asked)?, |update| v1::PlaySnakeReplayResponse {
            update: Some(update),
        }))
    }
}
