#include "protocol/api/list_transactions.h"

#include "base/clock.h"
#include "broker/handler.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ListTransactionsRequest> call) {
  // An empty shard says all there is to say of the request itself.
  ListTransactionsResponse response =
      coordinator::TransactionShard().list(call.request, wall_clock_ms());
  if (response.error_code != ErrorCode::none) {
    call.reply(response);
    return;
  }
  const auto gathering = gather(std::move(call));
  gathering->response = std::move(response);
  gathering->call.services.transactions.list(
      gathering->call.request, [gathering](ListTransactionsResponse listed) {
        std::ranges::move(listed.transaction_states,
                          std::back_inserter(gathering->response.transaction_states));
      });
}

} // namespace beck::broker
