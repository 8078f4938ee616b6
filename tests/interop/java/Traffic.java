import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Usage: Traffic BOOTSTRAP PARTITIONS. Runs producers and groups of every kind on the topics
 * "plain" and "transactional", and prints what each is told; tests/support/history.py has the
 * events. The producers finish when standard input ends, and the groups go on until the kill.
 */
public final class Traffic {
  private static final String PLAIN = "plain";
  private static final String TRANSACTIONAL = "transactional";
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long COMMIT_INTERVAL_MS = 200;
  private static final long VISIT_MS = 7000;

  private final String bootstrap;
  private final int partitions;
  private final Map<String, Long> counters = new ConcurrentHashMap<>();
  private final Map<String, Long> highestCommits = new HashMap<>();
  private final UnansweredAcknowledgements unanswered = UnansweredAcknowledgements.watch();
  private volatile boolean writing = true;

  private interface Client {
    void run() throws InterruptedException;
  }

  private Traffic(String bootstrap, int partitions) {
    this.bootstrap = bootstrap;
    this.partitions = partitions;
  }

  public static void main(String[] words) throws IOException, InterruptedException {
    new Traffic(words[0], Integer.parseInt(words[1])).run();
  }

  private void run() throws IOException, InterruptedException {
    List<Thread> writers = new ArrayList<>();
    for (int number = 1; number <= 2; number++) {
      String idempotent = "idempotent-" + number;
      String transactional = "transactional-" + number;
      writers.add(start(idempotent, true, () -> write(idempotent)));
      writers.add(start(transactional, true, () -> transact(transactional)));
    }
    // One member of each group stays, and the other keeps leaving and coming back.
    for (long stayMs : List.of(Long.MAX_VALUE, VISIT_MS)) {
      start("classic", false, () -> consume("classic", "read_uncommitted", stayMs));
      start("consumer", false, () -> consume("consumer", "read_committed", stayMs));
      start("share", false, () -> share("share", stayMs));
    }
    System.in.readAllBytes();
    writing = false;
    for (Thread writer : writers) {
      writer.join();
    }
    note("finished", "all");
  }

  /** After an error, a new client takes the place of the old one. */
  private Thread start(String name, boolean isWriter, Client client) {
    Runnable repeatedly =
        () -> {
          while (writing || !isWriter) {
            try {
              client.run();
            } catch (RuntimeException | InterruptedException failure) {
              noteError(name, failure);
            }
          }
        };
    Thread thread = new Thread(repeatedly, name);
    thread.start();
    return thread;
  }

  private static synchronized void note(Object... words) {
    String line = Stream.of(words).map(String::valueOf).collect(Collectors.joining(" "));
    System.out.println(LocalTime.now().format(TIME) + " " + line);
  }

  private static void noteError(String name, Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    note("error", name, cause.getClass().getSimpleName());
    System.err.println(LocalTime.now().format(TIME) + " " + name + ": " + failure + ": " + cause);
  }

  private static void noteRead(String group, ConsumerRecord<String, String> record) {
    note("read", group, record.topic(), record.partition(), record.offset(), record.value());
  }

  private long next(String counter) {
    return counters.merge(counter, 1L, Long::sum);
  }

