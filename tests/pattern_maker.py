"""Random patterns of every form that the kernels take, and texts that they are likely to match."""

CLASSES = [
    *"aaabbbkAS1é好😀 .@{}]",
    *(rf"\{letter}" for letter in "wwWsSdn. "),
    *["[ab]", "[^a]", r"[^\w\n]", "[]a-k]", "[[:upper:]]", r"\p{Lu}", r"\PL", r"\x61", "[^b]"],
    *[r"\p{L}", r"[\p{L}]", r"[\p{Ll}\d]", "i", "I", "\u3000"],
]
ANCHORS = ["^", "$", r"\b", r"\b", r"\B", r"\A", r"\Z", r"\m", r"\M", ""]
COUNTS = ["*", "+", "?", "*", "+", "?", "{2}", "{1,3}", "{,2}", "{2,}", "{0}", "{1}"]
GROUPS = ["", "", "", "?:", "?:", "?>", "?>", "?i:", "?-i:", "?s:", "?m:", "?a:", "?x:", "?P<n>"]
LOOKS = ["?=", "?!", "?=", "?!", "?<=", "?<!"]
FLAGS = ["", "", "", "", "", "", "(?i)", "(?i)", "(?s)", "(?m)", "(?x)", "(?a)", "(?ia)"]
RUN_CLASSES = [r"\w", r"[^\w\s]", r"\S", r"\d", r"\p{L}", "[ab]", r"\p{Han}", r"\s", "[.@]"]
RUN_FORMS = ["{0}+", "{0}+", "{0}+", "{0}", r"\b{0}{0}+\b", "{0}{{3,}}", "{0}{0}*+", r"{0}+\b"]
CHARACTERS = "aaaabbbbkK\u212aſAS1éÉ好😀  \n.{]iIıİĸ\u0345\u3000"


def _part(rng, depth):
    def counted(text):
        return text + rng.choice(COUNTS) + rng.choice(["", "", "", "?", "+"])

    kind = rng.randrange(12 if depth else 6)
    if kind < 5:
        return (counted if kind > 2 else str)(rng.choice(CLASSES))
    if kind == 5:
        return rng.choice(ANCHORS)
    if kind == 6:
        words = ("".join(rng.choices("abkAiI好", k=rng.randrange(4))) for _ in range(8))
        return f"(?:{'|'.join(words)})"
    if kind < 9:
        return f"({rng.choice(LOOKS)}{_choice(rng, depth - 1)})"
    return (counted if kind > 9 else str)(f"({rng.choice(GROUPS)}{_choice(rng, depth - 1)})")


def _choice(rng, depth):
    chains = range(rng.choice([1, 1, 2, 3]))
    return "|".join("".join(_part(rng, depth) for _ in range(rng.randint(1, 3))) for _ in chains)


def make_pattern(rng):
    kind = rng.randrange(8)
    if kind == 0:
        forms = rng.choices(RUN_FORMS, k=rng.choice([1, 1, 2, 3]))
        return "|".join(form.format(rng.choice(RUN_CLASSES)) for form in forms)
    pattern = _choice(rng, rng.choice([0, 1, 1, 2, 2, 3]))
    if kind < 3:  # with something rare, for the prefilter
        pattern = f"(?:{pattern}){rng.choice(['@', '(?=@)', '(?:@a|好1)'])}{_part(rng, 1)}"
    return rng.choice(FLAGS) + pattern


def make_rows(rng):
    """Most are short. The long ones cross the vector kernels' blocks, and leave room to skip."""

    def text(most):
        return "".join(rng.choices(rng.choice([CHARACTERS, "ab", "ab @"]), k=rng.randrange(most)))

    rows = [text(12) for _ in range(12)]
    rows += [text(8) + rng.choice(["@", "@a", "好1"]) + text(8) for _ in range(6)]
    rows.append(" ".join(text(10) for _ in range(20)))
    rng.shuffle(rows)
    return rows
