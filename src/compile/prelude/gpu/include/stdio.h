// Nothing to add: kernels have printf without it.
