#pragma once

#include "base/ids.h"
#include "base/result.h"

#include <map>
#include <vector>

namespace beck::client {

/// The answers of a Fetch or ListOffsets response, by partition.
template <class Topic>
auto index_answers(const std::vector<Topic>& topics, std::string Topic::* name) {
  std::map<TopicPartition, const typename decltype(Topic::partitions)::value_type*> answers;
  for (const Topic& topic : topics) {
    for (const auto& answer : topic.partitions) {
      answers[{topic.*name, answer.partition_index}] = &answer;
    }
  }
  return answers;
}

inline Error missing_answer_error() {
  return failure(ErrorCode::network_exception, "the broker's answer left the partition out");
}

} // namespace beck::client
