-- Runs on the host once per frame: it describes the outputs, and plans the kernel's launch.
function NODE_KERNEL(inputs, outputs)
    local image = inputs.Image
    assert(image.rank == 2 and image.dtype == cuda.uchar4, "connect Image to an RGBA8 image")
    local height, width = image.shape[1], image.shape[2]
    outputs.Result = cuda.image(width, height, cuda.uchar4)

    -- With no block or grid, there is a thread for each pixel of the output.
    return cuda.kernel({
        args = { -- in the order of the kernel's parameters
            cuda.int(width),
            cuda.int(height),
            cuda.float(inputs.gain),
            cuda.TextureObject(image),
            cuda.SurfaceObject(outputs.Result),
        },
    })
end
