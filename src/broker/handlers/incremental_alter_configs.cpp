#include "protocol/api/incremental_alter_configs.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<IncrementalAlterConfigsRequest> call) {
  forward(std::move(call), refuse_resources<IncrementalAlterConfigsRequest>);
}

} // namespace beck::broker
