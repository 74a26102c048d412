// This file tests failures that the real server cannot be made to give, against a stand-in.

package snakepit

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "snakepit/gen/snakepit/v1"
)

// failing finds any game, and fails its first list or watch. Later ones succeed.
type failing struct {
	pb.UnimplementedGameServiceServer
	failure error
	failed  atomic.Bool
}

func (f *failing) once() error {
	if f.failed.Swap(true) {
		return nil
	}
	return f.failure
}

func (f *failing) GetGame(context.Context, *pb.GetGameRequest) (*pb.GetGameResponse, error) {
	return &pb.GetGameResponse{}, nil
}

func (f *failing) ListGames(context.Context, *pb.ListGamesRequest) (*pb.ListGamesResponse, error) {
	return &pb.ListGamesResponse{}, f.once()
}

func (f *failing) WatchGame(*pb.WatchGameRequest, grpc.ServerStreamingServer[pb.WatchGameResponse]) error {
	return f.once()
}

func failingOnce(t *testing.T, code codes.Code, reason string) *Client {
	failure, err := status.New(code, "").WithDetails(&errdetails.ErrorInfo{Domain: "snakepit", Reason: reason})
	ok(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	server := grpc.NewServer()
	pb.RegisterGameServiceServer(server, &failing{failure: failure.Err()})
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	return connect(t, "http://"+listener.Addr().String(), Config{})
}

func TestAFaultInTheServerEndsACallAndAWatcher(t *testing.T) {
	_, err := failingOnce(t, codes.Internal, "SERVER_FAULT").Games.ListGames(t.Context(), nil)
	fails(t, err, codes.Internal, pb.ErrorReason_ERROR_REASON_SERVER_FAULT)
	_, err = sequences(failingOnce(t, codes.Internal, "SERVER_FAULT").Watch(t.Context(), "any", 0))
	fails(t, err, codes.Internal, pb.ErrorReason_ERROR_REASON_SERVER_FAULT)
	_, err = sequences(failingOnce(t, codes.Internal, "").Watch(t.Context(), "any", 0))
	ok(t, err)
}

func TestALimitEndsACallAndNotAWatcher(t *testing.T) {
	_, err := failingOnce(t, codes.ResourceExhausted, "LIMIT_REACHED").Games.ListGames(t.Context(), nil)
	fails(t, err, codes.ResourceExhausted, pb.ErrorReason_ERROR_REASON_LIMIT_REACHED)
	_, err = sequences(failingOnce(t, codes.ResourceExhausted, "LIMIT_REACHED").Watch(t.Context(), "any", 0))
	ok(t, err)
}
