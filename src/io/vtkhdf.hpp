// A snapshot as a VTKHDF file, which ParaView and h5py open. What VTK has no place for goes under /flumen.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/snapshot.hpp"

namespace flumen::io {

/// One rank's part of an unstructured grid. The points of all ranks are numbered through, in the order of the ranks.
struct UnstructuredCells {
    enum Shape : std::uint8_t { triangle = 5, quadrilateral = 9, hexahedron = 12 };  // VTK's numbers

    Shape shape;
    std::vector<double> points{};  // x, y and z of each
    std::vector<int> corners{};    // of each cell in turn
};

/// Every call is collective.
class SnapshotFile : public Hdf5File {
public:
    /// `type` is VTK's name of the kind of grid.
    SnapshotFile(const SnapshotInfo& info, const std::string& type, const std::string& description, Storage storage,
                 const comm::Communicator& ranks);

    /// As the case asks, which may lose digits.
    void write_field(const std::string& path, const std::string& unit, const Box& box, const double* values);

    /// Each rank's rows in turn, exactly. With a `width` of one it is a list, not a table.
    template <class T>
    void write_rows(const std::string& path, const std::vector<T>& values, std::size_t width = 1) {
        write(path, stacked(values.size() / width, width), values.data(), storage_.lossless());
    }
    Box stacked(std::size_t rows, std::size_t width = 1) const;

    void write_cells(const UnstructuredCells& cells);

    /// Gives the file its name, once all of it is on the disk.
    fs::path commit();

private:
    fs::path name_;
    Storage storage_;
};

}  // namespace flumen::io
