"""Serves the tasks on loopback, and hears each episode's reward from its page."""

import json
import queue
import threading
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

EPISODE_SECONDS = 120
SCRIPT = Path(__file__).with_name("episode.js").read_text()


@dataclass(frozen=True)
class Reward:
    """The task's own, without its penalty for time."""

    raw: float
    reason: str | None


@dataclass(frozen=True)
class Episode:
    url: str
    seed: int
    seconds: int
    rewards: queue.Queue[Reward] = field(default_factory=queue.Queue)

    def first_reward(self, within_seconds: float) -> Reward | None:
        """None if the task is not done. A page can be played again, which does not count."""
        try:
            return self.rewards.get(timeout=within_seconds)
        except queue.Empty:
            return None


class TaskServer(ThreadingHTTPServer):
    def __init__(self, pages: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=pages))
        self.episodes: dict[str, Episode] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def new_episode(self, task: str, seed: int, seconds: int = EPISODE_SECONDS) -> Episode:
        query = f"episode={len(self.episodes)}"
        url = f"http://127.0.0.1:{self.server_port}/miniwob/{task}.html?{query}"
        self.episodes[query] = Episode(url, seed, seconds)
        return self.episodes[query]

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Handler(SimpleHTTPRequestHandler):
    server: TaskServer

    def do_GET(self) -> None:
        query = urlsplit(self.path).query
        if episode := self.server.episodes.get(query):
            settings = {
                "seed": episode.seed,
                "milliseconds": episode.seconds * 1000,
                "rewardPath": f"/reward?{query}",
            }
            script = f"<script>{SCRIPT}runEpisode({json.dumps(settings)})</script>"
            page = Path(self.translate_path(self.path)).read_bytes()
            self._send_page(page + script.encode())
        elif self.path == "/favicon.ico":
            # A failed request would be noted in a result.
            self._send_nothing()
        else:
            super().do_GET()

    def do_POST(self) -> None:
        posted = json.loads(self.rfile.read(int(self.headers["content-length"])))
        episode = self.server.episodes[urlsplit(self.path).query]
        # JSON has null for a reward that is not a number.
        episode.rewards.put(Reward(posted["raw"] or 0, posted.get("reason")))
        self._send_nothing()

    def log_message(self, *_: object) -> None:
        pass

    def _send_page(self, page: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.send_header("content-length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def _send_nothing(self) -> None:
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()
