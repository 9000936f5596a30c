// The options that make a Linux machine, and images.
#include "host/c/handles.h"

namespace fuelsh::c {

FUELSH_HANDLE(fuelsh_image, Image);

}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

int fuelsh_options_set_linux(fuelsh_options* options, int on) {
  return guarded([&] { from(options).sandbox.as_linux = on != 0; });
}

int fuelsh_options_set_sh(fuelsh_options* options, int sh) {
  static_assert(static_cast<int>(Sh::Dash) == FUELSH_SH_DASH);
  return guarded([&] { from(options).sandbox.sh = static_cast<Sh>(checked_choice(sh, FUELSH_SH_DASH, "shell")); });
}

fuelsh_image* fuelsh_image_open(const char* host_path) {
  return guarded([&] { return give<fuelsh_image>(Image(required(host_path, "host's path"))); });
}

fuelsh_image* fuelsh_image_from_tar(const void* data, size_t size) {
  return guarded([&] { return give<fuelsh_image>(Image::from_tar(bytes_in(data, size))); });
}

void fuelsh_image_free(fuelsh_image* image) { discard(image); }

int fuelsh_options_set_image(fuelsh_options* options, const fuelsh_image* image) {
  return guarded([&] { from(options).sandbox.image = from(image); });
}

int fuelsh_options_add_image(fuelsh_options* options, const char* name, const fuelsh_image* image) {
  return guarded([&] { from(options).sandbox.images.add(required(name, "name"), from(image)); });
}

int fuelsh_sandbox_reset_shell_as(fuelsh_sandbox* sandbox, const char* user) {
  return guarded([&] { from(sandbox).sandbox.reset_shell(required(user, "user")); });
}
