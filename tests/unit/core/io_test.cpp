#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "io/checkpoint.hpp"
#include "ranks.hpp"

namespace flumen::io {
namespace {

TEST(Checkpoint, AnyPartReadsBackWhoeverWroteIt) {
    const auto ranks = all_ranks();
    const auto size = static_cast<std::size_t>(ranks.size());
    const auto rank = static_cast<std::size_t>(ranks.rank());
    {
        CheckpointWriter writer("checkpoint_test", ranks);
        std::vector<double> column{10.0 * ranks.rank(), 10.0 * ranks.rank() + 1};
        writer.write("table", "m", {{2, size}, {0, rank}, {2, 1}}, column.data());
        column = {-1, -1};
        writer.manifest().numbers["third"] = 1.0 / 3;
        EXPECT_FALSE(fs::exists("checkpoint_test"));
        writer.commit();
    }
    {
        const CheckpointReader reader("checkpoint_test", ranks);
        std::vector<double> row(size);
        reader.read("table", Box::rows(2, 1, 1, size), row.data());
        for (int n = 0; n < ranks.size(); ++n) EXPECT_EQ(row[n], 10 * n + 1);
        EXPECT_EQ(reader.number("third"), 1.0 / 3);
    }
    ranks.barrier();
    ranks.on_root([] { remove_whole("checkpoint_test"); });
}

TEST(Checkpoint, ANewerFormatIsRefusedAndNotTakenForDamage) {
    auto json = nlohmann::json::parse(Manifest().to_json());
    json.erase("checksum");
    json["format"] = checkpoint_format + 1;
    json["checksum"] = checksum_of(json.dump());
    try {
        Manifest::parse(json.dump(), "future");
        FAIL();
    } catch (const InputError& error) {
        EXPECT_NE(std::string(error.what()).find("is newer than"), std::string::npos);
    }
}

}  // namespace
}  // namespace flumen::io
