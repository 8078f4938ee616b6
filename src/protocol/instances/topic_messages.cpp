#include "protocol/instances/instantiate.h"

namespace beck::protocol {

BECK_TOPIC_MESSAGES(BECK_INSTANTIATE_CODEC)

} // namespace beck::protocol
