#pragma once

#include "base/buffer.h"
#include "base/result.h"
#include "cmd/cli/io_thread.h"

namespace beck::cmd {

/// The lines of standard input, read one block ahead. As in Java, a line ends at LF, CR or CRLF,
/// and the last needs no ending.
class LineInput {
public:
  /// `on_ready` runs on the loop when next() may have more to give.
  LineInput(Executor& loop, size_t max_line_bytes, Task on_ready);

  /// The next line, valid until the next call. Nothing while there is none yet, and once
  /// has_ended().
  std::optional<std::string_view> next();

  /// At the end of the input, or at a failure.
  bool has_ended() const { return has_ended_; }
  const Status& status() const { return status_; }
  /// That of the last line given, from 1.
  int64_t line_number() const { return line_number_; }

private:
  struct Block {
    Buffer bytes;
    int system_code = 0;
  };

  void read_ahead();
  bool take_block();
  std::string_view complete(std::string_view tail);

  const size_t max_line_bytes_;
  Task on_ready_;
  std::shared_ptr<Block> current_ = std::make_shared<Block>();
  std::shared_ptr<Block> ahead_ = std::make_shared<Block>();
  bool is_ahead_ready_ = false;
  std::string_view rest_;
  /// Most input has none, and is then searched for LF alone.
  bool has_carriage_return_ = false;
  bool follows_carriage_return_ = false;
  /// The start of a line that began in an earlier block, and the last line that was pieced
  /// together.
  std::string partial_;
  std::string joined_;
  int64_t line_number_ = 0;
  bool has_ended_ = false;
  Status status_;
  IoThread thread_;
};

} // namespace beck::cmd
