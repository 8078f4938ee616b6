#include "protocol/api/write_share_group_state.h"

#include "broker/share/share_states.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<WriteShareGroupStateRequest> call) {
  serve_share_states(
      std::move(call),
      [](Services& services, const auto& key, const auto& asked, auto done) {
        services.share_states.update(key, asked, std::move(done));
      },
      fill_nothing);
}

} // namespace beck::broker
