"""The plain definitions, through the providers' own clients. Their transports are scripted, and open no socket."""
import importlib
import json

import anthropic
import openai
import pydantic
from anthropic.types import ToolParam
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam

from fuelsh.tool import BashTool

WEEK = {"command": "echo $((7 * 24 * 3600))"}


def scripted(provider, client_class, *replies):
    """The client, and the list that its requests go to."""
    http_class = provider.DefaultHttpxClient.__mro__[-3]
    http = importlib.import_module(http_class.__module__.partition(".")[0])
    requests = []

    def answer(request):
        requests.append(json.loads(request.content))
        return http.Response(200, json=replies[len(requests) - 1])

    http_client = http.Client(transport=http.MockTransport(answer))
    return client_class(api_key="none", base_url="http://127.0.0.1", http_client=http_client), requests


def test_each_definition_has_the_providers_shape():
    tool = BashTool()
    for shape, definition in [
        (ToolParam, tool.for_anthropic()),
        (ChatCompletionFunctionToolParam, tool.for_openai_chat()),
        (FunctionToolParam, tool.for_openai_responses()),
    ]:
        assert pydantic.TypeAdapter(shape).validate_python(definition).keys() == definition.keys()


def test_the_example_for_anthropic(example):
    call = {"type": "tool_use", "id": "a", "name": "bash", "input": WEEK}
    client, requests = scripted(anthropic, anthropic.Anthropic, {"content": [call]}, {"content": []})
    example("docs/frameworks.md", "for_anthropic", client=client, model="scripted")
    assert requests[0]["tools"] == [BashTool().for_anthropic()]
    [result] = requests[1]["messages"][-1]["content"]
    assert (result["tool_use_id"], result["content"].strip()) == ("a", "604800")


def test_openai_chat():
    tool = BashTool()
    call = {"type": "function", "id": "a", "function": {"name": "bash", "arguments": json.dumps(WEEK)}}
    client, requests = scripted(openai, openai.OpenAI, {"choices": [{"message": {"tool_calls": [call]}}]})
    reply = client.chat.completions.parse(model="scripted", messages=[], tools=[tool.for_openai_chat()])
    assert requests[0]["tools"] == [tool.for_openai_chat()]
    assert tool.run(reply.choices[0].message.tool_calls[0].function.arguments).strip() == "604800"


def test_openai_responses():
    tool = BashTool()
    call = {"type": "function_call", "call_id": "a", "name": "bash", "arguments": json.dumps(WEEK)}
    client, requests = scripted(openai, openai.OpenAI, {"output": [call]})
    reply = client.responses.create(model="scripted", input="Go.", tools=[tool.for_openai_responses()])
    assert requests[0]["tools"] == [tool.for_openai_responses()]
    assert tool.run(reply.output[0].arguments).strip() == "604800"
