// This file runs the cup and the real server as child processes, and plays the users' part.

package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"snakepit"
	pb "snakepit/gen/snakepit/v1"
)

const key = "a-key-for-the-test-of-the-cup"

// With this variable set, the test's own binary is the cup, which saves a second build.
const asCup = "RUN_CUP"

var users = strings.Fields("ada bo cy di ed flo gus hal ivy jo kit lee max ned ola pat")

func TestMain(m *testing.M) {
	if os.Getenv(asCup) == "" {
		m.Run()
	} else {
		main()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// venue is a server and a trusted client of it. Its context ends every process with the test.
type venue struct {
	ctx    context.Context
	url    string
	client *snakepit.Client
}

func newVenue(t *testing.T) venue {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	binary := cmp.Or(os.Getenv("SNAKEPIT_BIN"), "../../../../target/debug/snakepit")
	server := exec.CommandContext(ctx, binary, "serve", "--api-key", key, "--listen", "127.0.0.1:0", "--store", "memory")
	ready := bufio.NewReader(must(server.StdoutPipe()))
	t.Cleanup(func() { cancel(); _ = server.Wait() })
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	url := strings.Fields(must(ready.ReadString('\n')))[2]
	return venue{ctx, url, must(snakepit.New(url, snakepit.Config{Token: key}))}
}

// start gives the cup's process, and what it prints.
func (v venue) start(checkIn string, users []string) (*exec.Cmd, *strings.Builder) {
	command := exec.CommandContext(v.ctx, must(os.Executable()), append([]string{"-check-in", checkIn, "spring"}, users...)...)
	printed := &strings.Builder{}
	command.Env = []string{asCup + "=1", "SNAKEPIT_SERVER=" + v.url, "SNAKEPIT_API_KEY=" + key}
	command.Stdout, command.Stderr = printed, printed
	must(0, command.Start())
	return command, printed
}

// attend does what a user's app would, with their user token alone.
func (v venue) attend(gameID, user string, checkedIn func()) {
	token := must(v.client.Users.CreateUserToken(v.ctx, &pb.CreateUserTokenRequest{UserId: user})).UserToken
	seat := must(v.client.WithToken(token).Users.GetSeat(v.ctx, &pb.GetSeatRequest{GameId: gameID}))
	player := v.client.WithToken(seat.PlayerToken)
	for event, err := range player.Watch(v.ctx, gameID, 0) {
		if must(event, err).Sequence == 1 {
			checkedIn()
		}
		if event.GetHolderId() == seat.GetPlayerId() {
			roll := &pb.RollDiceAndMoveRequest{GameId: gameID, PlayerId: seat.GetPlayerId(), IfSequence: &event.Sequence}
			must(player.Games.RollDiceAndMove(v.ctx, roll))
		}
	}
}

// play has all but the absent attend a match, and gives the game as it ended.
func (v venue) play(game *pb.GameSummary, absent ...string) *pb.Game {
	var checkedIn, ended sync.WaitGroup
	get := func() *pb.Game {
		return must(v.client.Games.GetGame(v.ctx, &pb.GetGameRequest{GameId: game.GameId})).Game
	}
	for _, player := range get().Players {
		if player.UserId != "" && !slices.Contains(absent, player.UserId) {
			checkedIn.Add(1)
			ended.Add(1)
			go func() {
				defer ended.Done()
				v.attend(game.GameId, player.UserId, checkedIn.Done)
			}()
		}
	}
	checkedIn.Wait()
	if get().Status == pb.GameStatus_GAME_STATUS_WAITING {
		// This does what the lobby's timeout would, with no race against those who come.
		must(v.client.Games.StartGame(v.ctx, &pb.StartGameRequest{GameId: game.GameId}))
	}
	ended.Wait()
	return get()
}

// calls gives each match as its game is created.
func (v venue) calls(yield func(int, *pb.GameSummary) bool) {
	for response, err := range v.client.WatchFeed(v.ctx, &pb.WatchFeedRequest{Changes: []pb.FeedChange{pb.FeedChange_FEED_CHANGE_CREATED}}) {
		if game := must(response, err).Entry.GetLadders(); game != nil && !yield(must(strconv.Atoi(game.Labels["match"])), game) {
			return
		}
	}
}

func TestACupSurvivesAWalkoverAnEmptyMatchAndARestart(t *testing.T) {
	v := newVenue(t)
	backEnd, printed := v.start("1h", users)
	games := map[int]*pb.Game{}
	for match, game := range v.calls {
		if games[match] != nil {
			t.Fatalf("match %d was created twice", match)
		}
		// The first quarter-final ends while the back end is down.
		restarts := len(games) == entrants/2
		if restarts {
			must(0, backEnd.Process.Kill())
			_ = backEnd.Wait()
		}
		games[match] = v.play(game, "ada", "cy", "di")
		if restarts {
			backEnd, printed = v.start("1h", users)
		}
		if games[final] != nil && games[thirdPlace] != nil {
			break
		}
	}
	if err := backEnd.Wait(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}

	placed := func(match int, place int32) string {
		players := games[match].Players
		return players[slices.IndexFunc(players, func(it *pb.Player) bool { return it.Place == place })].UserId
	}
	if games[8].Outcome.Reason != pb.EndReason_END_REASON_LAST_PLAYER || placed(8, 1) != "bo" {
		t.Errorf("bo has no walkover against ada: %v", games[8].Outcome)
	}
	if games[9].Outcome.Reason != pb.EndReason_END_REASON_CANCELLED {
		t.Errorf("the match that neither came to ended as %v", games[9].Outcome)
	}
	// Match 4 is bo's bye.
	draw := map[int][2]string{2: {"bo", placed(5, 1)}, thirdPlace: {placed(2, 2), placed(3, 2)}}
	for _, match := range []int{1, 3, 5, 6, 7} {
		draw[match] = [2]string{placed(2*match, 1), placed(2*match+1, 1)}
	}
	for i := 0; i < entrants; i += 2 {
		draw[(entrants+i)/2] = [2]string(users[i:])
	}
	for match, game := range games {
		if got := [2]string{game.Players[0].UserId, game.Players[1].UserId}; got != draw[match] {
			t.Errorf("match %d is between %v, and not %v", match, got, draw[match])
		}
		must(v.client.VerifyGame(v.ctx, game.GameId))
	}
	podium := fmt.Sprintf("place 1: %s\nplace 2: %s\nplace 3: %s\n", placed(final, 1), placed(final, 2), placed(thirdPlace, 1))
	if len(games) != len(draw) || !strings.HasSuffix(printed.String(), podium) {
		t.Errorf("want %d games and\n%sgot %d and\n%s", len(draw), podium, len(games), printed)
	}
}

func TestACupGoesOnWithoutThoseWhoAreBannedOrForgotten(t *testing.T) {
	v := newVenue(t)
	ban := func(user string) { must(v.client.Users.BanUser(v.ctx, &pb.BanUserRequest{UserId: user})) }
	forget := func(user string) { must(v.client.Users.ForgetUser(v.ctx, &pb.ForgetUserRequest{UserId: user})) }
	ban("ola")
	ban("pat")
	backEnd, printed := v.start("1h", users)
	// The first round is called, and so played, from match 15 down. In a full match only the second seat comes.
	seated := map[int]string{}
	for match, game := range v.calls {
		seated[match] = game.Players[0].UserId + "-" + game.Players[1].UserId
		absent := game.Players[0].UserId
		switch match {
		case 14:
			ban("max")
			_, err := v.client.WithToken("").Games.JoinGame(v.ctx, &pb.JoinGameRequest{GameId: game.GameId})
			if err == nil {
				t.Fatal("a stranger took the banned user's seat")
			}
		case 12:
			ban("lee") // The winner of match 13.
			absent = "jo"
		case 10:
			forget("hal") // The winner of match 11.
		case 9:
			forget("cy")
		case 6:
			absent = ""
		case 4:
			must(0, backEnd.Process.Kill())
			_ = backEnd.Wait()
			must(v.client.Users.UnbanUser(v.ctx, &pb.UnbanUserRequest{UserId: "lee"}))
			forget("ada")
			backEnd, printed = v.start("1h", users)
		}
		v.play(game, absent)
		if seated[final] != "" && seated[thirdPlace] != "" {
			break
		}
	}
	if err := backEnd.Wait(); err != nil || !strings.HasSuffix(printed.String(), "place 1: ned\nplace 2: flo\nplace 3: ivy\n") {
		t.Fatalf("%v: %s", err, printed)
	}
	// Match 7 is ned's bye, and match 5 is flo's.
	for match, want := range map[int]string{15: "-", 7: "", 6: "ivy-", 5: "", 4: "bo-di", 3: "ivy-ned", 2: "di-flo"} {
		if seated[match] != want {
			t.Errorf("match %d is %q, and not %q", match, seated[match], want)
		}
	}
	for _, user := range []string{"ada", "cy", "hal"} {
		if games := must(v.client.Games.ListGames(v.ctx, &pb.ListGamesRequest{UserId: user})).Games; len(games) > 0 {
			t.Errorf("%s was seated again: %v", user, games)
		}
	}
}

func TestACupsNameCannotBeUsedAgainForOtherUsers(t *testing.T) {
	v := newVenue(t)
	first, _ := v.start("100ms", users)
	must(0, first.Wait())
	second, printed := v.start("100ms", slices.Concat(users[1:], []string{"quin"}))
	if second.Wait() == nil || !strings.Contains(printed.String(), "this cup needs another name") {
		t.Fatal(printed)
	}
}

func TestACupThatNobodyComesToEndsByItself(t *testing.T) {
	backEnd, printed := newVenue(t).start("100ms", users)
	if err := backEnd.Wait(); err != nil || !strings.HasSuffix(printed.String(), "place 1: nobody\nplace 2: nobody\nplace 3: nobody\n") {
		t.Fatalf("%v: %s", err, printed)
	}
}

func TestAUserCannotEnterTwice(t *testing.T) {
	backEnd, printed := newVenue(t).start("1h", slices.Concat(users[1:], []string{"bo"}))
	if backEnd.Wait() == nil || !strings.Contains(printed.String(), `user 16 is "bo", which is empty or comes twice`) {
		t.Fatal(printed)
	}
}
