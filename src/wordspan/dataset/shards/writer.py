"""``write_shards``: the job as a whole, and how it goes on after a kill.

A shard appears whole or not at all, and is then entered in the manifest. A later run makes the
ids again, compares them with the finished shards by their checksums, and writes the rest.
"""

import copy
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, BinaryIO

from wordspan.core.errors import DataError, FileError, OptionError, show
from wordspan.dataset.node import Node, Run
from wordspan.dataset.row_hashes import SeenHashes
from wordspan.dataset.shards import manifest as manifests
from wordspan.dataset.shards.documents import DocumentMaker, Documents
from wordspan.dataset.shards.manifest import SPLITS, Manifest, shard_name, stored_type
from wordspan.dataset.shards.splits import SplitWriter
from wordspan.dataset.take_skip_shard import skipped
from wordspan.io.atomic import StorageOptions, atomic_write, file_system, is_url, on_store
from wordspan.io.manifest import SHARDS_FORMAT, in_folder
from wordspan.io.side_files import MANIFEST

_SHARD = re.compile(rf"({'|'.join(SPLITS)})-\d+\.(bin|idx)")
_COUNTS = ("rows", "tokens", "documents", "left_out")


class ShardWriter:
    def __init__(self, folder: str, settings: Manifest, options: StorageOptions) -> None:
        self._folder = folder if is_url(folder) else os.path.expanduser(folder)
        self._options, self._settings = options, settings
        self._manifest: Manifest = {
            "format": SHARDS_FORMAT,
            "version": manifests.VERSION,
            "complete": False,
            **settings,
            "shards": {split: [] for split in SPLITS},
        }
        self._counts: Manifest = {
            "rows": 0,
            "tokens": dict.fromkeys(SPLITS, 0),
            "documents": dict.fromkeys(SPLITS, 0),
            "left_out": {"null": 0, "short": 0, "duplicate": 0},
        }
        self._seen, self._unsaved = SeenHashes(), 0
        self._kept: set[str] = set()  # the files of an earlier run that are whole
        self._is_intact = self._take_over()

    def _take_over(self) -> bool:
        """Go on with what the folder holds. Gives whether all that its manifest lists is there."""
        folder, sizes = self._folder, manifests.sizes_in(self._folder, self._options)
        old = manifests.load(folder, self._options) if MANIFEST in sizes else None
        found = sorted(filter(_SHARD.fullmatch, sizes))
        if found and old is None:
            raise FileError(
                f"{folder} holds {found[0]}, which no manifest lists. Remove it, or choose another "
                "folder."
            )
        if old is None or not any(old["shards"].values()):
            system, root = file_system(folder, self._options)
            with on_store(f"write {folder}"):
                if "file" in system.protocol:
                    system.makedirs(root, exist_ok=True)
                for name in found:
                    system.rm_file(in_folder(root, name))
            self._save()
            return True
        self._refuse_other_settings(old)
        self._manifest, is_intact = old, True
        suffixes = (".bin", ".idx") if old["layout"] == "megatron" else (".bin",)
        for split in SPLITS:
            for number, shard in enumerate(old["shards"][split]):
                names = [shard_name(split, number, suffix) for suffix in suffixes]
                size = shard["tokens"] * stored_type(old).itemsize
                is_whole = sizes.get(names[0]) == size and names[-1] in sizes
                self._kept.update(names * is_whole)
                is_intact &= is_whole
        return is_intact

    def _refuse_other_settings(self, old: Manifest) -> None:
        for key, value in self._settings.items():
            before = old.get(key)
            if key == "inputs":  # the same files may be named in another way
                before, value = list((before or {}).values()), list(value.values())
            if before != value:
                fault = {
                    "tokenizer": "by another tokenizer",
                    "inputs": "from other files, or from files that have changed since",
                    "steps": "from other rows, or by other steps",
                }.get(key, f"with {key} {show(before)}, not {show(value)}")
                raise OptionError(
                    f"the shards in {self._folder} were made {fault}. Run the job as it was, "
                    "choose another folder, or remove this one."
                )

    def write(self, node: Node, run: Run, column: str | None, is_described: bool) -> Manifest:
        """``is_described`` says that equal settings promise equal ids, so none need be compared."""
        settings, is_trusted = self._settings, is_described and self._is_intact
        if is_trusted and self._manifest["complete"]:
            return self._manifest
        train, validation = (
            SplitWriter(split, settings, self._create, self._entering) for split in SPLITS
        )
        # With hashes, the rows before leave more behind than the finished shards hold.
        needs_hashes = bool(settings["validation"] or settings["unique"])
        if is_trusted and not needs_hashes and (done := self._manifest["shards"]["train"]):
            self._counts = {key: copy.copy(self._manifest[key]) for key in _COUNTS}
            ids, whole = (
                sum(shard[key] for shard in done) - self._counts[key]["train"]
                for key in ("tokens", "documents")
            )
            train.number, train.written_before = len(done), (ids, whole)
        first_row = self._counts["rows"]
        options = settings["separator"], stored_type(settings), settings["min_tokens"]
        maker = DocumentMaker(column, *options, needs_hashes, first_row)
        self._before_batch = copy.deepcopy(self._counts)
        try:
            with train, validation:
                for documents in skipped(node, first_row).pipeline(run).then(maker):
                    self._add(documents, train, validation)
                train.finish()
                validation.finish()
        except BaseException:
            with suppress(Exception):
                self._save()
            raise
        if [train.number, validation.number] != list(map(len, self._manifest["shards"].values())):
            raise self._other_ids()
        self._manifest |= {"complete": True, **self._counts}
        self._save()
        return self._manifest

    def _add(self, documents: Documents, *writers: SplitWriter) -> None:
        counts, left_out = self._counts, self._counts["left_out"]
        self._before_batch = {key: copy.copy(value) for key, value in counts.items()}
        counts["rows"] += len(documents.lengths) + documents.nulls + documents.too_short
        left_out["null"] += documents.nulls
        left_out["short"] += documents.too_short
        if self._settings["unique"] and documents.hashes is not None:
            is_new = self._seen.add(documents.hashes)
            left_out["duplicate"] += len(is_new) - int(is_new.sum())
            documents = documents.where(is_new)
        parts = [documents]
        if self._settings["validation"] and documents.hashes is not None:
            is_held_out = documents.hashes.view("<u8")[::2] < self._settings["validation"] * 2**64
            parts = [documents.where(~is_held_out), documents.where(is_held_out)]
        for split, writer, part in zip(SPLITS, writers, parts, strict=False):
            writer.add(part.ids, part.lengths)
            counts["tokens"][split] += len(part.ids)
            counts["documents"][split] += len(part.lengths)

    def _create(self, name: str) -> AbstractContextManager[BinaryIO | None]:
        if name in self._kept:
            return nullcontext()
        split, _, number = name[: -len(".bin")].partition("-")
        if self._manifest["complete"] and int(number) >= len(self._manifest["shards"][split]):
            raise self._other_ids()
        return atomic_write(in_folder(self._folder, name), self._options)

    @contextmanager
    def _entering(self, split: str, number: int, shard: dict[str, Any]) -> Iterator[None]:
        listed = self._manifest["shards"][split]
        if number < len(listed) and listed[number] != shard:
            raise self._other_ids()
        yield
        if number < len(listed):
            return
        # The counts are those of the last row from which a later run could go on.
        self._manifest |= self._before_batch
        listed.append(shard)
        # Saving a long list after each of many tiny shards would take quadratic time.
        self._unsaved += shard["tokens"]
        if self._unsaved >= 10 * len(listed):
            self._save()

    def _other_ids(self) -> DataError:
        return DataError(
            f"the shards in {self._folder} hold other ids than this job gives. Choose another "
            "folder, or remove this one."
        )

    def _save(self) -> None:
        manifests.save(self._manifest, self._folder, self._options)
        self._unsaved = 0
