"""A session as a tool of OpenAI's Agents SDK. It needs openai-agents."""
from agents import FunctionTool

from . import Session
from .tool import BashTool


def bash_tool(session: Session | None = None, *, name: str = "bash") -> FunctionTool:
    tool = BashTool(session, name=name)

    async def run(context: object, arguments: str) -> str:
        return await tool.run_async(arguments)

    return FunctionTool(
        name=tool.name, description=tool.description, params_json_schema=tool.parameters, on_invoke_tool=run
    )
