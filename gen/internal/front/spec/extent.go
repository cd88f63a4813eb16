package spec

import (
	"errors"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

func (r *reader) extents(node *yaml.Node, what string) []Expr {
	var shape []Expr
	for _, item := range r.oneOrMore(node) {
		word, ok := r.word(item, "an extent")
		if !ok {
			continue
		}
		if item.Style == 0 && node.Style&yaml.FlowStyle != 0 && strings.Count(word.Text, "(") > strings.Count(word.Text, ")") {
			r.errs.Addf(word.Pos, `inside [ ], YAML cuts an expression at its comma; quote it, as in ["min(n, 4)"]`)
			return nil
		}
		if extent, ok := r.expr(word); ok {
			shape = append(shape, extent)
		}
	}
	if len(shape) > 3 {
		r.errs.Addf(r.pos(node), "%s has 1 to 3 extents, not %d", what, len(shape))
	}
	return shape
}

// beyondExtents matches what formulas have for the generator's use alone.
var beyondExtents = regexp.MustCompile(`\b(where|ceildiv|ceilpow2|floorpow2)\s*\(|[$!=<>]|&&|\|\|`)

const longestExtent = 200

func (r *reader) expr(word Word) (Expr, bool) {
	f, err := formula.Parse(word.Text)
	switch {
	case len(word.Text) > longestExtent:
		r.errs.Addf(word.Pos, "an extent has at most %d characters", longestExtent)
		return Expr{}, false
	case beyondExtents.MatchString(strings.NewReplacer("<<", "", ">>", "").Replace(word.Text)):
		err = errors.New("it can use only integer arithmetic, min and max")
	}
	if err != nil {
		r.errs.Addf(word.Pos, "bad extent %q: %v", word.Text, err)
	}
	return Expr{f, word.Pos}, err == nil
}
