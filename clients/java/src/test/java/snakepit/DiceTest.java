package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

/** The check of a game that the client fetches. The rest is in the shared cases. */
final class DiceTest extends ServerFixture {
  @Test
  void aRealGameIsProvenOnceItIsOver() throws Exception {
    String commitment = "739fe7f8caee974d42600e77c058b1d077a8f5bb6e47b4eba2214c3e5d92db1e";
    var roll = soloGame(client, "würfel-🎲");
    assertThrows(Dice.UnprovenException.class, () -> client.verifyGame(roll.getGameId()));
    int count = 0;
    while (client.games().rollDiceAndMove(roll).getSuccess()) {
      count++;
    }
    assertEquals(new Dice.Proof(count, commitment, true), client.verifyGame(roll.getGameId()));
  }
}
