#include "exec/timers.hpp"

#include <array>
#include <exception>
#include <utility>

#include "exec/device.hpp"

namespace flumen::exec {
namespace {

/// The moments at which the phase changed. They are added up when the list is full.
class Timeline {
public:
    const char* enter(const char* phase) {
        if (count_ == stamps_.size()) add_up();
        stamps_[count_].record();
        phases_[count_++] = phase;
        return std::exchange(current_, phase);
    }

    std::map<std::string, double> take() {
        enter(current_);
        add_up();
        return std::exchange(seconds_, {});
    }

private:
    void add_up() {
        for (std::size_t i = 1; i < count_; ++i)
            if (phases_[i - 1] != nullptr) seconds_[phases_[i - 1]] += stamps_[i].seconds_since(stamps_[i - 1]);
        stamps_[0].record();
        phases_[0] = current_;
        count_ = 1;
    }

    std::array<Timestamp, 256> stamps_;
    std::array<const char*, 256> phases_{};
    std::size_t count_ = 0;
    const char* current_ = nullptr;
    std::map<std::string, double> seconds_;
};

Timeline& timeline() {
    static Timeline only;
    return only;
}

}  // namespace

Phase::Phase(const char* name) : outer_(timeline().enter(name)) {}

Phase::~Phase() {
    try {
        timeline().enter(outer_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next launch reports a failed device
    }
}

std::map<std::string, double> take_phase_seconds() { return timeline().take(); }

}  // namespace flumen::exec
