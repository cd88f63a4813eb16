package cache

import (
	"bytes"
	"os"
	"os/exec"
	"sync"
	"testing"
)

const writerVariable = "KERNGEN_TEST_CACHE_WRITER"

func TestProcessesShareAFolder(t *testing.T) {
	const size = 1 << 18
	key := KeyOf("shared")
	isWhole := func(data []byte) bool { return len(data) == size && bytes.Count(data, data[:1]) == size }
	if letter := os.Getenv(writerVariable); letter != "" {
		for range 30 {
			c := Open()
			c.Store(key, bytes.Repeat([]byte(letter), size))
			if data := c.Load(key); data != nil && !isWhole(data) {
				t.Fatal("loaded a mixture")
			}
		}
		return
	}
	c := open(t)
	var writers sync.WaitGroup
	for _, letter := range "abcd" {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), writerVariable+"="+string(letter))
		writers.Go(func() {
			if out, err := writer.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	writers.Wait()
	if !isWhole(c.Load(key)) {
		t.Error("no whole entry is left")
	}
}
