import os
import subprocess
from pathlib import Path

import pytest

from support.program import PROGRAM, ROOT, Flumen, example
from support.results import Run
from support.small_runs import code_in, interpreter


def shell(script, folder, *arguments, status=0, **variables):
    command = ["bash", "-ec", script, "bash", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=1800)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["s"], ["slice", "stats"]),
        (["export", "runs/a", "--pr"], ["--profile", "--project"]),
        (["new", "amr/se"], ["amr/sedov"]),
        (["keys", "a"], ["amr"]),
        (["bench", "amr/b"], ["amr/blast"]),
        (["run", "ca"], []),  # bash then offers files
    ],
)
def test_completion(typed, offered):
    script = """source packaging/completion.bash
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _flumen "$1" "${!#}" || true
        echo "${COMPREPLY[@]}" """
    assert shell(script, ROOT, PROGRAM, *typed).split() == offered


def test_the_slurm_script_requeues_only_when_the_time_is_up(flumen):
    """With stand-ins for srun and scontrol."""
    for name, body in {"srun": 'exec "$@"', "scontrol": 'echo "$@" >> requests'}.items():
        (flumen.folder / flumen.write(name, f"#!/bin/sh\n{body}\n")).chmod(0o755)

    def job(*settings, status=0, **variables):
        arguments = [ROOT / "packaging/chain.slurm", example("sod"), *(f"--set={each}" for each in settings)]
        variables |= {"PATH": f"{flumen.folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", "FLUMEN_EXE": PROGRAM}
        shell('"$@"', flumen.folder, *arguments, status=status, **variables)
        return (flumen.folder / "requests").read_text().splitlines()

    case = ["mesh.cells=[16,8]", "time.steps=20"]
    assert job(*case, SLURM_JOB_END_TIME="0") == ["requeue 7"]
    assert len(job(*case, SLURM_JOB_END_TIME="0", SLURM_RESTART_COUNT="19", status=75)) == 1
    (flumen.folder / "runs/sod/STOP").touch()
    assert len(job(*case, status=75)) == 1
    assert len(job(*case)) == 1
    assert Run(flumen.folder / "runs/sod").summary["status"] == "finished"
    assert len(job("hydro.gama=2", status=2)) == 1


def use_installed(folder, program):
    installed = Flumen(folder, str(program))
    installed("new", "amr/sedov")
    installed("run", "sedov.toml", "--set", "time.steps=3")
    installed("plot", "runs/sedov")
    assert "<svg" in (folder / "runs/sedov/report.html").read_text()


@pytest.mark.wrapper
def test_cmake_installs_a_program_that_works(tmp_path):
    shell('cmake --install "$1" --prefix prefix', tmp_path, Path(PROGRAM).parent)
    use_installed(tmp_path, tmp_path / "prefix/bin/flumen")
    for name in ("flumen/examples/amr/sedov.toml", "flumen/chain.slurm", "bash-completion/completions/flumen"):
        assert (tmp_path / "prefix/share" / name).is_file()


@pytest.mark.full
@pytest.mark.wrapper
def test_another_project_links_the_installed_reader(flumen):
    flumen.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.24)
        project(Mine C CXX)
        find_package(Flumen 0.1 REQUIRED)
        add_executable(mass mass.cpp)
        target_link_libraries(mass Flumen::analysis)""",
    )
    flumen.write("mass.cpp", *code_in("analysis.md", "cpp"))
    run = flumen.run(example("sedov"), {"time.steps": 1}, out="runs/sedov")
    script = """cmake --install "$1" --prefix prefix >&2
        CC=gcc CXX=g++ cmake -G Ninja -B build "-DCMAKE_PREFIX_PATH=$PWD/prefix;$CONDA_PREFIX" >&2
        cmake --build build >&2
        build/mass"""
    assert float(shell(script, flumen.folder, Path(PROGRAM).parent)) == pytest.approx(run.series["mass"][-1])


@pytest.mark.full
@pytest.mark.wrapper
def test_pip_installs_from_a_git_url(tmp_path):
    """The last commit, with one solver; the clone is gone before the program is used.

    The interpreter's environment has h5py's serial HDF5, whose CMake package must be passed over.
    """
    script = """git clone --quiet "$1" clone
        "$2" -m venv --system-site-packages --without-pip venv
        CC=gcc CXX=g++ CMAKE_PREFIX_PATH=$CONDA_PREFIX venv/bin/python -m pip install --no-index --no-build-isolation \\
            -Ccmake.define.FLUMEN_SOLVERS=amr -Ccmake.define.HDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON "git+file://$PWD/clone"
        rm -rf clone"""
    shell(script, tmp_path, ROOT, interpreter("FLUMEN_PACKAGE_PYTHON"))
    use_installed(tmp_path, tmp_path / "venv/bin/flumen")
    code = "import flumen; print(flumen.run('sedov.toml', {'time.steps': 1}, out='a', quiet=True).fields.density.shape)"
    assert shell('unset FLUMEN_EXE; venv/bin/python -c "$1"', tmp_path, code) == "(2, 128, 128, 128)\n"
