"""Between Python's keywords and the options of the command line."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from ._library import library

_KINDS = dict(line.replace("-", "_").split() for line in library.pagefit_value_kinds().decode().splitlines())


def _plain(value: Any) -> Any:
    """Arrays of any library, tuples, sets and ranges become lists."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, Iterable) and not isinstance(value, str) else value


def _word(name: str, value: Any) -> str:
    if isinstance(value, str) and "\0" not in value:
        return value
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} takes real numbers or a text, not {value!r}.")
    return f"{float(value):.17g}"


def _is_mask(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and all(isinstance(item, bool) for item in value)


def _text(name: str, value: Any) -> str:
    if value is True:
        return ""
    kind = _KINDS.get(name)
    if name == "exclude_rows" and _is_mask(value):
        value = [row for row, excluded in enumerate(value) if excluded]
    if value == [] and kind:
        return "none"
    items = value if isinstance(value, list) else [value]
    if kind == "ranges" and not any(isinstance(item, list) for item in items):
        items = [items]
    # A pair is a range, or a pole's frequency and damping.
    pairs = kind in ("ranges", "poles")
    groups = (item if pairs and isinstance(item, list) else [item] for item in items)
    return ",".join(":".join(_word(name, part) for part in group) for group in groups)


def option_words(keywords: Mapping[str, Any]) -> list[bytes]:
    """A name, a value, a name, a value, and so on. None and False leave an option at its default.

    A name may end in an underscore, as ``as_`` must.
    """
    words = []
    for name, given in keywords.items():
        value = _plain(given)
        if value is not None and value is not False:
            words += [name.rstrip("_").replace("_", "-").encode(), _text(name, value).encode()]
    return words


def require_whole_mask(keywords: Mapping[str, Any], rows: int) -> None:
    mask = _plain(keywords.get("exclude_rows"))
    if _is_mask(mask) and len(mask) != rows:
        raise ValueError(f"exclude_rows is a mask of {len(mask)} values, but a page has {rows} rows.")
