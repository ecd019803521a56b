// The two planes on each side of a rank's own, for an array of [layer][plane][point][width].
#pragma once

#include <vector>

#include "comm/exchange.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {

struct PlaneStack {
    const double* own;
    const double* halo;  // [side][layer]; null if the rank has all planes
    int layers;
    int planes;
    std::ptrdiff_t plane_size;

    /// `plane` runs from -2 to `planes` + 1.
    FLUMEN_INLINE const double* operator()(int layer, int plane) const {
        if (halo != nullptr && (plane < 0 || plane >= planes))
            return halo + ((plane < 0 ? plane + 2 : plane - planes + 2) * layers + layer) * plane_size;
        while (plane < 0) plane += planes;
        while (plane >= planes) plane -= planes;
        return own + (layer * planes + plane) * plane_size;
    }
};

class PlaneHalo {
public:
    PlaneHalo(const Decomposition& split, int layers, int points, int width);

    /// Collective. Kernels launched in between overlap with the messages.
    void start(const double* values);
    void finish() { exchange_.finish(); }
    PlaneStack view(const double* values) const { return {values, inbox_.data(), layers_, planes_, plane_size()}; }

private:
    std::ptrdiff_t plane_size() const { return std::ptrdiff_t{points_} * width_; }

    int layers_;
    int planes_;
    int points_;
    int width_;
    comm::Exchange exchange_;
    std::vector<int> sent_planes_;
    std::vector<comm::Message> sends_;
    std::vector<comm::Message> receives_;
    exec::Array<double> outbox_;
    exec::Array<double> inbox_;
};

}  // namespace flumen::gk
