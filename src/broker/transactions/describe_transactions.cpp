#include "protocol/api/describe_transactions.h"

#include "broker/handler.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<DescribeTransactionsRequest> call) {
  std::vector<std::string> ids = std::move(call.request.transactional_ids);
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
  const auto gathering = gather(std::move(call));
  gathering->response.transaction_states.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    auto& answer = gathering->response.transaction_states[i];
    answer.transactional_id = ids[i];
    gathering->call.services.transactions.describe(ids[i], [gathering, &answer](auto described) {
      answer.error_code = described.code();
      if (described) {
        answer = *std::move(described);
      }
    });
  }
}

} // namespace beck::broker
