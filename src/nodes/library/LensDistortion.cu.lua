local formats = {"uchar", "ushort", "int", "uint", "half", "float"}
local models = {"pinhole", "fisheye"}
local filters = {"auto", "linear", "nearest"}
local coefficients = {
    "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4", "tauX", "tauY",
}
local of_fisheye = {k1 = true, k2 = true, k3 = true, k4 = true}

-- The camera's aperture, as the product conforms it to the image.
local function aperture(product, camera)
    local across, up = camera.horizontalAperture or 20.955, camera.verticalAperture or 15.2908
    local aspect = (product.pixelAspectRatio or 1) * product.resolution[1] / product.resolution[2]
    local policy = product.aspectRatioConformPolicy or "expandAperture"
    local is_narrow = across < up * aspect
    if policy == "adjustPixelAspectRatio" then
        return across, up
    elseif policy == "adjustApertureWidth" or policy == "expandAperture" and is_narrow
        or policy == "cropAperture" and not is_narrow then
        return up * aspect, up
    end
    return across, across / aspect
end

local function camera_intrinsics(width, height)
    local product = rtx.product
    local camera = product and #product.cameras == 1 and product.cameras[1]
    assert(camera and camera.projection ~= "orthographic",
        "the node is in no product with one perspective camera; set inputIntrinsics")
    local across, up = aperture(product, camera)
    local focal = camera.focalLength or 50
    return cuda.float4(width * focal / across, height * focal / up,
        width * (0.5 - (camera.horizontalApertureOffset or 0) / across) - 0.5,
        height * (0.5 + (camera.verticalApertureOffset or 0) / up) - 0.5)
end

-- Whether the input is all zeros, and so left to its default.
local function is_unset(inputs, name)
    if inputs[name].isPerEnv then
        return false
    end
    local fx, fy, cx, cy = table.unpack(cuda.float4(inputs[name]).value)
    if not (fx > 0 and fy > 0) and (fx ~= 0 or fy ~= 0 or cx ~= 0 or cy ~= 0) then
        error(name .. " needs positive focal lengths; give (fx, fy, cx, cy), or all zeros")
    end
    return fx == 0
end

function lens_distortion(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    local size = cuda.int2(heddle.within(inputs.size, 0, 65536)).value
    outputs.Output = cuda.image(
        size[1] > 0 and size[1] or width, size[2] > 0 and size[2] or height, dtype)
    local is_fisheye = heddle.choose(inputs.model, models) == 2
    local pinhole = is_unset(inputs, "inputIntrinsics") and camera_intrinsics(width, height)
    local args = {
        inputs.Input, pinhole or cuda.float4(inputs.inputIntrinsics),
        is_unset(inputs, "intrinsics") and cuda.float4(0) or cuda.float4(inputs.intrinsics),
        cuda.bool(is_fisheye),
    }
    for _, name in ipairs(coefficients) do
        if is_fisheye and not of_fisheye[name] and not inputs[name].isPerEnv
            and inputs[name].value ~= 0 then
            error("the fisheye model has no " .. name .. "; use k1 to k4 alone")
        end
        args[#args + 1] = cuda.float(heddle.within(inputs[name], -1e9, 1e9))
    end
    -- To mix labels, or distances across an edge, would make up values that are not in the scene.
    local is_label = dtype.bits == 32 and dtype.code ~= cuda.float.code
    local is_distance = dtype.lanes == 1 and dtype.code == cuda.float.code
    local filter = filters[heddle.choose(inputs.filter, filters)]
    assert(filter ~= "linear" or not is_label, 'Input holds labels; set filter to "nearest"')
    args[#args + 1] = cuda.bool(
        filter == "linear" or filter == "auto" and not is_label and not is_distance)
    args[#args + 1] = cuda.float4(inputs.fill)
    args[#args + 1] = outputs.Output
    return cuda.kernel{args = args, block = {32, 8}}
end
