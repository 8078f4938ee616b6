import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Runs members of groups as standard input says. tests/support/clients.py has the commands. */
public final class Members {
  private Members() {}

  private static final class Reader extends Thread {
    final KafkaConsumer<String, String> consumer;
    final List<String> seen = new CopyOnWriteArrayList<>();
    volatile boolean stopping;

    Reader(Map<String, Object> settings, String topic) {
      settings.put("auto.offset.reset", "earliest");
      consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
      if (topic.startsWith("^")) {
        consumer.subscribe(new SubscriptionPattern(topic));
      } else {
        consumer.subscribe(List.of(topic));
      }
      setDaemon(true);
    }

    @Override
    public void run() {
      while (!stopping) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> seen.add(record.value()));
      }
      consumer.close();
    }
  }

  private static final class Sharer {
    final KafkaShareConsumer<String, String> consumer;
    final Map<Long, ConsumerRecord<String, String>> held = new HashMap<>();

    Sharer(Map<String, Object> settings, String topic) {
      settings.put("share.acknowledgement.mode", "explicit");
      consumer =
          new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
      consumer.subscribe(List.of(topic));
    }

    List<String> poll(long waitMs) {
      List<String> deliveries = new ArrayList<>();
      long deadline = System.currentTimeMillis() + waitMs;
      while (deliveries.isEmpty() && System.currentTimeMillis() < deadline) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
          held.put(record.offset(), record);
          deliveries.add(record.offset() + ":" + record.deliveryCount().orElseThrow());
        }
      }
      return deliveries;
    }

    List<String> acknowledge(Map<String, Object> verdicts) {
      verdicts.forEach(
          (offset, verdict) ->
              consumer.acknowledge(
                  held.get(Long.valueOf(offset)),
                  AcknowledgeType.valueOf(verdict.toString().toUpperCase(Locale.ROOT))));
      List<String> errors = new ArrayList<>();
      for (var outcome : consumer.commitSync().values()) {
        outcome.ifPresent(error -> errors.add(Errors.forException(error).name()));
      }
      // This client takes the next verdict on a renewed record only after handing it out again.
      if (errors.isEmpty() && verdicts.containsValue("renew")) {
        poll(10_000);
      }
      return errors;
    }
  }

  private static final Map<String, Reader> READERS = new HashMap<>();
  private static final Map<String, Sharer> SHARERS = new HashMap<>();

  public static void main(String[] unused) throws IOException, InterruptedException {
    var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = line.split(" ");
      Map<String, Object> pairs = new HashMap<>();
      for (int i = 2; i < words.length; i++) {
        String[] pair = words[i].split("=", 2);
        pairs.put(pair[0], pair[1]);
      }
      System.out.println(String.join(" ", obey(words[0], words[1], pairs)));
    }
    Runtime.getRuntime().halt(0);
  }

  private static List<String> obey(String command, String name, Map<String, Object> pairs)
      throws InterruptedException {
    String topic = (String) pairs.remove("topic");
    switch (command) {
      case "join" -> {
        READERS.put(name, new Reader(pairs, topic));
        READERS.get(name).start();
      }
      case "seen" -> {
        return READERS.get(name).seen;
      }
      case "leave" -> {
        READERS.get(name).stopping = true;
        READERS.get(name).join();
      }
      case "share" -> SHARERS.put(name, new Sharer(pairs, topic));
      case "poll" -> {
        return SHARERS.get(name).poll(Long.parseLong((String) pairs.get("ms")));
      }
      case "acknowledge" -> {
        return SHARERS.get(name).acknowledge(pairs);
      }
      case "close" -> SHARERS.remove(name).consumer.close();
      default -> throw new IllegalArgumentException(command);
    }
    return List.of();
  }
}
