// What the shells of one sandbox share, and what all sandboxes start from.
#pragma once

#include "compiler/compile.h"
#include "runtime/state/shell.h"
#include "vm/numbered_names.h"
#include "vm/unit.h"

namespace fuelsh {

// Made once, unmetered, and frozen.
struct ShellImage {
  explicit ShellImage(const Registry& registry);

  Names names;
  SlotTable<Variable> bare;                  // a shell with an empty environment
  std::optional<SlotTable<Variable>> fresh;  // a shell with a fresh sandbox's environment
};

struct SourceLimits {
  size_t size = 16 << 20;
  int64_t nesting = 500;
};

class Loader final : public ShellLauncher {
 public:
  // `known` are the names that the sandbox has already, if any.
  Loader(const ShellImage& shell_image, Kernel& kernel, const Names* known = nullptr)
      : image(shell_image), names(known != nullptr ? *known : Names(&shell_image.names)), kernel_(kernel) {
    kernel.shells = this;
  }

  Status launch(Process& process, const ShellInvocation& invocation) override;
  // With `reuse`, the unit is remembered for text that a loop evaluates again.
  Ref<Unit> load(std::string_view source, Grammar grammar, ParseState state, bool reuse, CompileOptions options = {});
  // The unit whose lone definition is this deferred function.
  Unit& body_of(const CompiledFunction& function);

  const ShellImage& image;
  Names names;
  SourceLimits limits;
  NumberedNames numbered_names;
  BytecodePointer precompiled;  // the host's, for this run
  // The patterns of frozen units, which cannot keep their own.
  Map<const Unit*, PatternCache> frozen_units_patterns;

 private:
  Kernel& kernel_;
  Vector<Ref<Unit>> recent_;
  Map<const Bytecode::Function*, Ref<Unit>> frozen_units_bodies_;
};

}  // namespace fuelsh
