package safety

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// change returns a generated folder whose spec has then been edited, and what the folder should become.
// Some files change, some are new and some are orphaned.
func change(t *testing.T) (before, after files) {
	spec := func(first int) string {
		return "kernels:\n" + repeated(10, "", func(i int) string {
			return fmt.Sprintf("- {name: k_%d, op: map, args: {y: 'out []int32'}, body: y = %d}\n", first+i, first)
		})
	}
	old, fresh := folderOf(t, files{"k.yaml": spec(1)}), folderOf(t, files{"k.yaml": spec(6)})
	must(t, generate(old))
	must(t, generate(fresh))
	before = contentsOf(t, old)
	before["k.yaml"] = spec(6)
	return before, contentsOf(t, fresh)
}

func checkRecovers(t *testing.T, dir string, want files) {
	t.Helper()
	must(t, generate(dir))
	if diff := cmp.Diff(want, contentsOf(t, dir)); diff != "" {
		t.Errorf("after the next run:\n%s", diff)
	}
}

// A limit on file size fails a write midway, as a full disk does.
func TestFullDiskChangesNothing(t *testing.T) {
	before, after := change(t)
	for _, limit := range []int{0, 100, len(after["k_gen.go"]) - 1} {
		dir := folderOf(t, before)
		if out, err := child(t, dir, limit).CombinedOutput(); err == nil || !strings.Contains(string(out), "file too large") {
			t.Fatalf("got %v: %s", err, out)
		}
		if diff := cmp.Diff(before, contentsOf(t, dir)); diff != "" {
			t.Errorf("with room for %d bytes:\n%s", limit, diff)
		}
		checkRecovers(t, dir, after)
	}
}

// killAt ends generate as soon as the folder has seen an event, and reports whether that was in time.
func killAt(t *testing.T, dir string, event uint32) bool {
	watcher, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	must(t, err)
	events := os.NewFile(uintptr(watcher), "inotify")
	_, err = syscall.InotifyAddWatch(watcher, dir, event)
	must(t, err)
	command := child(t, dir, 1<<30)
	must(t, command.Start())
	go func() {
		if _, err := events.Read(make([]byte, 4096)); err == nil {
			_ = command.Process.Kill() // it may have finished
		}
	}()
	killed := command.Wait() != nil
	must(t, events.Close())
	return killed
}

func TestKilledRunLeavesWholeFiles(t *testing.T) {
	before, after := change(t)
	for _, event := range []uint32{syscall.IN_CREATE, syscall.IN_MODIFY, syscall.IN_MOVED_TO, syscall.IN_DELETE} {
		dir := folderOf(t, before)
		for tries := 1; !killAt(t, dir, event); tries++ {
			if dir = folderOf(t, before); tries == 100 {
				t.Fatal("generate always finished first")
			}
		}
		left := contentsOf(t, dir)
		for name, text := range left {
			if !strings.HasPrefix(name, ".") && (text == "" || text != before[name] && text != after[name]) {
				t.Errorf("%s is neither old nor new", name)
			}
		}
		for name := range before {
			if after[name] != "" && left[name] == "" {
				t.Errorf("%s is gone", name)
			}
		}
		checkRecovers(t, dir, after)
	}
}

func TestDraftsOfOtherTimesAreCleared(t *testing.T) {
	before, after := change(t)
	left := maps.Clone(before)
	left[".k_99_gen.cu.kerngen-draft"] = strings.Replace(after["k_9_gen.cu"], "k_9_gen.cu", "k_99_gen.cu", 1)
	checkRecovers(t, folderOf(t, left), after)
}

func TestLinksAreNotWrittenThrough(t *testing.T) {
	before, after := change(t)
	outside := folderOf(t, files{"mine": "mine"})
	dir := folderOf(t, before)
	must(t, os.Symlink(filepath.Join(outside, "mine"), filepath.Join(dir, ".k_gen.go.kerngen-draft")))
	checkRecovers(t, dir, after)
	must(t, os.Remove(filepath.Join(dir, "k_gen.go")))
	must(t, os.Symlink(filepath.Join(outside, "mine"), filepath.Join(dir, "k_gen.go")))
	if err := generate(dir); err == nil || !strings.Contains(err.Error(), "is in the way") {
		t.Errorf("got %v", err)
	}
	if got := contentsOf(t, outside)["mine"]; got != "mine" {
		t.Errorf("a file outside now holds %q", got)
	}
}
