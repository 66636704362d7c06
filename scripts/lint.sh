#!/usr/bin/env bash
# Every linter, on all code: lint.sh BUILD_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1

files() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

echo "clang-format"
files '*.c' '*.h' '*.cu' '*.cuh' '*.hpp' | xargs -0 clang-format --dry-run -Werror
echo "ruff"
ruff check --quiet
ruff format --check --quiet
echo "mypy"
mypy --strict python/heddle
echo "layers"
python scripts/check_layers.py
echo "clang-tidy"
# One example calls CUDA's runtime, so it is checked only where there is a toolkit.
toolkit=${CUDA_HOME:-/usr/local/cuda}/include
sources=('*.c')
[ -d "$toolkit" ] || sources+=(':!examples/bindings/drop.c')
files "${sources[@]}" |
    xargs -0 -n 8 -P "$(nproc)" clang-tidy --quiet -p "$build" --extra-arg="-isystem$toolkit" 2>&1 |
    { grep -v -e ' warnings\? generated\.$' -e '^\[.*\] Processing file ' || true; }
