// This file gives every call of a generated stub its credentials, deadline, request id and retries.

package snakepit

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errClosed = status.Error(codes.Canceled, "snakepit: the client or its gateway is closed")

type safeConn struct {
	conn             *grpc.ClientConn
	timeout, silence time.Duration
	// A pointer, so that printing a Client does not show the secret.
	token *string
	// Nil, unless this is a gateway or one of its views.
	mux *multiplexer
}

func (c safeConn) Invoke(ctx context.Context, method string, request, reply any, opts ...grpc.CallOption) error {
	if err := checkToken(*c.token); err != nil {
		return err
	}
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	request, hasID := withRequestID(request)
	if change := c.multiplexedChange(ctx, request, opts); change != nil {
		return c.mux.call(ctx, change, reply.(proto.Message))
	}
	ctx = c.authorize(ctx)
	var pauses backoff
	var cause error
	for {
		err := c.conn.Invoke(ctx, method, request, reply, opts...)
		if !isBroken(err) || checkEncoding(request) != nil || !(hasID || isIdempotent(method)) {
			return err
		}
		if c.isClosed() {
			return errClosed
		}
		if ctx.Err() == nil {
			cause = bestCause(cause, err)
		}
		if !pauses.wait(ctx) {
			return contextError(ctx, cause)
		}
	}
}

func (c safeConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	if err := checkToken(*c.token); err != nil {
		return nil, err
	}
	return c.conn.NewStream(c.authorize(ctx), desc, method, opts...)
}

func (c safeConn) isClosed() bool { return c.conn.GetState() == connectivity.Shutdown }

func (c safeConn) authorize(ctx context.Context) context.Context {
	if *c.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+*c.token)
}

func checkToken(token string) error {
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return status.Error(codes.Unauthenticated, "snakepit: the key or token has a line break or is not printable ASCII")
	}
	return nil
}

// withRequestID fills in an empty request_id, and reports whether the request has that field.
func withRequestID(request any) (any, bool) {
	message, ok := request.(proto.Message)
	if !ok {
		return request, false
	}
	original := message.ProtoReflect()
	field := original.Descriptor().Fields().ByName("request_id")
	if field == nil || original.Has(field) {
		return request, field != nil
	}
	// On a copy, or sending the caller's message twice would count as one call.
	filled := original.New()
	proto.Merge(filled.Interface(), message)
	filled.Set(field, protoreflect.ValueOfString(randomID()))
	return filled.Interface(), true
}

func randomID() string {
	var id [16]byte
	if _, err := rand.Read(id[:]); err != nil {
		// Read itself panics from Go 1.24 on. A weaker id will not do: whoever guesses a join's id
		// can repeat the call and get its token.
		panic(err)
	}
	return hex.EncodeToString(id[:])
}
