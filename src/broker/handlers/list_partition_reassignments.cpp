#include "protocol/api/list_partition_reassignments.h"

#include "broker/forwarder.h"
#include "broker/handler.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ListPartitionReassignmentsRequest> call) {
  forward(std::move(call), [](const ListPartitionReassignmentsRequest&, const Error& error) {
    return ListPartitionReassignmentsResponse{.error_code = error.code,
                                              .error_message = error.message};
  });
}

} // namespace beck::broker
