// This file tests the gateway against the real server.

package snakepit

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "snakepit/gen/snakepit/v1"
)

// tap shows each request of this type, on any stream, to a function before it is sent.
func tap[Request any](see func(Request)) grpc.DialOption {
	return grpc.WithChainStreamInterceptor(
		func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := next(ctx, desc, conn, method, opts...)
			return tapped[Request]{stream, see}, err
		})
}

type tapped[Request any] struct {
	grpc.ClientStream
	see func(Request)
}

func (s tapped[Request]) SendMsg(message any) error {
	if request, ok := message.(Request); ok {
		s.see(request)
	}
	return s.ClientStream.SendMsg(message)
}

// endlessGame is a solo game that nobody can win, since no piece passes six closed cells.
func endlessGame(t *testing.T, client *Client) *pb.RollDiceAndMoveRequest {
	created, err := client.Games.CreateGame(patient(t), &pb.CreateGameRequest{
		BoardSize: 10, PlayerIds: []int32{1}, Rules: &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION},
		CellCapacities: map[int32]int32{50: 0, 51: 0, 52: 0, 53: 0, 54: 0, 55: 0},
	})
	ok(t, err)
	return &pb.RollDiceAndMoveRequest{GameId: created.GameId, PlayerId: 1}
}

// rollInOrder starts all of a new game's rolls at once, and wants each to be the next event.
func rollInOrder(ctx context.Context, gateway *Gateway, roll *pb.RollDiceAndMoveRequest, count int) error {
	var waits []func() (*pb.RollDiceAndMoveResponse, error)
	for range count {
		waits = append(waits, Start(ctx, gateway.Games.RollDiceAndMove, roll))
	}
	for i, wait := range waits {
		if rolled, err := wait(); err != nil || int(rolled.Sequence) != i+2 {
			return fmt.Errorf("roll %d gave %v, %v", i+1, rolled, err)
		}
	}
	return nil
}

func holdsNothing(gateway *Gateway) func() bool {
	m := gateway.safe.mux
	return func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return len(m.outbox)+len(m.sent)+len(m.lanes)+m.unanswered == 0
	}
}

func TestEveryCallCountsOnceAndInOrderAcrossCrashes(t *testing.T) {
	const games, rolls = 30, 60
	ctx, server := patient(t), serve(t)
	var sent atomic.Int32
	crash, crashed := make(chan bool), make(chan bool)
	gateway := connect(t, server.url, Config{}, tap(func(r *pb.MultiplexRequest) {
		// Every 700 calls, the server dies under the message that is about to leave.
		before := sent.Load()
		if sent.Add(int32(len(r.Calls)))/700 > before/700 && before < games*rolls {
			crash <- true
			<-crashed
		}
	})).Gateway()
	var requests []*pb.RollDiceAndMoveRequest
	for range games {
		requests = append(requests, endlessGame(t, gateway.Client))
	}
	ended := make(chan error, 2*games)
	for _, roll := range requests {
		go func() {
			err := rollInOrder(ctx, gateway, roll, rolls)
			if err == nil {
				_, err = gateway.Games.CancelGame(ctx, &pb.CancelGameRequest{GameId: roll.GameId})
			}
			ended <- err
		}()
		go func() {
			var seen uint32
			for event, err := range gateway.Watch(ctx, roll.GameId, 0) {
				if seen++; err != nil || event.Sequence != seen {
					ended <- fmt.Errorf("event %d is %v, %v", seen, event, err)
					return
				}
			}
			if seen != rolls+2 {
				ended <- fmt.Errorf("the game has %d events", seen)
				return
			}
			ended <- nil
		}()
	}
	for waiting := 2 * games; waiting > 0; {
		select {
		case <-crash:
			server.stop(os.Kill)
			crashed <- true
			server.start()
		case err := <-ended:
			ok(t, err)
			waiting--
		}
	}
	if sent.Load() <= games*(rolls+1) {
		t.Fatal("nothing had to be sent again")
	}
	eventually(t, holdsNothing(gateway))
}

