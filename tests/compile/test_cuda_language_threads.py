"""Whole kernels from language/, on each device: barriers, warp calls, atomics, common habits."""

from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

KERNELS = Path(__file__).parent / "language"


def source(name):
    return (KERNELS / f"{name}.cu").read_text()


def whole_numbers(limit, shape):
    return np.random.default_rng(1).integers(0, limit, shape)


def test_common_habits(run_kernel):
    data = np.random.default_rng(2).random((2, 64), np.float32)
    found = run_kernel(source("habits"), data, shape=(64, 8), block=(64,), grid=(1,))
    thread = np.arange(64)
    for x, results in zip(data, found, strict=True):
        expected = [
            3**2 + (thread + 3) ** 2 + 4.5**2,
            2 * np.clip(x, 0.25, 0.5),
            np.where(x < 0.5, 10 + 10 * (thread % 4), -x),
            3 ** (thread % 5),
            8 * x[::-1],
            np.full(64, x[6]),
            x,
            thread % 32,
        ]
        assert_array_equal(results.T, expected)


def test_barriers_and_shared_memory(run_kernel):
    values = whole_numbers(9, (3, 12, 96))
    data = values.reshape(3, -1).astype(np.float32)
    found = run_kernel(
        source("blocks"), data, shape=(12, 6, 96), block=(96,), grid=(2, 3, 2), shared=96 * 4
    )
    thread = np.arange(96)
    stays = (thread >= 32) & (thread < 80)
    expected = [
        values[..., ::-1] - 2 * np.roll(values, -1, axis=-1),
        values.sum(axis=-1, keepdims=True) - values.cumsum(axis=-1),
        (values > 4).sum(axis=-1, keepdims=True),
        1 + 4 + 16 * 2,
        stays * values[..., (111 - thread) % 96],
        stays * np.arange(12)[:, None],
    ]
    assert_array_equal(found, np.stack(np.broadcast_arrays(*expected), axis=2))


def warp_results(value, warp):
    lane = np.arange(len(value))

    def mask(chosen):
        return (chosen.astype(np.int64) << lane).sum(axis=-1)

    return [
        value[5],
        value[lane // 4 * 4 + (lane + 3) % 4],
        value[np.where(lane >= 3, lane - 3, lane)],
        value[np.where(lane % 8 >= 1, lane - 1, lane)],
        value[np.where(lane % 8 < 6, lane + 2, lane)],
        value[lane ^ 6],
        value[lane & ~4],  # an earlier segment can be read, and a later one cannot
        value[lane ^ 1],
        mask(value & 2 != 0),
        (warp == 1) + 2 * (warp != 0),
        mask(value[:, None] % 3 == value % 3),
        3 * (warp != 1),
        value.sum() - 1000 * value.max(),
        np.where(lane % 2, sum(value[lane ^ step] for step in (0, 2, 4, 6)), value[2]),
        np.where(lane < 4, -value[7], value[0]),
        1,
        value[lane ^ 7],
        (lane >= 3) * mask(lane >= 3),
    ]


def test_warp_calls(run_kernel):
    values = whole_numbers(100, (2, 72))
    data = values.astype(np.float32)
    found = run_kernel(source("warps"), data, dtype="int", shape=(18, 72), block=(8, 9), grid=(1,))
    for environment, warp in np.ndindex(2, 3):
        lanes = slice(32 * warp, 32 * warp + 32)
        expected = np.array(np.broadcast_arrays(*warp_results(values[environment, lanes], warp)))
        assert_array_equal(found[environment, :, lanes], expected.astype(np.int32))


def test_atomics(run_kernel):
    blocks, threads = 251, 64
    count = blocks * threads
    values = whole_numbers(200, count)
    data = values[None].astype(np.float32)
    found = run_kernel(
        source("atomics"), data, dtype="double", shape=(22,), block=(threads,), grid=(blocks,)
    )
    total = values.sum()
    sums = [total, -total, -values.max(), values.max(), 3 * count, blocks]
    bits = [count % 100, -count % 100, 2**20 - 1, 2**32 - 2**20, np.bitwise_xor.reduce(values)]
    wide = [total << 24, total / 2, total / 4]
    assert_array_equal(found[0], [*sums, *bits, *wide, *np.bincount(values % 8)])
