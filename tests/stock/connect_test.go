// Package stock plays a turn with Connect's own client for Go, in each form that it can send.
package stock

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

type message = dynamicpb.Message

type games struct {
	service protoreflect.ServiceDescriptor
	http    *http.Client
	options connect.ClientOption
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gameService(t *testing.T) protoreflect.ServiceDescriptor {
	contract, err := os.ReadFile("../../proto/baseline.binpb")
	check(t, err)
	var set descriptorpb.FileDescriptorSet
	check(t, proto.Unmarshal(contract, &set))
	files, err := protodesc.NewFiles(&set)
	check(t, err)
	service, err := files.FindDescriptorByName("snakepit.v1.GameService")
	check(t, err)
	return service.(protoreflect.ServiceDescriptor)
}

// prepare gives a client for the RPC, and its request from JSON.
func (g games) prepare(t *testing.T, name, json string) (*connect.Client[message, message], *connect.Request[message]) {
	method := g.service.Methods().ByName(protoreflect.Name(name))
	request := dynamicpb.NewMessage(method.Input())
	check(t, protojson.Unmarshal([]byte(json), request))
	url := fmt.Sprintf("%s/%s/%s", os.Getenv("SNAKEPIT_SERVER"), g.service.FullName(), name)
	typed := connect.WithResponseInitializer(func(_ connect.Spec, response any) error {
		*response.(*message) = *dynamicpb.NewMessage(method.Output())
		return nil
	})
	return connect.NewClient[message, message](g.http, url, g.options, typed), connect.NewRequest(request)
}

func field(m protoreflect.Message, name protoreflect.Name) protoreflect.Value {
	return m.Get(m.Descriptor().Fields().ByName(name))
}

func (g games) play(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	call := func(name, json string) *message {
		client, request := g.prepare(t, name, json)
		response, err := client.CallUnary(ctx, request)
		check(t, err)
		return response.Msg
	}
	game := fmt.Sprintf(`"gameId": %q`, field(call("CreateGame", `{"playerIds": [1], "seed": "example"}`), "game_id"))
	client, request := g.prepare(t, "WatchGame", "{"+game+`, "afterSequence": 0}`)
	stream, err := client.CallServerStream(ctx, request)
	check(t, err)
	call("HoldDice", "{"+game+`, "playerId": 1}`)
	move := field(call("RollDiceAndMove", "{"+game+`, "playerId": 1}`), "move").Message()
	if cell := field(move, "to_cell").Int(); cell != 14 {
		t.Errorf("moved to %d", cell)
	}
	call("CancelGame", "{"+game+"}")
	var sequences []uint64
	for stream.Receive() {
		sequences = append(sequences, field(field(stream.Msg(), "event").Message(), "sequence").Uint())
	}
	check(t, stream.Err())
	if fmt.Sprint(sequences) != "[1 2 3 4]" {
		t.Errorf("watched %v", sequences)
	}

	client, request = g.prepare(t, "CreateGame", `{"playerIds": [1], "boardSize": -1}`)
	_, err = client.CallUnary(ctx, request)
	var refusal *connect.Error
	if !errors.As(err, &refusal) || refusal.Code() != connect.CodeInvalidArgument || len(refusal.Details()) != 2 {
		t.Fatalf("a bad board gave %v", err)
	}
	info, err := refusal.Details()[0].Value()
	check(t, err)
	fields, err := refusal.Details()[1].Value()
	check(t, err)
	if info.(*errdetails.ErrorInfo).Reason != "INVALID_FIELD" || fields.(*errdetails.BadRequest).FieldViolations[0].Field != "board_size" {
		t.Errorf("its details are %v and %v", info, fields)
	}
}

func TestEveryProtocolPlaysATurn(t *testing.T) {
	service, plain := gameService(t), connect.WithClientOptions()
	protocols := map[string]connect.ClientOption{
		"Connect": plain, "JSON": connect.WithProtoJSON(), "gRPC": connect.WithGRPC(), "gRPC-Web": connect.WithGRPCWeb(),
	}
	compressions := map[string]connect.ClientOption{"plain": plain, "gzip": connect.WithSendGzip()}
	for _, version := range []int{1, 2} {
		var versions http.Protocols
		versions.SetHTTP1(version == 1)
		versions.SetUnencryptedHTTP2(version == 2)
		client := &http.Client{Transport: &http.Transport{Protocols: &versions}}
		for protocol, speaking := range protocols {
			for compression, compressing := range compressions {
				if protocol != "gRPC" || version == 2 {
					g := games{service, client, connect.WithClientOptions(speaking, compressing)}
					t.Run(fmt.Sprintf("HTTP%d/%s/%s", version, protocol, compression), g.play)
				}
			}
		}
	}
}
