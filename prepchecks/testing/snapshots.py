"""Comparing a plan with the one that a test accepted earlier."""

import hashlib
import math
import numbers
import re
from collections.abc import Callable
from pathlib import Path

from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.labels import counted, show
from prepchecks.plans.plan import Plan
from prepchecks.safe_files import WriteError
from prepchecks.testing.differences import differences

__tracebackhide__ = True

_MOST_CHANGES = 20
_LONGEST_NAME = 100


class PlanSnapshot:
    """The `plan_snapshot` fixture: call it with a plan.

    Args:
        folder: Where the snapshots of the test's module are.
        test: The test's name, with its classes and parameters.
        flag: The option that accepts a change, for messages.
        accept: If given, a change is saved and described to this function, and does not fail.
        verbose: List every change, however many there are.

    >>> import pathlib, tempfile, pandas as pd, prepchecks as prep
    >>> folder, schema = pathlib.Path(tempfile.mkdtemp()), prep.build_schema(prep.not_constant())
    >>> prep.fix(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), schema).plan.save(folder / "test_a.json")
    >>> plan_snapshot = PlanSnapshot(folder, "test_a", flag="--accept-plans")
    >>> plan_snapshot(prep.fix(pd.DataFrame({"a": [5, 6], "b": [7, 8]}), schema).plan)
    """

    def __init__(
        self,
        folder: Path,
        test: str,
        *,
        flag: str,
        accept: Callable[[str], object] | None = None,
        verbose: bool = False,
    ) -> None:
        self._folder, self._test, self._flag = folder, test, flag
        self._accept, self._verbose = accept, verbose
        self._used: set[Path] = set()

    def __call__(self, plan: Plan, name: str | None = None, *, tolerance: float = 0) -> None:
        """Fail the test, with a diff, unless the plan makes the same decisions as the snapshot.

        Args:
            plan: The plan, as in `fix(...).plan` or a fitted transformer's `plan_`.
            name: Tells the snapshots of one test apart.
            tolerance: How far a bound may move, as a share of the distance between the bounds.
        """
        if not isinstance(plan, Plan):
            raise ParameterError(
                f"plan_snapshot takes a Plan, got {type(plan).__name__}; pass fix(...).plan"
            )
        if not (isinstance(tolerance, numbers.Real) and 0 <= float(tolerance) < math.inf):
            raise ParameterError(f"tolerance must be a number of at least 0, got {tolerance!r}")
        path = self._folder / _file_name(self._test, name)
        if path in self._used:
            raise ParameterError("this test has taken that snapshot already; give each a name=")
        self._used.add(path)
        change = self._compare(plan, path, tolerance)
        if change and self._accept is None:
            raise AssertionError(f"{change}\nTo accept this plan, run pytest {self._flag}")
        if change and self._accept is not None:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise WriteError(path, error.strerror) from None
            plan.save(path)
            self._accept(change)

    def _compare(self, plan: Plan, path: Path, tolerance: float) -> str | None:
        here = Path.cwd()
        shown = show(path.relative_to(here) if path.is_relative_to(here) else path)
        if not path.exists():
            return f"{'a new snapshot' if self._accept else 'no snapshot yet'} at {shown}: {plan!r}"
        try:
            changes = differences(Plan.load(path), plan, tolerance)
        except PrepchecksError as error:
            return str(error)
        if not changes:
            return None
        listed = changes if self._verbose else changes[:_MOST_CHANGES]
        lines = [f"{counted(len(changes), 'change')} since the snapshot {shown}"]
        lines += [line for change in listed for line in change]
        if len(listed) < len(changes):
            lines.append(f"and {len(changes) - len(listed):,} more (-v lists them all)")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<PlanSnapshot of {self._test}>"


def _file_name(test: str, name: str | None) -> str:
    """A file name that no other test gets, and that is valid on any file system.

    Some file systems ignore case, so a name with capitals in its parameters gets a hash too.
    """
    whole = test if name is None else f"{test}@{name}"
    safe = re.sub(r"[^\w.@\[\]-]", "_", whole, flags=re.ASCII)[:_LONGEST_NAME]
    chosen = re.sub(r"^[\w.]*", "", whole)  # the parameters and `name`
    if safe != whole or chosen != chosen.lower():
        safe += f"~{hashlib.sha256(ascii(whole).encode()).hexdigest()[:8]}"
    return f"{safe}.json"
