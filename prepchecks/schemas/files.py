"""Reading schema files."""

import json

import yaml

from prepchecks.bridge.loading import (
    from_document,
)
from prepchecks.errors import PrepchecksError
from prepchecks.safe_files import PathLike, check_size, read_limited
from prepchecks.schemas.prep_schema import PrepSchema, adopted

MAX_MEGABYTES = 16
_MAX_ITEMS = 2_000_000


def load_schema(path: PathLike) -> PrepSchema:
    """Read a schema that `to_yaml` or `to_json` wrote, or that was written by hand.

    Pandera's own loaders drop a column's check if they do not know it. This refuses the file,
    and likewise for any misspelt key.

    >>> import pathlib, tempfile, prepchecks as prep
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "schema.yaml"
    >>> schema = prep.build_schema(prep.max_nan_share(0.2), target="y")
    >>> schema.to_yaml(path)
    >>> prep.load_schema(path).checks
    [<Check max_nan_share: max_nan_share(limit=0.2)>]
    """
    content = read_limited(path, what="schema file", megabytes=MAX_MEGABYTES)
    try:
        is_json = str(path).lower().endswith(".json")
        document = json.loads(content) if is_json else yaml.safe_load(content)
        check_size(document, items=_MAX_ITEMS)
        if not isinstance(document, dict) or not {"checks", "columns"} & document.keys():
            raise PrepchecksError("it has neither `checks` nor `columns`")
        return adopted(from_document(document))
    except RecursionError:
        raise PrepchecksError(f"{path} is not a usable schema: it is nested too deeply") from None
    except Exception as error:  # Pandera passes on whatever a bad value causes, of any class
        raise PrepchecksError(f"{path} is not a usable schema: {error}") from error
