// This file checks a finished game's dice against the commitment made at its creation.

package snakepit

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	pb "snakepit/gen/snakepit/v1"
)

// ErrUnproven is wrapped by the error for a history that does not prove its dice: it is
// unfinished, incomplete or altered.
var ErrUnproven = errors.New("snakepit: the dice are not proven")

// DiceProof is what a history that passed has shown.
type DiceProof struct {
	Rolls int
	// Commitment binds the server only if it is the one that you saw before the game ended.
	Commitment string
	// ChosenByCreator means that the creator supplied the seed, and so could know every roll.
	ChosenByCreator bool
}

// VerifyGame fetches a finished game's history and checks it with [VerifyDice].
func (c *Client) VerifyGame(ctx context.Context, gameID string) (DiceProof, error) {
	got, err := c.Games.GetGame(ctx, &pb.GetGameRequest{GameId: gameID})
	if err != nil {
		return DiceProof{}, err
	}
	if got.GetGame().GetStatus() != pb.GameStatus_GAME_STATUS_OVER {
		return unproven("the game is not over, so its seed is still secret")
	}
	var history []*pb.GameEvent
	for event, err := range c.Watch(ctx, gameID, 0) {
		if err != nil {
			return DiceProof{}, err
		}
		history = append(history, event)
	}
	return VerifyDice(history)
}

// VerifyDice checks a game's events, from the first to the last.
func VerifyDice(history []*pb.GameEvent) (DiceProof, error) {
	if len(history) == 0 || history[0].GetCreated() == nil {
		return unproven("the history does not start with the game's creation")
	}
	for i, event := range history {
		if int(event.GetSequence()) != i+1 {
			return unproven("event %d stands where event %d belongs", event.GetSequence(), i+1)
		}
		if event.Outcome != nil && i+1 < len(history) {
			return unproven("the history goes on after the game's end at event %d", i+1)
		}
	}

	last, randomness := history[len(history)-1], history[0].GetCreated().GetRandomness()
	if last.Outcome == nil {
		return unproven("the history stops before the game's end")
	}
	if last.Outcome.Reason == pb.EndReason_END_REASON_FINISHED && last.GetMoved().GetResult() != pb.MoveResult_MOVE_RESULT_WON {
		return unproven("the history lacks the winning roll")
	}
	seed := []byte(last.Outcome.Seed)
	if fmt.Sprintf("%x", sha256.Sum256(seed)) != randomness.GetCommitment() {
		return unproven("the seed does not match the commitment")
	}

	rolls := 0
	for _, event := range history {
		if move := event.GetMoved(); move != nil {
			rolls++
			if want := die(seed, rolls); move.Die != want {
				return unproven("roll %d shows %d, but the seed gives %d", rolls, move.Die, want)
			}
		}
	}
	return DiceProof{Rolls: rolls, Commitment: randomness.Commitment, ChosenByCreator: randomness.ChosenByCreator}, nil
}

func die(seed []byte, roll int) int32 {
	mac := hmac.New(sha256.New, seed)
	mac.Write([]byte(strconv.Itoa(roll)))
	return 1 + int32(binary.BigEndian.Uint64(mac.Sum(nil))%6)
}

func unproven(format string, args ...any) (DiceProof, error) {
	return DiceProof{}, fmt.Errorf("%w: %s", ErrUnproven, fmt.Sprintf(format, args...))
}
