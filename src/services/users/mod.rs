//! `UserService`: who a player is across games, the way back to their seats, bans and erasure.

mod removal;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use tonic::{Code, Status};

use crate::common::ids::GameId;
use crate::common::protobuf::{duration_field, time, timestamp};
use crate::common::text::unless_blank;
use crate::common::time::Time;
use crate::common::violations::{MAX_PLAYER_NAME, Violations};
use crate::engine::{Call, Error, Secrets, Shared, User};
use crate::games::Games;
use crate::games::ladders::game::Ladders;
use crate::games::snake::{self, game::Snake};
use crate::store::UserChange;
use crate::transport::{Principal, Role, Service, UserTokens, service, status};
use crate::v1::*;

const DEFAULT_LIFETIME: Duration = Duration::from_hours(30 * 24);
const LIFETIMES: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_hours(400 * 24);

service! {
    impl user_service_server::UserService for Handlers as UserServiceServer;

    create_user_token(CreateUserTokenRequest) -> CreateUserTokenResponse: Compute;
    get_seat(GetSeatRequest) -> GetSeatResponse: List;
    ban_user(BanUserRequest) -> BanUserResponse: Trusted, at Discovered;
    unban_user(UnbanUserRequest) -> UnbanUserResponse: Trusted;
    forget_user(ForgetUserRequest) -> ForgetUserResponse: Trusted, at Discovered;
}

pub fn service(shared: Arc<Shared>, games: Games) -> Service {
    let tokens = UserTokens { signer: shared.signer(), clock: shared.clock };
    Arc::new(Handlers { shared, games, tokens }).service()
}

struct Handlers {
    shared: Arc<Shared>,
    games: Games,
    tokens: UserTokens,
}

impl Handlers {
    async fn create_user_token(
        &self,
        caller: Principal,
        request: CreateUserTokenRequest,
    ) -> Result<CreateUserTokenResponse, Error> {
        let sender = caller.sender();
        let (issuer, id) = (caller.issuer()?, sender.user_for(request.user_id)?);
        let name = unless_blank(request.name);
        if !name.is_empty() && !sender.is_trusted() {
            return Err(Error::NotAllowed("name: only a trusted caller may put a name in a token"));
        }
        let mut violations = Violations::default();
        violations.check_user_id("user_id", &id);
        violations.check_text("name", &name, MAX_PLAYER_NAME);
        let lifetime = duration_field("lifetime", request.lifetime, &mut violations)
            .unwrap_or(DEFAULT_LIFETIME);
        if !LIFETIMES.contains(&lifetime) {
            violations.add(
                "lifetime",
                format_args!("{lifetime:?} is out of range; use 1 second to 400 days"),
            );
        }
        violations.or(())?;

        let user = match sender.user {
            // A renewal keeps its version, so it is void whenever the token before it is.
            Some(renewed) => Arc::unwrap_or_clone(renewed),
            None if id.is_empty() => {
                User { id: format!("guest-{}", self.shared.random.uuid()), name, version: 0 }
            }
            None => {
                let admitted = self.shared.admit(None, &[&id]).await?;
                User { version: admitted.first().map_or(0, |read| read.version), id, name }
            }
        };
        let expires = self.tokens.clock.now() + lifetime;
        Ok(CreateUserTokenResponse {
            user_token: self.tokens.make(issuer, &user, expires),
            user_id: user.id,
            expire_time: Some(timestamp(expires)),
        })
    }

    async fn get_seat(
        &self,
        caller: Principal,
        request: GetSeatRequest,
    ) -> Result<GetSeatResponse, Status> {
        let user = caller.sender().user_for(request.user_id)?;
        let mut violations = Violations::default();
        if violations.check_user_id("user_id", &user) && user.is_empty() {
            violations.add("user_id", "missing; name a user, or send a user token");
        }
        violations.or(()).map_err(Error::Invalid)?;

        let call = Call::internal(GameId::parse(&request.game_id), caller.account);
        let Games { ladders, snake } = &self.games;
        let seat = match ladders.peek(&call, |game, secrets| at_ladders(&user, game, secrets)).await
        {
            Err(Error::GameNotFound) => {
                snake.peek(&call, |game, secrets| at_snake(&user, game, secrets)).await
            }
            seat => seat,
        };
        seat?.ok_or_else(|| {
            let message = "this user is not the game's host, and has no seat in it";
            status::new(Code::NotFound, ErrorReason::PlayerNotInGame, message, None)
        })
    }

    async fn ban_user(&self, request: BanUserRequest) -> Result<BanUserResponse, Status> {
        let until = request.end_time.map_or(Time(i64::MAX), time);
        let mut violations = check_named(&request.user_id);
        if until <= self.shared.clock.now() {
            violations.add("end_time", "is in the past; to lift a ban, call UnbanUser");
        }
        violations.or(()).map_err(Error::Invalid)?;
        removal::ban(&self.shared, &self.games, &request.user_id, until).await?;
        Ok(BanUserResponse {})
    }

    async fn unban_user(&self, request: UnbanUserRequest) -> Result<UnbanUserResponse, Error> {
        check_named(&request.user_id).or(())?;
        self.shared.change_user(&request.user_id, UserChange::BanUntil(0)).await?;
        Ok(UnbanUserResponse {})
    }

    async fn forget_user(&self, request: ForgetUserRequest) -> Result<ForgetUserResponse, Status> {
        check_named(&request.user_id).or(()).map_err(Error::Invalid)?;
        removal::forget(&self.shared, &self.games, &request.user_id).await?;
        Ok(ForgetUserResponse {})
    }
}

/// What is wrong with a `user_id` that must be set.
fn check_named(user: &str) -> Violations {
    let mut violations = Violations::default();
    if violations.check_user_id("user_id", user) && user.is_empty() {
        violations.add("user_id", "missing; name a user");
    }
    violations
}

fn at_ladders(user: &str, ladders: &Ladders, secrets: &Secrets) -> Option<GetSeatResponse> {
    let player_id = ladders.game.seat_of(user).map(|player| player.id.0);
    let host = (secrets.host.as_deref() == Some(user)).then_some(Role::Host);
    let token = |role: Option<Role>, key| role.map(|role| role.token(key)).unwrap_or_default();
    (player_id.is_some() || host.is_some()).then(|| GetSeatResponse {
        player_id,
        player_token: token(player_id.map(Role::Player), secrets.token_key.as_ref()),
        host_token: token(host, secrets.key_of_host()),
    })
}

fn at_snake(user: &str, game: &Snake, secrets: &Secrets) -> Option<GetSeatResponse> {
    let player_token = snake::ROLE.token(secrets.token_key.as_ref());
    (game.metadata.user_id == user).then(|| GetSeatResponse { player_token, ..Default::default() })
}
