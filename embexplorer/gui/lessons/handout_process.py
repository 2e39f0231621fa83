"""Export of a handout in a second process, whose theme and font size do not disturb the window's."""

import subprocess
import sys
from pathlib import Path

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, get_language

_POLL_INTERVAL_SECONDS = 0.1


def run_handout_process(lesson_path: Path, path: Path, handout_type: str) -> None:
    """Write the handout of `handout_type` for the lesson file `lesson_path` to `path`. Run it on a worker."""
    progress.start_stage(Message("Playing the lesson's steps for the handout"))
    # -P keeps modules in the working directory from replacing installed ones.
    command = [sys.executable, "-P", "-m", "embexplorer", f"--lesson={lesson_path}", f"--handout={path}"]
    command.append(f"--handout-type={handout_type}")
    if get_language() != "en":
        command.append(f"--interface-language={get_language()}")
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as process:
        try:
            error_output = _wait_for_exit(process)
        finally:
            process.kill()
    if process.returncode:
        reason = error_output.strip().rpartition("\n")[2].removeprefix("embexplorer: ")
        raise UserError(Message("{name} was not written. {reason}", name=path.name, reason=reason))


def _wait_for_exit(process: subprocess.Popen[str]) -> str:
    """Return the standard error of `process` once it ends, checking for cancellation meanwhile."""
    while True:
        progress.check_cancelled()
        try:
            return process.communicate(timeout=_POLL_INTERVAL_SECONDS)[1]
        except subprocess.TimeoutExpired:
            continue
