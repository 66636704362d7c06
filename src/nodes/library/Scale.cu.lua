local formats = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "half", "float"}

-- The product is rounded to a float, so that 10 * 0.7 is 7.
local function scaled(extent, inputs, name)
    local scale = cuda.float(inputs[name]).value
    local size = cuda.float(extent * scale).value
    if not (scale > 0 and size <= 65536) then
        error(("%s is %g; give more than 0, and at most %g"):format(name, scale, 65536 / extent))
    end
    return math.max(1, math.floor(size))
end

function scale_image(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    width, height = scaled(width, inputs, "scaleX"), scaled(height, inputs, "scaleY")
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{
        args = {inputs.Input, cuda.float(inputs.scaleX), cuda.float(inputs.scaleY), outputs.Output},
        block = {32, 8},
    }
end
