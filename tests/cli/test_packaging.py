import os
import subprocess
from pathlib import Path

import pytest

from support.program import PROGRAM, ROOT, Flumen, example
from support.results import Run
from support.small_runs import code_in


def shell(script, folder, *arguments, status=0, **variables):
    command = ["bash", "-ec", script, "bash", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=3600)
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


@pytest.mark.wrapper
def test_cmake_installs_a_program_that_works(tmp_path):
    shell('cmake --install "$1" --prefix prefix', tmp_path, Path(PROGRAM).parent)
    installed = Flumen(tmp_path, str(tmp_path / "prefix/bin/flumen"))
    installed("new", "amr/sedov")
    installed("run", "sedov.toml", "--set", "time.steps=3")
    installed("plot", "runs/sedov")
    assert "<svg" in (tmp_path / "runs/sedov/report.html").read_text()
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
def test_a_plugin_builds_against_the_installed_program(tmp_path):
    script = """cmake --install "$1" --prefix prefix
        cp -r "$2" dust
        CC=gcc CXX=g++ cmake -G Ninja -S dust -B build "-DCMAKE_PREFIX_PATH=$PWD/prefix;$CONDA_PREFIX"
        cmake --build build"""
    shell(script, tmp_path, Path(PROGRAM).parent, ROOT / "examples/amr/dust")
    series = Flumen(tmp_path, str(tmp_path / "build/flumen")).run("dust/dusty_box.toml", {"time.steps": 20}).series
    momentum = series["momentum_x"] + series["dust_momentum_x_total"]
    assert series["momentum_x"][-1] != pytest.approx(series["momentum_x"][0])
    assert momentum == pytest.approx(momentum[0], rel=1e-12)


INSTALLS = {
    "pip": """"$manager" env create --yes --quiet --prefix "$prefix" --file environment.yml
        "$manager" install --yes --quiet --prefix "$prefix" -c conda-forge pip scikit-build-core nanobind xarray
        "$manager" run --prefix "$prefix" pip install --no-build-isolation "git+file://$PWD" \\
            -Ccmake.define.FLUMEN_SOLVERS="amr;les"
        """,
    "conda": """"$manager" create --yes --quiet --prefix "$PWD/tools" -c conda-forge rattler-build
        FLUMEN_SOLVERS="amr;xmhd" tools/bin/rattler-build build --recipe packaging/conda --channel conda-forge
        "$manager" create --yes --quiet --prefix "$prefix" -c "file://$PWD/output" -c conda-forge flumen
        """,
}


@pytest.mark.full
@pytest.mark.wrapper
@pytest.mark.parametrize(("route", "second"), [("pip", "les/neutral"), ("conda", "xmhd/gem")])
def test_an_install_works_without_the_checkout(tmp_path, route, second):
    """As docs/install.md has it: the last commit, with two solvers, outside the tests' own environments."""
    script = f"""source "$1/scripts/environment.sh"
        manager=$(package_manager) prefix=$PWD/prefix PATH=/usr/bin:/bin
        unset CONDA_PREFIX FLUMEN_EXE
        git clone --quiet "$1" clone
        (cd clone; {INSTALLS[route]}) >&2
        rm -rf clone
        PATH=$prefix/bin:$PATH
        (flumen new amr/sedov; flumen run sedov.toml; flumen plot runs/sedov) >&2
        (flumen new {second}; flumen run {Path(second).name}.toml --set time.steps=2) >&2
        python -c "$2" """
    code = "import flumen; print(flumen.run('sedov.toml', {'time.steps': 1}, out='a', quiet=True).fields.density.shape)"
    assert shell(script, tmp_path, ROOT, code) == "(2, 128, 128, 128)\n"
    assert Run(tmp_path / "runs/sedov").summary["time"] == 0.05
    assert "<svg" in (tmp_path / "runs/sedov/report.html").read_text()
