package ir

import "github.com/kerngen/kerngen/gen/internal/front/flow"

// Builtins is what a body may call beside Go's own min, max and len, and the functions that
// package check writes in the body language.
var Builtins = map[string]struct {
	Signature string     // in Go, with the constraints float, integer and number
	Family    flow.Calls // of a collective call
	Slow      bool       // whether it takes a library routine, not a few instructions
}{
	"abs":             {Signature: "[N number](x N) N"},
	"sqrt":            {Signature: "[F float](x F) F"},
	"rsqrt":           {Signature: "[F float](x F) F"},
	"exp":             {Signature: "[F float](x F) F", Slow: true},
	"exp2":            {Signature: "[F float](x F) F", Slow: true},
	"log":             {Signature: "[F float](x F) F", Slow: true},
	"log2":            {Signature: "[F float](x F) F", Slow: true},
	"pow":             {Signature: "[F float](x, y F) F", Slow: true},
	"sin":             {Signature: "[F float](x F) F", Slow: true},
	"cos":             {Signature: "[F float](x F) F", Slow: true},
	"tan":             {Signature: "[F float](x F) F", Slow: true},
	"tanh":            {Signature: "[F float](x F) F", Slow: true},
	"atan2":           {Signature: "[F float](y, x F) F", Slow: true},
	"erf":             {Signature: "[F float](x F) F", Slow: true},
	"floor":           {Signature: "[F float](x F) F"},
	"ceil":            {Signature: "[F float](x F) F"},
	"round":           {Signature: "[F float](x F) F"},
	"trunc":           {Signature: "[F float](x F) F"},
	"toFloat16":       {Signature: "(x float32) float32"},
	"toBFloat16":      {Signature: "(x float32) float32"},
	"toTFloat32":      {Signature: "(x float32) float32"},
	"fma":             {Signature: "[F float](x, y, z F) F"},
	"isnan":           {Signature: "[F float](x F) bool"},
	"isfinite":        {Signature: "[N number](x N) bool"},
	"inf":             {Signature: "[F float]() F"},
	"unlikely":        {Signature: "(c bool) bool"},
	"onesCount":       {Signature: "[I integer](x I) int"},
	"leadingZeros":    {Signature: "[I integer](x I) int"},
	"trailingZeros":   {Signature: "[I integer](x I) int"},
	"float32bits":     {Signature: "(x float32) uint32"},
	"float64bits":     {Signature: "(x float64) uint64"},
	"float32frombits": {Signature: "(x uint32) float32"},
	"float64frombits": {Signature: "(x uint64) float64"},
	"where":           {Signature: "[V any](c bool, a, b V) V"},
	"sorted":          {Signature: "[A any](array A) A"},
	"index":           {Signature: "() int"},
	"coord":           {Signature: "(axis int) int"},
	"page":            {Signature: "() int"},
	"sum":             {Signature: "[N number](v N) N", Family: flow.Reductions},
	"minimum":         {Signature: "[N number](v N) N", Family: flow.Reductions},
	"maximum":         {Signature: "[N number](v N) N", Family: flow.Reductions},
	"argmin":          {Signature: "[N number](v N) int", Family: flow.Reductions},
	"argmax":          {Signature: "[N number](v N) int", Family: flow.Reductions},
	"fold":            {Signature: "[V any](v, identity V, f func(V, V) V) V", Family: flow.Reductions},
	"reduce":          {Signature: "[V any](v, identity V, f func(V, V) V) V", Family: flow.Reductions},
	"cumsum":          {Signature: "[N number](v N) N", Family: flow.Scans},
	"scan":            {Signature: "[V any](v, identity V, f func(V, V) V) V", Family: flow.Scans},
	"exscan":          {Signature: "[V any](v, identity V, f func(V, V) V) V", Family: flow.Scans},
	"dot":             {Signature: "[N number](a, b N) N", Family: flow.Products},
	"order":           {Signature: "(first any, others ...any)", Family: flow.Order},
	"descending":      {Signature: "[K any](key K) K"},
	"transposed":      {Signature: "[N number](operand N) N"},
}
