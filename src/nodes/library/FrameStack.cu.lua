function frame_stack(inputs, outputs)
    local shape, dtype = inputs.Input.shape, inputs.Input.dtype
    local frames = cuda.int(heddle.within(inputs.frames, 1, 255)).value
    local bytes = dtype.bits // 8 * dtype.lanes
    for _, extent in ipairs(shape) do
        bytes = bytes * extent
    end
    local piece_bytes = bytes % 16 == 0 and 16 or bytes % 4 == 0 and 4 or 1
    local pieces = bytes // piece_bytes
    outputs.Output = cuda.empty({frames, table.unpack(shape)}, dtype, cuda.stateful)
    self.memory.depths = cuda.empty({pieces}, cuda.uchar)
    return cuda.kernel{
        args = {
            cuda.array(inputs.Input), cuda.int(pieces), cuda.int(piece_bytes), cuda.int(frames),
            self.memory.depths, outputs.Output,
        },
        block = {256},
        grid = {(pieces + 255) // 256},
    }
end
