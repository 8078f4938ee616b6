import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Usage: ADDRESS TOPIC GROUP LAST_VALUE. Prints values, commits by hand after every hundredth, and
 * after LAST_VALUE waits to be killed.
 */
public final class BatchConsumer {
  private BatchConsumer() {}

  public static void main(String[] arguments) throws InterruptedException {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", arguments[0],
            "group.id", arguments[2],
            "enable.auto.commit", false,
            "auto.offset.reset", "earliest",
            "session.timeout.ms", 6000,
            "heartbeat.interval.ms", 500);
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(arguments[1]));
      while (true) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println(record.value());
          if (record.value().equals(arguments[3])) {
            Thread.sleep(Long.MAX_VALUE);
          }
          long next = record.offset() + 1;
          if (next % 100 == 0) {
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(next)));
          }
        }
      }
    }
  }
}
