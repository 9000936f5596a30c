"""Analysis, profiles, the example, the manual and the stubs."""
import ast
import json
import re
from xml.etree import ElementTree

import fuelsh
from fuelsh import Analysis


def test_analysis(command):
    script = 'f() {\n  rm -f "$1" x\n}\nsort < in >> "$out"'
    analysis = fuelsh.analyze(script)
    assert analysis.commands == [
        Analysis.Command(2, "rm", ["-f", None, "x"], "f"), Analysis.Command(4, "sort", [], None),
    ]
    assert analysis.redirections == [Analysis.Redirection(4, "read", "in"), Analysis.Redirection(4, "append", None)]
    assert analysis.functions == [Analysis.Function(1, "f")]
    assert (analysis.opaque, analysis.syntax_error) == (False, None)
    assert json.loads(analysis.to_json()) == json.loads(command("analyze", "--json", "-c", script))
    assert [note.line for note in fuelsh.analyze("true\n$cmd").opaque_reasons] == [2]
    assert fuelsh.analyze("true\nfi").syntax_error.line == 2
    assert fuelsh.disassemble(script) == command("disasm", "-c", script).decode()


def test_a_profile_accounts_for_all_the_fuel(box):
    assert box.run("true").profile is None
    result = box.run("f() { seq 100; }\nf\nif false; then\n  echo never\nfi", profile=True)
    profile = result.profile
    for view in (profile.lines, profile.functions, profile.builtins, profile.stacks):
        assert sum(row.fuel for row in view) == profile.fuel == result.fuel
    assert profile.never_ran == [4]
    assert [callee.calls for callee in profile.functions if callee.name == "f"] == [1]
    assert all(len(stack.frames) == len(stack.kinds) for stack in profile.stacks)
    assert "echo never" in profile.annotated_source()
    assert json.loads(profile.to_json())["fuel"] == result.fuel
    assert ElementTree.fromstring(profile.flame_graph()).tag.endswith("svg")
    assert json.loads(result.to_json())["fuel"] == result.fuel


def test_the_agent_tool_example(python, root):
    lines = python(f"import runpy; runpy.run_path({str(root / 'examples/agent_tool.py')!r}, run_name='__main__')")
    questions = [line.rpartition(": ")[2] for line in lines.splitlines() if line.startswith("  asked")]
    answers = [json.loads(line) for line in lines.splitlines() if line.startswith("  {")]
    assert questions == ["yes", "no", "no"]
    assert [answer.get("output") for answer in answers] == [
        "Export drops the last row\n", "", None, None, "current.json\nqueue.txt\n",
    ]
    assert answers[0]["fuel"] > 100_000
    assert answers[2] == {"refused": ["line 1: runs rm"]}


def test_the_manuals_examples_run(python, root, tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", (root / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE)
    assert len(examples) > 5
    python("\n".join(examples), cwd=tmp_path)


def test_the_stubs_name_what_the_extension_has(root):
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(node):
        return public(getattr(each, "name", None) or each.target.id for each in node.body
                      if isinstance(each, (ast.ClassDef, ast.FunctionDef, ast.AnnAssign)))

    stubs = ast.parse((root / "host/python/fuelsh/_native.pyi").read_text())
    assert declared(stubs) == public(vars(fuelsh._native))
    for node in stubs.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == public(vars(getattr(fuelsh._native, node.name))), node.name
