package main

import (
	"strings"

	"github.com/kerngen/kerngen/gen"
)

var schemaCommand = command{
	name:    "schema",
	summary: "prints a JSON Schema of specs, for completion in editors",
	example: "kerngen schema > kerngen.schema.json",
	setUp:   printing(func(out *strings.Builder) { out.Write(gen.Schema()) }),
}
