#pragma once

#include "coordinator/transaction/transaction.h"
#include "protocol/api/list_transactions.h"

namespace re2 {
class RE2;
}

namespace beck::coordinator {

/// What ListTransactions asks for, made ready once for all shards. The default admits everything.
class TransactionFilter {
public:
  /// Fails with INVALID_REGULAR_EXPRESSION.
  static Result<TransactionFilter> from(const protocol::ListTransactionsRequest& request,
                                        int64_t now_ms);

  bool admits(const std::string& id, const Transaction& transaction) const;
  /// The names asked for that no state has.
  std::vector<std::string> unknown_states() const;

private:
  std::vector<ProducerId> sorted_producers_;
  std::set<std::string, std::less<>> states_;
  int64_t started_before_ms_ = INT64_MAX;
  std::shared_ptr<const re2::RE2> pattern_;
};

} // namespace beck::coordinator
