"""The binding's shared state under many threads. Only free-threaded Python makes these race."""

import threading
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest

from wordspan.kernels import native

THREADS = 8


def together(work):
    start = threading.Barrier(THREADS)

    def run(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def test_threads_meet_new_characters_at_once():
    text = "".join(map(chr, range(0x100, 0xD800)))
    scanner = native.CharacterScanner()
    assert together(lambda _: "".join(scanner.tokens(text))) == [text] * THREADS


def test_threads_borrow_a_models_caches():
    ids, scores = array("i", [0, 7]), array("d", [-10, -1])
    scanner = native.UnigramScanner(native.numbered_lexicon(["a"]), ids, scores, [-1] * 256)
    found = together(lambda _: {tuple(scanner.ids(["a", "aa"])) for _ in range(5000)})
    assert found == [{(7, 7, 7)}] * THREADS


def test_a_lexicon_grows_while_threads_read_it():
    words = [chr(0x6000 + n // 100) + chr(0x7000 + n % 100) for n in range(20_000)]
    lexicon, done = native.Lexicon(), threading.Event()
    lexicon.add("北京", 5)
    segmenter = native.Segmenter(lexicon, "precise", None, False, False)

    def work(number):
        if number == 0:  # callers take a lock to change a lexicon, but none to read it
            try:
                for word in words:
                    lexicon.add(word, 3)
            finally:
                done.set()
        while not done.is_set():
            assert (segmenter.tokens("北京北京"), lexicon.get("北京")) == (["北京", "北京"], 5)

    together(work)
    assert lexicon.total == 5 + 3 * len(words)
    assert segmenter.tokens("".join(words)) == words


def test_too_short_a_list_of_rules_is_not_read_past_its_end():
    bits = bytes(0x110000 // 8)
    with pytest.raises(ValueError, match="needs a rule"):
        native.AddedScanner(["a", "b"], [(0, False, False, False)], bits, bits)
