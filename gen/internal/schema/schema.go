// Package schema describes specs to editors, as JSON Schema draft 7.
package schema

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

type node = map[string]any

// JSON returns the schema.
func JSON() []byte {
	root := object(node{
		"version": about("The version of the spec format.", node{"const": 1}),
		"header":  about("Text, such as a licence, for a comment at the top of each generated file.", text),
		"go":      about("Go files of the package that the spec generates into, whose declarations and imports the bodies see.", oneOrMore(text)),
		"funcs":   about("Go functions, methods, types, constants and tables for the bodies. They see the T, sizes and consts of the kernel that uses them.", text),
		"tests":   about("With on, generate also writes Go tests and benchmarks.", onOrOff),
		"kernels": about("The kernels. Each becomes a Go function.", node{"type": "array", "minItems": 1, "items": node{
			"if":   hasOp(spec.SourceOp),
			"then": sourceKernel(),
			"else": bodyKernel(),
		}}),
	}, "kernels")
	root["if"] = anyOf(node{"required": []string{"go"}}, node{"required": []string{"funcs"}})
	predeclared := node{"properties": node{"type": oneOrMore(node{"enum": elem.Predeclared()})}}
	root["else"] = node{"properties": node{"kernels": node{"items": predeclared}}}
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "kerngen spec"
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(root) // maps of strings and numbers cannot fail
	return file.Bytes()
}

var (
	text   = node{"type": "string", "minLength": 1}
	scalar = node{"type": []string{"string", "number", "boolean"}}
	// Editors differ in whether they read 1e6 and 1_000 as numbers, and on as true.
	count       = anyOf(node{"type": "integer", "minimum": 1}, node{"type": "string", "pattern": `^\.?[0-9]`})
	countOrZero = anyOf(node{"const": 0}, count)
	number      = anyOf(node{"type": "number"}, node{"type": "string", "pattern": `^[-+]?\.?[0-9]`})
	onOrOff     = anyOf(node{"enum": []string{"on", "off"}}, node{"type": "boolean", "doNotSuggest": true})
	elementType = node{"anyOf": []node{{"enum": elem.Predeclared()}, about("A type that Go code declares.", node{"type": "string", "pattern": `^[^\s.\[\]]+(\.[^\s.\[\]]+)?$`})}}
	extent      = node{"type": []string{"string", "integer"}}
	extents     = anyOf(extent, node{"type": "array", "items": extent, "minItems": 1, "maxItems": 3})
)

func about(description string, schema node) node {
	return with(schema, node{"description": description})
}

func with(schema, more node) node {
	joined := maps.Clone(schema)
	maps.Copy(joined, more)
	return joined
}

func anyOf(schemas ...node) node { return node{"anyOf": schemas} }

func oneOrMore(item node) node {
	return anyOf(item, node{"type": "array", "items": item, "minItems": 1})
}

func byName(value node) node { return node{"type": "object", "additionalProperties": value} }

