// This file tests deadlines, request ids, retries and errors.

package snakepit

import (
	"fmt"
	"os"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "snakepit/gen/snakepit/v1"
)

const noReason = pb.ErrorReason_ERROR_REASON_UNSPECIFIED

func TestEveryUnaryCallHasARequestIDOrAnIdempotencyLevel(t *testing.T) {
	var services []protoreflect.ServiceDescriptor
	protoregistry.GlobalFiles.RangeFilesByPackage("snakepit.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			services = append(services, file.Services().Get(i))
		}
		return true
	})
	equal(t, len(services) > 0, true)
	for _, service := range services {
		for i := range service.Methods().Len() {
			method := service.Methods().Get(i)
			name := fmt.Sprintf("/%s/%s", service.FullName(), method.Name())
			hasID := method.Input().Fields().ByName("request_id") != nil
			if !method.IsStreamingServer() && hasID == isIdempotent(name) {
				t.Errorf("%s: has a request_id: %t, idempotent: %t", name, hasID, isIdempotent(name))
			}
		}
	}
}

// loseAnswer makes a call whose first answer is dropped once the call has taken effect.
func loseAnswer[Answer any](t *testing.T, r *relay, call func() (Answer, error), tookEffect func() bool) Answer {
	r.mute.Store(true)
	var answer Answer
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = call()
		done <- err
	}()
	for !tookEffect() {
		select {
		case err := <-done:
			t.Fatalf("the call ended early: %v", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	r.cut()
	ok(t, <-done)
	return answer
}

func TestARollWhoseAnswerIsLostIsAnsweredAndRolledOnce(t *testing.T) {
	server := serve(t)
	relay := relayTo(server)
	client, far := connect(t, server.url, Config{}), connect(t, relay.url, Config{})
	roll := soloGame(t, far, "")
	rolls := func() uint32 {
		got, err := client.Games.GetGame(patient(t), &pb.GetGameRequest{GameId: roll.GameId})
		ok(t, err)
		return got.Game.Rolls
	}
	answer := loseAnswer(t, relay,
		func() (*pb.RollDiceAndMoveResponse, error) { return far.Games.RollDiceAndMove(patient(t), roll) },
		func() bool { return rolls() > 0 })
	equal(t, answer.GetSuccess(), true)
	equal(t, answer.Sequence, 2)
	equal(t, rolls(), 1)
}

func TestEndingSnakeIsRepeatedWhenItsAnswerIsLost(t *testing.T) {
	server := serve(t)
	relay := relayTo(server)
	client, far := connect(t, server.url, Config{}), connect(t, relay.url, Config{})
	id := manualSnake(t, far)
	answer := loseAnswer(t, relay,
		func() (*pb.EndSnakeGameResponse, error) {
			return far.Arcade.EndSnakeGame(patient(t), &pb.EndSnakeGameRequest{GameId: id})
		},
		func() bool {
			got, err := client.Arcade.GetSnakeGame(patient(t), &pb.GetSnakeGameRequest{GameId: id})
			ok(t, err)
			return got.Game.Status == pb.SnakeStatus_SNAKE_STATUS_OVER
		})
	equal(t, answer.Game.End, pb.SnakeEnd_SNAKE_END_GAVE_UP)
}

func TestAPauseWhoseAnswerIsLostUndoesNoLaterStart(t *testing.T) {
	server := serve(t)
	relay := relayTo(server)
	client, far := connect(t, server.url, Config{}), connect(t, relay.url, Config{})
	id := manualSnake(t, far)
	answer := loseAnswer(t, relay,
		func() (*pb.PauseSnakeGameResponse, error) {
			return far.Arcade.PauseSnakeGame(patient(t), &pb.PauseSnakeGameRequest{GameId: id})
		},
		func() bool {
			got, err := client.Arcade.GetSnakeGame(patient(t), &pb.GetSnakeGameRequest{GameId: id})
			ok(t, err)
			if got.Game.Status != pb.SnakeStatus_SNAKE_STATUS_PAUSED {
				return false
			}
			_, err = client.Arcade.StartSnakeGame(patient(t), &pb.StartSnakeGameRequest{GameId: id})
			ok(t, err)
			return true
		})
	equal(t, answer.Game.Status, pb.SnakeStatus_SNAKE_STATUS_RUNNING)
}

func TestTheDefaultTimeoutOutlastsAFailover(t *testing.T) {
	t.Parallel()
	// A cluster may take 10 seconds to move a game.
	const outage = 11 * time.Second
	server := serve(t)
	client, err := New(server.url, Config{})
	ok(t, err)
	defer client.Close()
	roll := soloGame(t, client, "")
	server.stop(os.Kill)
	var answer *pb.RollDiceAndMoveResponse
	done := make(chan error, 1)
	go func() {
		answer, err = client.Games.RollDiceAndMove(patient(t), roll)
		done <- err
	}()
	select {
	case err := <-done:
		t.Fatalf("the call gave up: %v", err)
	case <-time.After(outage):
	}
	server.start()
	ok(t, <-done)
	equal(t, answer.Sequence, 2)
}

func TestOneMessageSentTwiceIsTwoCallsUnlessItHasItsOwnID(t *testing.T) {
	client := connect(t, serve(t).url, Config{})
	roll := soloGame(t, client, "")
	for i, want := range []uint32{2, 3, 4, 4} {
		if i == 2 {
			roll.RequestId = "mine"
		}
		rolled, err := client.Games.RollDiceAndMove(patient(t), roll)
		ok(t, err)
		equal(t, rolled.Sequence, want)
	}
}

func TestAnErrorGivesItsReasonAndFields(t *testing.T) {
	client := connect(t, serve(t).url, Config{})
	_, err := client.Games.CreateGame(patient(t), &pb.CreateGameRequest{
		BoardSize: 5, Snakes: map[int32]int32{3: 9}, PlayerIds: []int32{1},
	})
	err = fmt.Errorf("wrapped: %w", err)
	fails(t, err, codes.InvalidArgument, pb.ErrorReason_ERROR_REASON_INVALID_FIELD)
	equal(t, len(FieldViolations(err)), 1)
	equal(t, FieldViolations(err)[0].Field, "snakes")

	_, err = pb.NewGameServiceClient(client.Conn()).GetGame(patient(t), &pb.GetGameRequest{GameId: "none"})
	fails(t, err, codes.NotFound, pb.ErrorReason_ERROR_REASON_GAME_NOT_FOUND)
}

func TestAServerThatIsDownIsUnavailableToCallsAndNewWatchers(t *testing.T) {
	t.Parallel()
	server := serve(t)
	server.stop(os.Kill)
	plain := connect(t, server.url, Config{Timeout: time.Second})
	for _, client := range []*Client{plain, plain.Gateway().Client} {
		_, err := client.Games.HoldDice(patient(t), nil)
		fails(t, err, codes.Unavailable, noReason)
		_, err = sequences(client.Watch(patient(t), "any", 0))
		fails(t, err, codes.Unavailable, noReason)
	}
}

func TestASilentServerMeetsTheDefaultDeadline(t *testing.T) {
	relay := relayTo(serve(t))
	relay.mute.Store(true)
	_, err := connect(t, relay.url, Config{Timeout: 200 * time.Millisecond}).Games.CreateGame(patient(t), nil)
	fails(t, err, codes.DeadlineExceeded, noReason)
}

func TestARequestThatCannotBeEncodedFailsAtOnce(t *testing.T) {
	plain := connect(t, serve(t).url, Config{})
	for _, client := range []*Client{plain, plain.Gateway().Client} {
		_, atCall := client.Games.HoldDice(patient(t), &pb.HoldDiceRequest{GameId: "\xff"})
		_, atWatch := sequences(client.Watch(patient(t), "\xff", 0))
		for _, err := range []error{atCall, atWatch} {
			fails(t, err, codes.Internal, noReason)
			complains(t, err, "UTF-8")
		}
	}
}

func TestClosingTheClientEndsACallThatIsBeingRetried(t *testing.T) {
	server := serve(t)
	server.stop(os.Kill)
	client := connect(t, server.url, Config{})
	time.AfterFunc(firstDelay, func() { client.Close() })
	_, err := client.Games.ListGames(patient(t), nil)
	fails(t, err, codes.Canceled, noReason)
}

func TestAMalformedAddressIsRefused(t *testing.T) {
	for _, address := range []string{"", "127.0.0.1:1", "ftp://127.0.0.1", "http://", "http://a:b@127.0.0.1", "http://[::1]/x"} {
		_, err := New(address, Config{})
		complains(t, err, "http://HOST:PORT")
	}
}
