#include "solvers/les/mesh/storage.hpp"

#include <algorithm>
#include <utility>

namespace flumen::les {
namespace {

constexpr std::size_t cache_line = 8;        // doubles
constexpr std::size_t most_halo_fields = 8;  // in one message

std::size_t whole_lines(std::size_t doubles) { return (doubles + cache_line - 1) / cache_line * cache_line; }

}  // namespace

Field Storage::add(FieldSpec spec) {
    specs_.push_back(std::move(spec));
    return {static_cast<int>(specs_.size()) - 1};
}

Field Storage::find(const std::string& name) const {
    const auto found = std::ranges::find(specs_, name, &FieldSpec::name);
    return found == specs_.end() ? Field{} : Field{static_cast<int>(found - specs_.begin())};
}

std::size_t Storage::plane_size(Field field) const {
    if (spec(field).form == Form::modes) return std::size_t{2} * width(field) * height(field);
    return spec(field).form == Form::sites ? grid_.sites() : spec(field).numbers;
}

std::size_t Storage::saved_plane_size(Field field) const {
    return spec(field).form == Form::sites ? static_cast<std::size_t>(grid_.nx) * grid_.ny : plane_size(field);
}

std::vector<Storage::Place> Storage::lay_out(Range slab) const {
    std::vector<Place> places(specs_.size() + 1);
    const auto stack = [&](std::size_t offset, auto belongs) {
        for (Field field{0}; field.id < std::ssize(specs_); ++field.id) {
            if (!belongs(spec(field).life)) continue;
            const Range planes =
                slab.widened(halo_depth, halo_depth).within(spec(field).planes.value_or(grid_.all_faces()));
            places[field.id] = {offset, planes};
            // The odd lines keep fields from competing for one set of a CPU's cache, and let vector loads overshoot.
            offset += whole_lines(planes.count() * plane_size(field)) + 10 * cache_line;
        }
        return offset;
    };
    const std::size_t shared = stack(0, [](Life life) { return life == Life::saved || life == Life::step; });
    places.back().offset = std::max(stack(shared, [](Life life) { return life == Life::stress_scratch; }),
                                    stack(shared, [](Life life) { return life == Life::filter_scratch; }));
    return places;
}

double Storage::saved_bytes() const {
    double doubles = 0;
    for (Field field{0}; field.id < std::ssize(specs_); ++field.id)
        if (spec(field).life == Life::saved)
            doubles +=
                static_cast<double>(saved_plane_size(field)) * spec(field).planes.value_or(grid_.all_faces()).count();
    return sizeof(double) * doubles;
}

void Storage::allocate(const comm::Communicator& ranks) {
    places_ = lay_out(grid_.slab);
    values_.assign_bytes(places_.back().offset, 0);
    rank_ = ranks.rank();
    if (ranks.size() == 1) return;
    exchange_.emplace(ranks);
    outbox_.resize(2 * most_halo_fields * halo_depth * std::max(grid_.sites(), 2 * grid_.modes()));
    inbox_.resize(outbox_.size());
}

Sites Storage::sites(Field field) const {
    if (!field) return {};
    const Place& place = places_[field.id];
    return {start() + place.offset, static_cast<std::ptrdiff_t>(plane_size(field)), place.planes.first};
}

Modes Storage::modes(Field field) const {
    const Sites doubles = sites(field);
    return {reinterpret_cast<Complex*>(doubles.data), doubles.stride / 2, doubles.first};
}

void Storage::clear(Field field) const {
    exec::fill_bytes(sites(field).data, 0, places_[field.id].planes.count() * plane_size(field) * sizeof(double));
}

std::vector<double> Storage::download(Field field) const {
    const Range planes = own_planes(field);
    std::vector<double> values(planes.count() * plane_size(field));
    if (!values.empty()) exec::download(values.data(), plane(field, planes.first), values.size() * sizeof(double));
    return values;
}

void Storage::exchange_halos(const std::vector<HaloPart>& parts) {
    if (!exchange_) return;
    const Range slab = grid_.slab;
    // Calls `move(planes, place in the buffer, bytes)` for each part, and returns the messages.
    const auto for_each_part = [&](bool sending, double* buffer, auto move) {
        std::vector<comm::Message> messages;
        std::ptrdiff_t used = 0;
        for (const bool up : {false, true}) {
            if (up ? slab.end == grid_.nz : slab.first == 0) continue;
            const std::ptrdiff_t first = used;
            for (const auto& part : parts) {
                const int count = up == sending ? part.below : part.above;
                const int k = (up ? slab.end : slab.first) - (up == sending ? count : 0);
                const Range planes = Range{k, k + count}.within(spec(part.field).planes.value_or(grid_.all_faces()));
                const std::size_t doubles = planes.count() * plane_size(part.field);
                if (doubles > 0) move(plane(part.field, planes.first), buffer + used, doubles * sizeof(double));
                used += static_cast<std::ptrdiff_t>(doubles);
            }
            if (used > first) messages.push_back({rank_ + (up ? 1 : -1), first, static_cast<int>(used - first)});
        }
        return messages;
    };
    const auto sends = for_each_part(
        true, outbox_.data(), [](double* planes, double* box, std::size_t bytes) { exec::copy(box, planes, bytes); });
    const auto receives = for_each_part(false, inbox_.data(), [](double*, double*, std::size_t) {});
    exchange_->run(outbox_.data(), sends, inbox_.data(), receives);
    for_each_part(false, inbox_.data(),
                  [](double* planes, double* box, std::size_t bytes) { exec::copy(planes, box, bytes); });
}

void Storage::save(io::CheckpointWriter& checkpoint) const {
    for (Field field{0}; field.id < std::ssize(specs_); ++field.id) {
        if (spec(field).life != Life::saved) continue;
        const Range all = spec(field).planes.value_or(grid_.all_faces());
        const Range own = own_planes(field);
        const std::size_t size = saved_plane_size(field);
        std::vector<double> values = download(field);
        if (spec(field).form == Form::sites) {
            const std::vector<double> sites = std::exchange(values, std::vector<double>(own.count() * size));
            double* value = values.data();
            for (int k = 0; k < own.count(); ++k)
                for (int j = 0; j < grid_.ny; ++j)
                    for (int i = 0; i < grid_.nx; ++i) *value++ = sites[k * plane_size(field) + grid_.site(i, j)];
        }
        checkpoint.write(prefix_ + spec(field).name, spec(field).unit,
                         io::Box::rows(all.count(), own.count() > 0 ? own.first - all.first : 0, own.count(), size),
                         values.data());
    }
}

bool Storage::load(const io::CheckpointReader& checkpoint, Field field) const {
    const std::string name = prefix_in(checkpoint) + spec(field).name;
    if (!checkpoint.has(name)) return false;
    const Range all = spec(field).planes.value_or(grid_.all_faces());
    const Range held = places_[field.id].planes;
    if (held.count() == 0) return true;
    const std::size_t size = saved_plane_size(field);
    std::vector<double> values(held.count() * size);
    checkpoint.read(name, io::Box::rows(all.count(), held.first - all.first, held.count(), size), values.data());
    if (spec(field).form == Form::sites) {
        const std::vector<double> rows = std::exchange(values, std::vector<double>(held.count() * plane_size(field)));
        double* value = values.data();
        for (int k = 0; k < held.count(); ++k)
            for (int site = 0; site < grid_.sites(); ++site)
                *value++ = rows[k * size + grid_.row_of(site) * grid_.nx + grid_.column_of(site)];
    }
    exec::upload(sites(field).data, values.data(), values.size() * sizeof(double));
    return true;
}

void Storage::load_all(const io::CheckpointReader& checkpoint) const {
    for (Field field{0}; field.id < std::ssize(specs_); ++field.id)
        if (spec(field).life == Life::saved) load(checkpoint, field);
}

}  // namespace flumen::les
