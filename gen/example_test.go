package gen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kerngen/kerngen/gen"
)

func ExampleGenerate() {
	output, err := gen.Generate(gen.Options{Paths: []string{"testdata/example/scale.yaml"}, Dir: "kernels"})
	if err != nil {
		log.Fatal(err)
	}
	// Nothing is on disk yet; output.Write would put these there.
	for _, file := range output.Files() {
		fmt.Println(file.Name)
	}
	// Output:
	// scale_gen.cl
	// scale_gen.cu
	// scale_gen.go
}

func ExampleRun() {
	report, err := gen.Run(context.Background(), gen.RunOptions{
		Spec:   "testdata/example/scale.yaml",
		Inputs: map[string]string{"a": "0.5", "x": "2,5"},
	})
	if err != nil {
		log.Fatal(err)
	}
	x := report.Outputs[0]
	fmt.Println(x.Name, x.Text(0), x.Text(1))
	// Output: x 1 2.5
}
