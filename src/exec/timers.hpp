// Where the time goes, measured without making the host wait for the device.
#pragma once

#include <map>
#include <string>

namespace flumen::exec {

/// Counts the time until its scope ends under `name`, less that of phases opened inside it.
class Phase {
public:
    explicit Phase(const char* name);
    ~Phase();
    Phase(const Phase&) = delete;
    Phase& operator=(const Phase&) = delete;

private:
    const char* outer_;
};

/// The seconds of each phase since the last call.
std::map<std::string, double> take_phase_seconds();

}  // namespace flumen::exec
