---@meta heddle
-- What a launch script can use, for editors that run the Lua language server. Name this folder
-- under "workspace.library" in .luarc.json, and annotate your function:
--
--     ---@param inputs heddle.Inputs
--     ---@param outputs heddle.Outputs
--     function blur(inputs, outputs)

---@alias heddle.Number number|boolean|heddle.ValueInput|heddle.Value
---@alias heddle.Argument heddle.Value|heddle.Array|heddle.Resource|heddle.ValueInput|heddle.Descriptor

---The type of one element. Call it to make a by-value argument: with a value for each lane, a list
---of them, a value-input, or one value for all lanes. For a shader, a layout may follow.
---@class heddle.Dtype
---@field name string Such as "uchar4"
---@field code integer DLPack's: 0 signed, 1 unsigned, 2 float, 6 bool
---@field bits integer Of one lane
---@field lanes integer
---@overload fun(...: heddle.Number|heddle.Number[]|heddle.Layout): heddle.Value

---A port or a memory, of one environment.
---@class heddle.Descriptor
---@field shape integer[] {height, width} for a 2D image; channels are part of the dtype
---@field rank integer The length of `shape`
---@field dtype heddle.Dtype
---@field bufferType "TEXTURE"|"BUFFER"
---@field isOutput boolean
---@field isComposite boolean False
---@field isValid boolean

---An input that is connected to a composite, such as a lidar's PointCloud. Indexing `tensors` or
---`params` with a name that it lacks is an error.
---@class heddle.Composite
---@field isComposite boolean True
---@field tensors table<string, heddle.Descriptor> The channels, which are buffers
---@field channelNames string[]
---@field params table<string, heddle.ValueInput> All but those of 64 bits
---@field paramNames string[]
---@field status "empty"|"partial"|"complete" How much this frame delivers
---@field name string Such as "PointCloud"
---@field doc string
---@field isValid boolean

---A typed input of the node, such as `float inputs:gain`.
---@class heddle.ValueInput
---@field value any A number, boolean or string, or a flat list; a quaternion is x, y, z, w
---@field sourceShape integer[] Starts with the number of elements, for an array
---@field isPerEnv boolean Whether each environment has its own value
---@field isValid boolean

---A by-value argument.
---@class heddle.Value
---@field value any What the kernel gets
---@field dtype heddle.Dtype
---@field isValid boolean

---Data on the device, shared by all environments. `#array` counts its elements.
---@class heddle.Array
---@field shape integer[]
---@field rank integer
---@field dtype heddle.Dtype
---@field isValid boolean

---A pointer, texture or surface that refers to a port or a memory.
---@class heddle.Resource
---@field isValid boolean

---@class heddle.LaunchSettings
---@field args heddle.Argument[] One for each of the kernel's parameters, in order
---@field block? number[] Threads along x, y and z; by default 16 x 16, or 256 for one axis
---@field grid? number[] Blocks along x, y and z; by default enough to cover the first output
---@field sharedMemSize? integer Bytes of dynamic shared memory for each block

---@class heddle.Launch: heddle.LaunchSettings
---@field order integer[] 1 to #args
---@field isValid boolean

---An `opaque` input is a descriptor or a composite, and any other is a value-input.
---@class heddle.Input: heddle.Descriptor, heddle.Composite, heddle.ValueInput

---@alias heddle.Inputs table<string, heddle.Input>
---@alias heddle.Outputs table<string, heddle.Descriptor|heddle.Array>

---@class cuda
---@field stateful boolean After the dtype of an output: it keeps its contents from frame to frame
---@field bool heddle.Dtype
---@field char heddle.Dtype
---@field char2 heddle.Dtype
---@field char3 heddle.Dtype
---@field char4 heddle.Dtype
---@field uchar heddle.Dtype
---@field uchar2 heddle.Dtype
---@field uchar3 heddle.Dtype
---@field uchar4 heddle.Dtype
---@field short heddle.Dtype
---@field short2 heddle.Dtype
---@field short3 heddle.Dtype
---@field short4 heddle.Dtype
---@field ushort heddle.Dtype
---@field ushort2 heddle.Dtype
---@field ushort3 heddle.Dtype
---@field ushort4 heddle.Dtype
---@field int heddle.Dtype
---@field int2 heddle.Dtype
---@field int3 heddle.Dtype
---@field int4 heddle.Dtype
---@field uint heddle.Dtype
---@field uint2 heddle.Dtype
---@field uint3 heddle.Dtype
---@field uint4 heddle.Dtype
---@field int64 heddle.Dtype
---@field uint64 heddle.Dtype
---@field half heddle.Dtype
---@field half2 heddle.Dtype
---@field half3 heddle.Dtype
---@field half4 heddle.Dtype
---@field float heddle.Dtype
---@field float2 heddle.Dtype
---@field float3 heddle.Dtype
---@field float4 heddle.Dtype
---@field double heddle.Dtype
---@field double2 heddle.Dtype
---@field double3 heddle.Dtype
---@field double4 heddle.Dtype
cuda = {}

