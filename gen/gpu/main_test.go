package gpu_test

import (
	"fmt"
	"os"
	"testing"
)

// TestMain keeps the tests out of the user's cache.
func TestMain(m *testing.M) {
	if err := os.Setenv("KERNGEN_CACHE", "off"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}
