package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import snakepit.v1.BuzzerJudge;
import snakepit.v1.CancelGameRequest;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.EndReason;
import snakepit.v1.Game;
import snakepit.v1.GameEvent;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.HoldDiceResponse;
import snakepit.v1.JoinGameRequest;
import snakepit.v1.Move;
import snakepit.v1.MoveResult;
import snakepit.v1.Randomness;
import snakepit.v1.RollDiceAndMoveRequest;

/** The dice check, on real games, on known vectors and on doctored histories. */
final class DiceTest extends ServerFixture {
  private record Vector(String seed, String commitment, String dice) {
    List<GameEvent.Builder> history() {
      var events = new ArrayList<GameEvent.Builder>();
      var randomness = Randomness.newBuilder().setCommitment(commitment);
      events.add(GameEvent.newBuilder().setCreated(Game.newBuilder().setRandomness(randomness)));
      events.get(0).getCreatedBuilder().getBoardBuilder().setCellCount(100);
      dice.chars()
          .forEach(
              die ->
                  events.add(GameEvent.newBuilder().setMoved(Move.newBuilder().setDie(die - '0'))));
      var last = events.get(dice.length());
      last.getMovedBuilder().setResult(MoveResult.MOVE_RESULT_WON).setToCell(100);
      last.getOutcomeBuilder()
          .setReason(EndReason.END_REASON_FINISHED)
          .setWinnerId(0)
          .setSeed(seed);
      renumber(events);
      return events;
    }
  }

  private static List<Vector> vectors() throws IOException {
    return Files.readAllLines(Path.of("../testdata/dice.txt")).stream()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split(" "))
        .map(words -> new Vector(words[0], words[1], words[2]))
        .toList();
  }

  private static void renumber(List<GameEvent.Builder> events) {
    for (int i = 0; i < events.size(); i++) {
      events.get(i).setSequence(i + 1);
    }
  }

  private static Dice.Proof verify(List<GameEvent.Builder> events) throws Dice.UnprovenException {
    return Dice.verify(events.stream().map(GameEvent.Builder::build).toList());
  }

  @Test
  void knownDicePass() throws Exception {
    for (Vector vector : vectors()) {
      assertEquals(new Dice.Proof(40, vector.commitment(), false), verify(vector.history()));
    }
  }

  @Test
  void aDoctoredHistoryFails() throws IOException {
    unproven("does not start with", List::clear);
    unproven("does not start with", h -> h.remove(0));
    unproven("stops before the game's end", h -> h.remove(40));
    unproven("stops before the game's end", h -> h.subList(1, 41).clear());
    unproven("lacks the winning roll", h -> h.get(39).setOutcome(h.remove(40).getOutcome()));
    unproven("event 4 stands where event 3", h -> h.remove(2));
    unproven(
        "roll 2 shows 4, but the seed gives 1",
        h -> {
          h.remove(2);
          renumber(h);
        });
    unproven("event 3 stands where event 4", h -> h.add(2, h.get(2)));
    unproven("goes on after", h -> h.add(h.get(40).clone().setSequence(42)));
    unproven("roll 40 shows 6, but the seed gives 1", h -> h.get(40).getMovedBuilder().setDie(6));
    unproven("does not match the commitment", h -> h.get(40).getOutcomeBuilder().setSeed("other"));
  }

  private static void unproven(String complaint, Consumer<List<GameEvent.Builder>> doctor)
      throws IOException {
    var history = vectors().get(0).history();
    doctor.accept(history);
    var failure = assertThrows(Dice.UnprovenException.class, () -> verify(history));
    assertTrue(failure.getMessage().contains(complaint), failure::getMessage);
  }

  @Test
  void aRealGameIsProvenOnceItIsOver() throws Exception {
    Vector vector = vectors().get(1);
    var roll = soloGame(client, vector.seed());
    assertThrows(Dice.UnprovenException.class, () -> client.verifyGame(roll.getGameId()));
    int count = 0;
    while (client.games().rollDiceAndMove(roll).getSuccess()) {
      count++;
    }
    assertEquals(
        new Dice.Proof(count, vector.commitment(), true), client.verifyGame(roll.getGameId()));
  }

  @Test
  void aLotterysDrawsAreProvenAndAForgedWinnerIsCaught() throws Exception {
    var events = lotteryGame();
    assertEquals(10, Dice.verify(events).rolls());

    // Event 3 draws the first of three: printf buzz:3 | openssl dgst -sha256 -hmac snakepit
    forged("to player 3, but the seed draws player 7", events, List.of(7, 3, 1), 3);
    forged("event 3 does not list its contenders in seat order", events, List.of(3, 7, 1), 3);
    forged("event 3 does not list its contenders in seat order", events, List.of(), 3);
    forged("event 4 is a roll by a player who did not win", events, List.of(7, 3, 1), 7);
  }

  /** Ten draws among three players, whose seats are not in the order of their ids. */
  private List<GameEvent> lotteryGame() throws Exception {
    var games = client.games();
    var create = CreateGameRequest.newBuilder().addAllPlayerIds(List.of(7, 3)).setOpenSeats(1);
    var buzzer = create.setCellCount(100).setSeed("snakepit").getRulesBuilder().getBuzzerBuilder();
    buzzer.setJudge(BuzzerJudge.BUZZER_JUDGE_LOTTERY).getWindowBuilder().setSeconds(2);
    String id = games.createGame(create.build()).getGameId();
    games.joinGame(JoinGameRequest.newBuilder().setGameId(id).build());
    var presses = new ArrayList<Callable<HoldDiceResponse>>();
    for (int player : List.of(7, 3, 1)) {
      var press = HoldDiceRequest.newBuilder().setGameId(id).setPlayerId(player).build();
      presses.add(() -> games.holdDice(press));
    }
    for (int round = 0; round < 10; round++) {
      int winner = threads.invokeAll(presses).get(0).get().getHolderId();
      games.rollDiceAndMove(
          RollDiceAndMoveRequest.newBuilder().setGameId(id).setPlayerId(winner).build());
    }
    games.cancelGame(CancelGameRequest.newBuilder().setGameId(id).build());
    try (var events = client.watch(id, 0)) {
      return events.toList();
    }
  }

  /** Player 3 makes the first roll, after a draw with these contenders and this winner. */
  private static void forged(
      String complaint, List<GameEvent> events, List<Integer> contenders, int winner) {
    var history = events.stream().map(GameEvent::toBuilder).toList();
    var held = history.get(2).getDiceHeldBuilder().setPlayerId(winner).clearContenders();
    contenders.forEach(id -> held.addContendersBuilder().setPlayerId(id));
    history.get(3).getMovedBuilder().setPlayerId(3);
    var failure = assertThrows(Dice.UnprovenException.class, () -> verify(history));
    assertTrue(failure.getMessage().contains(complaint), failure::getMessage);
  }
}
