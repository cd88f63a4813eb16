package gen

import "github.com/kerngen/kerngen/gen/internal/project/outdir"

// An Origin is a spec that has generated files in some folder.
type Origin struct {
	Spec  string   // its path, from the current folder
	Gone  bool     // whether it no longer exists
	Files []string // their names
}

// Origins tells which specs the generated files in a folder came from, in the order of their paths.
func Origins(dir string) ([]Origin, error) {
	folder, err := outdir.Scan(dir, nil)
	if err != nil {
		return nil, err
	}
	var origins []Origin
	for _, origin := range folder.OtherOrigins() {
		origins = append(origins, Origin(origin))
	}
	return origins, nil
}
