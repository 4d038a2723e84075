"""From a pattern to scan tables, a file per stage. Private: use ``wordspan.RegexTokenizer``.

parser → syntax tree → nfa → alphabet → backward and forward DFAs → tables → compiled
"""
