"""The tasks that are known not to pass, each with its cause."""

KNOWN_MISSES: dict[str, str] = {}
