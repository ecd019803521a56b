// The strip of a concurrent precursor. Each rank holds the same slab of both domains, so nothing is sent.
#include "solvers/les/inflow/strip.hpp"
#include "solvers/les/kernels/run_sweep.hpp"

namespace flumen::les {
namespace detail {

template <int fields>
struct SampleStage {
    static constexpr int inputs = fields, carried = 0, outputs = 0;
    Strip strip;
    const int* places;  // by site; -1 outside the strip

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double*) const {
        if (const int place = places[point.site]; place >= 0) {
            FLUMEN_UNROLL
            for (int n = 0; n < fields; ++n) strip(point.k, n, place) = in[n];
        }
        return 0;
    }
};

}  // namespace detail

namespace {

class PrecursorStrip : public StripSource {
public:
    PrecursorStrip(Flow& flow, int last, int columns, int shift)
        : sweep_(flow.transforms.add({.planes = flow.grid.all_cells(),
                                      .recipe =
                                          [&flow](int k) {
                                              Recipe recipe{{at(flow.u, k), at(flow.v, k), at(flow.w, k)}};
                                              if (flow.heat.is_on) recipe.inputs.push_back(at(flow.temperature, k));
                                              return recipe;
                                          }})),
          host_places_(flow.grid.sites(), -1) {
        const Grid& grid = flow.grid;
        for (int j = 0; j < grid.ny; ++j)
            for (int column = 0; column < columns; ++column)
                host_places_[grid.site(wrapped(last + 1 - columns + column, grid.nx), j)] =
                    wrapped(j + shift, grid.ny) * columns + column;
    }

    void start(const comm::Communicator&) override { places_.upload(host_places_); }

    void fill(const Strip& strip, int fields, double) override {
        if (fields == 4)
            run_sweep("inflow.sample", sweep_, detail::SampleStage<4>{strip, places_.data()});
        else
            run_sweep("inflow.sample", sweep_, detail::SampleStage<3>{strip, places_.data()});
    }

private:
    const Sweep& sweep_;
    std::vector<int> host_places_;
    exec::Array<int> places_;
};

}  // namespace

std::unique_ptr<StripSource> sample_precursor(Flow& precursor, int last, int columns, int shift) {
    return std::make_unique<PrecursorStrip>(precursor, last, columns, shift);
}

}  // namespace flumen::les
