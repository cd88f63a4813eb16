package cache

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T) *Cache {
	t.Setenv("KERNGEN_CACHE", filepath.Join(t.TempDir(), "new"))
	c := Open()
	if c == nil {
		t.Fatal("no cache")
	}
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c, key, other := open(t), KeyOf("ab", "c"), KeyOf("a", "bc")
	c.Store(key, []byte("data"))
	if string(c.Load(key)) != "data" || c.Load(other) != nil {
		t.Fatalf("loaded %q and %q, want the entry and nothing", c.Load(key), c.Load(other))
	}
	whole, err := os.ReadFile(c.path(key))
	check(t, err)
	check(t, os.WriteFile(c.path(other), whole, 0o600))
	if c.Load(other) != nil {
		t.Error("loaded another key's entry")
	}
	for n := range whole {
		check(t, os.WriteFile(c.path(key), whole[:n], 0o600))
		if c.Load(key) != nil {
			t.Errorf("loaded an entry cut to %d bytes", n)
		}
	}
}

func TestEvictsTheLeastRecentlyUsed(t *testing.T) {
	c := open(t)
	c.limit = 2500
	foreign := filepath.Join(c.dir, "notes.txt")
	check(t, os.WriteFile(foreign, make([]byte, 5000), 0o600))
	for age, name := range []string{"unused", "used"} {
		c.Store(KeyOf(name), make([]byte, 1000))
		check(t, os.Chtimes(c.path(KeyOf(name)), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)))
	}
	c.Load(KeyOf("used"))
	c.Store(KeyOf("new"), make([]byte, 1000))
	for name, want := range map[string]bool{"unused": false, "used": true, "new": true} {
		if kept := c.Load(KeyOf(name)) != nil; kept != want {
			t.Errorf("%s: kept is %v, want %v", name, kept, want)
		}
	}
	_, err := os.Stat(foreign)
	check(t, err)
}

func TestConcurrentWriters(t *testing.T) {
	c, key := open(t), KeyOf("shared")
	var wg sync.WaitGroup
	for id := range byte(8) {
		wg.Go(func() {
			for range 20 {
				c.Store(key, bytes.Repeat([]byte{id}, 1<<16))
				if data := c.Load(key); data != nil && bytes.Count(data, data[:1]) != 1<<16 {
					t.Error("loaded a mixture")
				}
			}
		})
	}
	wg.Wait()
}

func TestUnusableFolders(t *testing.T) {
	c := open(t)
	if runtime.GOOS != "windows" {
		info, err := os.Stat(c.dir)
		if check(t, err); info.Mode().Perm() != 0o700 {
			t.Errorf("the folder's mode is %v, want it private", info.Mode())
		}
		if check(t, os.Chmod(c.dir, 0o777)); Open() != nil {
			t.Error("opened a folder that anyone can write")
		}
	}
	check(t, os.Remove(c.dir))
	check(t, os.WriteFile(c.dir, nil, 0o600))
	if c.Store(KeyOf(), []byte("data")); c.Load(KeyOf()) != nil || Open() != nil {
		t.Error("used a file as the folder")
	}
}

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
