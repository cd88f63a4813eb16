package random

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/e2e"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A phaser makes statements in which a group's threads pass values to each other, with no race: a loop over threads
// writes one array, each round its own element, and reads the others anywhere. A missing barrier changes the result.
type phaser struct {
	*rand.Rand
	n, rows, cols int
	loops         int
}

func newPhaser(r *rand.Rand) *phaser {
	return &phaser{Rand: r, n: pick(r, 5, 20, 37, 64, 300), rows: pick(r, 2, 7, 32), cols: pick(r, 3, 16)}
}

// around gives some phases their variables, which start from a uint64 and end up in it.
func (p *phaser) around(digest string, phases *node) *node {
	return p.text(`var p, q [N]uint32
		var own [N][3]uint32
		var m [ROWS][COLS]uint32
		s := uint32(`+digest+`) + uint32(index())
		for t := range threads(N) {
			p[t] = s * uint32(t+1)
		}
		%s
		for t := range threads(N) {
			`+digest+` += uint64(p[t]^q[N-1-t]*3^own[t][t%%3]*5) * uint64(t+1)
		}
		for t := range threads(ROWS * COLS) {
			`+digest+` += uint64(m[t/COLS][t%%COLS]+s) * uint64(t+1)
		}`, phases)
}

func (p *phaser) text(format string, parts ...*node) *node {
	return text(strings.NewReplacer("ROWS", fmt.Sprint(p.rows), "COLS", fmt.Sprint(p.cols), "N", fmt.Sprint(p.n)).Replace(format), parts...)
}

func (p *phaser) phases(count, depth int) *node {
	b := block()
	for range count {
		b.parts = append(b.parts, p.phase(depth))
	}
	return b
}

// read is a value of an array that the loop does not write.
func (p *phaser) read(written string) *node {
	array := pick(p.Rand, "p", "q", "m")
	switch at := pick(p.Rand, "t", "t+1", "t*7", "int(s>>8)"); {
	case array == written:
		return text("uint32(t)")
	case array == "m":
		return p.text("m[(" + at + ")%%ROWS][t%%COLS]")
	case at == "t" && written != "m":
		return text(array + "[t]")
	default:
		return p.text(array + "[(" + at + ")%%N]")
	}
}

func (p *phaser) phase(depth int) *node {
	a, b := "p", "q"
	if p.IntN(2) == 0 {
		a, b = b, a
	}
	each := func(body string, parts ...*node) *node {
		return p.text("for t := range threads(N) {\n"+body+"\n}", parts...)
	}
	switch choice := p.IntN(10 + 4*min(depth, 1)); choice {
	case 0, 1, 2:
		place := a + pick(p.Rand, "[t]", "[t]", "[N-1-t]", "[(t+int(s>>8))%%N]")
		return each(pick(p.Rand, "", "", "if t%%3 == 1 {\ncontinue\n}\n")+place+" = "+place+"*5 + %s", p.read(a))
	case 3:
		return p.text(pick(p.Rand, "for t := range threads(ROWS * COLS) {\nm[t%%ROWS][t/ROWS] += %s\n}",
			"for t := range threads(ROWS) {\nfor j := 1; j < COLS; j++ {\nm[t][j] = m[t][j-1]*3 + %s\n}\n}"), p.read("m"))
	case 4:
		return each("own[t][t%%3] += own[t][0] + %s\n"+a+"[t] ^= own[t][1]", p.read(a))
	case 5:
		return each(pick(p.Rand, "s += ", "s ^= ", "s -= ") + a + "[t] + 1")
	case 6:
		return each(pick(p.Rand, "s = max(s, "+a+"[t])", "if t == N/2 {\ns = s*9 + "+a+"[0]\n}"))
	case 7:
		return p.text(pick(p.Rand, "s = s*31 + "+a+"[s%%N]", a+"[s%%N] += s", "for j := range 3 {\n"+a+"[j] += "+a+"[j+1]\n}"))
	case 8:
		return p.text(pick(p.Rand, a+" = "+b, "p, q = q, p", "m[0] = m[s%%ROWS]", a+" = [N]uint32{1: s}"))
	case 9:
		if p.loops > 0 {
			return text("if " + a + "[1]%%3 == 0 {\n" + pick(p.Rand, "break", "continue") + "\n}")
		}
		return text("s++")
	case 10, 11:
		return text("if "+pick(p.Rand, "s", a+"[2]")+"&4 == 0 {\n%s} else {\n%s}", p.phases(2, depth-1), p.phases(p.IntN(2), depth-1))
	}
	p.loops++
	defer func() { p.loops-- }()
	head := pick(p.Rand, "range 2", "range s %% 3", "k := "+a+"[0] %% 2; k < "+b+"[3]%%4; k++", "k := uint32(0); k < 3; k += 1 + "+a+"[4]%%2")
	return text("for "+head+" {\n%s}", p.phases(3, depth-1))
}

