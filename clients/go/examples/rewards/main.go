// Rewards is a back end in three commands: it signs a user in, seats them in a game with a prize,
// and pays each winner once. docs/guides/backend.md explains it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

// Only a caller with the API key can set a label, so no player can make a game that pays.
var prizeLabels = map[string]string{"prize": "coins"}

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
		answer, err = seat(ctx, client, args[1])
	case len(args) == 2 && args[0] == "pay":
		return payForever(ctx, client, args[1])
	default:
		return errors.New("usage: rewards sign-in USER | seat USER | pay LEDGER.db")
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
		Lifetime: durationpb.New(24 * time.Hour),
	})
	return signedIn.GetUserToken(), err
}

// seat gives the id of the game in which the user now waits or plays.
func seat(ctx context.Context, client *snakepit.Client, userID string) (string, error) {
	match, err := client.Matches.QuickMatch(ctx, &pb.QuickMatchRequest{
		Players: []*pb.NewPlayer{{UserId: userID}},
		Game: &pb.CreateGameRequest{
			CellCount:    12,
			Rules:        &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION},
			Labels:       prizeLabels,
			Leaderboards: []string{"all-time"},
		},
	})
	if snakepit.Reason(err) == pb.ErrorReason_ERROR_REASON_ALREADY_SEATED {
		return snakepit.ErrorMetadata(err)["game_id"], nil
	}
	return match.GetGameId(), err
}
