// What Emscripten generates. The build puts it beside the compiled library.

export interface Module {
  readonly wasmMemory: WebAssembly.Memory;
  _malloc(size: number): number;
  _free(address: number): void;
  /** The signature has a letter for the result and for each parameter: v for none, i for an int, j for 64 bits. */
  addFunction(callback: (...args: never[]) => unknown, signature: string): number;
  readonly [name: `_fuelsh_${string}`]: ((...args: (number | bigint)[]) => number | bigint | undefined) | undefined;
}

export default function createModule(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}): Promise<Module>;
