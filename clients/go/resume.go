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
	open    func(context.Context) (receiver[Response], error)
	silence time.Duration
	// endless means that the stream never ends by itself, so it is resumed even after OK.
	endless bool
}

// all yields the responses of one attempt after another. An error is the last thing that it yields.
// The client's timeout runs only until the server has responded, or has said that it has no room.
func (s source[Response]) all(caller context.Context) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		ctx, giveUp := context.WithCancel(caller)
		defer giveUp()
		began := time.Now()
		timeout := time.AfterFunc(s.conn.timeout, func() {
			// A gateway's watch gets no heartbeats of its own, so any response on the shared stream counts.
			if s.conn.mux == nil || !s.conn.mux.wasUpSince(began) {
				giveUp()
			}
		})
		defer timeout.Stop()
		var pauses backoff
		var cause error
		for {
			err := s.attempt(ctx, func(response *Response) bool {
				timeout.Stop()
				pauses = backoff{}
				return yield(response, nil)
			})
			if isAtLimit(err) {
				timeout.Stop()
			}
			if ctx.Err() == nil {
				cause = bestCause(cause, err)
			}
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
				err = timeoutError(cause)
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
	// A gateway times the silence of its whole stream, and its watches get no heartbeats.
	_, shared := stream.(multiplexedWatch[Response])
	if shared {
		quiet.Stop()
	}
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		// The time that the caller spends on a response does not count as silence.
		quiet.Stop()
		if !each(response) {
			return nil
		}
		if !shared {
			quiet.Reset(s.silence)
		}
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
	if outgoing := conn.outgoingOf(ctx, call); outgoing != nil {
		return multiplexedWatch[Response]{ctx, conn.mux.watch(ctx, outgoing)}, nil
	}
	return plain(ctx, request)
}
