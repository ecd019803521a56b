#include "solvers/amr/output/snapshots.hpp"

#include <algorithm>
#include <cfloat>
#include <set>

#include "io/staged_copy.hpp"
#include "io/workers.hpp"
#include "run/storage_keys.hpp"
#include "solvers/amr/mesh/host_copy.hpp"
#include "solvers/amr/mesh/keys.hpp"
#include "solvers/amr/particles/particles.hpp"

namespace flumen::amr {

std::vector<config::Key> Snapshots::keys() {
    using config::Shape;
    using config::Type;
    std::vector<config::Key> keys{
        {.path = "output.format",
         .type = Type::choice,
         .help = "One or several. Default: vtkhdf, and in 2D also plotfile.",
         .shape = Shape::list,
         .choices = Formats::names()},
        {.path = "output.particles",
         .type = Type::flag,
         .help = "Also write the particles of those blocks, always in double precision.",
         .fallback = "true"},
        {.path = "output.lower",
         .help = "Write only the blocks that reach above this corner.",
         .unit = "length",
         .shape = Shape::list},
        {.path = "output.upper",
         .help = "Write only the blocks that reach below this corner.",
         .unit = "length",
         .shape = Shape::list},
    };
    std::ranges::copy(Formats::keys(), std::back_inserter(keys));
    return keys;
}

Snapshots::Snapshots(const config::Section& output, const Geometry& geometry, const GasModel& model,
                     std::vector<int> fields)
    : model_(model), fields_(std::move(fields)), storage_(run::read_storage(output)) {
    output.set_default("format", geometry.dimensions == 3 ? R"(["vtkhdf"])" : R"(["vtkhdf", "plotfile"])");
    const auto names = output.texts("format");
    for (const auto& name : std::set(names.begin(), names.end())) formats_.push_back(Formats::make(name, output));
    if (formats_.empty()) output.refuse("format", "is empty; to write nothing, set output.enabled = false");
    if (storage_.compressed && std::ranges::count(names, "vtkhdf") == 0)
        output.refuse(output.has("tolerance") ? "tolerance" : "compress", "has no effect on plotfiles; remove it");

    writes_particles_ = model.particles->exist() && output.flag("particles");
    const auto corner = [&](const char* key, double unbounded) {
        return output.has(key) ? read_point(output, key, geometry.dimensions) : Real3{unbounded, unbounded, unbounded};
    };
    region_ = {corner("lower", -exec::infinity), corner("upper", exec::infinity)};
    for (int axis = 0; axis < geometry.dimensions; ++axis)
        if (std::max(region_.lower[axis], geometry.lower[axis]) > std::min(region_.upper[axis], geometry.upper(axis)))
            output.refuse(output.has("lower") ? "lower" : "upper", "leaves no part of the domain in the region");
}

run::StagedSnapshot Snapshots::stage(const Mesh& mesh, const GasView& gas, std::vector<StagedParticles> particles,
                                     const io::SnapshotInfo& info) const {
    auto leaves = std::make_shared<StagedLeaves>();
    leaves->geometry = mesh.geometry();
    leaves->keys = download_keys(mesh);
    leaves->particles = std::move(particles);
    for (const int field : fields_) leaves->fields.push_back(model_.shown_fields()[field]);
    const std::size_t width = fields_.size() * mesh.geometry().block_cells();
    const auto copy = std::make_shared<io::StagedCopy>(leaves->keys.size() * width);

    static exec::Array<int> chosen;
    chosen.upload(fields_);
    const int* field = chosen.data();
    const int count = chosen.count();
    const auto shown = [=] FLUMEN_DEVICE(int n, int cell) { return gas.shown(field[n], cell); };
    in_batches(mesh, width, [&](int first, int blocks, double* buffer) {
        exec::for_each_tile("snapshot.stage", blocks * count,
                            GatherCells<std::decay_t<decltype(shown)>>{mesh.view(), first, count, buffer, shown});
        copy->take(first * width, buffer, blocks * width);
    });

    return [this, leaves, copy, info](const comm::Communicator& ranks) {
        leaves->values = copy->fetch();
        if (storage_.single_precision) require_single_precision_range(*leaves, ranks);
        const Hierarchy hierarchy(*leaves, region_, ranks);
        std::vector<io::fs::path> listed;
        for (const auto& format : formats_)
            if (const auto file = format->write(hierarchy, info, storage_, ranks)) listed.push_back(*file);
        return listed;
    };
}

void Snapshots::require_single_precision_range(const StagedLeaves& leaves, const comm::Communicator& ranks) const {
    const auto cells = static_cast<std::size_t>(leaves.geometry.block_cells());
    std::vector<double> in_block(leaves.keys.size() * fields_.size());
    io::in_parallel(in_block.size(), 1 + (1 << 17) / cells, [&](std::size_t first, std::size_t end) {
        for (std::size_t n = first; n < end; ++n) {
            const auto [least, most] = Hierarchy::range_of({leaves.values + n * cells, cells});
            in_block[n] = std::max(-least, most);
        }
    });
    std::vector<double> largest(fields_.size());
    for (std::size_t n = 0; n < in_block.size(); ++n)
        largest[n % fields_.size()] = std::max(largest[n % fields_.size()], in_block[n]);
    ranks.max_each(largest);
    for (std::size_t n = 0; n < fields_.size(); ++n) {
        const bool is_positive = model_.has_gas && (fields_[n] == field::density || fields_[n] == field::energy);
        if (largest[n] > FLT_MAX || (is_positive && largest[n] < FLT_MIN))
            throw RunError("{} reaches {:.3g}, beyond single precision; set output.precision = \"double\"",
                           leaves.fields[n].name, largest[n]);
    }
}

}  // namespace flumen::amr
