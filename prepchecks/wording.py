"""Numbers and phrases in words, for messages and pages."""

from collections.abc import Callable

_MOST_EXTRA_DIGITS = 14


def percent(share: float, extra: int = 0) -> str:
    """A share as a percentage of three significant digits and `extra` more.

    It is never rounded to 0% or 100%.
    """
    text = f"{share * 100:.{3 + extra}g}%"
    if text == "100%" and share < 1:
        return f">99.9{'9' * extra}%"
    return "<0.01%" if 0 < share < 1e-4 and not extra else text


def figure(value: float, extra: int = 0) -> str:
    """A score or a ratio, in four significant digits and `extra` more."""
    return f"{value:.{4 + extra}g}"


def rounded(value: float, extra: int = 0) -> str:
    """A number for a page: four significant digits and `extra` more, and a large one in full."""
    if 1e3 <= abs(value) < 1e15:
        return f"{value:,.{extra}f}"
    return figure(float(value), extra)


def beside_limit(
    measured: float, limit: float, words: Callable[[float, int], str] = figure
) -> tuple[str, str]:
    """A measured value and its limit in `words`, with as many digits as it takes to differ.

    >>> beside_limit(1051 / 3000, 0.35, percent), beside_limit(0.97531, 0.9)
    (('35.03%', '35%'), ('0.9753', '0.9'))
    """
    for extra in range(_MOST_EXTRA_DIGITS):
        texts = words(measured, extra), words(limit, extra)
        if texts[0] != texts[1] or measured == limit:
            break
    return texts


def number(value: float) -> str:
    """A measured value for a message."""
    return str(value) if isinstance(value, int) else f"{value:.6g}"


def on_a_sample(n_rows: int | None) -> str:
    """The note that follows a value which was measured on a sample of this many rows."""
    return "" if n_rows is None else f" (on a sample of {n_rows:,} rows)"


def as_sentence(text: str) -> str:
    """A phrase with a capital and a full stop.

    A first word that is not all letters may be a name from the user's code, and keeps its spelling.

    >>> as_sentence("failed isin"), as_sentence("my_check could not run")
    ('Failed isin.', 'my_check could not run.')
    """
    is_word = text.partition(" ")[0].isalpha()
    return f"{text[:1].upper() if is_word else text[:1]}{text[1:].rstrip('.')}."


def as_title(name: str) -> str:
    """A name from code as a heading: `max_zero_share` is "Max zero share"."""
    return name.replace("_", " ").capitalize()
