"""``Dataset``, whose methods stand in ``methods``, by job."""

from wordspan.dataset.methods.batches import BatchMethods
from wordspan.dataset.methods.order import OrderMethods
from wordspan.dataset.methods.outputs import OutputMethods
from wordspan.dataset.methods.rows import RowMethods
from wordspan.dataset.methods.sources import SourceMethods


class Dataset(SourceMethods, RowMethods, OrderMethods, BatchMethods, OutputMethods):
    """A lazy, immutable description of rows. Nothing is read until it is used.

    Make one with ``from_files``, ``from_columns`` or ``from_generator``. Operations such as ``map``
    give a new dataset and leave this one as it is.

    A ``for`` loop gives the elements. An element is a row, as a dict from column names to values,
    or after batching a dict of NumPy arrays. One pass over all elements is an epoch. Each loop
    takes the next epoch from a counter on this object, which is its only state.

    Example:
        >>> import wordspan as ws
        >>> list(ws.Dataset.from_columns({"text": ["a b", None]}).map(ws.simple_space_split))
        [{'text': ['a', 'b']}, {'text': None}]
    """
