#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "pipeline/search/record_search.h"

// The flags by which every tool that reads records chooses some of them.

namespace beck::cmd {

/// --key, --header, --grep and --where.
FlagGroup search_group();
bool has_search_terms(const Arguments& arguments);
/// Those flags and their formats as they were typed, in an order that does not depend on theirs.
/// Empty without any.
std::string search_text(const Arguments& arguments);

/// What looks into records for a search or a count, whatever the output shows of them. The
/// subcommand has the flags of decoding_group() or of search_formats_group().
class Search {
public:
  /// `registry` is asked only if a record seems to have a schema.
  static Result<Search> from(const Arguments& arguments, Result<registry::RegistryClient> registry);

  /// Null if no flag chooses among the records.
  client::RecordSelector* selector() const { return selector_.get(); }
  /// By --key alone. Null without it.
  client::RecordSelector* key_selector() const { return key_selector_.get(); }
  pipeline::RecordDecoder& decoder() const { return *decoder_; }

  /// After the run: says what may have kept records from being found. It fails if `outcome` has, or
  /// if records could not be decoded.
  Status conclude(Status outcome, Output& output) const;

private:
  std::unique_ptr<pipeline::RecordDecoder> decoder_;
  std::unique_ptr<pipeline::RecordSearch> selector_;
  std::unique_ptr<pipeline::RecordSearch> key_selector_;
};

} // namespace beck::cmd
