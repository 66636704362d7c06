"""Builds crate files by hand, to hold what OpenUSD would never write. The version is 0.2, whose
tables are plain records."""

from struct import pack

ARRAY, INLINED, COMPRESSED = 1 << 63, 1 << 62, 1 << 61
INT, FLOAT, DOUBLE, STRING, TOKEN, ASSET = 3, 8, 9, 10, 11, 12
DICTIONARY, TOKEN_EDIT, PATH_EDIT, TOKEN_VECTOR = 31, 32, 34, 41
SAMPLES, WRAPPED, UNREGISTERED = 46, 52, 53
ATTRIBUTE, PRIM, PSEUDO_ROOT, RELATIONSHIP, VARIANT, VARIANT_SET = 1, 6, 7, 8, 10, 11
HEADER_BYTES = 88


def vector(items):
    return pack("<Q", len(items)) + b"".join(items)


def inlined(kind, content):
    return INLINED | kind << 48 | content


class Crate:
    """A path is a tuple of its elements, and a property's element starts with a dot."""

    def __init__(self):
        self.values = b""
        self.tokens = {"": 0}
        self.paths = {(): 0}
        self.fields, self.field_sets, self.specs = [], [], []

    def token(self, text):
        """Its number, as a token and as a string."""
        return self.tokens.setdefault(text, len(self.tokens))

    def path(self, *elements):
        for length in range(len(elements) + 1):
            self.paths.setdefault(elements[:length], len(self.paths))
        return self.paths[elements]

    def next_handle(self, kind, flags=0):
        return flags | kind << 48 | HEADER_BYTES + len(self.values)

    def value(self, kind, data, flags=0):
        handle = self.next_handle(kind, flags)
        self.values += data
        return handle

    def word(self, text):
        return inlined(TOKEN, self.token(text))

    def names(self, *names):
        return self.value(TOKEN_VECTOR, vector([pack("<I", self.token(name)) for name in names]))

    def array(self, kind, form, items):
        return self.value(kind, pack(f"<II{len(items)}{form}", 1, len(items), *items), ARRAY)

    def path_list(self, *elements):
        return self.value(PATH_EDIT, b"\3" + vector([pack("<I", self.path(*elements))]))

    def dictionary(self, **entries):
        packed = [pack("<IQQ", self.token(key), 8, handle) for key, handle in entries.items()]
        return self.value(DICTIONARY, vector(packed))

    def field_set(self, **fields):
        start = len(self.field_sets)
        for name, handle in fields.items():
            self.field_sets.append(pack("<I", len(self.fields)))
            self.fields.append(pack("<IIQ", 0, self.token(name), handle))
        self.field_sets.append(b"\xff" * 4)
        return start

    def spec(self, elements, kind, field_set=None, **fields):
        field_set = self.field_set(**fields) if field_set is None else field_set
        self.specs.append(pack("<III", self.path(*elements), field_set, kind))

    def prim(self, name="A", **fields):
        """The one root prim."""
        self.spec((), PSEUDO_ROOT, primChildren=self.names(name))
        self.spec((name,), PRIM, **fields)

    def attribute(self, type_name, name="a", **fields):
        """The one property of the one root prim."""
        self.prim(properties=self.names(name))
        self.spec(("A", f".{name}"), ATTRIBUTE, typeName=self.word(type_name), **fields)

    def path_records(self, start):
        children = {path: [] for path in self.paths}
        for path in list(self.paths)[1:]:
            children[path[:-1]].append(path)
        records = bytearray()

        def add(path, has_sibling):
            element = path[-1] if path else ""
            flags = bool(children[path]) | has_sibling << 1 | element.startswith(".") << 2
            records.extend(pack("<III", self.paths[path], self.token(element[flags >> 2 :]), flags))
            link = len(records)
            records.extend(bytes(8 * (flags & 3 == 3)))
            for child in children[path]:
                add(child, child != children[path][-1])
            if flags & 3 == 3:
                records[link : link + 8] = pack("<Q", start + len(records))

        add((), False)
        return bytes(records)

    def finish(self):
        start = HEADER_BYTES + len(self.values)
        paths = pack("<Q", len(self.paths)) + self.path_records(start + 8)
        texts = "".join(f"{text}\0" for text in self.tokens).encode()
        sections = {
            b"PATHS": paths,
            b"TOKENS": pack("<QQ", len(self.tokens), len(texts)) + texts,
            b"STRINGS": vector([pack("<I", index) for index in self.tokens.values()]),
            b"FIELDS": vector(self.fields),
            b"FIELDSETS": vector(self.field_sets),
            b"SPECS": vector(self.specs),
        }
        contents = []
        for name, data in sections.items():
            contents.append(pack("<16sQQ", name, start, len(data)))
            start += len(data)
        header = pack("<8s8sQ64x", b"PXR-USDC", b"\0\2", start)
        return header + self.values + b"".join(sections.values()) + vector(contents)
