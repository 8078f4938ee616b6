#include "protocol/instances/instantiate.h"

namespace beck::protocol {

BECK_FOREIGN_RECORDS(BECK_INSTANTIATE_CODEC)

} // namespace beck::protocol
