#include "storage/leader_epochs.h"

#include "base/text.h"
#include "storage/checkpoint_file.h"

#include <algorithm>

namespace beck::storage {

Result<LeaderEpochs> LeaderEpochs::parse(std::string_view checkpoint) {
  // What is left of its last offset would pass for another.
  if (!checkpoint.empty() && !checkpoint.ends_with('\n')) {
    return failure("its last row is cut short");
  }
  BECK_ASSIGN(const auto rows, parse_checkpoint(checkpoint, 2));
  LeaderEpochs epochs;
  for (const auto& row : rows) {
    const auto epoch = parse_number<int32_t>(row[0]);
    const auto offset = parse_number<int64_t>(row[1]);
    if (epoch && offset && epochs.starts_.size() == 1 && LeaderEpoch(*epoch) > epochs.latest() &&
        Offset(*offset) == epochs.first().offset) {
      epochs.starts_.push_back({LeaderEpoch(*epoch), Offset(*offset)}); // See truncate_before().
    } else if (!epoch || !offset || !epochs.begin(LeaderEpoch(*epoch), Offset(*offset))) {
      return failure("its epochs are not numbers in order");
    }
  }
  return epochs;
}

std::string LeaderEpochs::format() const {
  std::vector<std::string> rows;
  rows.reserve(starts_.size());
  for (const EpochOffset& start : starts_) {
    rows.push_back(fmt::format("{} {}", start.epoch, start.offset));
  }
  return format_checkpoint(rows);
}

bool LeaderEpochs::begin(LeaderEpoch epoch, Offset start) {
  if (epoch <= latest()) {
    return false;
  }
  truncate_after(start - 1);
  starts_.push_back({epoch, start});
  return true;
}

bool LeaderEpochs::truncate_after(Offset end) {
  const size_t count = starts_.size();
  starts_.erase(std::ranges::upper_bound(starts_, end, {}, &EpochOffset::offset), starts_.end());
  return starts_.size() != count;
}

bool LeaderEpochs::truncate_before(Offset start) {
  if (starts_.empty() || starts_.front().offset >= start) {
    return false;
  }
  starts_.erase(starts_.begin(),
                std::ranges::lower_bound(starts_, start, {}, &EpochOffset::offset) - 1);
  starts_.front().offset = start;
  return true;
}

LeaderEpoch LeaderEpochs::epoch_at(Offset offset) const {
  const auto next = std::ranges::upper_bound(starts_, offset, {}, &EpochOffset::offset);
  return next == starts_.begin() ? LeaderEpoch() : (next - 1)->epoch;
}

EpochOffset LeaderEpochs::end_of(LeaderEpoch epoch, Offset log_end) const {
  if (epoch == LeaderEpoch() || epoch > latest() || starts_.empty()) {
    return {};
  }
  if (epoch == latest()) {
    return {epoch, log_end};
  }
  const auto next = std::ranges::upper_bound(starts_, epoch, {}, &EpochOffset::epoch);
  return {next == starts_.begin() ? epoch : (next - 1)->epoch, next->offset};
}

} // namespace beck::storage
