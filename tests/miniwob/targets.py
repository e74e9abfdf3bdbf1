"""The ways in which a solution says what an input is aimed at."""

from typing import Any

from rows import Row

Arguments = dict[str, Any]
Target = str | int | Row | tuple[float, float] | Arguments
"""A name, an index, a row, a point of the viewport, or what `match` gives."""


def match(name: str, role: str | None = None, **more: Any) -> Arguments:
    """`more` is `nth`, or `within` with another match."""
    if "within" in more:
        more["within"] = aim(more["within"])["match"]
    return {"match": {"name": name, **({"role": role} if role else {}), **more}}


def aim(target: Target) -> Arguments:
    match target:
        case str():
            return {"match": {"name": target}}
        case int(index) | Row(index=index):
            return {"element": index}
        case (x, y):
            return {"x": round(x), "y": round(y)}
        case dict():
            return target
    raise TypeError(f"{target!r} is not a target")


def step(action: str, target: Target | None = None, **arguments: Any) -> Arguments:
    """An action without its frame, as a batch takes it."""
    return {"action": action, **({} if target is None else aim(target)), **arguments}


def drag_step(start: Target, end: Target, *via: tuple[float, float]) -> Arguments:
    path = {"from": aim(start), "to": aim(end)}
    if via:
        path["via"] = [aim(point) for point in via]
    return step("drag", **path)


def has_point(arguments: Any) -> bool:
    if isinstance(arguments, dict):
        return "x" in arguments or has_point(list(arguments.values()))
    return isinstance(arguments, list) and any(map(has_point, arguments))
