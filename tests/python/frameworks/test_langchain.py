import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool

import fuelsh
from fuelsh.langchain import bash_tool


class ScriptedModel(GenericFakeChatModel):
    offered: list = []

    def bind_tools(self, tools, **options):
        self.offered = [convert_to_openai_tool(tool) for tool in tools]
        return self


def model_calling(*turns):
    """Each turn is the arguments of the calls that the model makes together."""
    replies = [
        AIMessage("", tool_calls=[{"name": "bash", "args": args, "id": f"{n}.{i}"} for i, args in enumerate(turn)])
        for n, turn in enumerate(turns)
    ]
    return ScriptedModel(messages=iter([*replies, AIMessage("done")]))


def outputs(state):
    return [message.content for message in state["messages"] if isinstance(message, ToolMessage)]


@pytest.mark.parametrize("page", ["docs/frameworks.md", "README.md"])
def test_the_example(example, page):
    model = model_calling([{"command": "sort -o notes.txt notes.txt"}])
    session = example(page, "fuelsh.langchain", model=model)["session"]
    assert session.read_file("notes.txt") == b"a\nb\n"
    [offered] = model.offered
    assert offered["function"]["description"] == session.describe()
    assert offered["function"]["parameters"]["required"] == ["command"]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_conversation_outlasts_a_trap_and_bad_arguments(asynchronous):
    model = model_calling(
        [{"command": "cd /tmp; n=0"}],
        [{"command": "for i in {1..3000}; do ((n++)); done"}] * 4,
        [{"command": "while :; do :; done"}],
        [{"script": "ls"}],
        [{"command": "echo $PWD $n"}],
    )
    agent = create_agent(model, tools=[bash_tool(fuelsh.Session(fuel="1M"))])
    question = {"messages": "Go."}
    state = asyncio.run(agent.ainvoke(question)) if asynchronous else agent.invoke(question)
    *_, trapped, refused, last = outputs(state)
    assert "fuel" in trapped
    assert refused.startswith("error: the arguments")
    assert last.strip() == "/tmp 12000"
