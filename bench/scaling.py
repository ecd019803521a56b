"""How each solver's steps scale over the cores of one machine.

    python bench/scaling.py weak|strong CORES...

runs `flumen` from PATH, or FLUMEN_EXE, as ranks and as threads. In weak scaling the mesh grows with the cores, and the
rate is over that of as many independent runs side by side, which share the memory's bandwidth alike. In strong scaling
the mesh is that of four cores, and the rate is over that of one.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from messages import WAVE, bare_steps, box, launcher

CASES: dict[str, tuple[int, Callable[[int], list[str]]]] = {
    "amr/sound": (40, lambda cores: [box(cores, 64), WAVE]),
    "les/neutral": (20, lambda cores: [f"mesh.cells=[128, 128, {16 * cores}]"]),
    "edge/turbulence": (20, lambda cores: [f"mesh.cells=[48, 192, {4 * cores}]"]),
    "gk/x_point": (3, lambda cores: ["mesh.spacing=0.01", f"mesh.planes={4 * cores}"]),
    "xmhd/kink_3d": (3, lambda cores: ["mesh.cells=[4, 12]", f"mesh.planes={3 * cores}", "time.dt=1"]),
}


def rate(example: str, shares: int, ranks: int = 1, threads: int = 1) -> float:
    """Updates a second, without set-up and output."""
    steps, settings = CASES[example]
    with tempfile.TemporaryDirectory() as folder:
        command = (launcher(ranks) if ranks > 1 else []) + bare_steps(example, settings(shares), steps, f"{folder}/r")
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
        return float(json.loads(Path(folder, "r/summary.json").read_text())["updates_per_second"])


def side_by_side(example: str, copies: int) -> float:
    with ThreadPoolExecutor(copies) as pool:
        return sum(pool.map(rate, [example] * copies, [1] * copies))


def main() -> None:
    is_weak = {"weak": True, "strong": False}[sys.argv[1]]
    print("| Case | Cores | As ranks | As threads |")
    for example in CASES:
        alone = 0 if is_weak else rate(example, 4)
        for cores in map(int, sys.argv[2:]):
            shares, base = (cores, side_by_side(example, cores)) if is_weak else (4, alone)
            ranks, threads = rate(example, shares, ranks=cores), rate(example, shares, threads=cores)
            print(f"| {example} | {cores} | {ranks / base:.2f} | {threads / base:.2f} |", flush=True)


if __name__ == "__main__":
    main()
