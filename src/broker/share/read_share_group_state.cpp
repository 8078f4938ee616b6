#include "protocol/api/read_share_group_state.h"

#include "broker/share/services.h"
#include "broker/share/state_requests.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<ReadShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](const ShareServices& services, const auto& key, const auto& asked, auto done) {
        services.share_states.read_state(key, asked.leader_epoch, std::move(done));
      },
      [](auto& answer, const coordinator::ShareState& state) {
        answer.state_epoch = state.state_epoch;
        answer.start_offset = state.start_offset;
        answer.state_batches = state.state_batches;
      });
}

} // namespace beck::broker
