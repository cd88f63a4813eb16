package spec

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kerngen/kerngen/internal/textfile"
)

const plain = `kernels:
  - name: a
    op: map
    args: {y: "out []int32"}
    body: |
      größe := y
      y = größe
`

func utf16Bytes(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

var encodings = map[string][]byte{
	"plain":           []byte(plain),
	"CRLF":            []byte(strings.ReplaceAll(plain, "\n", "\r\n")),
	"byte order mark": []byte("\uFEFF" + plain),
	"UTF-16LE":        utf16Bytes(binary.LittleEndian, plain),
	"UTF-16BE":        utf16Bytes(binary.BigEndian, plain),
	"empty document":  []byte(plain + "---\n"),
}

func TestEncodingsReadAlike(t *testing.T) {
	for name, data := range encodings {
		file, errs := Read("a.yaml", data)
		if len(errs) > 0 {
			t.Errorf("%s: %v", name, errs)
			continue
		}
		body := file.Kernels[0].Body
		if last := body.PosAt(strings.LastIndex(body.Value, "e")).String(); body.Value != "größe := y\ny = größe\n" || last != "a.yaml:7:15" {
			t.Errorf("%s: got %q, ending at %s", name, body.Value, last)
		}
	}
}

func TestWhatIsNoText(t *testing.T) {
	for want, text := range map[string]string{
		"a.yaml:6:9: byte 0xf6 is not UTF-8":        strings.ReplaceAll(plain, "ö", "\xf6"),
		"a.yaml:1:2: control character 0x0":         "k\x00e\x00",
		"a.yaml:6:7: bad YAML: control characters":  strings.ReplaceAll(plain, "ö", "\x7f"),
		"a.yaml:1:1: the spec is larger than 4 MiB": plain + strings.Repeat("#", MaxFileBytes),
	} {
		if _, errs := Read("a.yaml", []byte(text)); !strings.HasPrefix(errs.Error(), want) {
			t.Errorf("got %q, want %q", errs, want)
		}
	}
}

func TestMergedKeysYield(t *testing.T) {
	file, errs := Read("a.yaml", []byte(strings.Replace(plain, "- name", "- &a\n    name", 1)+"  - {name: b, <<: *a, body: y = 2}\n"))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	if k := file.Kernels[1]; k.Name.Text != "b" || k.Body.Value != "y = 2" || len(k.Args) != 1 {
		t.Errorf("got %+v", k)
	}
}

func TestCommentsWithCarriageReturnsGoWhole(t *testing.T) {
	if got := strings.Join(Uncommented("y = x // a\r\rbc\r\n/* d\r\n*/y++"), ";"); got != "y = x;y++" {
		t.Errorf("got %q", got)
	}
}

// addSeeds adds the standard library, and every wrong spec whose error has a test.
func addSeeds(f *testing.F) {
	for _, data := range encodings {
		f.Add(data)
	}
	for _, pattern := range []string{"specs/*.yaml", "gen/internal/e2e/command/testdata/errors/*.txtar"} {
		paths, err := filepath.Glob(filepath.Join("../../../..", pattern))
		if err != nil || len(paths) == 0 {
			f.Fatalf("no seeds at %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			archive := txtar.Parse(data) // a plain spec is all comment
			f.Add(archive.Comment)
			for _, file := range archive.Files {
				f.Add(file.Data)
			}
		}
	}
}

// FuzzRead checks that any input gives whole kernels or errors that have a place.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, errs := Read("a.yaml", data)
		if len(errs) == 0 && len(file.Kernels) == 0 {
			t.Error("neither kernels nor errors")
		}
		lines := strings.Count(textfile.Decode(data), "\n") + 1
		for _, e := range errs {
			if e.Pos.File != "a.yaml" || e.Pos.Line < 1 || e.Pos.Line > lines+1 || e.Pos.Col < 1 || strings.Contains(e.Error(), "\n") {
				t.Errorf("in %d lines, got %q", lines, e)
			}
		}
		for _, k := range file.Kernels {
			if k.GoName() == "" || k.Op.Text == "" || k.Source == nil && (k.Body.Value == "" || k.Body.PosAt(len(k.Body.Value)).Line < 1) {
				t.Errorf("incomplete kernel %+v", k)
			}
			for _, arg := range k.Args {
				if problem := arg.problem(true); problem != "" {
					t.Errorf("accepted %s: %s", arg.Name.Text, problem)
				}
			}
		}
	})
}
