// The macros with which shaders for CRESSim-Neo declare and index structured buffers.
#ifndef HEDDLE_STRUCTURED_BUFFER_COMPAT_HLSLI
#define HEDDLE_STRUCTURED_BUFFER_COMPAT_HLSLI

// The user adds the semicolon, and may put a register before it.
#define CRESSIM_STRUCTURED_BUFFER(type, name) StructuredBuffer<type> name
#define CRESSIM_RW_STRUCTURED_BUFFER(type, name) RWStructuredBuffer<type> name
#define CRESSIM_GLOBALLYCOHERENT_RW_STRUCTURED_BUFFER(type, name) \
    globallycoherent RWStructuredBuffer<type> name

#define CRESSIM_SB_REF(name, index) name[index]
#define CRESSIM_SB_LOAD(name, index) name[index]
#define CRESSIM_SB_STORE(name, index, value) (name[index] = (value))

#endif
