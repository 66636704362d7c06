local BLOCK = 256

function scatter(inputs, outputs)
    local cloud, side = inputs.Cloud, inputs.side.value
    assert(cloud.isComposite, "connect Cloud to a lidar's PointCloud")
    assert(cloud.params.coordsType.value == 0, "set the lidar's elementsCoordsType to CARTESIAN")

    outputs.Heights = cuda.zeros({ side, side }, cuda.uint)
    return cuda.kernel({
        args = {
            cuda.int(cloud.params.maxPoints),
            cuda.array(cloud.tensors.Counts),
            cuda.array(cloud.tensors.Coordinates),
            cuda.array(cloud.tensors.Flags),
            cuda.array(cloud.params.modelToAppTransform),
            cuda.int(side),
            cuda.float(inputs.cellSize),
            cuda.float(inputs.lowest),
            cuda.array(outputs.Heights),
        },
        block = { BLOCK },
        grid = { math.ceil(cloud.params.maxPoints.value / BLOCK) },
    })
end

function paint(inputs, outputs)
    local side = inputs.Heights.shape[1]
    outputs.Picture = cuda.image(side, side, cuda.uchar4)
    return cuda.kernel({
        args = {
            cuda.int(side),
            cuda.array(inputs.Heights),
            cuda.float(inputs.span),
            cuda.SurfaceObject(outputs.Picture),
        },
    })
end
