#!/usr/bin/env bash
# The GPU cases of the tests under compute-sanitizer: sanitize_gpu.sh BUILD_FOLDER PYTHON
set -euo pipefail
cd "$(dirname "$0")/.."
export HEDDLE_BUILD=$1 HEDDLE_REQUIRE_GPU=1 HEDDLE_TEST_DEVICE=cuda
python=$2
sanitize=(compute-sanitizer --error-exitcode 1 --target-processes application-only)

# Without arenas the sanitizer knows each tensor's bounds, so that is how the rest runs.
for arenas in 1 0; do
    export HEDDLE_ARENAS=$arenas
    for program in frame_frame runtime_interface; do
        "${sanitize[@]}" --leak-check full "$HEDDLE_BUILD/tests/$program"
    done
done
for tool in initcheck racecheck synccheck; do
    "${sanitize[@]}" --tool "$tool" "$HEDDLE_BUILD/bin/heddle" demo --device cuda --frames 2 \
        --strict --quiet --out "$HEDDLE_BUILD/sanitized-pictures"
    # One small run of each form of the physics step, of an actuator, and of an animated body.
    "${sanitize[@]}" --tool "$tool" "$python" -m pytest -q tests/physics tests/robots tests/runtime \
        -k 'gpu_agrees or (cuda and (servo_inherits or kinematic_body_lifts or prim_rides))'
done
# Backtraces would keep Python's frames alive, and with them the bindings that a test drops.
"${sanitize[@]}" --show-backtrace no "$python" -m pytest -q -k 'cuda and not cpu and not jax' \
    tests/physics/test_batches.py tests/physics/test_bindings*.py tests/robots/test_robots_schemas.py \
    --ignore tests/physics/test_bindings_exchange.py
# The stream tests depend on timing, which the sanitizer changes.
"${sanitize[@]}" "$python" -m pytest -q -k 'cuda and not cpu and not jax' \
    tests/compile tests/nodes tests/sensors tests/runtime --ignore tests/runtime/test_streams.py \
    --ignore tests/nodes/test_state.py --ignore-glob '*/test_precompiled*'
# These make driver calls fail on purpose, and so does counting a precompiled kernel's parameters.
"${sanitize[@]}" --report-api-errors no "$python" -m pytest -q -k 'cuda and not cpu' \
    tests/nodes/test_state.py tests/nodes/test_precompiled*.py
