// This file gives every call of a generated stub its credentials, deadline, request id and retries.

package snakepit

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type safeConn struct {
	conn    *grpc.ClientConn
	timeout time.Duration
	// A pointer, so that printing a Client does not show the secret.
	token *string
}

func (c safeConn) Invoke(ctx context.Context, method string, request, reply any, opts ...grpc.CallOption) error {
	ctx, err := c.authorize(ctx)
	if err != nil {
		return err
	}
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	request, hasID := withRequestID(request)
	var pauses backoff
	var earlier error
	for {
		err := c.conn.Invoke(ctx, method, request, reply, opts...)
		if status.Code(err) == codes.DeadlineExceeded && earlier != nil {
			// It says why the time ran out.
			return earlier
		}
		if status.Code(err) != codes.Unavailable || !(hasID || repeatable[method]) {
			return err
		}
		earlier = err
		pauses.wait(ctx)
	}
}

func (c safeConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, err := c.authorize(ctx)
	if err != nil {
		return nil, err
	}
	return c.conn.NewStream(ctx, desc, method, opts...)
}

func (c safeConn) authorize(ctx context.Context) (context.Context, error) {
	if *c.token == "" {
		return ctx, nil
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+*c.token), checkToken(*c.token)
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
	filled.Set(field, protoreflect.ValueOfString(rand.Text()))
	return filled.Interface(), true
}
