#include "protocol/api/list_transactions.h"

#include "base/clock.h"
#include "broker/joined_reply.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(TransactionCall<ListTransactionsRequest> call) {
  auto filter = coordinator::TransactionFilter::from(call.request, wall_clock_ms());
  if (!filter) {
    call.reply({.error_code = filter.code()});
    return;
  }
  const JoinedReply reply(std::move(call));
  reply->response.unknown_state_filters = filter->unknown_states();
  reply->call.services.transactions.list(
      *std::move(filter),
      [reply](auto listed) {
        // A shard that has moved is listed by its next coordinator.
        if (listed) {
          std::ranges::move(*listed, std::back_inserter(reply->response.transaction_states));
        } else if (listed.code() != ErrorCode::not_coordinator) {
          reply->response.error_code = listed.code();
        }
      },
      reply.part());
  reply.close();
}

} // namespace beck::broker
