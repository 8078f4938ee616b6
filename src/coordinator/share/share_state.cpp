#include "coordinator/share/share_state.h"

namespace beck::coordinator {

using protocol::StateBatch;

std::vector<StateBatch> combine(std::vector<StateBatch> batches, Offset start) {
  using Progress = std::pair<int16_t, int8_t>;
  std::multimap<Offset, std::pair<bool, Progress>> edges;
  for (const StateBatch& batch : batches) {
    const Offset first = std::max(batch.first_offset, start);
    const Offset end = std::min(batch.last_offset, Offset(INT64_MAX - 1)) + 1;
    if (const Progress progress(batch.delivery_count, batch.delivery_state); first < end) {
      edges.insert({{first, {true, progress}}, {end, {false, progress}}});
    }
  }
  batches.clear();
  std::multiset<Progress> open;
  for (auto edge = edges.begin(); edge != edges.end();) {
    const auto& [offset, change] = *edge++;
    if (change.first) {
      open.insert(change.second);
    } else {
      open.erase(open.find(change.second));
    }
    if (open.empty() || edge->first == offset) {
      continue;
    }
    const auto [count, state] = *open.rbegin();
    if (batches.empty() || batches.back().last_offset + 1 != offset ||
        Progress(batches.back().delivery_count, batches.back().delivery_state) != *open.rbegin()) {
      batches.push_back({offset, offset, state, count});
    }
    batches.back().last_offset = edge->first - 1;
  }
  return batches;
}

} // namespace beck::coordinator
