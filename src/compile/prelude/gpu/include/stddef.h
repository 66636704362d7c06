// Nothing to add: kernels have size_t and ptrdiff_t without it.
