// This file tests the dice check on real games, on known vectors and on doctored histories.

package snakepit

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "snakepit/gen/snakepit/v1"
)

type (
	vector  struct{ seed, commitment, dice string }
	history = []*pb.GameEvent
)

func vectors(t *testing.T) (all []vector) {
	text, err := os.ReadFile("../testdata/dice.txt")
	ok(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		if words := strings.Fields(line); words[0] != "#" {
			all = append(all, vector{words[0], words[1], words[2]})
		}
	}
	return all
}

func (v vector) history() history {
	created := &pb.Game{Board: &pb.Board{CellCount: 100}, Randomness: &pb.Randomness{Commitment: v.commitment}}
	events := history{{Kind: &pb.GameEvent_Created{Created: created}}}
	for _, die := range v.dice {
		events = append(events, &pb.GameEvent{Kind: &pb.GameEvent_Moved{Moved: &pb.Move{Die: die - '0'}}})
	}
	last := events[len(events)-1]
	last.GetMoved().Result, last.GetMoved().ToCell = pb.MoveResult_MOVE_RESULT_WON, 100
	last.Outcome = &pb.Outcome{Reason: pb.EndReason_END_REASON_FINISHED, WinnerId: proto.Int32(0), Seed: v.seed}
	return renumbered(events)
}

func clone(event *pb.GameEvent) *pb.GameEvent { return proto.Clone(event).(*pb.GameEvent) }

func renumbered(events history) history {
	for i, event := range events {
		event.Sequence = uint32(i + 1)
	}
	return events
}

func TestKnownDicePass(t *testing.T) {
	for _, vector := range vectors(t) {
		proof, err := VerifyDice(vector.history())
		ok(t, err)
		equal(t, proof, DiceProof{Rolls: 40, Commitment: vector.commitment})
	}
}

func TestADoctoredHistoryFails(t *testing.T) {
	for name, row := range map[string]struct {
		doctor    func(history) history
		complaint string
	}{
		"empty":                      {func(history) history { return nil }, "does not start with"},
		"head cut":                   {func(h history) history { return h[1:] }, "does not start with"},
		"tail cut":                   {func(h history) history { return h[:40] }, "stops before the game's end"},
		"only the creation":          {func(h history) history { return h[:1] }, "stops before the game's end"},
		"tail cut and outcome moved": {func(h history) history { h[39].Outcome = h[40].Outcome; return h[:40] }, "lacks the winning roll"},
		"gap":                        {func(h history) history { return slices.Delete(h, 2, 3) }, "event 4 stands where event 3"},
		"gap renumbered":             {func(h history) history { return renumbered(slices.Delete(h, 2, 3)) }, "roll 2 shows 4, but the seed gives 1"},
		"repeat":                     {func(h history) history { return slices.Insert(h, 2, h[2]) }, "event 3 stands where event 4"},
		"after the end":              {func(h history) history { return renumbered(append(h, clone(h[40]))) }, "goes on after"},
		"last die":                   {func(h history) history { h[40].GetMoved().Die = 6; return h }, "roll 40 shows 6, but the seed gives 1"},
		"other seed":                 {func(h history) history { h[40].Outcome.Seed = "other"; return h }, "does not match the commitment"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := VerifyDice(row.doctor(vectors(t)[0].history()))
			complains(t, err, row.complaint)
			equal(t, errors.Is(err, ErrUnproven), true)
		})
	}
}

func TestARealGameIsProvenOnceItIsOver(t *testing.T) {
	ctx, client, vector := patient(t), connect(t, serve(t).url, Config{}), vectors(t)[1]
	roll := soloGame(t, client, vector.seed)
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
	equal(t, proof, DiceProof{Rolls: count, Commitment: vector.commitment, ChosenByCreator: true})
}

// lotteryGame is the history of ten draws among three players, whose seats are not in the order of their ids.
func lotteryGame(t *testing.T) history {
	ctx, client := patient(t), connect(t, serve(t).url, Config{})
	buzzer := &pb.Buzzer{Judge: pb.BuzzerJudge_BUZZER_JUDGE_LOTTERY, Window: durationpb.New(2 * time.Second)}
	created, err := client.Games.CreateGame(ctx, &pb.CreateGameRequest{
		PlayerIds: []int32{7, 3}, OpenSeats: 1, CellCount: 100, Seed: "snakepit", Rules: &pb.Rules{Buzzer: buzzer},
	})
	ok(t, err)
	id := created.GameId
	_, err = client.Games.JoinGame(ctx, &pb.JoinGameRequest{GameId: id})
	ok(t, err)
	for range 10 {
		var winner int32
		together(t, 3, func(seat int) error {
			player := []int32{7, 3, 1}[seat]
			held, err := client.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: id, PlayerId: player})
			if held.GetSuccess() {
				winner = player
			}
			return err
		})
		rolled, err := client.Games.RollDiceAndMove(ctx, &pb.RollDiceAndMoveRequest{GameId: id, PlayerId: winner})
		ok(t, err)
		equal(t, rolled.GetSuccess(), true)
	}
	_, err = client.Games.CancelGame(ctx, &pb.CancelGameRequest{GameId: id})
	ok(t, err)
	var events history
	for event, err := range client.Watch(ctx, id, 0) {
		ok(t, err)
		events = append(events, event)
	}
	return events
}

func TestALotterysDrawsAreProvenAndAForgedWinnerIsCaught(t *testing.T) {
	events := lotteryGame(t)
	proof, err := VerifyDice(events)
	ok(t, err)
	equal(t, proof.Rolls, 10)

	// Event 3 draws the first of three: printf buzz:3 | openssl dgst -sha256 -hmac snakepit
	for complaint, forge := range map[string]func(*pb.DiceHeld, *pb.Move){
		"event 3 gives the dice to player 3, but the seed draws player 7": func(held *pb.DiceHeld, move *pb.Move) {
			held.PlayerId, move.PlayerId = 3, 3
		},
		"event 3 does not list its contenders in seat order": func(held *pb.DiceHeld, move *pb.Move) {
			held.PlayerId, move.PlayerId = 3, 3
			held.Contenders[0], held.Contenders[1] = held.Contenders[1], held.Contenders[0]
		},
		"does not list its contenders":                           func(held *pb.DiceHeld, _ *pb.Move) { held.Contenders = nil },
		"event 4 is a roll by a player who did not win the draw": func(_ *pb.DiceHeld, move *pb.Move) { move.PlayerId = 3 },
	} {
		forged := slices.Clone(events)
		forged[2], forged[3] = clone(events[2]), clone(events[3])
		forge(forged[2].GetDiceHeld(), forged[3].GetMoved())
		_, err := VerifyDice(forged)
		complains(t, err, complaint)
		equal(t, errors.Is(err, ErrUnproven), true)
	}
}
