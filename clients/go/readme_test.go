// This file runs the README's code.

package snakepit

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmesProgramRunsWithItsGatewayAdded(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("README.md")
	ok(t, err)
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	equal(t, len(blocks), 2)
	const address = "http://127.0.0.1:50051"
	equal(t, strings.Count(blocks[0][1], address), 1)
	program := strings.NewReplacer(address, serve(t).url, "}\n\nfunc check", blocks[1][1]+"}\n\nfunc check").Replace(blocks[0][1])
	file := t.TempDir() + "/main.go"
	ok(t, os.WriteFile(file, []byte(program), 0o600))

	printed, err := exec.CommandContext(patient(t), "go", "run", file).CombinedOutput()
	if err != nil || !regexp.MustCompile(`^won in \d+ rolls\nin one round trip: true true\n$`).Match(printed) {
		t.Fatalf("%v: %s", err, printed)
	}
}
