"""Which tables are read whole."""

from types import SimpleNamespace

import pytest

from prepchecks.errors import PrepchecksError
from prepchecks.files import memory

MB, GB = 2**20, 2**30


@pytest.mark.parametrize(
    ("machine", "container", "most"),
    [
        (4 * GB, None, 256 * MB),
        (64 * GB, "max", GB),
        (64 * GB, 2 * GB, 128 * MB),
        (GB, 2**63, 64 * MB),
    ],
)
def test_a_share_of_the_memory_up_to_a_limit(machine, container, most, monkeypatch, tmp_path):
    if container:
        (tmp_path / "limit").write_text(f"{container}\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "limit"])
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=machine))
    assert (memory.is_large(most), memory.is_large(most + 1)) == (False, True)


def test_the_setting(monkeypatch):
    monkeypatch.setenv("PREPCHECKS_WHOLE_MB", "4096")
    assert (memory.is_large(4 * GB), memory.is_large(4 * GB + 1)) == (False, True)
    monkeypatch.setenv("PREPCHECKS_WHOLE_MB", "4G")
    with pytest.raises(PrepchecksError, match="PREPCHECKS_WHOLE_MB is '4G'"):
        memory.is_large(1)
