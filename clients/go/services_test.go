// This file tests the services that span games, and the answers that a fair buzzer adds.

package snakepit

import (
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "snakepit/gen/snakepit/v1"
)

func TestAUserIsSeatedOnceAndFindsTheSeatAgain(t *testing.T) {
	ctx, server := patient(t), serve(t, "--api-key", key)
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

func TestAUserIsBannedLetBackAndForgotten(t *testing.T) {
	ctx, server := patient(t), serve(t, "--api-key", key)
	relay := relayTo(server)
	client, far := connect(t, server.url, Config{Token: key}), connect(t, relay.url, Config{Token: key})
	signedIn, err := far.Users.CreateUserToken(ctx, &pb.CreateUserTokenRequest{UserId: "ada", Name: "Ada"})
	ok(t, err)
	ada, match := client.WithToken(signedIn.UserToken), &pb.QuickMatchRequest{Players: []*pb.NewPlayer{{}}}

	_, err = client.Users.BanUser(ctx, &pb.BanUserRequest{UserId: "ada"})
	ok(t, err)
	_, err = ada.Matches.QuickMatch(ctx, match)
	fails(t, err, codes.PermissionDenied, pb.ErrorReason_ERROR_REASON_USER_BANNED)
	equal(t, ErrorMetadata(err)["user_id"], "ada")

	_, err = client.Users.UnbanUser(ctx, &pb.UnbanUserRequest{UserId: "ada"})
	ok(t, err)
	found, err := ada.Matches.QuickMatch(ctx, match)
	ok(t, err)
	equal(t, found.Seats[0].Player.Name, "Ada")

	loseAnswer(t, relay,
		func() (*pb.ForgetUserResponse, error) {
			return far.Users.ForgetUser(ctx, &pb.ForgetUserRequest{UserId: "ada"})
		},
		func() bool {
			listed, err := client.Games.ListGames(ctx, &pb.ListGamesRequest{UserId: "ada"})
			ok(t, err)
			return len(listed.Games) == 0
		})
	_, err = ada.Leaderboards.ListLeaderboards(ctx, &pb.ListLeaderboardsRequest{})
	fails(t, err, codes.Unauthenticated, pb.ErrorReason_ERROR_REASON_CREDENTIALS_NEEDED)
}

func TestTheFeedResumesAfterACrashWithEachEntryOnce(t *testing.T) {
	ctx := patient(t)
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
	ctx := patient(t)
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

func TestAReactionRunsFromTheBuzzersOpeningOnThisMachinesClock(t *testing.T) {
	// The server's clock is decades out.
	event := func(second, opens int64) *pb.GameEvent {
		return &pb.GameEvent{Time: &timestamppb.Timestamp{Seconds: second}, BuzzerOpenTime: &timestamppb.Timestamp{Seconds: opens}}
	}
	var buzzer Buzzer
	before := time.Now()
	buzzer.Observe(event(100, 160))
	opens, inRound := buzzer.Opens()
	equal(t, inRound && opens.Sub(before) >= time.Minute && time.Until(opens) <= time.Minute, true)
	equal(t, buzzer.Reaction(), nil)

	buzzer.Observe(event(130, 160))
	again, _ := buzzer.Opens()
	equal(t, again, opens)

	buzzer.Observe(event(205, 200))
	reaction := buzzer.Reaction().AsDuration()
	equal(t, reaction >= 5*time.Second && reaction <= 5*time.Second+time.Since(before), true)

	buzzer.Observe(&pb.GameEvent{})
	_, inRound = buzzer.Opens()
	equal(t, inRound, false)
	equal(t, buzzer.Reaction(), nil)
}

func TestTheQuickerReactionWinsThoughItArrivesLater(t *testing.T) {
	ctx, gateway := patient(t), connect(t, serve(t).url, Config{}).Gateway()
	created, err := gateway.Games.CreateGame(ctx, &pb.CreateGameRequest{PlayerIds: []int32{1, 2}, Rules: &pb.Rules{Buzzer: &pb.Buzzer{
		Judge: pb.BuzzerJudge_BUZZER_JUDGE_FASTEST_REACTION, Rest: durationpb.New(50 * time.Millisecond), Window: durationpb.New(2 * time.Second),
	}}})
	ok(t, err)
	var buzzer Buzzer
	for event, err := range gateway.Watch(ctx, created.GameId, 0) {
		ok(t, err)
		buzzer.Observe(event)
		break
	}
	var quick *durationpb.Duration
	eventually(t, func() bool { quick = buzzer.Reaction(); return quick != nil })
	eventually(t, func() bool { return buzzer.Reaction().AsDuration() > quick.AsDuration()+20*time.Millisecond })
	slow := Start(ctx, gateway.Games.HoldDice, &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1, Reaction: buzzer.Reaction()})
	held, err := gateway.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 2, Reaction: quick})
	ok(t, err)
	equal(t, held.GetSuccess(), true)
	held, err = slow()
	ok(t, err)
	equal(t, held.Refusal, pb.Refusal_REFUSAL_DICE_ALREADY_HELD)
}

func TestAPressThatIsTooEarlyIsAnAnswerWithAWait(t *testing.T) {
	client := connect(t, serve(t).url, Config{})
	created, err := client.Games.CreateGame(patient(t), &pb.CreateGameRequest{
		PlayerIds: []int32{1, 2}, Rules: &pb.Rules{Buzzer: &pb.Buzzer{Rest: durationpb.New(time.Minute)}},
	})
	ok(t, err)
	held, err := client.Games.HoldDice(patient(t), &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1})
	ok(t, err)
	equal(t, held.Refusal, pb.Refusal_REFUSAL_TOO_EARLY)
	equal(t, held.Wait.AsDuration() > 0, true)
}
