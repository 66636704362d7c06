"""Random values, samples, splines and array edits as text, and layers to put them in."""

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
        "asset": f"@./file{number}.png@" if number % 2 else f'@`"./${{NAME}}{number}.png"`@',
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
            default = random.choice([value(random, type_name)] * 4 + ["AnimationBlock"])
            lines.append(f"{type_name} {name} = {default}")
        if random.random() < 0.5:
            lines.append(f"{type_name} {name}.timeSamples = {samples(random, type_name)}")
    return "\n".join(lines)


def stack(random, body, metadata=lambda: "", is_exact=False):
    """A prim with opinions in a root layer and a referenced one, and in a sublayer of each.

    With `is_exact`, mapping a time rounds nothing, so it cannot slip to a sample's other side.
    """
    scales = [1, 2, 0.5] + [0.3] * (not is_exact)
    rates = ["", "", "timeCodesPerSecond = 48", f"framesPerSecond = {12 if is_exact else 30}"]

    def offset():
        written = f"(offset = {random.randint(-6, 6) / 2}; scale = {random.choice(scales)})"
        return random.choice(["", written, written])

    def layer(heading, arc=""):
        prim = f'def Xform "A" (\n{arc}\n{metadata()}\n) {{\n{body()}\n}}'
        heading += f'\nexpressionVariables = {{ string NAME = "name{random.randrange(9)}" }}'
        return f"(\n{heading}\n{random.choice(rates)}\n)\n{prim}"

    heading = f"startTimeCode = {random.randint(-2, 9)}; subLayers = [@under.usd@ {offset()}]"
    return {
        "root": layer(heading, f"references = @part.usd@</A> {offset()}"),
        "under": layer(""),
        "part": layer(f"subLayers = [@base.usd@ {offset()}]"),
        "base": layer(""),
    }


def extrapolation(random, times, has_inner_loop):
    modes = ["held", "sloped(0.75)", "loop repeat", "loop reset"]
    if has_inner_loop:
        return random.choice(modes)
    mode = random.choice([*modes, "loop oscillate", "none", "linear", "linear"])
    has_boundary = mode.startswith("loop") and random.random() < 0.4
    return mode + f"({random.choice([*times, 1])})" * has_boundary


def spline(random, may_loop=True):
    """With an inner loop, OpenUSD lets hidden knots affect blocks, linear and oscillating
    extrapolation and regressive tangents. So a spline has either a loop or those."""
    times = sorted(random.sample(range(-4, 16), random.choice([0, 1, 2, 2, 3, 4, 6])))
    kind = random.choice(["bezier", "bezier", "hermite"])
    has_inner_loop = may_loop and bool(times) and random.random() < 0.25

    def tangent():
        widths = [0, 0.25, 0.5, 1] + [1.25, 3, 9] * (not has_inner_loop)
        width = [] if kind == "hermite" else [random.choice(widths)]
        algorithm = random.choice([[], [], [], ["autoEase"], ["custom"]])
        return f"({', '.join(map(str, [*width, random.randint(-8, 8) / 4, *algorithm]))})"

    lines = [kind]
    lines += [f"{end}: {extrapolation(random, times, has_inner_loop)}" for end in ("pre", "post")]
    if has_inner_loop:
        start = random.choice([*times, 1])
        counts = f"{random.randint(0, 2)}, {random.randint(0, 2)}"
        lines.append(f"loop: ({start}, {start + random.randint(1, 6) + 0.125}, {counts}, 1.5)")
    for time in times:
        values = [str(random.randint(-40, 40) / 4) for _ in range(random.choice([1, 1, 1, 2]))]
        posts = ["held", "linear", "linear", *[f"curve {tangent()}"] * 5]
        post = random.choice(posts + ["none"] * (not has_inner_loop))
        lines.append(f"{time}: {' & '.join(values)}; pre {tangent()}; post {post}")
    return "{\n" + ",\n".join(lines) + "\n}"


def edit(random, name):
    def step():
        literal, at, other = element(random, name), random.randint(-4, 4), random.randint(-4, 4)
        source, size = random.choice([literal, f"[{other}]"]), random.randint(0, 5)
        steps = [f"write {source} to [{at}]", f"insert {source} at [{at}]", f"erase [{at}]"]
        steps += [f"prepend {source}", f"append {source}", f"maxsize {size}"]
        fill = random.choice(["", f" fill {literal}"])
        return random.choice([*steps, f"minsize {size}{fill}", f"resize {size}{fill}"])

    return f"edit [{'; '.join(step() for _ in range(random.randint(1, 4)))}]"