func TestAHundredRollsWhoseAnswersAreLostCountOnceAndInOrder(t *testing.T) {
	ctx, server := patient(t), serve(t)
	relay, client := relayTo(server), connect(t, server.url, Config{})
	gateway := connect(t, relay.url, Config{}).Gateway()
	roll := endlessGame(t, gateway.Client)
	rolls := func() uint32 {
		got, err := client.Games.GetGame(ctx, &pb.GetGameRequest{GameId: roll.GameId})
		ok(t, err)
		return got.Game.Rolls
	}
	loseAnswer(t, relay,
		func() (any, error) { return nil, rollInOrder(ctx, gateway, roll, 100) },
		func() bool { return rolls() >= 100 })
	equal(t, rolls(), 100)
}

func TestAHundredTicksWhoseAnswersAreLostCountOnce(t *testing.T) {
	ctx, server := patient(t), serve(t)
	relay, client := relayTo(server), connect(t, server.url, Config{})
	gateway := connect(t, relay.url, Config{}).Gateway()
	snake := manualSnake(t, gateway.Client)
	ticks := func() int {
		got, err := client.Arcade.GetSnakeGame(ctx, &pb.GetSnakeGameRequest{GameId: snake})
		ok(t, err)
		return int(got.Game.Tick)
	}
	ring := []pb.Direction{pb.Direction_DIRECTION_DOWN, pb.Direction_DIRECTION_LEFT, pb.Direction_DIRECTION_UP, pb.Direction_DIRECTION_RIGHT}
	circle := func() (any, error) {
		var waits []func() (*pb.TickSnakeGameResponse, error)
		for i := range 100 {
			waits = append(waits, Start(ctx, gateway.Arcade.TickSnakeGame, &pb.TickSnakeGameRequest{GameId: snake, Direction: ring[i%4]}))
		}
		for _, wait := range waits {
			if _, err := wait(); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	loseAnswer(t, relay, circle, func() bool { return ticks() >= 100 })
	equal(t, ticks(), 100)
}

func TestCreationsWhoseAnswersAreLostMakeOneGameEach(t *testing.T) {
	ctx, server := patient(t), serve(t)
	relay, client := relayTo(server), connect(t, server.url, Config{})
	gateway := connect(t, relay.url, Config{}).Gateway()
	manualSnake(t, gateway.Client)
	count := func() int {
		ladders, err := client.Games.ListGames(ctx, &pb.ListGamesRequest{})
		ok(t, err)
		snakes, err := client.Arcade.ListSnakeGames(ctx, &pb.ListSnakeGamesRequest{})
		ok(t, err)
		return len(ladders.Games) + len(snakes.Games)
	}
	created := loseAnswer(t, relay, func() (*pb.CreateSnakeGameResponse, error) {
		ladders := Start(ctx, gateway.Games.CreateGame, &pb.CreateGameRequest{PlayerIds: []int32{1}})
		snake := Start(ctx, gateway.Arcade.CreateSnakeGame, &pb.CreateSnakeGameRequest{Settings: &pb.SnakeSettings{ManualClock: true}, Start: true})
		if _, err := ladders(); err != nil {
			return nil, err
		}
		return snake()
	}, func() bool { return count() == 3 })
	equal(t, count(), 3)
	ticked := Start(ctx, gateway.Arcade.TickSnakeGame, &pb.TickSnakeGameRequest{GameId: created.GameId})
	ended, err := gateway.Arcade.EndSnakeGame(ctx, &pb.EndSnakeGameRequest{GameId: created.GameId})
	ok(t, err)
	equal(t, ended.Game.Status, pb.SnakeStatus_SNAKE_STATUS_OVER)
	equal(t, ended.Game.Tick, 1)
	_, err = ticked()
	ok(t, err)
}

// stalled gives a gateway whose first message has begun to leave, and leaves once it is released.
func stalled(t *testing.T, server *server) (gateway *Gateway, release func(), messages chan *pb.MultiplexRequest) {
	messages, released := make(chan *pb.MultiplexRequest, 100), make(chan struct{})
	gateway = connect(t, server.url, Config{}, tap(func(r *pb.MultiplexRequest) { messages <- r; <-released })).Gateway()
	Start(patient(t), gateway.Games.HoldDice, nil)
	<-messages
	return gateway, func() { close(released) }, messages
}

func TestCallsThatWaitLeaveTogetherInMessagesThatTheServerAlwaysTakes(t *testing.T) {
	gateway, release, messages := stalled(t, serve(t))
	var waits []func() (*pb.HoldDiceResponse, error)
	for i := range 100 {
		waits = append(waits, Start(patient(t), gateway.Games.HoldDice, &pb.HoldDiceRequest{GameId: fmt.Sprint(i)}))
	}
	release()
	for _, wait := range waits {
		held, err := wait()
		ok(t, err)
		equal(t, held.Refusal, pb.Refusal_REFUSAL_GAME_NOT_FOUND)
	}
	equal(t, len(messages), 2)
}

func TestACallThatIsCancelledWhileItWaitsIsNeverSent(t *testing.T) {
	server := serve(t)
	gateway, release, _ := stalled(t, server)
	roll := endlessGame(t, connect(t, server.url, Config{}))
	ctx, cancel := context.WithCancel(patient(t))
	var waits []func() (*pb.RollDiceAndMoveResponse, error)
	for range 16 {
		waits = append(waits, Start(ctx, gateway.Games.RollDiceAndMove, roll))
	}
	cancel()
	for _, wait := range waits {
		_, err := wait()
		fails(t, err, codes.Canceled, noReason)
	}
	release()
	ok(t, rollInOrder(patient(t), gateway, roll, 1))
	eventually(t, holdsNothing(gateway))
}

func TestAWatcherThatNobodyReadsIsUnwatchedAndLosesNothing(t *testing.T) {
	const rolls = maxUnreadBytes/decodingOverhead + 1
	ctx := patient(t)
	var unwatches atomic.Int32
	gateway := connect(t, serve(t, "--store", "memory").url, Config{}, tap(func(r *pb.MultiplexRequest) {
		for _, call := range r.Calls {
			if call.GetUnwatch() != 0 {
				unwatches.Add(1)
			}
		}
	})).Gateway()
	roll := endlessGame(t, gateway.Client)
	next, stop := iter.Pull2(gateway.Watch(ctx, roll.GameId, 0))
	defer stop()
	for sequence := uint32(1); sequence <= rolls+1; sequence++ {
		event, err, _ := next()
		ok(t, err)
		equal(t, event.Sequence, sequence)
		if sequence == 1 {
			ok(t, rollInOrder(ctx, gateway, roll, rolls))
			eventually(t, func() bool { return unwatches.Load() == 1 })
		}
	}
	stop()
	eventually(t, func() bool { return unwatches.Load() == 2 })
	eventually(t, holdsNothing(gateway))
}

func TestAGatewayGivesThePlainCallsErrorsAndLendsNoKey(t *testing.T) {
	ctx := patient(t)
	var streams atomic.Int32
	plain := connect(t, serve(t, "--api-key", key).url, Config{Token: key}, tap(func(r *pb.MultiplexRequest) {
		if r.Heartbeats {
			streams.Add(1)
		}
	}))
	gateway := plain.Gateway()
	created, err := plain.Games.CreateGame(ctx, &pb.CreateGameRequest{PlayerIds: []int32{1, 2}, MembersOnly: true})
	ok(t, err)
	snake := manualSnake(t, plain)
	_, err = plain.Users.BanUser(ctx, &pb.BanUserRequest{UserId: "cheat"})
	ok(t, err)
	hold := func(token, id string) func(*Client) error {
		return func(c *Client) error {
			_, err := c.WithToken(token).Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1, RequestId: id})
			return err
		}
	}
	for name, call := range map[string]func(*Client) error{
		"no token":        hold("", ""),
		"another's token": hold(created.PlayerTokens[2], ""),
		"a line break":    hold("\n", ""),
		"a long id":       hold(key, strings.Repeat("x", 200)),
		"a huge id":       hold(key, strings.Repeat("x", 5<<20)),
		"a watch with no token": func(c *Client) error {
			_, err := sequences(c.WithToken("").Watch(ctx, created.GameId, 0))
			return err
		},
		"no direction": func(c *Client) error {
			_, err := c.Arcade.SteerSnake(ctx, &pb.SteerSnakeRequest{GameId: snake})
			return err
		},
		"no such snake": func(c *Client) error {
			_, err := c.Arcade.TickSnakeGame(ctx, nil)
			return err
		},
		"no snake to end": func(c *Client) error {
			_, err := c.Arcade.EndSnakeGame(ctx, nil)
			return err
		},
		"too many players": func(c *Client) error {
			_, err := c.Games.CreateGame(ctx, &pb.CreateGameRequest{PlayerIds: make([]int32, 2000)})
			return err
		},
		"a banned user": func(c *Client) error {
			_, err := c.Arcade.CreateSnakeGame(ctx, &pb.CreateSnakeGameRequest{UserId: "cheat"})
			return err
		},
		"a header of its own": func(c *Client) error {
			ctx := metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+created.PlayerTokens[2])
			_, err := c.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1})
			return err
		},
		"an option of its own": func(c *Client) error {
			_, err := c.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: created.GameId}, grpc.MaxCallSendMsgSize(1))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			want, got := call(plain), call(gateway.Client)
			equal(t, want != nil, true)
			fails(t, got, status.Code(want), Reason(want))
			equal(t, got.Error(), want.Error())
			equal(t, ErrorMetadata(got)["user_id"], ErrorMetadata(want)["user_id"])
		})
	}
	ok(t, hold(created.PlayerTokens[1], "")(gateway.Client))
	equal(t, streams.Load(), 1)
}

