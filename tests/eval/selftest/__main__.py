"""Tests the evaluation from outside, with a model that replays the reference solutions."""

import copy
import html
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from functools import cache
from pathlib import Path
from typing import Any

EVAL = Path(__file__).resolve().parents[1]
sys.path += [str(EVAL), str(EVAL.with_name("miniwob"))]

import references
from processes import descendants
from stand_in import INPUT_TOKENS, KEY, LAST_WORDS, OUTPUT_TOKENS, StandIn
from targets import Arguments

RENAME, CLICK, ENTER = (
    "apps/thunar-rename",
    "miniwob/click-button",
    "miniwob/enter-text",
)
# The part of its instruction by which the stand-in knows a task.
PARTS = {
    RENAME: "rename draft.txt",
    CLICK: "/click-button.html",
    ENTER: "/enter-text.html",
}
REPLY_TOKENS = INPUT_TOKENS + OUTPUT_TOKENS
PATIENCE_SECONDS = 120
SETTINGS = """\
[model]
provider = "openai-chat"
name = "<i>stand-in</i>"
base_url = "http://127.0.0.1:{port}/v1"
api_key_env = "STAND_IN_KEY"

# None of this may reach a task.
[computer]
enabled = false

[shell]
mode = "local"

[profiles.other.model]
name = "other"
"""


@cache
def solutions() -> dict[str, list[Arguments]]:
    return {
        RENAME: references.in_apps("thunar-rename"),
        CLICK: references.on_page("click-button"),
        ENTER: references.on_page("enter-text"),
    }


