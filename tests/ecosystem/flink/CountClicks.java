import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Usage: CountClicks BROKER NAMING_STRATEGY
 *
 * <p>Writes each page's running count. On its first attempt, the task that has sent the count of
 * the page "fatal" waits until standard input ends, and fails.
 */
public final class CountClicks {
  private CountClicks() {}

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    for (String key :
        new String[] {"jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address"}) {
      settings.setString(key, "127.0.0.1");
    }
    settings.setString("rest.bind-port", "0");
    // A second failure would be the broker's doing, and ends the job.
    settings.setString("restart-strategy.type", "fixed-delay");
    settings.setString("restart-strategy.fixed-delay.attempts", "1");

    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(2, settings);
    flink.enableCheckpointing(1000);
    flink
        .fromSource(source(arguments[0]), WatermarkStrategy.noWatermarks(), "clicks")
        .keyBy(page -> page)
        .flatMap(new Count())
        .sinkTo(sink(arguments[0], TransactionNamingStrategy.valueOf(arguments[1])));
    flink.execute();
  }

  private static KafkaSource<String> source(String broker) {
    return KafkaSource.<String>builder()
        .setBootstrapServers(broker)
        .setTopics("clicks")
        .setGroupId("flink")
        .setStartingOffsets(OffsetsInitializer.earliest())
        .setValueOnlyDeserializer(new SimpleStringSchema())
        .build();
  }

  private static KafkaSink<String> sink(String broker, TransactionNamingStrategy naming) {
    return KafkaSink.<String>builder()
        .setBootstrapServers(broker)
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix("counts")
        .setTransactionNamingStrategy(naming)
        // Flink's default of an hour is above the broker's limit.
        .setProperty("transaction.timeout.ms", "" + Duration.ofMinutes(14).toMillis())
        .setRecordSerializer(
            KafkaRecordSerializationSchema.<String>builder()
                .setTopic("counts")
                .setKeySerializationSchema(new Word(0))
                .setValueSerializationSchema(new Word(1))
                .build())
        .build();
  }

  private record Word(int index) implements SerializationSchema<String> {
    @Override
    public byte[] serialize(String line) {
      return line.split(" ")[index].getBytes(StandardCharsets.UTF_8);
    }
  }

  private static final class Count extends RichFlatMapFunction<String, String> {
    private static final long serialVersionUID = 1;
    private transient ValueState<Integer> clicks;

    @Override
    public void open(OpenContext context) {
      clicks = getRuntimeContext().getState(new ValueStateDescriptor<>("clicks", Integer.class));
    }

    @Override
    public void flatMap(String page, Collector<String> counts) throws Exception {
      clicks.update(clicks.value() == null ? 1 : clicks.value() + 1);
      counts.collect(page + " " + clicks.value());
      if (page.equals("fatal") && getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
        System.in.readAllBytes();
        throw new IllegalStateException("the planned failure");
      }
    }
  }
}
