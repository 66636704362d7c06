"""USDZ packages: as OpenUSD reads them, as zip tools write them, and damaged."""

import io
import struct
import zipfile
from unittest import mock

import pytest

import heddle
from support.packages import Pipe, write_files, zipped

ROOT = '#usda 1.0\n(defaultPrim = "A")\ndef "A" (references = @parts/part.usda@) {}\n'
PART = '#usda 1.0\n(defaultPrim = "P")\ndef "P" {\ndouble size = 7\n}\n'
MEMBERS = {"root.usda": ROOT, "parts/part.usda": PART}
PLAIN = zipped(MEMBERS)
DEFLATED = zipped(MEMBERS, zipfile.ZIP_DEFLATED)


def open_package(folder, contents, inside=""):
    return heddle.Stage(f"{write_files(folder, {'scene.usdz': contents})}{inside}")


def patched(archive, offset, form, value, record=b"PK\1\2"):
    """With a number changed in the first record of a kind."""
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.index(record) + offset, value)
    return bytes(changed)


def wide():
    """Every size and offset is in the form of zip64."""
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 1):
        contents = zipped(MEMBERS, zipfile.ZIP_DEFLATED, zip64=True)
    return patched(contents, 16, "<I", 0xFFFFFFFF, b"PK\5\6")


def nested(depth):
    return zipped({"inner.usdz": nested(depth - 1)}) if depth > 1 else PLAIN


def test_paths_in_a_package_resolve_as_in_openusd(tmp_path, monkeypatch):
    usd = pytest.importorskip("pxr.Usd")
    found = ["a.txt", "./a.txt", "b.txt", "d.txt", "f.txt", "../c.txt", "w[1].txt", "in.usdz"]
    found += ["in.usdz[q.txt]", "root.usdz[q.txt]", "out.usdz[q.txt]", f"{tmp_path}/d.txt"]
    absent = {"./b.txt": "sub/b.txt", "c.txt": "sub/c.txt", "../../d.txt": "../d.txt"}
    paths = [*found, *absent]
    values = "".join(f"asset a{index} = @{path}@\n" for index, path in enumerate(paths))
    inner = zipped({"r.usda": "#usda 1.0", "q.txt": ""})
    members = {
        "top/root.usda": '#usda 1.0\ndef "P" (references = @../sub/layer.usda@</P>) {}',
        "sub/layer.usda": f'#usda 1.0\ndef "P" (references = @part.usda@) {{\n{values}}}',
        "top/part.usda": PART,
        "sub/in.usdz": inner,
        "top/root.usdz": inner,
    }
    empty = ["sub/a.txt", "top/a.txt", "top/b.txt", "c.txt", "top/f.txt", "f.txt", "sub/w[1].txt"]
    package = zipped(members | dict.fromkeys(empty, ""))
    scene = write_files(tmp_path, {"p.usdz": package, "d.txt": "", "out.usdz": inner})
    monkeypatch.chdir(tmp_path.parent)
    ours, theirs = heddle.Stage(scene), usd.Stage.Open(str(scene))
    assert ours.get("/P.size") == theirs.GetAttributeAtPath("/P.size").Get() == 7
    for index, path in enumerate(paths):
        resolved = theirs.GetAttributeAtPath(f"/P.a{index}").Get().resolvedPath
        assert bool(resolved) == (path in found)
        assert ours.get(f"/P.a{index}") == (resolved or f"{scene}[{absent[path]}]")


def test_a_package_that_openusd_writes_opens(tmp_path):
    utilities = pytest.importorskip("pxr.UsdUtils")
    root = write_files(tmp_path / "source", MEMBERS)
    assert utilities.CreateNewARKitUsdzPackage(str(root), str(tmp_path / "flat.usdz"))
    assert heddle.Stage(tmp_path / "flat.usdz").get("/A.size") == 7


ACCEPTED = {
    "stored": PLAIN,
    "deflated": DEFLATED,
    "data descriptors": zipped(MEMBERS, zipfile.ZIP_DEFLATED, Pipe),
    "zip64 descriptors": zipped(MEMBERS, stream=Pipe, zip64=True),
    "zip64": wide(),
    "a folder": zipped(
        {"robot/": "", **{f"robot/{name}": MEMBERS[name] for name in sorted(MEMBERS)}}
    ),
    "a folder's contents": zipped({"parts/": "", **dict(reversed(MEMBERS.items()))}),
    "the root last": zipped(
        {"._root.usda": "\0", "a.png": "\0", **dict(reversed(MEMBERS.items()))}
    ),
    "odd names": zipped({"./root": ROOT, ".\\parts\\part.usda": PART}),
    "a comment": PLAIN[:-2] + b"\7\0comment",
    "padding": PLAIN + bytes(100),
    "nesting": nested(16),
}


