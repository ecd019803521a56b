"""How much a snapshot every 200 steps slows a run.

    python bench/snapshot_cost.py FOLDER CASE STEPS [KEYS]...

runs the case in FOLDER with no output, and then with each KEYS, such as 'precision="single"', in its [[output]].
It times the rows of series.csv from outside, so whatever holds up a step counts, and the end of the run does not.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

EVERY = 200


@dataclass
class Timing:
    seconds: float
    cells: float  # the mean, in millions; zero if the series does not say
    size: int  # of the last snapshot
    delay: float  # the longest from a snapshot's step until it is on the disk


def timed(run: Path, case: str, steps: int, keys: str) -> Timing:
    settings = [f"time={{steps={steps + EVERY}}}", "series.steps=10", f"output={{steps={EVERY}, {keys}}}"]
    command = [os.environ.get("FLUMEN_EXE", "flumen"), "run", case, "--out", str(run)]
    process = subprocess.Popen(command + [f"--set={each}" for each in settings], stdout=subprocess.DEVNULL)
    reached: dict[int, float] = {}
    written: dict[int, tuple[float, int]] = {}
    try:
        while steps not in reached:
            if process.poll() is not None:
                sys.exit(f"the run ended with status {process.returncode}")
            time.sleep(0.002)
            rows = (run / "series.csv").read_text().splitlines() if (run / "series.csv").exists() else []
            for row in range(len(rows) - 1):
                reached.setdefault(10 * row, time.monotonic())
            for path in run.glob("snapshots/*.vtkhdf"):
                written.setdefault(int(path.stem[-8:]), (time.monotonic(), path.stat().st_size))
    finally:
        process.kill()
        process.wait()
    cells = [float(row.get("cells") or 0) for row in csv.DictReader(rows)]
    delay = max((moment - reached[step] for step, (moment, _) in written.items()), default=0)
    size = written[max(written)][1] if written else 0
    return Timing(reached[steps] - reached[0], sum(cells) / len(cells) / 1e6, size, delay)


def main(folder: str, case: str, steps: str, *variants: str) -> None:
    alone = None
    for keys in ("enabled=false", *variants):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            found = timed(Path(scratch) / "run", case, int(steps), keys)
        alone = alone or found.seconds
        print(
            f"{keys}: {found.seconds:.3f} s, {found.seconds / alone - 1:+.1%}; {found.cells:.1f}M cells; "
            f"{found.size / 1e6:.0f} MB, on the disk within {found.delay:.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
