"""What a step sends, as the mesh and the rank count grow together.

    python bench/messages.py RANKS...

runs a small case of each solver with `flumen` from PATH, or FLUMEN_EXE, under Open MPI's monitoring. Each figure is
that of the rank with the most, from the difference between two runs of different lengths. Ranks may outnumber cores.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STEPS = 4
COLUMNS = ("Messages", "kB in them", "Partners", "Collectives", "kB in those")


def box(shares: int, edge: int, more: str = "") -> str:
    """A mesh of so many cubes of `edge` cells, for a power of two."""
    doublings = shares.bit_length() - 1
    cells = [edge << (doublings + 2 - axis) // 3 for axis in range(3)]
    return f"mesh={{cells={cells}, upper={[count / edge for count in cells]}{more}}}"


def launcher(ranks: int) -> list[str]:
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]


def bare_steps(example: str, settings: list[str], steps: int, out: str) -> list[str]:
    """The command that takes so many steps of an example, without snapshots."""
    command = [os.environ.get("FLUMEN_EXE", "flumen"), "run", f"{EXAMPLES / example}.toml", "--out", out]
    for setting in [*settings, f"time.steps={steps}", "series.steps=1000", "output={enabled=false}"]:
        command += ["--set", setting]
    return command


WAVE = 'initial={density="1 + 0.1 * sin(2 * pi * (x + y + z))", pressure=1}'
CASES: dict[str, tuple[str, Callable[[int], list[str]]]] = {
    "amr": ("amr/sound", lambda ranks: [box(ranks, 32, ", block=8"), WAVE]),
    "amr with self-gravity": (
        "amr/sound",
        lambda ranks: [box(ranks, 32, ", block=8"), WAVE, "self_gravity.constant=1"],
    ),
    "les": ("les/neutral", lambda ranks: [f"mesh.cells=[32, 32, {8 * ranks}]"]),
    "edge": ("edge/turbulence", lambda ranks: [f"mesh.cells=[16, 64, {2 * ranks}]"]),
    "gk": ("gk/x_point", lambda ranks: ["mesh.spacing=0.02", f"mesh.planes={ranks}", "parallel.split=[0, 1, 1, 1]"]),
    "xmhd": ("xmhd/kink_3d", lambda ranks: ["mesh.cells=[2, 8]", f"mesh.planes={ranks}", "time.dt=1"]),
}


def counts_in(profile: Path) -> list[float]:
    """Rows that start with E are the program's own messages to one rank; those with I, the collectives'."""
    rows = [line.split() for line in profile.read_text().splitlines()]
    own = [row for row in rows if row[0] == "E"]
    return [
        sum(int(row[5]) for row in own),
        sum(int(row[3]) for row in own) / 1e3,
        len(own),
        sum(int(row[4]) for row in rows if row[0] in ("A2A", "A2O", "O2A")),
        sum(int(row[3]) for row in rows if row[0] == "I") / 1e3,
    ]


def counts_by_rank(example: str, settings: list[str], ranks: int, steps: int) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        options = {"pml": "ob1,monitoring", "pml_monitoring_enable": "2", "pml_monitoring_enable_output": "3"}
        options["pml_monitoring_filename"] = f"{folder}/counts"
        command = launcher(ranks) + [word for name, value in options.items() for word in ("--mca", name, value)]
        command += bare_steps(example, settings, steps, f"{folder}/run")
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return [counts_in(Path(f"{folder}/counts.{rank}.prof")) for rank in range(ranks)]


def main() -> None:
    print("| Case | Ranks |", " | ".join(COLUMNS), "|")
    for name, (example, settings) in CASES.items():
        for ranks in map(int, sys.argv[1:]):
            short, long = (counts_by_rank(example, settings(ranks), ranks, steps) for steps in (STEPS, 2 * STEPS))
            most = [max((b[n] - a[n]) / STEPS for a, b in zip(short, long, strict=True)) for n in range(len(COLUMNS))]
            most[COLUMNS.index("Partners")] = max(counts[COLUMNS.index("Partners")] for counts in long)
            print(f"| {name} | {ranks} |", " | ".join(f"{value:.4g}" for value in most), "|", flush=True)


if __name__ == "__main__":
    main()
