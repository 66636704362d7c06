"""Measures the figures in docs/performance.md, and fails if a GPU misses a target."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import device_seconds, host_seconds, show, start_seconds

import heddle

SIDE = 64  # pixels
BT601 = (0.299, 0.587, 0.114)


def write_scene(folder, arguments, variables):
    """The given scene at 64x64, listing only `variables`."""
    path = folder / f"{len(variables)}-{variables[0]}.usda"
    listed = ", ".join(f"<{name}>" for name in variables)
    idle = () if "LdrGrayscale" in variables else ("LdrGrayscale", "Luma")
    overs = "".join(f'over "{name}" (active = false) {{}}\n' for name in idle)
    path.write_text(f"""#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Z"
    subLayers = [@{arguments.scene.resolve()}@]
)
over "Render" {{
    over "{arguments.product}" {{
        uniform int2 resolution = ({SIDE}, {SIDE})
        rel orderedVars = [{listed}]
        {overs}
    }}
}}
""")
    return path


def check_gray(sim):
    colors = sim.tensor("LdrColor").numpy()
    gray = sim.tensor("LdrGrayscale").numpy()
    error = np.abs(gray[..., 0] - colors[..., :3].astype(np.float32) @ np.float32(BT601)).max()
    assert error <= 1.001, f"the gray image is {error} from BT.601"
    assert (colors[0] != colors[-1]).any(), "the environments do not differ"


def pytorch_rivals(colors):
    """Seconds for a device copy, and for the same arithmetic under torch.compile."""
    import torch

    def gray_levels(red, green, blue):
        return (BT601[0] * red + BT601[1] * green + BT601[2] * blue).clamp(0, 255)

    @torch.compile
    def by_channel(image):
        red, green, blue, alpha = image.unbind(-1)
        gray = gray_levels(red, green, blue).to(torch.uint8)
        return torch.stack([gray, gray, gray, alpha], -1)

    @torch.compile
    def by_packed_pixel(pixels):
        gray = gray_levels(pixels & 255, pixels >> 8 & 255, pixels >> 16 & 255).to(torch.int32)
        return gray * 0x010101 | pixels & -0x1000000

    source = torch.from_numpy(colors).cuda()
    copy, packed = torch.empty_like(source), source.view(torch.int32)
    difference = by_channel(source).short() - by_packed_pixel(packed).view(torch.uint8)
    assert difference.abs().max() <= 1
    works = (
        lambda: copy.copy_(source),
        lambda: by_channel(source),
        lambda: by_packed_pixel(packed),
    )
    return [device_seconds(work, "cuda", 100) for work in works]


def measure_node(scene, device):
    envs = 256 if device == "cpu" else 8192
    print(f"The grayscale node on {envs:,} random {SIDE}x{SIDE} images")
    colors = np.random.default_rng(0).integers(0, 256, (envs, SIDE, SIDE, 4), np.uint8)
    with heddle.Runtime(scene, envs, device=device, strict=True) as sim:
        sim.feed("LdrColor", colors)
        node = device_seconds(sim.step, device, 10 if device == "cpu" else 100)
        check_gray(sim)
        show("Heddle", f"{node * 1e6:.1f} us")
        if device == "cpu":
            return True
        host = host_seconds(sim)
    copy, compiled, packed = pytorch_rivals(colors)
    show("device copy of the same bytes", f"{copy * 1e6:.1f} us")
    show("torch.compile", f"{compiled * 1e6:.1f} us")
    show("torch.compile, rewritten on packed pixels", f"{packed * 1e6:.1f} us")
    verdicts = [
        show("time against the copy (at most 1.5)", f"{node / copy:.2f}x", node <= 1.5 * copy),
        show(
            "speed against torch.compile (at least 3)",
            f"{compiled / node:.2f}x",
            compiled >= 3 * node,
        ),
        show("host time of step() (at most 20 us)", f"{host * 1e6:.1f} us", host <= 20e-6),
    ]
    return all(verdicts)


def moving_step(sim):
    """Gives every shape but the ground its own place in each environment, and returns a step
    that first moves them all."""
    transforms = sim.tensor("instance.transform")
    if sim.device == "cpu":
        positions, to_device = np.from_dlpack(transforms)[..., :2, 3], np.asarray
    else:
        import torch

        positions = torch.from_dlpack(transforms)[..., :2, 3]
        to_device = lambda array: torch.from_numpy(array).cuda()  # noqa: E731
    moves = np.array(["Ground" not in path for path in transforms.labels], np.float32)[:, None]
    shift = to_device(
        np.random.default_rng(1).uniform(-0.1, 0.1, positions.shape).astype("f4") * moves
    )

    positions += shift  # so that they differ after an even number of steps too

    def step():
        positions[...] += shift
        shift[...] *= -1
        sim.step()

    return step


def measure_frames(scene, device, title, has_node):
    envs = 16 if device == "cpu" else 4096
    print(f"The demo scene in {envs:,} moving environments at {SIDE}x{SIDE}: {title}")
    cold, warm = start_seconds(scene, envs, device)
    with heddle.Runtime(scene, envs, device=device, strict=True) as sim:
        seconds = device_seconds(moving_step(sim), device, 10)
        show("frames per second, over all environments", f"{envs / seconds:,.0f}")
        show("one step", f"{seconds * 1e3:.2f} ms")
        show("a new process, to its first frame", f"{cold:.2f} s cold, {warm:.2f} s from the cache")
        show("device memory", f"{sim.memory_bytes / 2**20:.1f} MiB")
        if not has_node:
            distances = sim.tensor("DistanceToCameraSD").numpy()
            assert distances.min() > 0 and len(np.unique(distances[:, SIDE // 2])) > envs
            return True
        check_gray(sim)
        host = None if device == "cpu" else host_seconds(sim, bursts=20)
        return host is None or show(
            "host time of step() (at most 20 us)", f"{host * 1e6:.1f} us", host <= 20e-6
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--scene",
        type=Path,
        default=heddle.example(),
        help="with LdrColor and LdrGrayscale, Z up, in metres",
    )
    parser.add_argument("--product", default="Demo", help="its RenderProduct under /Render")
    parser.add_argument("--node-only", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        color = write_scene(Path(temporary), arguments, ["LdrColor", "LdrGrayscale"])
        with heddle.Runtime(color, device=arguments.device) as sim:
            device = sim.device
            print(f"Heddle {heddle.__version__} on {device} ({sim.device_name})")
        verdicts = [measure_node(color, device)]
        if not arguments.node_only:
            depth = write_scene(Path(temporary), arguments, ["DistanceToCameraSD"])
            verdicts.append(measure_frames(color, device, "shadowed colour, then the node", True))
            verdicts.append(measure_frames(depth, device, "distance alone", False))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
