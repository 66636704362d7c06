// Nothing to add: kernels have assert without it.
