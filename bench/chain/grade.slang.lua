local function grade(inputs, outputs, value)
    outputs.Result = slang.image(inputs.Image.shape, slang.uchar4)
    return slang.compute({
        bind = {
            slang.ParameterBlock(value),
            slang.Texture2D(inputs.Image),
            slang.RWTexture2D(outputs.Result),
        },
    })
end

function tint(inputs, outputs)
    return grade(inputs, outputs, slang.float3(inputs.gains))
end

function invert(inputs, outputs)
    return grade(inputs, outputs, slang.float(inputs.strength))
end
