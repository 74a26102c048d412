//! The subcommands against a server that has only the first release's contract.

use snakepit::pb;
use snakepit::pb::game_service_client::GameServiceClient;
use snakepit::pb::game_service_server::{GameService, GameServiceServer};
use tonic::transport::Channel;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::support::{Outcome, Server, labelled, snakepit};
use crate::terminal::Terminal;

/// Hands each call on in that release's messages, which drops every later field.
struct Released(GameServiceClient<Channel>);

macro_rules! hand_on {
    ($($call:ident($request:ident) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl GameService for Released {
            type WatchGameStream = Streaming<pb::WatchGameResponse>;

            $(async fn $call(&self, request: Request<pb::$request>) -> Result<Response<$response>, Status> {
                self.0.clone().$call(request).await
            })*
        }
    };
}

hand_on! {
    create_game(CreateGameRequest) -> pb::CreateGameResponse;
    hold_dice(HoldDiceRequest) -> pb::HoldDiceResponse;
    roll_dice_and_move(RollDiceAndMoveRequest) -> pb::RollDiceAndMoveResponse;
    watch_game(WatchGameRequest) -> Self::WatchGameStream;
    get_game(GetGameRequest) -> pb::GetGameResponse;
    list_games(ListGamesRequest) -> pb::ListGamesResponse;
    join_game(JoinGameRequest) -> pb::JoinGameResponse;
    start_game(StartGameRequest) -> pb::StartGameResponse;
    leave_game(LeaveGameRequest) -> pb::LeaveGameResponse;
    cancel_game(CancelGameRequest) -> pb::CancelGameResponse;
    set_cell_capacity(SetCellCapacityRequest) -> pb::SetCellCapacityResponse;
    analyze_board(AnalyzeBoardRequest) -> pb::AnalyzeBoardResponse;
}

#[tokio::test(flavor = "multi_thread")]
async fn play_falls_back_to_the_plain_buzzer_and_the_rest_says_what_is_missing() {
    let server = Server::start("");
    let released = Released(GameServiceClient::connect(server.url.clone()).await.unwrap());
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap();
    let service = GameServiceServer::new(released);
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    let old = |words: &str| snakepit(&format!("{words} --server {address}"));

    let mut terminal = Terminal::run(old("play --name Ada --bot-delay 60s"));
    assert!(terminal.sees("q quit").text().contains("Buzz! Press Space"));
    terminal.press(" ").sees("Space rolls for Ada").press(" ").sees("Ada rolls");
    terminal.sees("Buzz!").press("x").sees("Leave for good?").press("y").sees("wins by default");
    let id = &server.game_ids().await[0];
    old(&format!("verify {id}")).succeeds();

    server.create(labelled(&[("cup", "spring")])).await;
    assert_eq!(old("list --kind ladders").succeeds().matches("2 players").count(), 2);
    for words in [
        "list --kind ladders --label cup=spring",
        "list --kind ladders --user ada",
        "feed",
        "leaderboard weekly",
        &format!("delete {id}"),
    ] {
        let said = old(words).fails();
        assert!(said.contains("too old"), "{words}: {said}");
    }
    assert!(Terminal::run(old("play --quick")).exits_with(1).contains("too old"));
}
