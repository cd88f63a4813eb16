package library

import (
	"cmp"
	"log"
	"os"
	"testing"
)

// The suite runs each plan for GPUs on an OpenCL CPU, so these tests spend the time to compile them only if asked.
func TestMain(m *testing.M) {
	const asGPU = "KERNGEN_OPENCL_AS_GPU"
	if err := os.Setenv(asGPU, cmp.Or(os.Getenv(asGPU), "0")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
