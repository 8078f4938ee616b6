#include "pipeline/workers/retry_policy.h"

namespace beck::pipeline {

RetryPolicy::Action RetryPolicy::on_failure(WorkItem& item, const std::string& group,
                                            const std::string& description, int64_t now_ms) const {
  item.group = group;
  item.failure = description;
  if (++item.failed_tries >= max_tries()) {
    item.retry_at_ms = 0;
    return dead_letter_topic.empty() ? Action::stop : Action::send_to_dead_letter_topic;
  }
  item.retry_at_ms = now_ms + delay_ms;
  return retry_topic.empty() ? Action::retry_in_place : Action::send_to_retry_topic;
}

} // namespace beck::pipeline
