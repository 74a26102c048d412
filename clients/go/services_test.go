// This file tests the services that span games, and the answers that a fair buzzer adds.

package snakepit

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "snakepit/gen/snakepit/v1"
)

func TestAUserIsSeatedOnceAndFindsTheSeatAgain(t *testing.T) {
	ctx, server := t.Context(), serve(t, "--api-key", key)
	relay := relayTo(server)
	client := connect(t, server.url, Config{Token: key})
	signedIn, err := client.Users.CreateUserToken(ctx, &pb.CreateUserTokenRequest{UserId: "ada"})
	ok(t, err)
	ada := connect(t, relay.url, Config{Token: signedIn.UserToken})
	board, err := ada.Leaderboards.GetLeaderboard(ctx, &pb.GetLeaderboardRequest{
		Kind: pb.LeaderboardKind_LEADERBOARD_KIND_LADDERS_WINS, Name: "weekly",
	})
	ok(t, err)
	equal(t, len(board.Entries), 0)

	match := &pb.QuickMatchRequest{Players: []*pb.NewPlayer{{Name: "Ada"}}}
	found := loseAnswer(t, relay,
		func() (*pb.QuickMatchResponse, error) { return ada.Matches.QuickMatch(ctx, match) },
		func() bool {
			listed, err := client.Games.ListGames(ctx, &pb.ListGamesRequest{UserId: "ada"})
			ok(t, err)
			return len(listed.Games) > 0
		})
	_, err = ada.Matches.QuickMatch(ctx, match)
	fails(t, err, codes.AlreadyExists, pb.ErrorReason_ERROR_REASON_ALREADY_SEATED)
	seat, err := ada.Users.GetSeat(ctx, &pb.GetSeatRequest{GameId: ErrorMetadata(err)["game_id"]})
	ok(t, err)
	equal(t, seat.PlayerToken, found.Seats[0].PlayerToken)
}

func TestTheFeedResumesAfterACrashWithEachEntryOnce(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	server := serve(t)
	client := connect(t, server.url, Config{})
	soloGame(t, client, "")
	request := &pb.WatchFeedRequest{FromNow: true, Changes: []pb.FeedChange{pb.FeedChange_FEED_CHANGE_CREATED}}
	var created, seen []string
	for response, err := range client.WatchFeed(ctx, request) {
		ok(t, err)
		if response.Entry != nil {
			seen = append(seen, response.Entry.GameId)
		}
		if len(seen) == 3 {
			break
		}
		if len(seen) == len(created) {
			server.stop(os.Kill)
			server.start()
			created = append(created, soloGame(t, client, "").GameId)
		}
	}
	equal(t, slices.Equal(seen, created), true)
	equal(t, request.AfterCursor, "")
}

func TestACursorThatARestoreHasUndoneEndsTheFeed(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	first := func(client *Client, request *pb.WatchFeedRequest) (*pb.WatchFeedResponse, error) {
		for response, err := range client.WatchFeed(ctx, request) {
			return response, err
		}
		return nil, nil
	}
	server, backup := serve(t), t.TempDir()+"/backup"
	data := &server.flags[len(server.flags)-1]
	server.stop(os.Kill)
	ok(t, os.CopyFS(backup, os.DirFS(*data)))
	server.start()
	client := connect(t, server.url, Config{})
	soloGame(t, client, "")
	response, err := first(client, &pb.WatchFeedRequest{FromNow: true})
	ok(t, err)
	server.stop(os.Kill)
	*data = backup
	server.start()
	_, err = first(client, &pb.WatchFeedRequest{AfterCursor: response.Cursor})
	fails(t, err, codes.OutOfRange, pb.ErrorReason_ERROR_REASON_CURSOR_EXPIRED)
}

func TestAPressThatIsTooEarlyIsAnAnswerWithAWait(t *testing.T) {
	client := connect(t, serve(t).url, Config{})
	created, err := client.Games.CreateGame(t.Context(), &pb.CreateGameRequest{
		PlayerIds: []int32{1, 2}, Rules: &pb.Rules{Buzzer: &pb.Buzzer{Rest: durationpb.New(time.Minute)}},
	})
	ok(t, err)
	held, err := client.Games.HoldDice(t.Context(), &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1})
	ok(t, err)
	equal(t, held.Refusal, pb.Refusal_REFUSAL_TOO_EARLY)
	equal(t, held.Wait.AsDuration() > 0, true)
}
