#pragma once

#include "client/admin/log_offsets.h"

namespace beck::cmd {

/// Reads {"version":1,"partitions":[{"topic":"orders","partition":0,"offset":17}]}.
Result<client::Offsets> read_offsets_file(const std::string& path);

} // namespace beck::cmd
