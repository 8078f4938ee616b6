import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.TopicPartition;

/**
 * Usage: MovePartition BOOTSTRAP TOPIC BROKER. Starts to move partition 0 to a broker, which may be
 * down; kafka-reassign-partitions.sh refuses that.
 */
public final class MovePartition {
  public static void main(String[] arguments) throws Exception {
    var target = new NewPartitionReassignment(List.of(Integer.parseInt(arguments[2])));
    var move = Map.of(new TopicPartition(arguments[1], 0), Optional.of(target));
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", arguments[0]))) {
      admin.alterPartitionReassignments(move).all().get();
    }
  }
}
