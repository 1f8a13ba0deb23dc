"""Ctrl-C during a call of the library.

Python handles a signal only on the main thread, and only between calls of C. So the main thread
hands the call to another, and waits.
"""

import atexit
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

# In seconds. A call that is slow to stop, such as one inside ONNX Runtime, ends unattended.
POLL_INTERVAL = 0.1
PATIENCE = 0.7
# Such a call has temporary files to remove, which may be as large as the model.
PATIENCE_AT_EXIT = 10


def interruptibly(work: Callable[[], T], stop: Callable[[], None] = lambda: None) -> T:
    """The result of `work`, which must hold on to all that it uses. `stop` makes it end soon."""
    if threading.current_thread() is not threading.main_thread():
        return work()

    outcome: Future[T] = Future()

    def perform() -> None:
        try:
            outcome.set_result(work())
        except BaseException as exception:
            outcome.set_exception(exception)

    context = contextvars.copy_context()
    worker = threading.Thread(target=context.run, args=[perform], name="onnxpare", daemon=True)
    try:
        worker.start()
        while not outcome.done():
            wait([outcome], POLL_INTERVAL)
    except BaseException:
        stop()
        if worker.is_alive():
            atexit.register(worker.join, PATIENCE_AT_EXIT)
        wait([outcome], PATIENCE)
        raise
    return outcome.result()
