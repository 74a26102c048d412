// This file buffers a gateway's watches, so that a slow watcher holds up nobody.

package snakepit

import (
	"context"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

const (
	// A watch with this much unread is ended. Its watcher resumes when it has read all that.
	maxUnreadBytes = 256 << 10
	// Roughly how much more memory an update takes when decoded than on the wire.
	decodingOverhead = 256
)

var errUnread = status.Error(codes.Unavailable, "snakepit: the watcher fell behind")

// watch is one attempt of a watcher on the stream.
type watch struct {
	mux    *multiplexer
	ready  chan struct{}
	unread []unread
	bytes  int
	// Why the watch ended, which its reader gets after the unread updates. It is EOF for `done`.
	err error
}

type unread struct {
	response proto.Message
	bytes    int
}

// watch sends p, and unwatches it when ctx ends.
func (m *multiplexer) watch(ctx context.Context, p *outgoing) *watch {
	m.mu.Lock()
	defer m.mu.Unlock()
	p.watch = &watch{mux: m, ready: make(chan struct{}, 1)}
	if m.ctx.Err() != nil {
		p.watch.end(errClosed)
		return p.watch
	}
	m.enqueue(p)
	context.AfterFunc(ctx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.unwatch(p, status.FromContextError(ctx.Err()).Err())
	})
	return p.watch
}

func (m *multiplexer) unwatch(p *outgoing, why error) {
	p.watch.end(why)
	p.withdrawn = true
	if tag := p.wire.Tag; m.sent[tag] != nil {
		delete(m.sent, tag)
		wire := &pb.Call{Request: &pb.Call_Unwatch{Unwatch: tag}}
		m.enqueue(&outgoing{wire: wire, bytes: proto.Size(wire) + framingBytes})
	}
}

func (m *multiplexer) watchAnswered(p *outgoing, answer *pb.Answer) {
	switch w := p.watch; {
	case answer.GetDone() != nil:
		delete(m.sent, answer.Tag)
		w.end(io.EOF)
	case answer.GetError() != nil:
		delete(m.sent, answer.Tag)
		w.end(statusOf(answer.GetError()))
	case w.bytes >= maxUnreadBytes:
		m.unwatch(p, errUnread)
	default:
		bytes := proto.Size(answer) + decodingOverhead
		w.unread, w.bytes = append(w.unread, unread{responseOf(answer), bytes}), w.bytes+bytes
		signal(w.ready)
	}
}

func (w *watch) end(err error) {
	if w.err == nil {
		w.err = err
		signal(w.ready)
	}
}

func (w *watch) next() (proto.Message, error) {
	w.mux.mu.Lock()
	defer w.mux.mu.Unlock()
	for len(w.unread) == 0 && w.err == nil {
		w.mux.mu.Unlock()
		<-w.ready
		w.mux.mu.Lock()
	}
	if len(w.unread) == 0 {
		return nil, w.err
	}
	first := w.unread[0]
	w.unread[0], w.unread, w.bytes = unread{}, w.unread[1:], w.bytes-first.bytes
	return first.response, nil
}

type multiplexedWatch[Response any] struct {
	ctx   context.Context
	watch *watch
}

func (w multiplexedWatch[Response]) Recv() (*Response, error) {
	if err := w.ctx.Err(); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	message, err := w.watch.next()
	if response, ok := any(message).(*Response); ok || err != nil {
		return response, err
	}
	// An answer of an unknown kind is skipped, as a heartbeat is.
	return new(Response), nil
}
