#pragma once

#include "client/admin/log_offsets.h"
#include "client/share/share_settings.h"

namespace beck::pipeline {

/// Moves a share group back so that records come again which used up their deliveries unhandled.
/// `archived` has the first in each partition. Only a group without members can be moved; the error
/// then says what to run.
Status restore_archived(const client::ShareSettings& settings, const client::Offsets& archived);

} // namespace beck::pipeline
