"""Train the three models that come with the package, and print their scores on the dev files."""

from pathlib import Path

import click

import wordspan as ws
from wordspan.tokenizers.lexicon.installed_jieba import read_file
from wordspan.tokenizers.segmenter.model import packaged_path
from wordspan.tokenizers.segmenter.training.gold_sentences import read_sentences
from wordspan.tokenizers.segmenter.training.train import train

TREEBANKS = {"zh": "zh_gsdsimp", "ja": "ja_gsd", "th": "th_tud"}


def find(folder: Path, treebank: str, part: str) -> Path:
    for name in (f"{treebank}.{part}.txt", f"{treebank}-ud-{part}.conllu"):
        if found := sorted(folder.rglob(name)):
            return found[0]
    raise click.UsageError(f"{folder} has no {treebank}.{part}.txt or {treebank}-ud-{part}.conllu.")


def coarsened(sentences: list[list[str]]) -> list[list[str]]:
    """The treebank cuts finer than users expect (电视 台), so join common words of three."""
    lines = (line.split() for line in read_file("dict.txt").decode().splitlines())
    common = {word for word, frequency, _ in lines if len(word) == 3 and int(frequency) >= 8}

    def coarse(words: list[str]) -> list[str]:
        result, at = [], 0
        while at < len(words):
            count = next((n for n in (2, 3) if "".join(words[at : at + n]) in common), 1)
            result.append("".join(words[at : at + count]))
            at += count
        return result

    return list(map(coarse, sentences))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Another folder for them.")
def main(folder: Path, output: Path | None) -> None:
    import opencc  # noqa: F401 (without it, the Chinese model would be another one)

    for name, treebank in TREEBANKS.items():
        sentences, dev = (read_sentences(find(folder, treebank, part)) for part in ("train", "dev"))
        if name == "zh":
            sentences, dev = coarsened(sentences), coarsened(dev)
        trained = train(sentences, dictionary="jieba" if name == "zh" else None)
        path = output / f"{name}.model" if output else Path(packaged_path(name))
        path.write_bytes(trained.model.content)
        score = ws.score(ws.WordSegmenter(trained.model), dev)
        print(f"{path.name}: {path.stat().st_size:,} bytes; dev {score}")


if __name__ == "__main__":
    main()
