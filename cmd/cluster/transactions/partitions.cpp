#include "client/admin/producers.h"
#include "client/admin/transactions.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cluster/transactions/actions.h"

// The actions that ask partitions.

namespace beck::cmd::transactions {
namespace {

using client::ActiveProducer;

constexpr int64_t minute_ms = 60'000;
/// The default of a broker's transaction.max.timeout.ms.
constexpr int32_t default_timeout_minutes = 15;

Result<TopicPartition> partition_of(const Arguments& arguments) {
  BECK_ASSIGN(const auto topic, subject_of(arguments, {"topic"}));
  BECK_ASSIGN(const auto index, arguments.number<int32_t>("partition", 0));
  if (!topic || !index) {
    return usage_error("{} needs a topic and --partition{}", arguments.action(),
                       arguments.has("abort") ? "; to end a transaction by its id, use terminate"
                                              : "");
  }
  return TopicPartition{*topic, *index};
}

/// Unset without --broker-id.
Result<NodeId> broker_of(const Arguments& arguments) {
  BECK_ASSIGN(const auto id, arguments.number<int32_t>("broker-id", 0));
  return id ? NodeId(*id) : NodeId();
}

int32_t coordinator_epoch_of(const ActiveProducer& producer) {
  return std::max(producer.coordinator_epoch, -1);
}

void write_identity(const TopicPartition& name, const ActiveProducer& producer, JsonWriter& json) {
  json.key("topic").string(name.topic).key("partition").number(name.partition);
  json.key("producer_id").number(producer.producer_id.value);
  json.key("producer_epoch").number(producer.producer_epoch);
  json.key("coordinator_epoch").number(coordinator_epoch_of(producer));
}

void print_json(const client::ActiveProducers& found, Output& output) {
  for (const auto& entry : found) {
    for (const ActiveProducer& producer : entry.second) {
      output.json_line([&](JsonWriter& json) {
        write_identity(entry.first, producer, json);
        json.key("last_sequence").number(producer.last_sequence);
        json.key("last_timestamp").number(producer.last_timestamp).key("start_offset");
        const Offset start = producer.current_txn_start_offset;
        start.is_set() ? json.number(start.value) : json.null();
      });
    }
  }
}

/// Those of one topic or of all, that have a replica on `broker` if that is set.
Result<client::Partitions>
partitions_to_search(client::Admin& admin, const std::optional<std::string>& topic, NodeId broker) {
  BECK_ASSIGN(const client::Topics topics,
              client::list_topics(admin, topic ? std::optional(std::set{*topic}) : std::nullopt));
  if (topic && !topics.contains(*topic)) {
    return client::missing_topic(*topic, {});
  }
  client::Partitions partitions;
  for (const auto& [name, description] : topics) {
    for (const client::PartitionDescription& partition : description.partitions) {
      if (!broker.is_set() || std::ranges::count(partition.replicas, broker) > 0) {
        partitions.insert({name, partition.index});
      }
    }
  }
  return partitions;
}

Result<ActiveProducer> producer_named_by(const Arguments& arguments) {
  BECK_ASSIGN(const auto id, arguments.number<int64_t>("producer-id", 0));
  BECK_ASSIGN(const auto epoch, arguments.number<int16_t>("producer-epoch", 0));
  BECK_ASSIGN(const auto coordinator_epoch, arguments.number<int32_t>("coordinator-epoch"));
  if (!id || !epoch || !coordinator_epoch) {
    return usage_error("abort needs --start-offset, or else --producer-id, --producer-epoch and "
                       "--coordinator-epoch");
  }
  return ActiveProducer{.producer_id = ProducerId(*id),
                        .producer_epoch = *epoch,
                        .coordinator_epoch = *coordinator_epoch};
}

Result<ActiveProducer> producer_at(client::Admin& admin, const TopicPartition& name, Offset start) {
  BECK_ASSIGN(auto found, client::describe_producers(admin, {name}));
  for (const ActiveProducer& producer : found[name]) {
    if (producer.current_txn_start_offset == start) {
      return producer;
    }
  }
  return failure("no open transaction starts at offset {} of {}; describe-producers shows those "
                 "that are open",
                 start, name);
}

/// If a coordinator is known to have the producer's transaction open.
void warn_if_live(client::Admin& admin, ProducerId producer, Output& output) {
  const auto live = client::list_transactions(
      admin, {.state_filters = {"Ongoing"}, .producer_id_filters = {producer}});
  if (live && !live->empty()) {
    output.notice(
        fmt::format("'{}' has a transaction under way, and could still commit it without the "
                    "aborted records; 'beck transactions terminate' ends all of it",
                    live->begin()->first));
  }
}

} // namespace

Status describe_producers(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const TopicPartition name, partition_of(arguments));
  BECK_ASSIGN(const NodeId broker, broker_of(arguments));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_ASSIGN(auto found, client::describe_producers(*admin, {name}, broker));
  if (arguments.has("json")) {
    print_json(found, output);
    return {};
  }
  Rows rows = {{"ProducerId", "ProducerEpoch", "LatestCoordinatorEpoch", "LastSequence",
                "LastTimestamp", "CurrentTransactionStartOffset"}};
  for (const ActiveProducer& producer : found[name]) {
    const Offset start = producer.current_txn_start_offset;
    rows.push_back({cell(producer.producer_id), cell(producer.producer_epoch),
                    cell(coordinator_epoch_of(producer)), cell(producer.last_sequence),
                    cell(producer.last_timestamp), start.is_set() ? cell(start) : "None"});
  }
  print_table(rows, output);
  return {};
}

