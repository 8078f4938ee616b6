#pragma once

#include "protocol/api/share_parts.h"

// The records of __share_group_state: for each group and partition, a snapshot and then updates.

namespace beck::protocol {

struct ShareSnapshotKey {
  static constexpr Schema schema{"ShareSnapshotKey", 0, 0, 0, never};

  std::string group_id;
  Uuid topic_id;
  int32_t partition = 0;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topic_id, Field("TopicId"));
    v(m.partition, Field("Partition"));
  }
};

struct ShareSnapshotValue {
  static constexpr Schema schema{"ShareSnapshotValue", 0, 0, 0, 0};

  int32_t snapshot_epoch = 0;
  int32_t state_epoch = 0;
  LeaderEpoch leader_epoch{0};
  Offset start_offset{0};
  int32_t delivery_complete_count = -1;
  int64_t create_timestamp = 0;
  int64_t write_timestamp = 0;
  std::vector<StateBatch> state_batches;

  static void fields(auto& m, auto& v) {
    v(m.snapshot_epoch, Field("SnapshotEpoch"));
    v(m.state_epoch, Field("StateEpoch"));
    v(m.leader_epoch, Field("LeaderEpoch"));
    v(m.start_offset, Field("StartOffset"));
    v(m.delivery_complete_count, Field("DeliveryCompleteCount").tagged(0));
    v(m.create_timestamp, Field("CreateTimestamp"));
    v(m.write_timestamp, Field("WriteTimestamp"));
    v(m.state_batches, Field("StateBatches"));
  }
};

struct ShareUpdateKey {
  static constexpr Schema schema{"ShareUpdateKey", 1, 0, 0, never};

  std::string group_id;
  Uuid topic_id;
  int32_t partition = 0;

  static void fields(auto& m, auto& v) {
    v(m.group_id, Field("GroupId"));
    v(m.topic_id, Field("TopicId"));
    v(m.partition, Field("Partition"));
  }
};

struct ShareUpdateValue {
  static constexpr Schema schema{"ShareUpdateValue", 1, 0, 0, 0};

  int32_t snapshot_epoch = 0;
  LeaderEpoch leader_epoch{0};
  Offset start_offset{0};
  int32_t delivery_complete_count = -1;
  std::vector<StateBatch> state_batches;

  static void fields(auto& m, auto& v) {
    v(m.snapshot_epoch, Field("SnapshotEpoch"));
    v(m.leader_epoch, Field("LeaderEpoch"));
    v(m.start_offset, Field("StartOffset"));
    v(m.delivery_complete_count, Field("DeliveryCompleteCount").tagged(0));
    v(m.state_batches, Field("StateBatches"));
  }
};

} // namespace beck::protocol
