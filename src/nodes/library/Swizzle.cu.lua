local formats = {"uchar", "short", "ushort", "int", "uint", "half", "float"}
local letters = {x = 0, y = 1, z = 2, w = 3, ["0"] = 4, ["1"] = 5}

local function parse(swizzle, lanes)
    local sources = {4, 4, 4, 4}
    -- The default leaves any image as it is.
    local text = swizzle:lower() == "xyzw" and swizzle:sub(1, lanes) or swizzle
    for lane = 1, math.max(#text, lanes) do
        local source = #text == lanes and letters[text:sub(lane, lane):lower()]
        if not source or (source >= lanes and source < 4) then
            error(('swizzle is "%s"; give one of %s01 for each of the %d channels'):format(
                swizzle, ("xyzw"):sub(1, lanes), lanes))
        end
        sources[lane] = source
    end
    return sources
end

function swizzle_image(inputs, outputs)
    local height, width, dtype = heddle.check_image(inputs.Input, formats)
    local sources = parse(inputs.swizzle.value, dtype.lanes)
    outputs.Output = cuda.image(width, height, dtype)
    return cuda.kernel{args = {inputs.Input, cuda.int4(sources), outputs.Output}, block = {32, 8}}
end
