"""Opening Polars frames. A lazy one runs once for a call, and is spooled if it is long."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.partitioned import PartitionedTable
from prepchecks.engines.passes import Pass
from prepchecks.engines.polars import open_polars
from prepchecks.engines.spool import Spool
from prepchecks.engines.streams import Stream, few_or_all, partition_rows
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label


def open_polars_table(data: pl.DataFrame | pl.LazyFrame, only: Collection[Label] | None) -> Table:
    """A frame as a table; see `open_table`."""
    if only is not None and set(only) <= set(names := data.collect_schema().names()):
        data = data.select(pl.nth([names.index(str(name)) for name in only]))
    if isinstance(data, pl.DataFrame):
        return MemoryTable(open_polars(data))
    empty = pl.DataFrame(schema=data.collect_schema())
    if pl.Object in empty.dtypes:  # Python objects cannot be written to a file
        return MemoryTable(open_polars(data.collect(), lazy=True))
    frames = few_or_all(data.collect_batches(chunk_size=partition_rows(empty.width)))
    if isinstance(frames, list):
        return MemoryTable(
            open_polars(pl.concat(frames, rechunk=True) if frames else empty, lazy=True)
        )
    spool = Spool(frame.write_ipc(None).getbuffer() for frame in frames)
    return PartitionedTable(_Spooled(empty, spool))


class _Spooled(Stream):
    def __init__(self, header: pl.DataFrame, spool: Spool) -> None:
        super().__init__()
        self.header, self.spool = header, spool

    def empty(self) -> Part:
        return open_polars(self.header)

    def frames(self, labels: set[Label] | None) -> Iterator[pl.DataFrame]:
        return map(pl.read_ipc, self.spool)

    def open(self, frame: Any, start: int) -> Part:
        return open_polars(frame, start)

    def join(self, frames: list[Any]) -> Any:
        return pl.concat(frames)

    def export(self, work: Pass) -> pl.LazyFrame:
        schema = work.result(self.empty()).schema
        # Only its values can tell the dtype of a column that Pandera or an action has made.
        unknown = {name for name in schema if work.retypes or name not in self.header}
        for frame in self.mapped(work.result) if unknown else ():
            seen = {name for name in unknown if frame[name].count()}
            schema.update({name: frame.schema[name] for name in seen})
            if not (unknown := unknown - seen):
                break

        def scan(
            names: list[str] | None, predicate: pl.Expr | None, n_rows: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            for frame in self.mapped(work.result):
                frame = frame if frame.schema == schema else frame.cast(schema)
                if n_rows is not None:
                    frame, n_rows = frame.head(n_rows), max(n_rows - frame.height, 0)
                frame = frame if predicate is None else frame.filter(predicate)
                yield frame if names is None else frame.select(pl.selectors.by_name(names))
                if n_rows == 0:
                    return

        return register_io_source(scan, schema=schema)
