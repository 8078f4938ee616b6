#pragma once

#include "base/bytes.h"
#include "base/json_writer.h"
#include "base/result.h"
#include "base/standard_streams.h"

namespace beck::cmd {

/// Buffered standard output, for one thread. After a write fails, later output is dropped and
/// status() stays failed: a long loop checks it, a short one leaves it to main(), which flushes,
/// reports the error, and ends quietly with status 0 if the reader closed the pipe.
class Output {
public:
  void write(std::string_view text) {
    buffer_ += text;
    flush_if_full();
  }

  template <class... Args> void print(fmt::format_string<Args...> format, Args&&... args) {
    append_formatted(format, fmt::make_format_args(args...));
    flush_if_full();
  }

  /// As print(), and a newline.
  template <class... Args> void line(fmt::format_string<Args...> format, Args&&... args) {
    append_formatted(format, fmt::make_format_args(args...));
    write("\n");
  }

  /// One JSON object on a line. `write_fields` takes a JsonWriter&.
  template <class Function> void json_line(const Function& write_fields) {
    JsonWriter json(buffer_);
    write_fields(json.begin_object());
    json.end_object();
    write("\n");
  }

  /// For appending in place. Call flush_if_full() after each item.
  std::string& buffer() { return buffer_; }
  void flush_if_full() {
    if (buffer_.size() >= buffer_bytes) [[unlikely]] {
      drain();
    }
  }

  /// Success means that the system has taken everything written so far.
  Status flush();
  const Status& status() const { return status_; }
  bool is_closed() const;
  static bool is_terminal();

  /// From now on, if it is a terminal, a person reads it and no program does: tables fit the
  /// window, and print() and line() spell out every control character but tabs and newlines.
  void allow_window_layout() { is_window_ = is_terminal(); }
  /// The present width of that window. Nothing where the output is to be that of Kafka's script.
  std::optional<size_t> window_width() const;
  /// A name or a value for print(). In that window its tabs and newlines are spelt out too.
  std::string shown(std::string_view text) const;

  /// As print_notice, after the output so far.
  void notice(std::string_view message);

private:
  static constexpr size_t buffer_bytes = 64 * kibibyte;

  void append_formatted(fmt::string_view format, fmt::format_args args);
  void drain();

  std::string buffer_;
  Status status_;
  bool is_window_ = false;
};

} // namespace beck::cmd
