"""Class labels of any type, as the text by which the server knows them."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress


def key_of(text: str) -> object:
    """The server takes labels with one key for one class."""
    with suppress(ValueError):
        return float(text)
    folded = unicodedata.normalize("NFKC", text).casefold()
    return {"true": 1, "yes": 1, "y": 1, "t": 1, "false": 0, "no": 0, "n": 0, "f": 0}.get(folded, folded)


def names_for(classes: Iterable[object]) -> list[str]:
    """Each label's own text, so that the card reads well. They are numbered if the server might change or merge any."""
    texts = [str(label).removesuffix(".0") if isinstance(label, float) else str(label) for label in classes]

    def is_plain(text: str) -> bool:
        is_odd_number = isinstance(key_of(text), float) and not (
            text.removeprefix("-").isdecimal() and text == str(int(text))
        )
        is_tidy = text == " ".join(unicodedata.normalize("NFKC", text).split())
        return bool(text) and text.isprintable() and is_tidy and not is_odd_number

    if all(map(is_plain, texts)) and len(set(map(key_of, texts))) == len(texts):
        return texts
    return [f"class {index}: {' '.join(ascii(text).split())}" for index, text in enumerate(texts)]
