"""Seeded random animation, which must have the same values as in OpenUSD."""

from random import Random

import pytest

pytest.importorskip("pxr")

from usd_reference import compare_stage, dump

REAL_TYPES = {
    **{
        f"{name}{size if size > 1 else ''}": size
        for name in ("half", "float", "double")
        for size in (1, 2, 3, 4)
    },
    **dict.fromkeys(("color3h", "point3f", "normal3d"), 3),
    **dict.fromkeys(("quath", "quatf", "quatd"), 4),
    **dict.fromkeys(("timecode", "duration"), 1),
}
TYPES = [*REAL_TYPES, "matrix2d", "int", "int2", "bool", "token", "asset"]


def element(random, name):
    if name.startswith("quat"):
        parts = [random.gauss(0, 1) * random.choice([1, 1, 0.001]) for _ in range(4)]
        return str(tuple(part / sum(other**2 for other in parts) ** 0.5 for part in parts))
    if name in REAL_TYPES:
        parts = tuple(random.uniform(-9, 9) for _ in range(REAL_TYPES[name]))
        return str(parts if len(parts) > 1 else parts[0])
    number = random.randrange(99)
    return {
        "matrix2d": f"({element(random, 'double2')}, {element(random, 'double2')})",
        "int": f"{number}",
        "int2": f"({number}, {-number})",
        "bool": f"{number % 2}",
        "token": f'"word{number}"',
        "asset": f"@./file{number}.png@",
    }[name]


def value(random, name):
    if random.random() < 0.12:
        return "None"
    if name.endswith("[]"):
        count = random.choice([2, 2, 2, 2, 0, 3])
        return f"[{', '.join(element(random, name[:-2]) for _ in range(count))}]"
    return element(random, name)


def samples(random, name):
    times = [random.randint(-8, 40) / 2 for _ in range(random.randint(0, 5))]
    return "{" + ", ".join(f"{time}: {value(random, name)}" for time in times) + "}"


def opinions(random, attributes):
    lines = []
    for name, type_name in attributes.items():
        if random.random() < 0.3:
            lines.append(f"{type_name} {name} = {value(random, type_name)}")
        if random.random() < 0.5:
            lines.append(f"{type_name} {name}.timeSamples = {samples(random, type_name)}")
    return "\n".join(lines)


@pytest.fixture
def check(build_folder, tmp_path):
    """Compares the stage of the layer named "root", for each seed."""

    def check_seeds(make_layers, count):
        roots = []
        for seed in range(count):
            folder = tmp_path / str(seed)
            folder.mkdir()
            for name, text in make_layers(Random(seed)).items():
                (folder / f"{name}.usda").write_text(f"#usda 1.0\n{text}\n")
            roots.append(folder / "root.usda")
        times = ",".join(str(step * 1.75) for step in range(-6, 20))
        for ours, root in zip(dump(build_folder, "--times", times, *roots), roots, strict=True):
            compare_stage(ours, root)

    return check_seeds


def sampled_layers(random):
    attributes = {f"one_{name}": name for name in TYPES}
    attributes |= {f"many_{name}": f"{name}[]" for name in TYPES}
    start = f"startTimeCode = {random.randint(-2, 9)}"
    return {
        "root": f"({start}; subLayers = [@under.usda@])\n"
        f'def "A" (references = @part.usda@</Part>) {{\n{opinions(random, attributes)}\n}}',
        "under": f'over "A" {{\n{opinions(random, attributes)}\n}}',
        "part": f'def "Part" {{\n{opinions(random, attributes)}\n}}',
    }


def test_samples(check):
    check(sampled_layers, 20)
