//! User tokens, and the way back to a seat.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::*;
use crate::with;

async fn keyed(guests: bool) -> Harness {
    Harness::paused_with(|config| {
        (config.api_keys, config.guests) = (vec!["old".into(), "new".into()], guests)
    })
    .await
}

async fn own_games(client: &Client) -> Result<Vec<String>, Status> {
    client.listed(ListGamesRequest::default()).await
}

#[tokio::test(start_paused = true)]
async fn a_token_works_until_it_expires_or_its_key_is_withdrawn() {
    let mut server = keyed(false).await;
    let request = CreateUserTokenRequest {
        user_id: "ada.🐍-1".into(),
        lifetime: millis(60_000),
        ..Default::default()
    };
    let brief = server.bearing("new").users().create_user_token(request).await.ok_reply();
    assert_eq!(brief.expire_time, Some((server.now() + Duration::from_mins(1)).into()));
    let (old, new) = (
        server.bearing("old").user_token("ada").await,
        server.bearing("new").user_token("ada").await,
    );
    server.config.api_keys.remove(0);
    server.crash(Duration::from_secs(59)).await;
    own_games(&server.bearing(&brief.user_token)).await.unwrap();
    sleep(Duration::from_secs(1)).await;
    own_games(&server.bearing(&new)).await.unwrap();
    let forged = new.replace(&hex::encode("ada"), &hex::encode("bob"));
    for token in [brief.user_token, old, forged] {
        own_games(&server.bearing(&token))
            .await
            .failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    }
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_new_user_and_renews_it_but_a_vouched_user_must_sign_in_again() {
    let mut server = keyed(true).await;
    let ask = async |client: Client, user_id: &str| {
        client
            .users()
            .create_user_token(with!(CreateUserTokenRequest { user_id: user_id.into() }))
            .await
    };
    let [first, second] =
        [ask(server.clone(), "").await.ok_reply(), ask(server.clone(), "").await.ok_reply()];
    assert!(first.user_id.starts_with("guest-") && first.user_id != second.user_id);
    sleep(Duration::from_secs(1)).await;
    let renewed = ask(server.bearing(&first.user_token), "").await.ok_reply();
    assert_eq!(
        (&renewed.user_id, between(first.expire_time, renewed.expire_time).as_secs()),
        (&first.user_id, 1)
    );
    ask(server.bearing(&first.user_token), &second.user_id)
        .await
        .failed(Code::PermissionDenied, "NOT_ALLOWED");
    ask(server.bearing("new").signed_in("ada").await, "")
        .await
        .failed(Code::PermissionDenied, "NOT_ALLOWED");

    server.config.guests = false;
    server.crash(Duration::ZERO).await;
    own_games(&server.bearing(&first.user_token))
        .await
        .failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
}

#[tokio::test(start_paused = true)]
async fn a_user_lists_their_own_games_and_recovers_each_role_on_another_device() {
    let mut server = keyed(true).await;
    let backend = server.bearing("new");
    let [ada, bo] = [backend.user_token("ada").await, backend.user_token("bo").await];
    let hosted = server
        .bearing(&ada)
        .games()
        .create_game(with!(CreateGameRequest { open_seats: 3 }))
        .await
        .ok_reply();
    let id = &hosted.game_id;
    let joined = server.bearing(&bo).join(id, NewPlayer::default()).await.unwrap();
    let snake = server
        .bearing(&bo)
        .arcade()
        .create_snake_game(CreateSnakeGameRequest::default())
        .await
        .ok_reply();
    backend.create(seeded(&[1])).await;
    server.crash(Duration::ZERO).await;

    let (ada, bo) = (server.bearing(&ada), server.bearing(&bo));
    for client in [&ada, &bo] {
        assert_eq!(own_games(client).await.unwrap(), [id.as_str()]);
    }
    assert_eq!(
        (
            ada.list_snakes(SnakeStatus::Ready).await.len(),
            bo.list_snakes(SnakeStatus::Ready).await.len()
        ),
        (0, 1)
    );
    assert_eq!(
        ada.seat(id, "").await.unwrap(),
        with!(GetSeatResponse { host_token: hosted.host_token.clone() })
    );
    let seat =
        with!(GetSeatResponse { player_id: Some(1), player_token: joined.player_token.clone() });
    assert_eq!(
        [bo.seat(id, "").await.unwrap(), backend.seat(id, "bo").await.unwrap()],
        [seat.clone(), seat]
    );
    assert_eq!(
        bo.seat(&snake.game_id, "").await.unwrap(),
        with!(GetSeatResponse { player_token: snake.player_token })
    );

    server.bearing(&joined.player_token).leave(id, 1).await.unwrap();
    bo.seat(id, "").await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    ada.seat(&snake.game_id, "").await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    ada.seat("none", "").await.failed(Code::NotFound, "GAME_NOT_FOUND");
    backend.seat(id, "").await.invalid(&["user_id"]);
}

#[tokio::test(start_paused = true)]
async fn users_neither_share_request_ids_nor_the_rate_of_their_address() {
    let server = keyed(true).await;
    let [ada, bo] =
        [server.bearing("new").signed_in("ada").await, server.bearing("new").signed_in("bo").await];
    let request = with!(CreateGameRequest { open_seats: 1, request_id: "1".into() });
    let id = ada.create(request.clone()).await;
    assert!(ada.create(request.clone()).await == id && bo.create(request.clone()).await != id);
    let refused = loop {
        if let refused @ Err(_) = ada.games().create_game(request.clone()).await {
            break refused;
        }
    };
    limited(refused, "too many new games");
    bo.create(request).await;
    server.create(seeded(&[1])).await;
}

#[tokio::test]
async fn a_bot_that_a_user_seats_is_not_that_user() {
    let server = Harness::new().await;
    let id = server.create(with!(CreateGameRequest { open_seats: 2 })).await;
    assert_eq!(
        server.signed_in("ada").await.join(&id, bot()).await.unwrap().player.unwrap().user_id,
        ""
    );
}

#[tokio::test]
async fn a_bad_user_or_lifetime_is_refused_by_field() {
    let server = Harness::new().await;
    for lifetime in [999, 401 * 86_400_000] {
        let request = CreateUserTokenRequest {
            user_id: "a\n".into(),
            lifetime: millis(lifetime),
            ..Default::default()
        };
        server.users().create_user_token(request).await.invalid(&["user_id", "lifetime"]);
    }
}
