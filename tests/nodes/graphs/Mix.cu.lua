local calls = 0

local function number(input, fallback)
    return input and input.value or fallback
end

local function pointer(input)
    return input and cuda.array(input) or cuda.uint64(0)
end

-- Out is like A, or else an 8 x 4 image. `per_call` shows how often this script has been called.
function mix(inputs, outputs)
    calls = calls + 1
    assert(calls ~= number(inputs.failing_call), "told to fail")
    assert(not inputs.B or inputs.B.dtype == cuda.float, "B must hold floats")
    local shape = inputs.A and inputs.A.shape or { 4, 8 }
    local count = 1
    for _, extent in ipairs(shape) do
        count = count * extent
    end
    assert(count <= number(inputs.most, count), "A is too large")
    local is_image = not inputs.A or inputs.A.bufferType == "TEXTURE"
    outputs.Out = is_image and cuda.image(shape[2], shape[1], cuda.float)
        or cuda.empty(shape, cuda.float)
    self.memory.total = cuda.empty({ count }, cuda.float)
    return cuda.kernel({
        args = {
            pointer(inputs.A),
            pointer(inputs.B),
            cuda.float(number(inputs.gain, 1)),
            cuda.float(number(inputs.offset, 0) + number(inputs.per_call, 0) * calls),
            cuda.float(number(inputs.step, 0)),
            cuda.array(self.memory.total),
            cuda.array(outputs.Out),
            cuda.int(count),
        },
        block = { 32 },
        grid = { math.ceil(count / 32) },
    })
end
