-- From dark blue through red and yellow to white, which is reached at the level `full`.
local function make_table(full)
    local function channel(value)
        return math.max(0, math.min(255, value))
    end
    local colors = {}
    for level = 0, 255 do
        local heat = level * 765 // full
        colors[level + 1] = { channel(heat), channel(heat - 255), math.max(48, channel(heat - 510)), 255 }
    end
    return cuda.array(colors, cuda.uchar4)
end

function palette(inputs, outputs)
    assert(inputs.full.value > 0, "set full to 1 or more")
    local height, width = table.unpack(inputs.Level.shape)
    outputs.Color = cuda.image(width, height, cuda.uchar4)
    return cuda.kernel({
        args = {
            cuda.int(width),
            cuda.int(height),
            cuda.static(make_table, inputs.full.value), -- made again only when `full` changes
            cuda.TextureObject(inputs.Level),
            cuda.SurfaceObject(outputs.Color),
        },
    })
end
