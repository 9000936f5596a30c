"""A shell and its files, which last from run to run."""
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, Self, Unpack

from . import _native
from ._analysis import Program
from ._callbacks import Callbacks, Embedding
from ._commands import Call, Command, CommandEvent
from ._files import Changes, FileAccess, Path
from ._http import HttpRequest, HttpResponse
from ._options import RestoreOptions, RunOptions, SandboxOptions, Word, given, run_options, sandbox_options, word
from ._options import ResumeOptions, is_whole_input, set_from_text
from ._result import Result
from ._run import ASYNC_SLICE, Run, SelfClosingRun

Script = str | bytes | Program
Denial = str | None | Awaitable[str | None]


def _require_callable(name: str, callback: object) -> None:
    if not callable(callback):
        raise TypeError(f"{name} must be callable")


class Sandbox(FileAccess):
    """Keeps variables, functions, the working directory and files between runs. One thread at a time may use it."""

    _handle: _native.Sandbox

    def __init__(self, **options: Unpack[SandboxOptions]) -> None:
        self._handle = _native.Sandbox(self._configure(given(options, SandboxOptions)))

    def _configure(self, options: Mapping[str, Any]) -> _native.Options:
        native, lease = sandbox_options(options)
        self._limits = native.limits.copy()  # the original would keep every file's text alive
        self._embedding = Embedding(lease)
        self._restore_options = {name: options[name] for name in RestoreOptions.__annotations__ if name in options}
        if "allow_net" in options:
            self._restore_options["allow_net"] = native.allow_net  # what was given may have been an iterator
        return native

    def start(self, script: Script, *, stdin_open: bool = False, **options: Unpack[RunOptions]) -> Run:
        """Nothing runs until the first step. With `stdin_open`, more input may come from Run.feed."""
        run = SelfClosingRun()
        self._begin(run, script, options, stdin_open)
        return run

    def _begin(self, run: Run, script: Script, options: RunOptions, stdin_open: bool = False) -> None:
        chosen = given(options, RunOptions)
        if "on_output" in chosen:
            _require_callable("on_output", chosen["on_output"])
        native = run_options(chosen, self._limits)
        if stdin_open:
            native.input_stays_open = True
        if isinstance(script, Program):
            start = partial(self._handle.start_program, script._handle, native)
        else:
            start = partial(self._handle.start, script, native)
        run._begin(start, Callbacks(self._embedding, chosen))

    def resume(self, checkpoint: bytes, *, replay_in_steps: bool = False, **options: Unpack[ResumeOptions]) -> Run:
        """Replays a saved run up to where it was, without calling a command, a hook or `on_output`.

        This sandbox keeps its commands, hooks, limits, mounts and network, and takes the rest from the checkpoint. With
        `replay_in_steps` the run is at its start, and its steps replay it.
        """
        chosen = given(options, ResumeOptions)
        if is_whole_input(chosen.get("stdin")):
            chosen["stdin"] = [chosen["stdin"]]  # it can only be the rest of what a reader gave
        native = run_options(chosen, self._limits)
        native.replay_in_steps = replay_in_steps
        run = SelfClosingRun()
        run._begin(partial(self._handle.resume, checkpoint, native), Callbacks(self._embedding, chosen))
        return run

    def run(self, script: Script, **options: Unpack[RunOptions]) -> Result:
        """Runs a script to its end. Other threads go on meanwhile, and Ctrl-C cancels it."""
        with Run() as run:
            self._begin(run, script, options)
            return run.finish()

    async def run_async(
        self, script: Script, *, fuel_per_slice: int = ASYNC_SLICE, **options: Unpack[RunOptions]
    ) -> Result:
        """The same, yielding to the event loop between slices. Cancelling the task cancels the run."""
        with Run() as run:
            self._begin(run, script, options)
            return await run.finish_async(fuel_per_slice)

    @property
    def cwd(self) -> str:
        return self._handle.cwd()

    def variable(self, name: str) -> str | dict[int, str] | dict[str, str] | None:
        """An indexed array comes as a dict too, since it may have gaps. None if it is unset."""
        return self._handle.variable(name)

    def set_variable(
        self, name: str, value: Word | Iterable[Word] | Mapping[int, Word] | Mapping[str, Word], exported: bool = False
    ) -> None:
        """A list, or a dict whose keys are integers, makes an indexed array; any other dict an associative one."""
        if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
            self._handle.set_string(name, word(value), exported)
            return
        items: dict[Any, Any] = dict(value.items() if isinstance(value, Mapping) else enumerate(value))
        if not isinstance(value, Mapping) or (items and all(isinstance(key, int) for key in items)):
            self._handle.set_array(name, {index: word(item) for index, item in items.items()}, exported)
        else:
            self._handle.set_table(name, {word(key): word(item) for key, item in items.items()}, exported)

    def unset_variable(self, name: str) -> None:
        self._handle.unset_variable(name)

    def reset_shell(self, user: str | None = None) -> None:
        """A new shell over the same files: variables, functions, options and the working directory start again.

        It is the sandbox's user's, unless another of its /etc/passwd is named.
        """
        if user is None:
            self._handle.reset_shell()
        else:
            self._handle.reset_shell_as(user)

    def command(self, name: str, callback: Command, *, reads_input: bool = True) -> None:
        """Adds /usr/bin/NAME. The callback may be async, or return a future, and an exception in it is its failure.

        A generator, plain or async, streams what it yields as the script reads it.
        Standard input is read to its end before the call, unless `reads_input` is false.
        """
        self._add_command(name, callback, reads_input, deferred=False)

    def async_command(self, name: str, callback: Callable[[Call], object], *, reads_input: bool = True) -> None:
        """The same for a callback that keeps the call, and has `finish` or `fail` called later, from any thread."""
        self._add_command(name, callback, reads_input, deferred=True)

    def _add_command(self, name: str, callback: Callable[[Call], object], reads_input: bool, deferred: bool) -> None:
        if not isinstance(name, str) or not callable(callback):
            raise TypeError("a command needs a name, as str, and a callable")
        self._handle.command(name, reads_input)
        self._embedding.commands[name] = (callback, reads_input, deferred)

    def set_hooks(
        self,
        *,
        before_command: Callable[[CommandEvent], Denial] | None = None,
        after_command: Callable[[CommandEvent], object] | None = None,
        before_request: Callable[[HttpRequest], Denial] | None = None,
        after_request: Callable[[HttpRequest, HttpResponse], object] | None = None,
        at_exit: Callable[[Result], object] | None = None,
    ) -> None:
        """Replaces all the hooks. A `before_` hook denies by returning a reason. The whole run waits for an async one.

        An exception in a hook cancels the run, and comes out of `run` or `step`.
        """
        hooks: dict[str, Any] = {
            "before_command": before_command,
            "after_command": after_command,
            "before_request": before_request,
            "after_request": after_request,
            "at_exit": at_exit,
        }
        wanted = {name: hook for name, hook in hooks.items() if hook is not None}
        for name, hook in wanted.items():
            _require_callable(name, hook)
        self._handle.set_hooks(*(name in wanted for name in hooks))
        self._embedding.hooks = wanted

    def fork(self) -> Self:
        """An independent copy, with the same commands and hooks, that shares all it has not changed."""
        child = object.__new__(type(self))
        vars(child).update(vars(self))
        child._handle = self._handle.fork()
        child._embedding = replace(self._embedding, commands=self._embedding.commands.copy())
        return child

    __copy__ = fork

    def reseed(self, seed: int) -> None:
        """Starts its random numbers again, so that forks can differ in RANDOM, mktemp and /dev/urandom."""
        set_from_text("seed", seed, self._handle.reseed)

    def __getstate__(self) -> dict[str, Any]:
        """Its commands, hooks and transport must be picklable too."""
        state = {name: value for name, value in vars(self).items() if name not in ("_handle", "_limits", "_embedding")}
        return state | {"_saved": (self.snapshot(), self._embedding.commands, self._embedding.hooks)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        snapshot, commands, hooks = state.pop("_saved")
        vars(self).update(state)
        self._handle = _native.Sandbox.restore(snapshot, self._configure(self._restore_options))
        for name, command in commands.items():
            self._add_command(name, *command)
        self.set_hooks(**hooks)

    def changes(self, since: "Sandbox", root: Path = "/") -> Changes:
        """How the files under `root` differ from those of `since`. Against a fork, the time follows the change."""
        return Changes(*self._handle.changes(since._handle, os.fspath(root)))

    def diff(self, since: "Sandbox", root: Path = "/") -> str:
        """The same as a patch for `git apply`, with paths from `root`. Bytes that are not UTF-8 are surrogates."""
        return self._handle.diff(since._handle, os.fspath(root))

    def export(self, root: Path = "/") -> bytes:
        """The files under `root`, as a tar for `docker import`."""
        return self._handle.export(os.fspath(root))

    def export_to(self, file: BinaryIO, root: Path = "/") -> None:
        """The same in pieces, for one of any size."""
        self._handle.export_to(file.write, os.fspath(root))

    def describe(self) -> str:
        """For a language model: what a tool that runs scripts in this sandbox can do."""
        return self._handle.describe()

    def snapshot(self) -> bytes:
        """The shell and its files. Host commands, hooks and options are not in it."""
        return self._handle.snapshot()

    @classmethod
    def restore(cls, snapshot: bytes, **options: Unpack[RestoreOptions]) -> Self:
        """The options give the limits, the network, the kind of clock and the same mounts."""
        box = object.__new__(cls)
        box._handle = _native.Sandbox.restore(snapshot, box._configure(given(options, RestoreOptions)))
        return box


class Session(Sandbox):
    """A sandbox whose runs are the turns of one shell, so background jobs and descriptors last too.

    After `exit`, the next turn gets a new shell over the same files. Unless told otherwise, it keeps the start and the
    end of output that passes 64 KiB.
    """

    def _configure(self, options: Mapping[str, Any]) -> _native.Options:
        native = super()._configure({"truncate_output": True, "max_output": "64k", **options})
        native.session = True
        return native