func object(properties node, required ...string) node {
	schema := node{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

func hasOp(name string) node {
	return node{"properties": node{"op": node{"const": name}}, "required": []string{"op"}}
}

func commonKeys() node {
	var ops []string
	for _, operation := range op.All() {
		ops = append(ops, operation.Name)
	}
	return node{
		"name": about("The kernel's name. In its function's, each word gets a capital.", node{"type": "string", "pattern": spec.KernelName.String()}),
		"doc":  about("The function's comment, which continues its name: adds a*x to y.", scalar),
		"op":   about("The operation, which says how often the body runs and what it may call; source takes your own code instead.", node{"enum": append(ops, spec.SourceOp)}),
		"type": about("What T is. A list makes the function generic over exactly those types.", oneOrMore(elementType)),
		"sizes": about("Compile-time integers. A number is fixed; a list or a range is open, and the function takes an int.", byName(anyOf(oneOrMore(count), object(node{
			"min":      about("The least value.", count),
			"max":      about("The greatest value.", count),
			"pow2":     about("With on, a launch takes only the powers of two in the range.", onOrOff),
			"prebuilt": about("The values that get a variant of their own. The others are compiled on first use.", oneOrMore(count)),
		}, "min", "max")))),
		"consts": about("Names with Go constant expressions, which can use T, sizes and other consts.", byName(scalar)),
		"math":   about("With exact, a multiply and an add never fuse; fast allows approximate functions.", node{"enum": []string{"exact", "fast"}}),
		"budget": about("Limits that kerngen build holds each compiled entry to.", object(node{
			"registers": about("The most registers of a thread.", countOrZero),
			"shared":    about("The most bytes of static shared memory of a block.", countOrZero),
			"stack":     about("The most bytes of stack of a thread.", countOrZero),
			"spills":    about("The most bytes of spilled registers.", countOrZero),
		})),
		"test": about("How generated tests, run, bench and tune try the kernel out.", test()),
	}
}

func test() node {
	arguments := byName(anyOf(scalar, node{"type": "array"}))
	return object(node{
		"ranges": about("Bounds on the made-up values of arguments: min and max, or else index.", byName(object(node{
			"min":   about("The least value.", number),
			"max":   about("The greatest value.", number),
			"index": about("The buffer argument that the values are indexes of.", text),
		}))),
		"examples": about("Inputs, each with the outputs that they must give.", oneOrMore(object(node{
			"type": about("The one T that the example is for. The default is all.", elementType),
			"body": about("The one named body that the example is for. The default is all.", scalar),
			"in":   about("The open sizes, and the arguments that the kernel reads.", arguments),
			"out":  about("What the written arguments must then hold.", arguments),
		}, "out"))),
		"compare":   about("How to compare the outputs that depend on the order of atomic calls.", byName(node{"enum": []string{spec.Elementwise, spec.Sorted}})),
		"tolerance": about("The relative error that float outputs may have.", number),
	})
}

func bodyKernel() node {
	forms := []string{"T", "int", "in []T", "out []T", "inout []T", "in [][N]T", "in [N]T", "in [N][K]uint4", "lookup []T", "scatter []T", "accum [N]T", "atomic []int32", "offsets []int32", "window [3][3]T", "out T"}
	kernel := object(with(commonKeys(), node{
		"args":     about("Names with forms, in the order of the function's parameters.", byName(with(text, node{"examples": forms}))),
		"shape":    about("1 to 3 extents of a row-major grid of items: expressions over sizes and integer arguments.", extents),
		"body":     about("Go statements, or a mapping of names to bodies, which gives one function each.", anyOf(text, byName(text))),
		"boundary": about("What a stencil sees past an edge.", node{"enum": []string{"clamp", "wrap", "mirror", "zero"}}),
		"checks":   about("With off, CUDA and OpenCL code has no fault checks.", onOrOff),
		"tune":     about("Knobs for devices that have no tuning. A list, the default first, is all that kerngen tune may try.", node{"type": "object"}),
	}), "name", "op", "args", "body")
	var rules []node
	for _, operation := range op.All() {
		rules = append(rules, node{"if": hasOp(operation.Name), "then": node{"properties": node{"tune": knobs(operation)}}})
	}
	return with(kernel, node{"allOf": rules})
}

var knobDescriptions = map[string]string{
	"block":  "The threads in a block.",
	"unroll": "How many 16-byte vector loads, or items, a thread takes.",
	"team":   "The threads that share a row.",
	"step":   "How much of the inner extent a tile takes at a time.",
}

func knobs(operation *plan.Op) node {
	properties := node{}
	for name, values := range plan.Choices(new(spec.Kernel), operation) {
		properties[name] = about(knobDescriptions[name], oneOrMore(node{"enum": values}))
	}
	return object(properties)
}

func sourceKernel() node {
	byLanguage := func(value node) node {
		return object(node{"cuda": about("For CUDA.", value), "opencl": about("For OpenCL.", value)})
	}
	forms := []string{"int32", "T", "in [n]T", "out [n]T", "inout [n]T", "optional in [n]T", "constant [4]T", "shared [n]T"}
	kernel := object(with(commonKeys(), node{
		"args":        about("Names with forms, in the order of the entry's parameters. Extents give least lengths.", byName(with(text, node{"examples": forms}))),
		"cuda":        about("The CUDA file, from the spec's folder. A .tmpl is rendered first.", text),
		"opencl":      about("The OpenCL file, from the spec's folder. A .tmpl is rendered first.", text),
		"entry":       about("The function to launch. The default is the kernel's name.", anyOf(text, byLanguage(text))),
		"block":       about("The threads in a block, x first.", extents),
		"threads":     about("The threads in all, x first. They are rounded up to whole blocks.", extents),
		"cluster":     about("On CUDA, the blocks in a cluster, x first.", extents),
		"cooperative": about("With on, CUDA runs all blocks at once, or refuses the launch.", onOrOff),
		"arch":        about("The GPU that the CUDA code needs: sm_80 for that and later ones, sm_90a for that one alone.", text),
		"alias":       about("For a buffer, the others that it may overlap.", byName(oneOrMore(text))),
		"options":     about("Options for each compiler.", byLanguage(oneOrMore(text))),
		"include":     about("The folders in which to look for included files.", oneOrMore(text)),
		"partials":    about("Files of templates that a .tmpl can call.", oneOrMore(text)),
		"tune":        about("Integers for the code and the launch. A list, the default first, is what kerngen tune tries.", byName(oneOrMore(countOrZero))),
	}), "name", "op", "block", "threads")
	return with(kernel, anyOf(node{"required": []string{"cuda"}}, node{"required": []string{"opencl"}}))
}
