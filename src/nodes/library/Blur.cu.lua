local formats = {"uchar", "ushort", "half", "float"}

function blur(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{
        args = {inputs.Input, cuda.float(heddle.within(inputs.sigma, 0, 32)), outputs.Output},
        block = {32, 8},
        grid = {(width + 31) // 32, (height + 31) // 32},
    }
end
