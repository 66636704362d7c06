#!/usr/bin/env bash
# Fuzzes each reader in turn: fuzz.sh BUILD_FOLDER PYTHON LIBFUZZER_OPTION...
#
# Each has a folder in BUILD_FOLDER/inputs. Inputs that reach new code are kept there for the next
# run, and so is one that fails: to repeat that, give it to BUILD_FOLDER/bin/fuzz_READER.
# FUZZ_READERS chooses among text, crate and zip.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
python=$2
shift 2

inputs=$build/${FUZZ_FOLDER:-inputs}
"$python" tests/fuzz/seeds.py "$inputs"
for reader in ${FUZZ_READERS:-text crate zip}; do
    folder=$inputs/$reader
    mkdir -p "$folder/found"
    echo "Fuzzing the $reader reader"
    if ! UBSAN_OPTIONS=print_stacktrace=1 "$build/bin/fuzz_$reader" -dict="$folder/dictionary" \
        -artifact_prefix="$folder/" -max_len=8192 -timeout=25 "$@" \
        "$folder/found" "$folder/seeds" >"$folder/log" 2>&1; then
        tail -n 80 "$folder/log"
        exit 1
    fi
    grep -E '^(#[0-9]+[[:space:]]+DONE|Done)' "$folder/log"
done
