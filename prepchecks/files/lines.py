"""A text file as pieces of UTF-8 that end where a line ends."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

import numpy as np

from prepchecks.errors import PrepchecksError
from prepchecks.files.options import ReadOptions

LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CACHE_BYTES = 2**18


class Lines:
    """The lines between those that the options leave out. They can be read again and again.

    Attributes:
        left_out: What `skip_rows` and `skip_footer` left out, once the lines have been read.
    """

    def __init__(self, content: Callable[[], Iterable[bytes]], options: ReadOptions) -> None:
        self._content, self._options = content, options
        start = next(iter(content()), b"")
        self.encoding = options.encoding or json.detect_encoding(start)  # by the byte-order mark
        self.left_out: dict[str, bytes] = {}

    def __iter__(self) -> Iterator[bytes]:
        to_skip, self.left_out["skip_rows"] = self._options.skip_rows or 0, b""
        for piece in self._cut_at_lines():
            skipped = list(islice(LINE.finditer(piece), to_skip))
            start, to_skip = skipped[-1].end() if skipped else 0, to_skip - len(skipped)
            self.left_out["skip_rows"] += piece[:start]
            if start < len(piece):
                yield piece[start:]

    def head(self, size: int) -> bytes:
        """The first lines, of at least this many bytes if there are so many."""
        head = b""
        for piece in self:
            if len(head := head + piece) >= size:
                break
        return head

    def after(self, size: int) -> Iterator[bytes]:
        """The pieces without their first bytes."""
        for piece in self:
            if size < len(piece):
                yield piece[size:]
            size = max(size - len(piece), 0)

    def _cut_at_lines(self) -> Iterator[bytes]:
        """The last lines are always held back, for they may prove to be the end of the file."""
        footer, held = self._options.skip_footer or 0, b""
        for piece, following in pairwise(chain(self._as_utf8(), [b""])):
            if following and (cut := _start_of_last(footer + 2, piece)):
                yield held + memoryview(piece)[:cut]
                held = piece[cut:]
            else:
                held += piece
                cut = _start_of_last(footer + 2, held) if following else 0
                yield held[:cut]
                held = held[cut:]
        cut = _start_of_last(footer, held)
        self.left_out["skip_footer"] = held[cut:]
        yield held[:cut]

    def _as_utf8(self) -> Iterator[bytes]:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise PrepchecksError(
                f"there is no encoding {self.encoding!r}; correct --encoding"
            ) from None
        decoder = codecs.getincrementaldecoder(self.encoding)()
        for at, piece in enumerate(chain(self._content(), [b""])):
            if self.encoding == "utf-8" and piece.isascii() and not decoder.getstate()[0]:
                text = piece  # spares two copies
            else:
                try:
                    text = decoder.decode(piece, final=not piece).encode()
                except UnicodeError as error:
                    raise self._wrong_encoding(at, piece[: getattr(error, "start", 0)]) from None
                if "encoding" in self._options.stored and text != piece:
                    self._refuse_unicode(piece)
            if text := text if at else text.removeprefix(codecs.BOM_UTF8):
                yield text

    def _wrong_encoding(self, pieces: int, more: bytes) -> PrepchecksError:
        read = chain(islice(self._content(), pieces), [more])
        line = sum(piece.count(b"\n") for piece in read) + 1
        return PrepchecksError(
            f"line {line:,} is not {self.encoding} text; name the file's encoding with --encoding, "
            "such as cp1252 for Western European Windows"
        )

    def _refuse_unicode(self, piece: bytes) -> None:
        """Most encodings accept any bytes, so they would garble a batch that comes as UTF-8."""
        with suppress(UnicodeError):
            if not (self.encoding.lower().startswith("utf") or piece.decode().isascii()):
                raise PrepchecksError(
                    f"it looks like UTF-8, but the plan's --encoding is {self.encoding}; "
                    "pass --encoding with the one for this file"
                )


def count_lines(content: bytes) -> int:
    """The number of line ends."""
    codes = np.frombuffer(content, np.uint8)
    # On parts that fit its cache, NumPy counts ten times as fast as `bytes.count`.
    parts = (codes[start : start + _CACHE_BYTES] for start in range(0, len(codes), _CACHE_BYTES))
    feeds = sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)
    if b"\r" not in content:
        return feeds
    returns = np.flatnonzero(codes == ord("\r"))
    return feeds + int(np.count_nonzero(codes.take(returns + 1, mode="clip") != ord("\n")))


def _start_of_last(lines: int, content: bytes) -> int:
    """Where the last so many lines start. Those that hold no cell do not count."""
    start = end = len(content)
    while lines and start:
        start = content.rfind(b"\n", 0, end) + 1
        start = max(start, content.rfind(b"\r", start, end) + 1)
        lines -= bool(content[start:end].strip(b" ,;\t|"))
        end = start - 1
    return start
