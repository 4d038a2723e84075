def test_rules_labels_and_replacing(run, write):
    write("cities.txt", "York\nNew York\n")
    flags = ["tokenize", write("in.txt", "New York 7:45 x9\n"), "-t", "matcher"]
    flags += ["--rule", "city=@cities.txt", "--rule", "time", "--rule", r"code=x\d"]
    assert run(*flags, "--tags", "-d", "|").out == "New York/city|7:45/time|x9/code\n"
    assert run(*flags, "--replace", "city=[C]").out == "[C] 7:45 x9\n"
    assert run(*flags, "--replace", "town=[C]").status == 2


def test_a_group(run, write):
    flags = ["tokenize", write("in.txt", "a #b #c\n"), "-t", "regex", "--pattern", r"#(?P<tag>\w)"]
    assert run(*flags, "--group", "1").out == run(*flags, "--group", "tag").out == "b c\n"
