#pragma once

#include "cmd/records/produce/encode_flags.h"
#include "pipeline/produce/produce_job.h"

// The flags by which produce loads files of data rather than of records: --key-field and --csv.

namespace beck::cmd {

FlagGroup loading_group();

Status check_loading_flags(const Arguments& arguments);

/// Sets the splitter and the parser for one of the two flags. The schemas of `encoding` have been
/// found, and `max_bytes` is the longest text of a record.
Status choose_loader(const Arguments& arguments, const Encoding& encoding, size_t max_bytes,
                     pipeline::ProduceOptions& options);

/// After the input has been read, says on standard error if no JSON value had the --key-field.
void warn_of_missing_key_field(const Arguments& arguments, const pipeline::ProduceOptions& options);

} // namespace beck::cmd
