#include "analysis/reductions.hpp"

#include <algorithm>
#include <cmath>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {
namespace {

constexpr int most_bins = 1 << 20;

/// Chan's formula joins the batch's own mean and variance to those so far, so a small deviation keeps its digits.
void add_batch(Statistics& total, const Values& values, const Values& volumes) {
    double volume = 0;
    double sum = 0;
    double least = values.front();
    double most = values.front();
    for (std::size_t n = 0; n < values.size(); ++n) {
        volume += volumes[n];
        sum += volumes[n] * (values[n] - values.front());
        least = std::min(least, values[n]);
        most = std::max(most, values[n]);
    }
    const double mean = values.front() + sum / volume;
    double squares = 0;
    for (std::size_t n = 0; n < values.size(); ++n) squares += volumes[n] * (values[n] - mean) * (values[n] - mean);
    const double share = volume / (total.volume + volume);
    const double shift = mean - total.mean;
    total.deviation = std::sqrt((1 - share) * total.deviation * total.deviation + share * squares / volume +
                                share * (1 - share) * shift * shift);
    total.mean += share * shift;
    total.volume += volume;
    total.cells += std::ssize(values);
    total.minimum = std::fmin(total.minimum, least);
    total.maximum = std::fmax(total.maximum, most);
}

[[noreturn]] void refuse_empty(const Snapshot& snapshot) {
    throw InputError("{}: has no cell in that region", snapshot.path().string());
}

/// What cells are sorted into bins by.
class Key {
public:
    Key(const Snapshot& snapshot, const Selection& selection, std::string name, const Values& centre)
        : name_(std::move(name)) {
        for (const auto& field : snapshot.field_names())
            if (config::lower_case(field) == config::lower_case(name_)) fields = {snapshot.field(name_).name};
        if (!fields.empty() || name_ != "radius") {
            if (!centre.empty()) throw InputError("a centre is only for a profile against radius");
            return;
        }
        const auto axes = snapshot.axes(selection);
        const std::size_t dimensions = snapshot.is_grid() ? axes.size() : 2;
        for (std::size_t n = 0; n < dimensions; ++n) centre_.push_back((axes[n].lower + axes[n].upper()) / 2);
        if (!centre.empty() && centre.size() != dimensions) throw InputError("the centre needs {} numbers", dimensions);
        if (!centre.empty()) centre_ = centre;
    }

    Column of(const Table& batch) const {
        if (!fields.empty()) return batch.columns.back();
        if (centre_.empty()) return batch[name_];
        Column radius{{"radius", batch.columns.front().unit}, Values(batch.rows())};
        for (std::size_t axis = 0; axis < centre_.size(); ++axis)
            for (std::size_t n = 0; n < batch.rows(); ++n)
                radius.values[n] += std::pow(batch.columns[axis].values[n] - centre_[axis], 2);
        for (double& value : radius.values) value = std::sqrt(value);
        return radius;
    }

    Names fields;  // the key, if it is one; it must be the batch's last column

private:
    std::string name_;
    Values centre_;
};

/// From the first bin's lower edge to the last one's upper, as logarithms if they are spaced so.
Range span_of(const Snapshot& snapshot, const Selection& selection, const Key& key, const Binning& binning) {
    Range range = binning.range.value_or(Range{-HUGE_VAL, HUGE_VAL});
    if (std::isinf(range.lower) || std::isinf(range.upper)) {
        Range found{HUGE_VAL, -HUGE_VAL};
        snapshot.for_each_batch(key.fields, selection, [&](const Table& batch) {
            for (const double value : key.of(batch).values)
                if (value >= range.lower && value <= range.upper && (value > 0 || !binning.logarithmic))
                    found = {std::min(found.lower, value), std::max(found.upper, value)};
        });
        if (found.lower > found.upper) throw InputError("{}: has no value for these bins", snapshot.path().string());
        range = {std::isinf(range.lower) ? found.lower : range.lower,
                 std::isinf(range.upper) ? found.upper : range.upper};
    }
    if (binning.logarithmic && range.lower <= 0) throw InputError("logarithmic bins need a range above zero");
    if (binning.logarithmic) range = {std::log(range.lower), std::log(range.upper)};
    const double margin = range.lower < range.upper ? 0 : std::max(0.5, std::abs(range.lower) / 2);
    return {range.lower - margin, range.upper + margin};
}

/// The columns are the bins' middle, `lower`, `upper`, `cells`, `volume`, and the mean of each field.
Table binned(const Snapshot& snapshot, const Names& fields, const Selection& selection, const Key& key,
             const Binning& binning) {
    const int count = binning.count.value_or(64);
    if (count < 1 || count > most_bins) throw InputError("there may be 1 to {} bins", most_bins);
    const Range span = span_of(snapshot, selection, key, binning);
    Names read = fields;
    read.insert(read.end(), key.fields.begin(), key.fields.end());

    Quantity sorted_by;
    Column cells{{"cells", "1"}, Values(count)};
    Column volume{{"volume"}, Values(count)};
    std::vector<Values> sums(fields.size(), Values(count));
    snapshot.for_each_batch(read, selection, [&](const Table& batch) {
        const Column keys = key.of(batch);
        const std::size_t first = batch.columns.size() - read.size();
        const Column& volumes = batch.columns[first - 1];
        sorted_by = {keys.name, keys.unit};
        volume.unit = volumes.unit;
        for (std::size_t n = 0; n < batch.rows(); ++n) {
            const double place = binning.logarithmic ? std::log(keys.values[n]) : keys.values[n];
            if (!(place >= span.lower && place <= span.upper)) continue;
            const int bin =
                std::min(count - 1, static_cast<int>(count * (place - span.lower) / (span.upper - span.lower)));
            cells.values[bin] += 1;
            volume.values[bin] += volumes.values[n];
            for (std::size_t f = 0; f < fields.size(); ++f)
                sums[f][bin] += volumes.values[n] * batch.columns[first + f].values[n];
        }
    });
    if (sorted_by.name.empty()) refuse_empty(snapshot);

    const auto places = [&](const std::string& name, double offset) {
        Column column{{name, sorted_by.unit}, Values(count)};
        for (int bin = 0; bin < count; ++bin) {
            const double place = std::lerp(span.lower, span.upper, (bin + offset) / count);
            column.values[bin] = binning.logarithmic ? std::exp(place) : place;
        }
        return column;
    };
    Table table{{places(sorted_by.name, 0.5), places("lower", 0), places("upper", 1), cells, volume}};
    for (std::size_t f = 0; f < fields.size(); ++f) {
        for (int bin = 0; bin < count; ++bin)
            sums[f][bin] = cells.values[bin] > 0 ? sums[f][bin] / volume.values[bin] : missing;
        Column mean{snapshot.field(fields[f]), sums[f]};
        if (table.has(mean.name)) mean.name.insert(0, "mean_");
        table.columns.push_back(mean);
    }
    return table;
}

}  // namespace

