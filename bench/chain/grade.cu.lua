local function per_pixel(inputs, outputs, value)
    local height, width = table.unpack(inputs.Image.shape)
    outputs.Result = cuda.image(width, height, cuda.uchar4)
    return cuda.kernel({
        args = {
            cuda.int(width), cuda.int(height), value,
            cuda.TextureObject(inputs.Image), cuda.SurfaceObject(outputs.Result),
        },
    })
end

function tint(inputs, outputs)
    return per_pixel(inputs, outputs, cuda.float3(inputs.gains))
end

function invert(inputs, outputs)
    return per_pixel(inputs, outputs, cuda.float(inputs.strength))
end
