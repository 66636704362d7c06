local GROUP = 256

function scatter(inputs, outputs)
    local cloud, side = inputs.Cloud, inputs.side
    assert(cloud.isComposite, "connect Cloud to a lidar's PointCloud")
    assert(cloud.params.coordsType.value == 0, "set the lidar's elementsCoordsType to CARTESIAN")

    local toWorld, capacity = cloud.params.modelToAppTransform, cloud.params.maxPoints
    outputs.Heights = slang.zeros({ side.value, side.value }, slang.uint)
    return slang.compute({
        bind = {
            slang.ParameterBlock(toWorld, capacity, side, inputs.cellSize, inputs.lowest),
            slang.StructuredBuffer(cloud.tensors.Counts),
            slang.StructuredBuffer(cloud.tensors.Coordinates),
            slang.Buffer(cloud.tensors.Flags),
            slang.RWStructuredBuffer(outputs.Heights),
        },
        grid = { math.ceil(capacity.value / GROUP), 1, 1 },
    })
end

function paint(inputs, outputs)
    outputs.Picture = slang.image(inputs.Heights.shape, slang.uchar4)
    return slang.compute({
        bind = {
            slang.ParameterBlock(inputs.span),
            slang.StructuredBuffer(inputs.Heights),
            slang.RWTexture2D(outputs.Picture),
        },
    })
end
