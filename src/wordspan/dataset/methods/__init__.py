"""The public methods of ``Dataset``, by job. Each checks its arguments and adds a node."""
