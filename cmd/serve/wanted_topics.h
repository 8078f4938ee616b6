#pragma once

#include "cmd/cli/arguments.h"

namespace beck::cmd {

struct WantedTopic {
  std::string name;
  std::optional<int32_t> partitions;
};

/// Those of --topic.
Result<std::vector<WantedTopic>> wanted_topics(const Arguments& arguments);

} // namespace beck::cmd
