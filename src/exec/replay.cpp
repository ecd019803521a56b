// A capture holds: a mark, the name, the type and the bytes of the launch; then each array that the launch points
// into, with its old address; then a hash of all that, and a hash of the arrays after the launch.
#include "exec/replay.hpp"

#include <xxhash.h>

#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "exec/array.hpp"

namespace flumen::exec {
namespace {

using Bytes = std::vector<std::byte>;
using Extents = std::map<std::byte*, std::size_t>;

constexpr std::uint64_t mark = 0x3150'4143'4D55'4C46;  // "FLUMCAP1"

struct Awaited {
    std::string name;
    std::filesystem::path file;
    std::set<std::string> others;
} awaited;

/// Calls `visit(word, array)` for each aligned word of a launch that points into one of `arrays`.
template <class Visit>
void for_each_pointer(Bytes& launch, const Extents& arrays, Visit visit) {
    for (std::size_t offset = 0; offset + sizeof(void*) <= launch.size(); offset += sizeof(void*)) {
        std::byte* word = nullptr;
        std::memcpy(static_cast<void*>(&word), &launch[offset], sizeof word);
        auto array = arrays.upper_bound(word);
        if (array == arrays.begin()) continue;
        --array;
        if (word > array->first + array->second) continue;
        visit(word, *array);
        std::memcpy(&launch[offset], static_cast<void*>(&word), sizeof word);
    }
}

Bytes content_of(const std::byte* array, std::size_t size) {
    Bytes bytes(size);
    download(bytes.data(), array, size);
    return bytes;
}

std::uint64_t hashed(std::uint64_t hash, const Bytes& bytes) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
}

Bytes bytes_of(const void* start, std::size_t size) {
    return {static_cast<const std::byte*>(start), static_cast<const std::byte*>(start) + size};
}

struct Writer {
    std::ofstream file;
    std::uint64_t hash = 0;

    void word(std::uint64_t value) { file.write(reinterpret_cast<const char*>(&value), sizeof value); }
    void record(const Bytes& bytes) {
        word(bytes.size());
        file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
        hash = hashed(hash, bytes);
    }
};

struct Reader {
    std::filesystem::path path;
    std::ifstream file{path, std::ios::binary};
    std::uint64_t hash = 0;

    void require(bool sound) const {
        if (!sound) throw InputError("{}: missing, damaged or not a captured launch", path.string());
    }
    std::uint64_t word() {
        std::uint64_t value = 0;
        require(file.read(reinterpret_cast<char*>(&value), sizeof value).good());
        return value;
    }
    Bytes record() {
        const auto size = word();
        require(size <= std::filesystem::file_size(path));
        Bytes bytes(size);
        require(file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)).good());
        hash = hashed(hash, bytes);
        return bytes;
    }
    std::string text() {
        const auto bytes = record();
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
};

}  // namespace

void arm_capture(const std::string& name, const std::filesystem::path& file) { awaited = {name, file, {}}; }
bool capture_is_pending() { return !awaited.name.empty(); }
std::vector<std::string> names_seen_while_armed() { return {awaited.others.begin(), awaited.others.end()}; }

bool run_if_captured(const char* name, const LaunchType& type, const void* launch) {
    if (!capture_is_pending()) return false;
    if (awaited.name != name) {
        awaited.others.insert(name);
        return false;
    }
    Bytes bytes = bytes_of(launch, type.size);
    Extents arrays;
    for_each_pointer(bytes, registered_arrays(), [&](std::byte*, const auto& array) { arrays.insert(array); });

    Writer out{std::ofstream(awaited.file, std::ios::binary)};
    out.word(mark);
    out.record(bytes_of(name, std::strlen(name)));
    out.record(bytes_of(type.id, std::strlen(type.id)));
    out.record(bytes);
    out.word(arrays.size());
    for (const auto& [start, size] : arrays) {
        out.record(bytes_of(static_cast<const void*>(&start), sizeof start));
        out.record(content_of(start, size));
    }
    out.word(out.hash);

    type.run(launch);
    std::uint64_t result = 0;
    for (const auto& [start, size] : arrays) result = hashed(result, content_of(start, size));
    out.word(result);
    if (!out.file.flush()) throw RunError("{}: cannot be written", awaited.file.string());
    awaited = {};
    return true;
}

Replay replay(const std::filesystem::path& file, int runs) {
    Reader in{file};
    in.require(in.word() == mark);
    Replay report;
    report.name = in.text();
    const auto type_id = in.text();
    Bytes launch = in.record();

    struct Saved {
        Bytes content;
        Array<std::byte> array;
    };
    std::map<std::byte*, Saved> saved;  // by old address
    Extents old_arrays;
    report.arrays = in.word();
    for (std::size_t i = 0; i < report.arrays; ++i) {
        const auto address = in.record();
        std::byte* start = nullptr;
        in.require(address.size() == sizeof start);
        std::memcpy(static_cast<void*>(&start), address.data(), sizeof start);
        saved[start].content = in.record();
        saved[start].array.resize(saved[start].content.size());
        report.bytes += old_arrays[start] = saved[start].content.size();
    }
    in.require(in.word() == in.hash);
    const auto expected = in.word();

    const LaunchType* type = LaunchType::find(type_id.c_str());
    if (type == nullptr || type->size != launch.size())
        throw InputError("{}: captured by a build whose kernel \"{}\" takes other arguments", file.string(),
                         report.name);
    for_each_pointer(launch, old_arrays, [&](std::byte*& word, const auto& old) {
        word = saved[old.first].array.data() + (word - old.first);
    });

    Timestamp start;
    Timestamp end;
    for (int run = 0; run < runs; ++run) {
        for (auto& [address, item] : saved) item.array.upload(item.content);
        start.record();
        detail::run_launch(report.name.c_str(), *type, launch.data());
        end.record();
        report.seconds.push_back(end.seconds_since(start));
    }
    std::uint64_t result = 0;
    for (const auto& [address, item] : saved) result = hashed(result, item.array.download());
    report.same_bits = result == expected;
    return report;
}

}  // namespace flumen::exec
