#include "io/checkpoint.hpp"

#include <adios2.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <sstream>

#include "comm/world.hpp"
#include "config/text.hpp"
#include "io/hdf5.hpp"

namespace flumen::io {

namespace {

/// Writers that share a file wait for each other, and so does its checksum. But a large job must not make thousands.
int default_aggregators(const comm::Communicator& ranks) {
    return std::max(std::min(ranks.size(), 16), comm::node_count(ranks));
}

/// Sets the disk to work on what the file holds so far, and does not wait. It is only a hint, so it may fail.
void start_flush(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(descriptor);
}

}  // namespace

class ArrayFile {
public:
    ArrayFile(const fs::path& checkpoint, adios2::Mode mode, const comm::Communicator& ranks,
              const CheckpointLayout& layout)
        : is_hdf5(layout.hdf5), adios(ranks.handle()), io(adios.DeclareIO("checkpoint")) {
        io.SetEngine(is_hdf5 ? "HDF5" : "BP5");
        io.SetParameters({{"StatsLevel", "0"}, {"Profile", "Off"}});
        own_file = checkpoint / name(is_hdf5);
        if (!is_hdf5 && mode == adios2::Mode::Write) {
            const int aggregators = layout.aggregators > 0
                                        ? layout.aggregators
                                        : (layout.subfiles > 0 ? layout.subfiles : default_aggregators(ranks));
            const int subfiles = layout.subfiles > 0 ? layout.subfiles : aggregators;
            // Only through shared memory can there be fewer files than aggregators.
            const char* fallback = subfiles < aggregators ? "TwoLevelShm" : "EveryoneWrites";
            io.SetParameters({{"NumAggregators", std::to_string(aggregators)},
                              {"NumSubFiles", std::to_string(subfiles)},
                              {"AggregationType", layout.aggregation.empty() ? fallback : layout.aggregation}});
            own_file /=
                fmt::format("data.{}", std::int64_t{ranks.rank()} * std::min(subfiles, ranks.size()) / ranks.size());
        }
        engine = io.Open((checkpoint / name(is_hdf5)).string(), mode);
    }

    static const char* name(bool hdf5) { return hdf5 ? "state.h5" : "state.bp"; }

