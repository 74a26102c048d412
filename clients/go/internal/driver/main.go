// Driver plays the cases of clients/conformance through the Go client.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"log"
	"os"
	"reflect"
	"strings"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

type script struct {
	URL, Token string
	TimeoutMS  time.Duration `json:"timeout_ms"`
	SilenceMS  time.Duration `json:"silence_ms"`
	Gateway    bool
	Tasks      []task
}

type task struct {
	Do, Method string
	Token      *string
	Request    json.RawMessage
	Events     []json.RawMessage
	DeadlineMS time.Duration `json:"deadline_ms"`
	Take       int
}

type result struct {
	Messages []json.RawMessage `json:"messages"`
	Error    map[string]any    `json:"error,omitempty"`
	Proof    map[string]any    `json:"proof,omitempty"`
	Unproven string            `json:"unproven,omitempty"`
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var next script
		err := input.Decode(&next)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		check(output.Encode(map[string]any{"results": next.play()}))
	}
}

func (s script) play() []result {
	client, err := snakepit.New(s.URL, snakepit.Config{
		Token: s.Token, Timeout: s.TimeoutMS * time.Millisecond, Silence: s.SilenceMS * time.Millisecond,
	})
	check(err)
	defer client.Close()
	if s.Gateway {
		gateway := client.Gateway()
		defer gateway.Close()
		client = gateway.Client
	}
	results, ended := make([]result, len(s.Tasks)), make(chan bool)
	for i, task := range s.Tasks {
		go func() {
			results[i] = task.run(client)
			ended <- true
		}()
	}
	for range s.Tasks {
		<-ended
	}
	return results
}

func (t task) run(client *snakepit.Client) result {
	ctx := context.Background()
	if t.DeadlineMS != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.DeadlineMS*time.Millisecond)
		defer cancel()
	}
	if t.Token != nil {
		client = client.WithToken(*t.Token)
	}
	switch t.Do {
	case "call":
		return collect(1, t.call(ctx, client))
	case "watch":
		request := parse(t.Request, &pb.WatchGameRequest{})
		if request.PlayerId != nil {
			return collect(t.Take, client.WatchAs(ctx, *request.PlayerId, request.GameId, request.GetAfterSequence()))
		}
		return collect(t.Take, client.Watch(ctx, request.GameId, request.GetAfterSequence()))
	case "watch_snake":
		return collect(t.Take, client.WatchSnake(ctx, parse(t.Request, &pb.WatchSnakeGameRequest{}).GameId))
	case "watch_feed":
		return collect(t.Take, client.WatchFeed(ctx, parse(t.Request, &pb.WatchFeedRequest{})))
	case "dice":
		return t.verify()
	default:
		panic("no such task: " + t.Do)
	}
}

// call goes through the client's stub, as a program would.
func (t task) call(ctx context.Context, client *snakepit.Client) iter.Seq2[proto.Message, error] {
	service, name, _ := strings.Cut(strings.TrimPrefix(t.Method, "snakepit.v1."), "/")
	method := reflect.ValueOf(map[string]any{
		"GameService": client.Games, "ArcadeService": client.Arcade, "UserService": client.Users,
		"MatchService": client.Matches, "LeaderboardService": client.Leaderboards,
	}[service]).MethodByName(name)
	request := reflect.New(method.Type().In(1).Elem())
	parse(t.Request, request.Interface().(proto.Message))
	return func(yield func(proto.Message, error) bool) {
		returned := method.Call([]reflect.Value{reflect.ValueOf(ctx), request})
		err, _ := returned[1].Interface().(error)
		yield(returned[0].Interface().(proto.Message), err)
	}
}

func (t task) verify() result {
	var history []*pb.GameEvent
	for _, event := range t.Events {
		history = append(history, parse(event, &pb.GameEvent{}))
	}
	proof, err := snakepit.VerifyDice(history)
	if errors.Is(err, snakepit.ErrUnproven) {
		return result{Unproven: err.Error()}
	}
	check(err)
	return result{Proof: map[string]any{
		"rolls": proof.Rolls, "commitment": proof.Commitment, "chosen_by_creator": proof.ChosenByCreator,
	}}
}

func collect[Message proto.Message](take int, messages iter.Seq2[Message, error]) result {
	collected := result{Messages: []json.RawMessage{}}
	for message, err := range messages {
		if err != nil {
			reason := strings.TrimPrefix(snakepit.Reason(err).String(), "ERROR_REASON_")
			collected.Error = map[string]any{"code": status.Code(err), "reason": reason, "metadata": snakepit.ErrorMetadata(err)}
			continue
		}
		text, err := protojson.Marshal(message)
		check(err)
		if collected.Messages = append(collected.Messages, text); len(collected.Messages) == take {
			break
		}
	}
	return collected
}

func parse[Message proto.Message](text json.RawMessage, message Message) Message {
	if text != nil {
		check(protojson.Unmarshal(text, message))
	}
	return message
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
