#include "protocol/api/write_share_group_state.h"

#include "broker/share/services.h"
#include "broker/share/state_requests.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<WriteShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](const ShareServices& services, const auto& key, const auto& asked, auto done) {
        services.share_states.update(key, asked, std::move(done));
      },
      fill_nothing);
}

} // namespace beck::broker
