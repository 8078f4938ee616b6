import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;

/**
 * Counts each share consumer's ShareAcknowledge requests that got no answer. The client reports
 * those as UNKNOWN_SERVER_ERROR, and only its debug log tells them from a broker's error.
 */
final class UnansweredAcknowledgements extends AbstractAppender {
  private static final String LOGGER =
      "org.apache.kafka.clients.consumer.internals.ShareConsumeRequestManager";
  private static final Pattern FAILURE =
      Pattern.compile("clientId=([^,]+),.* Completed ShareAcknowledge request .* unsuccessfully");

  private final Map<String, Long> counts = new ConcurrentHashMap<>();

  private UnansweredAcknowledgements() {
    super("unanswered", null, null, false, null);
  }

  static UnansweredAcknowledgements watch() {
    var appender = new UnansweredAcknowledgements();
    appender.start();
    Configurator.setLevel(LOGGER, Level.DEBUG);
    var logger = (Logger) LogManager.getLogger(LOGGER);
    logger.addAppender(appender);
    logger.setAdditive(false);
    return appender;
  }

  long of(String clientId) {
    return counts.getOrDefault(clientId, 0L);
  }

  @Override
  public void append(LogEvent event) {
    String message = event.getMessage().getFormattedMessage();
    var failure = FAILURE.matcher(message);
    if (failure.find()) {
      counts.merge(failure.group(1), 1L, Long::sum);
    } else if (event.getLevel().isMoreSpecificThan(Level.WARN)) {
      System.err.println(message);
    }
  }
}
