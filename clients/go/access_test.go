// This file tests keys, tokens and TLS.

package snakepit

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	pb "snakepit/gen/snakepit/v1"
)

const key = "a-key-for-the-go-tests"

func serveTLS(t *testing.T) (*server, *tls.Config) {
	folder := t.TempDir()
	ok(t, exec.Command("../testdata/make-certificate.sh", folder).Run())
	certificate, err := os.ReadFile(folder + "/cert.pem")
	ok(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return serve(t, "--api-key", key, "--tls-cert", folder+"/cert.pem", "--tls-key", folder+"/key.pem"), &tls.Config{RootCAs: roots}
}

func TestAKeyAndTokensWorkOverTLS(t *testing.T) {
	ctx := patient(t)
	server, trust := serveTLS(t)
	client := connect(t, server.url, Config{Token: key, TLS: trust})
	create := &pb.CreateGameRequest{PlayerIds: []int32{1, 2}, RequireTokens: true}
	for _, wrong := range []string{"", "wrong"} {
		_, err := client.WithToken(wrong).Games.CreateGame(ctx, create)
		fails(t, err, codes.Unauthenticated, pb.ErrorReason_ERROR_REASON_CREDENTIALS_NEEDED)
	}
	// Only the key may watch a game without tokens.
	for event, err := range client.Watch(ctx, soloGame(t, client, "").GameId, 0) {
		ok(t, err)
		equal(t, event.Sequence, 1)
		break
	}

	created, err := client.Games.CreateGame(ctx, create)
	ok(t, err)
	hold := &pb.HoldDiceRequest{GameId: created.GameId, PlayerId: 1}
	_, err = client.WithToken(created.PlayerTokens[2]).Games.HoldDice(ctx, hold)
	fails(t, err, codes.PermissionDenied, pb.ErrorReason_ERROR_REASON_NOT_ALLOWED)
	held, err := client.WithToken(created.PlayerTokens[1]).Games.HoldDice(ctx, hold)
	ok(t, err)
	equal(t, held.GetSuccess(), true)
	_, err = client.WithToken(created.HostToken).Games.CancelGame(ctx, &pb.CancelGameRequest{GameId: created.GameId})
	ok(t, err)
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	t.Parallel()
	server, _ := serveTLS(t)
	_, err := connect(t, server.url, Config{Token: key, Timeout: 3 * time.Second}).Games.ListGames(patient(t), nil)
	fails(t, err, codes.Unavailable, noReason)
	complains(t, err, "certificate")
}

func TestTLSSettingsAreNeverIgnoredForAPlainAddress(t *testing.T) {
	_, err := New("http://127.0.0.1:1", Config{TLS: &tls.Config{}})
	complains(t, err, "https://")
}

func TestATokenWithALineBreakIsRefusedAndNotShown(t *testing.T) {
	url := serve(t).url
	_, atNew := New(url, Config{Token: "secret\n"})
	complains(t, atNew, "line break")
	client := connect(t, url, Config{}).WithToken("secret\n")
	_, atCall := client.Games.ListGames(patient(t), nil)
	complains(t, atCall, "line break")
	equal(t, strings.Contains(fmt.Sprintf("%v %v %+v", atNew, atCall, client), "secret"), false)
}
