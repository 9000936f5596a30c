// Shell variables as JavaScript values.
import { checkEntries, checkText, checkWhole, kindOf, refuse } from "./checks.js";
import { NULL, type Core, type Pointer } from "./core.js";

/** A string; an indexed array, which is a `Map` if it has gaps; or an associative array. */
export type VariableValue = string | string[] | Map<bigint, string> | Record<string, string>;

const KINDS = ["string", "indexed", "associative"] as const;
const LAST_INDEX = 2n ** 63n - 1n;

function readValue(core: Core, value: Pointer): VariableValue {
  const text = (i: bigint) => core.text("value_text", value, i);
  switch (core.choice(KINDS, "value_kind", value)) {
    case "string":
      return text(0n);
    case "associative":
      return Object.fromEntries(core.list("value", value, (i) => [core.text("value_key", value, i), text(i)]));
    case "indexed": {
      const items = core.list("value", value, (i) => [core.wide("value_index", value, i), text(i)] as const);
      return items.every(([index], i) => index === BigInt(i)) ? items.map(([, item]) => item) : new Map(items);
    }
  }
}

/** @internal Reads a `fuelsh_value`, which may be NULL, and frees it. */
export function takeValue(core: Core, value: Pointer): VariableValue | undefined {
  return value === NULL ? undefined : core.borrow("value", value, () => readValue(core, value));
}

/** @internal The same for a `fuelsh_variables`. */
export function takeVariables(core: Core, variables: Pointer): Record<string, VariableValue> {
  const entry = (i: bigint) =>
    [core.text("variables_name", variables, i), readValue(core, core.wide("variables_value", variables, i))] as const;
  return core.borrow("variables", variables, () => Object.fromEntries(core.list("variables", variables, entry)));
}

/** @internal Lends `use` the C form of the value. */
export function withValue(core: Core, value: VariableValue, use: (pointer: Pointer) => void): void {
  const kind = kindOf(value);
  if (kind === "string") {
    core.borrow("value", core.wide("value_new_string", checkText("a value", value)), use);
  } else if (kind === "Array" || kind === "Map") {
    core.borrow("value", core.wide("value_new_indexed"), (pointer) => {
      (value as Map<unknown, unknown>).forEach((item, index) => {
        core.call("value_add_indexed", pointer, checkWhole("an index", index, LAST_INDEX), checkText("an item", item));
      });
      use(pointer);
    });
  } else if (kind === "Object") {
    core.borrow("value", core.wide("value_new_associative"), (pointer) => {
      for (const [key, item] of checkEntries("a value", value)) {
        core.call("value_add_keyed", pointer, checkText("a key", key), checkText("an item", item));
      }
      use(pointer);
    });
  } else {
    refuse("a value", "a string, an array, a Map of indices or a plain object", value);
  }
}
