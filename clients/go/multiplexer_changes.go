// This file keeps each game's changes in order on a gateway, and safe to send again.

package snakepit

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

type stage int

const (
	heldBack stage = iota
	queued
	inFlight
	settled
)

// change is any call on the stream but a watch or an unwatch.
type change struct {
	outgoing *outgoing
	game     string
	// Nil, unless the change came from Start, which promises that later ones are sent after it.
	onQueued chan<- struct{}

	stage stage
	// The caller has gone, so there is no further attempt.
	abandoned bool
	// The failure to report if the time runs out.
	cause error

	// Closed once answer or err is set.
	ended  chan struct{}
	answer *pb.Answer
	err    error
}

func (c *change) settle(answer *pb.Answer, err error) {
	c.stage, c.answer, c.err = settled, answer, err
	close(c.ended)
}

// lane is one game's changes, in the order in which they were made.
type lane struct {
	game    string
	changes []*change
	// After an UNAVAILABLE the lane sends nothing until its backoff is over and all that it sent has
	// been answered, so that no further change overtakes the retry.
	held, backingOff bool
	pauses           backoff
	cause            error
}

// call makes a change, and puts its answer in reply.
func (m *multiplexer) call(ctx context.Context, c *change, reply proto.Message) error {
	if ctx.Err() != nil {
		return contextError(ctx, nil)
	}
	// The stream may outlive the call, and the caller may then alter its request.
	c.outgoing.wire = proto.Clone(c.outgoing.wire).(*pb.Call)
	c.outgoing.change, c.ended = c, make(chan struct{})
	m.join(c)
	signal(c.onQueued)
	select {
	case <-c.ended:
	case <-ctx.Done():
		if cause, inTime := m.abandon(c); !inTime {
			return contextError(ctx, cause)
		}
	}
	if c.err != nil {
		return c.err
	}
	response := responseOf(c.answer)
	if response == nil || response.ProtoReflect().Descriptor() != reply.ProtoReflect().Descriptor() {
		return status.Error(codes.Internal, "snakepit: the server's answer is for another kind of call")
	}
	proto.Merge(reply, response)
	return nil
}

func (m *multiplexer) join(c *change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		c.settle(nil, errClosed)
		return
	}
	l := m.lanes[c.game]
	if l == nil {
		l = &lane{game: c.game}
		m.lanes[c.game] = l
	}
	c.cause = bestCause(m.outage, l.cause)
	l.changes = append(l.changes, c)
	if !l.held {
		c.stage = queued
		m.enqueue(c.outgoing)
	}
}

// abandon stops a change whose caller has gone from being sent again. It reports inTime if the change
// was settled already.
func (m *multiplexer) abandon(c *change) (cause error, inTime bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.stage == settled {
		return nil, true
	}
	c.abandoned = true
	if c.stage != inFlight {
		c.stage, c.outgoing.withdrawn = settled, true
		m.advance(m.lanes[c.game])
	}
	return c.cause, false
}

// advance drops a lane's settled changes, and queues those that were held back once the hold is over.
func (m *multiplexer) advance(l *lane) {
	for len(l.changes) > 0 && l.changes[0].stage == settled {
		l.changes[0], l.changes = nil, l.changes[1:]
	}
	if len(l.changes) == 0 {
		delete(m.lanes, l.game)
		return
	}
	if !l.held || l.backingOff || slices.ContainsFunc(l.changes, func(c *change) bool { return c.stage == inFlight }) {
		return
	}
	l.held = false
	for _, c := range l.changes {
		if c.stage == heldBack {
			c.stage = queued
			m.enqueue(c.outgoing)
		}
	}
}

func (m *multiplexer) changeAnswered(c *change, answer *pb.Answer) {
	l := m.lanes[c.game]
	var err error
	if failure := answer.GetError(); failure != nil {
		err = statusOf(failure)
	}
	if isBroken(err) && !c.abandoned {
		c.stage, c.cause, l.cause = heldBack, err, err
		m.backOff(l)
	} else {
		c.settle(answer, err)
		if !l.held {
			l.pauses, l.cause = backoff{}, nil
		}
	}
	m.advance(l)
}

// backOff takes a lane's changes back out of the outbox, and holds them for a pause.
func (m *multiplexer) backOff(l *lane) {
	if l.held {
		return
	}
	l.held, l.backingOff = true, true
	m.outbox = slices.DeleteFunc(m.outbox, func(p *outgoing) bool { return p.change != nil && p.change.game == l.game })
	for _, c := range l.changes {
		if c.stage == queued || c.stage == heldBack {
			c.stage, c.cause = heldBack, l.cause
		}
	}
	time.AfterFunc(l.pauses.next(), func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		// The lane may have been dropped meanwhile, and the game may have a new one.
		if l.backingOff = false; m.lanes[l.game] == l {
			m.advance(l)
		}
	})
}

// requeue readies a lane for the next stream, or else fails its changes with err.
func (m *multiplexer) requeue(l *lane, err error, resend bool) {
	for _, c := range l.changes {
		switch {
		case c.stage == settled:
		case resend && !c.abandoned:
			c.stage, c.cause = heldBack, bestCause(c.cause, err)
		default:
			c.settle(nil, err)
		}
	}
	l.held = true
	m.advance(l)
}
