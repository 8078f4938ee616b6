#include "pipeline/copy/record_filter.h"

#include "base/clock.h"
#include "base/exit_status.h"
#include "base/readable.h"
#include "base/shell.h"
#include "net/watchers.h"
#include "pipeline/input/splitter.h"

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>

namespace beck::pipeline {
namespace {

/// The output of one run is held in memory.
constexpr size_t max_filter_output_bytes = 512 * mebibyte;

/// One end of a pipe to the command, until it is closed.
struct FilterStream {
  Descriptor descriptor;
  std::optional<net::ReadinessWatcher> watcher;

  void close() {
    watcher.reset();
    descriptor = Descriptor();
  }
};

bool may_try_again() {
  return errno == EAGAIN || errno == EINTR;
}

} // namespace

RecordFilter::RecordFilter(net::EventLoop& loop, std::string command, Variables variables,
                           std::string default_topic)
    : loop_(loop), command_(std::move(command)), variables_(std::move(variables)),
      parser_(make_json_parser({.keeps_partition = true,
                                .takes_any_json = true,
                                .default_topic = std::move(default_topic)})) {}

Status RecordFilter::add(const client::ConsumedRecord& record) {
  if (input_.empty()) {
    first_record_ = fmt::format("offset {} of {}", record.offset, *record.partition);
  }
  return formatter_(record, input_);
}

void RecordFilter::kill() const {
  if (child_ != 0) {
    ::kill(-child_, SIGKILL);
  }
}

Status RecordFilter::run_command() {
  BECK_ASSIGN(Pipe in, Pipe::open());
  BECK_ASSIGN(Pipe out, Pipe::open());
  // With the usual 64 KiB the two processes would mostly wake each other.
  for (const Pipe* pipe : {&in, &out}) {
    ::fcntl(pipe->read_end.number(), F_SETPIPE_SZ, static_cast<int>(mebibyte));
  }
  std::optional<int> status;
  const net::SignalWatcher children(loop_, SIGCHLD, [&] {
    if (int ended = 0; ::waitpid(child_, &ended, WNOHANG) == child_) {
      status = WIFEXITED(ended) ? WEXITSTATUS(ended) : signal_exit_status(WTERMSIG(ended));
    }
  });
  BECK_ASSIGN(child_, start_shell(command_, {.input = in.read_end.number(),
                                             .output = out.write_end.number(),
                                             .variables = variables_}));
  // The read end stays open here, so that what the command has left unread can be seen.
  out.write_end = Descriptor();
  FilterStream input{std::move(in.write_end)};
  FilterStream output{std::move(out.read_end)};
  std::string_view unwritten = input_;
  input.watcher
      .emplace(loop_, input.descriptor.number(),
               [&](int) {
                 const ssize_t count =
                     ::write(input.descriptor.number(), unwritten.data(), unwritten.size());
                 unwritten.remove_prefix(std::max<ssize_t>(count, 0));
                 if (unwritten.empty() || (count < 0 && !may_try_again())) {
                   input.close();
                 }
               })
      .watch(net::ReadinessWatcher::writable);
  output.watcher
      .emplace(loop_, output.descriptor.number(),
               [&](int) {
                 const MutableBytes room = output_.spare(64 * kibibyte);
                 const ssize_t count = ::read(output.descriptor.number(), room.data(), room.size());
                 output_.commit(std::max<ssize_t>(count, 0));
                 if (output_.size() > max_filter_output_bytes) {
                   kill();
                   output.close();
                 } else if (count == 0 || (count < 0 && !may_try_again())) {
                   output.close();
                 }
               })
      .watch(net::ReadinessWatcher::readable);
  while (!status || (output.descriptor && *status == 0)) {
    loop_.run_once();
  }
  if (output_.size() > max_filter_output_bytes) {
    return failure("it has printed more than {}", readable_size(max_filter_output_bytes));
  }
  if (*status != 0) {
    return failure("it has ended with status {}", *status);
  }
  input.close();
  char unread = 0;
  return unwritten.empty() && ::read(in.read_end.number(), &unread, 1) == 0
             ? Status()
             : failure("it has ended without reading all of its input");
}

Status RecordFilter::parse_output(const Callback<Status(client::ProducerRecord&)>& send) {
  const auto splitter = make_json_splitter(max_filter_output_bytes);
  const int64_t now_ms = wall_clock_ms();
  std::string_view rest = output_.view();
  std::vector<record::Header> headers;
  while (const auto item = splitter->next(rest, true)) {
    client::ProducerRecord record{.contents = {.timestamp = now_ms}, .tag = -1};
    headers.clear();
    Status sent = item->status ? parser_->parse(item->text, record, headers) : item->status;
    record.contents.headers = headers;
    if (sent = sent ? send(record) : sent; !sent) {
      return sent.error().within(fmt::format("line {} of its output", item->number));
    }
  }
  return {};
}

Status RecordFilter::run(const Callback<Status(client::ProducerRecord&)>& send) {
  if (input_.empty()) {
    return {};
  }
  output_.clear();
  Status outcome = run_command();
  child_ = 0;
  outcome = outcome ? parse_output(send) : outcome;
  input_.clear();
  return outcome ? outcome
                 : outcome.error().within(fmt::format(
                       "the filter has failed on the records from {} on", first_record_));
}

} // namespace beck::pipeline
