#include "coordinator/transaction/transaction_filter.h"

#include <algorithm>
#include <re2/re2.h>

namespace beck::coordinator {

Result<TransactionFilter> TransactionFilter::from(const protocol::ListTransactionsRequest& request,
                                                  int64_t now_ms) {
  TransactionFilter filter;
  if (const std::string pattern = request.transactional_id_pattern.value_or(""); !pattern.empty()) {
    filter.pattern_ = std::make_shared<RE2>(pattern, RE2::Quiet);
    if (!filter.pattern_->ok()) {
      return Error{ErrorCode::invalid_regular_expression, filter.pattern_->error()};
    }
  }
  filter.sorted_producers_ = request.producer_id_filters;
  std::ranges::sort(filter.sorted_producers_);
  filter.states_ = {request.state_filters.begin(), request.state_filters.end()};
  filter.started_before_ms_ =
      request.duration_filter < 0 ? INT64_MAX : now_ms - request.duration_filter;
  return filter;
}

bool TransactionFilter::admits(const std::string& id, const Transaction& transaction) const {
  return (sorted_producers_.empty() ||
          std::ranges::binary_search(sorted_producers_, transaction.producer.id)) &&
         (states_.empty() || states_.contains(name_of(transaction.state))) &&
         transaction.start_ms < started_before_ms_ && (!pattern_ || RE2::FullMatch(id, *pattern_));
}

std::vector<std::string> TransactionFilter::unknown_states() const {
  std::vector<std::string> unknown;
  std::ranges::copy_if(states_, std::back_inserter(unknown),
                       [](const std::string& name) { return !transaction_state_named(name); });
  return unknown;
}

} // namespace beck::coordinator
