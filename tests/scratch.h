// A folder of the host's for one test, removed with all that it holds.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace fuelsh::test {

class Scratch {
 public:
  Scratch() { REQUIRE(mkdtemp(folder.data()) != nullptr); }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // Makes the folders that `name` needs, and gives the file's path.
  std::string write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    return path;
  }

  std::string folder = std::filesystem::temp_directory_path() / "fuelsh-test-XXXXXX";
};

}  // namespace fuelsh::test
