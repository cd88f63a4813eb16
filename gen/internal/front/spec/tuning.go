package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/internal/textfile"
)

// A Tuning is the knobs that suit one kernel, with one type and set of sizes, on
// one model of device.
type Tuning struct {
	Device string           `json:"-"`
	Kernel string           `json:"kernel"`
	Type   string           `json:"type,omitempty"`
	Sizes  map[string]int64 `json:"sizes,omitempty"` // all the open ones
	Knobs  map[string]int64 `json:"knobs"`
	Pos    diag.Pos         `json:"-"`
}

// Rivals reports whether two tunings are for the same launches.
func (t Tuning) Rivals(other Tuning) bool {
	return t.Device == other.Device && t.Kernel == other.Kernel && t.Type == other.Type && maps.Equal(t.Sizes, other.Sizes)
}

// TuningPath is where a spec's tunings are kept.
func TuningPath(spec string) string {
	return strings.TrimSuffix(spec, filepath.Ext(spec)) + ".tuning.json"
}

// Devices lists the models that a kernel has tunings for.
func (k *Kernel) Devices() (models []string) {
	for _, t := range k.Tunings {
		models = append(models, t.Device)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

const tuningVersion = 1

var deviceModel = regexp.MustCompile(`^(cuda|opencl)/.`)

// ReadTunings parses a tuning file.
func ReadTunings(path string, data []byte) (tunings []Tuning, errs diag.List) {
	source := textfile.Decode(data)
	r := &reader{path: path, lines: splitLines(source)}
	if r.checkTuningVersion(source); len(r.errs) > 0 {
		return nil, r.errs
	}
	// JSON is YAML, whose reader knows places and refuses repeated keys. It lacks only tabs and \/.
	if root := r.document(strings.NewReplacer("\t", " ", `\\`, `\\`, `\/`, "/").Replace(source)); root != nil {
		r.fields(root, "the tuning file", []field{
			{"version", func(n *yaml.Node) { r.count(n, "version") }},
			{"devices", func(n *yaml.Node) { tunings = slices.Concat(each(r, n, "devices", r.deviceTunings)...) }},
		})
	}
	return tunings, r.errs
}

// checkTuningVersion comes first, since the keys of a later version would only give false errors.
func (r *reader) checkTuningVersion(source string) {
	var versioned struct{ Version json.Number }
	var syntax *json.SyntaxError
	err := json.Unmarshal([]byte(source), &versioned)
	switch version, notWhole := versioned.Version.Int64(); {
	case errors.As(err, &syntax):
		r.errs.Addf(r.posAfter(source[:max(syntax.Offset-1, 0)]), "the tuning file is not JSON: %v", err)
	case err != nil || versioned.Version == "":
		r.errs.Addf(diag.Start(r.path), `a tuning file is an object with "version": %d`, tuningVersion)
	case notWhole == nil && version > tuningVersion:
		r.errs.Addf(diag.Start(r.path),
			"the tuning file is of version %s, and this kerngen reads version %d; upgrade kerngen", versioned.Version, tuningVersion)
	case versioned.Version.String() != fmt.Sprint(tuningVersion):
		r.errs.Addf(diag.Start(r.path), `the tuning file has version %s; want "version": %d`, versioned.Version, tuningVersion)
	}
}

func (r *reader) deviceTunings(e entry) (tunings []Tuning) {
	if !deviceModel.MatchString(e.key.Text) {
		r.errs.Addf(e.key.Pos, "%q is no device; want cuda/ or opencl/, then the name that kerngen devices prints", e.key.Text)
	}
	if e.value.Kind != yaml.SequenceNode {
		r.errs.Addf(r.pos(e.value), "a device has a list of tunings")
		return nil
	}
	for _, node := range e.value.Content {
		t := Tuning{Device: e.key.Text, Pos: r.pos(node)}
		present := r.fields(node, "a tuning", []field{
			{"kernel", func(n *yaml.Node) { name, _ := r.word(n, "kernel"); t.Kernel = name.Text }},
			{"type", func(n *yaml.Node) { t.Type = r.choice(n, "type", elem.Names()...).Text }},
			{"sizes", func(n *yaml.Node) { t.Sizes = r.numbersByName(1, n, "sizes") }},
			{"knobs", func(n *yaml.Node) { t.Knobs = r.numbersByName(0, n, "knobs") }},
		})
		if !present["kernel"] || !present["knobs"] {
			r.errs.Addf(t.Pos, "a tuning needs kernel and knobs")
		} else if i := slices.IndexFunc(tunings, t.Rivals); i >= 0 {
			r.errs.Addf(t.Pos, "this tuning repeats the one on line %d; remove one", tunings[i].Pos.Line)
		}
		tunings = append(tunings, t)
	}
	return tunings
}

func (r *reader) numbersByName(least int64, node *yaml.Node, what string) map[string]int64 {
	values := map[string]int64{}
	for _, e := range r.mapping(node, what) {
		values[e.key.Text], _ = r.atLeast(least, e.value, e.key.Text)
	}
	return values
}

// FormatTunings returns a tuning file. It is sorted, with a line for each tuning, so that it merges well.
func FormatTunings(tunings []Tuning) []byte {
	lines := map[string][]string{}
	spaced := strings.NewReplacer(`":`, `": `, ",", ", ")
	for _, t := range tunings {
		line, _ := json.Marshal(t) // strings and integers cannot fail
		lines[t.Device] = append(lines[t.Device], "      "+spaced.Replace(string(line)))
	}
	var devices []string
	for _, device := range slices.Sorted(maps.Keys(lines)) {
		key, _ := json.Marshal(device)
		slices.Sort(lines[device])
		devices = append(devices, fmt.Sprintf("\n    %s: [\n%s\n    ]", key, strings.Join(lines[device], ",\n")))
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"devices\": {%s\n  }\n}\n", tuningVersion, strings.Join(devices, ","))
}
