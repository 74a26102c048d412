// This file keeps a watcher's stream open through breaks and silences.

package snakepit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

// receiver is one attempt at a watch, on a stream of its own or on a gateway's. It ends with its context.
type receiver[Response any] interface {
	Recv() (*Response, error)
}

// source is a stream that can be opened again.
type source[Response any] struct {
	conn safeConn
	// open starts after whatever the watcher has given so far.
	open func(context.Context) (receiver[Response], error)
	// probe is any cheap call.
	probe   func(context.Context) error
	silence time.Duration
	// endless means that even OK is a break.
	endless bool
}

// all yields the responses of one attempt after another. An error is the last thing that it yields.
func (s source[Response]) all(caller context.Context) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		ctx, giveUp := context.WithCancelCause(caller)
		defer giveUp(nil)
		reached := s.unlessReached(ctx, giveUp)
		defer reached()
		var pauses backoff
		for {
			err := s.attempt(ctx, func(response *Response) bool {
				reached()
				pauses = backoff{}
				return yield(response, nil)
			})
			switch ended := errors.Is(err, io.EOF); {
			case err == nil || (ended && !s.endless):
				return
			case s.conn.isClosed() || errors.Is(err, errClosed):
				err = errClosed
			case !ended && !isTransient(err) && ctx.Err() == nil:
			case pauses.wait(ctx):
				continue
			case caller.Err() != nil:
				err = status.FromContextError(caller.Err()).Err()
			default:
				err = context.Cause(ctx)
			}
			yield(nil, err)
			return
		}
	}
}

// attempt reads one stream until it ends, or until each returns false, which gives nil.
func (s source[Response]) attempt(ctx context.Context, each func(*Response) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	quiet := time.AfterFunc(s.silence, cancel)
	defer quiet.Stop()
	stream, err := s.open(ctx)
	if err != nil {
		return err
	}
	// A gateway listens for silence on behalf of all its watches, which get no heartbeats.
	_, shared := stream.(multiplexedWatch[Response])
	if shared {
		quiet.Stop()
	}
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		// The time that the caller takes is not the server's silence.
		quiet.Stop()
		if !each(response) {
			return nil
		}
		if !shared {
			quiet.Reset(s.silence)
		}
	}
}

// unlessReached gives up after the client's timeout, unless the server has answered or the function
// that it returns has been called. A server without heartbeats says nothing of a quiet game, so
// one that does not respond soon is asked something else.
func (s source[Response]) unlessReached(ctx context.Context, giveUp func(error)) (reached func()) {
	start, cancel := context.WithTimeout(ctx, s.conn.timeout)
	probing := time.AfterFunc(s.conn.timeout/10, func() {
		if s.conn.mux != nil && s.conn.mux.isAnswering() {
			return
		}
		if err := s.probe(start); err != nil && errors.Is(start.Err(), context.DeadlineExceeded) {
			giveUp(err)
		}
	})
	return func() {
		probing.Stop()
		cancel()
	}
}

func probeWith[Request, Response any](
	call func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := call(ctx, request)
		return err
	}
}

// openWatch sends call on the gateway's stream if it can, or else request on a stream of its own.
func openWatch[Request proto.Message, Response any](
	ctx context.Context,
	conn safeConn,
	plain func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error),
	request Request,
	call *pb.Call,
) (receiver[Response], error) {
	if err := cmp.Or(checkEncoding(request), checkToken(*conn.token)); err != nil {
		return nil, err
	}
	if parcel := conn.parcelOf(ctx, call); parcel != nil {
		return multiplexedWatch[Response]{ctx, conn.mux.watch(ctx, parcel)}, nil
	}
	return plain(ctx, request)
}
