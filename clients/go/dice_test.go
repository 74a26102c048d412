// This file tests the check of a game that the client fetches. The rest is in the shared cases.

package snakepit

import "testing"

func TestARealGameIsProvenOnceItIsOver(t *testing.T) {
	const commitment = "739fe7f8caee974d42600e77c058b1d077a8f5bb6e47b4eba2214c3e5d92db1e"
	ctx, client := patient(t), connect(t, serve(t).url, Config{})
	roll := soloGame(t, client, "würfel-🎲")
	_, err := client.VerifyGame(ctx, roll.GameId)
	complains(t, err, "not over")
	count := 0
	for over := false; !over; count++ {
		rolled, err := client.Games.RollDiceAndMove(ctx, roll)
		ok(t, err)
		over = rolled.Outcome != nil
	}
	proof, err := client.VerifyGame(ctx, roll.GameId)
	ok(t, err)
	equal(t, proof, DiceProof{Rolls: count, Commitment: commitment, ChosenByCreator: true})
}
