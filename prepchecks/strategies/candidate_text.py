"""Candidate strings for text columns and for column names."""

import itertools
import re
import string
from collections.abc import Iterator
from functools import lru_cache

from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from prepchecks.bridge.check_demands import TextDemands
from prepchecks.strategies.sampling import examples

_ODD = ("Two Words", " padded ", "naïve", "O'Neil", "a,b", "007", "日本")
_LONGEST = 10_000
_MOST_MATCHES = 5000


def _words() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_lowercase, repeat=length))


@lru_cache(maxsize=256)
def matching(pattern: str | re.Pattern[str], count: int) -> tuple[str, ...]:
    """Up to `count` strings that the pattern matches, the shortest first."""
    # Python and Arrow, which pandas may use, agree on classes such as \d only within ASCII.
    written = pattern if isinstance(pattern, str) else pattern.pattern
    printable = st.characters(min_codepoint=32, max_codepoint=126, include_characters=written)
    for alphabet, whole in itertools.product((printable, st.characters(codec="utf-8")), (1, 0)):
        try:
            strategy = st.from_regex(pattern, fullmatch=bool(whole), alphabet=alphabet)
            found = examples(strategy, min(count, _MOST_MATCHES), seed=0)
        except HypothesisException:
            continue
        return tuple(sorted(set(found), key=lambda text: (len(text), not text.isalnum(), text)))
    return ()


def candidates(demands: TextDemands, count: int) -> list[str]:
    """About `count` strings that are likely to meet the demands. The caller has to check them."""
    prefix = max(demands.prefixes, key=len, default="")
    suffix = max(demands.suffixes, key=len, default="")
    shortest = max(demands.min_lengths, default=None)
    longest = min(demands.max_lengths, default=None)
    patterns = demands.patterns
    if patterns:
        pools = [matching(pattern, count) for pattern in patterns]
        joined = itertools.islice(zip(*map(itertools.cycle, pools), strict=True), count)
        cores = [*itertools.chain(*pools), *map("".join, joined)]
        # A pattern that is not anchored at its end leaves room for more.
        if len(set(cores)) < count:
            cores += [core + word for core, word in zip(cores[:count], _words(), strict=False)]
    else:
        cores = [*itertools.islice(_words(), count), *_ODD]
    if shortest is not None or longest is not None:
        cores.append("")

    def padded(core: str, length: int) -> str:
        room = length - len(prefix) - len(suffix)
        filler = core[-1:] if patterns else "_"
        return prefix + core.ljust(room, filler or "_") + suffix

    found = [padded(core, shortest or 0) for core in cores] + (cores if patterns else [])
    if longest is not None and longest <= _LONGEST:
        found += [padded(core, longest) for core in cores[:10]]
    # In order of length, so that the first and the last lie on the limits.
    return found if shortest is longest is None else sorted(found, key=len)
