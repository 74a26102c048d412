// This file holds the watchers, which outlive breaks in the connection.

package snakepit

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "snakepit/gen/snakepit/v1"
)

// Watch yields each event after afterSequence once, in order, until the game is over. With 0 it
// starts at the game's creation. An error is the last thing that it yields.
//
// It fails if the server cannot be reached at the start. From then on it waits out any outage,
// until ctx ends or the client is closed.
func (c *Client) Watch(ctx context.Context, gameID string, afterSequence uint32) iter.Seq2[*pb.GameEvent, error] {
	return func(yield func(*pb.GameEvent, error) bool) {
		first, cancel := context.WithTimeout(ctx, c.safe.timeout)
		defer cancel()
		_, err := c.Games.GetGame(first, &pb.GetGameRequest{GameId: gameID})
		if err == nil {
			request := &pb.WatchGameRequest{GameId: gameID, AfterSequence: new(afterSequence)}
			err = resume(ctx, c.Conn(), c.Games.WatchGame, request, func(update *pb.WatchGameResponse) bool {
				event := update.GetEvent()
				if event == nil {
					return true
				}
				request.AfterSequence = new(event.Sequence)
				return yield(event, nil)
			})
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// WatchSnake yields a game of Snake's snapshots and steps until it is over. It waits out outages
// as [Client.Watch] does, and resumes with a fresh snapshot.
func (c *Client) WatchSnake(ctx context.Context, gameID string) iter.Seq2[*pb.WatchSnakeGameResponse, error] {
	return func(yield func(*pb.WatchSnakeGameResponse, error) bool) {
		first, cancel := context.WithTimeout(ctx, c.safe.timeout)
		defer cancel()
		_, err := c.Arcade.GetSnakeGame(first, &pb.GetSnakeGameRequest{GameId: gameID})
		if err == nil {
			request := &pb.WatchSnakeGameRequest{GameId: gameID}
			err = resume(ctx, c.Conn(), c.Arcade.WatchSnakeGame, request, func(update *pb.WatchSnakeGameResponse) bool {
				return update.Update == nil || yield(update, nil)
			})
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// WatchFeed yields the feed's responses, each entry once and in order, until ctx ends. A response
// with no entry only moves the cursor. It waits out outages as [Client.Watch] does, and resumes
// after the last response. CURSOR_EXPIRED ends it, since entries may have been missed.
func (c *Client) WatchFeed(ctx context.Context, request *pb.WatchFeedRequest) iter.Seq2[*pb.WatchFeedResponse, error] {
	return func(yield func(*pb.WatchFeedResponse, error) bool) {
		first, cancel := context.WithTimeout(ctx, c.safe.timeout)
		defer cancel()
		_, err := c.Games.ListGames(first, &pb.ListGamesRequest{PageSize: 1})
		if err == nil {
			next := &pb.WatchFeedRequest{}
			proto.Merge(next, request)
			err = resume(ctx, c.Conn(), c.Feed.WatchFeed, next, func(response *pb.WatchFeedResponse) bool {
				next.AfterCursor, next.FromNow = response.Cursor, false
				return yield(response, nil)
			})
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// resume reads a stream to its clean end, or until each returns false. After a break it sends
// request again, as it then is.
func resume[Request, Update any](
	ctx context.Context,
	conn *grpc.ClientConn,
	open func(context.Context, *Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Update], error),
	request *Request,
	each func(*Update) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var pauses backoff
	for {
		stream, err := open(ctx, request)
		for err == nil {
			var update *Update
			if update, err = stream.Recv(); err == nil {
				pauses = backoff{}
				if !each(update) {
					return nil
				}
			} else if errors.Is(err, io.EOF) {
				return nil
			}
		}
		if ctx.Err() != nil {
			return status.FromContextError(ctx.Err()).Err()
		}
		if !isTransient(err) || conn.GetState() == connectivity.Shutdown {
			return err
		}
		pauses.wait(ctx)
	}
}

func isTransient(err error) bool {
	switch status.Code(err) {
	// A proxy that resets a long stream shows as one of the last three.
	case codes.Unavailable, codes.Unknown, codes.Internal, codes.Canceled:
		return Reason(err) != pb.ErrorReason_ERROR_REASON_SERVER_FAULT
	default:
		return Reason(err) == pb.ErrorReason_ERROR_REASON_LIMIT_REACHED
	}
}
