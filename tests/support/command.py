import io
import json
from dataclasses import dataclass

import pyarrow.parquet as pq
import pytest

from prepchecks_start.command import main
from tests.support.files import schema


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder: the words of a line, then further arguments."""
    monkeypatch.chdir(tmp_path)

    def call(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        outcome = Outcome(stop.value.code, *capsys.readouterr())
        assert "unexpected" not in outcome.err, outcome.err
        return outcome

    return call


@pytest.fixture
def piped(run, monkeypatch):
    """Run the command with this text or these bytes on its standard input."""

    def call(content, line, *more):
        content = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return run(line, *more)

    return call


@pytest.fixture
def fixed(run):
    """The columns of a file after its outliers are capped."""

    def call(name, *options):
        schema("iqr_bounds: 1.5")
        outcome = run("fix --schema s.yaml -o out.parquet", name, *options)
        assert outcome.code == 0, outcome.err
        return pq.read_table("out.parquet").to_pydict()

    return call
