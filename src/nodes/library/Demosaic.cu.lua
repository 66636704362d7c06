local patterns = {"RGGB", "GRBG", "GBRG", "BGGR"}
local methods = {"bilinear", "malvar"}
local dtypes = {"uchar4", "half4", "float4"}

function demosaic(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, {"ushort", "uchar"})
    assert(dtype.lanes == 1, "Input has several channels; connect raw data, as from heddle:Mosaic")
    assert(width >= 3 and height >= 3, "Input is too small; connect at least 3x3 pixels")
    local bit_depth = heddle.within(inputs.bitDepth, 1, 16)
    local white = 2 ^ (bit_depth.isPerEnv and 16 or bit_depth.value) - 1
    local black = heddle.within(inputs.blackLevel, 0, white - 1)
    outputs.Output = cuda.image(width, height, cuda[dtypes[heddle.choose(inputs.dtype, dtypes)]])
    return cuda.kernel{
        args = {
            inputs.Input, cuda.int(heddle.choose(inputs.pattern, patterns) - 1),
            cuda.bool(heddle.choose(inputs.method, methods) == 2),
            cuda.int(bit_depth), cuda.float(black), cuda.float3(heddle.within(inputs.gains, 0)),
            cuda.bool(inputs.srgb), outputs.Output,
        },
        block = {32, 8},
    }
end
