#!/usr/bin/env python3
"""Prints the results that scripts/gpu-run left in a folder, as a table of ratios."""

import json
import statistics
import sys
from pathlib import Path


def main(folder: Path) -> None:
    cuda, opencl, peers = (json.loads((folder / f"{name}.json").read_text()) for name in ("cuda", "opencl", "peers"))
    for line in (folder / "cuda_peers.txt").read_text().splitlines():
        workload, *peer, value, _unit = line.split()
        peers.setdefault(workload, {})[" ".join(peer)] = float(value)

    print(f"{cuda['device']}, in milliseconds\n")
    print("| Workload | CUDA | × floor | Best peer | × peer | OpenCL | × CUDA |")
    print("|---|--:|--:|---|--:|--:|--:|")
    speedups = []
    for name, result in cuda["workloads"].items():
        time, other = result["time"], opencl["workloads"][name]["time"]
        versus = "|"
        if rivals := [(ms, peer) for peer, ms in peers.get(name, {}).items() if peer != "floor"]:
            best, peer = min(rivals)
            versus = f"{best:.3f} {peer} | {time / best:.2f}"
            if not name.startswith("pinned"):
                speedups.append(best / time)
        floor = f"{time / result['floor']:.2f}" if result["floor"] else ""
        print(f"| `{name}` | {time:.3f} | {floor} | {versus} | {other:.3f} | {other / time:.2f} |")
    if speedups:
        print(f"\nGeometric mean over {len(speedups)}: {statistics.geometric_mean(speedups):.2f} × as fast as the best peer.")
    print(f"A launch: {cuda['launch_us']:.2f} µs on CUDA, {opencl['launch_us']:.2f} on OpenCL, {peers['launch']['c++']:.2f} from C++.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
