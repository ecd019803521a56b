#include "run/checkpoint_keys.hpp"

#include <map>

namespace flumen::run {

std::vector<config::Key> bp5_keys(const std::string& table) {
    using config::Type;
    return {
        {.path = table + ".aggregators",
         .type = Type::integer,
         .help = "The groups of ranks that write BP5. Default: one a rank up to 16, and at least one a node.",
         .range = {1, 1e7}},
        {.path = table + ".subfiles",
         .type = Type::integer,
         .help = "Data files; no more than the aggregators. Default: as many.",
         .range = {1, 1e7}},
        {.path = table + ".aggregation",
         .type = Type::choice,
         .help = "How the ranks of an aggregator take turns. Default: everyone, or shared_memory with fewer subfiles.",
         .choices = {"shared_memory", "everyone", "serial"}}};
}

io::CheckpointLayout bp5_layout(const config::Section& keys) {
    const std::map<std::string, std::string> library_names{
        {"shared_memory", "TwoLevelShm"}, {"everyone", "EveryoneWrites"}, {"serial", "EveryoneWritesSerial"}};
    const auto count = [&](const char* key) { return keys.has(key) ? static_cast<int>(keys.integer(key)) : 0; };
    io::CheckpointLayout layout{false, count("aggregators"), count("subfiles"),
                                keys.has("aggregation") ? library_names.at(keys.text("aggregation")) : ""};
    if (layout.aggregators > 0 && layout.subfiles > layout.aggregators)
        keys.refuse("subfiles", "must not be more than the aggregators");
    if (layout.subfiles > 0 && layout.subfiles < layout.aggregators && layout.aggregation.starts_with("Everyone"))
        keys.refuse("subfiles", "can be fewer than the aggregators only with aggregation = \"shared_memory\"");
    return layout;
}

io::CheckpointLayout checkpoint_layout(const config::Section& keys) {
    return keys.text("format") == "hdf5" ? io::CheckpointLayout{.hdf5 = true} : bp5_layout(keys);
}

}  // namespace flumen::run
