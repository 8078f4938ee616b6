"""A PostgreSQL server on loopback, set up for logical replication."""

import contextlib
import glob
import os
import secrets
import shutil
import signal
import tempfile
from pathlib import Path

from ecosystem.software import SLOW_SECONDS
from support.command import run
from support.names import free_ports
from support.process import Background


def program(name):
    """Debian keeps the server's programs off the path."""
    path = [*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(path))


class Database:
    def __init__(self):
        (self.port,) = free_ports(1)
        self.password = secrets.token_hex()

    def sql(self, statements, code=0):
        """Runs them in one session, and returns the rows as lines."""
        address = ["-h", "127.0.0.1", "-p", self.port, "-U", "postgres"]
        command = [program("psql"), *address, "-XqAt", "-v", "ON_ERROR_STOP=1"]
        return run(*command, stdin=statements, env={"PGPASSWORD": self.password}, code=code).lines


@contextlib.contextmanager
def running_database():
    database = Database()
    # PostgreSQL refuses to run as root, and no other user may enter pytest's folders.
    with tempfile.TemporaryDirectory(prefix="beck-test-") as folder:
        as_owner = []
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            as_owner = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        password = Path(folder, "password")
        password.write_text(database.password)
        password.chmod(0o644)
        data = ["-D", f"{folder}/data"]
        login = ["-U", "postgres", "-A", "scram-sha-256", f"--pwfile={password}"]
        plain = ["--no-sync", "--no-locale", "-E", "UTF8"]
        run(*as_owner, program("initdb"), *data, *login, *plain, cwd=folder, timeout=SLOW_SECONDS)
        listen = ["-h", "127.0.0.1", "-p", database.port, "-k", ""]
        with Background(
            *as_owner, program("postgres"), *data, *listen, "-F", "--wal_level=logical"
        ) as server:
            try:
                server.wait_until(lambda: database.sql("SELECT 1", code=None), "PostgreSQL's start")
                yield database
            finally:
                server.stop(signal.SIGQUIT)  # Unlike a kill, this ends its children first.
