#include "protocol/api/alter_configs.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<AlterConfigsRequest> call) {
  forward(std::move(call), refuse_resources<AlterConfigsRequest>);
}

} // namespace beck::broker
