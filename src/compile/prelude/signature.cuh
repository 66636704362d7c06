// Describes a kernel's parameters in a constant, which the host finds in the compiled code
// without running it. compile/user/signature.h has the same layout.
#pragma once

#include "compile/prelude/arguments.cuh"

namespace heddle {

struct parameter {
    unsigned char is_pointer;
    unsigned char is_const; // this and the rest: of the parameter, or of what it points to
    unsigned char code, bits, lanes;
    unsigned char alignment;
    unsigned short size; // 65535 for any larger; 0 for void or an incomplete type
};

template <class T, class = void> struct extent {
    static constexpr unsigned size = 0, alignment = 1;
};
template <class T> struct extent<T, decltype(void(sizeof(T)))> {
    static constexpr unsigned size = sizeof(T) < 65535 ? sizeof(T) : 65535;
    static constexpr unsigned alignment = alignof(T) < 128 ? alignof(T) : 128;
};

template <class T, bool = __is_enum(T)> struct plain {
    using type = T;
};
template <class T> struct plain<T, true> {
    using type = __underlying_type(T);
};

template <class T, bool is_pointer = false, bool is_const = false> struct describe {
    using numeric = traits<typename plain<T>::type>;
    static constexpr parameter result = {is_pointer,     is_const,       numeric::code,
                                         numeric::bits,  numeric::lanes, extent<T>::alignment,
                                         extent<T>::size};
};
template <class T> struct describe<T *, false> : describe<T, true> {};
#ifndef __restrict__ // the host prelude may define it away
template <class T> struct describe<T *__restrict__, false> : describe<T, true> {};
#endif
template <class T> struct describe<const T, true> : describe<T, true, true> {};
template <class T> struct describe<volatile T, true> : describe<T, true> {};
template <class T> struct describe<const volatile T, true> : describe<T, true, true> {};

template <int count> struct signature {
    char marker[17];
    unsigned char parameter_count;
    unsigned short most_threads; // in a block; 0 if the kernel does not say
    parameter parameters[count + 1];
};

template <class Result, class... Parameters>
__host__ __device__ constexpr signature<sizeof...(Parameters)>
signature_of(Result (*)(Parameters...), unsigned short most_threads) {
    return {
        "HEDDLE SIGNATURE", sizeof...(Parameters), most_threads, {describe<Parameters>::result...}};
}

// Calls the kernel with values that the compiler cannot know, so that all of its code is kept.
template <class Result, class... Parameters>
HEDDLE_INLINE void call_with_unknowns(Result (*kernel)(Parameters...), const word *unknowns) {
    int next = 0;
    const auto take = [&] { return unknowns + 4 * next++; };
    kernel(from_words<Parameters>(take())...);
}

} // namespace heddle

#define HEDDLE_SIGNATURE(kernel, most_threads)                                                     \
    HEDDLE_EXPORT const auto heddle_signature = heddle::signature_of(&(kernel), (most_threads))
#define HEDDLE_PROBE(kernel)                                                                       \
    HEDDLE_ENTRY(1024) void heddle_probe(const heddle_word *heddle_unknowns) {                     \
        heddle::call_with_unknowns(&(kernel), heddle_unknowns);                                    \
    }