class Evaluation(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scripts = copy.deepcopy(solutions())
        self.model = self.enterContext(
            StandIn({PARTS[it]: self.scripts[it] for it in PARTS})
        )
        self.settings = self.root / ".agent/config.toml"
        self.settings.parent.mkdir(mode=0o700)
        self.settings.write_text(SETTINGS.format(port=self.model.server_port))
        self.environment = {
            name: os.environ[name] for name in ["PATH", "AGENT_BIN", "TASKS_BIN"]
        }
        self.environment |= {
            "HOME": str(self.root),
            "TMPDIR": str(self.root),
            "STAND_IN_KEY": KEY,
        }

    def tearDown(self) -> None:
        self.assertEqual(self.model.faults, [])

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        run = subprocess.Popen(
            [sys.executable, EVAL, "--out", self.root / "out", *arguments],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )
        self.enterContext(run)
        self.addCleanup(run.terminate)
        return run

    def evaluate(self, *arguments: str, answer: str = "yes\n", status: int = 0) -> str:
        run = self.start(*arguments)
        said, _ = run.communicate(answer, PATIENCE_SECONDS)
        self.assertEqual(run.returncode, status, said)
        return said

    def start_until_silent(
        self, *arguments: str
    ) -> tuple[subprocess.Popen[str], list[int]]:
        """Gives the run and its processes, once it waits for a reply that will not come."""
        run = self.start("--yes", *arguments)
        self.assertTrue(self.model.is_silent.wait(PATIENCE_SECONDS))
        self.model.silent_at = None
        return run, descendants(run.pid)

    def folder(self) -> Path:
        [folder] = (self.root / "out").iterdir()
        return folder

    def saved(self) -> dict[str, Any]:
        return json.loads((self.folder() / "results.json").read_text())

    def outcomes(self, *fields: str) -> dict[str, tuple[Any, ...]]:
        results = self.saved()["results"]
        return {
            name: tuple(results[name][field] for field in fields) for name in results
        }

    def begun(self) -> dict[str, int]:
        return {
            name: count
            for name, part in PARTS.items()
            if (count := self.model.begun[part])
        }

    def test_right_work_passes_and_wrong_work_fails(self) -> None:
        self.scripts[ENTER][-1]["steps"][0]["value"] += "x"
        self.evaluate(*PARTS)

        expected = {RENAME: "pass", CLICK: "pass", ENTER: "fail"}
        page = (self.folder() / "index.html").read_text()
        rows = {cells[0]: cells[1:] for cells in table_rows(page)}
        for name, status in expected.items():
            calls = len(self.scripts[name])
            counts = calls, (calls + 1) * INPUT_TOKENS, 0, (calls + 1) * OUTPUT_TOKENS
            fields = "status", "calls", "input_tokens", "cached_tokens", "output_tokens"
            self.assertEqual(self.outcomes(*fields)[name], (status, *counts))
            self.assertEqual(
                rows[name][:5], [status, *(f"{count:,}" for count in counts)]
            )
            [link] = re.findall(f'<a href="([^"]+)">{name}</a>', page)
            self.assertIn(
                PARTS[name], html.unescape((self.folder() / link).read_text())
            )
        self.assertIn("reward -1", rows[ENTER][-1])
        all_calls = sum(map(len, self.scripts.values()))
        self.assertEqual(rows["In all"][:2], ["2 of 3 passed", str(all_calls)])
        self.assertIn(LAST_WORDS, rows[CLICK][-1])
        self.assertNotRegex(page, "<script|<i>")
        self.assertEqual(list(self.settings.parent.iterdir()), [self.settings])

    def test_the_limit_on_calls_stops_a_task(self) -> None:
        self.evaluate(RENAME, "--calls", "1")
        self.assertEqual(
            self.outcomes("status", "limit", "calls"), {RENAME: ("fail", "calls", 1)}
        )

    def test_the_limit_on_tokens_stops_a_task(self) -> None:
        self.model.silent_at = PARTS[CLICK], 2
        self.evaluate(CLICK, "--tokens", str(REPLY_TOKENS + 1))
        self.assertEqual(
            self.outcomes("status", "limit", "calls"), {CLICK: ("fail", "tokens", 2)}
        )

    def test_the_limit_on_time_stops_a_task(self) -> None:
        self.model.silent_at = PARTS[CLICK], 0
        self.evaluate(CLICK, "--seconds", "1")
        self.assertEqual(self.outcomes("status", "limit"), {CLICK: ("fail", "time")})

    def test_the_total_stops_the_run_until_it_is_raised(self) -> None:
        self.model.silent_at = PARTS[CLICK], 1
        for _ in range(2):
            said = self.evaluate(
                CLICK, ENTER, "--total-tokens", str(REPLY_TOKENS), status=1
            )
            self.assertIn("raise --total-tokens", said)
            self.assertEqual(self.begun(), {CLICK: 1})
        self.assertEqual(self.outcomes("status"), {CLICK: ("unfinished",)})

        self.model.silent_at = None
        self.evaluate(CLICK)
        self.assertEqual(self.outcomes("status"), {CLICK: ("pass",)})
        replies = 1 + len(self.scripts[CLICK]) + 1
        self.assertEqual(self.saved()["spent_tokens"], replies * REPLY_TOKENS)

    def test_a_killed_run_goes_on_and_no_other_takes_its_results(self) -> None:
        self.model.silent_at = PARTS[ENTER], 1
        run, started = self.start_until_silent(CLICK, ENTER)
        run.kill()
        self.wait_for_the_end_of(started)

        self.assertIn("1 to run, 1 finished earlier", self.evaluate(CLICK, ENTER))
        self.assertEqual(self.begun(), {CLICK: 1, ENTER: 2})
        self.assertEqual(self.outcomes("status"), {CLICK: ("pass",), ENTER: ("pass",)})
        for change in ["--profile", "other"], ["--calls", "9"], ["--seed", "1"]:
            said = self.evaluate(CLICK, ENTER, *change, answer="no\n", status=1)
            self.assertIn("2 to run, 0 finished earlier", said)

    def test_a_killed_run_leaves_no_desktop(self) -> None:
        self.model.silent_at = PARTS[RENAME], 1
        run, started = self.start_until_silent(RENAME)
        self.assertIn("Xvfb", living(started))
        run.kill()
        self.wait_for_the_end_of(started)

    def test_ctrl_c_leaves_nothing_behind(self) -> None:
        for task, program in (RENAME, "Xvfb"), (CLICK, "chromium"):
            self.model.is_silent.clear()
            self.model.silent_at = PARTS[task], 1
            run, started = self.start_until_silent(task)
            self.assertIn(program, living(started))
            os.killpg(run.pid, signal.SIGINT)
            self.assertEqual(run.wait(PATIENCE_SECONDS), 128 + signal.SIGINT)
            self.assertEqual(living(started), [])
            self.assertEqual(list(self.root.glob("eval-*")), [])
            self.assertEqual(self.outcomes("status"), {})

    def test_a_refused_key_is_no_verdict_and_stops_the_run(self) -> None:
        self.environment["STAND_IN_KEY"] = "another"
        self.assertIn("401", self.evaluate(CLICK, ENTER, status=1))
        self.assertEqual(self.outcomes("status"), {CLICK: ("error",)})

    def test_it_says_what_it_may_spend_and_needs_a_yes(self) -> None:
        for answer in "no\n", "":
            limits = "--calls", "7", "--tokens", "4000", "--profile", "other"
            said = self.evaluate(CLICK, ENTER, *limits, answer=answer, status=1)
            self.assertRegex(
                said, r"(?s)other \(openai-chat.*2 to run.*14 calls, 8,000 tokens"
            )
        self.assertEqual(self.begun(), {})
        self.assertEqual(list(self.root.glob("out/*")), [])

    def test_it_says_how_to_set_a_model(self) -> None:
        self.settings.unlink()
        self.assertIn("agent config set model.provider", self.evaluate(CLICK, status=1))

    def wait_for_the_end_of(self, pids: list[int]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while names := living(pids):
            self.assertLess(time.monotonic(), deadline, names)
            time.sleep(0.05)


def living(pids: list[int]) -> list[str]:
    """The names of those that still run."""
    listed = ["ps", "-o", "state=,comm=", "-p", ",".join(map(str, pids))]
    lines = subprocess.run(
        listed, capture_output=True, text=True, check=False
    ).stdout.splitlines()
    return [line[2:] for line in lines if not line.startswith("Z")]


def table_rows(page: str) -> list[list[str]]:
    rows = re.findall(r"(?s)<tr>(.*?)</tr>", page)
    cells = (re.findall(r"(?s)<t[hd]\b[^>]*>(.*?)</t[hd]>", row) for row in rows)
    return [
        [html.unescape(re.sub("<[^>]*>", "", cell)) for cell in row] for row in cells
    ]


if __name__ == "__main__":
    # The recording client leaves its pipes to the garbage collector.
    unittest.main(verbosity=2, warnings="ignore")
