// Buzzer has three players race for the dice while a watcher prints their game.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

func main() {
	ctx := context.Background()
	address := cmp.Or(os.Getenv("SNAKEPIT_SERVER"), "http://127.0.0.1:50051")
	client, err := snakepit.New(address, snakepit.Config{Token: os.Getenv("SNAKEPIT_API_KEY")})
	check(err)
	defer client.Close()

	created, err := client.Games.CreateGame(ctx, &pb.CreateGameRequest{
		Players:       []*pb.NewPlayer{{Name: "Red"}, {Name: "Green"}, {Name: "Blue"}},
		RequireTokens: true,
	})
	check(err)

	names := map[int32]string{}
	var players sync.WaitGroup
	for _, player := range created.Game.Players {
		id := player.PlayerId
		names[id] = player.Name
		players.Add(1)
		go func() {
			defer players.Done()
			play(ctx, client.WithToken(created.PlayerTokens[id]), created.GameId, id)
		}()
	}

	var history []*pb.GameEvent
	for event, err := range client.Watch(ctx, created.GameId, 0) {
		check(err)
		history = append(history, event)
		if move := event.GetMoved(); move != nil {
			fmt.Printf("%-5s rolls %d: %d -> %d\n", names[move.PlayerId], move.Die, move.FromCell, move.ToCell)
		}
		if event.Outcome != nil {
			fmt.Println(names[event.Outcome.GetWinnerId()], "wins")
		}
	}
	players.Wait()

	proof, err := snakepit.VerifyDice(history)
	check(err)
	fmt.Printf("All %d rolls match the commitment\n", proof.Rolls)
}

// play presses the buzzer until the game is over, and rolls whenever it was first.
func play(ctx context.Context, client *snakepit.Client, gameID string, id int32) {
	for {
		time.Sleep(rand.N(40 * time.Millisecond))
		held, err := client.Games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: gameID, PlayerId: id})
		check(err)
		if held.Refusal == pb.Refusal_REFUSAL_GAME_ENDED {
			return
		}
		if held.GetSuccess() {
			_, err := client.Games.RollDiceAndMove(ctx, &pb.RollDiceAndMoveRequest{GameId: gameID, PlayerId: id})
			check(err)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
