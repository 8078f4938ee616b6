#include "protocol/api/initialize_share_group_state.h"

#include "broker/share/share_states.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<InitializeShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](Services& services, const auto& key, const auto& asked, auto done) {
        services.share_states.initialize(key, asked.state_epoch, asked.start_offset,
                                         std::move(done));
      },
      fill_nothing);
}

} // namespace beck::broker
