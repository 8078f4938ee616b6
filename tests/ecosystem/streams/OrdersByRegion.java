import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * Usage: OrdersByRegion BROKER PROTOCOL STATE_DIR REGION
 *
 * <p>Joins orders to their customers, and counts them by region and minute. After it has sent a
 * count of REGION, it keeps that transaction open until standard input ends.
 */
public final class OrdersByRegion {
  private OrdersByRegion() {}

  public static void main(String[] arguments) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("group.protocol", arguments[1]);
    settings.put("state.dir", arguments[2]);
    settings.put("application.id", "shop");
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);
    // Without a cache each order yields one count, so a lost or repeated one shows.
    settings.put("statestore.cache.max.bytes", 0);
    settings.put("repartition.purge.interval.ms", 1000);
    settings.put("transaction.timeout.ms", 20000);
    if (arguments[1].equals("classic")) {
      settings.put("session.timeout.ms", 15000);
    }

    KafkaStreams streams = new KafkaStreams(topology(arguments[3]), settings);
    streams.setGlobalStateRestoreListener(new RestoreReport());
    streams.setStateListener(
        (state, previous) -> {
          if (state == KafkaStreams.State.ERROR) {
            Runtime.getRuntime().halt(1);
          }
        });
    streams.start();
  }

  private static Topology topology(String heldRegion) {
    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, String> regions = builder.table("customers", Materialized.as("regions"));
    KStream<String, String> counts =
        builder
            .<String, String>stream("orders")
            .selectKey((order, customer) -> customer)
            .repartition(Repartitioned.as("by-customer"))
            .join(regions, (customer, region) -> region)
            .groupBy((customer, region) -> region, Grouped.as("by-region"))
            .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofDays(1)))
            .count(Materialized.as("counts"))
            .toStream()
            .map((at, count) -> KeyValue.pair(at.key() + "@" + at.window().start(), "" + count));
    counts.to("counts");
    counts.filter((key, count) -> key.startsWith(heldRegion + "@")).foreach((key, count) -> hold());
    return builder.build();
  }

  private static void hold() {
    try {
      System.in.readAllBytes();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Prints "restored STORE RECORDS" for each partition of a changelog. */
  private static final class RestoreReport implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition partition, String store, long from, long to) {}

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long to, long records) {}

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long records) {
      System.out.println("restored " + store + " " + records);
    }
  }
}
