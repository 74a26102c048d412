// This file runs the example and the real server as child processes, and kills both.

package main

import (
	"bufio"
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

const key = "a-key-for-the-rewards-test"

// With this variable set, the test's own binary is the example, which saves a second build.
const asExample = "RUN_REWARDS"

func TestMain(m *testing.M) {
	if os.Getenv(asExample) != "" {
		main()
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a server, a trusted client of it, and a ledger.
type rig struct {
	*testing.T
	folder, url string
	server      *exec.Cmd
	client      *snakepit.Client
	ledger      *sql.DB
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, folder: t.TempDir(), url: "http://127.0.0.1:0"}
	r.serve("data")
	r.client = must(snakepit.New(r.url, snakepit.Config{Token: key}))
	r.ledger = must(openLedger(filepath.Join(r.folder, "ledger.db")))
	t.Cleanup(func() { r.client.Close(); r.ledger.Close() })
	must(r.ledger.Exec(schema))
	return r
}

func (r *rig) start(command *exec.Cmd) *exec.Cmd {
	if err := command.Start(); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { kill(command) })
	return command
}

func kill(command *exec.Cmd) {
	if command.Process.Kill() == nil {
		_ = command.Wait() // Death by a signal counts as an error.
	}
}

// serve starts the server on the port that it had before, if any.
func (r *rig) serve(data string) {
	binary := cmp.Or(os.Getenv("SNAKEPIT_BIN"), "../../../../target/debug/snakepit")
	command := exec.Command(binary, "serve", "--api-key", key, "--log-level", "warn",
		"--listen", strings.TrimPrefix(r.url, "http://"), "--data", filepath.Join(r.folder, data))
	command.Env, command.Stderr = []string{}, r.Output()
	stdout := must(command.StdoutPipe())
	r.server = r.start(command)
	r.url = strings.TrimSpace(strings.TrimPrefix(must(bufio.NewReader(stdout).ReadString('\n')), "listening on "))
}

func (r *rig) example(args ...string) *exec.Cmd {
	command := exec.Command(must(os.Executable()), args...)
	command.Env = []string{asExample + "=1", "SNAKEPIT_SERVER=" + r.url, "SNAKEPIT_API_KEY=" + key}
	command.Dir, command.Stderr = r.folder, r.Output()
	return command
}

func (r *rig) ask(args ...string) string {
	return strings.TrimSpace(string(must(r.example(args...).Output())))
}

// play does what two users' apps would, each with its user token alone, and returns the winner.
func (r *rig) play(gameID string, userTokens map[string]string) string {
	users, players := map[int32]string{}, map[int32]*snakepit.Client{}
	for user, token := range userTokens {
		seat := must(r.client.WithToken(token).Users.GetSeat(r.Context(), &pb.GetSeatRequest{GameId: gameID}))
		users[seat.GetPlayerId()], players[seat.GetPlayerId()] = user, r.client.WithToken(seat.PlayerToken)
	}
	for id := int32(1); ; {
		roll := &pb.RollDiceAndMoveRequest{GameId: gameID, PlayerId: id}
		rolled := must(players[id].Games.RollDiceAndMove(r.Context(), roll))
		if rolled.Outcome != nil {
			return users[rolled.Outcome.GetWinnerId()]
		}
		id = rolled.GetHolderId()
	}
}

// win has a user win a new game with one roll.
func (r *rig) win(user string, labels map[string]string) string {
	id := must(r.client.Games.CreateGame(r.Context(), &pb.CreateGameRequest{
		CellCount: 2, Seed: "snakepit", Labels: labels, Players: []*pb.NewPlayer{{UserId: user}},
		Rules: &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION, Overshoot: pb.Overshoot_OVERSHOOT_WIN},
	})).GameId
	must(r.client.Games.RollDiceAndMove(r.Context(), &pb.RollDiceAndMoveRequest{GameId: id, PlayerId: 1}))
	return id
}

// paid gives the user who was paid for each game.
func (r *rig) paid() map[string]string {
	paid := map[string]string{}
	rows := must(r.ledger.Query(`SELECT game_id, user_id FROM rewards WHERE coins = ?`, prize))
	defer rows.Close()
	for rows.Next() {
		var game, user string
		if err := rows.Scan(&game, &user); err != nil {
			r.Fatal(err)
		}
		paid[game] = user
	}
	return paid
}

func (r *rig) waitUntil(condition func() bool) {
	for giveUp := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			r.Fatal("the ledger has stopped growing")
		}
	}
}

// settles waits for the newest game's reward, and then wants exactly those that are owed.
func (r *rig) settles(newest string, owed map[string]string) {
	r.waitUntil(func() bool { return r.paid()[newest] != "" })
	if paid := r.paid(); !maps.Equal(paid, owed) {
		r.Fatalf("%d rewards are owed and %d paid:\n%v\n%v", len(owed), len(paid), owed, paid)
	}
}