Status find_hanging(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto topic, subject_of(arguments, {"topic"}));
  BECK_ASSIGN(const NodeId broker, broker_of(arguments));
  BECK_ASSIGN(const auto minutes, arguments.number<int32_t>("max-transaction-timeout"));
  client::Partitions partitions;
  if (arguments.has("partition")) {
    BECK_ASSIGN(const TopicPartition name, partition_of(arguments));
    partitions = {name};
  }
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  if (partitions.empty()) {
    BECK_ASSIGN(partitions, partitions_to_search(*admin, topic, broker));
  }
  const int64_t now_ms = wall_clock_ms();
  const int64_t cutoff_ms = now_ms - minutes.value_or(default_timeout_minutes) * minute_ms;
  BECK_ASSIGN(const auto found,
              client::find_hanging_transactions(*admin, partitions, broker, cutoff_ms));
  if (arguments.has("json")) {
    print_json(found, output);
    return {};
  }
  Rows rows = {{"Topic", "Partition", "ProducerId", "ProducerEpoch", "CoordinatorEpoch",
                "StartOffset", "LastTimestamp", "Duration(min)"}};
  for (const auto& [name, producers] : found) {
    for (const ActiveProducer& producer : producers) {
      rows.push_back({name.topic, cell(name.partition), cell(producer.producer_id),
                      cell(producer.producer_epoch), cell(coordinator_epoch_of(producer)),
                      cell(producer.current_txn_start_offset), cell(producer.last_timestamp),
                      cell((now_ms - producer.last_timestamp) / minute_ms)});
    }
  }
  print_table(rows, output);
  return {};
}

Status abort(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const TopicPartition name, partition_of(arguments));
  BECK_ASSIGN(const auto start, arguments.number<int64_t>("start-offset", 0));
  ActiveProducer producer;
  if (!start) {
    BECK_ASSIGN(producer, producer_named_by(arguments));
  }
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  if (start) {
    BECK_ASSIGN(producer, producer_at(*admin, name, Offset(*start)));
  }
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  if (destruction.has_preview()) {
    warn_if_live(*admin, producer.producer_id, output);
  }
  const Loss loss = {fmt::format("the open transaction of producer {} (its records in {}{})",
                                 producer.producer_id, name,
                                 start ? fmt::format(" from offset {}", *start) : ""),
                     abort_verb};
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm({loss}));
  if (!goes_ahead) {
    return {};
  }
  BECK_TRY(client::abort_transaction(*admin, name, producer));
  destruction.report(loss);
  // With nobody to ask, it comes afterwards, so that a coordinator that is down delays no abort.
  if (!destruction.has_preview()) {
    warn_if_live(*admin, producer.producer_id, output);
  }
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) { write_identity(name, producer, json); });
  }
  return {};
}

} // namespace beck::cmd::transactions
