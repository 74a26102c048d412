//! A ban or an erasure that races with each way of taking a seat.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use super::life::{self, ID, ottoline};
use super::site::*;
use crate::support::*;
use crate::with;

on_each_store!(a_seat_that_is_stored_after_the_removal_has_answered_is_refused);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Create,
    Host,
    Snake,
    Join,
    OpenAMatch,
    FillAMatch,
    OpenARematch,
    FillARematch,
    HostARematch,
}

const WAYS: [Way; 9] = [
    Way::Create,
    Way::Host,
    Way::Snake,
    Way::Join,
    Way::OpenAMatch,
    Way::FillAMatch,
    Way::OpenARematch,
    Way::FillARematch,
    Way::HostARematch,
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Removal {
    Ban,
    Forget,
}

type Called = BoxFuture<'static, Result<(), Status>>;

impl Way {
    /// Sets the stage, and gives the call that takes the seat.
    async fn prepare(self, site: &Site) -> Called {
        let (backend, hers) = (Client::clone(site), site.signed_in(ID).await);
        let matching = |player| with!(QuickMatchRequest { players: vec![player] });
        match self {
            Self::Create | Self::Host => {
                let request = table(Vec::from_iter((self == Self::Create).then(ottoline)), 2);
                async move { hers.games().create_game(request).await.map(drop) }.boxed()
            }
            Self::Snake => {
                let request = CreateSnakeGameRequest::default();
                async move { hers.arcade().create_snake_game(request).await.map(drop) }.boxed()
            }
            Self::Join => {
                let lobby = CreateGameRequest { require_tokens: true, ..table([], 2) };
                let id = site.create(lobby).await;
                async move { hers.join(&id, ottoline()).await.map(drop) }.boxed()
            }
            Self::OpenAMatch | Self::FillAMatch => {
                if self == Self::FillAMatch {
                    site.signed_in("bo").await.quick_match(matching(user("bo"))).await.unwrap();
                }
                async move { hers.quick_match(matching(ottoline())).await.map(drop) }.boxed()
            }
            Self::OpenARematch | Self::FillARematch | Self::HostARematch => {
                let (creator, first) = match self {
                    Self::HostARematch => (&hers, NewPlayer::default()),
                    _ => (&backend, ottoline()),
                };
                let request =
                    with!(CreateGameRequest { players: vec![first, NewPlayer::default()] });
                let id = creator.create(request).await;
                site.end_game(&id, "").await.unwrap();
                if self == Self::FillARematch {
                    site.rematch(&id, 2, "").await.unwrap();
                }
                async move { backend.rematch(&id, 1, "").await.map(drop) }.boxed()
            }
        }
    }
}

impl Removal {
    fn call(self, site: &Site) -> Called {
        let backend = Client::clone(site);
        match self {
            Self::Ban => async move { backend.ban(ID).await }.boxed(),
            Self::Forget => async move { backend.forget(ID).await }.boxed(),
        }
    }

    /// A call that was refused must say why, and one that was not must have been undone.
    async fn check(self, site: &Site, way: Way, seated: Result<(), Status>) {
        match self {
            Self::Ban => assert_in_no_game(site, ID).await,
            Self::Forget => life::assert_forgotten(site).await,
        }
        match self {
            _ if seated.is_ok() => {}
            Self::Ban => banned(seated, ID),
            Self::Forget if matches!(way, Way::OpenARematch | Way::FillARematch) => {
                seated.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
            }
            Self::Forget => void(seated),
        }
    }
}

async fn a_seat_that_is_stored_after_the_removal_has_answered_is_refused(backing: Backing) {
    for (way, removal) in
        WAYS.into_iter().flat_map(|it| [(it, Removal::Ban), (it, Removal::Forget)])
    {
        println!("{way:?} against {removal:?}");
        let site = Site::on(backing).await;
        let seating = way.prepare(&site).await;
        let (gate, arrived) = site.harness.store.gate_next_write();
        let seating = tokio::spawn(seating);
        arrived.await;
        removal.call(&site).await.unwrap();
        gate.add_permits(1);
        removal.check(&site, way, seating.await.unwrap()).await;
    }
}

/// Runs the two calls, and holds up each write and each read of a user's row. Whenever all is
/// still, `order` says which of those that wait goes next: the first, once it has run out. Gives
/// each choice that was made, and among how many.
async fn interleave(way: Way, removal: Removal, order: &[usize]) -> Vec<(usize, usize)> {
    let site = Site::paused().await;
    let (seating, store) = (way.prepare(&site).await, &site.harness.store);
    let waiting = Arc::new(Mutex::new(Vec::new()));
    let arrivals = Arc::clone(&waiting);
    store.plans_for_users.store(true, SeqCst);
    store.plan(move || {
        let gate = Arc::new(Semaphore::new(0));
        arrivals.lock().unwrap().push(Arc::clone(&gate));
        Fault::Gate(gate)
    });
    let seating = tokio::spawn(seating);
    pass(0.001).await;
    let (removing, mut choices) = (tokio::spawn(removal.call(&site)), Vec::new());
    while !(seating.is_finished() && removing.is_finished()) {
        pass(0.001).await;
        let mut waiting = waiting.lock().unwrap();
        if !waiting.is_empty() {
            let choice = order.get(choices.len()).copied().unwrap_or(0);
            choices.push((choice, waiting.len()));
            waiting.remove(choice).add_permits(1);
        }
    }
    store.plan(Fault::default);
    removing.await.unwrap().unwrap();
    removal.check(&site, way, seating.await.unwrap()).await;
    choices
}

async fn in_every_order(removal: Removal) {
    for way in WAYS {
        let (mut order, mut orders) = (Vec::new(), 1);
        loop {
            println!("{way:?} in the order {order:?}");
            let choices = interleave(way, removal, &order).await;
            let Some(last) = choices.iter().rposition(|(choice, among)| choice + 1 < *among) else {
                break;
            };
            order = choices[..=last].iter().map(|&(choice, _)| choice).collect();
            order[last] += 1;
            orders += 1;
        }
        assert!(orders >= 3, "{way:?} never raced");
    }
}

#[tokio::test(start_paused = true)]
async fn a_ban_leaves_the_user_in_no_game_in_whatever_order_the_store_is_reached() {
    in_every_order(Removal::Ban).await;
}

#[tokio::test(start_paused = true)]
async fn an_erasure_leaves_no_trace_in_whatever_order_the_store_is_reached() {
    in_every_order(Removal::Forget).await;
}

#[tokio::test(start_paused = true)]
async fn a_rematch_that_begins_once_an_erasure_has_listed_the_users_games_leaves_no_trace() {
    let ways = [Way::OpenARematch, Way::FillARematch, Way::HostARematch];
    for (way, is_stored_last) in ways.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        println!("{way:?}, stored last: {is_stored_last}");
        let site = Site::paused().await;
        let (seating, store) = (way.prepare(&site).await, &site.harness.store);
        let listed = Arc::new(Semaphore::new(0));
        *store.next_listing.lock().unwrap() = Some(Arc::clone(&listed));
        let forgetting = tokio::spawn(Removal::Forget.call(&site));
        pass(0.001).await;
        let (write, arrived) = store.gate_next_write();
        let seating = tokio::spawn(seating);
        arrived.await;
        let gates = if is_stored_last { [listed, write] } else { [write, listed] };
        for gate in gates {
            gate.add_permits(1);
            pass(0.001).await;
        }
        forgetting.await.unwrap().unwrap();
        Removal::Forget.check(&site, way, seating.await.unwrap()).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_ban_that_fails_the_write_of_a_batch_costs_its_other_players_nothing() {
    let site = Site::paused().await;
    let enter = |id| site.quick_match(with!(QuickMatchRequest { players: vec![user(id)] }));
    let (gate, arrived) = site.harness.store.gate_next_write();
    let ban = async {
        arrived.await;
        site.ban("cheat").await.unwrap();
        gate.add_permits(1);
    };
    let (cheat, ada, bo, ()) = tokio::join!(enter("cheat"), enter("ada"), enter("bo"), ban);
    banned(cheat, "cheat");
    assert_eq!(ada.unwrap().game_id, bo.unwrap().game_id);
}
