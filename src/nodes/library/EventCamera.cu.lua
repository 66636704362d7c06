local formats = {"uchar", "ushort", "half", "float"}

function event_camera(inputs, outputs)
    local height, width = heddle.check_image(inputs.Input, formats)
    outputs.Output = cuda.image(width, height, cuda.float)
    self.memory.pixels = cuda.image(width, height, cuda.float2)
    return cuda.kernel{
        args = {
            inputs.Input, cuda.bool(inputs.srgb),
            cuda.float(heddle.within(inputs.onThreshold, 0.001)),
            cuda.float(heddle.within(inputs.offThreshold, 0.001)),
            cuda.float(heddle.within(inputs.mismatch, 0, 1)),
            cuda.float(heddle.within(inputs.darkLevel, 1e-9, 1e9)),
            cuda.int(heddle.within(inputs.maxEvents, 1)),
            cuda.float(heddle.within(inputs.noiseRate, 0, 1)),
            heddle.random, cuda.SurfaceObject(self.memory.pixels), outputs.Output,
        },
        block = {32, 8},
    }
end
