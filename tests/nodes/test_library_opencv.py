"""The NumPy models that the node library is tested with, against OpenCV."""

import numpy as np
import pytest

from support import sensor_models as models

cv2 = pytest.importorskip("cv2")


def test_lenses():
    rays = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    intrinsics = np.array([50, 55, 31, 24.5])
    matrix = np.array([[50, 0, 31], [0, 55, 24.5], [0, 0, 1]])
    points, still = np.c_[rays, np.ones(200)][:, None], np.zeros(3)
    for model, lens, theirs in [
        ("pinhole", models.PINHOLE, cv2),
        ("fisheye", models.FISHEYE, cv2.fisheye),
    ]:
        expected, _ = theirs.projectPoints(points, still, still, matrix, np.array([*lens.values()]))
        ours = models.project(rays, intrinsics, model, lens)
        np.testing.assert_allclose(ours, expected.reshape(-1, 2), atol=1e-9)


@pytest.mark.parametrize("sigma", [0.4, 2.5])
def test_gaussian(sigma):
    image = np.random.default_rng(0).random((20, 30, 3))
    side = 2 * int(np.ceil(3 * sigma)) + 1
    expected = cv2.GaussianBlur(image, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(models.gaussian(image, sigma), expected, atol=1e-9)


@pytest.mark.parametrize("pattern", models.PATTERNS)
def test_bilinear_demosaic(pattern):
    raw = np.random.default_rng(0).integers(0, 4096, (20, 30), np.uint16)
    expected = cv2.cvtColor(raw, getattr(cv2, f"COLOR_Bayer{pattern}2RGB"))
    inside = np.s_[1:-1, 1:-1]  # OpenCV copies the border from its neighbours
    np.testing.assert_allclose(models.bilinear(raw, pattern)[inside], expected[inside], atol=0.5)
