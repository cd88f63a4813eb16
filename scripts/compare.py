#!/usr/bin/env python3
"""Turns the results that scripts/gpu-run left in a folder into a table of ratios, and chart.svg."""

import json
import math
import statistics
import sys
from pathlib import Path


def chart(title: str, speedups: dict[str, tuple[float, str]]) -> str:
    """Draws a bar for each workload, on a logarithmic axis on which the best peer is 1."""
    left, octave, top, step = 190, 90, 56, 22
    bottom = top + step * len(speedups)

    def place(speedup: float) -> float:
        return left + octave * math.log2(speedup)

    shapes = [f'<text x="10" y="22" font-weight="bold">{title}</text>']
    for tick in (1, 2, 4, 8, 16, 32):
        shapes.append(f'<path d="M{place(tick):.0f} {top - 6}V{bottom}" stroke="#ccc"/>')
        shapes.append(f'<text x="{place(tick):.0f}" y="{top - 12}" text-anchor="middle">{tick}×</text>')
    for row, (name, (speedup, peer)) in enumerate(sorted(speedups.items(), key=lambda entry: -entry[1][0])):
        y, (start, end) = top + row * step, sorted((place(1), place(speedup)))
        colour = "#1f77b4" if speedup >= 1 else "#d95f02"
        shapes.append(f'<text x="10" y="{y + 13}">{name}</text>')
        shapes.append(f'<rect x="{start:.1f}" y="{y + 2}" width="{end - start:.1f}" height="14" fill="{colour}"/>')
        shapes.append(f'<text x="{end + 6:.0f}" y="{y + 13}">{speedup:.2f}× {peer}</text>')
    size = f'width="760" height="{bottom + 10}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>", ""])


def main(folder: Path) -> None:
    cuda, opencl, peers = (json.loads((folder / f"{name}.json").read_text()) for name in ("cuda", "opencl", "peers"))
    for line in (folder / "cuda_peers.txt").read_text().splitlines():
        workload, *words, value, _unit = line.split()
        peers.setdefault(workload, {})[" ".join(words)] = float(value)

    print("| Workload | CUDA | × floor | Best peer | × peer | OpenCL | × CUDA |")
    print("|---|--:|--:|---|--:|--:|--:|")
    speedups = {}
    for name, result in cuda["workloads"].items():
        time, other = result["time"], opencl["workloads"][name]["time"]
        floor = f"{time / result['floor']:.2f}" if result["floor"] else ""
        versus = "|"
        if rivals := [(ms, peer) for peer, ms in peers.get(name, {}).items() if peer != "floor"]:
            best, peer = min(rivals)
            versus = f"{best:.3f} {peer} | {time / best:.3f}"
            if not name.startswith("pinned"):
                speedups[name] = best / time, peer
        print(f"| `{name}` | {time:.3f} | {floor} | {versus} | {other:.3f} | {other / time:.2f} |")
    if speedups:
        mean = statistics.geometric_mean(speedup for speedup, _ in speedups.values())
        print(f"\nGeometric mean over {len(speedups)} kernels: {mean:.2f} × as fast as the best peer of each.")
        (folder / "chart.svg").write_text(chart(f"Speed against the best peer, on an {cuda['device']}", speedups))
    launches = cuda["launch_us"], opencl["launch_us"], peers["launch"]["c++"]
    print("A launch takes {:.2f} µs on CUDA, {:.2f} on OpenCL, and {:.2f} from C++.".format(*launches))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
