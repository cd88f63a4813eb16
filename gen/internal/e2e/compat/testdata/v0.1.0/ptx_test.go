package fixture

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch"
)

var record = flag.Bool("record", false, "write ptx.keys")

// PTX that a user has stored is found by its key, so the same code must keep giving the same keys.
func TestPTXKeys(t *testing.T) {
	target := launch.Target{Arch: 90}
	if err := target.Check(); err != nil && os.Getenv("CI") == "" && !*record {
		t.Skip(err)
	}
	keys := ""
	for _, built := range append(must(kgTally.Build(target, 0, nil)), must(kgTriple.Build(target, 0, nil))...) {
		if head, _, ok := strings.Cut(built.PTX, " 90 "); ok {
			keys += head + "\n"
		}
	}
	if *record {
		must(0, os.WriteFile("ptx.keys", []byte(keys), 0o600))
	}
	if want := strings.ReplaceAll(string(must(os.ReadFile("ptx.keys"))), "\r", ""); keys == "" || keys != want {
		t.Errorf("got\n%swant\n%s", keys, want)
	}
}
