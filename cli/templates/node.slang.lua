-- Runs on the host once per frame: it describes the outputs, and plans the shader's launch.
function NODE_KERNEL(inputs, outputs)
    local image = inputs.Image
    assert(image.rank == 2 and image.dtype == slang.uchar4, "connect Image to an RGBA8 image")
    outputs.Result = slang.image(image.shape, slang.uchar4)

    -- With no grid, there is a thread for each pixel of the output.
    return slang.compute({
        bind = {
            slang.ParameterBlock(slang.float(inputs.gain)), -- in the order of its fields
            slang.Texture2D(image),
            slang.RWTexture2D(outputs.Result),
        },
    })
end
