#include "cmd/cli/question.h"

#include "base/text.h"

#include <unistd.h>

namespace beck::cmd {

bool can_ask(int input) {
  const pid_t foreground = ::tcgetpgrp(input);
  return ::isatty(STDERR_FILENO) != 0 && ::isatty(input) != 0 &&
         (foreground <= 0 || foreground == ::getpgrp());
}

bool ask(std::string_view question, int input) {
  fmt::print(stderr, "beck: {} [y/N] ", question);
  // A byte at a time, since what follows the answer may be the tool's input.
  std::string line;
  for (char next = 0; ::read(input, &next, 1) == 1 && next != '\n';) {
    line += next;
  }
  const std::string answer = to_lower(trim(line));
  return answer == "y" || answer == "yes";
}

} // namespace beck::cmd
