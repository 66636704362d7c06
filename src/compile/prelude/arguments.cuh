// Hands a generated entry's words to a user's kernel as the types that it declares.
#pragma once

#include "compile/prelude/types.cuh"

namespace heddle {

template <int count> struct parameters {
    word heddle_words[count];
};

struct value {
    word words[4];

    template <class T> HEDDLE_INLINE operator T() const {
        return from_bytes<T>(words);
    }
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

HEDDLE_INLINE char *heddle_pointer(heddle_word address) {
    return heddle::global_pointer(address);
}
