// This file follows the feed, and keeps the ledger and the cursor in one SQLite file.

package main

import (
	"context"
	"database/sql"
	"log"

	_ "github.com/ncruces/go-sqlite3/driver"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

const prize = 10

const schema = `
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS rewards (game_id TEXT PRIMARY KEY, user_id TEXT NOT NULL, coins INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY, cursor TEXT NOT NULL);
INSERT OR IGNORE INTO feed VALUES (1, '');`

func openLedger(path string) (*sql.DB, error) {
	return sql.Open("sqlite3", path)
}

func payForever(ctx context.Context, client *snakepit.Client, path string) error {
	db, err := openLedger(path)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return err
	}
	var cursor string
	if err := db.QueryRowContext(ctx, `SELECT cursor FROM feed`).Scan(&cursor); err != nil {
		return err
	}
	for {
		err := follow(ctx, client, db, cursor)
		if snakepit.Reason(err) != pb.ErrorReason_ERROR_REASON_CURSOR_EXPIRED {
			return err
		}
		log.Print("the cursor has expired; reading the feed from its start")
		cursor = ""
	}
}

func follow(ctx context.Context, client *snakepit.Client, db *sql.DB, cursor string) error {
	for response, err := range client.WatchFeed(ctx, &pb.WatchFeedRequest{
		AfterCursor: cursor,
		Changes:     []pb.FeedChange{pb.FeedChange_FEED_CHANGE_ENDED},
		Labels:      prizeLabels,
	}) {
		if err == nil {
			err = record(ctx, db, response)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// record pays and moves the cursor together, so a crash leaves both done or neither.
func record(ctx context.Context, db *sql.DB, response *pb.WatchFeedResponse) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if _, err := tx.Exec(`UPDATE feed SET cursor = ?`, response.Cursor); err != nil {
		return err
	}
	if user := winner(response.Entry.GetLadders()); user != "" {
		// A game comes a second time only after the cursor has expired.
		const pay = `INSERT INTO rewards VALUES (?, ?, ?) ON CONFLICT DO NOTHING`
		if _, err := tx.Exec(pay, response.Entry.GameId, user, prize); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// winner is the user who reached the last cell first, if any. A win by default earns nothing, and nor
// does being furthest, since whoever has the host's token can end a game while they lead. A winner
// who has been forgotten has no user_id.
func winner(game *pb.GameSummary) string {
	switch outcome := game.GetOutcome(); outcome.GetReason() {
	case pb.EndReason_END_REASON_FINISHED, pb.EndReason_END_REASON_PLACED:
		for _, player := range game.Players {
			if player.PlayerId == outcome.GetWinnerId() {
				return player.UserId
			}
		}
	}
	return ""
}
