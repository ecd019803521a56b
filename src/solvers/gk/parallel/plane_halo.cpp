#include "solvers/gk/parallel/plane_halo.hpp"

#include <algorithm>

#include "exec/for_each_in_box.hpp"

namespace flumen::gk {

PlaneHalo::PlaneHalo(const Decomposition& split, int layers, int points, int width)
    : layers_(layers),
      planes_(split.own(axis::plane).count),
      points_(points),
      width_(width),
      exchange_(split.same_velocities()) {
    const comm::Shares shares = split.shares(axis::plane);
    if (shares.ranks == 1) return;
    const int me = split.same_velocities().rank();
    const int items = layers * points;
    for (int rank = 0; rank < shares.ranks; ++rank)
        for (int slot = 0; slot < 4; ++slot) {
            const int plane = (shares.first(rank + slot / 2) + slot - 2 + 2 * shares.items) % shares.items;
            if (rank == me) receives_.push_back({shares.owner(plane), std::ptrdiff_t{slot} * items, items});
            if (shares.owner(plane) != me) continue;
            const int local = plane - shares.first(me);
            if (std::ranges::count(sent_planes_, local) == 0) sent_planes_.push_back(local);
            sends_.push_back({rank, (std::ranges::find(sent_planes_, local) - sent_planes_.begin()) * items, items});
        }
    outbox_.resize(sent_planes_.size() * layers * plane_size());
    inbox_.resize(4 * plane_size() * layers);
}

void PlaneHalo::start(const double* values) {
    const std::ptrdiff_t size = plane_size();
    const std::ptrdiff_t layer_size = size * planes_;
    const std::ptrdiff_t width = width_;
    for (std::size_t n = 0; n < sent_planes_.size(); ++n) {
        const double* from = values + sent_planes_[n] * size;
        double* to = outbox_.data() + n * layers_ * size;
        exec::for_each_in_box(
            "gk.pack_plane", layers_, points_, width_, [=] FLUMEN_DEVICE(int layer, int point, int lane) {
                to[layer * size + point * width + lane] = from[layer * layer_size + point * width + lane];
            });
    }
    exchange_.start(outbox_.data(), sends_, inbox_.data(), receives_, width_ * sizeof(double));
}

}  // namespace flumen::gk
