// What a job tells its user: on standard output and in log.txt, from the root rank.
#pragma once

#include <memory>
#include <string>

#include "io/files.hpp"
#include "run/simulation.hpp"

namespace indicators {
class ProgressBar;
}

namespace flumen::run {

class Log {
public:
    explicit Log(bool speaks);
    ~Log();

    /// Lines from before this call go to the file too.
    void open(const io::fs::path& file);
    void line(const std::string& text);

    /// The solver's latest figures, for the lines of `progress`.
    void set_readings(std::string text) { readings_ = std::move(text); }
    /// Call after each step. A terminal gets a bar; the file and a batch log get a line now and then.
    void progress(const Simulation& simulation);

private:
    std::string status(const Simulation& simulation, double now) const;
    void erase_bar();

    bool speaks_;
    io::fs::path file_;
    std::string unwritten_;
    std::string readings_;
    std::unique_ptr<indicators::ProgressBar> bar_;
    bool bar_is_shown_ = false;
    double began_ = 0;
    double progress_at_start_ = 0;
    double next_bar_ = 0;
    double next_line_ = 0;
};

/// From any rank or thread. Never throws.
void add_error_to_log(const io::fs::path& file, const std::string& text) noexcept;

std::string format_duration(double seconds);

}  // namespace flumen::run
