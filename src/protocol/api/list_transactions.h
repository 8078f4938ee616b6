#pragma once

#include "protocol/field.h"

// Lists the transactional ids that one broker coordinates.

namespace beck::protocol {

struct ListTransactionsResponse;

struct ListTransactionsRequest {
  static constexpr Schema schema{"ListTransactionsRequest", 66, 0, 2, 0};
  using Response = ListTransactionsResponse;

  std::vector<std::string> state_filters;
  std::vector<ProducerId> producer_id_filters;
  int64_t duration_filter = -1;
  std::optional<std::string> transactional_id_pattern;

  static void fields(auto& m, auto& v) {
    v(m.state_filters, Field("StateFilters"));
    v(m.producer_id_filters, Field("ProducerIdFilters"));
    v(m.duration_filter, Field("DurationFilter").since(1));
    v(m.transactional_id_pattern, Field("TransactionalIdPattern").since(2));
  }
};

struct ListTransactionsResponse {
  static constexpr Schema schema{"ListTransactionsResponse", 66, 0, 2, 0};

  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id{0};
    std::string transaction_state;

    static void fields(auto& m, auto& v) {
      v(m.transactional_id, Field("TransactionalId"));
      v(m.producer_id, Field("ProducerId"));
      v(m.transaction_state, Field("TransactionState"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> unknown_state_filters;
  std::vector<Transaction> transaction_states;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode"));
    v(m.unknown_state_filters, Field("UnknownStateFilters"));
    v(m.transaction_states, Field("TransactionStates"));
  }
};

} // namespace beck::protocol
