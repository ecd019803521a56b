"""Runs clang-tidy on each source file of a build, unless it has passed with the same content and headers."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "flumen/tidy"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@cache
def system_headers(compiler: str) -> list[str]:
    """clang has its own built-in headers, but takes the libraries' from the compiler that builds the program."""
    listing = output_of(compiler, "-E", "-v", "-xc++", os.devnull)
    folders = listing.split("#include <...> search starts here:")[1].split("End of search list.")[0].split()
    return [f"--extra-arg=-isystem{folder}" for folder in folders if not (Path(folder) / "stdarg.h").exists()]


def passes(build: Path, entry: dict[str, str]) -> bool:
    target = Path(entry["output"])
    target = target.relative_to(build) if target.is_absolute() else target
    inputs = [line.strip() for line in output_of("ninja", "-C", build, "-t", "deps", target).splitlines()[1:] if line]
    files = [ROOT / ".clang-tidy", ROOT / "scripts/environment-checks.yml", *(build / name for name in inputs)]
    stamp = PASSED / hashlib.sha256(b"".join(map(digest, files))).hexdigest()
    if inputs and stamp.exists():
        return True
    try:
        compiler = shlex.split(entry["command"])[0]
        output_of("clang-tidy", "--quiet", "-p", build, *system_headers(compiler), entry["file"])
    except subprocess.CalledProcessError as failure:
        print(failure.stdout, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if not Path(entry["file"]).is_relative_to(build)]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(lambda entry: passes(build, entry), entries)).count(False)
    print(f"clang-tidy: {failures} of {len(entries)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