func TestClosingAGatewayEndsWhatIsOnItAndSparesTheClient(t *testing.T) {
	ctx, server := patient(t), serve(t)
	client := connect(t, server.url, Config{})
	gateway, roll := client.Gateway(), soloGame(t, client, "")
	var ends [3]error
	for _, ends[0] = range gateway.Watch(ctx, roll.GameId, 0) {
		if ends[0] == nil {
			server.stop(os.Kill)
			waiting := Start(ctx, gateway.Games.RollDiceAndMove, roll)
			ok(t, gateway.Close())
			_, ends[1] = waiting()
			server.start()
		}
	}
	_, ends[2] = gateway.Games.RollDiceAndMove(ctx, roll)
	for _, err := range ends {
		fails(t, err, codes.Canceled, noReason)
	}
	rolled, err := client.Games.RollDiceAndMove(ctx, roll)
	ok(t, err)
	equal(t, rolled.Sequence, 2)
}

// deaf is a stream that takes one message, and then says that it has ended though it goes on.
type deaf struct {
	grpc.ClientStream
	sent int
}

func (s *deaf) SendMsg(message any) error {
	if s.sent++; s.sent > 1 {
		return io.EOF
	}
	return s.ClientStream.SendMsg(message)
}

func TestAStreamThatTakesNoMoreCallsIsReplacedThoughItStillAnswers(t *testing.T) {
	ctx, server := patient(t), serve(t)
	gateway := connect(t, server.url, Config{}, grpc.WithChainStreamInterceptor(
		func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := next(ctx, desc, conn, method, opts...)
			return &deaf{ClientStream: stream}, err
		})).Gateway()
	roll := endlessGame(t, gateway.Client)
	for sequence := uint32(2); sequence <= 3; sequence++ {
		rolled, err := gateway.Games.RollDiceAndMove(ctx, roll)
		if err != nil || rolled.Sequence != sequence {
			t.Fatalf("event %d gave %v, %v", sequence, rolled, err)
		}
	}
}
