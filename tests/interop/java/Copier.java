import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Copies a topic exactly once. tests/support/copying.py has the contract. */
public final class Copier {
  private Copier() {}

  public static void main(String[] words) {
    while (true) {
      try {
        copy(words[0], words[1], words[2], words[3], Integer.parseInt(words[4]));
      } catch (KafkaException | IllegalStateException failure) {
        System.err.println("starting again after " + failure);
      }
    }
  }

  private static void copy(String address, String from, String to, String name, int timeoutMs) {
    Map<String, Object> writing = new HashMap<>(Map.of("bootstrap.servers", address));
    Map<String, Object> reading = new HashMap<>(writing);
    writing.put("transactional.id", name);
    writing.put("transaction.timeout.ms", timeoutMs);
    reading.put("group.id", from);
    reading.put("group.instance.id", name);
    reading.put("session.timeout.ms", timeoutMs);
    reading.put("heartbeat.interval.ms", 200);
    reading.put("enable.auto.commit", false);
    reading.put("auto.offset.reset", "earliest");
    reading.put("isolation.level", "read_committed");
    reading.put("max.poll.records", 10);
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(writing, text, text);
        var consumer =
            new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
      producer.initTransactions();
      consumer.subscribe(List.of(from));
      for (int number = 1; ; number++) {
        ConsumerRecords<String, String> records;
        do {
          records = consumer.poll(Duration.ofMillis(100));
        } while (records.isEmpty());
        boolean commits = number % 3 != 2;
        producer.beginTransaction();
        for (var record : records) {
          String value = commits ? record.value() : "aborted";
          producer.send(new ProducerRecord<>(to, record.partition(), name, value));
        }
        producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
        if (commits) {
          producer.commitTransaction();
          continue;
        }
        producer.flush();
        producer.abortTransaction();
        for (var partition : records.partitions()) {
          consumer.seek(partition, records.records(partition).get(0).offset());
        }
      }
    }
  }
}
