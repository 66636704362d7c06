local formats = {"uchar", "half", "float"}

function auto_exposure(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    local columns, rows = (width + 63) // 64, (height + 63) // 64
    local most = heddle.within(inputs.maxGain, 1e-9, 1e9)
    outputs.Output = cuda.image(width, height, dtype)
    outputs.Gain = cuda.empty({1}, cuda.float)
    self.memory.gains = cuda.empty({rows * columns}, cuda.float)
    return cuda.kernel{
        args = {
            inputs.Input, cuda.bool(inputs.srgb), cuda.float(heddle.within(inputs.target, 0)),
            cuda.float(heddle.within(inputs.adaptation, 0, 1)),
            cuda.float(heddle.within(inputs.minGain, 1e-9, most)), cuda.float(most),
            self.memory.gains, outputs.Gain, outputs.Output,
        },
        block = {32, 8},
        grid = {columns, rows},
    }
end
