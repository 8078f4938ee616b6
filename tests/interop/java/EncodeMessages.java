import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;

/**
 * For each line "NAME VERSION JSON", prints in base64 what Kafka's class of that name writes. "-"
 * for the JSON stands for a message with its defaults.
 */
public final class EncodeMessages {
  private static final List<String> PACKAGES =
      List.of(
          "common.message",
          "common.metadata",
          "coordinator.group.generated",
          "coordinator.share.generated",
          "coordinator.transaction.generated");

  private EncodeMessages() {}

  public static void main(String[] arguments) throws Exception {
    ObjectMapper mapper = new ObjectMapper();
    for (String line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
      String[] words = line.split(" ", 3);
      short version = Short.parseShort(words[1]);
      Class<?> type = classOf(words[0]);
      Object message =
          words[2].equals("-")
              ? type.getConstructor().newInstance()
              : Class.forName(type.getName() + "JsonConverter")
                  .getMethod("read", JsonNode.class, short.class)
                  .invoke(null, mapper.readTree(words[2]), version);
      byte[] bytes =
          MessageUtil.byteBufferToArray(
              MessageUtil.toByteBufferAccessor((ApiMessage) message, version).buffer());
      System.out.println(Base64.getEncoder().encodeToString(bytes));
    }
  }

  private static Class<?> classOf(String name) throws ClassNotFoundException {
    for (String suffix : List.of("Data", "")) {
      for (String place : PACKAGES) {
        try {
          return Class.forName("org.apache.kafka." + place + "." + name + suffix);
        } catch (ClassNotFoundException absent) {
          continue;
        }
      }
    }
    throw new ClassNotFoundException(name);
  }
}
