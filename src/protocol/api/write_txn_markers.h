#pragma once

#include "protocol/api/transaction_parts.h"

// Has the leaders of a transaction's partitions write its outcome.

namespace beck::protocol {

struct WriteTxnMarkersResponse;

struct WriteTxnMarkersRequest {
  static constexpr Schema schema{"WriteTxnMarkersRequest", 27, 1, 2, 1};
  using Response = WriteTxnMarkersResponse;

  struct Marker {
    ProducerId producer_id{0};
    ProducerEpoch producer_epoch{0};
    bool commits = false;
    std::vector<TopicIndexes> topics;
    int32_t coordinator_epoch = 0;
    int8_t transaction_version = 0;

    static void fields(auto& m, auto& v) {
      v(m.producer_id, Field("ProducerId"));
      v(m.producer_epoch, Field("ProducerEpoch"));
      v(m.commits, Field("TransactionResult"));
      v(m.topics, Field("Topics"));
      v(m.coordinator_epoch, Field("CoordinatorEpoch"));
      v(m.transaction_version, Field("TransactionVersion").since(2));
    }
  };

  std::vector<Marker> markers;

  static void fields(auto& m, auto& v) { v(m.markers, Field("Markers")); }
};

struct WriteTxnMarkersResponse {
  static constexpr Schema schema{"WriteTxnMarkersResponse", 27, 1, 2, 1};

  struct MarkerResult {
    ProducerId producer_id{0};
    std::vector<TopicOutcomes> topics;

    static void fields(auto& m, auto& v) {
      v(m.producer_id, Field("ProducerId"));
      v(m.topics, Field("Topics"));
    }
  };

  std::vector<MarkerResult> markers;

  static void fields(auto& m, auto& v) { v(m.markers, Field("Markers")); }
};

} // namespace beck::protocol
