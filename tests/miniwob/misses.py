"""The tasks that are known not to pass, each with its cause."""

KNOWN_MISSES: dict[str, str] = {
    "tic-tac-toe": "only a win counts, and none can be forced against an opponent that blocks",
}
