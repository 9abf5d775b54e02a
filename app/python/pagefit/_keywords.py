"""Between Python's keywords and the options of the command line."""

import numbers
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

_INDICES = ("exclude_rows", "pages")
_RANGES = ("band", "time", "ignore", "model_band")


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
    if name == "exclude_rows" and _is_mask(value):
        value = [row for row, excluded in enumerate(value) if excluded]
    if value == [] and name in ("exclude_rows", "ignore", "poles"):
        return "none"
    items = value if isinstance(value, list) else [value]
    if name in _RANGES and not any(isinstance(item, list) for item in items):
        items = [items]
    # A pair is a range, or a pole's frequency and damping.
    pairs = name in _RANGES or name == "poles"
    groups = (item if pairs and isinstance(item, list) else [item] for item in items)
    return ",".join(":".join(_word(name, part) for part in group) for group in groups)


def option_words(keywords: Mapping[str, Any]) -> list[bytes]:
    """A name, a value, a name, a value, and so on. None and False leave an option at its default."""
    words = []
    for name, given in keywords.items():
        value = _plain(given)
        if value is not None and value is not False:
            words += [name.replace("_", "-").encode(), _text(name, value).encode()]
    return words


def require_whole_mask(keywords: Mapping[str, Any], rows: int) -> None:
    mask = _plain(keywords.get("exclude_rows"))
    if _is_mask(mask) and len(mask) != rows:
        raise ValueError(f"exclude_rows is a mask of {len(mask)} values, but a page has {rows} rows.")


def _value(name: str, text: str) -> Any:
    if name in _INDICES and text[:1].isdigit():
        ends = (part.split("-") for part in text.split(","))
        return [index for pair in ends for index in range(int(pair[0]), int(pair[-1]) + 1)]
    return int(text) if text.isdigit() else text


def keywords_of(words: Iterable[str]) -> dict[str, Any]:
    """{"exclude_rows": [3, 4]} for --exclude-rows 3-4."""
    keywords: dict[str, Any] = {}
    name = ""
    for word in words:
        if word.startswith("--"):
            name = word[2:].replace("-", "_")
            keywords[name] = True
        else:
            keywords[name] = _value(name, word)
    return keywords


def with_keywords(sentences: str) -> str:
    """The library's sentences, with each flag as it is typed in Python."""

    def typed(flags: re.Match[str]) -> str:
        pairs = keywords_of(shlex.split(flags[1])).items()
        return "(" + ", ".join(name if value is True else f"{name}={value!r}" for name, value in pairs) + ")"

    sentences = re.sub(r"\((--[a-z][\w .,:+-]*)\)", typed, sentences)
    return re.sub(r"(?<![\w'-])--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_"), sentences)
