"""A script that waits for a person's approval, with no process waiting for it.

    python3 approval.py start run.bin        # runs until it must ask, saves itself, and may then be killed
    python3 approval.py answer run.bin yes   # at any later time, in another process
"""
import os
import sys
from collections.abc import Callable
from pathlib import Path

import fuelsh

SCRIPT = """
order=$(reserve 'a crate of tea')
echo "reserved order $order"
if [[ $(approve "pay for order $order?") == yes ]]; then
  echo "paid for order $order"
else
  echo "cancelled order $order"
fi
"""


def reserve(call: fuelsh.Call) -> str:
    """It has an effect outside, so it must never happen twice."""
    print(f"(the shop reserves {call.args[0]})", flush=True)
    return str(os.getpid())


def new_sandbox(approve: Callable[[fuelsh.Call], object]) -> fuelsh.Sandbox:
    box = fuelsh.Sandbox(fuel="10M")
    box.command("reserve", reserve, reads_input=False)
    box.async_command("approve", approve, reads_input=False)
    return box


def show(fd: int, data: bytes) -> None:
    os.write(fd, data)


def start(path: Path) -> None:
    questions: list[fuelsh.Call] = []
    run = new_sandbox(questions.append).start(SCRIPT, record=True, on_output=show)
    run.step()
    draft = path.with_suffix(".draft")
    draft.write_bytes(run.checkpoint())
    draft.replace(path)
    print(f"(waiting: {questions[0].args[0]})", flush=True)
    questions[0].finish(sys.stdin.readline())  # in case someone answers here
    run.finish()


def answer(path: Path, word: str) -> None:
    new_sandbox(lambda call: call.finish(word)).resume(path.read_bytes(), on_output=show).finish()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["start", saved]:
            start(Path(saved))
        case ["answer", saved, given]:
            answer(Path(saved), given)
        case _:
            sys.exit(__doc__)
