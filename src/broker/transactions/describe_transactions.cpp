#include "protocol/api/describe_transactions.h"

#include "broker/joined_reply.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(TransactionCall<DescribeTransactionsRequest> call) {
  std::vector<std::string> ids = std::move(call.request.transactional_ids);
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  const JoinedReply reply(std::move(call));
  reply->response.transaction_states.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    auto& answer = reply->response.transaction_states[i];
    answer.transactional_id = ids[i];
    reply->call.services.transactions.describe(ids[i], reply.part([&answer](auto described) {
      answer.error_code = described.code();
      if (described) {
        answer = *std::move(described);
      }
    }));
  }
  reply.close();
}

} // namespace beck::broker
