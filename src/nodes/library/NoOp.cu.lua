local formats = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "half", "float"}

function copy_image(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{args = {inputs.Input, outputs.Output}, block = {32, 8}}
end
