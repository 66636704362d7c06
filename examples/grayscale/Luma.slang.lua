-- The group comes from the shader's [numthreads], and the grid covers the output.
function luma(inputs, outputs)
    local color = inputs.Color
    assert(color.rank == 2 and color.dtype == slang.uchar4, "connect Color to an RGBA8 image")

    outputs.Gray = slang.image(color.shape, slang.uchar4)
    return slang.compute({ bind = { slang.Texture2D(color), slang.RWTexture2D(outputs.Gray) } })
end
