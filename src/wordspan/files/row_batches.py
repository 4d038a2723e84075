"""What every reader yields."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa


class Rows(NamedTuple):
    """A batch, and the line or row of the file at which each of its rows starts."""

    batch: pa.RecordBatch
    places: Sequence[int]
