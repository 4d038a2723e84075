"""``jieba.analyse.analyzer``: jieba's own glue to Whoosh, cutting with the drop-in.

Whoosh stores this module's name in each index, so it must not be renamed.
"""

import sys

from wordspan.compat import jieba as _drop_in
from wordspan.tokenizers.lexicon.installed_jieba import run_source

run_source("analyse/analyzer.py", sys.modules[__name__])
jieba = _drop_in
