function depth_noise(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, {"half", "float"})
    assert(dtype.lanes == 1, "Input has several channels; connect a distance image")
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{
        args = {
            inputs.Input,
            cuda.float(heddle.within(inputs.constantNoise, 0)),
            cuda.float(heddle.within(inputs.linearNoise, 0)),
            cuda.float(heddle.within(inputs.quadraticNoise, 0)),
            cuda.float(heddle.within(inputs.inverseStep, 0)),
            cuda.float(heddle.within(inputs.step, 0)),
            cuda.float(heddle.within(inputs.minRange, 0, inputs.maxRange)),
            cuda.float(heddle.within(inputs.maxRange, 0)),
            cuda.float(heddle.within(inputs.dropout, 0, 1)),
            cuda.float(heddle.within(inputs.edgeDropout, 0, 1)),
            cuda.float(heddle.within(inputs.edgeThreshold, 0)),
            cuda.float(inputs.missing), heddle.random, outputs.Output,
        },
        block = {32, 8},
    }
end
