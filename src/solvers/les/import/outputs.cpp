// LESGO's OUTPUT block.
#include "solvers/les/import/parts.hpp"

namespace flumen::les {

void import_outputs(Conversion& conversion, bool has_disks) {
    auto& [conf, draft, scales, box, density] = conversion;
    Entries& output = conf["output"];
    const bool has_points = output.logical("point_calc");
    draft.table("[series]");
    double interval = output.number("nenergy", 100);
    if (has_points) interval = std::min(interval, output.number("point_nskip", 10));
    if (has_disks) interval = std::min(interval, conf["turbines"].number("tbase", interval));
    draft.set("steps", interval);

    if (output.logical("checkpoint_data")) {
        draft.table("[checkpoint]");
        draft.set("steps", output.number("checkpoint_nskip", 10000));
    }
    if (output.logical("tavg_calc")) {
        draft.table("[averages]");
        draft.set("first_step", output.number("tavg_nstart", 1));
        draft.set("last_step", output.number("tavg_nend", 50000));
        draft.set("steps", output.number("tavg_nskip", 100));
        draft.set("volume", true);
    }

    const auto points = has_points ? output.numbers("point_loc") : std::vector<double>{};
    if (points.size() % 3 != 0) output.refuse("point_loc", "needs three numbers for each point");
    for (std::size_t n = 0; n < points.size(); n += 3) {
        draft.table("[[probe]]");
        draft.set("name", fmt::format("point_{}", n / 3 + 1));
        draft.trail().push_back(output.place("point_loc"));
        draft.set("at", std::vector{points[n], points[n + 1], points[n + 2]});
    }

    draft.table("[[output]]");
    draft.set("name", "final");
    if (output.logical("domain_calc")) {
        draft.table("[[output]]");
        draft.set("name", "domain");
        draft.set("steps", output.number("domain_nskip", 10000));
    }
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name = fmt::format("{}plane", "xyz"[axis]);
        int count = 0;
        for (const double place :
             output.logical(name + "_calc") ? output.numbers(name + "_loc") : std::vector<double>{}) {
            Real3 lower{}, upper = box;
            lower[axis] = upper[axis] = place;
            draft.table("[[output]]");
            draft.set("name", fmt::format("{}_{}", name, ++count));
            draft.set("steps", output.number(name + "_nskip", 10000));
            draft.trail().push_back(output.place(name + "_loc"));
            draft.set("lower", lower.items);
            draft.set("upper", upper.items);
        }
    }
}

}  // namespace flumen::les
