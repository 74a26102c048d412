// Cup runs a knockout cup of 16 users, with a play-off for third place:
//
//	cup [-check-in 5m] NAME USER...
//
// Each pair of users, in the order given, meets in the first round. A user checks in by opening
// the game, or else forfeits, as a banned one does. A match that neither plays gives the next
// opponent a bye, and so does a winner who has been forgotten.
//
// It stores nothing, and reads the results from the server's games each time. Started again with the
// same arguments, it goes on, so the server's --retain must outlast the cup.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

// The winners of the matches 2m and 2m+1 meet in match m. So 1 is the final, and 8 to 15 are the
// first round, whose users count as the winners of 16 to 31.
const (
	entrants   = 16
	final      = 1
	thirdPlace = 0
)

// result has an empty name for a place that nobody took, or whose user has been forgotten.
type result struct{ winner, loser string }

type cup struct {
	client  *snakepit.Client
	name    string
	checkIn time.Duration
	users   []string
}

func main() {
	checkIn := flag.Duration("check-in", 5*time.Minute, "how long a match waits for its players")
	flag.Parse()
	if flag.NArg() != 1+entrants {
		log.Fatalf("usage: cup [-check-in DURATION] NAME USER..., with %d users", entrants)
	}
	address := cmp.Or(os.Getenv("SNAKEPIT_SERVER"), "http://127.0.0.1:50051")
	client, err := snakepit.New(address, snakepit.Config{Token: os.Getenv("SNAKEPIT_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	c := cup{client: client, name: flag.Arg(0), checkIn: *checkIn, users: flag.Args()[1:]}
	for i, user := range c.users {
		if user == "" || slices.Index(c.users, user) != i {
			log.Fatalf("user %d is %q, which is empty or comes twice", i+1, user)
		}
	}
	results, err := c.run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for i, user := range []string{results[final].winner, results[final].loser, results[thirdPlace].winner} {
		fmt.Printf("place %d: %s\n", i+1, cmp.Or(user, "nobody"))
	}
}

// run returns once every match has its result.
func (c cup) run(ctx context.Context) (results map[int]result, err error) {
	// The feed's first response comes at once, and no game that ends after it is missed.
	ends := &pb.WatchFeedRequest{FromNow: true, Changes: []pb.FeedChange{pb.FeedChange_FEED_CHANGE_ENDED}, Labels: map[string]string{"cup": c.name}}
	for _, err = range c.client.WatchFeed(ctx, ends) {
		if err == nil {
			results, err = c.advance(ctx)
		}
		if err != nil || len(results) == 2*entrants {
			break
		}
	}
	return results, err
}

// advance calls each match whose players are known, and gives the results so far. It remembers no
// winner from the last time, or it would seat one who has been forgotten since.
func (c cup) advance(ctx context.Context) (map[int]result, error) {
	listed, err := c.client.Games.ListGames(ctx, &pb.ListGamesRequest{Labels: map[string]string{"cup": c.name}, WithPlayers: true})
	if err != nil {
		return nil, err
	}
	games, results := map[string]*pb.GameSummary{}, map[int]result{}
	for _, game := range listed.Games {
		games[game.Labels["match"]] = game
	}
	for i, user := range c.users {
		results[entrants+i] = result{winner: user}
	}
	// Earlier rounds come first, as a bye settles a match at once.
	for match := entrants - 1; match >= 0; match-- {
		after := 2 * max(match, final)
		one, hasOne := results[after]
		other, hasOther := results[after+1]
		a, b := one.winner, other.winner
		if match == thirdPlace {
			a, b = one.loser, other.loser
		}
		game := games[fmt.Sprint(match)]
		isStranger := func(player *pb.Player) bool { return !slices.Contains([]string{a, b, ""}, player.UserId) }
		switch {
		case !hasOne || !hasOther:
		case game == nil && (a == "" || b == ""):
			results[match] = result{winner: cmp.Or(a, b)}
		case game == nil:
			err = c.create(ctx, match, a, b)
		// Only the first round tells: while a user is being forgotten, some games name them and others do not.
		case after >= entrants && slices.ContainsFunc(game.Players, isStranger):
			err = fmt.Errorf("its game %s has other users, so this cup needs another name", game.GameId)
		case game.Outcome != nil:
			results[match] = resultOf(game)
		}
		if err != nil {
			return nil, fmt.Errorf("match %d of the cup %q: %w", match, c.name, err)
		}
	}
	return results, nil
}

// resultOf takes a walkover as a win. A game that was cancelled or abandoned has no winner, and a
// user who was banned or forgotten before its start is not among its players.
func resultOf(game *pb.GameSummary) (ended result) {
	for _, player := range game.Players {
		switch winner := game.Outcome.WinnerId; {
		case winner == nil:
		case *winner == player.PlayerId:
			ended.winner = player.UserId
		default:
			ended.loser = player.UserId
		}
	}
	return ended
}

func (c cup) create(ctx context.Context, match int, a, b string) error {
	created, err := c.client.Games.CreateGame(ctx, &pb.CreateGameRequest{
		// A call that a restart cut short cannot make a second game. The id need not be secret, since no player can use the key's ids.
		RequestId: fmt.Sprintf("cup/%s/%d", c.name, match),
		Labels:    map[string]string{"cup": c.name, "match": fmt.Sprint(match)},
		Players:   []*pb.NewPlayer{{UserId: a}, {UserId: b}},
		// No stranger can take the seat that a ban opens before the start.
		MembersOnly: true,
		Rules: &pb.Rules{
			TurnOrder:     pb.TurnOrder_TURN_ORDER_ROTATION,
			DrawFirstTurn: true,
			TurnTimeout:   durationpb.New(30 * time.Second),
			LobbyTimeout:  durationpb.New(c.checkIn),
			// A stand-in rolls for a player whose phone drops. Without forfeit_after, a game that both have left would never end.
			Presence: &pb.Presence{CheckIn: true, ForfeitAfter: durationpb.New(2 * time.Minute)},
		},
	})
	if snakepit.Reason(err) == pb.ErrorReason_ERROR_REASON_USER_BANNED {
		// That seat is left with no user, so it forfeits. Unlike a bye, the game still stands when the ban is lifted.
		switch snakepit.ErrorMetadata(err)["user_id"] {
		case "":
		case a:
			return c.create(ctx, match, "", b)
		case b:
			return c.create(ctx, match, a, "")
		}
	}
	if err == nil {
		fmt.Printf("match %d: %q plays %q in the game %s\n", match, cmp.Or(a, "nobody"), cmp.Or(b, "nobody"), created.GameId)
	}
	return err
}
