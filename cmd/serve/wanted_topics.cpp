#include "cmd/serve/wanted_topics.h"

#include "protocol/topic_name.h"

namespace beck::cmd {

Result<std::vector<WantedTopic>> wanted_topics(const Arguments& arguments) {
  std::vector<WantedTopic> topics;
  for (const std::string& text : arguments.values("topic")) {
    const size_t colon = text.find(':');
    WantedTopic& topic = topics.emplace_back(WantedTopic{text.substr(0, colon)});
    if (const Status named = protocol::check_topic_name(topic.name); !named) {
      return usage_error("--topic: {}", named.error().message);
    }
    if (colon != std::string::npos) {
      topic.partitions = parse_number<int32_t>(text.substr(colon + 1));
      if (topic.partitions.value_or(0) < 1) {
        return usage_error("--topic takes NAME or NAME:PARTITIONS, not '{}'", text);
      }
    }
  }
  return topics;
}

} // namespace beck::cmd
