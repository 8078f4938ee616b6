#include "protocol/api/read_share_group_state_summary.h"

#include "broker/share/services.h"
#include "broker/share/state_requests.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<ReadShareGroupStateSummaryRequest> call) {
  serve_share_states(
      std::move(call),
      [](const ShareServices& services, const auto& key, const auto&, auto done) {
        services.share_states.summarise(key, std::move(done));
      },
      [](auto& answer, const coordinator::ShareState& state) {
        answer.state_epoch = state.state_epoch;
        answer.leader_epoch = state.leader_epoch;
        answer.start_offset = state.start_offset;
        answer.delivery_complete_count = state.delivery_complete_count;
      });
}

} // namespace beck::broker
