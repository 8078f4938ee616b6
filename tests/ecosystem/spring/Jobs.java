import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.KafkaTemplate;

/** Tries each job up to three times. A job's value names the topic on which it succeeds. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class Jobs {
  private final KafkaTemplate<String, String> template;

  Jobs(KafkaTemplate<String, String> template) {
    this.template = template;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Jobs.class, arguments);
  }

  @RetryableTopic(
      attempts = "3",
      backOff = @BackOff(delay = 200, multiplier = 2),
      numPartitions = "3")
  @KafkaListener(topics = "jobs", groupId = "workers")
  void work(ConsumerRecord<String, String> job) {
    report(job, "tried on " + job.topic());
    if (!job.value().equals(job.topic())) {
      throw new IllegalStateException("not on " + job.topic());
    }
    report(job, "done");
  }

  @DltHandler
  void giveUp(ConsumerRecord<String, String> job) {
    report(job, "given up");
  }

  /** It waits for the broker, so that a job's reports are in order. */
  private void report(ConsumerRecord<String, String> job, String event) {
    template.send("reports", job.key(), event).join();
  }
}
