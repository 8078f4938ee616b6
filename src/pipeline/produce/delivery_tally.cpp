#include "pipeline/produce/delivery_tally.h"

namespace beck::pipeline {

void DeliveryTally::note_lost(const client::Undelivered& lost) {
  lost_count_ += lost.count;
  // Partitions answer in any order, and all lines before the one that is named must be delivered.
  if (!first_lost_ || lost.tag < first_lost_->tag) {
    first_lost_ = lost;
  }
}

std::string DeliveryTally::place(int64_t number) const {
  return file_name_.empty() ? fmt::format("{} {}", unit_, number) : file_name_;
}

std::string DeliveryTally::describe(const client::Undelivered& lost) const {
  return fmt::format("{}: cannot deliver to {}: {}", place(lost.tag), lost.partition,
                     lost.error.message);
}

Status DeliveryTally::outcome(const Status& stop_reason, bool has_unsent) const {
  const int64_t missing = lost_count_ + skipped_count_ + (has_unsent ? 1 : 0);
  if (first_lost_) {
    return failure("{}; {} of the {} {}s read {} not acknowledged", describe(*first_lost_), missing,
                   read_count_, unit_, missing == 1 ? "was" : "were");
  }
  BECK_TRY(stop_reason);
  if (skipped_count_ > 0) {
    return failure("skipped {} of {} records as invalid, and delivered {}", skipped_count_,
                   read_count_, read_count_ - missing);
  }
  return {};
}

} // namespace beck::pipeline
