# Sourced by ./flumen and the scripts: creates the environments, and builds what is stale.
# Messages go to standard error. Only one process at a time installs or builds.
flumen_root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
flumen_environments=${FLUMEN_ENVIRONMENTS:-$flumen_root/.env}

with_lock() {
    mkdir -p "$flumen_root/build"
    (flock 9 && "$@" 9>&-) 9>"$flumen_root/build/lock" </dev/null >&2
}

package_manager() {
    type -P micromamba || type -P mamba || type -P conda && return
    local tool=$flumen_environments/micromamba platform=64
    if [[ ! -x $tool ]]; then
        [[ $(uname -m) == x86_64 ]] || platform=$(uname -m)
        echo "flumen: fetching micromamba" >&2
        curl -fsSL --create-dirs -o "$tool.partial" \
            "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-$platform" || return
        chmod +x "$tool.partial" && mv "$tool.partial" "$tool"
    fi
    echo "$tool"
}

# An environment holds its own path, so it is made again if it has moved or its file has changed.
create_environment() {
    local prefix=$flumen_environments/$1 file=$flumen_root/$2 manager stamp
    stamp=$(echo "$prefix" && cat "$file")
    [[ -f $prefix/made-from && $stamp == "$(<"$prefix/made-from")" ]] && return
    manager=$(package_manager) || return
    echo "flumen: installing $2 into $prefix; this happens once"
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$manager" env create --quiet --prefix "$prefix" --file "$file" &&
        echo "$stamp" >"$prefix/made-from"
}

enter_environment() {
    with_lock create_environment build environment.yml || return
    export CONDA_PREFIX=$flumen_environments/build
    export PATH=$CONDA_PREFIX/bin:$PATH
    export CCACHE_BASEDIR=$flumen_root CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=content
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # Idle threads soon sleep; by default they spin so long that two runs on one laptop slow each other tenfold.
    export GOMP_SPINCOUNT=${GOMP_SPINCOUNT:-2000}
    # On one machine Open MPI needs only shared memory; left alone, it probes the network and prints errors.
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_osc=${OMPI_MCA_osc:-^ucx}
    export OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
}

# Adds the linters and the snapshot readers, behind everything else on PATH but the system's own.
enter_checks_environment() {
    with_lock create_environment checks scripts/environment-checks.yml || return
    export PATH=$CONDA_PREFIX/bin:$flumen_environments/checks/bin:$PATH
    export FLUMEN_READER_PYTHON=$flumen_environments/checks/bin/python
}

# Gmsh is large and only some meshes need it, so it has an environment of its own, at the end of PATH.
enter_gmsh_environment() {
    with_lock create_environment gmsh scripts/environment-gmsh.yml || return
    export PATH=$PATH:$flumen_environments/gmsh/bin
}

# The Python package is built in build/cpu, for the interpreter of an environment of its own. Call `build cpu` first.
build_python_package() {
    with_lock create_environment python scripts/environment-python.yml || return
    export FLUMEN_PACKAGE_PYTHON=$flumen_environments/python/bin/python
    local folder=$flumen_root/build/cpu
    grep -qs "^Python_EXECUTABLE:.*=$FLUMEN_PACKAGE_PYTHON$" "$folder/CMakeCache.txt" ||
        with_lock cmake "$folder" --log-level=WARNING -DFLUMEN_PYTHON=ON "-DPython_EXECUTABLE=$FLUMEN_PACKAGE_PYTHON" || return
    build cpu flumen_python
}

# Without its dependencies, which the system's CUDA toolkit provides. One set of headers serves both builds of it.
install_cudss() {
    local build=h7bcfba5_1 manager
    [[ $(nvcc --version) != *"release 12."* ]] || build=h58dd1b1_1
    export CUDSS_ROOT=$flumen_environments/cudss-$build
    [[ ! -f $CUDSS_ROOT/include/cudss.h ]] || return 0
    manager=$(package_manager) || return
    echo "flumen: installing cuDSS into $CUDSS_ROOT; this happens once"
    local options=(--yes --quiet --no-deps --override-channels --channel conda-forge --prefix "$CUDSS_ROOT")
    rm -rf "$CUDSS_ROOT"
    "$manager" create "${options[@]}" "libcudss=0.7.1.4=$build" &&
        "$manager" install "${options[@]}" libcudss-dev=0.7.1.4
}

choose_backend() {
    case ${FLUMEN_BACKEND:-} in
        cpu | cuda) echo "$FLUMEN_BACKEND" ;;
        "") if type -P nvcc >/dev/null && nvidia-smi -L 2>/dev/null | grep -q GPU; then echo cuda; else echo cpu; fi ;;
        *) echo "flumen: FLUMEN_BACKEND must be cpu or cuda, not $FLUMEN_BACKEND" >&2 && return 2 ;;
    esac
}

build_unlocked() {
    local folder=$flumen_root/build/$1 stamp
    [[ $1 != cuda && $1 != h100 ]] || install_cudss || return
    stamp=$(echo "$flumen_root" && cat "$CONDA_PREFIX/made-from" "$flumen_root/CMakePresets.json")
    if [[ ! -f $folder/made-from || $stamp != "$(<"$folder/made-from")" ]]; then
        echo "flumen: building for $1; the first time takes a few minutes"
        rm -rf "$folder" && mkdir -p "$folder"
        CC=gcc CXX=g++ cmake -S "$flumen_root" --preset "$1" >"$folder/log" 2>&1 || { cat "$folder/log"; return 1; }
        echo "$stamp" >"$folder/made-from"
    fi
    cmake --build "$folder" --target "$2" --parallel "$(nproc)" >"$folder/log" 2>&1 || { cat "$folder/log"; return 1; }
}

# build PRESET TARGET
build() { with_lock build_unlocked "$@"; }
