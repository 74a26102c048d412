// This file is the gateway as its callers see it, and decides which calls its stream carries.

package snakepit

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

// Gateway is a client whose creations of games, holds, rolls, steers, ticks, ends of Snake and
// watchers of games share one Multiplex stream, as do those of its views from [Client.WithToken].
// Goroutines may share it.
//
// Every other call is a plain one. So is a request of about 4 KiB or more, and a call with options or an
// authorization header of its own, which a shared stream cannot honour.
type Gateway struct {
	*Client
}

// Gateway returns a new gateway on this client's connection. Its stream opens on first use, with
// this client's token.
func (c *Client) Gateway() *Gateway {
	safe := c.safe
	safe.mux = newMultiplexer(c.safe)
	return &Gateway{clientOn(safe)}
}

// Close ends the gateway's stream, and leaves the connection open. The calls and watchers on the
// stream fail with Canceled. A change among them may have taken effect.
func (g *Gateway) Close() error {
	g.safe.mux.close()
	return nil
}

// Start begins a call, and returns a function that waits for its result. It returns as soon as
// later calls on the same game are sure to be sent after this one: at once on a gateway's stream,
// and otherwise when the call has ended. That saves a round trip. The price is that a later call
// which is already on its way can take effect before a retry of this one.
//
//	held := snakepit.Start(ctx, gateway.Games.HoldDice, hold)
//	rolled, err := gateway.Games.RollDiceAndMove(ctx, roll)
func Start[Request, Response any](
	ctx context.Context,
	call func(context.Context, Request, ...grpc.CallOption) (Response, error),
	request Request,
) (wait func() (Response, error)) {
	var response Response
	var err error
	onQueued, ended := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(ended)
		response, err = call(ctx, request, whenQueued{signal: onQueued})
	}()
	select {
	case <-onQueued:
	case <-ended:
	}
	return func() (Response, error) {
		<-ended
		return response, err
	}
}

// whenQueued is the option by which Start learns that its call has joined its game's lane.
type whenQueued struct {
	grpc.EmptyCallOption
	signal chan<- struct{}
}

// A game that has no id yet goes by this and its request id, so that no creation waits for another.
const newGame = "new "

// multiplexedChange gives nil for a call that must be a plain one.
func (c safeConn) multiplexedChange(ctx context.Context, request any, opts []grpc.CallOption) *change {
	if c.mux == nil {
		return nil
	}
	made, wire := &change{}, &pb.Call{}
	for _, option := range opts {
		switch option := option.(type) {
		case grpc.StaticMethodCallOption:
		case whenQueued:
			made.onQueued = option.signal
		default:
			return nil
		}
	}
	switch r := request.(type) {
	case *pb.HoldDiceRequest:
		wire.Request, made.game = &pb.Call_HoldDice{HoldDice: r}, r.GameId
	case *pb.RollDiceAndMoveRequest:
		wire.Request, made.game = &pb.Call_RollDiceAndMove{RollDiceAndMove: r}, r.GameId
	case *pb.SteerSnakeRequest:
		wire.Request, made.game = &pb.Call_SteerSnake{SteerSnake: r}, r.GameId
	case *pb.TickSnakeGameRequest:
		wire.Request, made.game = &pb.Call_TickSnakeGame{TickSnakeGame: r}, r.GameId
	case *pb.EndSnakeGameRequest:
		wire.Request, made.game = &pb.Call_EndSnakeGame{EndSnakeGame: r}, r.GetGameId()
	case *pb.CreateGameRequest:
		wire.Request, made.game = &pb.Call_CreateGame{CreateGame: r}, newGame+r.RequestId
	case *pb.CreateSnakeGameRequest:
		wire.Request, made.game = &pb.Call_CreateSnakeGame{CreateSnakeGame: r}, newGame+r.RequestId
	default:
		return nil
	}
	if made.outgoing = c.outgoingOf(ctx, wire); made.outgoing == nil {
		return nil
	}
	return made
}

// outgoingOf readies wire for the stream, with this view's token. It gives nil for a call that must
// be a plain one.
func (c safeConn) outgoingOf(ctx context.Context, wire *pb.Call) *outgoing {
	if c.mux == nil || wire == nil {
		return nil
	}
	if headers, _ := metadata.FromOutgoingContext(ctx); len(headers["authorization"]) > 0 {
		return nil
	}
	if *c.token != *c.mux.conn.token {
		// An empty token is sent too, or the call would get the stream's credentials.
		wire.Token = c.token
	}
	// A call that is huge or cannot be encoded would end the stream for all the others.
	encoded, err := proto.Marshal(wire)
	if err != nil || len(encoded)+framingBytes > maxMessageBytes {
		return nil
	}
	return &outgoing{wire: wire, bytes: len(encoded) + framingBytes}
}
