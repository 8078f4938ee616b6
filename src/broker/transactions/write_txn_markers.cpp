#include "protocol/api/write_txn_markers.h"

#include "broker/joined_reply.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/marker_writer.h"
#include "protocol/records/transaction_records.h"

#include <set>

namespace beck::broker {

using namespace protocol;

template <> void handle(TransactionCall<WriteTxnMarkersRequest> call) {
  call.waive_quotas();
  const auto view = call.services.view();
  const coordinator::MarkerWriter writer(call.services.groups);
  const JoinedReply reply(std::move(call));
  const auto& markers = reply->call.request.markers;
  // Reserved, so that each callback's entry stays put.
  reply->response.markers.reserve(markers.size());
  for (const auto& asked : markers) {
    const record::TransactionMarker marker{
        asked.producer_id, asked.producer_epoch, asked.commits, asked.coordinator_epoch,
        asked.transaction_version >= transaction_version::bumps_epochs};
    reply->response.markers.push_back({asked.producer_id});
    auto& topics = reply->response.markers.back().topics;
    std::set<std::pair<std::string_view, int32_t>> seen;
    topics.reserve(asked.topics.size());
    for (const auto& [name, indexes] : asked.topics) {
      topics.push_back({name});
      topics.back().partitions.reserve(indexes.size());
      for (const int32_t index : indexes) {
        if (!seen.emplace(name, index).second) {
          continue;
        }
        auto& outcome = topics.back().partitions.emplace_back(
            PartitionOutcome{index, ErrorCode::request_timed_out});
        writer.write(*view, {name, index}, marker, reply.part([&outcome](const Status& written) {
          outcome.error_code = written.code();
        }));
      }
    }
  }
  reply.close();
}

} // namespace beck::broker
