#include "protocol/api/delete_share_group_state.h"

#include "broker/share/services.h"
#include "broker/share/state_requests.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<DeleteShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](const ShareServices& services, const auto& key, const auto&, auto done) {
        services.share_states.remove(key, std::move(done));
      },
      fill_nothing);
}

} // namespace beck::broker
