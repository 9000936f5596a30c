"""A session as a LangChain tool. It needs langchain-core."""
from langchain_core.tools import StructuredTool

from . import Session
from .tool import BashTool


def bash_tool(session: Session | None = None, *, name: str = "bash") -> StructuredTool:
    tool = BashTool(session, name=name)

    def run(**arguments: object) -> str:
        return tool.run(arguments)

    async def run_async(**arguments: object) -> str:
        return await tool.run_async(arguments)

    return StructuredTool(
        name=tool.name, description=tool.description, args_schema=tool.parameters, func=run, coroutine=run_async
    )
