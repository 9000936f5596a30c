import { checkData } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { Handle } from "./handle.js";
import { loadedCore } from "./load.js";

/** A whole root file system, which any number of sandboxes share. */
export class Image {
  readonly #handle: Handle;

  private constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** Reads a tar as `docker export` writes it, compressed or not. One that is damaged or leads outside is refused. */
  static fromTar(tar: Uint8Array): Image {
    const core = loadedCore();
    return new Image(new Handle(core, "image", core.wide("image_from_tar", checkData("an image", tar))));
  }

  /** Its memory is freed once no sandbox uses it. */
  dispose(): void {
    this.#handle.free();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  pointerIn(core: Core): Pointer {
    return this.#handle.pointerIn(core);
  }
}