---Describes an image, for an output or a memory. The width comes first.
---@param width number
---@param height number
---@param dtype heddle.Dtype
---@param stateful? boolean cuda.stateful
---@return heddle.Descriptor
function cuda.image(width, height, dtype, stateful) end

---Describes a buffer of up to 8 axes, for an output or a memory.
---@param shape number[]
---@param dtype heddle.Dtype
---@param stateful? boolean cuda.stateful
---@return heddle.Descriptor
function cuda.empty(shape, dtype, stateful) end

---A `cudaTextureObject_t`, for tex2D.
---@param image heddle.Descriptor
---@return heddle.Resource
function cuda.TextureObject(image) end

---A `cudaSurfaceObject_t`, for surf2Dwrite and surf2Dread.
---@param image heddle.Descriptor|heddle.Array An output or a memory
---@return heddle.Resource
function cuda.SurfaceObject(image) end

---A pointer: to a port or a memory, or to an upload of a list, a string or a value-input. An asset
---gives its file's bytes.
---@param data any
---@param dtype? heddle.Dtype Needed for a list
---@return heddle.Array|heddle.Resource
function cuda.array(data, dtype) end

---An array of zeros.
---@param shape number[]
---@param dtype heddle.Dtype
---@return heddle.Array
function cuda.zeros(shape, dtype) end

---An array with 1 in every lane.
---@param shape number[]
---@param dtype heddle.Dtype
---@return heddle.Array
function cuda.ones(shape, dtype) end

---An array with `value` in every lane.
---@param shape number[]
---@param value heddle.Number|heddle.Number[]
---@param dtype heddle.Dtype
---@return heddle.Array
function cuda.full(shape, value, dtype) end

---Gives `make(...)`, and runs it again only when the arguments change. Pass it plain numbers and
---strings, and let it capture no variable that changes.
---@generic T
---@param make fun(...): T
---@return T
function cuda.static(make, ...) end

---The launch for one environment, which the function returns.
---@param settings heddle.LaunchSettings
---@return heddle.Launch
function cuda.kernel(settings) end

---Arguments whose values only the kernel knows, and checks of inputs.
---@class heddle
---@field env heddle.Value The environment's index, as an int64; cuda.int(heddle.env) narrows it
---@field random heddle.Value A `heddle_random`: a stream for this node, environment and frame
heddle = {}

---Fails unless the input is an image, with lanes of one of the formats, such as {"uchar", "float"}.
---@param port heddle.Descriptor
---@param formats? string[]
---@return integer height
---@return integer width
---@return heddle.Dtype dtype
function heddle.check_image(port, formats) end

---Fails unless each number of the input is in the range. Per-environment values pass unread.
---@param input heddle.ValueInput
---@param least number|heddle.ValueInput
---@param most? number|heddle.ValueInput
---@return heddle.ValueInput input
function heddle.within(input, least, most) end

---Fails unless the input's text is among the names.
---@param input heddle.ValueInput
---@param names string[]
---@return integer place From 1
function heddle.choose(input, names) end

---A new table in every call.
---@class self
---@field memory table<string, heddle.Descriptor> Private images and buffers that keep their contents
---@field stateful? boolean Set it to make every output stateful
self = {}

---A prim. Any other field is the attribute or relationship of that name, or nil.
---@class heddle.Prim
---@field path string
---@field local_matrix? number[] 16 numbers by rows, with the translation at 13 to 15
---@field world_matrix? number[] The same, in the stage's coordinates
---@field [string] any

---@class heddle.Tiling
---@field count_x integer
---@field count_y integer
---@field count integer Tiles in use
---@field width integer Of one tile
---@field height integer

---@class heddle.Product: heddle.Prim
---@field cameras heddle.Prim[]
---@field render_vars heddle.Prim[]
---@field resolution integer[] {width, height}
---@field tiling heddle.Tiling

---The scene, read-only.
---@class rtx
---@field frameId integer The count of rendered frames
---@field product? heddle.Product The RenderProduct that holds the node
rtx = {}

---@class rtx.stage
rtx.stage = {}

---The prim at a path, or nil.
---@param base string|heddle.Prim An absolute path, or anything with `.path`
---@param relative? string May use . and ..
---@return heddle.Prim?
function rtx.stage.prim(base, relative) end

---Values by path and then by name. Missing prims are left out.
---@param paths string|string[]
---@param names? string|string[] All, by default
---@return table<string, table<string, any>>
function rtx.stage.query_attributes(paths, names) end

---Names a prim's own transform in rtx.stage.query_attributes.
---@type string
LOCAL_MATRIX = ""

---Names a prim's transform to the stage's coordinates.
---@type string
WORLD_MATRIX = ""

---A warning, once for each distinct text; an error in a strict runtime.
function warning(...) end

---An info line.
function info(...) end

---A verbose line.
function print(...) end

---Fails the frame unless `condition` holds. Unlike Lua's own, it returns true.
---@param condition any
---@param message? string
---@return true
function assert(condition, message) end
