#include "protocol/api/initialize_share_group_state.h"

#include "broker/share/services.h"
#include "broker/share/state_requests.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<InitializeShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](const ShareServices& services, const auto& key, const auto& asked, auto done) {
        services.share_states.initialize(key, asked.state_epoch, asked.start_offset,
                                         std::move(done));
      },
      fill_nothing);
}

} // namespace beck::broker
