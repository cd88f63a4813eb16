package gen

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/outdir"
)

// A spec's PTX is one file beside its wrapper, which embeds it if it is there.
// Its second line holds a digest of all that it was compiled from.

func ptxName(spec string) string { return strings.TrimSuffix(wrapperName(spec), ".go") + ".ptx" }

// ptxStamp covers the CUDA sources, and what the launcher adds to them.
func ptxStamp(s *loaded, files []outdir.File) []byte {
	var inputs []byte
	for _, f := range files {
		if strings.HasSuffix(f.Name, ".cu") {
			inputs = fmt.Appendf(inputs, "%s %d %s", f.Name, len(f.Data), f.Data)
		}
	}
	for _, k := range s.kernels {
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

// render returns a spec's files. Its PTX is the given modules or, if they are
// nil, what the folder has.
func (o *Output) render(s *loaded, modules []string) (files []outdir.File, stale bool, err error) {
	header, name := o.folder.Header(s.path), ptxName(s.path)
	ptx, err := o.folder.Kept(name)
	if err != nil {
		return nil, false, err
	}
	if ptx == nil && modules == nil || len(s.kernels) == 0 {
		name = ""
	}
	if files, err = renderFiles(o.pkg, s.kernels, wrapperName(s.path), name, header); err != nil || name == "" {
		return files, false, err
	}
	stamp := ptxStamp(s, files)
	if modules != nil {
		ptx = slices.Concat([]byte(header(name)+"\n"), stamp, []byte(strings.Join(modules, "")))
	}
	_, rest, _ := bytes.Cut(ptx, []byte("\n"))
	return append(files, outdir.File{Name: name, Data: ptx}), !bytes.HasPrefix(rest, stamp), nil
}