func TestTwoUsersSignInPlayAndTheWinnerIsPaid(t *testing.T) {
	r := newRig(t)
	r.start(r.example("pay", "ledger.db"))
	tokens := map[string]string{"ada": r.ask("sign-in", "ada"), "grace": r.ask("sign-in", "grace")}
	table := func() string {
		id := r.ask("seat", "ada")
		if again, other := r.ask("seat", "ada"), r.ask("seat", "grace"); again != id || other != id {
			t.Fatalf("the seats are in %s, %s and %s", id, again, other)
		}
		return id
	}
	must(r.client.Games.LeaveGame(t.Context(), &pb.LeaveGameRequest{GameId: table(), PlayerId: new(int32(1))}))
	r.win("ada", nil)
	id := table()
	r.settles(id, map[string]string{id: r.play(id, tokens)})

	boards := must(r.client.Leaderboards.ListLeaderboards(t.Context(), &pb.ListLeaderboardsRequest{})).Leaderboards
	if len(boards) != 2 {
		t.Fatalf("want a week's leaderboard and that of all time, got %v", boards)
	}
	for _, board := range boards {
		names := map[string]string{}
		for _, entry := range must(r.client.Leaderboards.GetLeaderboard(t.Context(), &pb.GetLeaderboardRequest{Kind: board.Kind, Name: board.Name})).Entries {
			names[entry.UserId] = entry.Name
		}
		if !maps.Equal(names, map[string]string{"ada": "Ada Lovelace", "grace": "Grace Hopper"}) {
			t.Errorf("%s has the names %v", board.Name, names)
		}
	}
}

func TestAUserCannotTakeASeatUnderAnotherName(t *testing.T) {
	r := newRig(t)
	match := &pb.QuickMatchRequest{Players: []*pb.NewPlayer{{Name: "Official Support"}}}
	id := must(r.client.WithToken(r.ask("sign-in", "ada")).Matches.QuickMatch(t.Context(), match)).GameId
	if seated := must(r.client.Games.GetGame(t.Context(), &pb.GetGameRequest{GameId: id})).Game.Players[0]; seated.Name != "Ada Lovelace" {
		t.Fatal(seated)
	}
}

func TestAWeekIsNamedByItsISOYearInUTC(t *testing.T) {
	for moment, want := range map[string]string{"2027-01-04T00:30:00+01:00": "2026-W53", "2027-01-04T00:00:00Z": "2027-W01"} {
		if got := weekOf(must(time.Parse(time.RFC3339, moment))); got != want {
			t.Errorf("%s is in %s, and not %s", moment, got, want)
		}
	}
}

func TestABanEndsAGameUnpaidAndKeepsTheUserOut(t *testing.T) {
	r := newRig(t)
	r.start(r.example("pay", "ledger.db"))
	r.ask("seat", "ada")
	id := r.ask("seat", "grace")
	r.ask("ban", "ada")
	if game := must(r.client.Games.GetGame(t.Context(), &pb.GetGameRequest{GameId: id})).Game; game.Outcome.GetWinnerId() != 2 {
		t.Fatalf("grace has not won by default: %v", game)
	}
	for _, command := range []string{"sign-in", "seat"} {
		refused := r.example(command, "ada")
		refused.Stderr = nil
		if printed, err := refused.CombinedOutput(); err == nil || !strings.HasSuffix(string(printed), "\"ada\" is banned\n") {
			t.Errorf("%s gave %v: %s", command, err, printed)
		}
	}
	newest := r.win("grace", prizeLabels)
	r.settles(newest, map[string]string{newest: "grace"})
}

func TestAWinnerWhoIsForgottenBeforeThePaymentIsPassedOver(t *testing.T) {
	r := newRig(t)
	r.win("ada", prizeLabels)
	newest := r.win("grace", prizeLabels)
	must(r.client.Users.ForgetUser(t.Context(), &pb.ForgetUserRequest{UserId: "ada"}))
	r.start(r.example("pay", "ledger.db"))
	r.settles(newest, map[string]string{newest: "grace"})
}

