import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import snakepit.Dice;
import snakepit.SnakepitClient;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.GameEvent;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.NewPlayer;
import snakepit.v1.Refusal;
import snakepit.v1.RollDiceAndMoveRequest;

/** Three players race for the dice while a watcher prints their game. */
final class Buzzer {
  public static void main(String[] args) throws Exception {
    var address = System.getenv().getOrDefault("SNAKEPIT_SERVER", "http://127.0.0.1:50051");
    var key = System.getenv().getOrDefault("SNAKEPIT_API_KEY", "");
    var threads = Executors.newCachedThreadPool();
    try (var client = SnakepitClient.builder(address).token(key).build()) {
      var request = CreateGameRequest.newBuilder().setRequireTokens(true);
      for (var name : List.of("Red", "Green", "Blue")) {
        request.addPlayers(NewPlayer.newBuilder().setName(name));
      }
      var created = client.games().createGame(request.build());

      var names = new HashMap<Integer, String>();
      var players = new ExecutorCompletionService<Void>(threads);
      for (var player : created.getGame().getPlayersList()) {
        int id = player.getPlayerId();
        names.put(id, player.getName());
        var own = client.withToken(created.getPlayerTokensOrThrow(id));
        players.submit(() -> play(own, created.getGameId(), id));
      }
      var watcher = threads.submit(() -> watch(client, created.getGameId(), names));
      for (int i = 0; i < names.size(); i++) {
        players.take().get();
      }
      System.out.printf("All %d rolls match the commitment%n", Dice.verify(watcher.get()).rolls());
    } finally {
      threads.shutdownNow();
    }
  }

  /** Presses the buzzer until the game is over, and rolls whenever it was first. */
  private static Void play(SnakepitClient client, String gameId, int id)
      throws InterruptedException {
    var hold = HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(id).build();
    var roll = RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(id).build();
    while (true) {
      Thread.sleep(ThreadLocalRandom.current().nextInt(40));
      var held = client.games().holdDice(hold);
      if (held.getRefusal() == Refusal.REFUSAL_GAME_ENDED) {
        return null;
      }
      if (held.getSuccess()) {
        client.games().rollDiceAndMove(roll);
      }
    }
  }

  /** Prints the game as it happens, and returns its history. */
  private static List<GameEvent> watch(
      SnakepitClient client, String gameId, Map<Integer, String> names) {
    var history = new ArrayList<GameEvent>();
    try (var events = client.watch(gameId, 0)) {
      events.forEach(
          event -> {
            history.add(event);
            if (event.hasMoved()) {
              var move = event.getMoved();
              System.out.printf(
                  "%-5s rolls %d: %d -> %d%n",
                  names.get(move.getPlayerId()),
                  move.getDie(),
                  move.getFromCell(),
                  move.getToCell());
            }
            if (event.hasOutcome()) {
              System.out.println(names.get(event.getOutcome().getWinnerId()) + " wins");
            }
          });
    }
    return history;
  }
}
