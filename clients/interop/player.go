// The Go seat in test_one_game.py. Given an address, a certificate and a game's id, it joins,
// races for the dice, and prints "SEQUENCE DIE" for each roll that it was answered.
// It is built from within clients/go.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

func main() {
	ctx, game := context.Background(), os.Args[3]
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(os.Args[2])))
	client := must(snakepit.New(os.Args[1], snakepit.Config{Timeout: time.Minute, TLS: &tls.Config{RootCAs: roots}}))
	defer client.Close()

	seat := must(client.Games.JoinGame(ctx, &pb.JoinGameRequest{GameId: game, Player: &pb.NewPlayer{Name: "Go"}}))
	games, id := client.WithToken(seat.PlayerToken).Games, seat.Player.PlayerId
	reactions := rand.New(rand.NewPCG(1, 1))
	for {
		time.Sleep(time.Duration(reactions.IntN(20)) * time.Millisecond)
		held := must(games.HoldDice(ctx, &pb.HoldDiceRequest{GameId: game, PlayerId: id}))
		if held.GetSuccess() {
			rolled := must(games.RollDiceAndMove(ctx, &pb.RollDiceAndMoveRequest{GameId: game, PlayerId: id}))
			fmt.Println(rolled.Sequence, rolled.Move.GetDie())
		} else if held.Refusal == pb.Refusal_REFUSAL_GAME_ENDED {
			break
		}
	}
	fmt.Println("verified", must(client.VerifyGame(ctx, game)).Rolls)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
