import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes transactions across topics. tests/support/transfer_load.py has the contract. */
public final class TransactionWriter {
  private final String name;
  private final int longestPauseMs;
  private final String[] partitions;
  private final Random random;
  private volatile boolean isStopping;
  private int number;

  private TransactionWriter(String[] words) {
    name = words[1];
    longestPauseMs = Integer.parseInt(words[3]);
    partitions = words[4].split(",");
    random = new Random(name.hashCode());
  }

  public static void main(String[] words) throws IOException, InterruptedException {
    var writer = new TransactionWriter(words);
    var thread = new Thread(() -> writer.run(words[0], words[2]));
    thread.start();
    System.in.readAllBytes();
    writer.isStopping = true;
    thread.join();
  }

  private void run(String address, String codec) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", address,
            "transactional.id", name,
            "compression.type", codec,
            "linger.ms", 0,
            "retry.backoff.ms", 10,
            "reconnect.backoff.max.ms", 200);
    while (true) {
      var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
      try {
        producer.initTransactions();
        while (!isStopping) {
          transact(producer);
        }
        return;
      } catch (KafkaException | IllegalStateException | InterruptedException failure) {
        System.err.println("starting again after " + failure);
      } finally {
        producer.close(Duration.ZERO);
      }
    }
  }

  private void transact(KafkaProducer<String, String> producer) throws InterruptedException {
    String transaction = name + "/" + ++number;
    int size = 2 + random.nextInt(7);
    boolean commits = random.nextInt(4) > 0;
    String value = transaction + " " + size + (commits ? " commit" : " abort");
    producer.beginTransaction();
    for (int index = 0; index < size; index++) {
      String[] place = partitions[random.nextInt(partitions.length)].split(":");
      var record =
          new ProducerRecord<>(
              place[0], Integer.valueOf(place[1]), transaction + "/" + index, value);
      record.headers().add("writer", name.getBytes(StandardCharsets.UTF_8));
      producer.send(record);
      if (random.nextInt(8) == 0) {
        producer.flush();
        Thread.sleep(random.nextInt(longestPauseMs + 1));
      }
    }
    if (commits) {
      producer.commitTransaction();
      System.out.println(transaction);
    } else {
      producer.flush();
      producer.abortTransaction();
    }
    Thread.sleep(random.nextInt(longestPauseMs + 1));
  }
}
