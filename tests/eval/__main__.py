"""Has your model do the tasks in real apps and MiniWoB++, and writes a page of the results.

AGENT_BIN and TASKS_BIN name `agent` and the runner of tests/tasks. `make eval` sets both.
"""

import argparse
import os
import signal
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "miniwob"))

import model
import page
import processes
from attempt import Attempt, Limits
from ledger import Ledger, Status
from selection import select
from suites import Suites

DEFAULT_OUT = Path(__file__).resolve().parents[2] / "target/eval"
# A page's timer cannot be set to much over 24 days.
MOST_SECONDS = 86_400


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make eval", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="a task's whole name, or else a part of several")
    add("--list", action="store_true", help="print the tasks' names")
    add(
        "--profile",
        metavar="NAME",
        help="take the model from this profile of your settings",
    )
    for flag, default, meaning in [
        ("--calls", 30, "the most tool calls for a task"),
        ("--tokens", 300_000, "the most tokens for a task"),
        ("--seconds", 600, "the most time for a task"),
        (
            "--total-tokens",
            5_000_000,
            "the most tokens in all, with those of earlier runs",
        ),
    ]:
        add(
            flag,
            type=positive,
            default=default,
            metavar="N",
            help=f"{meaning} ({default:,})",
        )
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="which form MiniWoB++'s tasks take (0)",
    )
    add(
        "--out",
        type=Path,
        default=DEFAULT_OUT,
        metavar="DIR",
        help="for results (target/eval)",
    )
    add("--yes", action="store_true", help="start without asking")
    options = parser.parse_args()
    if options.seconds > MOST_SECONDS:
        parser.error(f"--seconds can be {MOST_SECONDS} at most")
    return options


def binary(variable: str) -> Path:
    path = Path(os.environ.get(variable, "")).absolute()
    if not path.is_file():
        sys.exit(
            f"{variable} does not name a program. `make eval` builds it and sets that."
        )
    return path


def announce(ledger: Ledger, left: int, chosen: int, limits: Limits) -> None:
    most_tokens = min(left * limits.tokens, limits.total_tokens - ledger.spent)
    print(f"Model     {ledger.setup['model']}")
    print(f"Tasks     {left} to run, {chosen - left} finished earlier")
    print(
        f"Each      {limits.calls:,} calls, {limits.tokens:,} tokens, {limits.seconds:,} s"
    )
    print(f"In all    {left * limits.calls:,} calls, {most_tokens:,} tokens")
    print(
        "A task is stopped once it has reached a limit, so its last replies can go over."
    )
    print("The model acts unasked, as your user, on desktops that are not sandboxes.")


def is_confirmed() -> bool:
    try:
        return input("Start? Type yes: ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def interrupt_once(number: int, _frame: object) -> None:
    """Unwinding ends the task's processes, so a second signal must not cut it short."""
    for each in processes.STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    print("\nInterrupted. The same command goes on from here.", file=sys.stderr)
    sys.exit(128 + number)


def main() -> int:
    options = read_options()
    agent, runner = binary("AGENT_BIN"), binary("TASKS_BIN")
    if options.list:
        print(*select(Suites(runner).names(), options.names), sep="\n")
        return 0
    player = model.configured(agent, options.profile)
    suites = Suites(runner)
    chosen = select(suites.names(), options.names)
    limits = Limits(
        options.calls, options.tokens, options.seconds, options.total_tokens
    )
    # The total is left out, since a task that it cuts short gives no result.
    setup = {
        "model": player.description,
        "settings": player.fingerprint,
        "calls": limits.calls,
        "tokens": limits.tokens,
        "seconds": limits.seconds,
        "seed": options.seed,
    }
    ledger = Ledger(options.out.absolute(), player.name, setup)
    left = [name for name in chosen if not ledger.has_finished(name)]
    if left and ledger.spent < limits.total_tokens:
        announce(ledger, len(left), len(chosen), limits)
        if not (options.yes or is_confirmed()):
            ledger.remove_if_empty()
            sys.exit("Nothing was run. --yes starts without asking.")

    processes.adopt_orphans()
    try:
        for number, name in enumerate(left, 1):
            if ledger.spent >= limits.total_tokens:
                break
            page.write(ledger, chosen)
            print(f"[{number}/{len(left)}] {name}: ", end="", flush=True)
            task = suites.set_up(name, options.seed, limits.seconds)
            attempt = Attempt(agent, player, limits, ledger)
            result = attempt.run(name, task)
            ledger.add(name, result)
            print(result)
            processes.end_descendants()
            if result.status is Status.ERROR and attempt.model_is_out_of_reach:
                print("The model gave no reply, so no further task is started.")
                break
    finally:
        processes.end_descendants()
        written = page.write(ledger, chosen)
        print(f"\n{page.score(ledger.results.values())}. The results are in {written}")
    is_whole = all(map(ledger.has_finished, chosen))
    if not is_whole and ledger.spent >= limits.total_tokens:
        print(f"{ledger.spent:,} tokens are spent. To go on, raise --total-tokens.")
    return int(not is_whole)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    for stop in processes.STOP_SIGNALS:
        signal.signal(stop, interrupt_once)
    sys.exit(main())
