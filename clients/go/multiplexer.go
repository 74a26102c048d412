// This file keeps a gateway's stream open, and passes each answer to whoever waits for it.

package snakepit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

const (
	// A server under load may refuse a larger message. This size also keeps a message within the
	// limit of 1,000 calls.
	maxMessageBytes = 4 << 10
	// The most bytes that a call's tag and its field header add to a message.
	framingBytes = 14
	// With more changes in flight the server stops reading this stream, and the unread bytes would
	// hold up the connection's other streams.
	maxUnanswered = 4096
	// How long to wait for a stream's status after a write to it has failed.
	statusTimeout = time.Second
)

var (
	errSilent      = status.Error(codes.Unknown, "snakepit: the gateway's stream fell silent")
	errStreamEnded = status.Error(codes.Unknown, "snakepit: the server ended the gateway's stream")
)

// outgoing is a call for the stream: a change, a watch or, if both are nil, an unwatch.
type outgoing struct {
	// Never altered once it has its tag, since a stream may still be reading it.
	wire   *pb.Call
	bytes  int
	change *change
	watch  *watch
	// A withdrawn call is skipped when it reaches the front of the outbox.
	withdrawn bool
}

type multiplexer struct {
	conn   safeConn
	ctx    context.Context
	cancel context.CancelFunc
	// Tells the writer to look at the outbox.
	wake chan struct{}
	// The pauses between streams. Only the goroutine of run uses it, so it needs no lock.
	pauses backoff

	// mu guards what follows, and every lane, change and watch.
	mu      sync.Mutex
	lastTag uint64
	running bool
	outbox  []*outgoing
	// What the stream has yet to answer, by tag, and how many of those are changes.
	sent       map[uint64]*outgoing
	unanswered int
	lanes      map[string]*lane
	// What broke the last stream, until the next one responds. Otherwise nil.
	outage error
	// Whether the present stream has had a response, and when the last stream that had one ended.
	isUp    bool
	upUntil time.Time
}

func newMultiplexer(conn safeConn) *multiplexer {
	m := &multiplexer{conn: conn, wake: make(chan struct{}, 1), sent: map[uint64]*outgoing{}, lanes: map[string]*lane{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

func (m *multiplexer) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cancel()
	m.streamEnded(errClosed, false)
}

// wasUpSince reports whether, at any time from then on, a stream was open and had had a response.
func (m *multiplexer) wasUpSince(then time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isUp || m.upUntil.After(then)
}

// enqueue puts p in the outbox. Tags count up, so they give the order in which calls were first queued.
func (m *multiplexer) enqueue(p *outgoing) {
	if p.wire.Tag == 0 {
		m.lastTag++
		p.wire.Tag = m.lastTag
	}
	m.outbox = append(m.outbox, p)
	signal(m.wake)
	if !m.running {
		m.running = true
		go m.run()
	}
}

// run opens one stream after another, until one ends and nothing is left to send.
func (m *multiplexer) run() {
	for again := true; again; {
		err := m.runStream()
		if m.ctx.Err() != nil || m.conn.isClosed() {
			err = errClosed
		}
		resend := isTransient(err) && !errors.Is(err, errClosed)
		m.mu.Lock()
		m.streamEnded(err, resend)
		m.mu.Unlock()

		if resend {
			m.pauses.wait(m.ctx)
		}
		m.mu.Lock()
		again = len(m.outbox) > 0
		if m.running = again; !again {
			m.outage = nil
		}
		m.mu.Unlock()
	}
}

// runStream reads one stream and returns why it ended, after its writer has stopped.
func (m *multiplexer) runStream() error {
	ctx, end := context.WithCancelCause(m.ctx)
	defer end(nil)
	quiet := time.AfterFunc(m.conn.silence, func() { end(errSilent) })
	defer quiet.Stop()
	stream, err := pb.NewGatewayServiceClient(m.conn).Multiplex(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		err := m.write(ctx, stream)
		if !errors.Is(err, io.EOF) {
			end(err)
			return
		}
		// Send gives only EOF, and Recv should give the status. If Recv goes on instead, the stream
		// takes no more calls and must be replaced.
		select {
		case <-ctx.Done():
		case <-time.After(statusTimeout):
			end(errStreamEnded)
		}
	}()
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			err = errStreamEnded
		}
		if err != nil {
			end(err)
			<-written
			return context.Cause(ctx)
		}
		quiet.Reset(m.conn.silence)
		m.pauses = backoff{}
		m.deliver(response.Answers)
	}
}

func (m *multiplexer) write(ctx context.Context, stream pb.GatewayService_MultiplexClient) error {
	for first := true; ctx.Err() == nil; {
		if calls := m.takeBatch(); len(calls) > 0 {
			if err := stream.Send(&pb.MultiplexRequest{Calls: calls, Heartbeats: first}); err != nil {
				return err
			}
			first = false
			continue
		}
		select {
		case <-m.wake:
		case <-ctx.Done():
		}
	}
	return nil
}

// takeBatch moves what fits in a message from the outbox to sent.
func (m *multiplexer) takeBatch() (calls []*pb.Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for bytes := 0; len(m.outbox) > 0 && m.unanswered < maxUnanswered; m.outbox[0], m.outbox = nil, m.outbox[1:] {
		p := m.outbox[0]
		if p.withdrawn {
			continue
		}
		if bytes += p.bytes; bytes > maxMessageBytes {
			break
		}
		calls, m.sent[p.wire.Tag] = append(calls, p.wire), p
		if p.change != nil {
			p.change.stage = inFlight
			m.unanswered++
		}
	}
	return calls
}

func (m *multiplexer) deliver(answers []*pb.Answer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outage, m.isUp = nil, true
	for _, answer := range answers {
		switch p := m.sent[answer.Tag]; {
		case p == nil:
		case p.watch != nil:
			m.watchAnswered(p, answer)
		case p.change != nil:
			delete(m.sent, answer.Tag)
			m.unanswered--
			m.changeAnswered(p.change, answer)
		default:
			delete(m.sent, answer.Tag)
		}
	}
	if len(m.outbox) > 0 {
		signal(m.wake)
	}
}

// streamEnded ends the watches, whose watchers know where to resume, and fails the changes or
// puts them back in the outbox.
func (m *multiplexer) streamEnded(err error, resend bool) {
	for _, p := range m.sent {
		m.outbox = append(m.outbox, p)
	}
	for _, p := range m.outbox {
		if p.watch != nil {
			p.watch.end(err)
		}
	}
	m.outbox, m.sent, m.unanswered = nil, map[uint64]*outgoing{}, 0
	if m.isUp {
		m.upUntil = time.Now()
	}
	m.outage, m.isUp = nil, false
	if resend {
		m.outage = err
	}
	for _, lane := range m.lanes {
		m.requeue(lane, err, resend)
	}
	slices.SortFunc(m.outbox, func(a, b *outgoing) int { return cmp.Compare(a.wire.Tag, b.wire.Tag) })
}

// responseOf gives the message that an answer holds, or nil if its kind is newer than this client.
func responseOf(answer *pb.Answer) proto.Message {
	message := answer.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().ByName("response"))
	if field == nil {
		return nil
	}
	return message.Get(field).Message().Interface()
}

// signal never blocks. The channel holds one signal, which stands for any number.
func signal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