func TestAUserWhoWaitsForAnotherTableIsNotSaidToBeSeated(t *testing.T) {
	r := newRig(t)
	forThree := r.ask("seat", "ada", "3")
	if again := r.ask("seat", "ada", "3"); again != forThree {
		t.Fatalf("the seats are in %s and %s", forThree, again)
	}
	noPrize := must(r.client.Matches.QuickMatch(t.Context(), &pb.QuickMatchRequest{Players: []*pb.NewPlayer{{UserId: "grace"}}})).GameId
	for user, waitsIn := range map[string]string{"ada": forThree, "grace": noPrize} {
		if id, err := seat(t.Context(), r.client, user, 2); err == nil || !strings.Contains(err.Error(), "must first leave the game "+waitsIn) {
			t.Fatalf("%s got %q and %v", user, id, err)
		}
		must(r.client.Games.LeaveGame(t.Context(), &pb.LeaveGameRequest{GameId: waitsIn, PlayerId: new(int32(1))}))
	}
	if ada, grace := r.ask("seat", "ada"), r.ask("seat", "grace"); ada != grace {
		t.Fatalf("the seats are in %s and %s", ada, grace)
	}
}

func TestTheFirstOfSeveralPlacesIsPaidAndTheFurthestIsNot(t *testing.T) {
	r := newRig(t)
	r.start(r.example("pay", "ledger.db"))
	var newest string
	// The seed's first die is a 6, which finishes the shorter board.
	reasons := map[int32]pb.EndReason{30: pb.EndReason_END_REASON_FURTHEST, 6: pb.EndReason_END_REASON_PLACED}
	for _, cells := range []int32{30, 6} {
		newest = must(r.client.Games.CreateGame(t.Context(), &pb.CreateGameRequest{
			CellCount: cells, Seed: "snakepit", Labels: prizeLabels,
			Players: []*pb.NewPlayer{{UserId: "ada"}, {UserId: "grace"}, {UserId: "edsger"}},
			Rules:   &pb.Rules{TurnOrder: pb.TurnOrder_TURN_ORDER_ROTATION, Places: 2},
		})).GameId
		must(r.client.Games.RollDiceAndMove(t.Context(), &pb.RollDiceAndMoveRequest{GameId: newest, PlayerId: 1}))
		ended := must(r.client.Games.EndGame(t.Context(), &pb.EndGameRequest{GameId: newest}))
		if got := ended.Event.Outcome.Reason; got != reasons[cells] {
			t.Fatalf("the game on %d cells ended as %v", cells, got)
		}
	}
	r.settles(newest, map[string]string{newest: "ada"})
}

func TestEachRewardIsPaidOnceThoughTheServiceAndTheServerAreKilled(t *testing.T) {
	r := newRig(t)
	// The ledger's key would hide a game that came twice, so the test counts every attempt to pay.
	must(r.ledger.Exec(`CREATE TABLE attempts (game_id);
		CREATE TRIGGER attempt BEFORE INSERT ON rewards BEGIN INSERT INTO attempts VALUES (NEW.game_id); END`))
	owed, newest, midway := map[string]string{}, "", 0
	for range 20 {
		for len(owed) < len(r.paid())+40 {
			user := fmt.Sprint("user-", len(owed)%7)
			newest = r.win(user, prizeLabels)
			owed[newest] = user
		}
		before := len(r.paid())
		service := r.start(r.example("pay", "ledger.db"))
		r.waitUntil(func() bool { return len(r.paid()) > before })
		kill(service)
		if len(r.paid()) < len(owed) {
			midway++
		}
	}
	if midway == 0 {
		t.Fatal("no kill came while rewards were being paid")
	}

	r.start(r.example("pay", "ledger.db"))
	r.settles(newest, owed)
	kill(r.server)
	r.serve("data")
	newest = r.win("late", prizeLabels)
	owed[newest] = "late"
	r.settles(newest, owed)
	var attempts int
	if err := r.ledger.QueryRow(`SELECT count(*) FROM attempts`).Scan(&attempts); err != nil || attempts != len(owed) {
		t.Fatalf("%d attempts for %d rewards: %v", attempts, len(owed), err)
	}
}

func TestARestoredServerPaysNothingTwiceAndMissesNothing(t *testing.T) {
	r := newRig(t)
	r.start(r.example("pay", "ledger.db"))
	owed := map[string]string{r.win("kept", prizeLabels): "kept"}
	kill(r.server)
	if err := os.CopyFS(filepath.Join(r.folder, "copy"), os.DirFS(filepath.Join(r.folder, "data"))); err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{"data", "copy"} {
		r.serve(data)
		newest := r.win(data, prizeLabels)
		owed[newest] = data
		r.settles(newest, owed)
		kill(r.server)
	}
}

func TestTheManualQuotesTheExampleAsItIs(t *testing.T) {
	source := string(must(os.ReadFile("main.go"))) + string(must(os.ReadFile("ledger.go")))
	manual := string(must(os.ReadFile("../../../../docs/guides/backend.md")))
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(manual, -1)
	if len(quotes) == 0 {
		t.Fatal("docs/guides/backend.md quotes nothing")
	}
	for _, quote := range quotes {
		if !strings.Contains(source, quote[1]) {
			t.Errorf("the example no longer has this:\n%s", quote[1])
		}
	}
}
