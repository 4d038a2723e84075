"""Instances of the text transforms, for ``test_contract.py``."""

import wordspan as ws
from wordspan.tokenizers.presets import basic_english

ON_TEXT = [
    ws.Lowercase(),
    ws.CaseFold(),
    ws.NormalizeUTF8(),
    ws.NormalizeUTF8(None),
    ws.StripAccents(),
    ws.RegexReplace(r"\s+", "_"),
    ws.RegexReplace(r"(\w)(\W)", r"\g<2>-\g<1>"),
    ws.RegexReplace(r"\b", "|"),
    ws.FilterWikipediaXML(),
    basic_english(),
    ws.Compose([ws.CaseFold(), ws.StripAccents(), ws.SimpleSpaceSplit()]).with_offsets(),
    ws.Compose([ws.SimpleSpaceSplit(), ws.CaseFold()]).with_offsets("byte"),
]

ON_TOKENS = [
    ws.Compose([ws.Lowercase(), ws.StripAccents()]),
    ws.NormalizeUTF8("NFD"),
    ws.RegexReplace(r"^\w", r"<\g<0>>", replace_all=False),
]
