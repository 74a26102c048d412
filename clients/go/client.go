// Package snakepit is a client for the Snakepit game server. It wraps the generated stubs,
// which are in snakepit/gen/snakepit/v1, so that calls and watchers survive a restart.
package snakepit

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc"
	grpcbackoff "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	pb "snakepit/gen/snakepit/v1"
)

// Config holds a client's settings. Every field is optional.
type Config struct {
	// Token is an API key, or a user's, player's or host's token.
	Token string
	// Timeout bounds a call whose context has no deadline, retries included. Zero, 30 seconds.
	Timeout time.Duration
	// TLS is for an https address. Nil, the system's certificates are trusted.
	TLS *tls.Config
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
	if config.Timeout < 0 {
		return nil, errors.New("snakepit: the timeout must be positive")
	}
	if err := checkToken(config.Token); err != nil {
		return nil, err
	}
	target, transport, err := parseAddress(address, config.TLS)
	if err != nil {
		return nil, err
	}
	conn, err := grpc.NewClient(target,
		grpc.WithTransportCredentials(transport),
		// By default gRPC waits up to two minutes before it dials a restarted server again.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           grpcbackoff.Config{BaseDelay: firstDelay, Multiplier: 2, Jitter: 0.2, MaxDelay: longestDelay},
			MinConnectTimeout: 20 * time.Second,
		}),
		// Pings tell a quiet game from a server that vanished.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
	)
	if err != nil {
		return nil, fmt.Errorf("snakepit: %w", err)
	}
	safe := safeConn{conn: conn, timeout: cmp.Or(config.Timeout, 30*time.Second)}
	return (&Client{safe: safe}).WithToken(config.Token), nil
}

// WithToken returns a client that sends this key or token. It shares, and closes, the same
// connection.
func (c *Client) WithToken(token string) *Client {
	safe := c.safe
	safe.token = &token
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

func parseAddress(address string, config *tls.Config) (string, credentials.TransportCredentials, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", nil, errors.New("snakepit: the server's address must be http://HOST:PORT or https://HOST:PORT")
	}
	port, transport := "80", insecure.NewCredentials()
	if u.Scheme == "https" {
		port, transport = "443", credentials.NewTLS(config)
	} else if config != nil {
		return "", nil, errors.New("snakepit: TLS settings need an https:// address")
	}
	return "dns:///" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), transport, nil
}
