"""An IDF table, from a file or from Python values."""

import math
import os
import re
from numbers import Real

from wordspan.core.errors import DataError, InputTypeError, OptionError, show
from wordspan.io.words.word_files import NUMBER, WordReader, json_in, name_of_file
from wordspan.io.words.word_values import items_of
from wordspan.tokenizers.chinese.ranking import IdfTable

_FIELD_IN_WORD = re.compile(rf"\t|\s{NUMBER}$")


def read_idf(source: object, reader: WordReader) -> IdfTable:
    if not isinstance(source, str | os.PathLike):
        return _from_pairs(source)
    name, text = name_of_file(source), reader.table(source)
    if (content := json_in(text)) is not None:
        try:
            return _from_pairs(content)
        except (InputTypeError, OptionError) as error:
            raise DataError(f"{name}: {error}") from None
    table = IdfTable(text, name)
    # "Windows 10" is a word, so it takes a tab or most of the lines to raise a doubt.
    odd = list(filter(_FIELD_IN_WORD.search, table.weights))
    if len(odd) > len(table.weights) / 2 or (odd := [word for word in odd if "\t" in word]):
        raise DataError(
            f"{name}: {show(odd[0])} would be read as one word. Leave only a word and one number "
            "on each line."
        )
    return table


def _from_pairs(source: object) -> IdfTable:
    lines = []
    for item in items_of("idf", source, "a path, or a mapping from words to numbers"):
        match item:
            case [str(word), Real() as weight] if math.isfinite(weight):
                if not word or word != word.strip() or re.search("[\r\n]", word):
                    raise OptionError(f"idf holds the word {show(word)}; strip it or leave it out.")
                lines.append(f"{word} {float(weight)!r}\n")
            case _:
                raise InputTypeError(f"idf holds {show(item)}; give each word a finite number.")
    return IdfTable("".join(lines))
