#pragma once

#include "client/share/share_session.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/share/share_source.h"

namespace beck::pipeline {

struct SharePrintOptions {
  Formatter formatter;
  client::AcknowledgeType acknowledge_type = client::AcknowledgeType::accept;
  /// Rejects a record that the formatter cannot print, and goes on.
  bool rejects_bad_records = false;
};

/// Runs the loop and prints records. A record is acknowledged once it is finished, as RecordOutput
/// tells. It ends as any ShareJob does.
Result<ReadSummary> run_share_print_job(net::EventLoop& loop, ShareSource source,
                                        SharePrintOptions options);

} // namespace beck::pipeline
