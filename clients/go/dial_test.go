// This file tests the caller's own dial options, interceptors and targets.

package snakepit

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	pb "snakepit/gen/snakepit/v1"
)

var (
	inTheClear = grpc.WithTransportCredentials(insecure.NewCredentials())
	roundRobin = grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`)
)

func TestAnInterceptorSeesEachAttemptWithItsTokenAndID(t *testing.T) {
	server := serve(t, "--api-key", key)
	server.stop(os.Kill)
	attempts, ids := 0, map[string]bool{}
	client := connect(t, server.url, Config{Token: key}, grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, opts ...grpc.CallOption) error {
			headers, _ := metadata.FromOutgoingContext(ctx)
			equal(t, headers["authorization"][0], "Bearer "+key)
			ids[request.(*pb.CreateGameRequest).RequestId] = true
			if attempts++; attempts == 3 {
				server.start()
			}
			return next(ctx, method, request, reply, conn, opts...)
		}))
	soloGame(t, client, "")
	equal(t, attempts >= 3, true)
	equal(t, len(ids), 1)
	equal(t, ids[""], false)
}

func TestAnInterceptorSeesEachStreamOfAWatcherAndOfAGateway(t *testing.T) {
	ctx, server := patient(t), serve(t)
	var streams atomic.Int32
	plain := connect(t, server.url, Config{}, grpc.WithChainStreamInterceptor(
		func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
			streams.Add(1)
			return next(ctx, desc, conn, method, opts...)
		}))
	for _, client := range []*Client{plain, plain.Gateway().Client} {
		id := soloGame(t, plain, "").GameId
		streams.Store(0)
		for event, err := range client.Watch(ctx, id, 0) {
			ok(t, err)
			if event.Sequence == 1 {
				equal(t, streams.Load(), 1)
				server.stop(os.Kill)
				server.start()
				_, err := plain.Games.CancelGame(ctx, &pb.CancelGameRequest{GameId: id})
				ok(t, err)
			}
		}
		equal(t, streams.Load() > 1, true)
	}
}

func TestAnInterceptorsOwnErrorComesStraightBack(t *testing.T) {
	refusal := errors.New("over budget")
	client := connect(t, serve(t).url, Config{}, grpc.WithChainUnaryInterceptor(
		func(context.Context, string, any, any, *grpc.ClientConn, grpc.UnaryInvoker, ...grpc.CallOption) error {
			return refusal
		}))
	_, err := client.Games.ListGames(patient(t), nil)
	equal(t, err, refusal)
}

func TestRoundRobinUsesEveryServerAndOutlivesOne(t *testing.T) {
	ctx, first, second := patient(t), serve(t), serve(t)
	both := manual.NewBuilderWithScheme("both")
	both.InitialState(resolver.State{Addresses: []resolver.Address{{Addr: first.host}, {Addr: second.host}}})
	client := connect(t, "both:///games", Config{}, grpc.WithResolvers(both), inTheClear, roundRobin)
	answerer := func() string {
		var server peer.Peer
		_, err := client.Games.ListGames(ctx, nil, grpc.Peer(&server))
		ok(t, err)
		return server.Addr.String()
	}
	eventually(t, func() bool { return answerer() != answerer() })
	first.stop(os.Kill)
	for range 4 {
		equal(t, answerer(), second.host)
	}
}

func TestATargetSaysHowItIsSecured(t *testing.T) {
	plain := "dns:///" + serve(t).host
	_, err := New(plain, Config{Token: key})
	complains(t, err, "no transport security")
	soloGame(t, connect(t, plain, Config{}, inTheClear, roundRobin), "")

	server, trust := serveTLS(t)
	client := connect(t, "dns:///"+server.host, Config{Token: key, TLS: trust}, roundRobin)
	soloGame(t, client, "")
	_, err = client.WithToken("wrong").Games.ListGames(patient(t), nil)
	fails(t, err, codes.Unauthenticated, pb.ErrorReason_ERROR_REASON_CREDENTIALS_NEEDED)
}

func TestATargetWithNoResolverIsRefused(t *testing.T) {
	for address, complaint := range map[string]string{"dsn:///127.0.0.1:1": `no resolver for "dsn"`, "localhost:1": "http://HOST:PORT"} {
		_, err := NewWithOptions(address, Config{}, inTheClear)
		complains(t, err, complaint)
	}
}
