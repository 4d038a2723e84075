def test_columns_align_by_width_and_lines_by_start(run):
    assert run("compare", "北京 a", "-t", "space", "-t", "char").out.splitlines() == [
        "space     char",
        "--------  --------",
        "北京      北",
        "          京",
        "          ␣",
        "a         a",
        "--------  --------",
        "2 tokens  4 tokens",
    ]


def test_an_option_goes_to_the_tokenizer_that_takes_it(run):
    done = run("compare", "a1\x1b", "-t", "space,regex", "--pattern", "[a-z]")
    assert done.out.splitlines()[2].split() == ["a1\\x1b", "a"]


def test_any_text_with_any_tokenizer(run):
    assert run("compare", "").out.endswith("0 tokens\n")
    assert run("compare", "A!", "-t", "basic_english,basic,sentence").out.split()[6] == "a"
