// The errors that end a command, and the exit status of each.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace flumen {

enum ExitStatus : int { finished = 0, failed = 1, bad_input = 2, stopped = 75 };

/// Its message names the place, the cause and, where one is known, the cure.
class Error : public std::runtime_error {
public:
    Error(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
    ExitStatus status() const { return status_; }

private:
    ExitStatus status_;
};

/// The case, a file or the command line is wrong.
struct InputError : Error {
    template <class... Args>
    explicit InputError(fmt::format_string<Args...> format, Args&&... args)
        : Error(bad_input, fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The run cannot go on.
struct RunError : Error {
    template <class... Args>
    explicit RunError(fmt::format_string<Args...> format, Args&&... args)
        : Error(failed, fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace flumen
