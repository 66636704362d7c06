"""Follows docs/first-node.md, block by block."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

PAGE = Path(__file__).parents[2] / "docs/first-node.md"


def apply_diff(folder, diff):
    """Each part is "--- FILE" and one hunk. All are saved at once."""
    texts = {}
    for part in diff.split("--- ")[1:]:
        name, *lines = part.splitlines(keepends=True)
        path = folder / name.strip()
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = texts.get(path) or path.read_text()
        assert text.count(old) == 1, old
        texts[path] = text.replace(old, new)
    for path, text in texts.items():
        path.write_text(text)


def assert_vignette(folder, falloff):
    color, result = (
        np.asarray(Image.open(folder / f"View/{name}.0000.png"))[..., :3].astype(int)
        for name in ("LdrColor", "Result")
    )
    v, u = np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in color.shape[:2]), indexing="ij")
    gain = 1.5 * (1 - falloff * (u * u + v * v) / 2)
    assert np.abs(result - np.minimum(color * gain[..., None], 255)).max() < 1.01


def test_the_tutorial(program, watch, tmp_path, device):
    blocks = re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL)
    folder, running, said = tmp_path, None, ""

    def spell(line):
        name, *arguments = shlex.split(line)
        arguments += ["--device", device] if arguments[0] == "run" else []
        return {"heddle": program, "python": sys.executable}[name], *arguments

    def run(*arguments):
        done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0 and "warning" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    for (kind, text), (next_kind, next_text) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "diff":
            apply_diff(folder, text)
            if running and next_kind == "text":
                assert next_text.strip() in running.wait_for("Waiting for a fix")
            elif running:
                running.wait_for("Waiting for an edit")
                assert_vignette(folder / "out", 0.8)
        elif kind == "python" and text.startswith("def test"):
            with (folder / "test_Vignette.py").open("a") as tests:
                tests.write("\n\n" + text)
        elif kind == "python":
            run(sys.executable, "-c", text)
        for line in text.splitlines() if kind == "sh" else []:
            if running:
                assert running.interrupt() == 0
                running = None
            if line.startswith("cd "):
                folder /= line[3:]
            elif "--watch" in line:
                assert_vignette(folder / "out", 0)
                running = watch(*spell(line)[1:], folder=folder)
                running.wait_for("Waiting for an edit")
            else:
                said += run(*spell(line))
    assert "2 passed" in said and "Device time in a frame" in said
    assert_vignette(folder / "fed", 0.3)
