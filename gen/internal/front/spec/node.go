package spec

import (
	"go/constant"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// maxEntries bounds what aliases and merge keys may expand to.
const maxEntries = 1 << 20

// A reader turns one file's YAML nodes into values, and notes each that does not fit.
type reader struct {
	path    string
	lines   [][]rune
	errs    diag.List
	entries int          // read so far
	merging []*yaml.Node // the mappings whose merge keys are being expanded

	declaresTypes bool // whether the spec has Go code that may
}

type entry struct {
	key   Word
	value *yaml.Node
}

func (r *reader) pos(node *yaml.Node) diag.Pos {
	return diag.Pos{File: r.path, Line: node.Line, Col: node.Column}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

// mapping returns a mapping's entries in order, with merge keys expanded.
func (r *reader) mapping(node *yaml.Node, what string) []entry {
	if node.Kind != yaml.MappingNode {
		r.errs.Addf(r.pos(node), "%s must be a mapping of names to values", what)
		return nil
	}
	if !r.spend(node) {
		return nil
	}
	own := map[string]diag.Pos{}
	var entries []entry
	for i := 0; i < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		first, repeated := own[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			r.errs.Addf(r.pos(key), "a key in %s must be a name", what)
		case i > 0 && node.Style&yaml.FlowStyle != 0 && isNull(value) && !r.hasColon(key):
			r.errs.Addf(r.pos(node.Content[i-1]), "inside { }, YAML cuts a value at its comma; quote it")
			for i+3 < len(node.Content) && !r.hasColon(node.Content[i+2]) {
				i += 2 // more pieces of the same value
			}
		case key.Tag == "!!merge":
			entries = append(entries, r.merged(node, value, what)...)
		case repeated:
			r.errs.Addf(r.pos(key), "%s is given twice in %s; the first is on line %d", key.Value, what, first.Line)
		default:
			own[key.Value] = r.pos(key)
			entries = append(entries, entry{Word{key.Value, r.pos(key)}, value})
		}
	}
	// A mapping's own key wins over a merged one, and an earlier merge over a later.
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		pos, isOwn := own[e.key.Text]
		hidden := seen[e.key.Text] || isOwn && pos != e.key.Pos
		seen[e.key.Text] = seen[e.key.Text] || !hidden
		return hidden
	})
}

// hasColon tells "key:" from a bare "key", to both of which YAML gives a null.
func (r *reader) hasColon(key *yaml.Node) bool {
	if key.Style != 0 || key.Line > len(r.lines) {
		return true
	}
	line := r.lines[key.Line-1]
	after := line[min(key.Column-1+utf8.RuneCountInString(key.Value), len(line)):]
	return strings.HasPrefix(strings.TrimSpace(string(after)), ":")
}

func (r *reader) merged(into, value *yaml.Node, what string) []entry {
	if slices.Contains(r.merging, into) {
		r.errs.Addf(r.pos(into), "this mapping merges itself")
		return nil
	}
	r.merging = append(r.merging, into)
	defer func() { r.merging = r.merging[:len(r.merging)-1] }()
	var entries []entry
	for _, source := range r.oneOrMore(value) {
		entries = append(entries, r.mapping(source, what)...)
	}
	return entries
}

// spend counts a node's children toward maxEntries, and reports whether they fit.
func (r *reader) spend(node *yaml.Node) bool {
	before := r.entries
	r.entries += len(node.Content) + 1
	if before <= maxEntries && r.entries > maxEntries {
		r.errs.Addf(r.pos(node), "the spec expands to more than %d values", maxEntries)
	}
	return r.entries <= maxEntries
}

// fields hands each entry of a mapping to the function for its key, and
// returns the keys that were there, if only misspelt.
func (r *reader) fields(node *yaml.Node, what string, known []field) map[string]bool {
	present := map[string]bool{}
	for _, e := range r.mapping(node, what) {
		i := slices.IndexFunc(known, func(f field) bool { return f.key == e.key.Text })
		present[e.key.Text] = true
		switch {
		case i < 0:
			var keys []string
			for _, f := range known {
				keys = append(keys, f.key)
			}
			r.errs.Addf(e.key.Pos, "unknown key %q in %s%s", e.key.Text, what, diag.Choices(e.key.Text, keys))
			present[diag.Meant(e.key.Text, keys)] = true
		case isNull(e.value):
			r.errs.Addf(e.key.Pos, "%s has no value", e.key.Text)
		default:
			known[i].read(e.value)
		}
	}
	return present
}

