//! After `ForgetUser` no answer tells of the user, and all else is as it was.

use std::time::Duration;

use snakepit::internals::common::ids::GameId;
use snakepit::internals::store::{self, Record, Rewrite};
use tonic_types::StatusExt;

use super::life::*;
use super::site::*;
use crate::support::*;
use crate::with;

on_each_store!(
    every_answer_and_every_retry_changes_only_by_defaults_in_place_of_the_user,
    everybody_elses_games_streams_cursors_pages_and_ranks_go_on,
    a_forgotten_player_has_no_rematch_and_the_others_have_one_without_them,
    a_game_past_its_checkpoint_forgets_a_player_a_latecomer_and_a_host,
    tokens_made_so_far_are_void_and_a_ban_stays,
    a_damaged_game_is_named_and_once_it_is_deleted_a_repeat_finishes,
);

async fn every_answer_and_every_retry_changes_only_by_defaults_in_place_of_the_user(
    backing: Backing,
) {
    let mut site = Site::on(backing).await;
    let first_answers = live(&site).await;
    let hosted = host(&site).await;
    // She leaves her games first, so that forgetting adds no event.
    site.ban(ID).await.unwrap();
    site.unban(ID).await.unwrap();
    let before = sweep_games(&site).await;
    for _ in 0..2 {
        site.forget(ID).await.unwrap();
        live(&site).await.assert_anonymized(&first_answers);
        sweep_games(&site).await.assert_anonymized(&before);
        assert_forgotten(&site).await;
        void(site.bearing(&hosted.host_token).cancel(&hosted.game_id).await);
        site.crash().await;
    }
}

async fn everybody_elses_games_streams_cursors_pages_and_ranks_go_on(backing: Backing) {
    let site = Site::on(backing).await;
    live(&site).await;
    won(&site, [other("bo"), ottoline()], &["all"]).await;
    won(&site, [other("cy"), other("bo")], &["all"]).await;
    let players = [ottoline(), other("bo"), other("cy"), other("dee")];
    let four = CreateGameRequest { require_tokens: true, ..table(players, 0) };
    let CreateGameResponse { game_id: id, player_tokens, host_token, .. } =
        site.games().create_game(four).await.ok_reply();
    site.hold(&id, 1).await;
    let mut watcher = site.watch(&id, 2).await;
    let (mut feed, cursor) =
        site.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    let bos = with!(ListGamesRequest { user_id: "bo".into(), page_size: 2 });
    let page_token = site.games().list_games(bos.clone()).await.ok_reply().next_page_token;
    let second_page = async || {
        site.listed(ListGamesRequest { page_token: page_token.clone(), ..bos.clone() })
            .await
            .unwrap()
    };
    let listed = second_page().await;

    site.forget(ID).await.unwrap();
    assert_forgotten(&site).await;
    site.bearing(&player_tokens[&2]).turn(&id, 2).await;
    site.bearing(&host_token).set_capacity(&id, 8, Some(1)).await.unwrap();
    assert_eq!(watcher.take(4).await, site.history(&id).await[2..]);
    assert_eq!(site.story(&id).await.len(), 5);
    assert_eq!(feed.next().await.1, site.feed_after(&cursor).await.unwrap().next().await.1);
    assert_eq!(second_page().await, listed);
    assert_eq!(site.standings(LeaderboardKind::LaddersWins, "all").await, ["1 bo 1/3", "2 cy 1/1"]);
}

