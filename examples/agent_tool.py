"""A shell tool for a language-model agent.

Each script that the model writes is analysed before it runs. One that only reads goes ahead; any other is put to a
person first. The scripts can call `ticket`, a host command that asks an asynchronous service.
"""
import asyncio
import json
from collections.abc import Awaitable, Callable

import fuelsh

# None of these can write a file, whatever its arguments. `sort -o` and `uniq IN OUT` can.
READ_ONLY = frozenset({"[", "cat", "cut", "echo", "grep", "head", "jq", "ls", "read", "tail", "ticket", "tr", "wc"})
TICKET_FUEL = 50_000
TICKETS = {
    "101": {"title": "Export drops the last row", "state": "open"},
    "102": {"title": "Typo on the sign-in page", "state": "closed"},
}

Approver = Callable[[str, list[str]], Awaitable[bool]]


def concerns(script: str) -> list[str]:
    """What a person should hear of before the script runs."""
    analysis = fuelsh.analyze(script)
    found = [f"line {note.line}: {note.message}" for note in analysis.opaque_reasons]
    for command in analysis.commands:
        if command.name is not None and command.name not in READ_ONLY:
            found.append(f"line {command.line}: runs {command.name}")
    for redirection in analysis.redirections:
        if redirection.mode != "read" and redirection.path != "/dev/null":
            found.append(f"line {redirection.line}: writes to {redirection.path or 'a path known only at run time'}")
    return found


def deny_unless_read_only(event: fuelsh.CommandEvent) -> str | None:
    """Analysis sees only names, and an earlier script may have put a `cat` of its own on the PATH."""
    return None if event.name in READ_ONLY else "this was not approved"


async def ticket(call: fuelsh.Call) -> fuelsh.Reply:
    """ticket ID: prints the ticket as JSON."""
    if len(call.args) != 1:
        return fuelsh.Reply(stderr="usage: ticket ID\n", status=2)
    call.charge(TICKET_FUEL)
    await asyncio.sleep(0.01)  # where a real tool would await its tracker
    if call.args[0] not in TICKETS:
        return fuelsh.Reply(stderr=f"ticket: {call.args[0]}: no such ticket\n", status=1)
    return fuelsh.Reply(json.dumps(TICKETS[call.args[0]]) + "\n")


class ShellTool:
    """One conversation's tool. Its files last from call to call."""

    def __init__(self, files: dict[str, str], approve: Approver) -> None:
        self._approve = approve
        self._one_at_a_time = asyncio.Lock()  # a model may ask for several calls at once
        self._box = fuelsh.Sandbox(files=files, fuel="10M", memory="32M", max_output="64k", timeout=30)
        self._box.command("ticket", ticket, reads_input=False)

    async def __call__(self, script: str) -> dict[str, object]:
        """What to send back to the model."""
        reasons = concerns(script)
        if reasons and not await self._approve(script, reasons):
            return {"refused": reasons}
        async with self._one_at_a_time:
            self._box.reset_shell()  # so that no earlier function or alias changes what was analysed
            self._box.set_hooks(before_command=None if reasons else deny_unless_read_only)
            result = await self._box.run_async(script, merge_output=True)
        return {"status": result.status, "output": result.stdout, "fuel": result.fuel}


async def allow_only_writes(script: str, reasons: list[str]) -> bool:
    """Stands for the person."""
    approved = all("writes to" in reason for reason in reasons)
    print(f"  asked about {'; '.join(reasons)}: {'yes' if approved else 'no'}")
    return approved


async def main() -> None:
    tool = ShellTool({"queue.txt": "101\n102\n"}, allow_only_writes)
    for script in (
        'while read -r id; do ticket "$id"; done < queue.txt | jq -r \'select(.state == "open").title\'',
        "ticket 101 > current.json",
        "rm queue.txt",
        'tool=rm; "$tool" queue.txt',
        "ls",
    ):
        print(f"$ {script}")
        print(f"  {json.dumps(await tool(script))}")


if __name__ == "__main__":
    asyncio.run(main())
