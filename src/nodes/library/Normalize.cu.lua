local formats = {"uchar", "ushort", "uint", "half", "float"}
local dtypes = {"float", "half"}

function normalize_image(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    -- Made before any value is read, so that the grid counts as fixed and the node can be fused.
    local launch = cuda.kernel{
        args = {}, block = {32, 8}, grid = {(width + 31) // 32, (height + 7) // 8},
    }
    local channels = cuda.int(heddle.within(inputs.channels, 0, dtype.lanes)).value
    channels = channels > 0 and channels or math.min(dtype.lanes, 3)
    local result = cuda[dtypes[heddle.choose(inputs.dtype, dtypes)]]
    outputs.Output = cuda.empty({channels, height, width}, result)
    launch.args = {
        inputs.Input, cuda.int(channels),
        cuda.float(heddle.within(inputs.low, -math.huge, inputs.high)), cuda.float(inputs.high),
        cuda.float(heddle.within(inputs.fill, -3e38, 3e38)),
        cuda.float3(heddle.within(inputs.mean, -3e38, 3e38)),
        cuda.float3(heddle.within(inputs.std, 1e-30)),
        cuda.bool(result == cuda.half), outputs.Output,
    }
    return launch
end
