function add_images(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.A, {"uchar", "half", "float"})
    local other_height, other_width, other_dtype = heddle.check_image(inputs.B)
    if other_height ~= height or other_width ~= width then
        error(("A is %dx%d and B is %dx%d; give both one size, as with a Scale node"):format(
            width, height, other_width, other_height))
    elseif other_dtype ~= dtype then
        error(("A is %s and B is %s; give both one format"):format(dtype.name, other_dtype.name))
    end
    outputs.Result = cuda.image(width, height, dtype)
    return cuda.kernel{args = {inputs.A, inputs.B, outputs.Result}, block = {32, 8}}
end
