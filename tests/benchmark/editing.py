"""The language server on a checkout: the time from an edit to its diagnostics, and its memory over many edits.

    python tests/benchmark/editing.py /path/to/prime-rl

That runs these rows alone, in the current environment. The memory is read from Linux's /proc.
"""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import PROGRAM, ROUNDS, run_once
from second_check import EDITS
from start_up import FLOOR

EDITS = EDITS | {"a traced warning": ("api_server_count = 2", "overwritten")}
MANY = 1000


class Editor:
    """Speaks just enough of the protocol to edit one file."""

    def __init__(self, checkout, folder):
        self.text = Path(checkout, "examples/basic/wordle/rl.toml").read_text()
        command = [PROGRAM, "server", "--trust", "--release", os.path.abspath(checkout)]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._uri, self._versions = Path(folder, "rl.toml").as_uri(), itertools.count(1)
        self._send("initialize", {"capabilities": {}, "rootUri": Path(folder).as_uri()}, id=1)
        self._receive()
        document = {"uri": self._uri, "languageId": "toml", "version": 0, "text": self.text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._receive()

    def edit(self, line, code):
        """The seconds until its diagnostics come. No two edits have the same text or the same values."""
        version = next(self._versions)
        place = "^batch_size.*" if line.startswith("batch") else r"(?<=inference.vllm\]\n)"
        text = re.sub(f"(?m){place}", f"{line}\n", self.text).replace("max_steps = 200", f"max_steps = {200 + version}")
        start = time.perf_counter()
        document = {"uri": self._uri, "version": version}
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        found = self._receive()["params"]["diagnostics"]
        assert [item["code"] for item in found if item["severity"] < 3] == code.split(), found
        return time.perf_counter() - start

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self):
        headers = b"".join(iter(lambda: self.server.stdout.readline().strip(), b""))
        return json.loads(self.server.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))


def usage_of(pid):
    """The CPU seconds and the resident MiB of a process with all below it."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    children = (child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split())
    own = seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return tuple(map(sum, zip(own, *map(usage_of, children), strict=True)))


def edits_in_an_editor(checkout):
    print("\nThe language server on a checkout, from an edit to its diagnostics")
    with tempfile.TemporaryDirectory() as folder, (editor := Editor(checkout, folder)).server as server:
        for name, edit in EDITS.items():
            own, floors = usage_of(server.pid)[0], os.times()
            rounds = [(editor.edit(*edit), run_once([sys.executable, "-c", FLOOR])[0]) for _ in range(ROUNDS)]
            cpu = (usage_of(server.pid)[0] - own) / (sum(os.times()[2:4]) - sum(floors[2:4]))
            seconds = statistics.median(own for own, _ in rounds)
            ratio = statistics.median(own / floor for own, floor in rounds)
            print(f"  {name:<40}{seconds * 1e3:6.0f} ms  {ratio:5.2f}x the floor  {cpu:5.2f}x its CPU time")
        for done, edit in zip(range(MANY + 1), itertools.cycle(EDITS.values())):
            if done % (MANY // 4) == 0:
                print(f"  {f'all its processes, {done} edits later':<40}{usage_of(server.pid)[1]:6.1f} MiB", flush=True)
            editor.edit(*edit)
        server.stdin.close()


if __name__ == "__main__":
    edits_in_an_editor(sys.argv[1])
