#include "coordinator/transaction/marker_writer.h"

#include "base/clock.h"
#include "coordinator/group/group_coordinator.h"
#include "protocol/topic_name.h"
#include "replica/partition.h"

namespace beck::coordinator {

void MarkerWriter::write(const replica::ClusterView& view, const TopicPartition& name,
                         const record::TransactionMarker& marker,
                         Callback<void(Status)> done) const {
  const auto hosted = view.find(name.topic, name.partition);
  if (hosted && name.topic == protocol::offsets_topic) {
    groups_.write_marker(name.partition, marker, [done = std::move(done)](const Status& outcome) {
      // A transaction coordinator gives up at a group coordinator's codes.
      const bool is_away = outcome.code() == ErrorCode::not_coordinator ||
                           outcome.code() == ErrorCode::coordinator_not_available;
      done(is_away ? Error{ErrorCode::not_leader_or_follower} : outcome);
    });
    return;
  }
  const auto written = hosted ? hosted->partition->append(marker, wall_clock_ms()) : hosted.error();
  if (written && !written->is_done) {
    hosted->partition->await_commit(*written, std::move(done));
  } else {
    done(written ? Status() : written.error());
  }
}

} // namespace beck::coordinator
