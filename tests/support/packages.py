"""Zip archives, written in the ways that tools write them."""

import io
import zipfile

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1234\n"


class Pipe(io.BytesIO):
    """Cannot seek, so sizes follow each member in a data descriptor."""

    def seek(self, *_):
        raise OSError


def zipped(members, compression=zipfile.ZIP_STORED, stream=io.BytesIO, zip64=False):
    """The bytes of an archive of `members`, which maps names to text or bytes."""
    output = stream()
    with zipfile.ZipFile(output, "w", compression) as archive:
        for name, contents in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(contents.encode() if isinstance(contents, str) else contents)
    return output.getvalue()


def write_files(folder, files):
    """Writes `files`, which maps names to text or bytes, and returns the path of the first."""
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder / next(iter(files))