std::vector<Statistics> statistics(const Snapshot& snapshot, const Names& fields, const Selection& selection) {
    std::vector<Statistics> all;
    all.reserve(fields.size());
    for (const auto& name : fields) all.push_back({snapshot.field(name)});
    snapshot.for_each_batch(fields, selection, [&](const Table& batch) {
        const std::size_t first = batch.columns.size() - fields.size();
        for (std::size_t n = 0; n < fields.size(); ++n)
            add_batch(all[n], batch.columns[first + n].values, batch.columns[first - 1].values);
    });
    if (!all.empty() && all.front().cells == 0) refuse_empty(snapshot);
    return all;
}

Selection slice_of(const Snapshot& snapshot, Selection selection) {
    const auto axes = snapshot.axes(selection);
    if (std::ranges::count_if(axes, [](const Axis& axis) { return axis.count > 1; }) < 3) return selection;
    const double place = snapshot.is_grid() ? (axes[2].lower + axes[2].upper()) / 2 : axes[2].centre(0);
    std::erase_if(selection.ranges, [&](const auto& range) { return snapshot.axis(range.first) == 2; });
    selection.ranges[axes[2].name] = {place, place};
    return selection;
}

Selection fitted(const Snapshot& snapshot, Selection selection, std::int64_t cells, int except) {
    if (selection.level) return selection;
    const auto fits = [&] {
        auto axes = snapshot.axes(selection);
        if (except >= 0) axes.erase(axes.begin() + except);
        return std::ranges::max(axes, {}, &Axis::count).count <= cells;
    };
    selection.level = snapshot.is_grid() ? snapshot.default_level() : snapshot.deepest_level();
    while (*selection.level > 0 && !fits()) --*selection.level;
    return selection;
}

Raster projection(const Snapshot& snapshot, const std::string& field, const Selection& selection,
                  const std::string& axis) {
    const int along = snapshot.axis(axis);
    Raster raster =
        snapshot.resample(field, selection, {along}, snapshot.is_grid() ? Reduction::integral : Reduction::mean);
    raster.axes.erase(raster.axes.begin() + along);
    return raster;
}

Table profile(const Snapshot& snapshot, const Names& fields, const Selection& selection, const std::string& against,
              const Binning& binning) {
    const auto axes = snapshot.axes(selection);
    const auto axis = std::ranges::find(axes, config::lower_case(against),
                                        [](const Axis& each) { return config::lower_case(each.name); });
    const bool is_binned = binning.count || binning.range || binning.logarithmic || !binning.centre.empty();
    if (axis == axes.end() || !snapshot.is_grid() || is_binned) {
        const Key key(snapshot, selection, axis == axes.end() ? against : axis->name, binning.centre);
        Binning bins = binning;
        if (!is_binned && axis - axes.begin() == 2 && axis != axes.end())
            bins = {static_cast<int>(axis->count), Range{axis->lower, axis->upper()}};
        return binned(snapshot, fields, selection, key, bins);
    }
    const auto kept = axis - axes.begin();
    std::vector<int> others;
    for (int n = 0; n < std::ssize(axes); ++n)
        if (n != kept) others.push_back(n);
    std::vector<Raster> means;
    for (const auto& field : fields) {
        Raster& mean = means.emplace_back(snapshot.resample(field, selection, others));
        mean.axes = {mean.axes[kept]};
    }
    return joined(means);
}

Table histogram(const Snapshot& snapshot, const std::string& field, const Selection& selection,
                const Binning& binning) {
    return binned(snapshot, {}, selection, Key(snapshot, selection, snapshot.field(field).name, binning.centre),
                  binning);
}

Table joined(const std::vector<Raster>& rasters) {
    Table table;
    std::vector<Column> fields;
    for (const Raster& raster : rasters) {
        Table own = raster.to_table();
        fields.push_back(std::move(own.columns.back()));
        own.columns.pop_back();
        for (Column& place : own.columns)
            if (!table.has(place.name)) table.columns.push_back(std::move(place));
    }
    std::ranges::move(fields, std::back_inserter(table.columns));
    return table;
}

}  // namespace flumen::analysis
