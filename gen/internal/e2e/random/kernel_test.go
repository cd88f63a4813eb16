package random

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// An operation gives the forms of the inputs a, b and c and of the outputs, and the keys that they need.
// The judge's layouts have the same extents.
type operation struct {
	name, a, b, c, out, keys string
	collectives              []string
}

// quantized is a matmul that suits tensor cores, with extents as arguments and a transposed right operand of 4 bits.
const quantized = "quantized"

var folds = []string{"sum", "minimum", "maximum", "argmin", "argmax", "fold"}
var scans = []string{"cumsum", "scan", "exscan"}

var operations = []operation{
	{"map", "in []", "in []", "in []", "out []", "", nil},
	{"rows", "in [][N]", "in [N]", "in []", "out [][N]", "sizes: {N: 37}", folds},
	{"scan", "in []", "in []", "in []", "out []", "", scans},
	{"reduce", "in []", "in []", "in []", "out ", "", folds},
	{"columns", "in [][N]", "in [N]", "in []", "out [N]", "sizes: {N: 37}", folds},
	{"stencil", "window [3][3]", "in []", "in []", "out []", "shape: [19, 37]", nil},
	{"transpose", "in []", "in []", "in []", "out []", "shape: [19, 37]", nil},
	{"sort", "in []", "in []", "in []", "out []", "", nil},
	{"histogram", "in []", "in []", "in []", "out []", "", nil},
	{"matmul", "in [][M][K]", "in [K][N]", "in [N]", "out [][M][N]", "sizes: {M: 5, K: 19, N: 7}", []string{"dot", "dot"}},
	{quantized, "in [][m][k]", "in [n][k]", "in [n]", "out [][m][n]", "", []string{"dot", "dot"}},
	{scanned, "in [][N]", "in [N]", "in []", "out [][N]", "sizes:", slices.Concat(folds, scans, scans, scans)},
	{ragged, "in [][starts]", "in [][starts]", "in []", "out [][starts]", "sizes:", slices.Concat(folds, scans)},
	{selection, "in []", "in []", "in []", "out []", "sizes:", nil},
	{"group", "in []", "in []", "in []", "out []", "", nil},
	{ranked, "in [][M][K]", "in [K][N]", "in [N]", "out [][M][N]", "sizes:\n  M: 5\n  K: 19", []string{"dot", "dot"}},
}

func (op operation) specName() string {
	return cmp.Or(map[string]string{quantized: "matmul", ranked: "matmul", scanned: "rows", ragged: "rows", selection: "sort"}[op.name], op.name)
}

// An extent is an argument that gives one.
type extent struct {
	name  string
	value int
}

// A kernel holds many programs, since a build takes seconds. An argument picks the one that runs.
type kernel struct {
	op       operation
	elements [5]element // of a, b, c, x and y
	exact    bool
	boundary string
	update   update     // of a histogram
	between  string     // the collective calls, which stand between a program's two stages
	results  []variable // of those calls
	totals   []variable // those results that are the same for a whole row
	outputs  [3]string  // the forms of x, y and digest
	extents  []extent
	offsets  string // their type, if rows are ragged
	shape    rowShape
	programs []program
}

// A program's tree has three parts: its functions and its two stages.
type program struct {
	seed uint64
	tree *node
}

func newKernel(op operation, seed uint64, programs int) *kernel {
	r := rand.New(rand.NewPCG(seed, 0))
	k := &kernel{op: op, exact: r.IntN(2) == 0, boundary: pick(r, "clamp", "wrap", "mirror", "zero")}
	k.outputs = [3]string{op.out, op.out, op.out}
	for i := range k.elements {
		k.elements[i] = randomElement(r)
	}
	if op.name == quantized {
		k.elements[1] = pick(r, element{"int4", int8Type}, element{"uint4", uint8Type})
		k.extents = []extent{{"m", 5}, {"k", 19}, {"n", 7}}
	}
	for i := range min(len(op.collectives), 3) {
		k.addCollective(r, fmt.Sprint("result", i))
	}
	switch op.name {
	case "sort":
		k.addOrder(r)
	case "histogram":
		k.outputs[2] = "accum [16]"
	case scanned, ragged, selection, ranked:
		k.addRows(r)
	}
	for range programs {
		k.programs = append(k.programs, k.newProgram(r.Uint64()))
	}
	k.update = pick(r, updates...)
	return k
}

