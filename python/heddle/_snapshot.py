from heddle._error import Error


class Snapshot:
    """What `Runtime.snapshot` saves, in the device's memory, for `Runtime.restore`."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def _open_capsule(self) -> object:
        capsule = self._capsule
        if capsule is None:
            raise Error("the snapshot is closed; take another")
        return capsule

    def close(self) -> None:
        """Frees the memory now, rather than with the last reference."""
        self._capsule = None

    def __enter__(self) -> "Snapshot":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
