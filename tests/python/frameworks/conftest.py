"""These run in environments of their own: see `host/python/dev frameworks`."""
import os
import re

import pytest

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false", OPENAI_AGENTS_DISABLE_TRACING="1")


@pytest.fixture
def example(root):
    """Runs a page's one example that has this text in it, and gives its variables."""
    def run(page, text, **variables):
        [code] = [code for code in re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.S) if text in code]
        exec(code, variables)
        return variables
    return run
