#!/usr/bin/env bash
# Cross-compiles the kernels with MinGW and runs tests in a Windows Python under Wine.
# Arguments go to pytest, in place of the tests that are chosen below.
set -euo pipefail
cd "$(dirname "$0")/.."

PYTHON_VERSION=3.11
FOLDER=$PWD/.venv-windows
TOOLS=$FOLDER/tools/bin
WINDOWS_PYTHON=$FOLDER/python
PACKAGES=$WINDOWS_PYTHON/Lib/site-packages

# All that touches the system, what users have stored, and every transform on every backend.
TESTS=(
    tests/cli tests/columns tests/core tests/dataset tests/io tests/serialize
    tests/contract/test_contract.py::test_every_path_gives_the_reference
)

need() {
    command -v "$1" >/dev/null && return
    echo "make test-windows needs $1: install $2." >&2
    exit 1
}

install_tools() {
    [[ -x $TOOLS/uv ]] && return
    "${PYTHON:-python3}" -m venv "$FOLDER/tools"
    "$TOOLS/python" -m pip install --quiet cmake cython ninja uv
}

install_python() {
    [[ -e $WINDOWS_PYTHON/.installed ]] && return
    need micromamba "it as its manual says; it fetches Python for Windows from conda-forge"
    rm -rf "$WINDOWS_PYTHON"
    micromamba create --yes --quiet --prefix "$WINDOWS_PYTHON" --platform win-64 \
        --override-channels --channel conda-forge "python=$PYTHON_VERSION"
    rm -rf "${WINDOWS_PYTHON:?}/lib" # Wine would take it for Lib
    touch "$WINDOWS_PYTHON/.installed"
}

install_dependencies() {
    "$TOOLS/uv" pip install --quiet --python "$TOOLS/python" --target "$PACKAGES" --link-mode copy \
        --python-platform x86_64-pc-windows-msvc --python-version "$PYTHON_VERSION" \
        --requirements pyproject.toml --extra test
}

# MinGW has Microsoft's intrinsics too, so this build runs compiler.h's forms for MSVC.
build_kernels() {
    PATH=$TOOLS:$PATH cmake -S . -B "$FOLDER/build" -G Ninja --log-level=WARNING \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc \
        -DCMAKE_C_FLAGS="-DMS_WIN64 -DWS_MSVC_FORMS -mxsave" \
        -DCMAKE_MODULE_LINKER_FLAGS=-static-libgcc \
        -DPython_EXECUTABLE="$TOOLS/python" \
        -DPython_INCLUDE_DIR="$WINDOWS_PYTHON/include" \
        -DPython_LIBRARY="$WINDOWS_PYTHON/libs/python${PYTHON_VERSION/./}.lib" \
        -DPython_SABI_LIBRARY="$WINDOWS_PYTHON/libs/python3.lib"
    "$TOOLS/cmake" --build "$FOLDER/build" -- --quiet
}

install_wordspan() {
    rm -rf "$PACKAGES/wordspan"
    cp --recursive --dereference --preserve=timestamps src/wordspan "$PACKAGES"
    cp "$FOLDER"/build/_native*.pyd "$PACKAGES/wordspan/kernels/_native.pyd"
}

start_wine() {
    x86_64-w64-mingw32-gcc -shared tools/wine_random.c -o "$WINDOWS_PYTHON/bcryptprimitives.dll"
    export WINEPREFIX=$FOLDER/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEPATH="Z:$WINDOWS_PYTHON;Z:$WINDOWS_PYTHON/Library/bin"
    # No downloads of Mono or Gecko, no debugger, and Microsoft's C library, which NumPy needs.
    export WINEDLLOVERRIDES="mscoree,mshtml=;winedbg.exe=;ucrtbase=n,b"
    # The tests' own files are UTF-8. tests/core/test_windows.py turns this off again.
    export PYTHONUTF8=1
    # Without bytecode on disk, each new process would compile pandas and pyarrow again.
    unset DISPLAY WAYLAND_DISPLAY PYTHONDONTWRITEBYTECODE
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill || true' EXIT # this prefix's server, and no other
    wineserver --persistent || true # one may be left from a run that was killed
    # The first command starts services, which would hold a pipe open.
    wine winecfg -v win10 >"$FOLDER/wine.log" 2>&1
}

# Under Wine, Python's standard streams must be pipes.
windows_python() {
    true | wine "$WINDOWS_PYTHON/python.exe" "$@" 2>&1 | cat
}

need wine "Debian's wine and wine64"
need x86_64-w64-mingw32-gcc "Debian's gcc-mingw-w64-x86-64-win32"
install_python
install_tools
install_dependencies
build_kernels
install_wordspan
start_wine

windows_python -c "import wordspan; assert wordspan.backend() != 'python', 'no kernels'"
(($#)) || set -- -n auto "${TESTS[@]}"
HYPOTHESIS_PROFILE=${HYPOTHESIS_PROFILE:-brief} \
    windows_python -m pytest -o cache_dir="$FOLDER/pytest" -m "not heavy" "$@"
