"""Pressing Tab in a real, interactive shell."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

from support.command import environment
from support.waiting import wait_until

# Each loads the completions as it would from an installation in $PREFIX, and defines `show`, which
# saves its arguments. bash's loader stands in for that of the bash-completion package.
COMMANDS = {
    "bash": ["bash", "--noprofile", "--rcfile", "rc", "-i"],
    "zsh": ["zsh", "-d", "-i"],
    "fish": ["fish", "--no-config", "--private", "-i", "-C", "source rc"],
}
SHOW = """show() { printf '%s\\0' "$@" >"$HOME/new"; mv "$HOME/new" "$HOME/shown"; }"""
START_UP = {
    "bash": f"""
        for file in "$PREFIX"/share/bash-completion/completions/*; do . "$file"; done
        {SHOW}
        PS1='ready> '
    """,
    "zsh": f"""
        fpath=("$PREFIX/share/zsh/site-functions" $fpath)
        autoload compinit && compinit -u -D
        bindkey -e
        {SHOW}
        PS1='ready> '
    """,
    "fish": """
        set fish_complete_path $PREFIX/share/fish/vendor_completions.d
        set fish_autosuggestion_enabled 0
        function show; printf '%s\\0' $argv >$HOME/new; mv $HOME/new $HOME/shown; end
        function fish_prompt; echo -n 'ready> '; end
    """,
}
TAB, START_OF_LINE = "\t", "\x01"


class Shell:
    def __init__(self, name, prefix, home, variables):
        self.name = name
        self.home = home
        self.screen = b""
        (home / (".zshrc" if name == "zsh" else "rc")).write_text(START_UP[name])
        # With this folder in place, fish does not start to index the man pages.
        (home / "fish" / "generated_completions").mkdir(parents=True)
        own = {key: str(home) for key in ("HOME", "ZDOTDIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME")}
        own |= {"PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
        own |= {"TERM": "xterm", "LC_ALL": "C.UTF-8", "INPUTRC": "/dev/null"}
        self._terminal, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        self._process = subprocess.Popen(
            ["setsid", "--ctty", *COMMANDS[name]],
            stdin=device,
            stdout=device,
            stderr=device,
            cwd=home,
            env=environment(own | variables),
        )
        os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def _wait_until(self, condition, what):
        def holds():
            while select.select([self._terminal], [], [], 0)[0]:
                self.screen += os.read(self._terminal, 65536)
            return condition()

        try:
            wait_until(holds, what, timeout=20)
        except TimeoutError as error:
            raise AssertionError(f"{error}; the screen has {self.screen[-1500:]}") from None

    def complete(self, before, after="", then=""):
        """The words of the line after Tab between `before` and `after`, and then typing `then`."""
        shown = self.home / "shown"
        shown.unlink(missing_ok=True)
        if not self.screen:
            self._wait_until(lambda: b"ready>" in self.screen, "the prompt")
        self.screen = b""
        left = "\x02" * len(after)
        keys = f"{before}{after}{left}{TAB}{then}{START_OF_LINE}show \r"
        os.write(self._terminal, keys.encode())
        self._wait_until(shown.exists, "the line to run")
        self._wait_until(lambda: b"ready>" in self.screen.rpartition(b"\n")[2], "the next prompt")
        return shown.read_text().split("\0")[:-1]
