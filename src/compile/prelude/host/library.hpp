// The parts of the C and C++ libraries that device code has, apart from mathematics.
#pragma once

#include "compile/prelude/host/language.hpp"

typedef long clock_t;

extern "C" {
void *malloc(size_t bytes) noexcept;
void free(void *address) noexcept;
void *memcpy(void *destination, const void *source, size_t bytes) noexcept;
void *memset(void *destination, int byte, size_t bytes) noexcept;
}

namespace heddle::host {
struct time {
    long seconds, nanoseconds;
};
int read_clock(int clock, time *now) __asm__("clock_gettime");
int print_to(int descriptor, const char *format, ...) __asm__("dprintf");
} // namespace heddle::host

// Unbuffered, so the text is there when the launch returns, whatever the host's language.
template <class... Arguments> inline int printf(const char *format, Arguments... arguments) {
    heddle::host::print_to(1, format, arguments...);
    return sizeof...(arguments);
}

// Nanoseconds stand in for cycles.
HEDDLE_BUILTIN long long clock64() {
    constexpr int MONOTONIC = 1;
    heddle::host::time now;
    heddle::host::read_clock(MONOTONIC, &now);
    return now.seconds * 1000000000 + now.nanoseconds;
}

HEDDLE_BUILTIN clock_t clock() {
    return clock64();
}

// Modules link without the C++ library, which would double the time that linking takes.
// clang-format off
inline void *operator new(size_t bytes) { return malloc(bytes); }
inline void *operator new[](size_t bytes) { return malloc(bytes); }
inline void *operator new(size_t, void *address) noexcept { return address; }
inline void *operator new[](size_t, void *address) noexcept { return address; }
inline void operator delete(void *address) noexcept { free(address); }
inline void operator delete[](void *address) noexcept { free(address); }
inline void operator delete(void *address, size_t) noexcept { free(address); }
inline void operator delete[](void *address, size_t) noexcept { free(address); }
// clang-format on

// Shared variables are never destroyed. Registering their destructors would pin the module.
extern "C" __attribute__((used)) int __cxa_thread_atexit(void (*)(void *), void *,
                                                         void *) noexcept {
    return 0;
}

namespace std {

template <class T> struct remove_reference : heddle::host::identity<T> {};
template <class T> struct remove_reference<T &> : heddle::host::identity<T> {};
template <class T> struct remove_reference<T &&> : heddle::host::identity<T> {};

template <class T> constexpr typename remove_reference<T>::type &&move(T &&value) noexcept {
    return static_cast<typename remove_reference<T>::type &&>(value);
}

template <class T> constexpr T &&forward(typename remove_reference<T>::type &value) noexcept {
    return static_cast<T &&>(value);
}

template <class T> constexpr T &&forward(typename remove_reference<T>::type &&value) noexcept {
    return static_cast<T &&>(value);
}

// The compiler fills the members.
template <class T> class initializer_list {
    const T *items;
    size_t count;
    constexpr initializer_list(const T *items, size_t count) : items(items), count(count) {}

  public:
    constexpr initializer_list() : items(nullptr), count(0) {}
    constexpr size_t size() const {
        return count;
    }
    constexpr const T *begin() const {
        return items;
    }
    constexpr const T *end() const {
        return items + count;
    }
};

} // namespace std
