"""What a person reads: messages, tables, charts and the report."""
