// Everything that comes before a user's CUDA source, on either device.
#pragma once

#ifdef __CUDACC_RTC__
#include "compile/prelude/gpu/cuda.cuh"
#else
#include "compile/prelude/host/cuda.hpp"
#endif

#include "compile/prelude/random.cuh"
#include "compile/prelude/signature.cuh"
#include "compile/prelude/surface.cuh"
#include "compile/prelude/texture.cuh"