async fn a_forgotten_player_has_no_rematch_and_the_others_have_one_without_them(backing: Backing) {
    let mut site = Site::on(backing).await;
    let pair = won(&site, [other("bo"), ottoline()], &[]).await;
    let three = table([other("bo"), other("cy"), ottoline()], 0);
    let CreateGameResponse { game_id: id, player_tokens, .. } = site
        .games()
        .create_game(CreateGameRequest { members_only: true, ..three })
        .await
        .ok_reply();
    finish(&site, &id).await;
    site.ban(ID).await.unwrap();
    site.forget(ID).await.unwrap();
    for _ in 0..2 {
        let hers = site.bearing(&player_tokens[&3]).rematch(&id, 3, "").await;
        hers.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
        site.rematch(&pair, 1, "").await.failed(Code::FailedPrecondition, "WRONG_STATUS");
        site.crash().await;
    }
    site.rematch(&id, 1, "").await.unwrap();
    let next = site.rematch(&id, 2, "").await.unwrap().game_id;
    assert_eq!(site.get(&next).await.status(), GameStatus::Running);
    assert_forgotten(&site).await;
}

/// All of a game's records, and its claim.
async fn stored(site: &Site, id: &str) -> (Vec<Record>, store::Claim) {
    let store = &site.harness.store.inner;
    let found = store.find(GameId::parse(id).unwrap(), store::Kind(1)).await.unwrap().unwrap();
    (store.read(found.key, 0, 2_000).await.unwrap(), store.claim(found.key).await.unwrap())
}

async fn a_game_past_its_checkpoint_forgets_a_player_a_latecomer_and_a_host(backing: Backing) {
    let mut site = Site::on(backing).await;
    let players = [
        ottoline(),
        with!(NewPlayer { piece: "bo".into() }),
        with!(NewPlayer { piece: "cy".into() }),
    ];
    let request =
        CreateGameRequest { rules: Some(with!(Rules { late_join: true })), ..table(players, 2) };
    let created = site.signed_in(ID).await.games().create_game(request).await.ok_reply();
    let id = &created.game_id;
    site.start(id).await.unwrap();
    site.leave(id, 1).await.unwrap();
    let early = site.try_hold(id, 2, "early").await.unwrap();
    site.roll(id, 2).await;
    for _ in 0..497 {
        site.turn(id, 2).await;
    }
    // Her second seat is in record 1,000, which also holds the hints of all the ids before it.
    let again = NewPlayer { name: format!("{NAME} again"), piece: "🦄2".into(), ..ottoline() };
    assert_eq!(site.join(id, again).await.unwrap().sequence, 1_000);
    site.leave(id, 4).await.unwrap();
    let (before, (records, _)) = (sweep_games(&site).await, stored(&site, id).await);

    site.crash().await;
    site.forget(ID).await.unwrap();
    for _ in 0..2 {
        sweep_games(&site).await.assert_anonymized(&before);
        assert_forgotten(&site).await;
        void(site.bearing(&created.host_token).cancel(id).await);
        assert_eq!(site.try_hold(id, 2, "early").await.unwrap(), early);
        site.crash().await;
    }
    let pairs = records.into_iter().zip(stored(&site, id).await.0);
    let changed = pairs.filter(|(then, now)| then != now).map(|(then, _)| then.number);
    assert_eq!(Vec::from_iter(changed), [1, 1_000]);
}

async fn tokens_made_so_far_are_void_and_a_ban_stays(backing: Backing) {
    let mut site = Site::on(backing).await;
    let own_games =
        async |site: &Site, token: &str| site.bearing(token).listed(Default::default()).await;
    let mut earlier = Vec::new();
    for _ in 0..2 {
        let token = site.user_token(ID).await;
        assert_eq!(own_games(&site, &token).await.unwrap(), [""; 0]);
        host(&site).await;
        earlier.push(token);
        site.forget(ID).await.unwrap();
        site.unban(ID).await.unwrap();
        site.crash().await;
        for token in &earlier {
            void(own_games(&site, token).await);
        }
    }
    site.ban(ID).await.unwrap();
    site.forget(ID).await.unwrap();
    banned(site.games().create_game(table([ottoline()], 1)).await, ID);
}

