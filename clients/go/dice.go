// This file checks a finished game's dice against the commitment made at its creation.

package snakepit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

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

// VerifyDice checks a game's events, from the first to the last: every die, and every draw for
// the dice or the first turn.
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
	if err := checkWin(history); err != nil {
		return unproven("%v", err)
	}
	seed := []byte(last.Outcome.Seed)
	if len(seed) == 0 {
		return unproven("the game's end reveals no seed")
	}
	if fmt.Sprintf("%x", sha256.Sum256(seed)) != randomness.GetCommitment() {
		return unproven("the seed does not match the commitment")
	}

	replay := newReplay(history[0].GetCreated(), seed)
	for _, event := range history {
		if err := replay.follow(event); err != nil {
			return unproven("%v", err)
		}
	}
	if err := replay.checkPlaces(last.Outcome); err != nil {
		return unproven("%v", err)
	}
	return DiceProof{Rolls: replay.rolls, Commitment: randomness.Commitment, ChosenByCreator: randomness.ChosenByCreator}, nil
}

// checkWin catches a forger who drops the last rolls and moves the true outcome to an earlier event.
func checkWin(history []*pb.GameEvent) error {
	last := history[len(history)-1]
	finished := last.Outcome.Reason == pb.EndReason_END_REASON_FINISHED
	for _, event := range history {
		wins, mustWin := event.GetMoved().GetResult() == pb.MoveResult_MOVE_RESULT_WON, finished && event == last
		if mustWin && !wins {
			return errors.New("the history lacks the winning roll")
		}
		if wins && !mustWin {
			return fmt.Errorf("event %d is a winning roll that does not finish the game", event.Sequence)
		}
	}
	switch move := last.GetMoved(); {
	case !finished:
		return nil
	case last.Outcome.WinnerId == nil || *last.Outcome.WinnerId != move.PlayerId:
		return errors.New("the winning roll is not the winner's")
	case move.ToCell != history[0].GetCreated().GetBoard().GetCellCount():
		return errors.New("the winning roll does not end on the last cell")
	}
	return nil
}

func unproven(format string, args ...any) (DiceProof, error) {
	return DiceProof{}, fmt.Errorf("%w: %s", ErrUnproven, fmt.Sprintf(format, args...))
}
