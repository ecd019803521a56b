"""Runs a case."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from flumen import _program
from flumen._folder import Run


def _to_toml(value: object) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Path):
        value = str(value.absolute())
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_to_toml(key)} = {_to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(_to_toml, value)) + "]"
    raise TypeError(f"a case cannot hold {value!r}")


def run(
    case: str | PathLike[str],
    set: Mapping[str, object] | None = None,
    *,
    out: str | PathLike[str] | None = None,
    ranks: int = 1,
    force: bool = False,
    resume: bool = False,
    start_from: Run | str | PathLike[str] | None = None,
    launcher: Sequence[str] = ("mpirun",),
    quiet: bool = False,
) -> Run:
    """Does what `flumen run` does, and opens the result.

    `resume` stands for --continue and `start_from` for --from. Several ranks are started by `launcher`, which gets
    `-n ranks`. It raises InputError, RunError or Stopped with the program's own message. An interrupt lets the run
    write a checkpoint first.
    """
    if ranks < 1:
        raise ValueError(f"ranks must be 1 or more, not {ranks}")
    folder = Path("runs", Path(case).stem) if out is None else Path(out)
    arguments = ["run", f"--out={folder}", *["--force"] * force, *["--continue"] * resume]
    for key, value in (set or {}).items():
        arguments += ["--set", f"{key}={_to_toml(value)}"]
    if start_from is not None:
        arguments.append(f"--from={start_from.path if isinstance(start_from, Run) else fspath(start_from)}")
    prefix = [*launcher, "-n", str(ranks)] if ranks > 1 else []
    _program.call([*arguments, "--", fspath(case)], launcher=prefix, quiet=quiet)
    return Run(folder)
