"""Shaders' waves, barriers and atomics, on each device, against NumPy."""

import numpy as np

from support.shader_cases import check_cases, run_shader

THREADS = (5, 4, 4)  # two whole waves and one of 16 lanes
GROUP = 80
ROWS = np.arange(2 * GROUP)
LANES = ROWS % GROUP % 32
WAVES = ROWS - LANES


def wave_inputs():
    random = np.random.default_rng(2)
    return (
        random.integers(-8, 9, len(ROWS)).astype(np.float32) / 4,  # their sums are exact
        random.integers(0, 2**32, len(ROWS), np.uint32),
        random.integers(-2, 3, len(ROWS), np.int32),
    )


def over(peers, function, values, keep=lambda rows, row: rows):
    """Applies `function` to the values in each row's wave whose `peers` equal its own."""
    return np.array(
        [
            function(values[keep(ROWS[(WAVES[row] == WAVES) & (peers == peers[row])], row)])
            for row in ROWS
        ]
    )


def below(rows, row):
    return rows[rows < row]


def wave_cases(peers, x, v, k):
    bits = 1 << LANES
    return {
        "WaveActiveSum(x)": over(peers, np.sum, x),
        "WaveActiveSum(int2(1, k)).y": over(peers, np.sum, k),
        "WaveActiveSum(double2x2(0, 1, x, 3))[1][0]": over(peers, np.sum, x),
        "WaveActiveSum(uint64_t(v))": over(peers, np.sum, v.astype(np.int64)),
        "WaveActiveProduct(asfloat((127 + k) << 23))": 2.0 ** over(peers, np.sum, k),
        "WaveActiveMin(k)": over(peers, np.min, k),
        "WaveActiveMax(v)": over(peers, np.max, v),
        "WaveActiveMax(float16_t(x))": over(peers, np.max, x),
        "WaveActiveBitAnd(v | 0xff)": over(peers, np.bitwise_and.reduce, v | 0xFF),
        "WaveActiveBitOr(v & v >> 9 & v >> 18)": over(
            peers, np.bitwise_or.reduce, v & v >> 9 & v >> 18
        ),
        "WaveActiveBitXor(v)": over(peers, np.bitwise_xor.reduce, v),
        "WavePrefixSum(float2(1, x)).y": over(peers, np.sum, x, below),
        "WavePrefixProduct(k > 0 ? 2.0 : -1.0)": over(
            peers, np.prod, np.where(k > 0, 2, -1), below
        ),
        "WavePrefixCountBits(k > 0)": over(peers, np.sum, k > 0, below),
        "WaveActiveCountBits(k > 0)": over(peers, np.sum, k > 0),
        "WaveActiveBallot(k > 0).x": over(peers, np.sum, bits * (k > 0)),
        "WaveActiveAnyTrue(x > 1.9)": over(peers, np.any, x > 1.9),
        "WaveActiveAllTrue(x < 1.9)": over(peers, np.all, x < 1.9),
        "WaveActiveAllEqual(x > 1.9)": over(peers, np.ptp, 1 * (x > 1.9)) == 0,
        "WaveIsFirstLane()": over(peers, len, x, below) == 0,
        "WaveReadLaneFirst(float3(0, 1, x)).z": over(peers, lambda values: values[0], x),
        "WaveReadLaneAt(v, WaveActiveMax(WaveGetLaneIndex()))": over(
            peers, lambda values: values[-1], v
        ),
        "WaveMatch(k).x": over(peers * 8 + k, np.sum, bits),
        "WaveMultiPrefixSum(x, WaveMatch(k))": over(peers * 8 + k, np.sum, x, below),
        "WaveMultiPrefixCountBits(x > 0, WaveMatch(k))": over(peers * 8 + k, np.sum, x > 0, below),
    }


