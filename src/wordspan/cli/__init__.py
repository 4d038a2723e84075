"""The ``wordspan`` command. Private: only its commands and flags are public."""
