"""Hand a workbook to the process that reads it.

Starting one takes twenty times as long as reading a small workbook, so the last one waits for the next.
"""

import atexit
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Timer

# By its own name, since importing the packages above it would bring in numpy and more.
_PROGRAM = "import runpy, sys; sys.path.append(sys.argv[1]); runpy.run_module('workbook_process', run_name='__main__')"
_KEPT_UP_TO_BYTES = 2_000_000  # Of its answer. After more, a process holds memory that is better given back.
_idle: Queue[subprocess.Popen[bytes]] = Queue(1)


def ask_child(data: bytes, worksheet: str, most_cells: int, seconds: float) -> bytes:
    """The JSON for a workbook, or nothing if it made the process fail. Raises TimeoutError after `seconds`."""
    child = _take()
    assert child.stdin
    assert child.stdout
    deadline = time.monotonic() + seconds
    timer = Timer(seconds, child.kill)
    timer.start()
    answer = b""
    try:
        with suppress(OSError):
            child.stdin.writelines([json.dumps([len(data), worksheet, most_cells]).encode(), b"\n", data])
            child.stdin.flush()
            answer = child.stdout.readline()
    finally:
        timer.cancel()
        timer.join()
        is_whole = answer.endswith(b"\n")
        is_late = time.monotonic() >= deadline
        if is_whole and not is_late and len(answer) <= _KEPT_UP_TO_BYTES and b'"problem"' not in answer[:20]:
            _keep(child)
        else:
            _end(child)
    if is_late and not is_whole:
        raise TimeoutError
    return answer if is_whole else b""


def _take() -> subprocess.Popen[bytes]:
    with suppress(Empty):
        child = _idle.get_nowait()
        if child.poll() is None:
            return child
        _end(child)
    command = [sys.executable, "-P", "-c", _PROGRAM, str(Path(__file__).parent)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _keep(child: subprocess.Popen[bytes]) -> None:
    try:
        _idle.put_nowait(child)
    except Full:
        _end(child)


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:  # Leaving it closes the pipes and waits.
        child.kill()


@atexit.register
def _end_idle() -> None:
    with suppress(Empty):
        _end(_idle.get_nowait())
