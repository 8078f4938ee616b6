#include "client/admin/transactions.h"

#include "protocol/api/describe_transactions.h"
#include "protocol/api/init_producer_id.h"

namespace beck::client {
namespace {

using namespace protocol;

/// One attempt.
Result<NodeId> coordinator_of(Admin& admin, const std::string& id) {
  return wait_for<NodeId>(admin.cluster().loop(), [&](auto done) {
    admin.cluster().find_coordinator(id, std::move(done), coordinator_type::transaction);
  });
}

/// An older broker would ignore the filter.
Version oldest_version_for(const ListTransactionsRequest& filters) {
  if (filters.transactional_id_pattern) {
    return 2;
  }
  return filters.duration_filter >= 0 ? 1 : 0;
}

} // namespace

Result<std::map<std::string, TransactionListing>>
list_transactions(Admin& admin, const ListTransactionsRequest& filters) {
  using Listings = std::map<std::string, TransactionListing>;
  return admin.retry_for_value([&]() -> Result<Listings> {
    Listings listings;
    for (const auto& [node, address] : std::map(admin.nodes())) {
      BECK_ASSIGN(const auto response,
                  admin.send(Route::to(node), filters, {.oldest = oldest_version_for(filters)}));
      BECK_TRY(check(response.error_code,
                     fmt::format("cannot list the transactions of broker {}", node)));
      for (const auto& each : response.transaction_states) {
        // Two brokers may both have an id while its coordinator moves.
        BECK_ASSIGN(const NodeId coordinator, listings.contains(each.transactional_id)
                                                  ? coordinator_of(admin, each.transactional_id)
                                                  : Result<NodeId>(node));
        if (coordinator == node) {
          listings[each.transactional_id] = {node, each.producer_id, each.transaction_state};
        }
      }
    }
    return listings;
  });
}

Result<TransactionDescription> describe_transaction(Admin& admin, const std::string& id) {
  return admin.retry_for_value([&]() -> Result<TransactionDescription> {
    BECK_ASSIGN(const NodeId node, coordinator_of(admin, id));
    BECK_ASSIGN(auto response, admin.send(Route::to(node), DescribeTransactionsRequest{{id}}));
    BECK_ASSIGN(const auto* const found, only(response.transaction_states));
    if (found->error_code == ErrorCode::transactional_id_not_found) {
      return failure(found->error_code, "there is no transactional id '{}'", id);
    }
    BECK_TRY(check(found->error_code, fmt::format("cannot describe transactional id '{}'", id)));
    TransactionDescription description{node, found->producer_id, found->producer_epoch,
                                       found->transaction_state, found->transaction_timeout_ms};
    if (found->transaction_start_time_ms >= 0) {
      description.start_ms = found->transaction_start_time_ms;
    }
    for (const auto& topic : found->topics) {
      for (const int32_t index : topic.partitions) {
        description.partitions.insert({topic.topic, index});
      }
    }
    return description;
  });
}

Status terminate_transaction(Admin& admin, const std::string& id) {
  return admin.retry([&]() -> Status {
    BECK_ASSIGN(const NodeId node, coordinator_of(admin, id));
    const InitProducerIdRequest request{id, admin.operation_timeout_ms()};
    BECK_ASSIGN(const auto response, admin.send(Route::to(node), request));
    return check(response.error_code, fmt::format("cannot terminate transactional id '{}'", id));
  });
}

} // namespace beck::client