type field struct {
	key  string
	read func(*yaml.Node)
}

// oneOrMore returns a list's items, or else the node alone.
func (r *reader) oneOrMore(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	if !r.spend(node) {
		return nil
	}
	if len(node.Content) == 0 {
		r.errs.Addf(r.pos(node), "the list is empty")
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = resolve(item)
	}
	return items
}

// word returns a scalar as it was typed, so that YAML rereads no number and no "on".
func (r *reader) word(node *yaml.Node, what string) (Word, bool) {
	switch {
	case node.Kind != yaml.ScalarNode:
		r.errs.Addf(r.pos(node), "%s must be a single value, not a list or mapping", what)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		r.errs.Addf(r.pos(node), "YAML reads %s as a tag; quote the text", node.Tag)
	case strings.TrimSpace(node.Value) == "":
		r.errs.Addf(r.pos(node), "%s is empty", what)
	default:
		return Word{strings.TrimSpace(node.Value), r.pos(node)}, true
	}
	return Word{Pos: r.pos(node)}, false
}

func (r *reader) text(node *yaml.Node, what string) Text {
	if _, ok := r.word(node, what); !ok {
		return Text{}
	}
	text := r.locate(node)
	if pos, ok := text.lostLineEnd(); ok && node.Style&yaml.LiteralStyle == 0 {
		r.errs.Addf(pos, "YAML joins this line to the one before; to keep the lines of Go apart, write them below a |")
		return Text{}
	}
	return text
}

func (r *reader) choice(node *yaml.Node, what string, allowed ...string) Word {
	word, ok := r.word(node, what)
	if ok && !slices.Contains(allowed, word.Text) {
		r.errs.Addf(word.Pos, "unknown %s %q%s", what, word.Text, diag.Choices(word.Text, allowed))
	}
	return word
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

func (r *reader) refuseOctal(word Word) bool {
	if leadingZero.MatchString(word.Text) {
		r.errs.Addf(word.Pos, "%s has a leading zero, which some read as octal; drop it, or write 0o for octal", word.Text)
		return true
	}
	return false
}

// count reads a whole number of at least 1, such as 16, 0x10 or 1e6. It is 0 after an error.
func (r *reader) count(node *yaml.Node, what string) int64 {
	n, _ := r.atLeast(1, node, what)
	return n
}

// atLeast is count with another lower bound.
func (r *reader) atLeast(least int64, node *yaml.Node, what string) (int64, bool) {
	const largest = 1 << 48
	word, ok := r.word(node, what)
	if !ok || r.refuseOctal(word) {
		return 0, false
	}
	value := constant.MakeFromLiteral(word.Text, token.INT, 0)
	if value.Kind() == constant.Unknown {
		value = constant.MakeFromLiteral(word.Text, token.FLOAT, 0)
	}
	whole := constant.ToInt(value)
	n, exact := constant.Int64Val(whole)
	switch {
	case whole.Kind() == constant.Unknown:
		r.errs.Addf(word.Pos, "%s must be a whole number, not %s", what, word.Text)
	case !exact || n < least || n > largest:
		r.errs.Addf(word.Pos, "%s must be from %d to 2^48, not %s", what, least, word.Text)
	default:
		return n, true
	}
	return 0, false
}

func (r *reader) words(node *yaml.Node, what string) (words []Word) {
	for _, item := range r.oneOrMore(node) {
		if word, ok := r.word(item, what); ok {
			words = append(words, word)
		}
	}
	return words
}

// each reads the entries of a mapping, in order.
func each[T any](r *reader, node *yaml.Node, what string, read func(entry) T) []T {
	var values []T
	for _, e := range r.mapping(node, what) {
		values = append(values, read(e))
	}
	return values
}

// number reads a finite number. Its word is empty after an error.
func (r *reader) number(node *yaml.Node, what string) (Word, float64) {
	word, ok := r.word(node, what)
	if !ok || r.refuseOctal(word) {
		return Word{}, 0
	}
	value, err := strconv.ParseFloat(word.Text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.errs.Addf(word.Pos, "%s must be a finite number, not %s", what, word.Text)
		return Word{}, 0
	}
	return word, value
}
