"""Writes the first inputs and a dictionary for each fuzz target: seeds.py FOLDER"""

import io
import re
import sys
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tests" / "usd"))

from crate_scenes import CONSTRUCTS, small_scenes, write_crates  # noqa: E402

# Before 0.4 the tables are not compressed, so a changed byte changes one thing.
CRATE_VERSIONS = ["0.0.1", "0.2.0", "0.6.0", "0.16.0"]
ZIP_WORDS = [b"PK\1\2", b"PK\3\4", b"PK\5\6", b"PK\6\6", b"PK\6\7", b"PK\7\10", b"\xff" * 4]
ZIP_WORDS += [b"\1\0\10\0", b"\1\0\30\0", b".usda", b".usdc", b".usdz", b"../", b"\\", b"[", b"]"]


def text_seeds():
    scenes = REPOSITORY / "tests" / "usd" / "scenes"
    seeds = [path.read_text() for path in sorted(scenes.rglob("*.usda"))]
    seeds += small_scenes(max(CONSTRUCTS))
    seeds += [path.read_text() for path in sorted(Path(__file__).parent.glob("scenes/*.usda"))]
    return [seed.encode() for seed in seeds]


def crate_seeds(folder):
    for version in CRATE_VERSIONS:
        for path in write_crates(folder, version, small_scenes(int(version.split(".")[1]))):
            yield path.read_bytes()


def package(members, method=zipfile.ZIP_STORED, is_wide=False):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.comment = b"a comment" * is_wide
        for name, contents in members.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type = method
            with archive.open(entry, "w", force_zip64=is_wide) as member:
                member.write(contents)
    return output.getvalue()


def zip_seeds(crate):
    part = b'#usda 1.0\ndef "A" {\n asset picture = @wall.png@\n}\n'
    inner = package({"a.usda": part})
    root = b"#usda 1.0\n(subLayers = [@parts/a.usda@, @inner.usdz@, @inner.usdz[a.usda]@])\n"
    nested = {"root.usda": root, "parts/": b"", "parts/a.usda": part, "inner.usdz": inner}
    for members in ({}, {"a.usdc": crate}, {"wall.png": b"PNG", "größe/a.usd": part}, nested):
        yield package(members)
        yield package(members, zipfile.ZIP_DEFLATED)
        yield package(members, is_wide=True)


def text_words():
    """The keywords are the short words that the USD layer's source has in quotes."""
    sources = (REPOSITORY / "src" / "usd").rglob("*.c")
    quoted = (re.findall(rb'"([\w:!.]{2,24})"', path.read_bytes()) for path in sources)
    symbols = b"@@@ ''' \"\"\" [] = </A> <../B.c> @1.usda@ ` ${A} /* */ 1e308 -0 \\x \n#usda"
    return {word for words in quoted for word in words} | set(symbols.split(b" "))


def crate_words():
    """The last two bytes of a handle: each type, as plain, inlined, an array and so on."""
    handles = {bytes([kind, flags]) for kind in range(1, 62) for flags in (0, 16, 64, 128, 160)}
    return handles | {b"\xff" * 4, b"\xff" * 8, b"\0" * 8, b"{a=b}", b"{a=}", b"[]"}


def write_target(folder, seeds, words):
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (folder / "seeds" / f"{index:03}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(words))
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))


def main(folder):
    crates = list(crate_seeds(folder / "written"))
    write_target(folder / "text", text_seeds(), text_words())
    write_target(folder / "crate", crates, crate_words())
    write_target(folder / "zip", zip_seeds(min(crates, key=len)), ZIP_WORDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
