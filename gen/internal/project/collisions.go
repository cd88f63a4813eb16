package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/render/gocode"
)

// A claim is a Go name or a file name that a spec needs for itself.
type claim struct {
	what string
	pos  diag.Pos
}

func (s *Spec) claims() []claim {
	claims := []claim{{fileName(wrapperName(s.path)), diag.Start(s.path)}}
	for _, declared := range gocode.Declarations(s.Kernels) {
		claims = append(claims, claim{goName(declared.Name), declared.Pos})
	}
	for _, k := range s.Kernels {
		claims = append(claims, claim{goName(k.GoName()), k.Name.Pos}, claim{goName(gocode.Variable(k.Kernel)), k.Name.Pos})
		if s.tests {
			claims = append(claims, claim{goName("TestGenerated" + k.GoName()), k.Name.Pos}, claim{goName("BenchmarkGenerated" + k.GoName()), k.Name.Pos})
		}
		for i, v := range k.Variants {
			if i == 0 || k.Source != nil {
				claims = append(claims, claim{fileName(render.Stem(v) + ".cu"), k.Name.Pos})
			}
		}
	}
	return claims
}

func goName(name string) string { return "the Go name " + name }

func fileName(name string) string { return "the file " + name }

// collisions finds the names that two specs need, or that the package has already.
func collisions(specs []*Spec, folder *outdir.Folder, declared map[string]diag.Pos, parser *gofiles.Parser) diag.List {
	taken := map[string]string{}
	for name, place := range declared {
		taken[goName(name)] = place.String()
	}
	// What another go:generate line wrote may be stale, so its spec is the judge.
	for _, other := range folder.OtherOrigins() {
		if other.Gone {
			continue
		}
		for _, c := range load(other.Spec, true, parser).claims() {
			taken[c.what] = c.pos.String()
		}
	}
	return append(claimAll(specs, taken), reservedNames(specs, declared)...)
}

// reservedNames finds the declared names that start as a kernel's unexported ones do.
func reservedNames(specs []*Spec, declared map[string]diag.Pos) (errs diag.List) {
	owners := map[string]diag.Pos{}
	for _, s := range specs {
		for _, k := range s.Kernels {
			owners[gocode.Variable(k.Kernel)] = k.Name.Pos
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		start, _, longer := strings.Cut(name, "_")
		if owner, reserved := owners[start]; reserved && longer {
			errs.Addf(declared[name], "the names that start with %s_ belong to the kernel at %s; rename %s", start, owner, name)
		}
	}
	return errs
}

// claimAll adds the specs' claims to the places in taken, and reports those that are there already.
func claimAll(specs []*Spec, taken map[string]string) diag.List {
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
