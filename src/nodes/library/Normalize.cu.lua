local formats = {"uchar", "ushort", "uint", "half", "float"}
local dtypes = {"float", "half"}
local alphas = {"drop", "keep"}

function normalize_image(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    local channels = math.min(dtype.lanes, 2 + heddle.choose(inputs.alpha, alphas))
    local result = cuda[dtypes[heddle.choose(inputs.dtype, dtypes)]]
    outputs.Output = cuda.empty({channels, height, width}, result)
    return cuda.kernel{
        args = {
            inputs.Input, cuda.int(channels),
            cuda.float(heddle.within(inputs.low, -math.huge, inputs.high)), cuda.float(inputs.high),
            cuda.float(heddle.within(inputs.fill, -3e38, 3e38)),
            cuda.float3(heddle.within(inputs.mean, -3e38, 3e38)),
            cuda.float3(heddle.within(inputs.std, 1e-30)),
            cuda.bool(result == cuda.half), outputs.Output,
        },
        block = {32, 8},
        grid = {(width + 31) // 32, (height + 7) // 8},
    }
end