func (k *kernel) inputs() []variable {
	inputs := make([]variable, 3)
	for i := range inputs {
		inputs[i] = variable{"abc"[i : i+1], k.elements[i].seen, k.op.name != "map"}
	}
	if k.op.name == "stencil" {
		inputs[0].typ = arrayOf(3, arrayOf(3, inputs[0].typ))
	}
	return inputs
}

// stage lists what a stage computes: values of the outputs' types, and a digest.
func (k *kernel) stage(name string) []variable {
	return []variable{{name + "X", k.elements[3].seen, false}, {name + "Y", k.elements[4].seen, false}, {name + "Digest", uint64Type, false}}
}

// addCollective adds only integers up, as the order of a float sum is the device's own.
func (k *kernel) addCollective(r *rand.Rand, name string) {
	operand := func(t *goType, scope ...variable) *node {
		for {
			// An operand of dot must use its matrix, and not only a table.
			if e := (&writer{Rand: r, scope: scope, mayFuse: !k.exact}).expression(t, 2); len(scope) > 1 || e.mentions(scope[0].name) {
				return e
			}
		}
	}
	scope := k.stage("first")
	if k.op.specName() == "rows" {
		scope = append(scope, k.results...)
	}
	call, t := pick(r, k.op.collectives...), pick(r, integers...)
	var arguments string
	switch call {
	case "dot":
		form := "%s, %s"
		if k.op.name == quantized {
			form, t = "int32(%s), transposed(int32(%s))", pick(r, int8Type, uint8Type)
		} else if k.op.name == ranked && r.IntN(3) > 0 {
			form, t = "int32(%s), int32(%s)", pick(r, int8Type, uint8Type)
		}
		if arguments = fmt.Sprintf(form, operand(t, k.inputs()[0]), operand(t, k.inputs()[1])); strings.HasPrefix(form, "int32") {
			t = int32Type
		}
	case "sum", "cumsum":
		arguments = operand(t, scope...).String()
	case "fold", "scan", "exscan":
		t = affineType
		arguments = fmt.Sprintf("affine{%s | 1, uint32(firstDigest)}, affine{1, 0}, compose", operand(uint32Type, scope...))
	default:
		t = pick(r, numbers...)
		if arguments = operand(t, scope...).String(); strings.HasPrefix(call, "arg") {
			t = intType
		}
	}
	k.between += fmt.Sprintf("%s := %s(%s)\n", name, call, arguments)
	k.results = append(k.results, variable{name, t, true})
	if slices.Contains(folds, call) {
		k.totals = append(k.totals, variable{name, t, true})
	}
}

func (k *kernel) newProgram(seed uint64) program {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), mayFuse: !k.exact}
	w.mayPanic = k.op.name == "map" && w.oneIn(2)
	functions := block()
	for range w.IntN(4) {
		functions.parts = append(functions.parts, w.function())
	}
	// Only a stage that runs once for each item can use the result of an atomic call, and a selection has none.
	atomics, once := seed%3 == 0 && k.op.name != ranked && slices.Contains(k.shape.kept[:], 0), "last"
	if k.op.name == "reduce" || k.op.name == "columns" || k.op.name == "group" {
		once = "first"
	}
	stage := func(length int, computes []variable, reads ...[]variable) *node {
		w.scope, w.digest = slices.Concat(slices.Concat(reads...), computes[:2]), computes[2].name
		w.atomics = atomics && (k.op.name == "map" || w.digest == once+"Digest")
		return w.block(length, 2, func() *node {
			x, y := computes[0], computes[1]
			return block(text(x.name+" = %s", w.expression(x.typ, 3)), text(y.name+" = %s", w.expression(y.typ, 3)))
		})
	}
	first, last := block(), k.stage("last")
	var second *node
	switch k.op.specName() {
	case "map":
		w.exit, last[0].name, last[1].name, last[2].name = "return", "x", "y", "digest"
		second = stage(6, last, k.inputs())
	case "group":
		p := newPhaser(w.Rand)
		first = block(stage(3, k.stage("first"), k.inputs()), p.around("firstDigest", p.phases(6, 2)))
		atomics = false // all rounds would have the same cells
		second = inRounds(stage(3, last, k.inputs()), k)
	case "matmul":
		second = stage(4, last, k.inputs()[2:], k.results)
	case "reduce", "columns":
		first = stage(3, k.stage("first"), k.inputs())
		second = stage(2, last, k.results)
	case "rows", "scan", "sort":
		first = stage(3, k.stage("first"), k.inputs())
		second = stage(2, last, k.inputs(), k.stage("first"), k.results)
	default:
		second = stage(5, last, k.inputs())
	}
	return program{seed, text("%s%s%s", functions, first, second)}
}

