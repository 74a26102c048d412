// This file tests the watchers, across restarts of the server.

package snakepit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	pb "snakepit/gen/snakepit/v1"
)

func sequences(events iter.Seq2[*pb.GameEvent, error]) (string, error) {
	var seen []uint32
	for event, err := range events {
		if err != nil {
			return "", err
		}
		seen = append(seen, event.Sequence)
	}
	return fmt.Sprint(seen), nil
}

// bothWays runs a test with plain calls, and again through a gateway.
func bothWays(t *testing.T, test func(*testing.T, *server, *Client)) {
	t.Run("plain", func(t *testing.T) {
		server := serve(t)
		test(t, server, connect(t, server.url, Config{}))
	})
	t.Run("gateway", func(t *testing.T) {
		server := serve(t)
		test(t, server, connect(t, server.url, Config{}).Gateway().Client)
	})
}

// race plays to the end, and stores the die of each answered roll by its sequence.
func race(ctx context.Context, client *Client, gameID string, id int32, answered *sync.Map) error {
	for {
		held, err := client.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: gameID, PlayerId: id})
		if err != nil || held.Refusal == pb.Refusal_REFUSAL_GAME_ENDED {
			return err
		}
		if held.GetSuccess() {
			rolled, err := client.Games.RollDiceAndMove(ctx, &pb.RollDiceAndMoveRequest{GameId: gameID, PlayerId: id})
			if err != nil {
				return err
			}
			answered.Store(rolled.Sequence, rolled.Move.GetDie())
		}
	}
}

func TestARestartMidGameLosesAndRepeatsNothing(t *testing.T) {
	for _, how := range []os.Signal{os.Kill, syscall.SIGTERM} {
		t.Run(how.String(), func(t *testing.T) {
			bothWays(t, func(t *testing.T, server *server, client *Client) { playAcrossRestart(t, server, client, how) })
		})
	}
}

func playAcrossRestart(t *testing.T, server *server, client *Client, how os.Signal) {
	ctx := patient(t)
	// No piece passes six closed cells, so the game is still on when the server stops.
	wall := map[int32]int32{50: 0, 51: 0, 52: 0, 53: 0, 54: 0, 55: 0}
	created, err := client.Games.CreateGame(ctx, &pb.CreateGameRequest{
		BoardSize: 10, PlayerIds: []int32{1, 2}, CellCapacities: wall, Seed: "a",
	})
	ok(t, err)
	var answered sync.Map
	players := make(chan error, 2)
	for _, id := range []int32{1, 2} {
		go func() { players <- race(ctx, client, created.GameId, id, &answered) }()
	}

	var history []*pb.GameEvent
	for event, err := range client.Watch(ctx, created.GameId, 0) {
		ok(t, err)
		history = append(history, event)
		equal(t, int(event.Sequence), len(history))
		if event.Sequence == 20 {
			server.stop(how)
			server.start()
			for cell := range wall {
				_, err := client.Games.SetCellCapacity(ctx, &pb.SetCellCapacityRequest{GameId: created.GameId, Cell: cell})
				ok(t, err)
			}
		}
	}
	ok(t, <-players)
	ok(t, <-players)

	answers := 0
	for sequence, die := range answered.Range {
		answers++
		equal(t, history[sequence.(uint32)-1].GetMoved().GetDie(), die.(int32))
	}
	proof, err := VerifyDice(history)
	ok(t, err)
	equal(t, proof.Rolls, answers)
}

func TestAWatcherStartsAfterTheGivenSequence(t *testing.T) { bothWays(t, startAfter) }

func startAfter(t *testing.T, _ *server, client *Client) {
	ctx := patient(t)
	roll := soloGame(t, client, "")
	_, err := client.Games.RollDiceAndMove(ctx, roll)
	ok(t, err)
	_, err = client.Games.CancelGame(ctx, &pb.CancelGameRequest{GameId: roll.GameId})
	ok(t, err)
	for after, want := range map[uint32]string{1: "[2 3]", 3: "[]"} {
		got, err := sequences(client.Watch(ctx, roll.GameId, after))
		ok(t, err)
		equal(t, got, want)
	}
	_, err = sequences(client.Watch(ctx, roll.GameId, 4))
	fails(t, err, codes.OutOfRange, pb.ErrorReason_ERROR_REASON_SEQUENCE_AHEAD)
}

func TestItsContextOrClosingTheClientFreesAWatcherInAnOutage(t *testing.T) {
	for _, byClosing := range []bool{false, true} {
		bothWays(t, func(t *testing.T, server *server, client *Client) {
			ctx, cancel := context.WithCancel(patient(t))
			defer cancel()
			var last error
			for _, last = range client.Watch(ctx, soloGame(t, client, "").GameId, 0) {
				server.stop(os.Kill)
				if byClosing {
					client.Close()
				} else {
					cancel()
				}
			}
			fails(t, last, codes.Canceled, noReason)
		})
	}
}

func TestAWatcherWaitsForAStreamUntilAnotherIsStopped(t *testing.T) {
	client := connect(t, serve(t, "--max-streams=1").url, Config{})
	id := soloGame(t, client, "").GameId
	firstOf := func(ctx context.Context, whileOpen func()) error {
		for _, err := range client.Watch(ctx, id, 0) {
			whileOpen()
			return err
		}
		return errors.New("no event")
	}
	ok(t, firstOf(patient(t), func() {
		ctx, cancel := context.WithTimeout(patient(t), 300*time.Millisecond)
		defer cancel()
		fails(t, firstOf(ctx, func() {}), codes.DeadlineExceeded, noReason)
	}))
	ok(t, firstOf(patient(t), func() {}))
}

func TestASnakeWatcherResumesWithAFreshSnapshot(t *testing.T) { bothWays(t, resumeSnake) }

func resumeSnake(t *testing.T, server *server, client *Client) {
	ctx := patient(t)
	id := manualSnake(t, client)
	pull, stop := iter.Pull2(client.WatchSnake(ctx, id))
	defer stop()
	next := func() *pb.WatchSnakeGameResponse {
		update, err, _ := pull()
		ok(t, err)
		return update
	}
	equal(t, next().GetSnapshot().GetStatus(), pb.SnakeStatus_SNAKE_STATUS_RUNNING)
	_, err := client.Arcade.TickSnakeGame(ctx, &pb.TickSnakeGameRequest{GameId: id})
	ok(t, err)
	equal(t, next().GetStep().GetTick(), 1)

	server.stop(os.Kill)
	server.start()
	equal(t, next().GetSnapshot().GetTick(), 1)
	_, err = client.Arcade.EndSnakeGame(ctx, &pb.EndSnakeGameRequest{GameId: id})
	ok(t, err)
	equal(t, next().GetSnapshot().GetEnd(), pb.SnakeEnd_SNAKE_END_GAVE_UP)
	equal(t, next(), nil)
}
