// Package snakepit is a client for the Snakepit game server. It wraps the generated stubs,
// which are in snakepit/gen/snakepit/v1, so that calls and watchers survive a restart.
package snakepit

import (
	"cmp"
	"crypto/tls"
	"errors"
	"time"

	"google.golang.org/grpc"

	pb "snakepit/gen/snakepit/v1"
)

// Config holds a client's settings. Every field is optional.
type Config struct {
	// Token is an API key, or a user's, player's or host's token.
	Token string
	// Timeout bounds a call whose context has no deadline, retries included. Zero, 30 seconds.
	Timeout time.Duration
	// TLS is for an https address, where nil trusts the system's certificates, or for a gRPC target.
	TLS *tls.Config
	// Silence is how long a watcher or a gateway waits for any response before it opens another
	// stream. The feed gets twice as long. Zero, 15 seconds, which is three heartbeats.
	Silence time.Duration
}

// Client is a connection to a Snakepit server. Goroutines may share it.
type Client struct {
	// Games is the generated stub, with deadlines, request ids, retries and credentials added.
	Games pb.GameServiceClient
	// Arcade is the same for Snake.
	Arcade pb.ArcadeServiceClient
	// Users, Matches, Leaderboards and Feed are the same for the services that span games.
	Users        pb.UserServiceClient
	Matches      pb.MatchServiceClient
	Leaderboards pb.LeaderboardServiceClient
	Feed         pb.FeedServiceClient

	safe safeConn
}

// New returns a client that connects on first use. The address is as the server prints it,
// such as "http://127.0.0.1:50051"; https means TLS.
func New(address string, config Config) (*Client, error) {
	return NewWithOptions(address, config)
}

// NewWithOptions is [New] with dial options, which override the client's own. An interceptor
// sees each attempt, with its token and request id.
//
// The address may also be a gRPC target, such as "dns:///games.internal:50051". That does not
// say whether to use TLS, so it needs Config.TLS or [grpc.WithTransportCredentials].
func NewWithOptions(address string, config Config, options ...grpc.DialOption) (*Client, error) {
	if config.Timeout < 0 {
		return nil, errors.New("snakepit: the timeout must be positive")
	}
	if config.Silence < 0 {
		return nil, errors.New("snakepit: the silence must be positive")
	}
	if err := checkToken(config.Token); err != nil {
		return nil, err
	}
	conn, err := dial(address, config.TLS, options)
	if err != nil {
		return nil, err
	}
	return clientOn(safeConn{
		conn:    conn,
		timeout: cmp.Or(config.Timeout, 30*time.Second),
		silence: cmp.Or(config.Silence, 15*time.Second),
		token:   &config.Token,
	}), nil
}

// WithToken returns a client that sends this key or token. It shares, and closes, the same
// connection.
func (c *Client) WithToken(token string) *Client {
	safe := c.safe
	safe.token = &token
	return clientOn(safe)
}

func clientOn(safe safeConn) *Client {
	return &Client{
		Games:        pb.NewGameServiceClient(safe),
		Arcade:       pb.NewArcadeServiceClient(safe),
		Users:        pb.NewUserServiceClient(safe),
		Matches:      pb.NewMatchServiceClient(safe),
		Leaderboards: pb.NewLeaderboardServiceClient(safe),
		Feed:         pb.NewFeedServiceClient(safe),
		safe:         safe,
	}
}

// Conn returns the bare connection, for raw stubs: no deadline, request id, retry or token.
func (c *Client) Conn() *grpc.ClientConn { return c.safe.conn }

// Close closes the connection. Calls and watchers that are under way fail.
func (c *Client) Close() error { return c.safe.conn.Close() }
