#include "protocol/api/list_transactions.h"

#include "base/clock.h"
#include "broker/handler.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ListTransactionsRequest> call) {
  auto filter = coordinator::TransactionFilter::from(call.request, wall_clock_ms());
  if (!filter) {
    call.reply({.error_code = filter.code()});
    return;
  }
  const auto gathering = gather(std::move(call));
  gathering->response.unknown_state_filters = filter->unknown_states();
  gathering->call.services.transactions.list(*std::move(filter), [gathering](auto listed) {
    // A shard that has moved is listed by its next coordinator.
    if (listed) {
      std::ranges::move(*listed, std::back_inserter(gathering->response.transaction_states));
    } else if (listed.code() != ErrorCode::not_coordinator) {
      gathering->response.error_code = listed.code();
    }
  });
}

} // namespace beck::broker
