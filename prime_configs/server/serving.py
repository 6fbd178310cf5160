"""The loop of the analyst's process. A question has the name of a method, and its arguments."""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback
from typing import Any

from prime_configs.foreign.process import files_read, patience
from prime_configs.server.analyst import Analyst
from prime_configs.server.process import stamp

_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")


def serve() -> None:
    # A schema's code may run in this process. It reads nothing, and what it prints goes to the log.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the workers are stopped too.
    folder, is_trusted, settings = pickle.load(questions)
    os.chdir(folder)
    if not is_trusted:
        sys.addaudithook(_refuse_programs)
    gc.enable()
    with Analyst(is_trusted, settings) as analyst, contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            method, *arguments = pickle.load(questions)
            if any(stamp(file) != then for file, then in files_read().items()):
                return  # The classes of the old code are never freed, so a new process takes the question.
            faulthandler.dump_traceback_later(4 * patience(), exit=True)
            try:
                answer = pickle.dumps(getattr(analyst, method)(*arguments))
            except Exception:
                traceback.print_exc()
                answer = pickle.dumps(None)
            faulthandler.cancel_dump_traceback_later()
            answers.write(answer)
            answers.flush()


def _refuse_programs(event: str, arguments: Any) -> None:
    if event in _STARTS_A_PROGRAM:  # Even `git status` runs what a repository's settings name.
        raise PermissionError("no program is started in a workspace that is not trusted")
