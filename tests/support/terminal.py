"""A program that has a terminal of its own, and so gets its Ctrl-C."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios

from support.command import environment
from support.waiting import PATIENCE_SECONDS


class OnTerminal:
    """A program in the foreground of a pseudo-terminal. Leaving a `with` block kills it."""

    def __init__(self, command, variables):
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.execvpe(command[0], command, environment(variables))
        self.seen, self.code = b"", None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.code is None:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        os.close(self.terminal)

    def read_until(self, word):
        while word not in self.seen:
            assert select.select([self.terminal], [], [], PATIENCE_SECONDS)[0], self.seen
            self.seen += os.read(self.terminal, 1000)

    def type(self, text):
        os.write(self.terminal, text)

    def press_ctrl_c(self):
        os.write(self.terminal, b"\x03")

    def wait(self):
        self.code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.code


def without_columns():
    return {key: value for key, value in environment().items() if key != "COLUMNS"}


def shown_on_terminal(command, columns, until=None, **variables):
    """What a command shows on a terminal of that width and 24 lines.

    With `until`, it is ended once it has shown those bytes.
    """
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    shown = b""
    words, env = [str(word) for word in command], without_columns() | variables
    with subprocess.Popen(words, stdout=terminal, stderr=terminal, env=env) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while chunk := os.read(screen, 65536):
                shown += chunk
                if until and until in shown:
                    process.terminate()
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")
