// This file runs the real server as a child process, and holds what the tests share.

package snakepit

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "snakepit/gen/snakepit/v1"
)

// Long enough for a restart on a loaded machine.
const patience = time.Minute

// patient has no deadline, so that a client's own timeout counts, but it ends a test that is stuck.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	stuck := time.AfterFunc(2*patience, cancel)
	t.Cleanup(func() { stuck.Stop(); cancel() })
	return ctx
}

// together runs each(0) to each(count-1) at once.
func together(t *testing.T, count int, each func(int) error) {
	t.Helper()
	ended := make(chan error, count)
	for i := range count {
		go func() { ended <- each(i) }()
	}
	for range count {
		ok(t, <-ended)
	}
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("it never happened")
		}
	}
}

type server struct {
	t       *testing.T
	flags   []string
	process *exec.Cmd
	url     string
	host    string
}

func serve(t *testing.T, flags ...string) *server {
	s := &server{t: t, host: "127.0.0.1:0", flags: append(flags, "--data", t.TempDir()+"/data")}
	s.start()
	t.Cleanup(func() { s.stop(os.Kill) })
	return s
}

// start starts it on the port and the data that it had before, if any.
func (s *server) start() {
	binary := cmp.Or(os.Getenv("SNAKEPIT_BIN"), "../../target/debug/snakepit")
	s.process = exec.Command(binary, append([]string{"serve", "--log-level", "error", "--listen", s.host}, s.flags...)...)
	s.process.Env, s.process.Stderr = []string{}, os.Stderr
	stdout, err := s.process.StdoutPipe()
	ok(s.t, err)
	ok(s.t, s.process.Start())
	ready, err := bufio.NewReader(stdout).ReadString('\n')
	ok(s.t, err)
	s.url = strings.TrimSpace(strings.TrimPrefix(ready, "listening on "))
	_, s.host, _ = strings.Cut(s.url, "://")
}

func (s *server) stop(how os.Signal) {
	if s.process.Process != nil && s.process.Process.Signal(how) == nil {
		_ = s.process.Wait() // Death by a signal counts as an error.
	}
}

func connect(t *testing.T, url string, config Config, options ...grpc.DialOption) *Client {
	config.Timeout = cmp.Or(config.Timeout, patience)
	client, err := NewWithOptions(url, config, options...)
	ok(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

// relay passes TCP through to a server. While mute is set, the server's bytes are dropped.
type relay struct {
	url   string
	mute  atomic.Bool
	conns sync.Map
}

func relayTo(s *server) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(s.t, err)
	r := &relay{url: "http://" + listener.Addr().String()}
	s.t.Cleanup(func() { listener.Close(); r.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", s.host)
			if err != nil {
				near.Close()
				continue
			}
			r.conns.Store(near, far)
			go io.Copy(far, near)
			go io.Copy(mutable{near, r}, far)
		}
	}()
	return r
}

// cut breaks the open connections. New ones work.
func (r *relay) cut() {
	var open []net.Conn
	for near, far := range r.conns.Range {
		open = append(open, far.(net.Conn), near.(net.Conn))
	}
	for _, conn := range open {
		conn.Close()
	}
	r.mute.Store(false)
}

type mutable struct {
	sink  io.Writer
	relay *relay
}

func (m mutable) Write(data []byte) (int, error) {
	if m.relay.mute.Load() {
		return len(data), nil
	}
	return m.sink.Write(data)
}

// soloGame returns the roll of a new game whose one player always has the dice, so that a repeat
// would show.
func soloGame(t *testing.T, client *Client, seed string) *pb.RollDiceAndMoveRequest {
	created, err := client.Games.CreateGame(patient(t), &pb.CreateGameRequest{
		PlayerIds: []int32{1}, Seed: seed, Rules: &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION},
	})
	ok(t, err)
	return &pb.RollDiceAndMoveRequest{GameId: created.GameId, PlayerId: 1}
}

func manualSnake(t *testing.T, client *Client) string {
	created, err := client.Arcade.CreateSnakeGame(patient(t), &pb.CreateSnakeGameRequest{
		Settings: &pb.SnakeSettings{ManualClock: true}, Seed: "test",
	})
	ok(t, err)
	_, err = client.Arcade.StartSnakeGame(patient(t), &pb.StartSnakeGameRequest{GameId: created.GameId})
	ok(t, err)
	return created.GameId
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err error, code codes.Code, reason pb.ErrorReason) {
	t.Helper()
	if status.Code(err) != code || Reason(err) != reason {
		t.Fatalf("got %v with %v, want %v with %v", err, Reason(err), code, reason)
	}
}

func complains(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}