def test_whole_and_partial_waves(device):
    x, v, k = columns = wave_inputs()
    cases = wave_cases(0 * ROWS, x, v, k) | {
        "WaveGetLaneCount()": 32,
        "WaveGetLaneIndex()": LANES,
        "dot(uint2(WaveActiveAllEqual(uint2(thread / 32, thread))), uint2(1, 2))": 1,
        "QuadReadAcrossX(x)": x[ROWS ^ 1],
        "QuadReadAcrossY(uint2(0, v)).y": v[ROWS ^ 2],
        "QuadReadAcrossDiagonal(k > 0)": k[ROWS ^ 3] > 0,
        "QuadReadAcrossY(float2x2(0, 1, x, 3))._m10": x[ROWS ^ 2],
        "QuadReadLaneAt(x, 2)": x[ROWS & ~3 | 2],
        "QuadAny(k > 1) + 2 * QuadAll(k > -2)": over(ROWS // 4, np.any, k > 1)
        + 2 * over(ROWS // 4, np.all, k > -2),
    }
    check_cases(device, cases, columns, threads=THREADS)


def test_waves_in_divergent_code(device):
    x, v, k = columns = wave_inputs()
    expected = wave_cases(v % 3, x, v, k)
    # Each pass of the loop lets one set of lanes through, and out.
    stores = "".join(f"found[{index}] = double({call});" for index, call in enumerate(expected))
    body = f"""double found[{len(expected)}];
        for (uint turn = 0; turn < 3; turn++) {{
            if (v % 3 != turn) continue;
            {stores}
            if (turn == 1) break;
        }}
        float across = -9, counted = 0;
        if (thread & 4) across = QuadReadAcrossX(x);
        switch (k) {{
            case 0: counted = WaveActiveCountBits(true); break;
            case 1: case 2: break;
            default: counted = -count_lanes(k == -1); break;
        }}
        float together = WaveActiveSum(x);
        if (k == 2) return;
    """
    head = "float count_lanes(bool leaves) { if (leaves) return 0; return WaveActiveSum(1); }"
    cases = {f"found[{index}]": values for index, values in enumerate(expected.values())} | {
        "across": np.where(LANES & 4, x[ROWS ^ 1], -9),
        "counted": over(k, len, k) * ((k == 0) * 1 - (k == -2)),
        "together": over(0 * ROWS, np.sum, x),
        "WaveActiveSum(x)": over(k == 2, np.sum, x),
    }
    cases = {expression: np.where(k == 2, 0, values) for expression, values in cases.items()}
    check_cases(device, cases, columns, head, body, threads=THREADS)


def test_slangs_own_wave_operations(device):
    x, v, k = columns = [column[:64] for column in wave_inputs()]
    rows = ROWS[:64]
    running = np.maximum.accumulate(k.reshape(2, 32), axis=1).ravel()
    cases = {
        "WaveRotate(x, 3)": x[rows & 32 | (rows + 3) % 32],
        "WaveRotate(uint2(0, v), 3).y": v[rows & 32 | (rows + 3) % 32],
        "WaveClusteredRotate(k, 1, 8)": k[rows & ~7 | (rows + 1) % 8],
        "WaveMultiPrefixInclusiveMax(k, uint4(~0u))": running,
        "WavePrefixMax(k)": np.where(rows % 32, np.roll(running, 1), -(2**31)),
        "WaveGetWaveIndex()": rows // 32,
    }
    check_cases(device, cases, columns, language="slang", threads=(8, 8))


def test_sums_of_floats_go_in_pairs_on_each_device(device):
    def in_pairs(values):
        while len(values) > 1:
            odd = len(values) % 2
            values = np.concatenate([values[:odd], values[odd::2] + values[odd + 1 :: 2]])
        return values.sum()

    x, y, _ = columns = np.random.default_rng(3).normal(size=(3, len(ROWS))).astype(np.float32)
    cases = {
        "WaveActiveSum(x)": over(0 * ROWS, in_pairs, x),
        "WavePrefixSum(x)": over(0 * ROWS, in_pairs, x, below),
        "some": np.where(y > 0, over(y > 0, in_pairs, x), 0),
    }
    body = "float some = 0; if (y > 0) some = WaveActiveSum(x);"
    check_cases(device, cases, columns, body=body, threads=THREADS)


def test_barriers_and_group_shared_atomics(device):
    x, v, k = columns = wave_inputs()
    head = "groupshared float3 tile[80]; groupshared int total, least; groupshared uint bits[3];"
    body = """
        if (thread == 0) { total = 0; least = 9; bits[0] = 0; bits[1] = ~0u; bits[2] = 0; }
        tile[thread] = x;
        GroupMemoryBarrierWithGroupSync();
        float mirrored = tile[79 - thread].z;
        InterlockedAdd(total, k);
        InterlockedMin(least, k);
        InterlockedXor(bits[0], v);
        InterlockedAnd(bits[1], v | 5);
        GroupMemoryBarrier(); DeviceMemoryBarrier(); AllMemoryBarrier();
        DeviceMemoryBarrierWithGroupSync();
        InterlockedOr(bits[2], 1u << thread % 7);
        AllMemoryBarrierWithGroupSync();"""

    def in_group(function, values):
        return np.repeat(function.reduce(values.reshape(-1, GROUP), axis=1), GROUP)

    cases = {
        "mirrored": x.reshape(-1, GROUP)[:, ::-1].ravel(),
        "total": in_group(np.add, k),
        "least": in_group(np.minimum, k),
        "bits[0]": in_group(np.bitwise_xor, v),
        "bits[1]": 5,
        "bits[2]": 127,
    }
    check_cases(device, cases, columns, head, body, threads=THREADS)


def test_atomics_on_buffers(device):
    source = """
        RWStructuredBuffer<int> ints;
        RWStructuredBuffer<uint> tickets;
        RWStructuredBuffer<int64_t> wide;
        RWStructuredBuffer<Atomic<float>> floats;
        RWStructuredBuffer<Atomic<double>> doubles;
        RWStructuredBuffer<Atomic<half>> halves;
        RWStructuredBuffer<Atomic<uint>> counters;
        RWByteAddressBuffer bytes;
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {
            int n = int(id) - 100, old;
            uint ticket;
            InterlockedAdd(ints[0], 1, ticket);
            tickets[ticket] += 1;
            InterlockedMin(ints[1], n);
            InterlockedMax(ints[2], n);
            InterlockedCompareExchange(ints[3], 0, 7, old);
            if (old == 0) InterlockedAdd(ints[4], 1);
            InterlockedExchange(ints[5], n, old);
            InterlockedAdd(ints[6], old);
            InterlockedAdd(wide[0], int64_t(n) << 33);
            InterlockedMin(wide[1], int64_t(n) << 33);
            InterlockedOr(wide[2], int64_t(1) << id % 40);
            floats[0].add(0.5);
            floats[1].min(n);
            floats[2].max(-n);
            floats[3].reduceAdd(2);
            doubles[0].sub(0.25);
            halves[1].add(half(1));
            counters[0].increment();
            counters[1].decrement();
            counters[2].reduceMax(id);
            bytes.InterlockedAdd(0, id);
            bytes.InterlockedAddF32(4, 1.5);
            uint64_t before;
            bytes.InterlockedCompareExchangeU64(8, 0, 3, before);
        }"""
    sizes = {"ints": "7i4", "tickets": "256u4", "wide": "3i8", "floats": "4f4", "doubles": "1f8"}
    sizes |= {"halves": "2f2", "counters": "3u4", "bytes": "4u4"}
    buffers = {name: np.zeros(int(size[:-2]), size[-2:]) for name, size in sizes.items()}
    found = run_shader(device, source, buffers, groups=4, language="slang")
    total = sum(range(-100, 156))
    assert found["ints"][:5].tolist() == [256, -100, 155, 7, 1]
    assert found["ints"][5:].sum() == total
    assert (found["tickets"] == 1).all()
    assert found["wide"].tolist() == [total << 33, -100 << 33, 2**40 - 1]
    assert found["floats"].tolist() == [128, -100, 100, 512]
    assert found["doubles"].tolist() == [-64]
    assert found["halves"].tolist() == [0, 256]
    assert found["counters"].tolist() == [256, 2**32 - 256, 255]
    assert found["bytes"].tolist() == [sum(range(256)), np.float32(384).view(np.uint32), 3, 0]
