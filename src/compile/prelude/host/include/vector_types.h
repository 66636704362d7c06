// Stands in for CUDA's header of this name. What kernels use of it is built in.