@pytest.mark.parametrize("habit", ACCEPTED)
def test_what_zip_tools_write_opens(tmp_path, habit):
    assert open_package(tmp_path, ACCEPTED[habit]).get("/A.size") == 7


def test_members_are_named_in_brackets_and_formats_go_by_content(tmp_path):
    scene = '#usda 1.0\ndef "A" (references = @pack.usd[inner.usdz[parts/./part.usda]]@) {}\n'
    scene += (
        'def "B" (references = @pack.usd@) {}\ndef "C" (references = @pack.usd[inner.usdz]@) {}'
    )
    stage = heddle.Stage(write_files(tmp_path, {"text.usdz": scene, "pack.usd": nested(2)}))
    assert [stage.get(f"/{name}.size") for name in "ABC"] == [7, 7, 7]
    assert [layer.removeprefix(f"{tmp_path}/") for layer in stage.layers()] == [
        "pack.usd[inner.usdz[parts/part.usda]]",
        "pack.usd[inner.usdz[root.usda]]",
        "text.usdz",
    ]


REFUSED = {
    "fails its checksum": PLAIN.replace(b"size = 7", b"size = 8"),
    "cannot be decompressed": patched(DEFLATED, 24, "<I", len(ROOT) - 1),
    "impossible size": patched(DEFLATED, 24, "<I", 2**30),
    "limit of 1 GiB": patched(DEFLATED, 24, "<I", 2**31),
    "runs past the end": patched(PLAIN, 20, "<I", 2**20),
    "not where the directory says": patched(PLAIN, 42, "<I", 1),
    "directory does not fit": patched(PLAIN, 10, "<H", 60000, b"PK\5\6"),
    "limit of 1000000 members": patched(wide(), 32, "<Q", 2**40, b"PK\6\6"),
    "encrypted": patched(PLAIN, 8, "<H", 1),
    "not by deflate": patched(PLAIN, 10, "<H", 12),
    "holds no USD layer": zipped({"skin.png": "\0"}),
    r"any of: a.usda, b.usda; name one, as in .*usdz\[a.usda\]": zipped(
        {"skin.png": "\0", "a.usda": PART, "b.usda": PART}
    ),
    "limit of 16 packages": nested(17),
    r"but .*\[Parts/part.usda\] does": zipped({"root.usda": ROOT, "Parts/part.usda": PART}),
    "cycle": zipped({"root.usda": "#usda 1.0\n(subLayers = [@scene.usdz@])"}),
}


@pytest.mark.parametrize("problem", REFUSED)
def test_what_cannot_be_read_is_refused(tmp_path, problem):
    with pytest.raises(heddle.Error, match=problem):
        open_package(tmp_path, REFUSED[problem])


def test_a_wrong_member_gets_a_list(tmp_path):
    with pytest.raises(heddle.Error, match=r"the package holds: root\.usda, parts/part\.usda"):
        open_package(tmp_path, PLAIN, "[absent.usda]")
    with pytest.raises(heddle.Error, match=r"\[root\.usda\] is not a usdz package"):
        open_package(tmp_path, PLAIN, "[root.usda[more.usda]]")


def test_every_truncation_is_refused(tmp_path):
    whole = nested(2)
    for length in range(4, len(whole)):
        with pytest.raises(heddle.Error, match="truncated or damaged"):
            open_package(tmp_path, whole[:length])


def test_a_zipped_folder_with_several_layers_has_no_root(tmp_path):
    contents = zipped({"robot/": "", "robot/part.usda": PART, "robot/other.usda": PART})
    with pytest.raises(heddle.Error, match=r"any of: robot/part\.usda, robot/other\.usda"):
        open_package(tmp_path, contents)
    assert open_package(tmp_path, contents, "[robot/other.usda]").prims() == ["/P"]


def test_what_packages_unpack_to_is_limited(tmp_path):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("root.usda", PART)
        archive.filelist[0].file_size = archive.filelist[0].compress_size = 5 << 30
    with pytest.raises(heddle.Error, match="limit of 4 GiB more than their size"):
        open_package(tmp_path, output.getvalue())
