package snakepit;

import java.nio.file.Path;
import java.util.Random;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.JoinGameRequest;
import snakepit.v1.NewPlayer;
import snakepit.v1.Refusal;
import snakepit.v1.RollDiceAndMoveRequest;

/**
 * The Java seat in clients/interop. Given an address, a certificate and a game's id, it joins,
 * races for the dice, and prints "SEQUENCE DIE" for each roll that it was answered.
 */
final class InteropPlayer {
  public static void main(String[] args) throws Exception {
    String gameId = args[2];
    try (var client =
        SnakepitClient.builder(args[0])
            .rootCertificates(Path.of(args[1]))
            .timeout(Server.PATIENCE)
            .build()) {
      var join =
          JoinGameRequest.newBuilder()
              .setGameId(gameId)
              .setPlayer(NewPlayer.newBuilder().setName("Java"));
      var seat = client.games().joinGame(join.build());
      var games = client.withToken(seat.getPlayerToken()).games();
      int id = seat.getPlayer().getPlayerId();
      var reactions = new Random(1);
      while (true) {
        Thread.sleep(reactions.nextInt(20));
        var held =
            games.holdDice(HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(id).build());
        if (held.getSuccess()) {
          var rolled =
              games.rollDiceAndMove(
                  RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(id).build());
          System.out.println(rolled.getSequence() + " " + rolled.getMove().getDie());
        } else if (held.getRefusal() == Refusal.REFUSAL_GAME_ENDED) {
          break;
        }
      }
      System.out.println("verified " + client.verifyGame(gameId).rolls());
    }
  }
}
