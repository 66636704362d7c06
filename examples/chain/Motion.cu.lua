function motion(inputs, outputs)
    local height, width = table.unpack(inputs.Now.shape)
    outputs.Change = cuda.image(width, height, cuda.uchar)
    return cuda.kernel({
        args = {
            cuda.int(width),
            cuda.int(height),
            cuda.TextureObject(inputs.Now),
            cuda.TextureObject(inputs.Before),
            cuda.SurfaceObject(outputs.Change),
        },
    })
end