async fn a_damaged_game_is_named_and_once_it_is_deleted_a_repeat_finishes(backing: Backing) {
    let mut site = Site::on(backing).await;
    let damaged = site.create(table([ottoline(), other("bo")], 0)).await;
    let sound = site.create(table([ottoline(), other("bo")], 0)).await;
    let (mut records, claim) = stored(&site, &damaged).await;
    records[0].body[5] ^= 1;
    let damage = Rewrite { claim, last: 1, records, checkpoint: Vec::new(), erasure: None };
    site.harness.store.inner.rewrite(damage).await.unwrap();
    site.crash().await;

    for refusal in [site.ban(ID).await, site.forget(ID).await] {
        let status = refusal.failed(Code::DataLoss, "GAME_CORRUPT");
        assert_eq!(status.get_details_error_info().unwrap().metadata["game_id"], damaged);
    }
    let seat = site.get(&sound).await.players.remove(0);
    assert_eq!((&*seat.name, seat.left), ("Player 1", true));
    site.delete(&damaged).await.unwrap();
    site.forget(ID).await.unwrap();
    assert_forgotten(&site).await;
}

#[tokio::test]
async fn a_forgotten_seat_gets_a_piece_that_nobody_else_ever_had_and_labels_stay() {
    let site = Site::on(Backing::Memory).await;
    let labels = labels(&[("for", NAME)]);
    let request =
        CreateGameRequest { labels: labels.clone(), ..table([ottoline(), user("bo")], 3) };
    let id = site.create(request).await;
    site.join(&id, user("cy")).await.unwrap();
    site.leave(&id, 2).await.unwrap();
    site.start(&id).await.unwrap();
    site.forget(ID).await.unwrap();
    let game = site.get(&id).await;
    assert_eq!(Vec::from_iter(game.players.iter().map(|player| &player.piece)), ["C", "B"]);
    assert_eq!(game.labels, labels);
    site.story(&id).await;
}

#[tokio::test(start_paused = true)]
async fn a_watcher_who_is_behind_never_hears_of_the_user_even_if_the_stores_answer_is_lost() {
    for fault in [Fault::None, Fault::LoseAnswer] {
        let site = Site::paused().await;
        // The first event alone is more than a connection takes in for a watcher who does not read.
        let request = CreateGameRequest { open_seats: 3, ..calls::crowded() };
        let request = CreateGameRequest { players: request.players[..250].into(), ..request };
        let id = site.create(request).await;
        let mut watcher = site.harness.connect_narrowly(1).bearing(KEY).watch(&id, 0).await;
        // The connection holds one more answer, which it can send once there is room.
        site.set_capacity(&id, 8, Some(1)).await.unwrap();
        pass(0.01).await;
        let seat = site.join(&id, ottoline()).await.unwrap().player.unwrap().player_id;
        site.leave(&id, seat).await.unwrap();

        // The row's write, and then the game's. A game that is dropped cannot be loaded at once.
        let mut faults = [Fault::None, fault].into_iter();
        site.harness.store.plan(move || faults.next().unwrap_or_default());
        *site.harness.store.next_find.lock().unwrap() = Fault::Refuse;
        while site.forget(ID).await.is_err() {}
        let mut heard = Answers::default();
        watcher.take(4).await.into_iter().for_each(|event| drop(heard.note(event)));
        assert_eq!(heard.mentions(), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn retain_deletes_no_game_while_the_feed_still_tells_of_its_players() {
    let server = Harness::paused_with(|config| config.retain = Some(Duration::from_mins(20))).await;
    won(&server, [ottoline(), other("bo")], &["all"]).await;
    let (gate, deleting) = server.store.gate_next_write();
    deleting.await;
    assert_eq!(server.list().await.len(), 1);
    let rows = server.store.inner.feed(0, 10, 1 << 20).await.unwrap();
    assert!(rows.iter().all(|row| row.body.is_none()));
    gate.add_permits(1);
    eventually("it is deleted", async || server.list().await.is_empty().then_some(())).await;
    server.forget(ID).await.unwrap();
    assert_forgotten(&server).await;
}
