"""One of beck's tools beside its Kafka script."""


class ToolPair:
    """Both spellings of a tool, against one broker or cluster."""

    def __init__(self, tools, broker, subcommand):
        self.tools = tools
        self.broker = broker
        self.subcommand = subcommand

    def ours(self, *arguments, **options):
        return self.broker.beck(self.subcommand, *arguments, **options)

    def theirs(self, *arguments, **options):
        return self.tools.on(self.broker, f"kafka-{self.subcommand}", *arguments, **options)

    def same(self, *arguments):
        """Runs both, and returns the standard output on which they agree byte for byte."""
        expected = self.theirs(*arguments).stdout
        assert self.ours(*arguments).stdout == expected
        return expected

    def same_rows(self, *arguments):
        """The same for output whose lines Kafka prints in no fixed order. Returns beck's lines."""
        expected = self.theirs(*arguments).stdout
        ours = self.ours(*arguments)
        assert sorted(ours.stdout.split("\n")) == sorted(expected.split("\n"))
        return ours.lines

    def both_refuse(self, *arguments, code=1):
        """Returns beck's one line of error. Kafka's script fails too, or prints an error."""
        theirs = self.theirs(*arguments, code=None)
        assert theirs.code != 0 or "Error" in theirs.stdout, theirs.stdout
        ours = self.ours(*arguments, code=code)
        assert (ours.stdout, ours.stderr.count("\n")) == ("", 1), ours.stderr
        return ours.stderr


def compare_formatter(tools, broker, name, topic):
    """What one of Kafka's formatter classes prints of a topic, which beck must print too."""
    read = ["--topic", topic, "--isolation-level", "read_uncommitted"]
    text = ""
    for row in broker.beck("consume", *read, "--count-by", "partition").lines:
        count, partition = row.split()
        flags = [*read, "--partition", partition, "--from-beginning", "--max-messages", count]
        flags += ["--formatter", f"org.apache.kafka.tools.consumer.{name}"]
        flags += ["--command-property", "fetch.max.wait.ms=5"]
        expected = tools.on(broker, "kafka-console-consumer", *flags).stdout
        assert broker.beck("consume", *flags).stdout == expected
        text += expected
    return text
