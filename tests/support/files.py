"""Small files in the current folder."""

import csv
from pathlib import Path


def write(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))


def text(name):
    return Path(name).read_bytes().decode()


def rows(name, **dialect):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **dialect))


def schema(*checks, columns="{}"):
    """Write s.yaml with these checks."""
    write("s.yaml", f"checks: [{', '.join(f'{{{c}}}' for c in checks)}]\ncolumns: {columns}")
