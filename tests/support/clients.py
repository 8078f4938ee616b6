"""Members of groups in other people's clients.

Java's and franz-go's run in one process each, which answers every command with a line of words:

    join NAME topic=T SETTING=VALUE...    a consumer; a T that starts with ^ is a pattern
    seen NAME                             the values that it has read
    leave NAME
    share NAME topic=T SETTING=VALUE...   a share consumer
    poll NAME ms=N                        OFFSET:DELIVERY_COUNT for each record of one poll
    acknowledge NAME OFFSET=VERDICT...    the names of the errors
    close NAME
"""

import select
import subprocess
import threading

from confluent_kafka import Consumer

from support.names import unique_name
from support.waiting import PATIENCE_SECONDS


class Driver:
    def __init__(self, command):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, command, name, pairs=None):
        words = (f"{key}={value}" for key, value in (pairs or {}).items())
        print(command, name, *words, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], 2 * PATIENCE_SECONDS)[0], command
        answer = self.process.stdout.readline()
        assert answer, f"{self.process.args[0]} ended at '{command}'"
        return answer.split()

    def close(self):
        self.process.kill()
        self.process.wait()


class DrivenMember:
    def __init__(self, driver, settings, topic):
        self.driver, self.name = driver, unique_name()
        driver.ask("join", self.name, settings | {"topic": topic})

    @property
    def lines(self):
        return self.driver.ask("seen", self.name)

    def stop(self):
        self.driver.ask("leave", self.name)


class DrivenSharer:
    def __init__(self, driver, settings, topic):
        self.driver, self.name = driver, unique_name()
        driver.ask("share", self.name, settings | {"topic": topic})

    def poll(self, seconds=PATIENCE_SECONDS):
        """Delivery counts by offset."""
        words = self.driver.ask("poll", self.name, {"ms": round(seconds * 1000)})
        return dict(map(int, word.split(":")) for word in words)

    def acknowledge(self, verdicts):
        return self.driver.ask("acknowledge", self.name, verdicts)

    def close(self):
        self.driver.ask("close", self.name)


class LibrdkafkaMember(threading.Thread):
    def __init__(self, settings, topic):
        super().__init__()
        self.consumer = Consumer(settings)
        self.consumer.subscribe([topic])
        self.lines = []
        self.stopping = threading.Event()

    def run(self):
        while not self.stopping.is_set():
            if (message := self.consumer.poll(0.05)) and not message.error():
                self.lines.append(message.value().decode())
        self.consumer.close()

    def stop(self):
        self.stopping.set()
        self.join()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
