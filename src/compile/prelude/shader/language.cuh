// The types and functions that Slang's CUDA output takes for granted, with HLSL's meaning on both
// devices. In heddle::shader they hide CUDA's own. docs/shaders.md describes the result.
#pragma once

#include "compile/prelude/node.cuh"

#include "compile/prelude/shader/atomic.cuh"
#include "compile/prelude/shader/maths.cuh"
#include "compile/prelude/shader/matrix.cuh"
#include "compile/prelude/shader/vector.cuh"
#include "compile/prelude/shader/wave.cuh"
