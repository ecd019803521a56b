#include "run/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <indicators/cursor_control.hpp>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <utility>

#include "exec/host.hpp"

namespace flumen::run {

std::string format_duration(double seconds) {
    if (seconds < 100) return fmt::format("{:.3g} s", seconds);
    return seconds < 6000 ? fmt::format("{:.3g} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

Log::Log(bool speaks) : speaks_(speaks) {
    // mpirun makes standard output look like a terminal even in a batch job, but not standard error.
    const bool is_terminal =
        std::getenv("FLUMEN_TERMINAL") != nullptr || (isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0);
    if (speaks && is_terminal) bar_ = std::make_unique<indicators::ProgressBar>(indicators::option::BarWidth{12});
}

Log::~Log() { erase_bar(); }

void Log::open(const io::fs::path& file) {
    file_ = file;
    io::append_to_file(file_, std::exchange(unwritten_, {}));
}

void Log::erase_bar() {
    if (!std::exchange(bar_is_shown_, false)) return;
    indicators::erase_line();
    std::cout.flush();
}

void Log::line(const std::string& text) {
    if (!speaks_) return;
    erase_bar();
    std::cout << text << '\n' << std::flush;
    unwritten_ += text + "\n";
    if (!file_.empty()) open(file_);
}

void add_error_to_log(const io::fs::path& file, const std::string& text) noexcept {
    try {
        io::append_to_file(file, text + "\n");
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a full disk must not hide the first error
    }
}

std::string Log::status(const Simulation& simulation, double now) const {
    const Clock& clock = simulation.clock();
    std::string text = fmt::format("step {}, t = {:.4g}, {:.3g} M updates/s", clock.step, clock.time,
                                   simulation.updates_per_second() / 1e6);
    if (const double done = simulation.progress().value_or(0); done > progress_at_start_)
        text += fmt::format(", {} left", format_duration((now - began_) * (1 - done) / (done - progress_at_start_)));
    return text;
}

void Log::progress(const Simulation& simulation) {
    if (!speaks_) return;
    const double now = exec::wall_clock();
    const double done = simulation.progress().value_or(0);
    if (began_ == 0) {
        began_ = now;
        progress_at_start_ = done;
        next_line_ = now + 2;
    }
    if (now >= next_line_) {
        next_line_ = now + std::clamp((now - began_) / 2, 2.0, 300.0);
        const auto text = fmt::format("{}; dt = {:.3g}, {} cells{}", status(simulation, now), simulation.clock().dt,
                                      simulation.solver().cells(), readings_);
        bar_ ? io::append_to_file(file_, text + "\n") : line(text);
    }
    if (bar_ && now >= next_bar_) {
        next_bar_ = now + 0.2;
        bar_->set_option(
            indicators::option::PostfixText{fmt::format("{:.0f}% {}", 100 * done, status(simulation, now))});
        bar_->set_progress(static_cast<std::size_t>(99 * done));  // at 100 the library ends the line
        bar_is_shown_ = true;
    }
}

}  // namespace flumen::run
