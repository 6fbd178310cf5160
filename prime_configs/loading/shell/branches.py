"""Follows a script's branches as they run with its own defaults, and reads each of the others on the side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from prime_configs.loading.shell.tokens import Character, RawWord, Redirection, Token, Value, text_of
from prime_configs.loading.shell.variables import Variables

_CASE_ENDS = (";;", ";&", ";;&")
_BETWEEN = ("\n", ";", ")", "&", "|", "|&", "&&", "||", *_CASE_ENDS, "then", "do", "fi", "done", "esac", "}")


class Status(NamedTuple):
    """How a command ends."""

    holds: bool | None = None
    tested: frozenset[str] = frozenset()
    """The variables that `holds` depends on."""
    unless_set: str | None = None
    """A variable from outside that could change `holds`."""
    left_by: str | None = None
    """The `exit`, `return`, `break` or `continue` that it comes to."""


_ALWAYS = Status(True)
_Arm = tuple[Status, Callable[[], Status]]


class Branches:
    """Reads tokens once, and has `run` follow each simple command. A keyword that is out of place is passed over."""

    def __init__(
        self,
        tokens: Iterable[Token],
        variables: Variables,
        run: Callable[[list[RawWord], list[Redirection]], Status],
        define: Callable[[str, Callable[[], Status]], None],
    ) -> None:
        self._tokens, self._variables, self._run, self._define = deque(tokens), variables, run, define

    def until(self, *ends: str) -> Status:
        """Read commands up to one of `ends`. The first of those is taken too."""
        status, left_by = _ALWAYS, None
        while self._tokens and self._peek() not in ends:
            if not self._take(*_BETWEEN):
                status = self._command()
                while operator := self._take("&&", "||"):
                    condition = status if operator == "&&" else _negated(status)
                    status = self._choose([(condition, self._command)], otherwise=operator == "||")
                left_by = left_by or status.left_by
        self._take(*ends[:1])
        return status._replace(left_by=left_by)

    def _choose(self, arms: Iterable[_Arm], otherwise: bool | None = True) -> Status:
        """Read each arm, and go on with the one that runs. Of several that may, go on with what they agree on."""
        variables, condition, tested, unless_set, is_settled = self._variables, Status(), frozenset[str](), None, False
        possible: list[tuple[Status, dict[str, Value]]] = []
        others: list[tuple[Status, dict[str, Value]]] = []
        for condition, body in arms:
            tested, unless_set = tested | condition.tested, unless_set or (None if is_settled else condition.unless_set)
            may_run = not is_settled and condition.holds is not False
            with variables.branch(doubted=() if may_run else tested) as changes:
                (possible if may_run else others).append((body(), changes))
            is_settled = is_settled or condition.holds is True
        if condition is not _ALWAYS:
            (others if is_settled else possible).append((Status(otherwise), {}))
        if all(status.left_by for status, _ in possible):  # A guard: what it asks for is taken as given.
            variables.forget([name for name in tested if not text_of(variables[name], by_default=True)] or tested)
            possible, others = possible + others, []
        going_on = [status for status, _ in possible if not status.left_by]
        kept, spare = ([changes for status, changes in one if status.left_by != "exit"] for one in (possible, others))
        tested = tested.union(*(status.tested for status, _ in possible + others))
        variables.merge(*((kept + spare, unless_set) if unless_set and len(kept) == 1 else (kept, None)))
        holds = going_on[0].holds if len({status.holds for status in going_on}) == 1 else None
        unless_set = unless_set or next((status.unless_set for status in going_on), None)
        return Status(holds, tested, unless_set, None if going_on else possible[0][0].left_by)

    def _command(self) -> Status:
        while self._take("\n", "time"):
            pass
        first = self._tokens[0] if self._tokens else ""
        if self._take("function") or (isinstance(first, RawWord) and (self._peek(1), self._peek(2)) == ("(", ")")):
            name = self._take(self._peek())
            self._take(")" if self._take("(") else "\n")
            self._define(name, self._command)
            return _ALWAYS
        status = self._compound(first) if isinstance(first, RawWord) or first == "(" else None
        words: list[RawWord] = []
        redirections: list[Redirection] = []
        while self._tokens and isinstance(token := self._tokens[0], Redirection if status else RawWord | Redirection):
            words.append(token) if isinstance(token, RawWord) else redirections.append(token)
            self._tokens.popleft()
        ran = self._run(words, redirections)
        return self._command()._replace(left_by=None) if self._take("|", "|&") else status or ran

    def _compound(self, first: Token) -> Status | None:
        match keyword := self._take("!", "{", "(", "[[", "((", "if", "case", "while", "until", "for", "select"):
            case "!":
                return _negated(self._command())
            case "{":
                return self.until("}")
            case "(":
                with self._variables.branch():
                    return self.until(")")._replace(left_by=None)
            case "[[" | "((":
                return self._simple("[[", *(self._words("]]") if keyword == "[[" else (first, "-ne", "0")), "]]")
            case "if" | "case":
                return self._choose(self._arms_of_if() if keyword == "if" else self._arms_of_case())
            case "":
                return None
        header = self._simple(first, *self._words("do")) if keyword in ("for", "select") else self.until("do")
        # How often a loop's body runs is not followed, unless it never does.
        holds = False if header.holds is (keyword == "until") else None
        return self._choose([(header._replace(holds=holds), lambda: self.until("done"))], otherwise=None)

    def _arms_of_if(self) -> Iterator[_Arm]:
        keyword = "if"
        while keyword in ("if", "elif", "else"):
            yield _ALWAYS if keyword == "else" else self.until("then"), lambda: self.until("", "elif", "else", "fi")
            keyword = self._take("elif", "else", "fi")

    def _arms_of_case(self) -> Iterator[_Arm]:
        subject = self._words("in")[:1]
        while self._tokens and not self._take("esac"):
            if not self._take("\n", *_CASE_ENDS):
                patterns = (word for word in self._words(")") if isinstance(word, RawWord))
                tests = [word for pattern in patterns for word in ("||", *subject, "==", pattern)]
                condition = _ALWAYS if _mark(["", *tests][-1]) == "*" else self._simple("[[", *tests[1:], "]]")
                yield condition, lambda: self.until("", *_CASE_ENDS, "esac")

    def _simple(self, *tokens: Token) -> Status:
        """Run the tokens as one command, in which an operator is a word like any other."""
        marks = (RawWord([Character(_mark(one), 0)], _mark(one), 0, 0) for one in tokens)
        return self._run(
            [one if isinstance(one, RawWord) else mark for one, mark in zip(tokens, marks, strict=True)], []
        )

    def _words(self, end: str) -> list[Token]:
        """The tokens before `end`, which is taken too."""
        tokens = []
        while self._tokens and not self._take(end):
            tokens.append(self._tokens.popleft())
        return [token for token in tokens if token not in ("\n", ";")]

    def _peek(self, ahead: int = 0) -> str:
        return _mark(self._tokens[ahead]) if ahead < len(self._tokens) else ""

    def _take(self, *marks: str) -> str:
        return _mark(self._tokens.popleft()) if self._tokens and self._peek() in marks else ""


def _mark(token: Token) -> str:
    return token.operator if isinstance(token, Redirection) else token if isinstance(token, str) else token.source


def _negated(status: Status) -> Status:
    return status._replace(holds=None if status.holds is None else not status.holds)
