local formats = {"uchar", "ushort", "half", "float"}

function sensor_noise(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    local bit_depth = heddle.within(inputs.bitDepth, 1, 16)
    local white = 2 ^ (bit_depth.isPerEnv and 16 or bit_depth.value) - 1
    local black = heddle.within(inputs.blackLevel, 0, white - 1)
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{
        args = {
            inputs.Input, cuda.bool(inputs.srgb), cuda.int(bit_depth), cuda.float(black),
            cuda.float(heddle.within(inputs.fullWell, 1, 1e9)),
            cuda.float(heddle.within(inputs.darkSignal, 0, 1e9)),
            cuda.float(heddle.within(inputs.readNoise, 0, 1e9)),
            heddle.random, outputs.Output,
        },
        block = {32, 8},
    }
end
