#!/usr/bin/env python3
"""Times PyOpenCL on an OpenCL CPU, to set beside: bench -d opencl --shrink 2 saxpy sum sqdist scan

Each figure is the median of 20 runs, each after an untimed one.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel


def main() -> None:
    device = next(d for p in cl.get_platforms() for d in p.get_devices() if d.type & cl.device_type.CPU)
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    random = np.random.default_rng(0)
    x, y = (cla.to_device(queue, random.standard_normal(1 << 26, np.float32)) for _ in range(2))
    saxpy = ElementwiseKernel(context, "float a, float *x, float *y", "y[i] += a * x[i]")
    sqdist = ReductionKernel(context, np.float32, "0", "a + b", "(x[i] - y[i]) * (x[i] - y[i])", "float *x, float *y")
    scan = InclusiveScanKernel(context, np.float32, "a + b", neutral="0")
    workloads: dict[str, Callable[[], object]] = {
        "saxpy": lambda: saxpy(0.5, x, y),
        "sum": lambda: cla.sum(x),
        "sqdist": lambda: sqdist(x, y),
        "scan": lambda: scan(x, y),
    }
    print(device.name)
    for name, run in workloads.items():
        times = []
        for _ in range(20):
            run()
            queue.finish()
            start = time.perf_counter()
            run()
            queue.finish()
            times.append(time.perf_counter() - start)
        print(f"{name:8} {statistics.median(times) * 1e3:8.2f} ms")


if __name__ == "__main__":
    main()