    bool is_hdf5;
    fs::path own_file;  // the one that this rank most likely writes to
    std::size_t unflushed_bytes = 0;
    adios2::ADIOS adios;
    adios2::IO io;
    adios2::Engine engine;
};

namespace {

/// Gives the library's errors the checkpoint's name.
template <class Work>
void writing(const fs::path& checkpoint, Work work) {
    try {
        work();
    } catch (const std::ios_base::failure& error) {
        throw RunError("{}: cannot be written: {}", checkpoint.string(), config::trimmed(error.what()));
    }
}

/// The ranks share out the files, flush them and take their checksums. Only the root gets the list.
std::vector<Manifest::File> seal_files(const fs::path& folder, const comm::Communicator& ranks) {
    std::string names;
    ranks.on_root([&] {
        for (const auto& entry : fs::recursive_directory_iterator(folder))
            if (entry.is_regular_file()) names += entry.path().lexically_relative(folder).string() + " ";
    });
    std::istringstream all(ranks.broadcast(names));
    std::string lines;
    ranks.together([&] {
        int n = 0;
        for (std::string name; all >> name; ++n) {
            if (n % ranks.size() != ranks.rank()) continue;
            auto flushed = std::async(std::launch::async, flush_to_disk, folder / name);
            lines += fmt::format("{} {} {}\n", name, fs::file_size(folder / name), checksum_of_file(folder / name));
            flushed.get();
        }
    });
    std::vector<Manifest::File> files;
    std::istringstream sealed(ranks.join_on_root(lines));
    for (Manifest::File file; sealed >> file.name >> file.bytes >> file.checksum;) files.push_back(file);
    std::ranges::sort(files, {}, &Manifest::File::name);
    return files;
}

}  // namespace

CheckpointWriter::CheckpointWriter(fs::path checkpoint, const comm::Communicator& ranks, const CheckpointLayout& layout)
    : path_(std::move(checkpoint)), ranks_(ranks) {
    ranks_.on_root([&] {
        fs::remove_all(partial(path_));
        fs::create_directories(partial(path_));
    });
    if (layout.hdf5) create_together(partial(path_) / ArrayFile::name(true), ranks_);
    writing(path_, [&] {
        file_ = std::make_unique<ArrayFile>(partial(path_), adios2::Mode::Write, ranks_, layout);
        file_->engine.BeginStep();
    });
}

CheckpointWriter::~CheckpointWriter() {
    // After a failure the library's destructor would try to close the file, collectively, and could hang or throw.
    [[maybe_unused]] const ArrayFile* abandoned = file_.release();
}

template <class T>
void CheckpointWriter::write(const std::string& name, const std::string& unit, const Box& box, const T* values) {
    writing(path_, [&] {
        auto variable = file_->io.InquireVariable<T>(name);
        if (!variable) {
            variable = file_->io.DefineVariable<T>(name, box.shape, box.start, box.count);
            if (!unit.empty()) file_->io.DefineAttribute<std::string>("unit", unit, name);
        }
        variable.SetSelection({box.start, box.count});
        // In HDF5, every rank takes part in making an array.
        const T nothing{};
        if (!box.is_empty() || file_->is_hdf5)
            file_->engine.Put(variable, box.is_empty() ? &nothing : values, adios2::Mode::Deferred);
        file_->is_hdf5 ? file_->engine.PerformPuts() : file_->engine.PerformDataWrite();
    });
    if (!box.is_empty()) file_->unflushed_bytes += box.size() * sizeof(T);
    if (file_->unflushed_bytes < (8U << 20U)) return;
    start_flush(file_->own_file);
    file_->unflushed_bytes = 0;
}

void CheckpointWriter::commit() {
    writing(path_, [&] {
        file_->engine.EndStep();
        file_->engine.Close();
    });
    file_.reset();
    manifest_.files = seal_files(partial(path_), ranks_);
    ranks_.on_root([&] {
        replace_file(Manifest::path_in(partial(path_)), manifest_.to_json());
        for (const auto& entry : fs::directory_iterator(partial(path_)))
            if (entry.is_directory()) flush_to_disk(entry.path());
        flush_to_disk(partial(path_));
        move_into_place(path_);
    });
}

CheckpointReader::CheckpointReader(fs::path checkpoint, const comm::Communicator& ranks)
    : path_(std::move(checkpoint)) {
    std::string text;
    const auto expect_sound = [&](const std::function<void()>& check) {
        try {
            ranks.together(check);
        } catch (const Error& error) {
            throw DamagedCheckpoint("{}", error.what());
        }
    };
    expect_sound([&] { text = ranks.is_root() ? Manifest::read_text(path_) : ""; });
    manifest_ = Manifest::parse(ranks.broadcast(text), path_);
    expect_sound([&] {
        manifest_.verify(path_, static_cast<std::size_t>(ranks.rank()), static_cast<std::size_t>(ranks.size()));
    });
    const bool is_hdf5 = std::ranges::count(manifest_.files, ArrayFile::name(true), &Manifest::File::name) > 0;
    // Each rank reads an HDF5 file on its own, so that `read` is not collective.
    file_ = std::make_unique<ArrayFile>(path_, is_hdf5 ? adios2::Mode::Read : adios2::Mode::ReadRandomAccess,
                                        is_hdf5 ? comm::Communicator(MPI_COMM_SELF) : ranks,
                                        CheckpointLayout{.hdf5 = is_hdf5});
}

CheckpointReader::~CheckpointReader() { file_->engine.Close(); }

bool CheckpointReader::has(const std::string& name) const { return !file_->io.VariableType(name).empty(); }

template <class T>
void CheckpointReader::read(const std::string& name, const Box& box, T* values) const {
    auto variable = file_->io.InquireVariable<T>(name);
    if (!variable) throw InputError("{}: holds no array \"{}\"", path_.string(), name);
    if (box.is_empty()) return;
    variable.SetSelection({box.start, box.count});
    file_->engine.Get(variable, values, adios2::Mode::Sync);
}

template void CheckpointWriter::write(const std::string&, const std::string&, const Box&, const double*);
template void CheckpointWriter::write(const std::string&, const std::string&, const Box&, const int*);
template void CheckpointReader::read(const std::string&, const Box&, double*) const;
template void CheckpointReader::read(const std::string&, const Box&, int*) const;

std::string adios2_version() { return ADIOS2_VERSION_STR; }

}  // namespace flumen::io
