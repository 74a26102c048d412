// Rewards is a back end in four commands: it signs a user in, seats them in a game with a prize,
// pays each winner once, and bans a cheat. docs/guides/backend.md explains it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

// Only a caller with the API key can set a label, so no player can make a game that pays.
var prizeLabels = map[string]string{"prize": "coins"}

// nameOf stands in for your own table of accounts.
func nameOf(userID string) string {
	return cmp.Or(map[string]string{"ada": "Ada Lovelace", "grace": "Grace Hopper"}[userID], userID)
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	address := cmp.Or(os.Getenv("SNAKEPIT_SERVER"), "http://127.0.0.1:50051")
	client, err := snakepit.New(address, snakepit.Config{Token: os.Getenv("SNAKEPIT_API_KEY")})
	if err != nil {
		return err
	}
	defer client.Close()

	var answer string
	switch {
	case len(args) == 2 && args[0] == "sign-in":
		answer, err = signIn(ctx, client, args[1])
	case len(args) == 2 && args[0] == "seat":
		answer, err = seat(ctx, client, args[1], 2)
	case len(args) == 3 && args[0] == "seat":
		seats, bad := strconv.ParseInt(args[2], 10, 32)
		if bad != nil || seats < 1 {
			return fmt.Errorf("%q is not a number of seats", args[2])
		}
		answer, err = seat(ctx, client, args[1], int32(seats))
	case len(args) == 2 && args[0] == "pay":
		return payForever(ctx, client, args[1])
	case len(args) == 2 && args[0] == "ban":
		return ban(ctx, client, args[1])
	default:
		return errors.New("usage: rewards sign-in USER | seat USER [SEATS] | pay LEDGER.db | ban USER")
	}
	if snakepit.Reason(err) == pb.ErrorReason_ERROR_REASON_USER_BANNED {
		return fmt.Errorf("%q is banned", snakepit.ErrorMetadata(err)["user_id"])
	}
	if err == nil {
		fmt.Println(answer)
	}
	return err
}

// signIn gives the token for a user whose password or session your service has checked.
func signIn(ctx context.Context, client *snakepit.Client, userID string) (string, error) {
	signedIn, err := client.Users.CreateUserToken(ctx, &pb.CreateUserTokenRequest{
		UserId:   userID,
		Name:     nameOf(userID),
		Lifetime: durationpb.New(24 * time.Hour),
	})
	return signedIn.GetUserToken(), err
}

// seat gives the id of the game in which the user now waits or plays.
func seat(ctx context.Context, client *snakepit.Client, userID string, seats int32) (string, error) {
	match, err := client.Matches.QuickMatch(ctx, &pb.QuickMatchRequest{
		Players: []*pb.NewPlayer{{UserId: userID, Name: nameOf(userID)}},
		Game: &pb.CreateGameRequest{
			OpenSeats:    seats,
			CellCount:    12,
			Rules:        &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION},
			Labels:       prizeLabels,
			Leaderboards: []string{"all-time", weekOf(time.Now())},
		},
	})
	if snakepit.Reason(err) != pb.ErrorReason_ERROR_REASON_ALREADY_SEATED {
		return match.GetGameId(), err
	}
	// A user waits at one table of a pool at most, which may not be the kind that they now ask for.
	got, err := client.Games.GetGame(ctx, &pb.GetGameRequest{GameId: snakepit.ErrorMetadata(err)["game_id"]})
	if err != nil {
		return "", err
	}
	game := got.Game
	if int32(len(game.Players))+game.OpenSeats != seats || !maps.Equal(game.Labels, prizeLabels) {
		return "", fmt.Errorf("%q waits for another table, and must first leave the game %s", userID, game.GameId)
	}
	return game.GameId, nil
}

// weekOf names a week's leaderboard, such as 2026-W53. The ISO year is not always the calendar's.
func weekOf(day time.Time) string {
	year, week := day.UTC().ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, week)
}

// ban takes a user out of their games, and keeps them out for a week.
func ban(ctx context.Context, client *snakepit.Client, userID string) error {
	_, err := client.Users.BanUser(ctx, &pb.BanUserRequest{
		UserId:  userID,
		EndTime: timestamppb.New(time.Now().AddDate(0, 0, 7)),
	})
	return err
}
