// Hands a generated entry's words to a user's kernel as the types that it declares.
#pragma once

#include "compile/prelude/types.cuh"

namespace heddle {

template <int count> struct parameters {
    word heddle_words[count];
};

struct value {
    word words[4];
};

template <class T> HEDDLE_INLINE T from_words(const word *words) {
    // Copied first, or memcpy would load it a byte at a time.
    const auto whole = *reinterpret_cast<const parameters<(sizeof(T) + 7) / 8> *>(words);
    return from_bytes<T>(whole);
}

template <class Kernel, int index> struct parameter_of;
template <class Result, class First, class... Rest, int index>
struct parameter_of<Result (*)(First, Rest...), index>
    : parameter_of<Result (*)(Rest...), index - 1> {};
template <class Result, class First, class... Rest>
struct parameter_of<Result (*)(First, Rest...), 0> {
    using type = First;
};

struct array {
    char *address;

    template <class T> HEDDLE_INLINE operator T *() const {
        return reinterpret_cast<T *>(address);
    }
};

} // namespace heddle

// The user's macros are in force in the generated entry, so it avoids names as short as `value`.
template <int count> using heddle_parameters = heddle::parameters<count>;
using heddle_word = heddle::word;
using heddle_value = heddle::value;
using heddle_array = heddle::array;

// The bytes of `given` as a parameter of the kernel, without running any constructor of the user's.
template <class Kernel, int index> HEDDLE_INLINE auto heddle_as(heddle_value given) {
    return heddle::from_bytes<typename heddle::parameter_of<Kernel, index>::type>(given);
}

// The same for a parameter of any size.
template <class Kernel, int index> HEDDLE_INLINE auto heddle_at(const heddle_word *given) {
    return heddle::from_words<typename heddle::parameter_of<Kernel, index>::type>(given);
}

// One environment's element of a tensor. Only its lanes are sure to be aligned.
template <int bits, int lanes> HEDDLE_INLINE heddle_value heddle_gather(const char *address) {
    heddle_value gathered = {};
#pragma unroll
    for (int lane = 0; lane < lanes; lane++) {
        const heddle_word loaded =
            bits == 8    ? reinterpret_cast<const unsigned char *>(address)[lane]
            : bits == 16 ? reinterpret_cast<const unsigned short *>(address)[lane]
            : bits == 32 ? reinterpret_cast<const unsigned *>(address)[lane]
                         : reinterpret_cast<const heddle_word *>(address)[lane];
        gathered.words[lane * bits / 64] |= loaded << lane * bits % 64;
    }
    return gathered;
}

HEDDLE_INLINE char *heddle_pointer(heddle_word address) {
    return heddle::global_pointer(address);
}
