// Package gpu is the run time of kerngen's generated kernels: devices, typed
// buffers and queues over CUDA, OpenCL and plain Go, without cgo.
//
//	dev, err := gpu.Open("")
//	defer dev.Close()
//	x, err := gpu.Upload(dev, []float32{1, 2, 3})
//	y, err := gpu.Alloc[float32](dev, 3)
//	err = Saxpy(dev, 2, x, y) // generated; enqueues
//	out, err := y.Download()  // waits
//
// Everything is safe from any goroutine. A buffer knows the work pending on it,
// so a transfer, a Free or a launch on another queue comes after that work.
// Sizes count elements, never bytes.
//
// The build tag kerngen_goonly leaves only the Go device, for a static binary.
package gpu
