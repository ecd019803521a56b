// The harness of scripts/fuzz. It runs in a copy of one folder of samples/, where each input replaces one file.
// A reader may accept its input or throw an InputError; anything else is a finding.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <random>

#include "atomic/adf11.hpp"
#include "config/case.hpp"
#include "config/namelist.hpp"
#include "config/table.hpp"
#include "config/text.hpp"
#include "run/solver.hpp"
#include "solvers/amr/cosmology/grafic_file.hpp"
#include "solvers/les/lesgo/planes.hpp"
#include "solvers/xmhd/mesh/msh_file.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen {
namespace {

namespace fs = std::filesystem;
using config::read_text;
using config::Table;

template <class Read>
void attempt(const Read& read) {
    try {
        read();
    } catch (const InputError&) {
        return;
    }
}

config::Schema toy_schema(const std::string& solver) {
    using config::Shape;
    using config::Type;
    return {.solver = solver,
            .keys = {{.path = "on", .type = Type::flag, .help = "", .fallback = "false"},
                     {.path = "one.count", .type = Type::integer, .help = ""},
                     {.path = "one.size", .help = "", .shape = Shape::list},
                     {.path = "one.wait", .type = Type::duration, .help = ""},
                     {.path = "one.kind",
                      .type = Type::choice,
                      .help = "",
                      .shape = Shape::list_of_pairs,
                      .choices = {"this", "that"}},
                     {.path = "one.field", .type = Type::field, .help = "", .variables = {"x", "y"}},
                     {.path = "many.name", .type = Type::name, .help = ""},
                     {.path = "many.field", .type = Type::field, .help = "", .variables = {"x", "y"}}},
            .repeated = {"many"}};
}

/// The lines "#set KEY=VALUE" are overrides too.
void read_case(const fs::path& file) {
    auto source = config::CaseSource::from_file(file);
    for (const auto& line : config::lines_of(source.text))
        if (line.starts_with("#set ")) source.overrides.push_back(line.substr(5));
    config::Case settings(source, toy_schema);
    const std::array place{0.25, 2.0};
    const auto one = settings.table("one");
    settings.top().flag("on");
    one.integer("count");
    one.numbers("size");
    one.number("wait");
    one.text_pairs("kind");
    one.field("field")(place.data());
    for (const auto& entry : settings.entries("many")) {
        entry.text("name");
        entry.field("field")(place.data());
    }
    settings.refuse_unused_keys();
    settings.to_toml();
}

void read_table(const fs::path& file) {
    const std::string text = read_text(file);
    attempt([&] { Table(text, "").column("z"); });
    attempt([&] { Table(text, "", Table::Rows::list).rows(); });
    for (const Table::Width width : {Table::Width{1, 1}, {1, 2}, {3}})
        attempt([&] { Table(text, "", Table::Rows::rising, width).rows(); });
    tokamak::Polygon::read(text, "").at(1);
}

void read_namelists(const fs::path& file) {
    config::NamelistFile input(read_text(file), "");
    for (auto& group : input.groups())
        for (const auto& key : group.unread()) {
            group.value(key);
            attempt([&] { group.integer(key); });
            attempt([&] { group.logical(key); });
            attempt([&] { group.numbers(key); });
        }
    input.group("mesh").texts("names");
}

void read_rates(const fs::path& file) { atomic::Adf11(read_text(file), "", atomic::element("he"))(1, 10, 1e19); }

void read_equilibrium(const fs::path& file) { tokamak::Equilibrium(tokamak::Geqdsk::read(read_text(file), ""), ""); }

void read_mesh(const fs::path& file) { xmhd::read_gmsh(read_text(file), ""); }

void read_grafic(const fs::path& file) {
    const amr::GraficFile values(file);
    for (int z = 0; z < values.header().size[2]; ++z) values.plane(z, 1);
}

void read_level_set(const fs::path& file) {
    les::Grid grid{};
    grid.nx = grid.ny = grid.nz = 2;
    les::LesgoLevelSet(file, grid).plane(1);
}

void import_case(const fs::path& file) {
    for (const auto& name : run::Importers::names())
        if (const auto importer = run::Importers::make(name); importer->recognises(file)) importer->convert(file, "");
}

/// By the name of the folder. Any other holds an input of another code.
const std::map<std::string, void (*)(const fs::path&)> readers{
    {"adf11", read_rates}, {"case", read_case},   {"geqdsk", read_equilibrium},     {"grafic", read_grafic},
    {"msh", read_mesh},    {"table", read_table}, {"lesgo_record", read_level_set}, {"namelist", read_namelists}};

/// Puts an extreme value in place of one number, which mutations of single bytes seldom do.
void replace_number(std::string& text, std::minstd_rand& random) {
    constexpr std::array extremes{"0",     "-1",     "1",      "2",   "3",   "0.5",        "-0.5", "100",  "9999",
                                  "1e308", "-1e308", "1e-308", "nan", "inf", "2147483647", "1e19", "1e-9", ""};
    constexpr const char* letters = "0123456789.+-eE";
    const auto digit = text.find_first_of("0123456789", random() % (text.size() + 1));
    if (digit == std::string::npos) return;
    const auto start = text.find_last_not_of(letters, digit) + 1;
    text.replace(start, text.find_first_not_of(letters, digit) - start, extremes.at(random() % extremes.size()));
}

}  // namespace
}  // namespace flumen

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::minstd_rand random(seed);
    if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
    std::string text(data, data + size);
    flumen::replace_number(text, random);
    return text.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace flumen;
    static const auto reader = readers.find(fs::current_path().filename().string());
    fs::remove(std::getenv("FUZZ_REPLACED"));  // rewriting a file in place may wait for the disk
    std::ofstream(std::getenv("FUZZ_REPLACED"), std::ios::binary)
        .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
    attempt([] { (reader != readers.end() ? reader->second : import_case)(std::getenv("FUZZ_OPENED")); });
    return 0;
}
// NOLINTEND(readability-identifier-naming)
