import asyncio

import pytest

from fuelsh.tool import BashTool


@pytest.mark.parametrize("arguments", ["", "[]", '"ls"', '{"command": 1}', '{"command": "\\ud800"}', {}, {"cmd": "ls"}])
def test_bad_arguments_are_the_models_to_mend(arguments):
    assert BashTool().run(arguments).startswith("error: the arguments must be")


def test_a_tool_serves_one_loop_after_another():
    tool = BashTool()

    async def count():
        await asyncio.gather(*(tool.run_async({"command": "for i in {1..30000}; do ((++n)); done"}) for _ in range(2)))

    asyncio.run(count())
    asyncio.run(count())
    assert tool.run('{"command": "echo $n"}').strip() == "120000"


def test_a_cancelled_call_leaves_the_session_usable():
    tool = BashTool()

    async def converse():
        call = asyncio.create_task(tool.run_async({"command": "x=kept; while :; do :; done"}))
        await asyncio.sleep(0)
        call.cancel()
        return await tool.run_async({"command": "echo $x"})

    assert asyncio.run(converse()).strip() == "kept"


def test_the_package_imports_no_framework(python):
    program = "import sys, fuelsh.tool; print({'langchain_core', 'agents', 'openai', 'anthropic'} & set(sys.modules))"
    assert python(program) == "set()\n"
