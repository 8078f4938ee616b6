#include "pipeline/produce/source_partitions.h"

#include "pipeline/input/input.h"

namespace beck::pipeline {

client::PartitionCounts partitions_in_file(net::EventLoop& loop, const ProduceOptions& options,
                                           Splitter& splitter) {
  client::PartitionCounts counts;
  const off_t start = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (start < 0) {
    return counts;
  }
  Input input(loop, STDIN_FILENO, options.is_text, splitter, [] {});
  std::vector<record::Header> headers;
  std::string topic;
  while (!input.has_ended()) {
    const std::optional<InputItem> item = input.next();
    client::ProducerRecord record{.topic = options.defaults.topic};
    headers.clear();
    if (item && item->status && options.parser->parse(item->text, record, headers) &&
        record.partition) {
      int32_t& count = counts[topic.assign(record.topic)];
      count = std::max(count, std::min(*record.partition, INT32_MAX - 1) + 1);
    } else if (!item && !input.has_ended()) {
      loop.run_once();
    }
  }
  ::lseek(STDIN_FILENO, start, SEEK_SET);
  return counts;
}

Status check_partition_counts(const ProduceOptions& options, const client::Producer& producer,
                              const client::PartitionCounts& sources) {
  for (const auto& [source, needed] : sources) {
    const std::string& topic = options.defaults.topic.empty() ? source : options.defaults.topic;
    if (const int32_t count = producer.partition_count(topic); count > 0 && count < needed) {
      return failure(ErrorCode::unknown_topic_or_partition,
                     "topic '{}' has no partition {}; it has 0 to {}. Run 'beck topics alter {} "
                     "--partitions {}', or leave out --keep-partition",
                     topic, needed - 1, count - 1, topic, needed);
    }
  }
  return {};
}

} // namespace beck::pipeline
