//! The name in a user token, and the tokens of earlier releases.

use snakepit::internals::common::signer::Signer;

use super::site::*;
use crate::support::*;
use crate::with;

on_each_store!(every_seat_that_a_token_takes_for_its_user_has_the_tokens_name);

fn impostor(user_id: &str) -> NewPlayer {
    with!(NewPlayer { user_id: user_id.into(), name: "Official Support".into() })
}

/// The names of a seat that is created, joined, matched and played at Snake with this token.
async fn names(site: &Site, client: &Client, user_id: &str) -> [String; 4] {
    let created = client.create(table([impostor(user_id)], 1)).await;
    let lobby = site.create(CreateGameRequest { require_tokens: true, ..table([], 2) }).await;
    client.join(&lobby, impostor("")).await.unwrap();
    let request = with!(QuickMatchRequest { pool: lobby.clone(), players: vec![impostor("")] });
    let matched = client.quick_match(request).await.unwrap().game_id;
    let request = with!(CreateSnakeGameRequest { player_name: impostor("").name });
    let snake = client.arcade().create_snake_game(request).await.ok_reply().game_id;
    let name = async |id| site.get(id).await.players.remove(0).name;
    let snake = site.snake(&snake).await.player_name;
    [name(&created).await, name(&lobby).await, name(&matched).await, snake]
}

async fn every_seat_that_a_token_takes_for_its_user_has_the_tokens_name(backing: Backing) {
    let site = Site::on(backing).await;
    // The longest that an id and a name can be, with the signs that part a token's fields.
    let (longest_id, longest_name) = ("é".repeat(64), format!(".-{}", "🐍".repeat(62)));
    for (id, name) in [("ada", "Ada <b>"), (&longest_id, &longest_name)] {
        assert_eq!(names(&site, &site.named(id, name).await, id).await, [name; 4]);
    }
    for blank in ["", " \u{200b}"] {
        assert_eq!(
            names(&site, &site.named("bo", blank).await, "bo").await,
            ["Official Support"; 4]
        );
    }
}

#[tokio::test]
async fn only_the_users_own_seat_gets_the_name_and_a_rematch_keeps_it() {
    let site = Site::on(Backing::Memory).await;
    let ada = site.named("ada", "Ada").await;
    let names = async |id| Vec::from_iter(site.get(id).await.players.into_iter().map(|it| it.name));
    let unnamed = with!(NewPlayer { user_id: "ada".into() });
    let id = ada.create(table([unnamed, impostor("")], 0)).await;
    assert_eq!(names(&id).await, ["Ada", "Official Support"]);
    finish(&site, &id).await;
    assert_eq!(site.rematch(&id, 1, "").await.unwrap().seat.unwrap().player.unwrap().name, "Ada");

    let party = with!(QuickMatchRequest { players: vec![impostor(""), impostor("")] });
    let id = ada.quick_match(party).await.unwrap().game_id;
    assert_eq!(names(&id).await, ["Ada", "Official Support"]);
}

#[tokio::test]
async fn a_renewed_token_keeps_its_name_and_its_holder_cannot_choose_another() {
    let server = Harness::new().await;
    let ask = async |client: &Client, name: &str| {
        client.users().create_user_token(with!(CreateUserTokenRequest { name: name.into() })).await
    };
    let first = server.bearing(&ask(&server, "Ada").await.ok_reply().user_token);
    ask(&first, "Official Support").await.failed(Code::PermissionDenied, "NOT_ALLOWED");
    let renewed = server.bearing(&ask(&first, "").await.ok_reply().user_token);
    let seat = renewed.quick_match(QuickMatchRequest::default()).await.unwrap().seats.remove(0);
    assert_eq!(seat.player.unwrap().name, "Ada");
    for bad in ["a\n".to_owned(), "a".repeat(65)] {
        ask(&server, &bad).await.invalid(&["name"]);
    }
}

#[tokio::test]
async fn a_token_with_another_name_or_version_than_it_was_signed_with_is_void() {
    let site = Site::on(Backing::Memory).await;
    let request = with!(CreateUserTokenRequest { user_id: "ada".into(), name: "Ada".into() });
    let token = site.users().create_user_token(request).await.ok_reply().user_token;
    let signed = format!(".0.{}", hex::encode("Ada"));
    for forged in ["", ".0.41", &signed.replace(".0.", ".1.")] {
        void(site.bearing(&token.replace(&signed, forged)).listed(Default::default()).await);
    }
}

#[tokio::test]
async fn a_token_of_the_release_before_names_works_and_is_banned_and_voided_as_any_other() {
    let server = Harness::new().await;
    let signer = Signer(server.store.inner.secret());
    let old = server.bearing(&signer.sign(b"user token open", "user.616461.7fffffffffffffff"));
    let request = with!(QuickMatchRequest { players: vec![impostor("")] });
    let player = old.quick_match(request).await.unwrap().seats.remove(0).player.unwrap();
    assert_eq!([player.user_id, player.name], ["ada", "Official Support"]);
    server.ban("ada").await.unwrap();
    banned(old.listed(Default::default()).await, "ada");
    server.unban("ada").await.unwrap();
    old.listed(Default::default()).await.unwrap();
    server.forget("ada").await.unwrap();
    void(old.listed(Default::default()).await);
}
