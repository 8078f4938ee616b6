#pragma once

#include "cmd/cli/search_flags.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/search/record_counts.h"

namespace beck::cmd {

/// --count and --count-by.
FlagGroup count_group();
bool is_counting(const Arguments& arguments);

/// Takes the place of printing records, and prints their number or a table at the end.
class Count {
public:
  /// `search` outlives the result.
  static Result<std::unique_ptr<Count>> from(const Arguments& arguments, const Search& search);

  /// It prints nothing, and refers to this object.
  pipeline::Formatter formatter();
  void print(Output& output) const;

private:
  void print_bars(Output& output, const std::vector<pipeline::RecordCounts::Row>& rows) const;

  bool is_json_ = false;
  int64_t total_ = 0;
  std::optional<pipeline::RecordCounts> by_field_;
};

} // namespace beck::cmd
