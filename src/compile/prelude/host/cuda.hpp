// CUDA for the host's C++ compiler: what NVRTC provides without an #include, and no other names.
//
// It includes no system header, which keeps compilation fast and the global namespace clean.
// Helpers live in heddle::host. docs/cuda-on-cpu.md lists what differs from a GPU.
#pragma once

#include "compile/prelude/host/language.hpp"

#include "compile/prelude/host/atomics.hpp"
#include "compile/prelude/host/floats.hpp"
#include "compile/prelude/host/integers.hpp"
#include "compile/prelude/host/launch.hpp"
#include "compile/prelude/host/library.hpp"
#include "compile/prelude/host/math.hpp"
#include "compile/prelude/host/special.hpp"
#include "compile/prelude/host/vectors.hpp"
#include "compile/prelude/host/waiting.hpp"

#ifdef HEDDLE_CHECKS_BOUNDS
#include "compile/prelude/host/bounds.hpp"
#endif

// CUDA allows `__shared__ alignas(16) float x`, where C++ allows only a GNU attribute.
#define alignas(...) __attribute__((aligned(::heddle::host::alignment<__VA_ARGS__>())))

// Last, because the prelude names C library functions with assembler labels.
// clang-format off
#define asm \
    _Pragma("GCC error \"inline PTX cannot run on the CPU; add C++ under #ifdef HEDDLE_HOST\"") \
    __asm__
// clang-format on
#define __asm asm
#define __asm__ asm