  /** Clients retry soon and for long, so that an error is never their own impatience. */
  private Map<String, Object> settings(String name) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", bootstrap);
    settings.put("client.id", name + "-" + next("clients"));
    settings.put("request.timeout.ms", 3000);
    settings.put("socket.connection.setup.timeout.ms", 1000);
    settings.put("retry.backoff.ms", 50);
    settings.put("retry.backoff.max.ms", 200);
    settings.put("reconnect.backoff.max.ms", 200);
    settings.put("metadata.max.age.ms", 1000);
    settings.put("enable.metrics.push", false);
    settings.put("metric.reporters", "");
    return settings;
  }

  private KafkaProducer<String, String> producer(String name, String transactionalId) {
    Map<String, Object> settings = settings(name);
    settings.put("transactional.id", transactionalId);
    settings.put("delivery.timeout.ms", Integer.MAX_VALUE);
    settings.put("max.block.ms", 600_000);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer(String group, String protocol, String isolation) {
    Map<String, Object> settings = settings(group);
    settings.put("group.id", group);
    settings.put("group.protocol", protocol);
    settings.put("isolation.level", isolation);
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "earliest");
    if (protocol.equals("classic")) {
      settings.put("session.timeout.ms", 6000);
      settings.put("heartbeat.interval.ms", 300);
    }
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  private void send(KafkaProducer<String, String> producer, String name, String topic, long txn) {
    long number = next(name);
    String value = name + ":" + number + ":" + txn;
    producer.send(
        new ProducerRecord<>(topic, (int) (number % partitions), null, value),
        (at, failure) -> {
          if (failure == null) {
            note("acknowledged", name, topic, at.partition(), at.offset(), value);
          } else {
            noteError(name, failure);
          }
        });
  }

  private void write(String name) throws InterruptedException {
    try (var producer = producer(name, null)) {
      while (writing) {
        for (int i = 0; i < 2; i++) {
          send(producer, name, PLAIN, 0);
        }
        Thread.sleep(50);
      }
    }
  }

  /** Each transaction also commits its own number as an offset, and every fourth is aborted. */
  private void transact(String name) throws InterruptedException {
    var counter = new TopicPartition(TRANSACTIONAL, 0);
    try (var producer = producer(name, name);
        var witness = consumer(name, "classic", "read_committed")) {
      ConsumerGroupMetadata group = witness.groupMetadata();
      producer.initTransactions();
      while (writing) {
        long number = next(name + " transactions");
        producer.beginTransaction();
        for (int i = 0; i < 4; i++) {
          send(producer, name, TRANSACTIONAL, number);
          Thread.sleep(40);
        }
        producer.sendOffsetsToTransaction(Map.of(counter, new OffsetAndMetadata(number)), group);
        producer.flush();
        if (number % 4 == 0) {
          producer.abortTransaction();
        } else {
          note("committing", name, number);
          producer.commitTransaction();
          note("committed", name, number);
          note("offset_committed", name, counter.topic(), counter.partition(), number);
        }
        fetchOffsets(witness, name, Set.of(counter));
      }
    }
  }

  private void fetchOffsets(
      KafkaConsumer<String, String> consumer, String group, Set<TopicPartition> wanted) {
    long request = next("offset fetches");
    note("offsets_asked", group, request);
    var found = consumer.committed(wanted);
    for (TopicPartition each : wanted) {
      long offset = found.get(each) == null ? -1 : found.get(each).offset();
      note("offset_fetched", group, each.topic(), each.partition(), offset, request);
    }
  }

  /** So that a group's commits only ever rise, whichever member sends them. */
  private synchronized boolean isNewHighest(String group, TopicPartition partition, long offset) {
    String key = group + " " + partition;
    return highestCommits.merge(key, offset, Math::max) == offset;
  }

  /**
   * Or -1. A partition that is being revoked before it has a position never gets one, and the
   * revocation goes on only in the next poll.
   */
  private static long positionOf(KafkaConsumer<?, ?> consumer, TopicPartition partition) {
    try {
      return consumer.position(partition, POLL);
    } catch (TimeoutException unknown) {
      return -1;
    }
  }

  /** It commits one partition at a time, so that a lost commit is not at once written over. */
  private void consume(String group, String isolation, long stayMs) {
    // The member itself cannot ask: Java's client hangs if it has two equal OffsetFetch requests
    // under way, its own and the caller's, when the coordinator goes.
    try (var consumer = consumer(group, group, isolation);
        var witness = consumer(group, "classic", isolation)) {
      consumer.subscribe(List.of(PLAIN, TRANSACTIONAL));
      long joined = System.currentTimeMillis();
      long lastCommit = joined;
      for (int turn = 0; System.currentTimeMillis() - joined < stayMs; ) {
        consumer.poll(POLL).forEach(record -> noteRead(group, record));
        var owned = List.copyOf(consumer.assignment());
        if (owned.isEmpty() || System.currentTimeMillis() - lastCommit < COMMIT_INTERVAL_MS) {
          continue;
        }
        try {
          fetchOffsets(witness, group, Set.copyOf(owned));
          TopicPartition partition = owned.get(turn++ % owned.size());
          long offset = positionOf(consumer, partition);
          if (offset >= 0 && isNewHighest(group, partition, offset)) {
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(offset)));
            note("offset_committed", group, partition.topic(), partition.partition(), offset);
          }
        } catch (RuntimeException failure) {
          noteError(group, failure);
        }
        lastCommit = System.currentTimeMillis();
      }
    }
  }

  private void share(String group, long stayMs) throws InterruptedException {
    Map<String, Object> settings = settings(group);
    settings.put("group.id", group);
    settings.put("share.acknowledgement.mode", "explicit");
    settings.put("fetch.max.wait.ms", 100);
    String clientId = (String) settings.get("client.id");
    var text = new StringDeserializer();
    try (var consumer = new KafkaShareConsumer<>(settings, text, text)) {
      consumer.subscribe(List.of(PLAIN));
      long joined = System.currentTimeMillis();
      while (System.currentTimeMillis() - joined < stayMs) {
        long unansweredBefore = unanswered.of(clientId);
        var records = consumer.poll(POLL);
        for (var record : records) {
          noteRead(group, record);
          consumer.acknowledge(record);
        }
        for (var outcome : consumer.commitSync().entrySet()) {
          var failure = outcome.getValue().orElse(null);
          if (failure == null) {
            for (var record : records.records(outcome.getKey().topicPartition())) {
              note("accepted", group, record.topic(), record.partition(), record.offset());
            }
          } else if (failure instanceof UnknownServerException
              && unanswered.of(clientId) > unansweredBefore) {
            // No broker has said so: the client has no code for a lost connection.
            note("error", group, "LostConnection");
          } else {
            noteError(group, failure);
          }
        }
        Thread.sleep(100);
      }
    }
  }
}
