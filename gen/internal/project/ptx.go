package project

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// A spec's PTX is one file beside its wrapper, which embeds it if it is there.
// The line after its origin holds a digest of all that it was compiled from.

// ptxStamp covers the CUDA sources, and what the launcher adds to them.
func ptxStamp(s *Spec, files []outdir.File) []byte {
	var inputs []byte
	for _, f := range files {
		if strings.HasSuffix(f.Name, ".cu") {
			inputs = fmt.Appendf(inputs, "%s %d %s", f.Name, len(f.Data), f.Data)
		}
	}
	for _, k := range s.Kernels {
		if k.HandWritten != nil {
			inputs = fmt.Appendf(inputs, "%q", k.HandWritten.CUDAOptions)
			continue
		}
		for _, v := range k.Describe().Variants {
			for _, p := range v.Plans {
				inputs = fmt.Appendf(inputs, "%q %q", p.When, p.Constants)
			}
		}
	}
	return fmt.Appendf(nil, "// Sources: %x\n", sha256.Sum256(inputs))
}
