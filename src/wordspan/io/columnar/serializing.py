"""A batch as bytes, to be kept on disk or sent to another process."""

import pyarrow as pa


def serialized(batch: pa.RecordBatch) -> pa.Buffer:
    """Pickling would not do, since a pickled slice carries all of its parent's buffers."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def deserialized(data: pa.Buffer | bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(data).read_next_batch()
