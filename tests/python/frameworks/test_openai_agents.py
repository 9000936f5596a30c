import json

from agents import Agent, Model, ModelResponse, Runner, Usage, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

import fuelsh
from fuelsh.openai_agents import bash_tool

set_tracing_disabled(True)


class ScriptedModel(Model):
    """Each turn is the arguments of the calls that it makes together."""

    def __init__(self, *turns):
        self.turns = enumerate(turns)

    async def get_response(self, system_instructions, input, model_settings, tools, *others, **options):
        self.tools = tools
        self.outputs = [item["output"] for item in input if item.get("type") == "function_call_output"]
        n, turn = next(self.turns, (0, []))
        calls = [
            ResponseFunctionToolCall(type="function_call", name="bash", call_id=f"{n}.{i}", arguments=arguments)
            for i, arguments in enumerate(turn)
        ]
        text = ResponseOutputText(type="output_text", text="done", annotations=[])
        answer = ResponseOutputMessage(type="message", id="end", role="assistant", status="completed", content=[text])
        return ModelResponse(output=calls or [answer], usage=Usage(), response_id=None)

    def stream_response(self, *others, **options):
        raise NotImplementedError


def command(text):
    return json.dumps({"command": text})


def test_the_example(example):
    model = ScriptedModel([command("sort -o notes.txt notes.txt")])
    made = example("docs/frameworks.md", "fuelsh.openai_agents", model=model)
    assert made["session"].read_file("notes.txt") == b"a\nb\n"
    assert made["result"].final_output == "done"
    assert [tool.description for tool in model.tools] == [made["session"].describe()]


def test_calls_keep_their_order_and_outlast_a_trap_and_bad_arguments():
    model = ScriptedModel(
        [command(f"for i in {{1..30000}}; do :; done; order+={n}") for n in range(4)],
        [command("while :; do :; done"), '{"command": '],
        [command("echo $order")],
    )
    Runner.run_sync(Agent(name="helper", model=model, tools=[bash_tool(fuelsh.Session(fuel="5M"))]), "Go.")
    *_, trapped, refused, last = model.outputs
    assert "fuel" in trapped
    assert refused.startswith("error: the arguments")
    assert last.strip() == "0123"
