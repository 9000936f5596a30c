"""A shell for a language model, as plain data and two methods. It needs no framework (docs/frameworks.md)."""
import asyncio
import json
import threading
from collections.abc import Mapping
from typing import Any

from . import Session

Arguments = Mapping[str, Any] | str

_BAD_ARGUMENTS = 'error: the arguments must be a JSON object with a string "command"'


def _command_in(arguments: Arguments) -> bytes | None:
    try:
        members = json.loads(arguments) if isinstance(arguments, str) else arguments
        command = members.get("command") if isinstance(members, Mapping) else None
        return command.encode() if isinstance(command, str) else None
    except ValueError:
        return None


class BashTool:
    """Each call is a turn of one session. Calls that come together take turns."""

    def __init__(self, session: Session | None = None, *, name: str = "bash") -> None:
        self.session = Session() if session is None else session
        self.name = name
        self.description = self.session.describe()
        self.parameters: dict[str, Any] = {
            "type": "object",
            "properties": {"command": {"type": "string", "description": "The bash command to run."}},
            "required": ["command"],
            "additionalProperties": False,
        }
        self._thread_turn = threading.Lock()
        self._task_turn: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None

    def _function(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters, "strict": True}

    def for_openai_chat(self) -> dict[str, Any]:
        """An item of `tools` for OpenAI's Chat Completions."""
        return {"type": "function", "function": self._function()}

    def for_openai_responses(self) -> dict[str, Any]:
        """An item of `tools` for OpenAI's Responses."""
        return {"type": "function", **self._function()}

    def for_anthropic(self) -> dict[str, Any]:
        """An item of `tools` for Anthropic's Messages."""
        return {"name": self.name, "description": self.description, "input_schema": self.parameters}

    def run(self, arguments: Arguments) -> str:
        """What to send back to the model. `arguments` are its own, as a mapping or as JSON."""
        if (command := _command_in(arguments)) is None:
            return _BAD_ARGUMENTS
        with self._thread_turn:
            return self.session.run(command, merge_output=True).to_text()

    async def run_async(self, arguments: Arguments) -> str:
        """The same, yielding to the event loop. Cancelling the task ends the turn, and leaves the session usable."""
        if (command := _command_in(arguments)) is None:
            return _BAD_ARGUMENTS
        loop = asyncio.get_running_loop()
        if self._task_turn is None or self._task_turn[0] is not loop:  # a lock serves only one loop
            self._task_turn = loop, asyncio.Lock()
        async with self._task_turn[1]:
            return (await self.session.run_async(command, merge_output=True)).to_text()
