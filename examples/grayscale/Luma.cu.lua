-- Runs on the host once per frame, for the whole batch: it shapes the output and plans the launch.
local TILE = 32

function luma(inputs, outputs)
    local color = inputs.Color
    assert(color.rank == 2 and color.dtype == cuda.uchar4, "connect Color to an RGBA8 image")
    local height, width = color.shape[1], color.shape[2]

    outputs.Gray = cuda.image(width, height, cuda.uchar4)
    return cuda.kernel({
        args = {
            cuda.int(width),
            cuda.int(height),
            cuda.TextureObject(color),
            cuda.SurfaceObject(outputs.Gray),
        },
        block = { TILE, TILE },
        grid = { math.ceil(width / TILE), math.ceil(height / TILE) },
    })
end