// inRounds runs a stage in each round of a loop, and takes its results from all of them.
func inRounds(stage *node, k *kernel) *node {
	var own string
	for _, v := range k.stage("last") {
		own += fmt.Sprintf("var %s %s\n", v.name, v.typ.name)
	}
	return text("roundX, roundY, roundDigest := lastX, lastY, firstDigest\nfor turn := range threads(37) {\n"+own+
		"lastDigest = uint64(turn)\n{\n%s}\nroundDigest += lastDigest\nif turn == 33 {\nroundX, roundY = lastX, lastY\n}\n}\n"+
		"lastX, lastY, lastDigest = roundX, roundY, roundDigest\n", stage)
}

func TestRandomGroupsUnderOclgrind(t *testing.T) {
	if *binary != "" {
		t.Skip("only TestRandomPrograms builds a binary")
	}
	variables, log := gputest.Oclgrind(t)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -parallel=1") // two threads at once crash it
	tryPrograms(t, "group", max(1, *kernels/3))
	if report := gputest.Read(t, log); report != "" {
		t.Error(report)
	}
}

// plantedRaces hide their indexes from the generator behind s.
var plantedRaces = []string{
	"p[t] += p[(t+1+int(s%%2))%%N]", "p[(t+int(s%%2))/2] = s", "if s|1 != 0 {\nq[int(s%%N)] = uint32(t)\n}", "q[t] = q[s%%N] + 1",
	"if p[t]|1 != 0 {\ns = s*3 + 1\n}", "m[(t+int(s%%2))%%2] = [COLS]uint32{}", "own[t][0] = own[(t+1+int(s%%2))%%N][0]",
}

// Even kernels have no race, and each odd one has one of those.
func TestPlantedRaces(t *testing.T) {
	if testing.Short() {
		t.Skip("builds twins")
	}
	t.Setenv("KERNGEN_TEST_DEVICES", "go")
	spec := "tests: on\nkernels:"
	for i := range 2 * len(plantedRaces) {
		p := newPhaser(rand.New(rand.NewPCG(*firstSeed, uint64(i))))
		phases := p.phases(3, 1)
		if i%2 == 1 {
			phases.parts = append(phases.parts, p.text("for t := range threads(N) {\n"+plantedRaces[i/2]+"\n}"), p.phase(0))
		}
		spec += fmt.Sprintf("\n  - name: kernel%d\n    op: group\n    shape: [n]\n    args: {n: int, y: \"out []uint64\"}\n    body: |%s",
			i, indented(strings.ReplaceAll(p.around("y", phases).String(), "\t", ""), 6))
	}
	dir := e2e.Module(t, map[string]string{"races.yaml": spec, "doc.go": "package races\n"})
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir})
	gputest.Must(t, err)
	gputest.Must(t, output.Write())
	log, _ := e2e.Go(t, dir, "test", "-vet=off", "-v", "-run", "/items=1/") // it fails, as it must
	for i := range 2 * len(plantedRaces) {
		want := fmt.Sprintf("--- PASS: TestGeneratedKernel%d ", i)
		if i%2 == 1 {
			want = fmt.Sprintf(`kernel%d: two rounds of a loop over threads race on \w+: round \d+ \w+ it \(races.yaml:\d+\), and round \d+ \w+ the same place \(races.yaml:\d+\)`, i)
		}
		if !regexp.MustCompile(want).MatchString(log) {
			t.Fatalf("no %s in:\n%s\n%s", want, log, spec)
		}
	}
}
