"""The node alone, on arrays. It needs no scene, and no GPU."""

from pathlib import Path

import numpy as np

import heddle

NODE = Path(__file__).with_name("NODE_FILE.usda")


def test_gain_scales_the_colors_and_keeps_alpha():
    # A size that no block divides shows a wrong bounds test.
    image = np.random.default_rng(0).integers(0, 256, (21, 35, 4), np.uint8)
    with heddle.Node(NODE, device="cpu", strict=True) as node:
        result = node.run({"Image": image, "gain": 2})["Result"]
    np.testing.assert_array_equal(result[..., :3], np.minimum(image[..., :3] * 2.0, 255))
    np.testing.assert_array_equal(result[..., 3], image[..., 3])
