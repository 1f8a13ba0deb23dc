"""Runs a job in a process of its own, because runtimes crash, hang, print and write files."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

TIMEOUT_SECONDS = 600
Result = TypeVar("Result")


class JobError(Exception):
    """The job gave no result. The message is the end of what it printed."""


def isolated(job: Callable[[], Result]) -> Result:
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")

        def child() -> None:
            os.chdir(folder)
            descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.dup2(descriptor, 1)
            os.dup2(descriptor, 2)
            sender.send(job())

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        sender.close()
        try:
            if not receiver.poll(TIMEOUT_SECONDS):
                raise JobError(f"no result after {TIMEOUT_SECONDS} s")
            return receiver.recv()
        except EOFError:
            process.join()
            printed = log.read_text(errors="replace")[-1500:]
            raise JobError(f"{printed}exit status {process.exitcode}") from None
        finally:
            process.kill()
            process.join()
