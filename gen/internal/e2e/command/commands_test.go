package command

// These are the commands that scripts have beside testscript's own.

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// status N COMMAND... runs a command and checks its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

var longAgo = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)

// age FILE... backdates files.
func age(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.Chtimes(ts.MkAbs(file), longAgo, longAgo))
	}
}

// aged FILE... checks that files have not been written since age.
func aged(ts *testscript.TestScript, negated bool, files []string) {
	for _, file := range files {
		info, err := os.Stat(ts.MkAbs(file))
		ts.Check(err)
		if info.ModTime().Equal(longAgo) == negated {
			ts.Fatalf("%s was last written at %v", file, info.ModTime())
		}
	}
}

// replace FILE OLD NEW edits a file; \r and \n stand for themselves.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, unescape(args[1]), unescape(args[2]))), 0o666))
}

// holds DIR NAME... checks that a folder has these entries and no others.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, slices.Sorted(slices.Values(args[1:]))) {
		ts.Fatalf("%s holds %q", args[0], names)
	}
}

// same DIR DIR checks that two folders hold the same files.
func same(ts *testscript.TestScript, _ bool, dirs []string) {
	var contents [2]map[string]string
	for i := range contents {
		entries, err := os.ReadDir(ts.MkAbs(dirs[i]))
		ts.Check(err)
		contents[i] = map[string]string{}
		for _, entry := range entries {
			contents[i][entry.Name()] = ts.ReadFile(filepath.Join(dirs[i], entry.Name()))
		}
	}
	if diff := cmp.Diff(contents[0], contents[1]); diff != "" || len(contents[0]) == 0 {
		ts.Fatalf("the folders are empty or differ:\n%s", diff)
	}
}

// module makes the current folder a module with kerngen as a tool. It starts from
// kerngen's own requirements, which go mod tidy would need the network to find.
func module(ts *testscript.TestScript, _ bool, _ []string) {
	const path = "github.com/kerngen/kerngen"
	repository := ts.Getenv("REPO")
	for _, name := range []string{"go.mod", "go.sum"} {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(ts.ReadFile(filepath.Join(repository, name))), 0o666))
	}
	ts.Check(ts.Exec("go", "mod", "edit", "-module", "example.com/user", "-require", path+"@v0.0.0",
		"-replace", path+"="+repository, "-tool", path+"/cmd/kerngen"))
}

// block PAGE LANGUAGE FILE [HEADING] saves the first block of code in that language
// from a Markdown page, or the first after a heading.
func block(ts *testscript.TestScript, _ bool, args []string) {
	page := strings.ReplaceAll(ts.ReadFile(args[0]), "\r\n", "\n")
	if len(args) > 3 {
		_, page, _ = strings.Cut(page, args[3]+"\n")
	}
	_, rest, _ := strings.Cut(page, "```"+args[1]+"\n")
	code, _, found := strings.Cut(rest, "```")
	if !found {
		ts.Fatalf("%s has no block of %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(code), 0o666))
}

// hidego takes the go command off PATH. The rest stays, as PoCL runs the system's linker.
func hideGo(ts *testscript.TestScript, _ bool, _ []string) {
	dirs := slices.DeleteFunc(filepath.SplitList(ts.Getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, "go"))
		return err == nil
	})
	ts.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator)))
}
