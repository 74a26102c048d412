// This file decides which calls may be sent again, and how soon.

package snakepit

import (
	"context"
	"math/rand/v2"
	"time"

	pb "snakepit/gen/snakepit/v1"
)

// Calls with no request_id that are safe to repeat: they store nothing, or they ask for a state
// that a second asking leaves as it is. Any other call without one is sent once.
var repeatable = map[string]bool{
	pb.GameService_AnalyzeBoard_FullMethodName:          true,
	pb.GameService_DeleteGame_FullMethodName:            true,
	pb.GameService_GetGame_FullMethodName:               true,
	pb.GameService_ListGames_FullMethodName:             true,
	pb.ArcadeService_EndSnakeGame_FullMethodName:        true,
	pb.ArcadeService_GetSnakeGame_FullMethodName:        true,
	pb.ArcadeService_GetSnakeReplay_FullMethodName:      true,
	pb.ArcadeService_ListSnakeGames_FullMethodName:      true,
	pb.UserService_CreateUserToken_FullMethodName:       true,
	pb.UserService_GetSeat_FullMethodName:               true,
	pb.LeaderboardService_DeleteEntries_FullMethodName:  true,
	pb.LeaderboardService_GetLeaderboard_FullMethodName: true,
}

const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = time.Second
)

// backoff makes the growing, jittered pauses between the attempts of one call.
type backoff struct{ delay time.Duration }

// wait returns when the next attempt is due, or ctx has ended, which that attempt will report.
func (b *backoff) wait(ctx context.Context) {
	b.delay = min(max(2*b.delay, firstDelay), longestDelay)
	select {
	case <-time.After(b.delay/2 + rand.N(b.delay/2)):
	case <-ctx.Done():
	}
}
