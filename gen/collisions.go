package gen

import (
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/outdir"
	"github.com/kerngen/kerngen/gen/internal/render"
)

// A claim is a Go name or a file name that a spec needs for itself.
type claim struct {
	what string
	pos  diag.Pos
}

func (s *loadedSpec) claims() []claim {
	claims := []claim{{"the file " + wrapperName(s.path), diag.Start(s.path)}}
	for _, k := range s.kernels {
		claims = append(claims, claim{goName(k.GoName()), k.Name.Pos}, claim{goName(render.Variable(k.Kernel)), k.Name.Pos})
		for _, v := range k.Variants {
			claims = append(claims, claim{"the file " + render.Stem(v) + ".cu", k.Name.Pos})
		}
	}
	return claims
}

func goName(name string) string { return "the Go name " + name }

// collisions finds the names that two specs need, or that the package has already.
func collisions(specs []*loadedSpec, folder *outdir.Folder) diag.List {
	taken := map[string]string{}
	for name, place := range folder.Declared() {
		taken[goName(name)] = place
	}
	// What another go:generate line wrote may be stale, so its spec is the judge.
	for _, path := range folder.OtherSpecs() {
		for _, c := range load(path).claims() {
			taken[c.what] = c.pos.String()
		}
	}
	return claimAll(specs, taken)
}

// claimAll adds the specs' claims to the places in taken, and reports those that are there already.
func claimAll(specs []*loadedSpec, taken map[string]string) diag.List {
	var errs diag.List
	for _, s := range specs {
		reported := map[diag.Pos]bool{}
		for _, c := range s.claims() {
			if owner, ok := taken[c.what]; !ok {
				taken[c.what] = c.pos.String()
			} else if !reported[c.pos] {
				reported[c.pos] = true
				errs.Addf(c.pos, "%s is also needed by %s; rename one of them", c.what, owner)
			}
		}
	}
	return errs
}
