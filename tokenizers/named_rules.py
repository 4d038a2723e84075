"""Other libraries' tokenizers, put together from built-in steps."""

from wordspan.core.compose import Compose
from wordspan.tokenizers.patterns import RegexTokenizer
from wordspan.transforms.text.normalize import Lowercase
from wordspan.transforms.text.replace import RegexReplace


def basic_english() -> Compose:
    """torchtext's ``basic_english``.

    >>> basic_english()('Don\\'t say "No"; go.')
    ['don', "'", 't', 'say', 'no', 'go', '.']
    """
    return Compose(
        [
            Lowercase(),
            # Quotes go first: that joins what stands either side, even into a line break tag.
            RegexReplace('"', ""),
            RegexReplace("<br />", " "),
            # str.split takes four separators that \s does not.
            RegexTokenizer(pattern=r"['.,()!?]|[^'.,()!?;:\s\x1c-\x1f]+"),
        ]
    )
