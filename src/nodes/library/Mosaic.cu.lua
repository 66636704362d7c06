local formats = {"uchar", "ushort", "half", "float"}
local patterns = {"RGGB", "GRBG", "GBRG", "BGGR"}

function mosaic(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    assert(dtype.lanes >= 3, "Input has no colour; connect an image of 3 or 4 channels")
    local bit_depth = heddle.within(inputs.bitDepth, 1, 16)
    local white = 2 ^ (bit_depth.isPerEnv and 16 or bit_depth.value) - 1
    local black = heddle.within(inputs.blackLevel, 0, white - 1)
    outputs.Output = cuda.image(width, height, cuda.ushort)
    return cuda.kernel{
        args = {
            inputs.Input, cuda.bool(inputs.srgb),
            cuda.int(heddle.choose(inputs.pattern, patterns) - 1),
            cuda.int(bit_depth), cuda.float(black), cuda.float3(heddle.within(inputs.gains, 0)),
            outputs.Output,
        },
        block = {32, 8},
    }
end
