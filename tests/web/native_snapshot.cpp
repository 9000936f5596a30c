// native_snapshot SCRIPT: runs the script in the snapshot on stdin, or in a fresh sandbox if stdin is empty.
// The snapshot of what it leaves goes to stdout, and its output and then its fuel to stderr.
#include <fuelsh/fuelsh.hpp>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) try {
  if (argc != 2) throw fuelsh::Error("usage: native_snapshot SCRIPT");
  const std::string saved(std::istreambuf_iterator<char>(std::cin), {});
  fuelsh::Sandbox sandbox = saved.empty() ? fuelsh::Sandbox() : fuelsh::Sandbox::restore(saved);
  const fuelsh::Outcome outcome = sandbox.run(argv[1], {.merge_output = true});
  std::cout << sandbox.snapshot();
  std::cerr << outcome.out << outcome.fuel;
  return outcome.status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
