// Constants that shaders for CRESSim-Neo share.
#ifndef HEDDLE_PHYSICS_BASE_HLSLI
#define HEDDLE_PHYSICS_BASE_HLSLI

static const uint kInvalidIndex = 0xffffffffu;
static const float kEpsilon = 1e-6f;

#endif
