"""Makes layer stacks at random from a seed, with every kind of arc and list edit.

Few names are used, so that opinions meet. Arcs lead to weaker files, or to prims whose paths sort
later, and classes mostly have names of their own. That makes cycles rare.
"""

import re
from pathlib import Path
from random import Random

NAMES = "ABC"
CLASSES = "DE"
BENEATH_A_ROOT = re.compile(r"</\w/")
SETS = {"v": ["p", "q"], "w": ["r", "s"]}
EDITS = ["", "prepend ", "prepend ", "append ", "append ", "delete "]
OLD_EDITS = ["add ", "reorder "]  # OpenUSD does not compose these across apiSchemas
HEADS = ["def", "def", "def Xform", "def Xform", "def Scope", "over", "over Cube", "class"]
FEATURES = [
    "references",
    "payload",
    "inherits",
    "specializes",
    "variants",
    "relocates",
    "instances",
    "targets",
    "time",
]
# Each stack's layers, strongest first. A stack refers only to those after it.
STACKS = [["root", "under"], ["middle", "beneath"], ["leaf"]]


class RandomLayers:
    def __init__(self, seed, features=None):
        self.random = Random(seed)
        self.features = features or [name for name in FEATURES if self.chance(0.65)]
        # Where a target or a relocation leaves an instance, OpenUSD answers for whichever instance
        # it composed first.
        if "instances" in self.features:
            unwanted = self.random.choice([["instances"], ["targets", "relocates"]])
            self.features = [name for name in self.features if name not in unwanted]
        # A target that reaches a relocated path from outside its own arc may or may not be dropped.
        if {"relocates", "targets"} <= set(self.features):
            unwanted = self.random.choice([["targets"], ["inherits", "specializes"]])
            self.features = [name for name in self.features if name not in unwanted]
        self.any_prim_is_a_class = self.chance(0.15)
        self.trees = {name: self.tree("", 3) for stack in STACKS for name in stack}

    def chance(self, probability, feature=None):
        return self.random.random() < probability and (not feature or feature in self.features)

    def tree(self, parent, levels):
        """The paths of a layer's prims, each after its parent."""
        count = self.random.randint(2, 3) if not parent else self.random.randint(0, min(levels, 2))
        paths = []
        classes = [name for name in CLASSES if levels and self.chance(0.2 if parent else 0.6)]
        for name in self.random.sample(NAMES, count) + classes:
            paths += [f"{parent}/{name}", *self.tree(f"{parent}/{name}", levels - 1)]
        return paths

    def paths(self, stack):
        return sorted({path for name in stack for path in self.trees[name]})

    def edits(self, statement, items, kinds):
        """Up to two list-editing statements over some of the items."""
        items = sorted(set(items))
        lines = []
        for kind in sorted(set(self.random.sample(kinds, self.random.choice([1, 1, 2])))):
            chosen = self.random.sample(items, min(len(items), self.random.choice([1, 1, 2])))
            lines.append(f"{kind}{statement} = [{', '.join(chosen)}]")
        return lines if items else []

    def offset(self):
        if not self.chance(0.4, "time"):
            return ""
        return f" (offset = {self.random.choice([0, 4, -8])}; scale = {self.random.choice([1, 2])})"

    def arcs(self, level, path):
        def is_later(other):
            return other > path and not other.startswith(path + "/")

        later = [other for other in self.paths(STACKS[level]) if is_later(other)]
        targets = [f"<{other}>{self.offset()}" for other in later[:3]]
        for stack in STACKS[level + 1 :]:
            for other in ["", *self.random.sample(self.paths(stack), 2)]:
                targets.append(f"@./{stack[0]}.usd@{other and f'<{other}>'}{self.offset()}")
        parent = path.rpartition("/")[0]
        classes = ["/D", "/E", "/E/A", f"{parent}/D", f"{parent}/E", f"{path[:2]}/D"]
        if self.any_prim_is_a_class:
            classes += later[:4]
        elif set(path) & set(CLASSES):
            targets = []
            classes = [] if "E" in path else [other for other in classes if "E" in other]
        classes = [f"<{other}>" for other in classes if is_later(other)]
        if "instances" in self.features:
            # OpenUSD is not consistent about what an arc sees beneath an instance.
            targets, classes = (
                [item for item in items if not BENEATH_A_ROOT.search(item)]
                for items in (targets, classes)
            )
        lines = []
        for kind, probability, items in [
            ("references", 0.5 if not parent else 0.2, targets),
            ("payload", 0.1, targets),
            ("inherits", 0.2, classes),
            ("specializes", 0.15, classes),
        ]:
            if self.chance(probability, kind):
                lines += self.edits(kind, items, EDITS + OLD_EDITS)
        return lines

    def metadata(self, level, path, sets):
        lines = self.arcs(level, path)
        if self.chance(0.2):
            lines += self.edits("apiSchemas", ['"P"', '"Q"', '"R"'], EDITS)
        for flag, probability, feature in (
            ("active", 0.04, None),
            ("instanceable", 0.2, "instances"),
        ):
            if self.chance(probability, feature):
                lines.append(f"{flag} = {self.random.choice(['true', 'true', 'false'])}")
        if sets:
            lines.append(f"{self.random.choice(EDITS[:-1])}variantSets = {sets}")
        selections = [
            f'string {name} = "{self.random.choice([*choices, *choices, ""])}"'
            for name, choices in SETS.items()
            if self.chance(0.6 if name in sets else 0.2, "variants")
        ]
        return [*lines, f"variants = {{ {'; '.join(selections)} }}"] if selections else lines

    def properties(self, level, path):
        random = self.random
        # A list keeps a trace of every opinion, in order, where a value shows only the strongest.
        lines = [f"append rel trace = <{path}.t{random.randrange(9999)}>"]
        for name in random.sample("xyz", random.randint(0, 2)):
            lines.append(f"int {name} = {random.choice([random.randrange(9999)] * 6 + ['None'])}")
        if self.chance(0.3, "targets"):
            targets = [f"<{other}>" for other in [f"{path}/E.x", *self.paths(STACKS[level])]]
            if "relocates" in self.features:  # see the note on targets in __init__
                targets = [target for target in targets if target[1:3] == path[:2]]
            statement = random.choice(["rel link", "int x.connect"])
            lines += self.edits(statement, targets[::2], EDITS + OLD_EDITS)
        if self.chance(0.3, "time"):
            samples = ", ".join(f"{t}: {random.randrange(99)}" for t in random.sample(range(9), 2))
            lines.append(f"double moving.timeSamples = {{ {samples} }}")
        if self.chance(0.3):
            lines.append(f"double3 xformOp:translate = {tuple(random.sample(range(9), 3))}")
            lines.append('uniform token[] xformOpOrder = ["xformOp:translate"]')
        if self.chance(0.15):
            lines.append(f"reorder nameChildren = {random.sample(NAMES, 2)}")
        return lines

    def block(self, level, path, tree, nesting):
        """The metadata and the body of a prim or a variant."""
        sets = [name for name in SETS if nesting < 2 and self.chance(0.15, "variants")]
        lines = ["(", *self.metadata(level, path, sets), ") {", *self.properties(level, path)]
        lines += self.children(level, path, tree, nesting)
        for name in sets:
            lines.append(f'variantSet "{name}" = {{')
            for choice in SETS[name]:
                own_tree = self.tree(path, max(0, 3 - path.count("/")))[:3]
                lines += [f'"{choice}" ' + self.block(level, path, own_tree, nesting + 1)]
            lines.append("}")
        return "\n".join([*lines, "}"])

    def children(self, level, parent, tree, nesting):
        return [
            f'{self.random.choice(HEADS)} "{path[-1]}" ' + self.block(level, path, tree, nesting)
            for path in tree
            if path.rpartition("/")[0] == parent
        ]

    def relocates(self, level):
        paths = self.paths(STACKS[level])
        moves = {}
        for parent in self.random.sample(paths, 2):
            home = self.random.choice([parent, parent, parent[:2], *paths[:2]])
            target = "" if self.chance(0.1) else f"{home}/{self.random.choice('CFG')}"
            moves[f"{parent}/{self.random.choice(NAMES)}"] = target
        return ", ".join(f"<{source}>: <{target}>" for source, target in moves.items())

    def copies(self):
        """Prims with the same reference and nothing beneath them, which share their children."""
        level = self.random.randrange(len(STACKS))
        asset = f"@./{STACKS[level][0]}.usd@" if level else ""
        target = self.random.choice([path for path in self.paths(STACKS[level]) if len(path) == 2])
        return [f'def "{name}" (references = {asset}<{target}>) {{\n}}' for name in "PQ"]

    def layer(self, level, name):
        stack, tree = STACKS[level], self.trees[name]
        metadata = [f'defaultPrim = "{tree[0][1:]}"']
        if name != stack[-1]:
            metadata.append(f"subLayers = [@./{stack[-1]}.usd@{self.offset()}]")
        if self.chance(0.25, "time"):
            metadata.append(f"timeCodesPerSecond = {self.random.choice([12, 48])}")
        if self.chance(0.4, "relocates"):
            metadata.append(f"relocates = {{ {self.relocates(level)} }}")
        prims = self.children(level, "", tree, 0)
        if name == "root":
            prims += self.copies()
        return "\n".join(["#usda 1.0", "(", *metadata, ")", *prims, ""])

    def write(self, folder: Path):
        """Returns the path of the root layer."""
        folder.mkdir(parents=True, exist_ok=True)
        for level, stack in enumerate(STACKS):
            for name in stack:
                (folder / f"{name}.usd").write_text(self.layer(level, name))
        return folder / "root.usd"
