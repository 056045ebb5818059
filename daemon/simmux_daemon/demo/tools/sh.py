"""The subset of a device's `sh` that affects a joined `adb shell` line: quotes, expansions and operators."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from simmux_daemon.demo.tools.console import Console, Exit

_EXPANSION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\$\{\w+\}|\$(?:[A-Za-z_]\w*|[\d?])"
_PIECE = re.compile(rf"""'[^']*'|"(?:{_EXPANSION}|[^"\\]|\\.)*+"|\\.|{_EXPANSION}|[^\s'"\\$`;&|<>()]+|\$""", re.DOTALL)
_TOKEN = re.compile(
    rf"[ \t\r]+|#[^\n]*|(?P<operator>&&|\|\||[;&|\n])|(?P<redirect>2>&1|2?>>?|<)|(?P<word>(?:{_PIECE.pattern})++)",
    re.DOTALL,
)
_IN_QUOTES = re.compile(rf'\\[$`"\\]|{_EXPANSION}')

Program = Callable[[list[str], Console], Awaitable[None]]
Token = tuple[str, str]


def _parse_commands(line: str) -> list[tuple[list[Token], str]]:
    """Return each simple command with the operator that terminates it."""
    commands: list[tuple[list[Token], str]] = []
    current: list[Token] = []
    position = 0
    while position < len(line):
        token = _TOKEN.match(line, position)
        if token is None or (token["operator"] not in (None, "\n") and not current):
            problem = "no closing quote" if line[position] in "'\"`" else f"syntax error: unexpected '{line[position]}'"
            raise Exit(1, f"/system/bin/sh: {problem}")
        position = token.end()
        if token["operator"]:
            commands.append((current, token[0]))
            current = []
        elif token.lastgroup:
            current.append((token.lastgroup, token[0]))
    return [command for command in (*commands, (current, ";")) if command[0]]


class Shell:
    """Redirections read and write `files`. Background commands run synchronously, and their status is discarded."""

    def __init__(self, program: Program, files: dict[str, bytes]) -> None:
        self._program, self._files = program, files
        self._variables = {"?": "0"}
        self._exported: dict[str, str] = {}
        self._has_exited = False

    async def run(self, line: str, console: Console) -> None:
        previous_operator, piped = ";", b""
        for tokens, next_operator in _parse_commands(line):
            if previous_operator in ("&&", "||") and (self._variables["?"] == "0") != (previous_operator == "&&"):
                previous_operator = previous_operator if next_operator == "|" else next_operator
                continue
            output = bytearray()
            streams = replace(console, stdin=piped, stdin_stream=None) if previous_operator == "|" else console
            streams = replace(streams, stdout=output.extend) if next_operator == "|" else streams
            status = await self._run_command(tokens, streams)
            self._variables["?"] = "0" if next_operator == "&" else str(status)
            previous_operator, piped = next_operator, bytes(output)
            if self._has_exited:
                break
        raise Exit(int(self._variables["?"]))

    async def _run_command(self, tokens: list[Token], console: Console) -> int:
        argv: list[str] = []
        assignments: dict[str, str] = {}
        remaining = iter(tokens)
        for kind, text in remaining:
            if text == "2>&1":
                console = replace(console, stderr=console.stdout)
            elif kind == "redirect":
                target = "".join(await self._expand_word(next(remaining, ("", ""))[1], console))
                console = self._apply_redirect(console, text, target)
            elif not argv and (assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", text, re.DOTALL)):
                assignments[assignment[1]] = " ".join(await self._expand_word(assignment[2], console))
            else:
                argv += await self._expand_word(text, console)
        if not argv:
            self._variables |= assignments
            return 0
        console = replace(console, environment={**console.environment, **self._exported, **assignments})
        return await console.run_for_status(self._run_builtin_or_program(argv, console))

    async def _run_builtin_or_program(self, argv: list[str], console: Console) -> None:
        match argv:
            case ["export", assignment] if "=" in assignment:
                name, _, value = assignment.partition("=")
                self._variables[name] = self._exported[name] = value
            case ["trap", "", "HUP"]:
                console.process.ignores_hangup = True
            case ["read", name]:
                line = await console.read_line()
                self._variables[name] = line.decode(errors="replace").strip()
                raise Exit(int(not line.endswith(b"\n")))
            case ["exit", *status]:
                self._has_exited = True
                raise Exit(int(status[0] if status and status[0].isdecimal() else self._variables["?"]))
            case ["exec", *command] if command:
                self._has_exited = True
                await self._program(command, console)
            case _:
                await self._program(argv, console)

    def _apply_redirect(self, console: Console, operator: str, target: str) -> Console:
        def append_to_file(data: bytes) -> None:
            if target != "/dev/null":
                self._files[target] = self._files.get(target, b"") + data

        if operator == "<":
            return replace(console, stdin=self._files.get(target, b""), stdin_stream=None)
        if not operator.endswith(">>"):
            self._files.pop(target, None)
        if operator.startswith("2"):
            return replace(console, stderr=append_to_file)
        return replace(console, stdout=append_to_file)

    async def _expand_word(self, word: str, console: Console) -> list[str]:
        """An unquoted expansion is split into fields, and removed if it is empty."""
        text, quoted = "", False
        for piece in _PIECE.findall(word):
            quoted |= piece[0] in "'\""
            if piece[0] == "'":
                text += piece[1:-1]
            elif piece[0] == '"':
                inner = piece[1:-1]
                for literal, special in zip(_IN_QUOTES.split(inner), [*_IN_QUOTES.findall(inner), ""], strict=True):
                    text += literal + await self._evaluate_piece(special, console)
            else:
                value = await self._evaluate_piece(piece, console)
                text += "\0".join(value.split()) if piece[0] in "$`" else value
        return text.split("\0") if text or quoted else []

    async def _evaluate_piece(self, piece: str, console: Console) -> str:
        if piece.startswith(("$(", "`")):
            output = bytearray()
            inner = replace(console, stdout=output.extend)
            await inner.run_for_status(Shell(self._program, self._files).run(piece.removeprefix("$")[1:-1], inner))
            return output.decode(errors="replace").rstrip("\n")
        if piece.startswith("$") and piece != "$":
            return self._variables.get(piece.strip("${}"), "")
        return piece.removeprefix("\\")
