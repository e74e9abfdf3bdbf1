"""The tasks that are known not to pass, each with its cause."""

KNOWN_MISSES: dict[str, str] = {
    "click-pie": "the slice that starts out selected ignores clicks; the page redraws it on hover",
    "click-pie-nodelay": "as click-pie",
    "hover-shape": "the page never gives a reward",
    "tic-tac-toe": "only a win counts, and none can be forced against an opponent that blocks",
}