// source returns the functions and the body. The id keeps their names apart from those of other kernels.
func (k *kernel) source(id int) (functions, body string) {
	var parts [3]strings.Builder
	for i, p := range k.programs {
		for j, part := range p.tree.parts {
			if j > 0 {
				fmt.Fprintf(&parts[j], "case %d:\n", i)
			}
			parts[j].WriteString(strings.ReplaceAll(part.String(), uniqueMark, fmt.Sprint(id, "_", i)))
		}
	}
	stage := func(name string, cases *strings.Builder) (code string) {
		for _, v := range k.stage(name) {
			code += fmt.Sprintf("var %s %s\n", v.name, v.typ.name)
		}
		return code + "switch program {\n" + cases.String() + "}\n"
	}
	if k.op.name == "map" {
		return parts[0].String(), "switch program {\n" + parts[2].String() + "}\n"
	}
	body = stage("first", &parts[1]) + "_, _, _ = firstX, firstY, firstDigest\n" + k.between + stage("last", &parts[2])
	seen := &writer{digest: "lastDigest"}
	for _, v := range k.results {
		body += seen.observe(v.name, v.typ) + "\n"
	}
	if k.op.name == "histogram" {
		return parts[0].String(), body + "x, y = lastX, lastY\n" + k.update.statement()
	}
	if k.op.specName() == "rows" {
		body += k.rowStatements()
	}
	return parts[0].String(), body + "x, y, digest = lastX, lastY, lastDigest\n"
}

func indented(code string, spaces int) string {
	margin := "\n" + strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.TrimSpace(code), "\n", margin)
}

const recordsFile = "records.go"

func (k *kernel) spec(id int) string {
	functions, body := k.source(id)
	keys, args := k.op.keys, "program: int\n"+cellsArg
	if keys == "sizes:" {
		keys = ""
	}
	if k.exact {
		keys += "\nmath: exact"
	}
	if k.op.name == "stencil" {
		keys += "\nboundary: " + k.boundary
	}
	for _, e := range k.extents {
		args += e.name + ": int\n"
	}
	if k.offsets != "" {
		args += "starts: offsets []" + k.offsets + "\n"
	}
	for i, form := range []string{k.op.a, k.op.b, k.op.c, k.outputs[0], k.outputs[1]} {
		args += fmt.Sprintf("%c: %s%s\n", "abcxy"[i], form, k.elements[i].stored)
	}
	if args += "digest: " + k.outputs[2] + "uint64"; k.op.specName() == "rows" {
		args += "\ntotal: out []uint64"
	}
	return "go: " + recordsFile + fmt.Sprintf("\nfuncs: |%s\nkernels:\n  - name: kernel%d\n    op: %s%s\n    args:%s\n    body: |%s\n",
		indented(sharedFuncs+saturateFunc+functions, 2), id, k.op.specName(), indented(keys, 4), indented(args, 6), indented(cellsInKernel+body, 6))
}

// judge is the same text as a Go function, and its entry in the harness's table.
func (k *kernel) judge(id int) string {
	functions, body := k.source(id)
	var params, columns, seeds, extents string
	for _, v := range k.inputs() {
		params += ", " + v.name + " " + v.typ.name
	}
	for _, e := range k.elements {
		columns += fmt.Sprintf("%q, ", e.stored)
	}
	for _, p := range k.programs {
		seeds += fmt.Sprint(p.seed, ", ")
	}
	for _, e := range k.extents {
		extents += fmt.Sprint(e.value, ", ")
	}
	digest := "uint64"
	if k.op.specName() == "rows" {
		digest, columns = digest+", total uint64", columns+`"uint64", `
	} else if k.op.name == "histogram" {
		digest = "*[16]uint64"
		body, params = "digest = bins\n"+body, params+", bins "+digest
	}
	return fmt.Sprintf("package plain\n\n%sfunc judge%d(program int%s) (x %s, y %s, digest %s) {\n%sreturn\n}\n\n",
		functions, id, params, k.elements[3].seen.name, k.elements[4].seen.name, digest, cellsInJudge+body) +
		fmt.Sprintf("func init() { subjects[%[1]d] = &subject{%[2]q, %[3]q, []string{%[4]s\"uint64\"}, []uint64{%[5]s}, Kernel%[1]d, judge%[1]d, %[6]s, []int{%[7]s}, %[8]q, rowShape{%[9]d, %#[10]v}} }\n",
			id, k.op.name, k.boundary, columns, seeds, k.update.identity, extents, k.offsets, k.shape.width, k.shape.kept)
}
