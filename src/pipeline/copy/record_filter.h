#pragma once

#include "base/child_process.h"
#include "net/event_loop.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/input/record_parser.h"

namespace beck::pipeline {

/// Sends records as JSON Lines through a line of shell, some megabytes in each run of it. Only the
/// end of a run tells that the command has printed all that it will for those records, and that it
/// has succeeded.
class RecordFilter {
public:
  /// A record that is printed without a topic gets `default_topic`, if that is not empty.
  RecordFilter(net::EventLoop& loop, std::string command, Variables variables,
               std::string default_topic);

  Status add(const client::ConsumedRecord& record);
  bool is_full() const { return input_.size() >= input_bytes_in_run; }

  /// Runs the command on the records that were added, if there are any, while the loop runs. If it
  /// succeeds, `send` gets each record that it has printed.
  Status run(const Callback<Status(client::ProducerRecord&)>& send);

  /// Ends the command's process group, if it is running.
  void kill() const;

private:
  static constexpr size_t input_bytes_in_run = 8 * mebibyte;

  Status run_command();
  Status parse_output(const Callback<Status(client::ProducerRecord&)>& send);

  net::EventLoop& loop_;
  const std::string command_;
  const Variables variables_;
  const Formatter formatter_ = make_json_formatter(false);
  const std::unique_ptr<RecordParser> parser_;
  std::string input_;
  /// "offset 7 of orders-0".
  std::string first_record_;
  Buffer output_;
  /// 0 between two runs.
  pid_t child_ = 0;
};

} // namespace beck::pipeline
