#include "pipeline/workers/retry_policy.h"

namespace beck::pipeline {

RetryPolicy::Action RetryPolicy::on_failure(WorkItem& item, const std::string& group,
                                            const std::string& description, int64_t now_ms,
                                            bool is_bad_data) const {
  item.group = group;
  item.failure = description;
  ++item.failed_tries;
  if (leaves_retries_to_broker) {
    return is_bad_data ? Action::reject : Action::release;
  }
  if (item.failed_tries >= max_tries() || (is_for_share_group && is_bad_data)) {
    item.retry_at_ms = 0;
    if (!dead_letter_topic.empty()) {
      return Action::send_to_dead_letter_topic;
    }
    return is_for_share_group ? Action::reject : Action::stop;
  }
  item.retry_at_ms = now_ms + delay_ms;
  return retry_topic.empty() ? Action::retry_in_place : Action::send_to_retry_topic;
}

} // namespace beck::pipeline
