// This file tests what a gateway holds back, against a stand-in whose answers come when the test says.

package snakepit

import (
	"context"
	"fmt"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "snakepit/gen/snakepit/v1"
)

// standIn takes presses that are numbered by their if_sequence.
type standIn struct {
	pb.UnimplementedGatewayServiceServer
	t       *testing.T
	ctx     context.Context
	gateway *Gateway
	calls   chan *pb.Call
	streams chan pb.GatewayService_MultiplexServer
	stream  pb.GatewayService_MultiplexServer
	tags    map[uint32]uint64
}

func newStandIn(t *testing.T) *standIn {
	p := &standIn{
		t: t, ctx: patient(t), tags: map[uint32]uint64{},
		calls: make(chan *pb.Call), streams: make(chan pb.GatewayService_MultiplexServer, 1),
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	server := grpc.NewServer()
	pb.RegisterGatewayServiceServer(server, p)
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	p.gateway = connect(t, "http://"+listener.Addr().String(), Config{Silence: patience}).Gateway()
	return p
}

func (p *standIn) Multiplex(stream pb.GatewayService_MultiplexServer) error {
	p.streams <- stream
	for {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, call := range request.Calls {
			select {
			case p.calls <- call:
			case <-p.ctx.Done():
			}
		}
	}
}

func (p *standIn) press(game string, number uint32) func() (*pb.HoldDiceResponse, error) {
	return Start(p.ctx, p.gateway.Games.HoldDice, &pb.HoldDiceRequest{GameId: game, IfSequence: &number})
}

// gets wants these presses to come next.
func (p *standIn) gets(numbers ...uint32) {
	p.t.Helper()
	for _, want := range numbers {
		select {
		case call := <-p.calls:
			equal(p.t, call.GetHoldDice().GetIfSequence(), want)
			p.tags[want] = call.Tag
		case <-p.ctx.Done():
			p.t.Fatalf("press %d never came", want)
		}
	}
}

func (p *standIn) answers(number uint32, code codes.Code) {
	if p.stream == nil {
		p.stream = <-p.streams
	}
	answer := &pb.Answer{Tag: p.tags[number], Response: &pb.Answer_HoldDice{}}
	if code != codes.OK {
		answer.Response = &pb.Answer_Error{Error: &pb.CallError{Code: int32(code)}}
	}
	ok(p.t, p.stream.Send(&pb.MultiplexResponse{Answers: []*pb.Answer{answer}}))
}

// getsNothing makes a call on another game, which comes after all that the gateway was going to send.
func (p *standIn) getsNothing() {
	p.t.Helper()
	const marker = 1 << 30
	wait := p.press("another", marker)
	p.gets(marker)
	p.answers(marker, codes.OK)
	_, err := wait()
	ok(p.t, err)
}

func (p *standIn) inspect(condition func(*multiplexer) bool) func() bool {
	m := p.gateway.safe.mux
	return func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return condition(m)
	}
}

func TestRetriesKeepTheirOrderAndNoNewCallPassesThem(t *testing.T) {
	p := newStandIn(t)
	p.press("g", 1)
	p.press("g", 2)
	p.gets(1, 2)
	p.answers(2, codes.Unavailable)
	p.getsNothing()
	p.press("g", 3)
	eventually(t, p.inspect(func(m *multiplexer) bool { return !m.lanes["g"].backingOff }))
	p.getsNothing()
	p.answers(1, codes.Unavailable)
	p.gets(1, 2, 3)
}

func TestNoMoreCallsAreSentThanTheServerWouldRead(t *testing.T) {
	p := newStandIn(t)
	var numbers []uint32
	for number := range uint32(maxUnanswered + 1) {
		p.press(fmt.Sprint(number), number)
		numbers = append(numbers, number)
	}
	p.gets(numbers[:maxUnanswered]...)
	equal(t, p.inspect(func(m *multiplexer) bool { return len(m.outbox) == 1 })(), true)
	p.answers(0, codes.OK)
	p.gets(maxUnanswered)
}
